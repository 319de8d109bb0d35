"""All the scores of a corpus, in two passes that can be sharded by key: tally n-grams, then count rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dnlg.metrics import bootstrap, grounding, meteor_jar
from dnlg.metrics.diversity import TRAINING, diversity_scores, tally_texts, whole
from dnlg.metrics.items import Case, Item
from dnlg.metrics.meteor import Meteor
from dnlg.metrics.metric import Frequencies, Metric, look_up_in
from dnlg.metrics.protocol import Protocol, group_by_key
from dnlg.metrics.survey import Pair, Survey, count_pairs, survey_of
from dnlg.metrics.tokens import Ngram
from dnlg.utils.hashing import bucket, digest, is_sampled

Scores = dict[str, Any]  # numbers by name, then `intervals` and `signature`
Group = Sequence[Item]  # all the items of one key, in position order

MOST_UNITS, BUCKETS = 5000, 1000  # past so many rows, the bootstrap resamples hash buckets of them
LACKING = "lacking"  # among the units, but none: in how many texts each unsupported word is


@dataclass(frozen=True)
class Scorer:
    protocol: Protocol
    metrics: tuple[Metric, ...]
    rows: int  # in the whole corpus
    novelty: bool = False  # whether there is a tally of the training texts
    records: bool = False  # whether texts are checked against their records, which trees lack

    @property
    def signature(self) -> str:
        parts = [metric.signature for metric in self.metrics]
        if self.records:
            parts.append(f"{grounding.SIGNATURE},training" if self.novelty else grounding.SIGNATURE)
        return "|".join([self.protocol.signature, *parts, bootstrap.SIGNATURE])

    def tally(self, groups: Iterable[Group]) -> dict[str, Counter[Ngram]]:
        """The first pass: each weighted metric's n-grams under its name, and those of the best texts."""
        cases = [case for group in groups for case in self.protocol.cases(group)]
        tallies = tally_texts(row.best for case in cases for row in case.rows)
        for metric in (metric for metric in self.metrics if metric.weighted):
            total = tallies[metric.name] = Counter()
            for case in (case for case in cases if case.references):
                for ngram, times in metric.tally(case.references).items():
                    total[ngram] = total.get(ngram, 0) + times * len(case.rows)
        return tallies

    def survey(self, groups: Iterable[Group]) -> Counter[str]:
        """Also in the first pass: the references' share of the counts that `survey_of` takes."""
        pairs: Iterator[Pair] = (
            (item.record, item.reference) for g in groups for item in g if item.reference
        )
        return count_pairs(pairs, self.rows, references=True)

    def count(
        self, groups: Iterable[Group], tallies: Mapping[str, Frequencies], survey: Survey
    ) -> dict[str, Counter[str]]:
        """The second pass: the counts of each unit of the bootstrap, given the whole corpus's tallies."""
        units: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for group in groups:
            for case, names in self._named_cases(group):
                counted = self._count_case(case, names, tallies)
                for at, (counts, words) in enumerate(
                    grounding.count_case(case, survey) if self.records else ()
                ):
                    counted[at].update(counts)
                    units[LACKING].update(words)
                for name, counts in zip(names, counted, strict=True):
                    unit = name if self.rows <= MOST_UNITS else str(bucket(BUCKETS, name))
                    units[unit].update(counts)
                    if case.subset:
                        units[unit].update({f"{case.subset}/{key}": n for key, n in counts.items()})
        return units

    def report(
        self, units: Mapping[str, Mapping[str, int]], distinct: Mapping[str, int], totals: Mapping[str, int]
    ) -> Scores:
        """`distinct` is the number of entries in each tally, and `totals` their sum."""
        units = {name: counts for name, counts in units.items() if name != LACKING}
        scores, intervals = self.scores(_summed(units)), bootstrap.intervals(units, self.scores)
        return {
            **scores,
            **diversity_scores(distinct, totals),
            "intervals": {n: intervals[n] for n in scores if n in intervals and not n.endswith("_per_row")},
            "signature": self.signature,
        }

    def scores(self, counts: Mapping[str, int]) -> dict[str, float | int]:
        own, parts = self.protocol.scores(counts), list(self.protocol.split(counts))
        scores = {name: value for name, value in own.items() if name.startswith("bleu")}
        for metric in self.metrics:
            for suffix, part in parts:
                scores |= {name + suffix: value for name, value in metric.scores(part).items()}
        scores |= own
        if self.records:
            scores |= grounding.scores(counts)
        if self.novelty:
            written = own["rows"] - own["rows_without_text"]
            scores["novel"] = counts.get("novel", 0) / max(written, 1)
        return scores

    def _named_cases(self, group: Group) -> Iterator[tuple[Case, list[str]]]:
        """Name each row by its record and references, so that neither the order nor the system matters."""
        key, cases = digest(self.protocol.key(group[0].record)), list(self.protocol.cases(group))
        rows = sorted(
            (content, row.record, row.hypotheses, number, at)
            for number, case in enumerate(cases)
            for content in [digest(key, sorted(case.references), case.subset)]
            for at, row in enumerate(case.rows)
        )
        names = [[""] * len(case.rows) for case in cases]
        for rank, (content, _, _, number, at) in enumerate(rows):
            names[number][at] = digest(content, rank)
        return zip(cases, names, strict=True)

    def _count_case(
        self, case: Case, names: Sequence[str], tallies: Mapping[str, Frequencies]
    ) -> list[Counter[str]]:
        counts = list(self.protocol.count_case(case))
        for metric in self.metrics if case.references else ():
            share = metric.most_rows / self.rows if metric.most_rows else 1
            chosen = [at for at, name in enumerate(names) if share >= 1 or is_sampled(share, "sample", name)]
            if texts := list(dict.fromkeys(case.rows[at].best for at in chosen)):
                frequencies = tallies.get(metric.name, look_up_in({}))
                found = dict(zip(texts, metric.count(texts, case.references, frequencies), strict=True))
                for at in chosen:
                    counts[at].update(found[case.rows[at].best])
        if self.novelty:
            known = tallies[TRAINING]([whole(row.best) for row in case.rows])
            for row, times, own in zip(case.rows, known, counts, strict=True):
                own["novel"] = int(bool(row.best) and not times)
        return counts


