"""What a text is to say: the facts that are selected, and those that a wording file may add."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.counting import ACTS, GIVEN, SAID
from dnlg.data_to_text.inflection.sayings import slots_of
from dnlg.data_to_text.inflection.tags import holding
from dnlg.data_to_text.labelling import CELLS_KEPT
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.graph import facts_of, without_facts
from dnlg.data_to_text.mr.labels import Label, Shape, keys_of
from dnlg.data_to_text.mr.names import is_derived, name_words
from dnlg.data_to_text.mr.selection import DerivedFacts, Selection
from dnlg.data_to_text.review.binding import Bound, is_called, own_entries, worked_name
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.support.kinds import Support
from dnlg.data_to_text.tokens import field_of
from dnlg.errors import RowError
from dnlg.formats.records.columns import fold
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import NUMBER
from dnlg.wording.entries import Expression, Wording

if TYPE_CHECKING:  # English does without it, and so without the deep generator
    from dnlg.data_to_text.inflection.inflector import Inflector


@dataclass(frozen=True)
class Brief:
    """All that a text turns on under a wording file. Rows that have the same share their candidates."""

    shape: Shape
    values: tuple[Label, ...]  # that its slots may name
    met: frozenset[Expression]  # its conditions that hold
    own: tuple[Bound, ...]
    required: frozenset[str]
    omitted: tuple[str, ...]


@dataclass(frozen=True)
class Content:
    shape: Shape
    said: tuple[Label, ...]
    omitted: tuple[str, ...]
    holding: Mapping[str, Support] = dataclasses.field(default_factory=dict)  # words warranted by many cells
    spare: tuple[Label, ...] = ()  # which only the user's wording says
    brief: Brief | None = None
    continued: bool = False  # it is a part of a text, and another comes before it
    goes_on: bool = False  # or after it


class Selector:
    def __init__(self, model: Learned, ontology: Ontology) -> None:
        self._model, self._ontology, self.selection = model, ontology, selection_of(model)
        conditions = (
            *model.lexicon.tests,
            *(statement.condition for statement in ontology.statements),
            *ontology.occasions.values(),
        )
        self.tests = tuple(dict.fromkeys(test for condition in conditions for test in condition.tests))
        sources = {formula.name: formula.sources for formula in ontology.rules.formulas}
        self._derived = DerivedFacts(ontology.replaced, sources, self.selection, _worded_fields(model))
        self._has_acts = any(model.counts.get(ACTS, ()))
        self._is_slotted = lru_cache(CELLS_KEPT)(self._find_slot)
        self.inflector = lru_cache(8)(self._open_inflector)

    def _open_inflector(self, wording: Wording | None) -> "Inflector | None":
        ontology = self._ontology
        if not ontology.language.inflects:
            return None
        from dnlg.data_to_text.inflection.inflector import Inflector

        fields = {
            name for entry in (wording.entries if wording else ()) for name in slots_of(entry.say, ontology)
        }
        return Inflector(
            ontology.inflections,
            ontology.language,
            self._model.treebank,
            wording.lexicon if wording else {},
            fields,
        )

    def inflected(
        self, labels: tuple[Label, ...], wording: Wording | None = None
    ) -> tuple[tuple[Label, ...], tuple[Condition, ...]]:
        """With their lexemes; and the subject's gender, as a shape has it."""
        if not (inflector := self.inflector(wording)):
            return labels, ()
        labels = tuple(map(inflector.inflected, labels))
        return labels, holding(inflector.subject_gender(labels))

    def left_out(self, content: Content) -> list[tuple[str, ...]]:
        """Only learned wording can say a derived fact. Where none fits, the text does with fewer."""
        derived = [label.field for label in content.said if is_derived(label.field)]
        stated = tuple(label.field for label in content.said if is_derived(label.field) and label.worded)
        tries = [*((name,) for name in derived[::-1]), stated, tuple(self._ontology.replaced)]
        return list(filter(None, dict.fromkeys(tries))) if derived else []

    def content(
        self,
        labels: tuple[Label, ...],
        choices: Choices,
        act: str = "",
        selective: bool = True,
        left_out: Collection[str] = (),
        dropped: Collection[str] = (),
    ) -> Content:
        """Derived facts that are `left_out` give way to their sources. `dropped` ones just go."""
        ontology, wording = self._ontology, choices.wording
        given, gender = self.inflected(labels, wording)
        labels = given
        if wording and (wording.derive or wording.conditions):
            worked = {*map(worked_name, wording.derive), *map(worked_name, wording.conditions)}
            labels = tuple(label for label in labels if label.field not in worked)
        has_entities = bool(labels) and labels[0].entity
        keys = keys_of(labels, ontology.language, choices.as_of or "") if self.tests else {}
        labels, said = self._selected(labels, keys, choices.require, selective, left_out)
        if dropped:
            unwanted = {fact for fact in facts_of(said, ontology.subject) if fact[1] in dropped}
            said = without_facts(said, unwanted, ontology.subject)
        is_silent = not said and bool(labels or not act)
        # An act means nothing to a corpus without acts, and a record without one has the usual.
        if is_silent or not (act and (self._has_acts or not said)):
            act = self._model.checker.reader.cues.usual_act
        names = {label.name for label in said}
        omitted = tuple(
            dict.fromkeys(u.field for u in labels if u.name not in names and not is_derived(u.field))
        )
        holds = self._model.lexicon.holding(keys) + gender
        shape = Shape(act, said if has_entities else tuple(map(_blanked, said)), holds)
        content = Content(
            shape, tuple(self._model.namer.named(said, holds)[2]) if has_entities and said else said, omitted
        )
        if wording:
            content = self.briefed(content, given, choices, dropped)
        if is_silent and not (content.brief and content.brief.own):
            raise RowError("nothing_to_say", _nothing_to_say(labels, self.selection))
        return content

    def _selected(
        self,
        labels: tuple[Label, ...],
        keys: Mapping[str, str],
        require: Collection[str],
        selective: bool,
        left_out: Collection[str],
    ) -> tuple[tuple[Label, ...], tuple[Label, ...]]:
        """The labels to choose from, with derived facts in place of their sources, and those chosen."""
        has_entities = bool(labels) and labels[0].entity
        labels, timely, required = self.eligible(labels, keys, require, left_out)
        if has_entities:
            return labels, self.selection.of_graph(labels, required)
        return labels, self.selection.select(
            timely, required
        ) if selective and self.selection.given else timely

    def eligible(
        self,
        labels: tuple[Label, ...],
        keys: Mapping[str, str],
        require: Collection[str],
        left_out: Collection[str] = (),
    ) -> tuple[tuple[Label, ...], tuple[Label, ...], set[str]]:
        """The labels to choose from; those that suit the occasion; and the fields that must be said."""
        ontology, has_entities = self._ontology, bool(labels) and labels[0].entity
        required = {*require, *ontology.settings.require}
        occasional = {field: when.holds(keys) for field, when in ontology.occasions.items()}
        # Beyond a range nothing is known, so there a field is said as it usually is.
        untimely = {f for f, when in ontology.occasions.items() if not occasional[f] and len(when.bounds) < 2}
        untimely -= {field for field in untimely if fold(field) in map(fold, required)}
        required.update(field for field in occasional if occasional[field])
        if ontology.replaced:
            labels, required = self._derived.settle(
                labels + ontology.stated(keys, has_entities), required, left_out
            )
        return labels, tuple(u for u in labels if u.field not in untimely) if untimely else labels, required

    def briefed(
        self, content: Content, labels: Sequence[Label], choices: Choices, dropped: Collection[str] = ()
    ) -> Content:
        """With what the wording file may add from `labels`, which have its derived values and conditions."""
        wording = choices.wording
        assert wording
        ontology, names, fields = self._ontology, {u.name for u in content.said}, {u.field for u in labels}
        spare = tuple(
            label
            for label in labels
            if label.name not in names
            and label.field not in dropped
            and (label.field == ontology.subject or self._is_slotted(wording, label.field))
        )
        values = tuple(u if u.entity else _blanked(u) for u in (*content.said, *spare))
        met = frozenset(each for each in wording.conditions if worked_name(each) in fields)
        own = own_entries(wording, values, met, ontology) if wording.own else ()
        forced = set(map(fold, (*choices.require, *ontology.settings.require)))
        brief = Brief(
            content.shape,
            values,
            met,
            tuple(each for each in own if each.entry.id not in dropped),
            frozenset(label.field for label in values if fold(label.field) in forced),
            content.omitted,
        )
        return replace(content, spare=spare, brief=brief)

    def _find_slot(self, wording: Wording, field: str) -> bool:
        return any(is_called(field, name, self._ontology) for name, _, _ in wording.names())


