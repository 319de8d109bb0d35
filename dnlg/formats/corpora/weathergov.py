"""WeatherGov's lines: a run of `type time 6-21 field value ...`, where `time` marks each record's start."""

import re
from itertools import pairwise

from dnlg.errors import RowError
from dnlg.formats.corpora.parallel import line_format
from dnlg.formats.records.tables import Typed, bad_record, make_table
from dnlg.records import Record

_FORM = "`type time 6-21 field value ...`"
_NAME = re.compile(r"[^\W\d]")
_START = re.compile(r"[\w-]+\s+time\s+(\d\S*)")


def _parse(line: str) -> Record:
    words = line.split()
    starts = [at for at, word in enumerate(words[1:]) if word == "time"]
    if words and starts[:1] != [0]:
        raise bad_record(line, "does not open with a type and `time`", _FORM)
    return make_table(_typed(words[start:end]) for start, end in pairwise([*starts, len(words)]))


def _typed(words: list[str]) -> Typed:
    kind, fields, values = words[0], words[1::2], words[2::2]
    if not fields or not all(map(_NAME.match, [kind, *fields])):
        raise bad_record(" ".join(words), "has a value where a name belongs", _FORM)
    return kind, list(zip(fields, values, strict=False))  # the last field may have no value


def _is_typical(line: str) -> bool:
    """Prose may begin `Lap time 53`, so it takes a range of hours, or a second record."""
    if not (start := _START.match(line)) or line.endswith((".", "!", "?")):
        return False
    try:
        facts = _parse(line).facts
    except RowError:
        return False
    return bool(re.fullmatch(r"[\d:]+-[\d:]+", start[1])) or facts[-1].group > 0


WEATHERGOV = line_format("weathergov", (".combined",), _parse, _is_typical)
