"""A shape is a record with its copied values blanked, and a draft is a text with its slots unfilled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.tokens import Tokens
from dnlg.texts import Branch, Status


@dataclass(frozen=True)
class Shape:
    act: str
    labels: tuple[Label, ...]

    @staticmethod
    def of(act: str, labels: Sequence[Label]) -> "Shape":
        return Shape(
            act,
            tuple(label if label.worded else replace(label, key="", value="", items=()) for label in labels),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(label.name for label in self.labels))

    def only(self, names: Sequence[str]) -> "Shape":
        return Shape(self.act, tuple(label for label in self.labels if label.name in names))


@dataclass(frozen=True)
class Draft:
    tokens: Tokens  # every sentence has its stop
    score: float
    status: Status = "learned"
    whole: bool = False  # it stands as it is in the corpus
    plain: tuple[int, ...] = ()  # the positions of tokens that were not learned
    fragments: tuple[str, ...] = ()  # for each token, its fragment's id, or the field that it words plainly
    tree: tuple[Branch, ...] = ()

    @staticmethod
    def joined(parts: Iterable["Draft"]) -> "Draft":
        tokens: Tokens = ()
        fragments: tuple[str, ...] = ()
        plain: list[int] = []
        tree: list[Branch] = []
        score = 0.0
        for part in parts:
            plain += [len(tokens) + position for position in part.plain]
            tree += [b if b.parent < 0 else replace(b, parent=b.parent + len(tree)) for b in part.tree]
            tokens, fragments, score = tokens + part.tokens, fragments + part.origins, score + part.score
        status: Status = "fallback" if plain else "composed"
        return Draft(tokens, score, status, plain=tuple(plain), fragments=fragments, tree=tuple(tree))

    def then(self, other: "Draft") -> "Draft":
        return Draft.joined((self, other))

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
