"""Scores the nearest-text baseline, and the rows whose shape is new."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks import corpora, runs
from benchmarks.bench import Bench
from benchmarks.nearest import nearest_texts
from benchmarks.runs import Figures, Model
from benchmarks.shapes import closed_fields, shape_of
from dnlg.metrics import Item, score
from dnlg.records import Record, Row
from dnlg_pipelines.evaluation.evaluate import choose_protocol

Texts = Mapping[Record, str]


def nearest(bench: Bench, corpus: str) -> Figures:
    return _evaluate(bench, "nearest", corpus, _nearest_texts(bench, corpus))


def best_only(bench: Bench, corpus: str) -> Figures:
    """The default run with one text a row, as the baseline has."""
    if corpora.conf_of(corpus).top == 1:
        return runs.own(bench, corpus)
    return _evaluate(bench, "best", corpus, _best_texts(bench, corpus))


def new_shapes(bench: Bench, corpus: str, baseline: bool) -> Figures:
    texts = _nearest_texts(bench, corpus) if baseline else _best_texts(bench, corpus)
    entries = bench.once(("new shapes", corpus), lambda: _of_new_shape(bench, corpus))
    with bench.slot():
        return score_entries(bench.work, corpus, entries, texts) if entries else {"rows": 0}


def score_entries(work: Path, corpus: str, entries: Sequence[Sequence[Row]], texts: Texts) -> Figures:
    """`dnlg evaluate` takes whole files, so for some of their rows its protocol is called here."""
    pieces = corpora.plan(work, corpora.references(corpus))
    protocol = choose_protocol(corpora.conf_of(corpus).protocol, pieces)
    items = [
        Item(
            row.record,
            row.text,
            (texts[row.record],) if row.record in texts else (),
            position,
            _category(row),
        )
        for position, entry in enumerate(entries)
        for row in entry
    ]
    return score(protocol, items)


def _category(row: Row) -> tuple[tuple[str, str | None], ...]:
    return tuple(pair for pair in row.kept if pair[0] == "category")


def _of_new_shape(bench: Bench, corpus: str) -> list[list[Row]]:
    with bench.slot():
        records = [row.record for row in corpora.usable(bench.work, corpora.training(corpus))]
        closed = closed_fields(records)
        known = {shape_of(record, closed) for record in set(records)}
        entries = corpora.entries(bench.work, corpora.references(corpus))
        return [entry for entry in entries if entry and shape_of(entry[0].record, closed) not in known]


def _nearest_texts(bench: Bench, corpus: str) -> Texts:
    def write() -> Texts:
        with bench.slot():
            training = corpora.usable(bench.work, corpora.training(corpus))
            records = [row.record for row in corpora.usable(bench.work, corpora.inputs(corpus))]
            texts = nearest_texts([(row.record, row.text or "") for row in training], records)
            return dict(zip(records, texts, strict=True))

    return bench.once(("nearest", corpus), write)


def _best_texts(bench: Bench, corpus: str) -> Texts:
    runs.own(bench, corpus)
    folder = bench.work / runs.out_of(Model((corpus,)), corpus) / "texts"
    written = pq.read_table(folder, columns=["source", "row", "text"]).to_pylist()
    texts = {(str(bench.work / each["source"]), each["row"]): each["text"] for each in written}
    rows = corpora.usable(bench.work, corpora.inputs(corpus))
    return {row.record: texts[row.source, row.row] for row in rows if (row.source, row.row) in texts}


def _evaluate(bench: Bench, name: str, corpus: str, texts: Texts) -> Figures:
    entries = corpora.entries(bench.work, corpora.references(corpus))
    lines = [texts.get(entry[0].record, "") if entry else "" for entry in entries]
    return runs.score_texts(bench, name, corpus, lines)
