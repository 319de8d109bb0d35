"""Content selection for tables: a field that the corpus usually mentions is always said."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from dnlg.data_to_text.labels import Label
from dnlg.formats.columns import fold

USUALLY = 0.5
SELDOM = 0.15  # a worded value said less often than this is one that the corpus passes over in silence


@dataclass(frozen=True)
class Selection:
    given: Mapping[str, int]  # by topic, the training records that have it
    said: Mapping[str, int]  # and those whose text mentions it

    def select(self, labels: Sequence[Label], required: Collection[str]) -> tuple[Label, ...]:
        forced = set(map(fold, required))
        chosen = [label for label in labels if self._is_usual(label) or fold(label.field) in forced]
        return tuple(chosen or (label for label in labels if self.said.get(label.field)))

    def unsaid(self) -> list[str]:
        """The fields of which no value is said."""
        said = {
            topic.partition("\t")[0]
            for topic, n in self.given.items()
            if self.said.get(topic, 0) >= USUALLY * n
        }
        return sorted(topic for topic in self.given if "\t" not in topic and topic not in said)

    def _is_usual(self, label: Label) -> bool:
        if label.worded and (verdict := self._verdicts.get(topics(label)[-1])) is not None:
            return verdict
        return self._verdicts.get(label.field, False)

    @cached_property
    def _verdicts(self) -> dict[str, bool]:
        """By topic. A worded value goes with its field, unless the corpus shows that it differs."""
        rates = {topic: self.said.get(topic, 0) / count for topic, count in self.given.items()}
        return {
            topic: max(rate, rates.get(topic.partition("\t")[0], 0)) >= USUALLY
            and not (self.given[topic] >= 5 and rate < SELDOM)
            for topic, rate in rates.items()
        }


def topics(label: Label) -> list[str]:
    """What a mention is counted under: its field, and its value too if that is worded."""
    return [label.field, f"{label.field}\t{label.key}"] if label.worded else [label.field]
