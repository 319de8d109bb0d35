"""Asks for a shape's candidates: the chart first, and the sentence planner for what that cannot say."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, groupby
from operator import attrgetter

import numpy as np

from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.candidates import BEAM, Candidate, Request, in_a_row
from dnlg.data_to_text.layout.composing import Composer
from dnlg.data_to_text.mr.graph import facts_of
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.ranking.rank import WHOLE_TREES
from dnlg.data_to_text.search.chart.proposer import LONG, ChartProposer
from dnlg.data_to_text.search.planner.planner import Planner
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.tokens import Tokens, shown, tokenise
from dnlg.languages.neutral import UNKNOWN
from dnlg.languages.relations import CODE, NOTHING
from dnlg.records import BETWEEN_ACTS
from dnlg.texts import Branch
from dnlg.utils.ragged import Floats

MOST_LEFT_OUT = 2  # facts that the chart may leave to the planner, besides those that it never learned


class Proposer:
    def __init__(self, model: Learned) -> None:
        self.model, self.planner = model, Planner(model)
        self._cues, self._subject = model.checker.reader.cues, model.ontology.subject
        self._chart = lru_cache(8)(self._open_chart)
        self._composer = model.layout and Composer(model, model.layout, self.planner, self._running)

    def _open_chart(self, beam: int, bans: Bans) -> ChartProposer | None:
        model = self.model
        if model.index is None or model.ranker is None or self.planner.topics.is_patchy:
            return None
        return ChartProposer(model.ontology, model.index, model.checker, model.ranker, beam, bans)

    def asserts(self, shape: Shape) -> bool:
        """Whether its text states each fact of one subject, so that sentences can be added or left out."""
        is_one = BETWEEN_ACTS not in shape.act and not any(label.group for label in shape.labels)
        return is_one and self._cues.is_statement(shape.act)

    def for_tuning(self, shape: Shape) -> tuple[list[Candidate], Floats]:
        """For tuning: the candidates that one ranking decides among, with their features."""
        chart, ranker = self._chart(BEAM, NO_BANS), self.model.ranker
        scope, candidates = WHOLE_TREES, chart.pool(shape) if chart and chart.suits(shape) else []
        if not candidates and shape.labels and shape.act == self._cues.usual_act:
            passage, *others = self.planner.passages(shape)
            candidates = [] if others else self.planner.pool(passage, BEAM)
            shape, scope = self.planner.judged_as(passage)
        return candidates, ranker.features(
            shape, ranker.batch(candidates), scope
        ) if ranker and candidates else np.zeros(0)

    def candidates(self, shape: Shape, request: Request) -> list[Candidate]:
        """Best first, and the same one first however many are asked for. Only bans can leave none.

        So can a derived fact, which has no plain wording.
        """
        return self._composer.candidates(shape, request) if self._composer else self._running(shape, request)

    def _running(self, shape: Shape, request: Request) -> list[Candidate]:
        if (
            request.has_more
            and shape.act == self._cues.usual_act
            and not facts_of(shape.labels, self._subject)
        ):
            return [Candidate((), 0.0)]
        if (request.continued or request.is_part) and not self.model.paper:
            return self.planner.candidates(shape, request, request.continued)
        if self.model.paper:
            return self._by_the_paper(shape, request)
        if BETWEEN_ACTS in shape.act:
            return self._by_group(shape, dict(enumerate(shape.act.split(BETWEEN_ACTS))), request)
        if shape.act not in self._cues.stock:
            return self._after(self._act(shape.act), self.plainly(shape, request))
        chart = self._chart(request.beam, request.bans)
        found = chart.candidates(shape, request.most, request.traced) if chart else []
        if not shape.labels:
            return found or [self._act(shape.act)]
        if len(found) < request.most and (not found or shape.act == self._cues.usual_act):
            taken = {candidate.tokens for candidate in found}
            others = self._composed(shape, chart, request)
            found += (
                candidate
                for candidate in others
                if candidate.tokens not in taken and not (taken and candidate.plain)
            )
        return found[: request.most]

    def _composed(self, shape: Shape, chart: ChartProposer | None, request: Request) -> list[Candidate]:
        cues, groups = self._cues, sorted({label.group for label in shape.labels})
        if len(groups) > 1:
            # Compared items can each be described as if alone. Bare values are choices, which need their act.
            if len(shape.labels) < 2 * len(groups) or shape.act in cues.denying:
                return self._after(self._named(shape), self.plainly(shape, request))
            opening = Candidate((), 0.0) if cues.is_statement(shape.act) else self._named(shape)
            return self._after(opening, self._by_group(shape, dict.fromkeys(groups, cues.usual_act), request))
        is_usual = shape.act == cues.usual_act and cues.is_statement(shape.act)
        is_known = not chart or all(label.odd or chart.knows(label) for label in shape.labels)
        planned = self.planner.candidates(shape, request) if is_usual else []
        if planned and is_known and not planned[0].plain:
            return planned
        partly = self._partly(shape, chart, request) if chart and not shape.labels[0].entity else []
        if partly and not (planned and len(planned[0].plain) < len(partly[0].plain)):
            return partly
        return (
            planned if is_usual else self._after(self._named(shape), self.planner.candidates(shape, request))
        )

    def _partly(self, shape: Shape, chart: ChartProposer, request: Request) -> list[Candidate]:
        """The chart says as many of the facts as it can, and the planner the rest."""
        subject = [label.name for label in shape.labels if label.field == self._subject][:1]
        known = [label.name for label in shape.labels if chart.knows(label) and label.name not in subject]
        for size in range(len(known), max(len(known) - MOST_LEFT_OUT, not subject) - 1, -1):
            found = []
            for kept in combinations(known, size) if len(known) <= LONG or size == len(known) else ():
                rest = shape.only({*shape.names} - {*kept})
                if len(rest.labels) > len(subject) and (kept or shape.act != self._cues.usual_act):
                    openings = chart.candidates(shape.only([*subject, *kept]), request.most, request.traced)
                    found += [self._finished(openings, rest, request)] if openings else []
            if found := list(filter(None, found)):
                return min(found, key=lambda candidates: (len(candidates[0].plain), -candidates[0].score))
        return []

    def _finished(self, openings: list[Candidate], rest: Shape, request: Request) -> list[Candidate]:
        if self._cues.is_statement(rest.act):
            return in_a_row([openings, self.planner.candidates(rest, request, continued=True)], request.most)
        # The facts go inside a denial or a question, since a sentence of their own would assert them.
        facts = [label for label in rest.labels if label.field != self._subject]
        apart = [label for label in facts if label.form in (CODE, NOTHING) and label.worded]
        inside, language = Candidate((), 0.0), self.model.ontology.language
        for label in (label for label in facts if label not in apart):
            if not (clause := self.plainly(replace(rest, labels=(label,)), request)):
                return []
            joint = tokenise(language.last_item.rstrip() if inside.tokens else language.where, language)
            inside = Candidate.joined([inside, _plain(tuple(joint), label.field), clause[0].cut(0, -1)])
        after = self.plainly(replace(rest, labels=tuple(apart)), request)
        return [
            Candidate.joined([d.cut(0, -1), inside, d.cut(len(d.tokens) - 1), *after[:1]])
            for d in openings
            if after
        ]

    def _by_group(self, shape: Shape, acts: Mapping[int, str], request: Request) -> list[Candidate]:
        parts = []
        for number, act in acts.items():
            alone, names = shape.group(number)
            candidates = self._running(replace(alone, act=act), request)
            parts.append([candidate.renamed(names) for candidate in candidates])
        return in_a_row(parts, request.most)

    def plainly(self, shape: Shape, request: Request) -> list[Candidate]:
        """Each group's facts in wording made from their names."""
        groups = [list(same) for _, same in groupby(shape.labels, attrgetter("group"))]
        parts = (
            self.planner.candidates(replace(shape, labels=tuple(same)), request, learned=False)
            for same in groups
        )
        return in_a_row(list(parts), request.most)

    def _named(self, shape: Shape) -> Candidate:
        """Plain wording asserts its facts, so any other act is named, unless they speak for themselves."""
        evident = all(label.worded and label.key in (UNKNOWN, "") for label in shape.labels)
        return Candidate((), 0.0) if evident or shape.act == self._cues.usual_act else self._act(shape.act)

    def _act(self, act: str) -> Candidate:
        """An act with no learned wording is named, since the same facts may mean the opposite under it."""
        words = (f" {word}" for word in self.planner.plain.words(act))
        return _plain((*words, self.model.ontology.style.punctuation(".")), "") if act else Candidate((), 0.0)

    @staticmethod
    def _after(opening: Candidate, candidates: list[Candidate]) -> list[Candidate]:
        return [opening.then(candidate) for candidate in candidates]

    def _by_the_paper(self, shape: Shape, request: Request) -> list[Candidate]:
        """Only copied values have labels, and nothing is checked."""
        assert self.model.paper
        copied, candidates = [label.name for label in shape.labels if not label.worded], []
        for found in self.model.paper.generate(copied, request.beam)[: request.most]:
            sentences = (
                Candidate(s, 0.0, phrases=(Phrase.of(s, [range(len(s))]),))
                for s in map(tuple, found.sentences)
            )
            candidate = replace(Candidate.joined(sentences), score=found.score, status="learned")
            left = [
                replace(u, entity=False)
                for u in shape.labels
                if u.name in copied and u.name not in found.labels
            ]
            rest = self.plainly(replace(shape, labels=tuple(u.blanked() for u in left)), request)
            candidates += self._after(candidate, rest[:1]) if left else [candidate]
        return candidates or (self.plainly(shape, request) if shape.labels else [self._act(shape.act)])


def _plain(tokens: Tokens, field: str) -> Candidate:
    return replace(Candidate.plainly(tokens, field), tree=() if field else (Branch("", shown(tokens)),))
