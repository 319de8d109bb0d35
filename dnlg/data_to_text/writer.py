"""Texts for a record: select facts, search once per shape, and fill in the values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, pairwise

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.candidates import BEAM, Candidate, Request
from dnlg.data_to_text.content import Content, Selector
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
from dnlg.data_to_text.search.proposer import Proposer
from dnlg.data_to_text.shortening import Dropped, droppable, to_drop, too_long
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.support.kinds import Support
from dnlg.data_to_text.tokens import word_of, words_of
from dnlg.data_to_text.variety import VARIED, is_as_good
from dnlg.errors import RowError
from dnlg.records import Fact, Record
from dnlg.texts import Text
from dnlg.wording.bans import is_banned

WINDOW = 12  # candidates to choose the best text from, since a record's values may spoil some
SHAPES_KEPT = 20_000
TERSER = 1.5  # no other wording of the same facts is shorter than the best by more than this factor

Query = tuple[Shape, int, int]  # with the beam's width, and the number of texts wanted


class Writer:
    def __init__(self, model: Learned) -> None:
        self.model, self.ontology, self.proposer = model, _as_sayable(model), Proposer(model)
        self.selector = Selector(model, self.ontology)
        self.selection, self.tests = self.selector.selection, self.selector.tests
        self.times = [test for test in self.tests if test.against in (AS_OF, AS_OF_YEAR)]
        self.labeller = Labeller(self.ontology, model.entities, self.selection)
        self.searched: Mapping[
            Query, Sequence[Candidate]
        ] = {}  # `leading` candidates that another process found
        self._shortlist = lru_cache(SHAPES_KEPT)(partial(_Shortlist, self.proposer))
        self._editor = Editor(self.proposer, self._allowed)

    def texts(
        self, record: Record, choices: Choices, bans: Bans = NO_BANS, worked: Sequence[Fact] = ()
    ) -> Iterator[Text]:
        """Distinct texts, best first. The best comes from the same candidates, however many are asked for.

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
                        explained(text, labels, self.ontology, choices.wording, spelled)
                        if choices.explain
                        else text
                    )
                return

    def _texts(self, content: Content, choices: Choices, bans: Bans) -> Iterator[Text]:
        if parts := parts_of(content, self.proposer.planner.topics, self.ontology):
            each = [self._texts(part, choices, bans) for part in parts]
            found = joined(each, content.omitted, WINDOW + choices.top - 1)
        else:
            found = self.filled(self.candidates(content, choices, bans), content, choices)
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
        required = (*choices.require, *self.ontology.settings.require)
        return droppable(whole, self.selection, required) if self.proposer.asserts(whole.shape) else []

    def has_facts(self, content: Content) -> bool:
        return bool(facts_of(content.said, self.ontology.subject) or (content.brief and content.brief.own))

    def candidates(self, content: Content, choices: Choices, bans: Bans = NO_BANS) -> Iterator[Candidate]:
        """Best first. Those after the first cost as much again, so nothing is done until it is asked for."""
        beam, is_traced = choices.beam or BEAM, choices.explain or bool(bans.ids or content.brief)
        is_part = content.continued or content.goes_on
        request = Request(beam, WINDOW + choices.top - 1, bans, is_traced, content.continued, is_part)
        if content.brief:
            yield from self._editor.candidates(content.brief, request, choices.approved_only)
            return
        known = (
            self.searched.get((content.shape, beam, choices.top), ())
            if self.searched and not (bans or is_traced or is_part)
            else ()
        )
        yield from known
        if choices.top == 1 or not known:
            yield from islice(self._allowed(content.shape, request), len(known), None)

    def _allowed(self, shape: Shape, request: Request) -> Iterator[Candidate]:
        """What is banned is left out of a second search only, so that other rows keep their texts."""
        bans, candidates = request.bans, self._shortlist(shape, replace(request, bans=NO_BANS))

        def is_allowed(candidate: Candidate) -> bool:
            is_listed = bans.ids.isdisjoint(candidate.fragments) and all(map(bans.admits, candidate.phrases))
            return is_listed and bans.allows(candidate.tokens, candidate.plain)

        if not bans:
            return iter(candidates)
        # Under a wording file, the next best may have plain wording that only a search knows to avoid.
        if not any(map(is_allowed, islice(candidates, 1 if bans.verdicts else None))):
            candidates = self._shortlist(shape, request)
        return filter(is_allowed, candidates)

    def leading(self, shape: Shape, beam: int, most: int) -> list[Candidate]:
        """The candidates that are sure to be needed: the best for one text, and all for more."""
        candidates = self.candidates(Content(shape, (), ()), Choices(most, beam))
        return list(islice(candidates, 1 if most == 1 else None))

    def filled(
        self, candidates: Iterable[Candidate], content: Content, choices: Choices, blank: bool = False
    ) -> Iterator[Text]:
        """Distinct texts, or with `blank` their templates."""
        seen: set[str] = set()
        for text in self._unspoiled_first(candidates, content, choices, blank):
            if text.text not in seen:
                seen.add(text.text)
                yield text

    def supports(self, candidate: Candidate, content: Content) -> list[Support | None]:
        found = self.model.checker.words.supports(candidate.tokens, content.shape, candidate.plain)
        return [
            own or content.holding.get(word_of(t)) for own, t in zip(found, candidate.tokens, strict=True)
        ]

    def _unspoiled_first(
        self, candidates: Iterable[Candidate], content: Content, choices: Choices, blank: bool
    ) -> Iterator[Text]:
        values = {label.name: label for label in (*content.said, *content.spare)}
        doubtful, gender = self.ontology.doubtful(content.said), gender_in(content.shape.holds)
        spoiled: list[Text] = []  # these wait for the end

        def example(sentence: Candidate) -> str:
            return "" if blank else fill(sentence, values, self.ontology, gender=gender).text

        for rank, candidate in enumerate(candidates):
            if rank == WINDOW == len(spoiled):
                yield spoiled.pop(0)
            supports = self.supports(candidate, content) if choices.explain else None
            filled = fill(
                candidate, values, self.ontology, supports, blank, gender, content.continued, content.goes_on
            )
            omitted = content.omitted if candidate.omitted is None else candidate.omitted
            tree = candidate.tree if choices.explain else ()
            uses = uses_in(candidate, content, self.model, example) if choices.listing else ()
            text = Text(
                filled.text,
                (),
                candidate.score,
                candidate.status,
                omitted,
                filled.spans,
                tree=tree,
                uses=uses,
            )
            if filled.awkward or (doubtful and is_banned(" ".join(words_of(candidate.tokens)), doubtful)):
                spoiled.append(replace(text, awkward=True))
            else:
                yield text
        yield from spoiled

    @property
    def consulted(self) -> set[str]:
        """The fields that shape a text even where it does not say them."""
        sources = (name for rule in self.ontology.rules.in_order for name in rule.sources)
        return {*sources, *(name for test in self.tests for name in (test.field, test.against))}

    def tenses(self, record: Record, as_of: str | None) -> list[bool]:
        """The outcomes of the conditions that change as time passes."""
        keys = keys_of(self.labeller.labels(record), self.ontology.language, as_of or "")
        return [condition.holds(keys) for condition in self.times]

    def telling(self, field: str) -> set[str]:
        """The keys on which some wording depends."""
        return {
            key for test in self.tests if test.field == field and not test.is_numeric for key in test.values
        }


