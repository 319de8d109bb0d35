"""A draft is a candidate text, with its slots unfilled and the derivation that made it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.tokens import Tokens, label_of
from dnlg.texts import Branch, Status

BEAM = 20
BREAK, LOWER_BREAK = "break", "lower break"  # a block starts, with a capital or without
OPENING, CLOSING = "opening", "closing"  # they touch the word after them, and the word before


class Markup(NamedTuple):
    position: int  # of the token that it precedes
    text: str
    kind: str


@dataclass(frozen=True)
class Draft:
    tokens: Tokens  # every sentence has its stop
    score: float
    status: Status = "learned"
    whole: bool = False  # it stands as it is in the corpus
    plain: tuple[int, ...] = ()  # the positions of tokens that were not learned
    fragments: tuple[str, ...] = ()  # for each token, its fragment's id, or the field that it words plainly
    tree: tuple[Branch, ...] = ()
    markup: tuple[Markup, ...] = ()  # in order

    @staticmethod
    def joined(parts: Iterable["Draft"]) -> "Draft":
        tokens: Tokens = ()
        fragments: tuple[str, ...] = ()
        plain: list[int] = []
        tree: list[Branch] = []
        markup: list[Markup] = []
        score = 0.0
        for part in parts:
            markup += [each._replace(position=len(tokens) + each.position) for each in part.markup]
            plain += [len(tokens) + position for position in part.plain]
            tree += [b if b.parent < 0 else replace(b, parent=b.parent + len(tree)) for b in part.tree]
            tokens, fragments, score = tokens + part.tokens, fragments + part.origins, score + part.score
        status: Status = "fallback" if plain else "composed"
        return Draft(tokens, score, status, False, tuple(plain), fragments, tuple(tree), tuple(markup))

    def then(self, other: "Draft") -> "Draft":
        return Draft.joined((self, other))

    def renamed(self, names: Mapping[str, str]) -> "Draft":
        """With other labels in its slots."""
        tokens = (t.replace(u, names[u]) if (u := label_of(t)) in names else t for t in self.tokens)
        return replace(self, tokens=tuple(tokens))

    def cut(self, start: int, stop: int | None = None) -> "Draft":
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
        )

    @property
    def origins(self) -> tuple[str, ...]:
        return self.fragments or ("",) * len(self.tokens)


@dataclass(frozen=True)
class Request:
    """What a proposer is asked."""

    beam: int
    most: int
    bans: Bans = NO_BANS
    traced: bool = False  # the drafts must know their fragments


def in_a_row(parts: Sequence[Sequence[Draft]], most: int) -> list[Draft]:
    """The best texts that have one draft of each part. Each part's come best first."""
    rows: list[tuple[Draft, ...]] = [()]
    for drafts in parts:
        falling = accumulate((draft.score for draft in drafts), min)  # a proposer may put a lower score first
        ranked = [
            d if d.score == s else replace(d, score=s) for d, s in zip(drafts[:most], falling, strict=False)
        ]
        longer = ((*start, draft) for start in rows for draft in ranked)
        rows = nlargest(most, longer, key=lambda row: sum([draft.score for draft in row]))
    return list(map(Draft.joined, rows))
