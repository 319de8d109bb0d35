"""Finds the values that a wording file's slots name, and the user's own entries that a record has."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.graph import Said, facts_of, subject_of
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import derived_name, described
from dnlg.data_to_text.phrases import slot_name
from dnlg.formats.records.columns import fold
from dnlg.languages.relations import NOTHING, NUMBER, QUANTITY
from dnlg.wording.entries import SUBJECT, Entry, Expression, Wording, field_in


@dataclass(frozen=True)
class Bound:
    """An entry with a record's labels in its slots."""

    entry: Entry
    values: tuple[tuple[str, tuple[Label, ...]], ...]
    facts: frozenset[Said]


def worked_name(worked: str | Expression) -> str:
    """The field of a derived value, or of a condition that holds."""
    return derived_name(worked if isinstance(worked, str) else f"when {worked.sql}")


def is_called(field: str, name: str, ontology: Ontology) -> bool:
    return fold(described(field)) == fold(name) or field == ontology.field(name).name


def values_for(name: str, labels: Sequence[Label], ontology: Ontology) -> tuple[Label, ...]:
    """Those of the main subject. A mark for no value is none, and nor is a number in another unit."""
    subject, field = subject_of(labels, ontology.subject), field_in(name)
    if subject and not subject.entity and is_called(subject.field, name, ontology):
        return (subject,)
    owners = ("", subject.name if subject else "")
    own = {u for owner, f, u in facts_of(labels, "") if owner in owners and is_called(f, field, ontology)}
    found = [
        label
        for label in labels
        if label.name in own
        and (slot_name(label.name).endswith(name[len(field) :]) if name != field else not label.group)
        and label.form != NOTHING
        and not (label.form == QUANTITY and ontology.field(label.field).form == NUMBER)
    ]
    return tuple(found or ([subject] if subject and name == SUBJECT else ()))


def own_entries(
    wording: Wording, labels: Sequence[Label], met: Collection[Expression], ontology: Ontology
) -> tuple[Bound, ...]:
    """In the file's order. Of those for the same facts, one that says more wins, and then one with `when`."""
    fitting = [b for e in wording.own if (not e.when or e.when in met) and (b := _bound(e, labels, ontology))]
    said: set[Said] = set()
    chosen = set()
    for each in sorted(fitting, key=lambda each: (-len(each.facts), not each.entry.when)):
        if each.entry.always or not each.facts or not said >= each.facts:
            said |= each.facts
            chosen.add(each.entry.id)
    return tuple(each for each in fitting if each.entry.id in chosen)


def _bound(entry: Entry, labels: Sequence[Label], ontology: Ontology) -> Bound | None:
    values = tuple((name, values_for(name, labels, ontology)) for name in entry.slots)
    if not all(found or name == SUBJECT for name, found in values):
        return None
    facts = facts_in((label for _, found in values for label in found), labels, ontology)
    if not facts and entry.when and len(entry.when.columns) == 1:  # it is the wording of a yes or a no
        asked = values_for(entry.when.columns[0], labels, ontology)
        facts = facts_in((label for label in asked if label.worded), labels, ontology)
    return Bound(entry, values, facts)


def facts_in(values: Iterable[Label], labels: Sequence[Label], ontology: Ontology) -> frozenset[Said]:
    """What a sentence with these values says, and so the derived facts that could stand in for them."""
    names, subject = {label.name for label in values}, subject_of(labels, ontology.subject)
    facts = [f for f in facts_of(labels, ontology.subject) if f[0] in ("", subject.name if subject else "")]
    fields = {field for _, field, label in facts if label in names}
    stood_for = {
        name for name, sources in ontology.replaced.items() if sources and fields.issuperset(sources)
    }
    return frozenset(fact for fact in facts if fact[2] in names or fact[1] in stood_for)
