"""Content selection: a field that the corpus usually mentions is always said."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dnlg.data_to_text.mr.labels import TOPIC, Label
from dnlg.data_to_text.mr.names import is_derived
from dnlg.formats.records.columns import fold
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import NOTHING, TRUTH, UNSAYABLE

USUALLY = 0.5  # a field is said if most texts say it
SELDOM = 0.15  # a worded value said less often than this is one that the corpus passes over in silence
JUDGED_FROM = 20  # triples of a property, from which the corpus can show that it goes unsaid
FEW_FACTS = 2  # where a row's usual fields come to fewer, those that texts sometimes give are said too
OFTEN, SOMETIMES = 0.3, 0.1  # the share of texts for that: in one sparse row, and in a whole sparse corpus
MOST_ADDED = 4  # such fields, so that a text does not become a list of the columns
SHOWN_FROM = 3  # training records, from which the corpus shows how it treats a kind of row
SILENT_FROM = 5  # and from which it shows that it passes over one value


@dataclass(frozen=True)
class Selection:
    given: Mapping[str, int]  # by topic, the training records that have it
    said: Mapping[str, int]  # and those whose text mentions it
    subject: str = ""
    closed: bool = True  # the corpus's texts were written to say their data
    added: tuple[str, ...] = ()  # the fields that are said though the corpus seldom does

    def select(self, labels: Sequence[Label], required: Collection[str]) -> tuple[Label, ...]:
        """For a row. Its subject is always named, and a mark for no value is no fact."""
        chosen = {label.name for label in self.usual(labels, required)} - {self.subject}
        if not self.closed and len(chosen) <= FEW_FACTS:  # a row with little to say takes what is often said
            rates = {
                u.name: self.rate(u.field)
                for u in labels
                if u.form not in (NOTHING, TRUTH, UNSAYABLE) and not u.worded
            }
            often = sorted(
                (name for name in rates if OFTEN <= rates[name] < USUALLY),
                key=rates.__getitem__,
                reverse=True,
            )
            chosen.update([name for name in often if name != self.subject][: FEW_FACTS + 1 - len(chosen)])
        if not chosen:
            chosen = {u.name for u in labels if self.said.get(topics(u)[-1]) and u.form != NOTHING}
        is_named = bool(chosen) or self.subject in self.said
        return tuple(u for u in labels if u.name in chosen or (is_named and u.field == self.subject))

    def usual(self, labels: Sequence[Label], required: Collection[str]) -> list[Label]:
        """Those that are said whatever else a row has."""
        forced = set(map(fold, required))
        return [label for label in labels if self._is_usual(label) or fold(label.field) in forced]

    def of_graph(self, labels: Sequence[Label], required: Collection[str]) -> tuple[Label, ...]:
        """Every triple is said, but for a last one whose property the corpus passes over."""
        kept = {owner for label in labels for owner, _ in label.owners} | {TOPIC}
        unsaid = {
            label.name
            for label in labels
            if (given := self.given.get(topic := topics(label)[-1], 0)) >= JUDGED_FROM
            and self.said.get(topic, 0) < (1 if self.closed else SELDOM * given)
            and label.name not in kept
            and fold(label.field) not in map(fold, required)
        }
        left = tuple(label for label in labels if label.name not in unsaid)
        owners = {owner for label in left for owner, _ in label.owners}
        return left if all(label.owners or label.name in owners for label in left) else tuple(labels)

    def topped_up(
        self, texts: int, sayable: Collection[str], classes: Collection[str], named: Collection[str]
    ) -> "Selection":
        """Where the corpus teaches little, a text still tells what the row is, and a few things of it."""
        rates = {f: self.said.get(f, 0) / count for f, count in self.given.items() if "\t" not in f}
        usual = [field for field, rate in rates.items() if rate >= USUALLY and field != self.subject]
        if sum(self.given[field] for field in usual) >= FEW_FACTS * texts and not named:
            return self
        others = [field for field in sayable if SOMETIMES <= rates.get(field, 0) < USUALLY]
        others.sort(key=lambda field: (-rates[field], field))
        kind = [] if self.subject else sorted(classes)[:1]
        return replace(self, added=(*kind, *named, *others[:MOST_ADDED]))

    def unsaid(self) -> list[str]:
        """The fields of which no value is said."""
        said = {
            topic.partition("\t")[0]
            for topic, n in self.given.items()
            if self.said.get(topic, 0) >= USUALLY * n
        }
        said |= {self.subject, *self.added}
        return sorted(
            topic for topic in self.given if "\t" not in topic and topic not in said and not is_derived(topic)
        )

    def rate(self, field: str) -> float:
        return self.said.get(field, 0) / self.given.get(field, 1)

    def is_usual(self, field: str) -> bool:
        return self._verdicts.get(field, False) or field in self.added

    def _is_usual(self, label: Label) -> bool:
        topic = topics(label)[-1]
        if label.form == NOTHING:
            return label.worded and self.said.get(topic, 0) >= USUALLY * self.given.get(topic, 1)
        if label.form == UNSAYABLE:
            return False
        if label.field in self.added:
            return label.form != TRUTH or self.said.get(topic, 0) >= SOMETIMES * self.given.get(topic, 1)
        if label.worded and (verdict := self._verdicts.get(topic)) is not None:
            return verdict
        return self._verdicts.get(label.field, False)

    @cached_property
    def _verdicts(self) -> dict[str, bool]:
        """By topic. A worded value goes with its field, unless the corpus shows that it differs."""
        rates = {topic: self.said.get(topic, 0) / count for topic, count in self.given.items()}
        return {
            topic: max(rate, rates.get(topic.partition("\t")[0], 0)) >= USUALLY
            # Where a field's other values go unsaid, what comes with one of them is no wording for it.
            and (rates[topic.partition("\t")[0]] >= SELDOM or topic.endswith((f"\t{YES}", f"\t{NO}")))
            and not (self.given[topic] >= SILENT_FROM and rate < SELDOM)
            for topic, rate in rates.items()
        }


@dataclass(frozen=True)
class DerivedFacts:
    """Decides between a derived fact and the fields in whose place it can be said."""

    replaced: Mapping[str, Sequence[str]]  # by derived field
    sources: Mapping[str, Sequence[str]]  # by formula
    selection: Selection
    worded: Collection[str]  # the fields that have learned wording

    def settle(
        self, labels: Sequence[Label], required: Collection[str], left_out: Collection[str]
    ) -> tuple[tuple[Label, ...], set[str]]:
        """The labels to select from, and the fields that must be said."""
        given, forced = {label.field for label in labels}, set(map(fold, required))
        wanted = {
            name
            for name, sources in self.replaced.items()
            if self.selection.is_usual(name)
            or name == self.selection.subject
            or not forced.isdisjoint(map(fold, (name, *sources)))
        }
        kept = {name for name in wanted & given if name in self.worded and name not in left_out}
        hidden = {source for name in kept for source in self.replaced[name]} | (self.replaced.keys() - kept)
        # A tie, or a value between two ranges, is said, unless the corpus shows how it treats such rows.
        standing_in = {
            source
            for name in wanted - kept
            for source in self.replaced[name]
            if name in given or self.selection.given.get(source, 0) < SHOWN_FROM
        }
        # Likewise the numbers behind a formula that has no result, or no wording.
        shown = self.selection.given
        standing_in |= {
            source
            for name in wanted - kept
            for source in self.sources.get(name, ())
            if name in given or shown.get(source, 0) - shown.get(name, 0) < SHOWN_FROM
        }
        return tuple(u for u in labels if u.field not in hidden), {*required, *kept, *standing_in}


def topics(label: Label) -> list[str]:
    """What a mention is counted under: its field, and its value too if that is worded."""
    return [label.field, f"{label.field}\t{label.key}"] if label.worded else [label.field]
