"""A shape's candidates from the chart: search, rank, revise the best, keep those that pass the check."""

from collections import Counter
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, islice

import numpy as np

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.bans import ANY_SLOT, Bans, general
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.grammar.sites import TEXT, WHOLE
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.ranking.rank import Ranker
from dnlg.data_to_text.search.chart.coordinate import coordinate
from dnlg.data_to_text.search.chart.index import Index, Pieces
from dnlg.data_to_text.search.chart.nbest import NBestList
from dnlg.data_to_text.search.chart.search import Search
from dnlg.data_to_text.search.chart.trace import id_of, phrase_of
from dnlg.data_to_text.support.checker import Checker, ReadBack
from dnlg.data_to_text.tokens import Tokens, field_of, is_slot
from dnlg.languages.relations import SORTS
from dnlg.utils.ragged import Ints

PER_BEAM = 5  # trees to rank for each unit of beam width
ROUNDS, REVISED = 2, 6  # how often the leading trees are revised, and how many of them
ENOUGH = 8  # with fewer faithful trees than this, conjoined ones compete too
LONG = 10  # facts; a record with more is searched whole only if the corpus had its very fields
FAMILIAR = 3  # in this many texts


class ChartProposer:
    def __init__(
        self, ontology: Ontology, index: Index, checker: Checker, ranker: Ranker, beam: int, bans: Bans
    ) -> None:
        self.ontology, self.checker, self.ranker, self.bans = ontology, checker, ranker, bans
        self.search = Search(_sifted(index, bans) if bans else index, beam)
        self._contest = lru_cache(1)(self._hold_contest)  # no more, since the search tidies up between them

    def knows(self, label: Label) -> bool:
        return label.name in self.search.index.labels and not (
            label.odd or label.entity or label.form in SORTS
        )

    def suits(self, shape: Shape) -> bool:
        """Opening sentences are built round the subject, so a statement with none is left to the planner."""
        cues, fields = self.checker.reader.cues, frozenset(label.field for label in shape.labels)
        if fields and cues.is_statement(shape.act) and cues.named and self.ontology.subject not in fields:
            return False
        is_short = len(shape.labels) <= LONG or shape.act != cues.usual_act
        return all(map(self.knows, shape.labels)) and (is_short or fields in self._familiar)

    def pool(self, shape: Shape) -> list[Candidate]:
        """The faithful single trees and whole training texts of this shape, with the search's scores."""
        check = ReadBack(shape, self.checker)
        faithful = (each for each in self._contest(shape) if check.is_faithful(each.candidate.tokens))
        return [replace(each.candidate, score=each.tree_score) for each in faithful]

    def candidates(self, shape: Shape, most: int, traced: bool = False) -> list[Candidate]:
        """Best first, and the same one first for any `most`."""
        if not self.suits(shape):
            return []
        check = ReadBack(shape, self.checker)
        passed = (
            each
            for each in self._contest(shape)
            if check.holds(each.candidate.tokens) and self.bans.allows(each.candidate.tokens)
        )
        learned = (
            self.search.traced(each.candidate, each.derivation) if traced else each.candidate
            for each in passed
        )
        if self.checker.reader.cues.is_statement(shape.act) or len(shape.labels) < 2:
            return list(islice(learned, most))
        # A denial or a question cannot go on in another sentence, so its facts are conjoined in one.
        found = list(islice(learned, max(most, ENOUGH)))
        if len(found) < ENOUGH:
            taken = {candidate.tokens for candidate in found}
            joined = [
                d for d in coordinate(shape, self._sentences, self.ontology.language) if d.tokens not in taken
            ]
            found += (
                candidate for candidate in self.ranker.ranked(shape, joined) if check.holds(candidate.tokens)
            )
            found.sort(key=lambda candidate: -candidate.score)
        return found[:most]

    def _hold_contest(self, shape: Shape) -> NBestList:
        self.search.tidy()
        search, act, names, most = self.search, shape.act, shape.names, PER_BEAM * self.search.beam
        nbest = NBestList(shape, search, self.ranker, self._lexicon)
        wholes = search.trees(WHOLE, act, names, most).hashes
        nbest.enter(search.trees(TEXT, act, names, most), wholes)
        if len(wholes):
            nbest.enter(search.trees(WHOLE, act, names, most, nbest.hashes), wholes)
        revised: set[Tokens] = set()
        for _ in range(ROUNDS):
            # Variants of the leading trees are added, since the search knows nothing of MBR.
            leaders = list(islice(nbest, REVISED))
            if new := [each.derivation for each in leaders if each.candidate.tokens not in revised]:
                nbest.enter(search.revisions(new, search.beam // 2, nbest.hashes))
            revised.update(each.candidate.tokens for each in leaders)
        return nbest

    @cached_property
    def _lexicon(self) -> Ints:
        return self.ranker.lexicon(self.search.index.names.tokens)

    @cached_property
    def _familiar(self) -> set[frozenset[str]]:
        """The sets of fields that whole training texts have said."""
        index, said = self.search.index, Counter[frozenset[str]]()
        rows, fields = index.rows_at(TEXT), [field_of(label) for label in index.names.labels]
        masks, which = np.unique(index.fragments.under[rows], axis=0, return_inverse=True)
        for mask, count in zip(masks, np.bincount(which.ravel(), index.fragments.counts[rows]), strict=True):
            roles = np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little"))
            said[frozenset(fields[role] for role in roles.tolist())] += int(count)
        return {fields for fields, count in said.items() if count >= FAMILIAR}

    def _sentences(self, shape: Shape) -> list[Candidate]:
        check = ReadBack(shape, self.checker)
        candidates = self.search.candidates(TEXT, shape.act, shape.names, self.search.beam)
        return [candidate for candidate in candidates if check.holds(candidate.tokens)]


def _sifted(index: Index, bans: Bans) -> Index:
    verdicts, words = bans.verdicts, bans.words
    has_ids = bool(bans.ids or (verdicts and verdicts.restricts))

    def is_out(pieces: Pieces) -> bool:
        if has_ids and bans.refuses(id_of(pieces)):
            return True
        if verdicts and verdicts.approved_only:
            is_worded = any(general(token) and not is_slot(token) for token in chain(*pieces))
            if (is_worded and id_of(pieces) not in verdicts.wording.listed) or not bans.admits(
                phrase_of(pieces)
            ):
                return True
        return not (words.isdisjoint(map(general, chain(*pieces))) or bans.allows(sum(pieces, ())))

    # Finding every fragment's id takes as long as fifty searches, so only suspects are looked at.
    suspected = words | bans.id_words
    suspects_all = ANY_SLOT in suspected or bool(verdicts and (verdicts.approved_only or verdicts.withheld))
    return index.without(is_out, index.holding(lambda token: suspects_all or general(token) in suspected))
