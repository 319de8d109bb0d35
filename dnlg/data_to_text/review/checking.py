"""Finds the names in a wording file that are no field, before any text is written."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.names import described
from dnlg.data_to_text.mr.terms import read_property
from dnlg.data_to_text.tokens import is_currency
from dnlg.formats.records.columns import fold, listed, nearest
from dnlg.languages.relations import NAME, PHRASE, QUANTITY
from dnlg.records import Record, Row
from dnlg.wording.entries import Wording
from dnlg.wording.working import AS_OF

EXAMPLES = 1_000  # training rows that show which fields hold money
SLIP = 0.8  # how like a field a name must be, to be taken for a slip of the hand and not for a missing field


def names_in(record: Record) -> Iterator[str]:
    """What a wording file may call its fields."""
    for fact in record.facts:
        yield from (read_property(fact.field),) if fact.subject else (fact.field, fact.name)


def known_fields(ontology: Ontology, given: Iterable[str]) -> tuple[str, ...]:
    """Those that a wording file may name: the input's, and the model's."""
    return tuple(dict.fromkeys((*given, *ontology.columns, *map(described, ontology.fields))))


def fields_of_words(ontology: Ontology, examples: Iterable[Row]) -> frozenset[str]:
    """Those that an expression cannot take for numbers. It can take `$14.00` for one, but not `14 kg`."""
    copied = [field for field in ontology.fields.values() if not field.worded]
    words = frozenset(fold(field.name) for field in copied if field.form in (NAME, PHRASE))
    if not (quantities := {fold(field.name) for field in copied if field.form == QUANTITY}):
        return words
    facts = (fact for row in islice(examples, EXAMPLES) for fact in row.record.facts)
    priced = {fold(fact.field) for fact in facts if is_currency(fact.value.lstrip("-")[:1] or " ")}
    return words | (quantities - priced)


def check_names(
    choices: Choices, ontology: Ontology, given: Collection[str], is_all: bool, words: frozenset[str]
) -> None:
    """Unless `given` is all of the input's fields, a name that is like none of them may be in other rows."""
    wording = choices.wording
    assert wording
    fields = known_fields(ontology, given)
    _check(wording, wording.name, fields, words, bool(choices.as_of), is_all)


@lru_cache(maxsize=256)
def _check(
    wording: Wording, _: str, fields: tuple[str, ...], words: frozenset[str], has_day: bool, is_all: bool
) -> None:
    known = set(map(fold, fields))
    for name, expression in wording.derive.items():
        if fold(name) in known:
            raise wording.mistake(
                expression.line, f"{name!r} is a field already. Derive it under another name."
            )
        if later := [
            n for n in expression.columns if fold(n) not in known and fold(n) in map(fold, wording.derive)
        ]:
            raise wording.mistake(
                expression.line, f"{later[0]!r} is not derived yet. Move it above {name!r}."
            )
        known.add(fold(name))
    names = (*fields, *wording.derive)
    for name, line, is_listed in wording.names():
        if fold(name) in known or (fold(name) == fold(AS_OF) and has_day):
            continue
        if fold(name) == fold(AS_OF):
            raise wording.mistake(line, "as_of has no value. Generate with --as-of DATE.")
        # A listed phrase may be from other inputs, or from an earlier model.
        is_slip = get_close_matches(fold(name), known, 1, SLIP)
        if (is_all and not is_listed) or (is_slip and (is_all or not is_listed)):
            closest = nearest(name, names) or next(iter(get_close_matches(name, names, 1, 0)), None)
            raise wording.mistake(
                line, f"{name!r} is not a field. The nearest is {closest!r}. Choose from {listed(names)}."
            )
    for expression in (*wording.derive.values(), *wording.conditions):
        from dnlg.wording.sql import can_read  # which parsing the expression has imported

        if (texts := [name for name in expression.columns if fold(name) in words]) and not can_read(
            expression, texts
        ):
            raise wording.mistake(
                expression.line,
                f"{listed(texts)} holds words, and the expression takes it for a number or a date. "
                f"Pick one out, as in regexp_extract({texts[0]}, '[0-9.]+')::DOUBLE.",
            )
