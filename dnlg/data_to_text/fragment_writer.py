"""Drafts for a shape by the full method: search, rank, read back, and compose where that leaves too few."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fragments.compose import Composer
from dnlg.data_to_text.fragments.coordinate import coordinate
from dnlg.data_to_text.fragments.index import Index
from dnlg.data_to_text.fragments.search import Search
from dnlg.data_to_text.fragments.sites import TEXT, WHOLE
from dnlg.data_to_text.long_writer import LongWriter
from dnlg.data_to_text.meaning.read_back import Proofreader, ReadBack
from dnlg.data_to_text.meaning.reader import Reader
from dnlg.data_to_text.ranking.contest import Contest, Entrant
from dnlg.data_to_text.ranking.rank import Ranker
from dnlg.data_to_text.realisation.fallback import Fallback
from dnlg.data_to_text.tokens import STOPS, Tokens, is_mark, slot
from dnlg.ragged import Ints

PER_BEAM = 5  # trees to rank for each unit of beam width
ROUNDS, REVISED = 2, 6  # how often the leading trees are revised, and how many of them
ENOUGH = 8  # with fewer faithful trees than this, composed drafts compete too
PLENTY = 40  # among this many trees the best faithful one wins outright, so no other need be read


class FragmentWriter:
    def __init__(
        self, survey: Survey, index: Index, reader: Reader, ranker: Ranker, usual_act: str, beam: int
    ) -> None:
        self.survey, self.reader, self.ranker = survey, reader, ranker
        self.search = Search(index, beam)
        self.fallback = Fallback(survey, reader.cues)
        self._contest = lru_cache(1)(self._hold_contest)  # no more, since the search tidies up between them
        self.proofreader = Proofreader(reader, survey.subject)
        self.composer = Composer(
            survey, self.search, ranker.planner, self.fallback, self.proofreader, usual_act
        )
        self._long_writer = LongWriter(self.composer, ranker)

    def candidates(self, shape: Shape) -> list[Draft]:
        """The faithful single trees and whole training texts of this shape, with the search's scores."""
        check = ReadBack(shape, self.proofreader)
        faithful = (each for each in self._contest(shape) if check.is_faithful(each.draft.tokens))
        return [replace(each.draft, score=each.tree_score) for each in faithful]

    def drafts(self, shape: Shape, most: int, traced: bool = False) -> list[Draft]:
        """The best drafts that pass the read-back: at least one, and the same one first for any `most`."""
        if shape.act not in self.reader.cues.stock:
            return self.fallback.drafts(shape, most)
        if by_sentence := self._long_writer.drafts(shape, most, traced):
            self._contest.cache_clear()  # its derivations may point into a chart that has been emptied
            return by_sentence
        contest, check = self._contest(shape), ReadBack(shape, self.proofreader)
        entrants: Iterable[Entrant] = contest
        if lower := self._lower_case(shape):  # a value never takes a capital
            entrants = _put_last(entrants, lambda each: not lower.isdisjoint(_openers(each.draft.tokens)))
        learned = (
            self.search.traced(each.draft, each.derivation) if traced else each.draft
            for each in entrants
            if check.holds(each.draft.tokens)
        )
        winner = list(islice(learned, 1)) if len(contest.hashes) >= PLENTY else []
        if winner and most == 1:
            return winner
        found = self._completed(shape, winner + list(islice(learned, max(most, ENOUGH) - len(winner))), most)
        ranked = winner + sorted(found[len(winner) :], key=lambda draft: -draft.score)
        return ranked[:most] or [self.fallback.act(shape.act)]

    def _completed(self, shape: Shape, found: list[Draft], most: int) -> list[Draft]:
        """The learned drafts, and composed ones if those are too few."""
        statement = self.composer.is_statement(shape.act)
        # A statement is best continued by another sentence, and a denial or a question within its own.
        if len(found) < (1 if statement else ENOUGH) and len(shape.labels) > 1:
            joined = coordinate(shape, self._sentences, self.survey.language)
            taken = {draft.tokens for draft in found}
            joined = self.ranker.ranked(shape, [draft for draft in joined if draft.tokens not in taken])
            found += islice(self._faithful(joined, shape), max(most, ENOUGH))
        if len(found) < (ENOUGH if statement else 1) and shape.labels:
            composed = self.composer.compose(shape)  # its sentences were read back one by one
            taken = {draft.tokens for draft in found}
            found += self.ranker.ranked(
                shape, [d for d in composed if d.tokens not in taken and not (found and d.plain)]
            )
        return found

    def _hold_contest(self, shape: Shape) -> Contest:
        self.search.tidy()
        search, act, names, most = self.search, shape.act, shape.names, PER_BEAM * self.search.beam
        contest = Contest(shape, search, self.ranker, self._lexicon)
        if self._opens_badly(shape):
            return contest
        wholes = search.trees(WHOLE, act, names, most).hashes
        contest.enter(search.trees(TEXT, act, names, most), wholes)
        if len(wholes):
            contest.enter(search.trees(WHOLE, act, names, most, contest.hashes), wholes)
        revised: set[Tokens] = set()
        for _ in range(ROUNDS):
            # Variants of the leading trees are added, since the search knows nothing of consensus.
            leaders = list(islice(contest, REVISED))
            if new := [each.derivation for each in leaders if each.draft.tokens not in revised]:
                contest.enter(search.revisions(new, search.beam // 2, contest.hashes))
            revised.update(each.draft.tokens for each in leaders)
        return contest

    @cached_property
    def _lexicon(self) -> Ints:
        return self.ranker.lexicon(self.search.index.names.tokens)

    def _lower_case(self, shape: Shape) -> set[str]:
        fields, capitals = self.survey.fields, self.survey.style.capitals
        return {
            slot(u.name) for u in shape.labels if capitals and u.field in fields and fields[u.field].lower
        }

    def _sentences(self, shape: Shape) -> list[Draft]:
        if self._opens_badly(shape):
            return []
        return list(self._faithful(self.search.drafts(TEXT, shape.act, shape.names, self.search.beam), shape))

    def _opens_badly(self, shape: Shape) -> bool:
        return (
            bool(shape.labels)
            and self.composer.lacks_subject(shape)
            and self.composer.is_statement(shape.act)
        )

    def _faithful(self, drafts: Iterable[Draft], shape: Shape) -> Iterator[Draft]:
        check = ReadBack(shape, self.proofreader)
        return (draft for draft in drafts if check.holds(draft.tokens))


def _put_last(entrants: Iterable[Entrant], is_worse: Callable[[Entrant], bool]) -> Iterator[Entrant]:
    worse = []
    for entrant in entrants:
        if is_worse(entrant):
            worse.append(entrant)
        else:
            yield entrant
    yield from worse


def _openers(tokens: Tokens) -> list[str]:
    shown = (token for token in (".", *tokens) if not is_mark(token))
    return [token for before, token in pairwise(shown) if before.strip() in STOPS]
