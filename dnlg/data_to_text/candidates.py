"""A candidate is a text with its slots unfilled and the derivation that made it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple, TypeVar

from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.tokens import STOPS, Tokens, label_of
from dnlg.texts import Branch, Status, Text

BEAM = 20
BREAK, LOWER_BREAK = "break", "lower break"  # a block starts, with a capital or without
OPENING, CLOSING = "opening", "closing"  # they touch the word after them, and the word before
PROSE, LINE = "prose", "line"


class Markup(NamedTuple):
    position: int  # of the token that it precedes
    text: str
    kind: str
    block: str = ""  # `PROSE` or `LINE`, if it opens one

    @property
    def opens_block(self) -> bool:
        return bool(self.block)


@dataclass(frozen=True)
class Candidate:
    tokens: Tokens  # every sentence has its stop
    score: float
    status: Status = "learned"
    whole: bool = False  # it stands as it is in the corpus
    plain: tuple[int, ...] = ()  # the positions of tokens that were not learned
    fragments: tuple[str, ...] = ()  # for each token, its fragment's id, or the field that it words plainly
    tree: tuple[Branch, ...] = ()
    markup: tuple[Markup, ...] = ()  # in order
    phrases: tuple[Phrase, ...] = ()  # a traced candidate's
    omitted: tuple[str, ...] | None = None  # where a wording file has changed which fields are said

    @staticmethod
    def plainly(tokens: Tokens, field: str) -> "Candidate":
        """Wording that is made from a field's name."""
        phrase = replace(Phrase.of(tokens, [range(len(tokens))]), plain=True)
        places = tuple(range(len(tokens)))
        return Candidate(
            tokens, 0.0, "fallback", plain=places, fragments=(field,) * len(tokens), phrases=(phrase,)
        )

    @staticmethod
    def joined(parts: Iterable["Candidate"]) -> "Candidate":
        tokens: Tokens = ()
        fragments: tuple[str, ...] = ()
        plain: list[int] = []
        tree: list[Branch] = []
        markup: list[Markup] = []
        phrases: list[Phrase] = []
        score = 0.0
        for part in parts:
            phrases += [each.moved(0, 0, len(tokens)) for each in part.phrases]
            markup += [each._replace(position=len(tokens) + each.position) for each in part.markup]
            plain += [len(tokens) + position for position in part.plain]
            tree += [b if b.parent < 0 else replace(b, parent=b.parent + len(tree)) for b in part.tree]
            tokens, fragments, score = tokens + part.tokens, fragments + part.origins, score + part.score
        status: Status = "fallback" if plain else "composed"
        return Candidate(
            tokens, score, status, False, tuple(plain), fragments, tuple(tree), tuple(markup), tuple(phrases)
        )

    def then(self, other: "Candidate") -> "Candidate":
        return Candidate.joined((self, other))

    def renamed(self, names: Mapping[str, str]) -> "Candidate":
        """With other labels in its slots."""
        tokens = (t.replace(u, names[u]) if (u := label_of(t)) in names else t for t in self.tokens)
        return replace(self, tokens=tuple(tokens), phrases=tuple(p.renamed(names) for p in self.phrases))

    def cut(self, start: int, stop: int | None = None) -> "Candidate":
        """A stretch of the tokens, with the branches that still have words in it."""
        kept = range(len(self.tokens))[start:stop]
        fragments = self.origins[start:stop]
        places = [place for place, branch in enumerate(self.tree) if branch.fragment in fragments]
        moved = {place: number for number, place in enumerate(places)}
        return replace(
            self,
            tokens=self.tokens[start:stop],
            plain=tuple(position - kept.start for position in self.plain if position in kept),
            fragments=fragments,
            tree=tuple(replace(self.tree[at], parent=moved.get(self.tree[at].parent, -1)) for at in places),
            markup=(),
            phrases=tuple(found for phrase in self.phrases if (found := phrase.within(kept))),
        )

    def spliced(self, start: int, stop: int, other: "Candidate", opens: bool = False) -> "Candidate":
        """With `other` in place of some tokens. Between two blocks it ends the first, or `opens`."""
        size, old = len(other.tokens), self.tokens[start:stop]
        shift = size - len(old)
        kept = {
            start + a + n: start + b + n
            for a, b, length in SequenceMatcher(None, old, other.tokens).get_matching_blocks()
            for n in range(length)
        }

        def moved(mark: Markup) -> int:
            at = mark.position
            if at < start or (at == start and (old or (opens and mark.kind != OPENING))):
                return at
            if at >= stop:
                return at + shift
            return kept.get(at - 1, start + size - 1) + 1 if mark.kind == CLOSING else kept.get(at, start)

        return replace(
            self,
            tokens=(*self.tokens[:start], *other.tokens, *self.tokens[stop:]),
            plain=tuple(at + shift * (at >= stop) for at in self.plain if not start <= at < stop),
            fragments=(*self.origins[:start], *other.origins, *self.origins[stop:]),
            tree=(*self.tree, *other.tree),
            markup=tuple(
                sorted((m._replace(position=moved(m)) for m in self.markup), key=lambda m: m.position)
            ),
            phrases=(
                *(p.moved(start, stop, size) for p in self.phrases),
                *(p.moved(0, 0, start) for p in other.phrases),
            ),
        )

    def stops(self, abbreviations: Collection[str]) -> list[int]:
        """The position after each sentence."""
        words = [token.strip().lower() for token in self.tokens]
        pairs = enumerate(zip(("", *words), words, strict=False), 1)
        return [at for at, (before, word) in pairs if word in STOPS and before not in abbreviations]

    def gaps(self, abbreviations: Collection[str]) -> list[int]:
        """Where a sentence can go: where the prose starts, and after each sentence of it."""
        starts = [(each.position, each.block) for each in self.markup if each.opens_block] or [(0, PROSE)]
        ends = [*(start for start, _ in starts[1:]), len(self.tokens)]
        blocks = [
            range(start + 1, end + 1)
            for (start, kind), end in zip(starts, ends, strict=True)
            if kind == PROSE
        ]
        stops = {*self.stops(abbreviations), *ends}
        return (
            [blocks[0].start - 1, *(at for block in blocks for at in block if at in stops)] if blocks else [0]
        )

    @property
    def origins(self) -> tuple[str, ...]:
        return self.fragments or ("",) * len(self.tokens)


