"""Scores as the page shows them: the main ones large, with their intervals, and the rest in a list."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dnlg_jobs.summaries import figure

_MAIN = {
    "bleu": "BLEU",
    "bleuc": "BLEUc",
    "nist": "NIST",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "ter": "TER",
    "err": "Facts wrong, %",
    "unsupported": "Unsupported texts, %",
    "coverage": "Coverage, %",
    "exact": "Exact matches, %",
}


@dataclass(frozen=True)
class Score:
    name: str
    figure: str
    interval: str
    main: bool


def listed(scores: Mapping[str, Any]) -> list[Score]:
    intervals = scores.get("intervals", {})
    return [
        Score(
            _MAIN.get(name, name),
            f"{value:,}" if isinstance(value, int) else figure(name, value),
            " to ".join(figure(name, end) for end in intervals.get(name, ())),
            name in _MAIN,
        )
        for name, value in scores.items()
        if name not in ("intervals", "signature")
    ]
