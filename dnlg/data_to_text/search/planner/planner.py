"""Candidates for any shape: split it into passages, search and rank each once, and put them in a row."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, tee
from typing import TYPE_CHECKING

from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.candidates import Candidate, Request, in_a_row
from dnlg.data_to_text.counting import ACTS, GIVEN, SAID
from dnlg.data_to_text.grammar.roles import TAIL
from dnlg.data_to_text.mr.graph import graph_of, roots
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.mr.selection import USUALLY
from dnlg.data_to_text.ranking.mbr import subject_label
from dnlg.data_to_text.ranking.rank import Scope
from dnlg.data_to_text.search.planner.beam import Beam
from dnlg.data_to_text.search.planner.joins import Joiner, Step
from dnlg.data_to_text.search.planner.options import Options
from dnlg.data_to_text.search.planner.order import PLANS, Ordering
from dnlg.data_to_text.search.planner.passage import Option, Passage, passages, with_lists_folded
from dnlg.data_to_text.search.planner.phrasing import admitted
from dnlg.data_to_text.search.planner.plain import Plain
from dnlg.data_to_text.search.planner.sentences import candidates_of, labelled, traced
from dnlg.data_to_text.search.planner.topics import PAIRS, PLACES, Topics, is_patchy
from dnlg.data_to_text.support.reader import stated
from dnlg.data_to_text.tokens import Tokens, labels_in, mark, slot, words_of
from dnlg.utils.garbage import discard

if TYPE_CHECKING:
    from dnlg.data_to_text.store import Learned

PASSAGES_KEPT = 20_000
PER_BEAM = 4  # finished texts for each unit of beam width

_Steps = tuple[Step, ...]


class Planner:
    def __init__(self, model: "Learned") -> None:
        self._model, ontology = model, model.ontology
        self._language, self._style = ontology.language, ontology.style
        cues = model.checker.reader.cues
        self.plain = Plain(
            self._language, self._style, model.lexicon, cues.texts, ontology.fields, any(cues.stock)
        )
        self._ordering = Ordering(model.counts.get(PLANS, {}))
        self.topics = Topics(model.counts.get(PLACES, {}), model.counts.get(PAIRS, {}), _is_patchy(model))
        self._ranked = lru_cache(PASSAGES_KEPT)(self._rank)
        self._options = lru_cache(8)(self._options_under)
        self._holding = lru_cache(PASSAGES_KEPT)(model.lexicon.holding_for)
        self._candidate = lru_cache(4 * PASSAGES_KEPT)(
            partial(traced, language=self._language, style=self._style)
        )
        self._is_true = lru_cache(16 * PASSAGES_KEPT)(self._check)

    def candidates(
        self, shape: Shape, request: Request, continued: bool = False, learned: bool = True
    ) -> list[Candidate]:
        """Best first; none if bans leave a fact no wording. A `continued` text has named its subject."""
        parts = []
        for passage in self.passages(shape, continued, request.is_part):
            found = islice(copy(self._ranked(passage, request.beam, request.bans, learned)), request.most)
            parts.append([self._candidate(d, steps, passage) if request.traced else d for d, steps in found])
        return parts[0] if len(parts) == 1 else in_a_row(parts, request.most)

    def passages(self, shape: Shape, continued: bool = False, is_part: bool = False) -> list[Passage]:
        model = self._model
        if shape.labels and shape.labels[0].entity:
            graph, referents, _ = model.namer.named(shape.labels, shape.holds)
        else:
            graph = graph_of(shape.labels, model.ontology.subject)
            graph = graph if graph.triples else graph_of(shape.labels, "")  # a name alone
            referents = model.entities.referents(graph, model.lexicon.reference, shape.holds)
        order, referents = with_lists_folded(graph.triples, referents, self.topics.most)
        return list(
            passages(
                self.topics.runs(order), referents, partial(self._holding, shape.holds), continued, is_part
            )
        )

    def pool(self, passage: Passage, beam: int) -> list[Candidate]:
        """The candidates that pass the check, with the search's scores."""
        return [
            candidate
            for candidate in self._search(passage, beam, NO_BANS)
            if self._passes(candidate, passage, NO_BANS)
        ]

    def _passes(self, candidate: Candidate, passage: Passage, bans: Bans) -> bool:
        supported = self._model.checker.words.are_supported(candidate.tokens, passage.shape, candidate.plain)
        return supported and bans.allows(candidate.tokens, candidate.plain)

    def _options_under(self, bans: Bans, learned: bool) -> Options:
        def allows(option: Option, passage: Passage) -> bool:
            tokens = labelled(option.tokens, option, passage, self._language, self._style)
            if option.plain:
                return bans.allows_plain(tokens)
            if option.site == TAIL and self._language.inflects:  # its words may agree with the name before it
                tokens = (slot(passage.referents[option.anchor].label.name), *tokens)
            return (
                learned
                and not bans.refuses(option.fragment)
                and bans.allows(tokens)
                and self._is_true(tokens, passage.shape.only(labels_in(tokens)))
            )

        is_closed = self._model.checker.reader.cues.closed
        return Options(self._model.bank, self.plain, self._language, allows, is_closed)

    def _search(
        self, passage: Passage, beam: int, bans: Bans, learned: bool = True
    ) -> dict[Candidate, _Steps]:
        options = admitted(self._options(bans, learned).of(passage), passage, bans)
        # A patchy row's passage is about a sentence long, and a wider search finds nothing better for it.
        is_small = self.topics.is_patchy and passage.is_part
        width, finished = (-(-beam // 2), beam) if is_small else (beam, PER_BEAM * beam)
        search = Beam(Joiner(passage, self._language), self._ordering, options, width)
        paths = search.best(finished)
        discard(search.joiner, search)
        candidates = candidates_of((path.steps for path in paths), passage, self._language, self._style)
        found: dict[Tokens, tuple[Candidate, _Steps]] = {}
        for candidate, path in zip(candidates, paths, strict=True):
            first, _ = found.get(candidate.tokens, (None, ()))
            # The same words may pass as plain wording, where they fail as learned.
            if not first or (first.plain != candidate.plain and not self._passes(first, passage, bans)):
                found[candidate.tokens] = (
                    Candidate(candidate.tokens, path.score, candidate.status, plain=candidate.plain),
                    path.steps,
                )
        return dict(found.values())

    def _check(self, tokens: Tokens, shape: Shape) -> bool:
        checker = self._model.checker
        answers = {
            u.field: stated(u.field, shape.labels)
            for u in shape.labels
            if u.worded and u.field in checker.fields
        }
        is_said = all(mark(u.name) in tokens for u in shape.labels if u.worded)
        return (
            is_said
            and checker.words.are_supported(tokens, shape)
            and checker.accepts(words_of(tokens), answers)
        )

    def _rank(
        self, passage: Passage, beam: int, bans: Bans, learned: bool
    ) -> Iterator[tuple[Candidate, _Steps]]:
        """Each is checked only when it is asked for, and the first nearly always serves. Read a copy."""
        found = self._search(passage, beam, bans, learned)
        candidates, scores = list(found), [candidate.score for candidate in found]
        order = list(range(len(candidates)))
        if (ranker := self._model.ranker) and candidates:
            shape, scope = self.judged_as(passage)
            scores = ranker.scores(shape, ranker.batch(candidates), scope).tolist()
            order.sort(key=lambda at: -scores[at])
        passed = (at for at in order if self._passes(candidates[at], passage, bans))
        ranked = ((replace(candidates[at], score=scores[at]), found[candidates[at]]) for at in passed)
        return tee(ranked, 1)[0]

    def judged_as(self, passage: Passage) -> tuple[Shape, Scope]:
        """The shape whose training texts judge a passage's candidates, and how far they can."""
        triples, shape = passage.triples, passage.shape
        known = sum(name in self._model.bank.properties for _, name, _ in triples) / len(triples)
        subject = subject_label(passage.referents[roots(triples)[0]].known)
        labels = (*shape.labels, *(Label(name, name, "", "") for name in subject))
        act = self._model.checker.reader.cues.usual_act
        return Shape(act, labels), Scope(planned=True, trust=known**2, is_part=passage.is_part)


def _is_patchy(model: "Learned") -> bool:
    counts, ontology = model.counts, model.ontology
    if (
        model.layout
        or model.paper
        or any(counts.get(ACTS, ()))
        or any(f.entity for f in ontology.fields.values())
    ):
        return False
    given, said = counts.get(GIVEN, {}), counts.get(SAID, {})
    usual = [
        given[f]
        for f in ontology.fields.keys() & given
        if said.get(f, 0) >= USUALLY * given[f] and f != ontology.subject
    ]
    return is_patchy(usual, counts.get(ACTS, {}).get("", 0))
