"""Candidates under a wording file. The user's sentences take their facts, and the search words the rest."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, tee
from math import inf

from dnlg.data_to_text.candidates import Candidate, Request
from dnlg.data_to_text.content import Brief
from dnlg.data_to_text.mr.graph import Said, facts_of, graph_of, subject_of, without_facts
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.review.sentences import Subject
from dnlg.data_to_text.review.verdicts import Verdicts
from dnlg.data_to_text.review.weaving import Sentence, Weaver
from dnlg.data_to_text.search.proposer import Proposer
from dnlg.data_to_text.tokens import labels_in

BRIEFS_KEPT = 20_000

Search = Callable[[Shape, Request], Iterable[Candidate]]  # gives the candidates that the request's bans allow


@dataclass(frozen=True)
class _Plan:
    rest: Shape  # what the search is to say
    request: Request
    sentences: tuple[Sentence, ...] = ()

    @property
    def verdicts(self) -> Verdicts:
        assert self.request.bans.verdicts
        return self.request.bans.verdicts

    def under(self, verdicts: Verdicts) -> "_Plan":
        return replace(
            self, request=replace(self.request, bans=replace(self.request.bans, verdicts=verdicts))
        )

    def withholding(self, ids: Collection[str]) -> "_Plan":
        return self.under(replace(self.verdicts, withheld=self.verdicts.withheld.union(ids)))


class Editor:
    def __init__(self, proposer: Proposer, search: Search) -> None:
        self._model, self._topics, self._search = proposer.model, proposer.planner.topics, search
        self._cues, self._subject = proposer.model.checker.reader.cues, proposer.model.ontology.subject
        self._asserts = proposer.asserts  # a sentence of its own would assert what a denial does not
        self._edited = lru_cache(BRIEFS_KEPT)(self._edit)

    def candidates(self, brief: Brief, request: Request, approved_only: bool) -> Iterator[Candidate]:
        """Best first. A text whose phrases are all approved is the same with `approved_only` as without."""
        candidates, unread = self._edited(brief, request, approved_only)
        if unread:
            raise _Plan(brief.shape, request).verdicts.not_approved(unread)
        return copy(candidates)

    def _edit(
        self, brief: Brief, request: Request, approved_only: bool
    ) -> tuple[Iterator[Candidate], list[Phrase]]:
        """The candidates, found as they are asked for; or the phrases that they would need approved."""
        plan = _Plan(brief.shape, request)
        plan = plan.withholding(plan.verdicts.wording.unmet(brief.met))
        weaver = Weaver(brief, self._subject_in(brief), plan.verdicts, self._model.ontology)
        for sentence in weaver.own_sentences() if self._asserts(brief.shape) else ():
            plan = self._with(plan, replace(sentence, before=self._later(brief.shape, sentence.facts)))
        plan, unread = self._settled(plan, weaver, brief.required), list[Phrase]()
        if approved_only:
            phrases = (phrase for candidate in self._best(plan) for phrase in candidate.phrases)
            unread = [phrase for phrase in phrases if not plan.verdicts.approves(phrase)]
            plan = self._settled(plan.under(replace(plan.verdicts, approved_only=True)), weaver, None)
        return tee(self._woven(plan, weaver, brief), 1)[0], [] if self._best(plan) else unread

    def _settled(self, plan: _Plan, weaver: Weaver, required: Collection[str] | None) -> _Plan:
        """Until the best candidate has no rewritten clause, each becomes a sentence of the user's.

        A fact whose every wording is banned goes unsaid, unless it is `required`, or that is None.
        """
        while True:
            plan = self._ordered(plan, weaver)
            best = self._best(plan)
            phrase = next(
                (each for candidate in best for each in candidate.phrases if not weaver.can_stay(each)), None
            )
            if not best and required is not None and (unsayable := self._unsayable(plan, required)):
                plan = replace(plan, rest=self._without(plan.rest, unsayable))
            elif not phrase:
                return plan
            elif self._can_part(plan.rest, phrase) and (sentence := weaver.rewritten(phrase, best[0])):
                plan = self._with(plan, sentence)
            else:
                plan = plan.withholding([phrase.id])

    def _woven(self, plan: _Plan, weaver: Weaver, brief: Brief) -> Iterator[Candidate]:
        taken = {*self._facts(brief.shape)} - {*self._facts(plan.rest)}
        for candidate in self._search(plan.rest, plan.request):
            if all(map(weaver.can_stay, candidate.phrases)):
                woven = weaver.woven(candidate, plan.sentences)
                said, fields = set(labels_in(woven.tokens)), {u.name: u.field for u in brief.values}
                lost = [label for _, _, label in sorted(taken)] + labels_in(candidate.tokens)
                unsaid = (
                    fields[u] for u in lost if u not in said and u in fields and not is_derived(fields[u])
                )
                omitted = (field for field in brief.omitted if field not in map(fields.get, said))
                yield replace(woven, omitted=tuple(dict.fromkeys((*omitted, *unsaid))))

    def _with(self, plan: _Plan, sentence: Sentence) -> _Plan:
        return _Plan(self._without(plan.rest, sentence.facts), plan.request, (*plan.sentences, sentence))

    def _ordered(self, plan: _Plan, weaver: Weaver) -> _Plan:
        """A sentence opens the text if it can, and all that the search is to say comes later."""
        left = {label for _, _, label in self._facts(plan.rest)}
        sentences = sorted(plan.sentences, key=lambda sentence: -len(sentence.before))
        leaders = (each for each in sentences if each.may_lead and left <= each.before)
        leader = next(leaders, None) if plan.rest.act == self._cues.usual_act else None
        has_more = bool(sentences) and bool(self._model.layout or not left)  # else one search serves both
        request = replace(plan.request, continued=bool(leader) and weaver.is_star, has_more=has_more)
        sentences.sort(key=lambda sentence: sentence is not leader)
        return _Plan(plan.rest, request, tuple(replace(each, leads=each is leader) for each in sentences))

    def _later(self, shape: Shape, facts: Collection[Said]) -> frozenset[str]:
        """The labels that the corpus says after these facts."""
        place = min((self._topics.place(field) for _, field, _ in facts), default=inf)
        return frozenset(label for _, field, label in self._facts(shape) if self._topics.place(field) > place)

    def _unsayable(self, plan: _Plan, required: Collection[str]) -> list[Said]:
        facts = self._facts(plan.rest) if self._asserts(plan.rest) else []
        alone = replace(plan.request, continued=False, has_more=False)
        found = [
            fact
            for fact in facts
            if fact[1] not in required
            and not is_derived(fact[1])  # the writer does without those
            and not self._best(_Plan(self._without(plan.rest, {*facts} - {fact}), alone))
        ]
        return found if plan.sentences or len(found) < len(facts) else []

    def _can_part(self, shape: Shape, phrase: Phrase) -> bool:
        return self._asserts(shape) and not {*self._facts(shape)}.isdisjoint(phrase.facts)

    def _best(self, plan: _Plan) -> Sequence[Candidate]:
        return list(islice(self._search(plan.rest, plan.request), 1))

    def _facts(self, shape: Shape) -> list[Said]:
        return facts_of(shape.labels, self._subject)

    def _without(self, shape: Shape, facts: Collection[Said]) -> Shape:
        return replace(shape, labels=without_facts(shape.labels, facts, self._subject))

    def _subject_in(self, brief: Brief) -> Subject:
        model, holds, label = self._model, brief.shape.holds, subject_of(brief.values, self._subject)
        graph = graph_of(brief.values, self._subject)
        referents = model.entities.referents(graph, model.lexicon.reference, holds)
        referent = referents[graph.labels.index(label) if label else -1]
        is_past = model.lexicon.tense.is_past(holds) and not (label and label.entity)
        return Subject(label, referent.pronoun, referent.animacy, is_past)
