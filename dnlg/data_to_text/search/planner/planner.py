"""Drafts for any shape: split it into passages, search and rank each once, and put them in a row."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from dnlg.data_to_text.bans import Bans
from dnlg.data_to_text.drafts import Draft, Request, in_a_row
from dnlg.data_to_text.grammar.roles import TAIL
from dnlg.data_to_text.mr.graph import graph_of, roots
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.ranking.consensus import subject_label
from dnlg.data_to_text.ranking.rank import Scope
from dnlg.data_to_text.referring.names import named_entities
from dnlg.data_to_text.search.planner.beam import Beam
from dnlg.data_to_text.search.planner.joins import Joiner, Step
from dnlg.data_to_text.search.planner.options import Options
from dnlg.data_to_text.search.planner.order import PLANS, Ordering
from dnlg.data_to_text.search.planner.passage import Option, Passage, passages, with_lists_folded
from dnlg.data_to_text.search.planner.phrasing import admitted
from dnlg.data_to_text.search.planner.plain import Plain
from dnlg.data_to_text.search.planner.sentences import draft_of, labelled
from dnlg.data_to_text.search.planner.topics import PAIRS, PLACES, Topics
from dnlg.data_to_text.support.reader import stated
from dnlg.data_to_text.tokens import Tokens, labels_in, mark, slot, words_of

if TYPE_CHECKING:
    from dnlg.data_to_text.store import Learned

PASSAGES_KEPT = 10_000


class Planner:
    def __init__(self, model: "Learned") -> None:
        self._model, survey = model, model.survey
        self._language, self._style = survey.language, survey.style
        cues = model.checker.reader.cues
        self.plain = Plain(
            self._language, self._style, model.lexicon, cues.texts, survey.fields, any(cues.stock)
        )
        self._ordering = Ordering(model.counts.get(PLANS, {}))
        self.topics = Topics(model.counts.get(PLACES, {}), model.counts.get(PAIRS, {}))
        self._ranked = lru_cache(PASSAGES_KEPT)(self._rank)
        self._draft = lru_cache(4 * PASSAGES_KEPT)(self._traced)

    def drafts(
        self, shape: Shape, request: Request, continued: bool = False, learned: bool = True
    ) -> list[Draft]:
        """Best first; none if bans leave a fact no wording. A `continued` text has named its subject."""
        parts = []
        for passage in self.passages(shape, continued):
            found = self._ranked(passage, request.beam, request.bans, learned)[: request.most]
            if request.traced:
                found = [
                    (replace(self._draft(steps, passage), score=draft.score), steps) for draft, steps in found
                ]
            parts.append([draft for draft, _ in found])
        return parts[0] if len(parts) == 1 else in_a_row(parts, request.most)

    def passages(self, shape: Shape, continued: bool = False) -> list[Passage]:
        model = self._model
        graph = graph_of(shape.labels, model.survey.subject)
        if not graph.triples:  # a name alone
            graph = graph_of(shape.labels, "")
        referents = model.entities.referents(graph, model.lexicon.reference, shape.holds)
        if graph.labels[0].entity:
            named = named_entities(graph.labels, referents, model.entities)
            pairs = zip(referents, named, strict=True)
            referents = [replace(each, label=replace(each.label, article=u.article)) for each, u in pairs]
        order, referents = with_lists_folded(graph.triples, referents)
        return list(passages(self.topics.runs(order), referents, shape.holds, continued))

    def search(
        self, passage: Passage, beam: int, bans: Bans, learned: bool = True
    ) -> dict[Draft, tuple[Step, ...]]:
        """The drafts that pass the check, with the search's scores."""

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
                and self._is_true(tokens, passage)
            )

        options = Options(
            self._model.bank, self.plain, self._language, allows, self._model.checker.reader.cues.closed
        ).of(passage)
        options = admitted(options, passage, bans)
        found: dict[Tokens, tuple[Draft, tuple[Step, ...]]] = {}
        for path in Beam(Joiner(passage, self._language), self._ordering, options, beam).best():
            draft = draft_of(path.steps, passage, self._language, self._style, traced=False)
            supported = self._model.checker.words.are_supported(draft.tokens, passage.shape, draft.plain)
            if supported and bans.allows(draft.tokens, draft.plain):
                found.setdefault(draft.tokens, (replace(draft, score=path.score), path.steps))
        return dict(found.values())

    def _is_true(self, tokens: Tokens, passage: Passage) -> bool:
        checker, shape = self._model.checker, passage.shape.only(labels_in(tokens))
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
    ) -> list[tuple[Draft, tuple[Step, ...]]]:
        found = self.search(passage, beam, bans, learned)
        if not (ranker := self._model.ranker) or not found:
            return list(found.items())
        steps = {draft.tokens: path for draft, path in found.items()}
        shape, scope = self.judged_as(passage)
        return [(draft, steps[draft.tokens]) for draft in ranker.ranked(shape, list(found), scope)]

    def judged_as(self, passage: Passage) -> tuple[Shape, Scope]:
        """The shape whose training texts judge a passage's drafts, and how far they can."""
        triples, shape = passage.triples, passage.shape
        known = sum(name in self._model.bank.properties for _, name, _ in triples) / len(triples)
        subject = subject_label(passage.referents[roots(triples)[0]].known)
        labels = (*shape.labels, *(Label(name, name, "", "") for name in subject))
        act = self._model.checker.reader.cues.usual_act
        return Shape(act, labels), Scope(planned=True, trust=known**2, is_part=passage.is_part)

    def _traced(self, steps: tuple[Step, ...], passage: Passage) -> Draft:
        return draft_of(steps, passage, self._language, self._style, traced=True)
