"""Texts for a record: select facts, draft once per shape, and fill in the values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, pairwise

from dnlg.bans import is_banned
from dnlg.choices import Choices
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.content import Content, Selector
from dnlg.data_to_text.drafts import BEAM, Draft, Request
from dnlg.data_to_text.explaining import explained
from dnlg.data_to_text.inflection.tags import gender_in
from dnlg.data_to_text.labelling import Labeller
from dnlg.data_to_text.mr.conditions import AS_OF, AS_OF_YEAR
from dnlg.data_to_text.mr.fields import Field, is_graph
from dnlg.data_to_text.mr.graph import facts_of
from dnlg.data_to_text.mr.labels import Shape, keys_of
from dnlg.data_to_text.parts import joined, parts_of
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.review.editor import Editor
from dnlg.data_to_text.review.uses import uses_in
from dnlg.data_to_text.search.drafter import Drafter
from dnlg.data_to_text.shortening import Dropped, droppable, to_drop, too_long
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.support.kinds import Support
from dnlg.data_to_text.tokens import word_of, words_of
from dnlg.data_to_text.variety import VARIED, is_as_good
from dnlg.errors import RowError
from dnlg.records import Fact, Record
from dnlg.texts import Text

WINDOW = 12  # drafts to choose the best text from, since a record's values may spoil some
SHAPES_KEPT = 20_000
TERSER = 1.5  # no other wording of the same facts is shorter than the best by more than this factor

Query = tuple[Shape, int, int]  # with the beam's width, and the number of texts wanted


class Writer:
    def __init__(self, model: Learned) -> None:
        self.model, self.survey, self.drafter = model, _as_sayable(model), Drafter(model)
        self.selector = Selector(model, self.survey)
        self.selection, self.tests = self.selector.selection, self.selector.tests
        self.times = [test for test in self.tests if test.against in (AS_OF, AS_OF_YEAR)]
        self.labeller = Labeller(self.survey, model.entities, self.selection)
        self.searched: Mapping[Query, Sequence[Draft]] = {}  # `leading` drafts that another process found
        self._shortlist = lru_cache(SHAPES_KEPT)(partial(_Shortlist, self.drafter))
        self._editor = Editor(self.drafter, self._allowed)

    def texts(
        self, record: Record, choices: Choices, bans: Bans = NO_BANS, worked: Sequence[Fact] = ()
    ) -> Iterator[Text]:
        """Distinct texts, best first. The best comes from the same drafts, however many are asked for.

        `worked` are the wording file's derived values, and its conditions that hold.
        """
        labels = self.labeller.labels(record)
        labels += tuple(chain.from_iterable(self.labeller.cell_labels(f.field, f.value) for f in worked))
        select = partial(self.selector.content, labels, choices, record.act, record.selective)
        whole = select()
        for left_out in ((), *self.selector.left_out(whole)):
            content = _attempt(partial(select, left_out)) if left_out else whole
            if content and choices.max_chars:
                texts = self._shortened(content, partial(select, left_out), choices, bans)
            else:
                texts = self._texts(content, choices, bans) if content else iter(())
            if best := next(texts, None):
                spelled = (
                    [fact.field for fact in record.facts] if choices.explain and is_graph(record) else ()
                )
                for text in chain([best], texts):
                    yield (
                        explained(text, labels, self.survey, choices.wording, spelled)
                        if choices.explain
                        else text
                    )
                return

    def _texts(self, content: Content, choices: Choices, bans: Bans) -> Iterator[Text]:
        if parts := parts_of(content, self.drafter.planner.topics, self.survey):
            each = [self._texts(part, choices, bans) for part in parts]
            found = joined(each, content.omitted, WINDOW + choices.top - 1)
        else:
            found = self.filled(self.drafts(content, choices, bans), content, choices)
        return (text for text in found if not is_banned(text.text, choices.ban))

    def _shortened(
        self, whole: Content, select: Callable[[Dropped], Content], choices: Choices, bans: Bans
    ) -> Iterator[Text]:
        """Approval has no say in what is given up, so that the phrases which were listed are those needed."""
        limit = choices.max_chars
        assert limit
        free = replace(choices, approved_only=False)

        def fitting(content: Content, choices: Choices) -> Iterator[Text]:
            texts = self._texts(content, choices, bans)
            if (best := next(texts, None)) and len(best.text) <= TERSER * limit:
                good = (text for text in chain([best], islice(texts, VARIED - 1)) if is_as_good(text, best))
                yield from (text for text in good if len(text.text) <= limit)

        def fits(dropped: Dropped) -> bool:
            if not (content := _attempt(partial(select, dropped))):
                return False
            return bool((not dropped or self.has_facts(content)) and next(fitting(content, free), None))

        if not next(self._texts(whole, free, bans), None):
            return iter(())
        order = self.droppable(whole, choices)
        if (dropped := to_drop(order, fits)) is None or not (
            best := next(texts := fitting(select(dropped), choices), None)
        ):
            raise too_long(limit)
        return chain([best], texts)

    def droppable(self, whole: Content, choices: Choices) -> list[str]:
        """A denial of fewer facts denies more, so it has none."""
        required = (*choices.require, *self.survey.settings.require)
        return droppable(whole, self.selection, required) if self.drafter.asserts(whole.shape) else []

    def has_facts(self, content: Content) -> bool:
        return bool(facts_of(content.said, self.survey.subject) or (content.brief and content.brief.own))

    def drafts(self, content: Content, choices: Choices, bans: Bans = NO_BANS) -> Iterator[Draft]:
        """Best first. Those after the first cost as much again, so nothing is done until it is asked for."""
        beam, is_traced = choices.beam or BEAM, choices.explain or bool(bans.ids or content.brief)
        is_part = content.continued or content.goes_on
        request = Request(beam, WINDOW + choices.top - 1, bans, is_traced, content.continued, is_part)
        if content.brief:
            yield from self._editor.drafts(content.brief, request, choices.approved_only)
            return
        known = (
            self.searched.get((content.shape, beam, choices.top), ())
            if self.searched and not (bans or is_traced or is_part)
            else ()
        )
        yield from known
        if choices.top == 1 or not known:
            yield from islice(self._allowed(content.shape, request), len(known), None)

    def _allowed(self, shape: Shape, request: Request) -> Iterator[Draft]:
        """What is banned is left out of a second search only, so that other rows keep their texts."""
        bans, drafts = request.bans, self._shortlist(shape, replace(request, bans=NO_BANS))

        def is_allowed(draft: Draft) -> bool:
            is_listed = bans.ids.isdisjoint(draft.fragments) and all(map(bans.admits, draft.phrases))
            return is_listed and bans.allows(draft.tokens, draft.plain)

        if not bans:
            return iter(drafts)
        # Under a wording file, the next best may have plain wording that only a search knows to avoid.
        if not any(map(is_allowed, islice(drafts, 1 if bans.verdicts else None))):
            drafts = self._shortlist(shape, request)
        return filter(is_allowed, drafts)

    def leading(self, shape: Shape, beam: int, most: int) -> list[Draft]:
        """The drafts that are sure to be needed: the best for one text, and all for more."""
        drafts = self.drafts(Content(shape, (), ()), Choices(most, beam))
        return list(islice(drafts, 1 if most == 1 else None))

    def filled(
        self, drafts: Iterable[Draft], content: Content, choices: Choices, blank: bool = False
    ) -> Iterator[Text]:
        """Distinct texts, or with `blank` their templates."""
        seen: set[str] = set()
        for text in self._unspoiled_first(drafts, content, choices, blank):
            if text.text not in seen:
                seen.add(text.text)
                yield text

    def supports(self, draft: Draft, content: Content) -> list[Support | None]:
        found = self.model.checker.words.supports(draft.tokens, content.shape, draft.plain)
        return [own or content.holding.get(word_of(t)) for own, t in zip(found, draft.tokens, strict=True)]

    def _unspoiled_first(
        self, drafts: Iterable[Draft], content: Content, choices: Choices, blank: bool
    ) -> Iterator[Text]:
        values = {label.name: label for label in (*content.said, *content.spare)}
        doubtful, gender = self.survey.doubtful(content.said), gender_in(content.shape.holds)
        spoiled: list[Text] = []  # these wait for the end

        def example(sentence: Draft) -> str:
            return "" if blank else fill(sentence, values, self.survey, gender=gender).text

        for rank, draft in enumerate(drafts):
            if rank == WINDOW == len(spoiled):
                yield spoiled.pop(0)
            supports = self.supports(draft, content) if choices.explain else None
            filled = fill(
                draft, values, self.survey, supports, blank, gender, content.continued, content.goes_on
            )
            omitted = content.omitted if draft.omitted is None else draft.omitted
            tree = draft.tree if choices.explain else ()
            uses = uses_in(draft, content, self.model, example) if choices.listing else ()
            text = Text(
                filled.text, (), draft.score, draft.status, omitted, filled.spans, tree=tree, uses=uses
            )
            if filled.awkward or (doubtful and is_banned(" ".join(words_of(draft.tokens)), doubtful)):
                spoiled.append(replace(text, awkward=True))
            else:
                yield text
        yield from spoiled

    @property
    def consulted(self) -> set[str]:
        """The fields that shape a text even where it does not say them."""
        sources = (name for rule in self.survey.rules.in_order for name in rule.sources)
        return {*sources, *(name for test in self.tests for name in (test.field, test.against))}

    def tenses(self, record: Record, as_of: str | None) -> list[bool]:
        """The outcomes of the conditions that change as time passes."""
        keys = keys_of(self.labeller.labels(record), self.survey.language, as_of or "")
        return [condition.holds(keys) for condition in self.times]

    def telling(self, field: str) -> set[str]:
        """The keys on which some wording depends."""
        return {
            key for test in self.tests if test.field == field and not test.is_numeric for key in test.values
        }


class _Shortlist:
    """The best draft nearly always serves, and else one of the next few. None is looked for until asked."""

    def __init__(self, drafter: Drafter, shape: Shape, request: Request) -> None:
        self._find, self._request = partial(drafter.drafts, shape), request
        self._sizes = sorted({1, min(WINDOW, request.most), request.most})
        self._found: list[Draft] = []
        self._asked = 0

    def __iter__(self) -> Iterator[Draft]:
        for start, stop in pairwise([0, *self._sizes]):
            if self._asked < stop and len(self._found) == self._asked:
                self._found += self._find(replace(self._request, most=stop))[start:]
                self._asked = stop
            yield from self._found[start:stop]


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


def _attempt(select: Callable[[], Content]) -> Content | None:
    with suppress(RowError):
        return select()
    return None
