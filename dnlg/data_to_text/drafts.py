"""A shape is a record with its copied values blanked, and a draft is a text with its slots unfilled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.tokens import Tokens
from dnlg.texts import Status


@dataclass(frozen=True)
class Shape:
    act: str
    labels: tuple[Label, ...]

    @staticmethod
    def of(act: str, labels: Sequence[Label]) -> "Shape":
        return Shape(
            act, tuple(label if label.worded else replace(label, key="", value="") for label in labels)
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

    def then(self, other: "Draft") -> "Draft":
        plain = (*self.plain, *(len(self.tokens) + position for position in other.plain))
        status: Status = "fallback" if plain else "composed"
        return Draft(self.tokens + other.tokens, self.score + other.score, status, plain=plain)
