"""The choices that shape a data-to-text model."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    method: Literal["fragments", "paper"] = "fragments"  # "paper" turns every addition off
    lang: str = "en"
    require: tuple[str, ...] = ()  # table columns to say, however seldom the corpus does
    support: Literal["strict", "common"] = "strict"  # "common" also allows merely common wording
