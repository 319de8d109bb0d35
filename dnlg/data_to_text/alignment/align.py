"""Alignment: replaces the values that a text quotes by their meaning labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from dnlg.data_to_text import notations
from dnlg.data_to_text.alignment.agreement import ONE
from dnlg.data_to_text.alignment.mentions import (
    Mention,
    find_form,
    find_list,
    find_value,
    in_own_case,
    lowered,
    neighbours,
)
from dnlg.data_to_text.alignment.style import split_sentences
from dnlg.data_to_text.alignment.survey import Survey, clean, delexicalise
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.sources import example_key
from dnlg.data_to_text.tokens import Tokens, label_of
from dnlg.records import Record


@dataclass(frozen=True)
class Aligned:
    act: str
    labels: tuple[Label, ...]  # every fact of the record, said or not
    sentences: tuple[Tokens, ...]
    example: str = ""  # the pair's `example_key`


def align(record: Record, text: str, survey: Survey) -> Aligned:
    # A development set may have fields that the corpus lacks.
    labels = tuple(label for label in survey.labels(record) if label.field in survey.fields)
    example, text = example_key(record, text), clean(text)
    tokens = delexicalise(text, _place(labels, text, survey), survey.language)
    _make_plural(tokens, labels, survey)
    return Aligned(record.act, labels, tuple(split_sentences(tokens, survey.style, survey.language)), example)


def _make_plural(tokens: list[str], labels: Sequence[Label], survey: Survey) -> None:
    """`1 port` is learned as `ports`, which filling undoes."""
    ones = {
        u.name: {f" {a}": f" {b}" for a, b in survey.fields[u.field].plurals} for u in labels if u.key == ONE
    }
    for place, token in enumerate(tokens):
        if plurals := ones.get(label_of(token)):
            tokens[place + 1 : place + 4] = [plurals.get(t, t) for t in tokens[place + 1 : place + 4]]


def _place(labels: Sequence[Label], written: str, survey: Survey) -> dict[Mention, str]:
    """Longer values go first, so that one is never found inside another."""
    sharing: dict[str, list[Label]] = defaultdict(list)
    for label in sorted(labels, key=lambda label: -len(label.key)):
        if not label.worded:
            sharing[clean(label.key)].append(label)
    placed: dict[Mention, str] = {}
    text = lowered(written)
    for value, rivals in sharing.items():
        # Only a known value may take an ending: `highly` is a word, but any new value plus `ly` is not.
        known = all(label.framed and not label.borrowed for label in rivals)
        units = any(survey.fields[label.field].touches_unit for label in rivals)
        spans = find_value(value, text, [*placed], survey.language.endings if known else (), units)
        spans = _longest(
            [*spans, *(s for label in rivals for s in _rewritten(label, text, [*placed], survey))]
        )
        placed |= _share_out(rivals, in_own_case(spans, rivals[0].value, written), text, survey)
    return placed


def _rewritten(label: Label, text: str, taken: list[Mention], survey: Survey) -> Iterator[Mention]:
    """The mentions of a value in the notations of its field."""
    for notation in filter(None, survey.fields[label.field].notations):
        yield from find_form(notations.write(label.key, notation, survey.language), text, taken)
    if label.items:
        yield from find_list(label.items, text, taken, survey.language.negators)


def _longest(spans: list[Mention]) -> list[Mention]:
    return sorted(
        {(a, b) for a, b in spans if not any(c <= a and b <= d and d - c > b - a for c, d in spans)}
    )


def _share_out(rivals: list[Label], spans: list[Mention], text: str, survey: Survey) -> dict[Mention, str]:
    """Give each mention of one value to the field whose usual neighbours it has."""
    if len(rivals) == 1 and (len(spans) == 1 or rivals[0].field == survey.subject):
        return dict.fromkeys(_apart(spans), rivals[0].name)
    fields = sorted({label.field for label in rivals})
    won: dict[str, list[Mention]] = {field: [] for field in fields}
    for _, span, field in sorted(
        (-_fit(f, text, span, survey), span, f) for f in fields for span in _apart(spans)
    ):
        free = all(span not in others for others in won.values())
        if free and len(won[field]) < sum(label.field == field for label in rivals):
            won[field].append(span)
    return {
        span: label.name
        for field in fields
        for span, label in zip(sorted(won[field]), (r for r in rivals if r.field == field), strict=False)
    }


def _apart(spans: list[Mention]) -> list[Mention]:
    return [span for index, span in enumerate(spans) if not index or spans[index - 1][1] <= span[0]]


def _fit(field: str, text: str, span: Mention, survey: Survey) -> float:
    contexts = dict(survey.fields[field].contexts)
    return sum(log(contexts.get(word, 0.0) + 1e-3) for word in neighbours(text, span))
