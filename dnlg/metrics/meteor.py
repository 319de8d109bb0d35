"""METEOR 1.5 (Denkowski and Lavie, 2014). Its program aligns each text, and its formula scores the sums."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.errors import DnlgError
from dnlg.metrics import meteor_jar
from dnlg.metrics.metric import Frequencies, Metric
from dnlg.metrics.tokens import tokenise, tokenise_references

_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75  # its parameters for English, as are the stages' weights
_STAGES = {"exact": 1.0, "stem": 0.6, "synonym": 0.8, "paraphrase": 0.6}
_SIDES = ("text", "reference")
# In the order in which the program prints them.
_STATISTICS = (
    *(f"meteor_{side}_{kind}" for kind in ("words", "function") for side in _SIDES),
    *(
        f"meteor_{side}_{stage}_{kind}"
        for stage in _STAGES
        for kind in ("content", "function")
        for side in _SIDES
    ),
    "meteor_chunks",
    *(f"meteor_{side}_matched" for side in _SIDES),
)


@dataclass(frozen=True)
class Meteor(Metric):
    jar: str = ""  # a digest: each worker finds its own copy

    name = "meteor"

    @property
    def signature(self) -> str:
        return f"{super().signature},1.5-en-norm,jar-{self.jar}"

    def count(
        self, texts: Sequence[str], references: Sequence[str], frequencies: Frequencies
    ) -> Iterator[Mapping[str, int]]:
        wanted = dict.fromkeys(map(_field, tokenise_references(references, self.style)))
        for text in texts:
            answer = meteor_jar.ask("|||".join(["SCORE ", *wanted, _field(tokenise(text, self.style))]))
            try:
                counts = dict(zip(_STATISTICS, (int(float(n)) for n in answer.split()), strict=True))
            except ValueError:
                meteor_jar.stop()
                raise DnlgError(
                    f"METEOR answered {answer.strip()[:200]!r} in place of its statistics. "
                    f"Check that Java runs, and that {meteor_jar.find_jar()} is METEOR 1.5."
                ) from None
            whole = all(counts[f"meteor_{side}_matched"] == counts[f"meteor_{side}_words"] for side in _SIDES)
            if whole and counts["meteor_chunks"] == 1:  # a perfect match is not a fragment
                counts["meteor_chunks"] = 0
            yield counts

    def scores(self, counts: Counter[str]) -> dict[str, float | int]:
        matched = sum(counts[f"meteor_{side}_matched"] for side in _SIDES) / 2
        if not matched:
            return {"meteor": 0.0}
        precision, recall = (_share_matched(counts, side) for side in _SIDES)
        mean = precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall)
        return {"meteor": mean * (1 - _GAMMA * (counts["meteor_chunks"] / matched) ** _BETA)}


def _field(tokens: Sequence[str]) -> str:
    """Bars separate the fields of a request, and the program drops a last field that is empty."""
    return " " + re.sub(r"\|(?=\|)", "| ", " ".join(tokens)) + " "


def _share_matched(counts: Counter[str], side: str) -> float:
    def weigh(content: int, function: int) -> float:
        return _DELTA * content + (1 - _DELTA) * function

    name = f"meteor_{side}"
    matched = sum(
        weight * weigh(counts[f"{name}_{stage}_content"], counts[f"{name}_{stage}_function"])
        for stage, weight in _STAGES.items()
    )
    return matched / weigh(counts[f"{name}_words"] - counts[f"{name}_function"], counts[f"{name}_function"])
