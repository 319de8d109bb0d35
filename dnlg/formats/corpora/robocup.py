"""RoboCup's lines: a run of `type.field: value`, as in `kick.arg1: red3 pass.arg1: red3 pass.arg2: red8`."""

import re

from dnlg.formats.corpora.parallel import line_format
from dnlg.formats.records.tables import Typed, bad_record, make_table
from dnlg.records import Record

_KEY = re.compile(r"(?<!\S)([\w-]+)\.([\w-]+):(?!\S)")


def _parse(line: str) -> Record:
    before, *parts = _KEY.split(line)
    if before:
        raise bad_record(before, "stands before any field", "`type.arg1: value type.arg2: value`")
    events: list[Typed] = []
    for kind, field, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if not events or field == "arg1" or kind != events[-1][0] or field in dict(events[-1][1]):
            events.append((kind, []))
        events[-1][1].append((field, value.strip()))
    return make_table(events)


ROBOCUP = line_format("robocup", (), _parse, lambda line: bool(_KEY.match(line)))
