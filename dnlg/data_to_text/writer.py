"""Texts for a record: select facts, draft once per shape, and fill in the values."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import groupby, islice
from operator import attrgetter

from dnlg.bans import is_banned
from dnlg.choices import Choices
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.counting import ACTS, GIVEN, SAID
from dnlg.data_to_text.drafts import BEAM, Draft, Request
from dnlg.data_to_text.explaining import explained
from dnlg.data_to_text.mr.conditions import AS_OF, AS_OF_YEAR
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.graph import graph_of
from dnlg.data_to_text.mr.labels import Label, Shape, keys_of
from dnlg.data_to_text.mr.names import is_derived, name_words
from dnlg.data_to_text.mr.selection import SOMETIMES, DerivedFacts, Selection
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.referring.names import column_article, named_entities, with_article
from dnlg.data_to_text.search.drafter import Drafter
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.support.kinds import Support
from dnlg.data_to_text.support.sorts import with_sort
from dnlg.data_to_text.tokens import field_of, word_of, words_of
from dnlg.errors import RowError
from dnlg.formats.columns import fold
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import NAME, NUMBER
from dnlg.records import Fact, Record
from dnlg.texts import Text

WINDOW = 12  # drafts to choose the best text from, since a record's values may spoil some
CELLS_KEPT = 50_000
SHAPES_KEPT = 20_000

Query = tuple[Shape, int, int]  # with the beam's width, and the number of texts wanted


@dataclass(frozen=True)
class Content:
    """What a text is to say."""

    shape: Shape
    said: tuple[Label, ...]
    omitted: tuple[str, ...]
    holding: Mapping[str, Support] = dataclasses.field(default_factory=dict)  # words warranted by many cells


class Writer:
    def __init__(self, model: Learned) -> None:
        self.model, self.survey, self.drafter = model, _as_sayable(model), Drafter(model)
        acts = model.counts.get(ACTS, {"": 0})
        self.selection = selection_of(model)
        # Where texts never name their subject, only its name can tell its number.
        said, given = (
            counts.get(self.survey.subject, 0) for counts in (self.selection.said, self.selection.given)
        )
        self._unquoted = self.survey.subject if said < SOMETIMES * given else None
        conditions = (
            *model.lexicon.tests,
            *(s.condition for s in self.survey.statements),
            *self.survey.occasions.values(),
        )
        self.tests = tuple(dict.fromkeys(test for condition in conditions for test in condition.tests))
        sources = {formula.name: formula.sources for formula in self.survey.rules.formulas}
        self._derived = DerivedFacts(self.survey.replaced, sources, self.selection, _worded_fields(model))
        self._has_acts = any(acts)
        self._usual_act = model.checker.reader.cues.usual_act
        self.searched: Mapping[Query, Sequence[Draft]] = {}  # `leading` drafts that another process found
        self.cell_labels = lru_cache(CELLS_KEPT)(self._cell_labels)
        self._shortlist = lru_cache(SHAPES_KEPT)(partial(_Shortlist, self.drafter))

    def texts(self, record: Record, choices: Choices, bans: Bans = NO_BANS) -> Iterator[Text]:
        """Distinct texts, best first. The best comes from the same drafts, however many are asked for."""
        labels = self._labels(record)
        for content in self._contents(labels, choices, record):
            # What is banned is left out of a second search only, so that other rows keep their texts.
            for without in dict.fromkeys([NO_BANS, bans]):
                drafts = self.drafts(
                    content.shape, choices.beam or BEAM, choices.top, without, choices.explain
                )
                allowed = (
                    d for d in drafts if bans.ids.isdisjoint(d.fragments) and bans.allows(d.tokens, d.plain)
                )
                found = self.filled(allowed if bans else drafts, content, choices.explain)
                texts = (text for text in found if not is_banned(text.text, choices.ban))
                if choices.explain:
                    texts = (explained(text, record, labels, self.survey) for text in texts)
                if best := next(texts, None):
                    yield best
                    yield from texts
                    return

    def _contents(self, labels: tuple[Label, ...], choices: Choices, record: Record) -> Iterator[Content]:
        """Only learned wording can say a derived fact. Where none fits, the text does with fewer of them."""
        content = partial(self.content, labels, choices.require, record.act, record.selective, choices.as_of)
        yield (whole := content())
        derived = [label.field for label in whole.said if is_derived(label.field)]
        stated = [label.field for label in whole.said if is_derived(label.field) and label.worded]
        for left_out in dict.fromkeys(
            [*((name,) for name in derived[::-1]), tuple(stated), tuple(self.survey.replaced)]
        ):
            with suppress(RowError):
                yield from [content(left_out)] if left_out and derived else ()

    def content(
        self,
        labels: tuple[Label, ...],
        require: Collection[str],
        act: str = "",
        selective: bool = True,
        as_of: str | None = None,
        left_out: Collection[str] = (),
    ) -> Content:
        required, has_entities = {*require, *self.survey.settings.require}, bool(labels) and labels[0].entity
        keys = keys_of(labels, self.survey.language, as_of or "") if self.tests else {}
        occasional = {field: when.holds(keys) for field, when in self.survey.occasions.items()}
        # Beyond a range nothing is known, so there a field is said as it usually is.
        untimely = {
            f for f, when in self.survey.occasions.items() if not occasional[f] and len(when.bounds) < 2
        }
        untimely -= {field for field in untimely if fold(field) in map(fold, required)}
        required.update(field for field in occasional if occasional[field])
        if self.survey.replaced:
            labels += self.survey.stated(keys, has_entities)
            labels, required = self._derived.settle(labels, required, left_out)
        said = (
            tuple(u for u in labels if u.field not in untimely) if untimely and not has_entities else labels
        )
        if has_entities:
            said = self.selection.of_graph(labels, required)
        elif selective and self.selection.given:
            said = self.selection.select(said, required)
        if not said and (labels or not act):
            raise RowError("nothing_to_say", _nothing_to_say(labels, self.selection))
        # An act means nothing to a corpus without acts, and a record without one has the usual.
        if not (act and (self._has_acts or not said)):
            act = self._usual_act
        names = {label.name for label in said}
        omitted = tuple(
            dict.fromkeys(u.field for u in labels if u.name not in names and not is_derived(u.field))
        )
        holds = self.model.lexicon.holding(keys)
        if not has_entities:
            return Content(Shape(act, tuple(map(_blanked, said)), holds), said, omitted)
        entities = self.model.entities
        referents = entities.referents(graph_of(said, ""), self.model.lexicon.reference, holds)
        return Content(Shape(act, said, holds), tuple(named_entities(said, referents, entities)), omitted)

    def drafts(
        self, shape: Shape, beam: int, most: int, bans: Bans = NO_BANS, traced: bool = False
    ) -> Iterator[Draft]:
        """Best first. Those after the first cost as much again, so nothing is done until it is asked for."""
        known = self.searched.get((shape, beam, most), ()) if self.searched and not (bans or traced) else ()
        yield from known
        if most == 1 or not known:
            yield from islice(
                self._shortlist(shape, Request(beam, WINDOW + most - 1, bans, traced)), len(known), None
            )

    def leading(self, shape: Shape, beam: int, most: int) -> list[Draft]:
        """The drafts that are sure to be needed: the best for one text, and all for more."""
        return list(islice(self.drafts(shape, beam, most), 1 if most == 1 else None))

    def filled(
        self, drafts: Iterable[Draft], content: Content, explain: bool = False, blank: bool = False
    ) -> Iterator[Text]:
        """Distinct texts, or with `blank` their templates."""
        seen: set[str] = set()
        for text in self._unspoiled_first(drafts, content, explain, blank):
            if text.text not in seen:
                seen.add(text.text)
                yield text

    def supports(self, draft: Draft, content: Content) -> list[Support | None]:
        found = self.model.checker.words.supports(draft.tokens, content.shape, draft.plain)
        return [own or content.holding.get(word_of(t)) for own, t in zip(found, draft.tokens, strict=True)]

    def _unspoiled_first(
        self, drafts: Iterable[Draft], content: Content, explain: bool, blank: bool
    ) -> Iterator[Text]:
        values, doubtful = {label.name: label for label in content.said}, self.survey.doubtful(content.said)
        spoiled: list[Text] = []  # these wait for the end
        for rank, draft in enumerate(drafts):
            if rank == WINDOW == len(spoiled):
                yield spoiled.pop(0)
            supports = self.supports(draft, content) if explain else None
            filled = fill(draft, values, self.survey, supports, blank)
            tree = draft.tree if explain else ()
            text = Text(filled.text, (), draft.score, draft.status, content.omitted, filled.spans, tree=tree)
            if filled.awkward or (doubtful and is_banned(" ".join(words_of(draft.tokens)), doubtful)):
                spoiled.append(replace(text, awkward=True))
            else:
                yield text
        yield from spoiled

    def _labels(self, record: Record) -> tuple[Label, ...]:
        """A table's cells are labelled one by one, and most have been met before."""
        record = self.survey.as_learned(record)
        cells = [(name, tuple(facts)) for name, facts in groupby(record.facts, attrgetter("field"))]
        apart = len({fold(name) for name, _ in cells}) == len(cells)
        if not apart or any(fact.group or fact.kind or fact.subject for fact in record.facts):
            return self._with_articles(record)
        labels: list[Label] = []
        for name, facts in cells:
            labels += self.cell_labels(name, *[fact.value for fact in facts])
        return tuple(labels)

    def _cell_labels(self, column: str, *values: str) -> tuple[Label, ...]:
        return self._with_articles(Record(tuple(Fact(column, value) for value in values)))

    def _with_articles(self, record: Record) -> tuple[Label, ...]:
        labels = self.survey.label(record)
        return tuple(label if label.entity else self._described(label) for label in labels)

    def _described(self, label: Label) -> Label:
        if label.field == self._unquoted and self.survey.language.looks_plural(label.value):
            label = replace(label, plural=True)
        if label.field == self.survey.head and label.form == NAME:
            label = replace(label, value=self.survey.language.with_inner_articles(label.value))
        return with_article(with_sort(label, self.survey), self.survey, self.model.entities)

    def looks_at(self, field: Field, require: Collection[str]) -> bool:
        """Whether more than `copying` knows of decides a label for this field's values."""
        if not field.form:  # a new column is worded by the form of each value
            return (
                fold(field.name) in map(fold, (*require, *self.survey.settings.require))
                or not self.selection.given
            )
        return field.name in (self._unquoted, self.survey.head) or (
            field.form == NAME and column_article(field.name, self.model.entities) is None
        )

    @property
    def consulted(self) -> set[str]:
        """The fields that shape a text even where it does not say them."""
        sources = (name for rule in self.survey.rules.in_order for name in rule.sources)
        return {*sources, *(name for test in self.tests for name in (test.field, test.against))}

    def tenses(self, record: Record, as_of: str | None) -> list[bool]:
        """The outcomes of the conditions that change as time passes."""
        times = [test for test in self.tests if test.against in (AS_OF, AS_OF_YEAR)]
        keys = keys_of(self._labels(record), self.survey.language, as_of or "") if times else {}
        return [condition.holds(keys) for condition in times]

    def telling(self, field: str) -> set[str]:
        """The keys on which some wording depends."""
        return {
            key for test in self.tests if test.field == field and not test.is_numeric for key in test.values
        }