def choose_metrics(protocol: Protocol, *, meteor: bool) -> tuple[Metric, ...]:
    """Raises UsageError if METEOR is wanted and cannot be run."""
    extra = [Meteor(protocol.meteor_style, jar=meteor_jar.jar_digest())] if meteor else []
    return (*protocol.metrics, *extra)


def _summed(units: Mapping[str, Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counts in units.values():
        total.update(counts)
    return total


def score(protocol: Protocol, items: Iterable[Item]) -> dict[str, float | int]:
    """The protocol's own scores, without the slower metrics and the intervals."""
    groups = group_by_key(protocol, items)
    scorer = Scorer(protocol, (), sum(map(len, groups)))
    return scorer.scores(_summed(scorer.count(groups, {}, Survey())))


def score_in_full(
    protocol: Protocol, items: Iterable[Item], *, meteor: bool = False, training: Iterable[str] | None = None
) -> Scores:
    """What `dnlg evaluate` gives, in one process. `training` holds the training set's texts."""
    groups = group_by_key(protocol, items)
    metrics = choose_metrics(protocol, meteor=meteor)
    scorer = Scorer(protocol, metrics, sum(map(len, groups)), training is not None, protocol.scores_records)
    tallies = scorer.tally(groups) | {TRAINING: Counter(map(whole, training or ()))}
    survey = survey_of(scorer.survey(groups)) if scorer.records else Survey()
    return scorer.report(
        scorer.count(groups, {name: look_up_in(tally) for name, tally in tallies.items()}, survey),
        {name: len(tally) for name, tally in tallies.items()},
        {name: tally.total() for name, tally in tallies.items()},
    )