Scored = TypeVar("Scored", Candidate, Text)


@dataclass(frozen=True)
class Request:
    """What a proposer is asked."""

    beam: int
    most: int
    bans: Bans = NO_BANS
    traced: bool = False  # the candidates must know their fragments
    continued: bool = False  # some sentence comes first, and names the subject
    is_part: bool = False  # it is one topic of a patchy row
    has_more: bool = False  # the user's sentences will be added, so a layout needs a paragraph


def in_a_row(parts: Sequence[Sequence[Candidate]], most: int) -> list[Candidate]:
    return list(map(Candidate.joined, best_rows(parts, most)))


def best_rows(parts: Sequence[Sequence[Scored]], most: int) -> list[tuple[Scored, ...]]:
    """The best ways to take one of each part. Each part's come best first."""
    rows: list[tuple[Scored, ...]] = [()]
    for candidates in parts:
        # A proposer may put a lower score first.
        falling = accumulate((candidate.score for candidate in candidates), min)
        ranked = [
            d if d.score == s else replace(d, score=s)
            for d, s in zip(candidates[:most], falling, strict=False)
        ]
        longer = [start + (candidate,) for start in rows for candidate in ranked]  # noqa: RUF005  mypy cannot follow
        rows = nlargest(most, longer, key=lambda row: sum([candidate.score for candidate in row]))
    return rows
