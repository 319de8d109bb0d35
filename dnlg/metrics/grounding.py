"""The scores `unsupported` and `coverage`, which every protocol gives for records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from dnlg.metrics.coverage import values_of
from dnlg.metrics.items import Case
from dnlg.metrics.protocol import percent
from dnlg.metrics.survey import Survey
from dnlg.metrics.unsupported import KINDS, unsupported
from dnlg.records import Record

SIGNATURE = "grounding:1"

_TEXTS, _REFERENCES = "", "_references"


def count_case(case: Case, survey: Survey) -> Iterator[tuple[Counter[str], set[str]]]:
    """For each row its counts, and the words that its record lacks."""
    of_references: dict[Record, Counter[str]] = {}
    for row in case.rows:
        if row.record not in of_references:
            of_references[row.record] = _count(row.record, case.references, survey, _REFERENCES)[0]
        counts, words = _count(row.record, [row.best], survey, _TEXTS)
        yield counts + of_references[row.record], words


def _count(record: Record, texts: Sequence[str], survey: Survey, of: str) -> tuple[Counter[str], set[str]]:
    values = [value for value in values_of(record) if value.field in survey.usual]
    counts: Counter[str] = Counter()
    words = set()
    for text in texts:
        claims = unsupported(record, text, survey)
        words |= {claim.words for claim in claims}
        counts.update({f"unsupported_{claim.kind}s{of}" for claim in claims})
        counts[f"checked{of}"] += bool(text)
        counts[f"unsupported{of}"] += bool(claims)
        counts[f"usual{of}"] += len(values)
        counts[f"covered{of}"] += sum(value.is_said(text) for value in values)
    return counts, words


def scores(counted: Mapping[str, int]) -> dict[str, float | int]:
    """With no value that the references usually give, none is left out."""
    counts = Counter(counted)
    found: dict[str, float | int] = {}
    for of in _TEXTS, _REFERENCES:
        found[f"unsupported{of}"] = percent(counts[f"unsupported{of}"], counts[f"checked{of}"])
        for name in (f"unsupported_{kind}s" for kind in KINDS if of == _TEXTS):
            found[name] = percent(counts[name], counts["checked"])
    for of in _TEXTS, _REFERENCES:
        usual = counts[f"usual{of}"]
        found[f"coverage{of}"] = percent(counts[f"covered{of}"], usual) if usual else 100.0
    return found
