"""One record or tree, with no engine."""

import sys
from collections.abc import Collection, Iterator
from typing import Any

from dnlg.choices import Choices
from dnlg.data_to_text.review.checking import names_in
from dnlg.errors import UsageError
from dnlg.formats.records.columns import fold, nearest
from dnlg.formats.records.tables import is_named
from dnlg.models.loading import load_model
from dnlg.models.record_model import RecordModel
from dnlg.records import Record
from dnlg.texts import Text
from dnlg.utils.escaping import escaped
from dnlg_jobs import summaries


def say(record: str, model: str, top: int, ignore: tuple[str, ...], options: dict[str, Any]) -> None:
    loaded = load_model(model)
    record = sys.stdin.read() if record == "-" else record
    if isinstance(loaded, RecordModel):
        choices = Choices.of(top, options, trees=False)
        parsed = loaded.parse(record, ignore)
        loaded.check_wording(choices, names_in(parsed), is_all=False)
        text = loaded.write(parsed, choices, loaded.id_in(record))
        for note in _notes(loaded, parsed, text, choices.require):
            print(escaped(note), file=sys.stderr)
    elif options["require"] or ignore:
        raise UsageError(f"--require and --ignore name fields, and {model} takes trees. Leave them out.")
    elif len(record.split()) < 10:
        raise UsageError(
            f"{model} takes a tree's lines. Give them as `dnlg say - --model DIR < tree.conllu`."
        )
    else:
        text = loaded.generate(record, top, **options)
        if text.omitted:
            print(f"Not seen in training, so left unsaid: {', '.join(text.omitted)}.", file=sys.stderr)
    for line in text.text, *text.alternatives:
        print(" ".join(line.splitlines()))  # a value may hold a line break
    if options["explain"]:
        print(f"\n{summaries.of_spans(text)}")


def _notes(model: RecordModel, record: Record, text: Text, require: tuple[str, ...]) -> Iterator[str]:
    flat = dict.fromkeys(fact.field for fact in record.facts if not (fact.kind or fact.subject))
    known = model.generator.ontology.fields
    if flat and not known and model.generator.tables:
        yield 'The model learned from tables of several records. Give one as {"records": [{"type": ...}]}.'
    if unseen := model.unseen(name for name in text.omitted if name in flat):
        named = (_with_nearest(name, known) for name in unseen)
        yield f"Not seen in training, so left unsaid: {', '.join(named)}. Say one with --require."
    for name in require:
        if not any(is_named(fact, {fold(name)}) for fact in record.facts) and model.unseen([name]):
            yield f"--require {_with_nearest(name, [*flat, *known])} names no field of this record."


def _with_nearest(name: str, known: Collection[str]) -> str:
    return f"{name} (the nearest is {near!r})" if (near := nearest(name, known)) else name
