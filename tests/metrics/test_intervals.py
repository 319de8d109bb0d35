"""The intervals against a direct bootstrap, which scores each resample of the rows afresh."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from dnlg.metrics import Item, open_protocol, score, score_in_full, scorer
from dnlg.records import Fact, Record

SR = open_protocol("sr", Path())


def corpus(rows, records):
    draw = random.Random(0)
    items = []
    for at in range(rows):
        reference, skill = draw.choices("abcdefghijklmnop", k=draw.randint(4, 8)), draw.random() ** 0.5
        text = " ".join(word if draw.random() < skill else "x" for word in reference)
        items.append(Item(Record((Fact("name", str(at % records)),)), " ".join(reference), (text,), at))
    return items


ITEMS = corpus(200, records=3)  # so few records that resampling them in place of rows would show


@cache
def direct():
    draw = random.Random(1)
    rows = [counts for case in SR.cases(ITEMS) for counts in SR.count_case(case)]
    found = [SR.scores(sum(draw.choices(rows, k=len(rows)), Counter())) for _ in range(400)]
    return {name: np.percentile([each[name] for each in found], [2.5, 97.5]) for name in ("bleu", "exact")}


@pytest.mark.parametrize("buckets", [None, 100])
@pytest.mark.parametrize("name", ["bleu", "exact"])
def test_the_width_is_a_direct_bootstraps(monkeypatch, buckets, name):
    if buckets:
        monkeypatch.setattr(scorer, "MOST_UNITS", 0)
        monkeypatch.setattr(scorer, "BUCKETS", buckets)
    (low, high), expected = score_in_full(SR, ITEMS)["intervals"][name], direct()[name]
    assert low < score(SR, ITEMS)[name] < high
    assert high - low == pytest.approx(expected[1] - expected[0], rel=0.15)


@pytest.mark.parametrize(
    ("name", "metrics"),
    [
        ("e2e", "bleu nist rouge_l cider err err_exact"),
        ("plain", "bleu nist rouge_l cider ter"),
        ("sr", "bleu nist exact"),
        ("weathergov", "bleu bleuc err err_references"),
    ],
)
def test_every_metric_has_one_whatever_the_order_of_rows(name, metrics):
    protocol, items = open_protocol(name, Path()), corpus(40, records=40) * 2
    ordered, shuffled = (
        score_in_full(protocol, [replace(item, position=at) for at, item in enumerate(each)])
        for each in (items, random.Random(2).sample(items, len(items)))
    )
    grounding = [name for name in ordered if name.startswith(("unsupported", "coverage"))]
    assert len(grounding) == (7 if protocol.scores_records else 0)
    assert list(ordered["intervals"]) == metrics.split() + grounding
    assert ordered == shuffled
    assert (
        score(protocol, [replace(item, position=at) for at, item in enumerate(items)]).items()
        <= ordered.items()
    )
