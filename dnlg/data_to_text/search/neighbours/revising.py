"""Revises the neighbours' texts: adds what they lack, and exchanges sentences among them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from dnlg.data_to_text.search.neighbours.editing import Insert, Line, put, with_phrase
from dnlg.data_to_text.search.neighbours.judging import Judge, Lines
from dnlg.data_to_text.search.neighbours.usage import blank
from dnlg.data_to_text.tokens import is_slot

# These bound the time that one table takes.
STARTS = 4  # neighbours' texts to start from, for each unit of beam width
PHRASES, SENTENCES = 6, 3  # to try for a missing cell
ALIKE = 8  # other fillings of a sentence's slots to try
ROUNDS = 4  # of changes to one candidate
BEAM_PER_IMPROVED = 20  # improving is the slow step, so each further candidate needs this much beam width


class Reviser:
    def __init__(self, judge: Judge, beam: int) -> None:
        self.judge, self.selection, self.beam = judge, judge.selection, beam
        self.templates, self.usage = judge.selection.templates, judge.usage
        self._variants = cache(self._variants_of)
        self._pieces = cache(self._pieces_for)

    def candidates(self) -> list[Lines]:
        """Every candidate that was tried: those that lack fewest required cells first, and then the best."""
        pool: dict[Line, float] = defaultdict(float)
        starts = []
        for text, weight in self.selection.neighbours[: STARTS * self.beam]:
            lines = tuple(filter(None, map(self.selection.line, text.patterns)))
            lines = tuple(line for line in lines if self.judge.read(line.tokens).coherent)
            starts += [lines] if lines else []
            for line in lines:
                pool[line] += weight
        wanted = self.selection.required or (() if starts else self.selection.table)
        starts += [
            (line,)
            for label in wanted
            if not self.judge.is_said(label, pool)
            for line in self._pieces(label)[1]
        ]
        best = self.judge.best(starts, max(1, self.beam // 2))
        best = self.judge.best(map(self._completed, best), 1 + self.beam // BEAM_PER_IMPROVED)
        for candidate in best:
            self._improve(candidate, sorted(pool, key=lambda line: -pool[line])[: self.beam])
        return sorted(
            self.judge.scores,
            key=lambda candidate: (len(self.judge.missing(candidate)), -self.judge.scores[candidate]),
        )

    def _pieces_for(self, label: str) -> tuple[list[Insert], list[Line]]:
        """The commonest phrases and sentences that say this cell and suit this table."""
        keys = [label, *self.selection.habits[label].cues]
        phrases = [
            phrase
            for key in keys
            for phrase in islice(filter(self._suits, self.templates.phrases.get(key, ())), PHRASES)
        ]
        phrases.sort(key=lambda phrase: -phrase.count)
        numbers = (n for key in keys for n in self.templates.sentences.get(key, ())[: 2 * self.beam])
        lines = (
            line for line in map(self.selection.line, numbers) if line and self.judge.is_said(label, [line])
        )
        return phrases[:PHRASES], list(islice(lines, SENTENCES))

    def _suits(self, phrase: Insert) -> bool:
        """A phrase may be only a part of what is banned, so the sentence that it came from is asked."""
        number, start = phrase.origin
        banned = self.selection.bans.places(self.templates.patterns[number].tokens)
        is_allowed = banned.isdisjoint(range(start, start + len(phrase.tokens)))
        return is_allowed and all(map(self.selection.printed, phrase.tokens))

    def _completed(self, start: Lines) -> Lines:
        """Add each required cell in turn: as a phrase, or as a sentence."""
        candidate = start
        for label in self.judge.missing(start):
            if label in self.judge.missing(candidate):
                [candidate] = self.judge.best(self._additions(candidate, label), 1) or [candidate]
        return candidate

    def _additions(self, candidate: Lines, label: str) -> Iterator[Lines]:
        phrases, sentences = self._pieces(label)
        slots = self.judge.slots(candidate)
        for phrase in phrases:
            if slots.isdisjoint(self.judge.read(phrase.tokens).slots):
                hosts = {at: line for at, line in enumerate(candidate) if self._may_take(line, phrase)}
                for at, line in hosts.items():
                    for longer in with_phrase(line, phrase, self.usage):
                        yield (*candidate[:at], longer, *candidate[at + 1 :])
                if hosts and len(candidate) == 1 and phrase.after and not is_slot(phrase.tokens[0]):
                    yield (put(phrase, candidate[0], len(candidate[0].tokens) - 1),)
        for line in sentences:
            if slots.isdisjoint(self.judge.read(line.tokens).slots):
                yield self._placed(candidate, line)

    def _may_take(self, line: Line, phrase: Insert) -> bool:
        """A banned sentence's phrase needs slots beside it, which show that it is among its own records."""
        number = phrase.origin[0]
        is_touched = self.selection.bans.places(self.templates.patterns[number].tokens)
        return not is_touched or bool(self.selection.line(number) or self.judge.read(line.tokens).slots)

    def _improve(self, candidate: Lines, pool: list[Line]) -> None:
        for _ in range(ROUNDS):
            lacking = len(self.judge.missing(candidate))
            others = (
                other for other in self._changes(candidate, pool) if len(self.judge.missing(other)) <= lacking
            )
            [best] = self.judge.best([candidate, *others], 1)
            if best == candidate:
                break
            candidate = best

    def _changes(self, candidate: Lines, pool: list[Line]) -> Iterator[Lines]:
        """Put a sentence in place of those that it cannot stand with; or leave one out, or change it."""
        for line in pool:
            if line not in candidate:
                yield self._placed(tuple(old for old in candidate if self._allows(old, line)), line)
        for at, old in enumerate(candidate):
            before, after = candidate[:at], candidate[at + 1 :]
            if before or after:
                yield before + after
            taken = self.judge.slots(before + after)
            for line in self._variants(old, tuple(pool)):
                if taken.isdisjoint(self.judge.read(line.tokens).slots):
                    yield (*before, line, *after)

    def _variants_of(self, line: Line, pool: tuple[Line, ...]) -> list[Line]:
        """The sentence spliced with others on its cells, or with other cells that its slots often hold."""
        slots = self.judge.read(line.tokens).slots
        kin = [other for other in pool if not slots.isdisjoint(self.judge.read(other.tokens).slots)]
        spliced = [
            new for o in kin for pair in ((line, o), (o, line)) for new in self.templates.splices(*pair)
        ]
        alike = map(self.selection.line, self.templates.alike.get(tuple(map(blank, line.tokens)), ())[:ALIKE])
        return [new for new in (*spliced, *alike) if new and not any(self.judge.read(new.tokens).faults)]

    def _allows(self, one: Line, other: Line) -> bool:
        first, second = self.judge.read(one.tokens), self.judge.read(other.tokens)
        return first.slots.isdisjoint(second.slots) and self.usage.go_together(first.opening, second.opening)

    def _placed(self, candidate: Lines, line: Line) -> Lines:
        """The candidate with one more sentence, after the last that does not usually follow it."""
        opening = self.judge.read(line.tokens).opening
        at = len(candidate)
        while at and self.usage.precedes(opening, self.judge.read(candidate[at - 1].tokens).opening) > 0:
            at -= 1
        return (*candidate[:at], line, *candidate[at:])
