"""Reads a candidate against its table: what it says, what it lacks, and the features that score it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from dnlg.data_to_text.mr.cells import Cell
from dnlg.data_to_text.ranking.features import TABLE_FEATURES, as_vector, summed
from dnlg.data_to_text.search.neighbours.content_selection import ContentSelection
from dnlg.data_to_text.search.neighbours.editing import Line
from dnlg.data_to_text.search.neighbours.usage import Opening
from dnlg.data_to_text.tokens import Tokens
from dnlg.languages.numerals import DIGITS
from dnlg.utils.ragged import Floats

Lines = tuple[Line, ...]


class Faults(NamedTuple):
    unseen_bigrams: int
    unseen_trigrams: int
    misfits: int  # words beside a value that stand only beside others
    repeats: int


@dataclass(frozen=True)
class Reading:
    """What a sentence comes to for this table."""

    words: Tokens
    slots: frozenset[str]
    says: frozenset[str]  # the labels of its slots, and of the cells whose cue words it has
    required: int  # a bit for each of those that is
    faults: Faults
    opening: Opening
    coherent: bool  # its slots' records may share a sentence, and no word is banned or unsupported


class Judge:
    def __init__(self, selection: ContentSelection) -> None:
        self.selection, self.usage = selection, selection.templates.usage
        self._cued: dict[str, list[str]] = {}
        for label, habit in selection.habits.items():
            for cue in habit.cues:
                self._cued.setdefault(cue, []).append(label)
        self._weights = as_vector(selection.model.weights, TABLE_FEATURES)
        self.read = cache(self._read)
        self.scores: dict[Lines, float] = {}
        self._lacking = cache(self._find_lacking)

    def missing(self, candidate: Lines) -> list[str]:
        return self._lacking(self._says(candidate))

    def _says(self, candidate: Lines) -> int:
        """A bit for each required cell that it says."""
        said = 0
        for line in candidate:
            said |= self.read(line.tokens).required
        return said

    def _find_lacking(self, said: int) -> list[str]:
        return [label for at, label in enumerate(self.selection.required) if not said >> at & 1]

    def is_attested(self, candidate: Lines) -> bool:
        """Whether the corpus has shown each pair of its words, and each pair of its sentences."""
        return not self._strangers(candidate) and not any(
            self.usage.unseen(line.tokens)[0] for line in candidate
        )

    def _strangers(self, candidate: Lines) -> int:
        return self.usage.strangers(tuple([self.read(line.tokens).opening for line in candidate]))

    def is_said(self, label: str, lines: Iterable[Line]) -> bool:
        return any(label in self.read(line.tokens).says for line in lines)

    def slots(self, lines: Iterable[Line]) -> frozenset[str]:
        return frozenset().union(*(self.read(line.tokens).slots for line in lines))

    def _read(self, tokens: Tokens) -> Reading:
        sentence, habits = self.selection.templates.sentence(tokens), self.selection.habits
        places, slots = sentence.places, list(sentence.places.values())
        misfits = sentence.strange_frames + sum(
            [side in habits[label].misfits for label, side in sentence.sides]
        )
        repeats = self._repeats(tokens, places) + _returns([self.selection.table[label] for label in slots])
        says = frozenset(slots).union(*[self._cued[word] for word in self._cued.keys() & sentence.words])
        return Reading(
            tuple("".join(map(self.selection.printed, tokens)).split()),
            frozenset(slots),
            says,
            sum([1 << at for at, label in enumerate(self.selection.required) if label in says]),
            Faults(*sentence.unseen, misfits, repeats + sentence.echoes),
            sentence.opening,
            self.selection.templates.constraints.allows(slots, self.selection.table)
            and not self.selection.bans.places(tokens)
            and not self.selection.unsupported(tokens),
        )

    def _repeats(self, tokens: Tokens, places: dict[int, str]) -> int:
        """Cells said twice, and ranges from a number to itself. One may end a range and start the next."""
        repeats = len(places) - len(set(places.values()))
        for one, other in pairwise(places):
            if tokens[one].endswith(f"]{DIGITS}⟧") and places[one] == places[other]:
                repeats -= other - one > 2
            elif other - one == 2 and self.selection.table[places[one]].number is not None:
                repeats += self.selection.printed(tokens[one]) == self.selection.printed(tokens[other])
        return repeats

    def words(self, candidate: Lines) -> Tokens:
        return self.selection.closed(
            tuple(chain.from_iterable(self.read(line.tokens).words for line in candidate))
        )

    def features(self, candidates: Sequence[Lines]) -> Floats:
        """A row for each candidate, with the columns of `TABLE_FEATURES`."""
        faults = [
            (
                *map(sum, zip(*(self.read(line.tokens).faults for line in candidate), strict=True)),
                self._strangers(candidate),
                len(self.missing(candidate)),
            )
            for candidate in candidates
        ]
        return np.hstack([self.selection.mbr.features(map(self.words, candidates)), faults])

    def best(self, candidates: Iterable[Lines], most: int) -> list[Lines]:
        allowed = [c for c in dict.fromkeys(candidates) if all(self.read(line.tokens).coherent for line in c)]
        if new := [candidate for candidate in allowed if candidate not in self.scores]:
            self.scores.update(zip(new, summed(self.features(new) * self._weights).tolist(), strict=True))
        return sorted(allowed, key=lambda candidate: -self.scores[candidate])[:most]


def _returns(cells: list[Cell]) -> int:
    """How often a sentence comes back to a record after another of its type, which may mix the two up."""
    by_type = sorted(cells, key=lambda cell: cell.kind)
    visits = [record for record, _ in groupby((cell.kind, cell.group) for cell in by_type)]
    return len(visits) - len(set(visits))
