"""What a parsing library's adapter provides, and how a chosen model is described to workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from dnlg.parses import Tree

Sentence = tuple[str, ...]
Analyse = Callable[[Sequence[Sentence]], list[Tree]]


@dataclass(frozen=True)
class ParserChoice:
    """What the user asks for."""

    name: str = "auto"
    lang: str = "en"
    model: Path | None = None


@dataclass(frozen=True)
class ParserSpec:
    """A parser model on disk. Its `repr` leaves out the path, so moving a model changes no fingerprint."""

    name: str
    lang: str
    path: Path = field(repr=False)
    model: str  # the library's version, and the model's name and content hash

    def described(self) -> dict[str, str]:
        """For a model's manifest."""
        return {"name": self.name, "lang": self.lang, "model": self.model}


class Adapter(Protocol):
    """A module named `NAME_adapter`, after its library and the extra that has it. Only `load` imports it."""

    FETCH_UNASKED: bool  # whether the model is small enough for training to fetch it

    def languages(self, folder: Path) -> list[str]:
        """The languages of the models in `folder`; none if it is not in this library's layout."""

    def find(self, lang: str) -> Path | None:
        """The folder of a model that is already set up."""

    def fetch(self, lang: str) -> Path:
        """Download the default model and return its folder."""

    def describe(self, folder: Path, lang: str) -> str:
        """The model's name and content hash, without paths."""

    def files(self, folder: Path, lang: str) -> list[Path]:
        """All that loading the model needs."""

    def load(self, folder: Path, lang: str) -> Analyse:
        """Load offline. The function is given short sentences with no blank token, and keeps their tokens."""