def selection_of(model: Learned) -> Selection:
    ontology, counts = model.ontology, model.counts
    selection = Selection(
        counts.get(GIVEN, {}), counts.get(SAID, {}), ontology.subject, model.checker.reader.cues.closed
    )
    if selection.closed and not ontology.rules.trimmings:
        return selection
    fields = ontology.fields.values()
    sayable = [
        field.name
        for field in fields
        if model.bank.says_alone(field.name) or _is_had(field, ontology.language)
    ]
    classes = [field.name for field in fields if ontology.language.classifies(name_words(field.name))]
    named = [name for each in ontology.rules.trimmings for name in each.cut[:1]]  # the text has no other name
    return selection.topped_up(sum(counts[ACTS].values()), sayable, classes, named)


def _worded_fields(model: Learned) -> set[str]:
    """Those that have some learned wording."""
    lines = (name for names in model.layout.lines for name in names) if model.layout else ()
    return model.bank.properties | {
        model.ontology.subject,
        *map(field_of, (*(model.index.labels if model.index else ()), *lines)),
    }


def _is_had(field: Field, language: Language) -> bool:
    """Whether plain wording is sure to fit: a flat `has` a lift and 2 bedrooms, but is `for` 4 guests."""
    if field.form != NUMBER:
        return set(field.worded) == {YES, NO}
    before = {word[3:]: share for word, share in field.contexts if word.startswith("-1 ")}
    had = sum(share for word, share in before.items() if language.shows_possession(word))
    return had > max(
        (
            before[word]
            for word in before.keys() & language.prepositions
            if not language.shows_possession(word)
        ),
        default=0,
    )


@lru_cache(CELLS_KEPT)
def _blanked(label: Label) -> Label:
    """The label as a shape has it. The shapes that are kept share these."""
    return label.blanked()


def _nothing_to_say(labels: Collection[Label], selection: Selection) -> str:
    given = ", ".join(dict.fromkeys(label.field for label in labels)) or "none"
    known = ", ".join(
        sorted(topic for topic in selection.said if "\t" not in topic and not is_derived(topic))
    )
    return (
        f"The model's texts mention none of this record's fields ({given}); they mention {known}. "
        "Rename the columns to match, or force one with --require."
    )