class _Shortlist:
    """The best draft nearly always serves, so the others are not looked for until someone asks."""

    def __init__(self, drafter: Drafter, shape: Shape, request: Request) -> None:
        self._find = partial(drafter.drafts, shape)
        self._request, self._best = request, self._find(replace(request, most=1))

    def __iter__(self) -> Iterator[Draft]:
        yield from self._best
        yield from self._all[1:]

    @cached_property
    def _all(self) -> list[Draft]:
        return self._find(self._request)


def _as_sayable(model: Learned) -> Survey:
    """An open corpus may just never quote a value. With no other words learned for it, it is copied."""
    survey = model.survey
    if (model.checker.reader.cues.closed and not survey.rules.trimmings) or model.paper:
        return survey
    learned = {name for names in model.bank.combinations for name in names}

    def kept(field: Field) -> Field:
        worded = (
            k for k in field.worded if k in survey.language.codes or not k or f"{field.name}\t={k}" in learned
        )
        return field if field.binary else replace(field, worded=tuple(worded))

    return replace(survey, fields={name: kept(field) for name, field in survey.fields.items()})


def selection_of(model: Learned) -> Selection:
    survey, counts = model.survey, model.counts
    selection = Selection(
        counts.get(GIVEN, {}), counts.get(SAID, {}), survey.subject, model.checker.reader.cues.closed
    )
    if selection.closed and not survey.rules.trimmings:
        return selection
    fields = survey.fields.values()
    sayable = [
        field.name for field in fields if model.bank.says_alone(field.name) or _is_had(field, survey.language)
    ]
    classes = [field.name for field in fields if survey.language.classifies(name_words(field.name))]
    named = [name for each in survey.rules.trimmings for name in each.cut[:1]]  # the text has no other name
    return selection.topped_up(sum(counts[ACTS].values()), sayable, classes, named)


def _worded_fields(model: Learned) -> set[str]:
    """Those that have some learned wording."""
    lines = (name for names in model.layout.lines for name in names) if model.layout else ()
    return model.bank.properties | {
        model.survey.subject,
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
