"""Quality gates: a run that fails one publishes nothing, so the last good result stays."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dnlg.errors import DataError, UsageError
from dnlg.storage import Place
from dnlg_pipelines.results.publishing import Manifest


@dataclass(frozen=True)
class Gates:
    max_fallback: float | None = None  # a share of the texts
    min_scores: Mapping[str, float] = field(default_factory=dict)
    max_scores: Mapping[str, float] = field(default_factory=dict)

    def check_statuses(self, manifest: Manifest, out: Place) -> None:
        fallback, written = manifest["statuses"]["fallback"], manifest["counts"]["written"]
        if self.max_fallback is not None and fallback > self.max_fallback * written:
            share = f"{fallback:,} of {written:,} texts ({fallback / written:.1%}) are fallback wording"
            raise _failed(f"{share}, more than max_fallback {self.max_fallback:g} allows", out)

    def check_scores(self, scores: Mapping[str, object], out: Place) -> None:
        numbers = {name: score for name, score in scores.items() if isinstance(score, int | float)}
        if unknown := sorted({*self.min_scores, *self.max_scores} - numbers.keys()):
            raise UsageError(
                f"A gate names the score {unknown[0]!r}, but the protocol gives: {', '.join(numbers)}."
            )
        failures = [
            *(
                f"{name} is {numbers[name]:g}, under its floor of {floor:g}"
                for name, floor in self.min_scores.items()
                if not numbers[name] >= floor
            ),
            *(
                f"{name} is {numbers[name]:g}, over its ceiling of {most:g}"
                for name, most in self.max_scores.items()
                if not numbers[name] <= most
            ),
        ]
        if failures:
            raise _failed("; ".join(failures), out)


def _failed(why: str, out: Place) -> DataError:
    return DataError(
        f"A quality gate failed: {why}. {out} is left as it was. Look for what changed in the data; to read "
        "the texts, generate them elsewhere without the gate, which reuses the work."
    )