class _Shortlist:
    """The best candidate nearly always serves, or one of the next few. None is looked for until asked."""

    def __init__(self, proposer: Proposer, shape: Shape, request: Request) -> None:
        self._find, self._request = partial(proposer.candidates, shape), request
        self._sizes = sorted({1, min(WINDOW, request.most), request.most})
        self._found: list[Candidate] = []
        self._asked = 0

    def __iter__(self) -> Iterator[Candidate]:
        for start, stop in pairwise([0, *self._sizes]):
            if self._asked < stop and len(self._found) == self._asked:
                self._found += self._find(replace(self._request, most=stop))[start:]
                self._asked = stop
            yield from self._found[start:stop]


def _as_sayable(model: Learned) -> Ontology:
    """An open corpus may just never quote a value. With no other words learned for it, it is copied."""
    ontology = model.ontology
    if (model.checker.reader.cues.closed and not ontology.rules.trimmings) or model.paper:
        return ontology
    learned = {name for names in model.bank.combinations for name in names}

    def kept(field: Field) -> Field:
        worded = (
            k
            for k in field.worded
            if k in ontology.language.codes or not k or f"{field.name}\t={k}" in learned
        )
        return field if field.binary else replace(field, worded=tuple(worded))

    return replace(ontology, fields={name: kept(field) for name, field in ontology.fields.items()})


def _attempt(select: Callable[[], Content]) -> Content | None:
    with suppress(RowError):
        return select()
    return None
