"""The tables of the data-to-text generator. One that compares corpora has rows only if all are chosen."""

from collections.abc import Sequence
from functools import partial

from benchmarks import baselines, runs
from benchmarks.bench import Bench
from benchmarks.runs import Model
from benchmarks.tables import Cell, Column, Table
from dnlg.data_to_text.candidates import BEAM

WIDTHS = (1, 5, 10, 15, 20)
PAIRS = (("hotel", "restaurant"), ("tv", "laptop"))
POOLS = (*PAIRS, ("atis", "weathergov", "robocup"))

_BLEU, _ERR, _FALLBACK, _SECONDS = "{bleu:.2f}", "{err:.2f}%", "{fallback:.1f}%", "{train_seconds:.0f} s"
_UNSUPPORTED, _COVERAGE = "{unsupported:.1f}%", "{coverage:.1f}%"


def scores(bench: Bench, corpora: Sequence[str]) -> Table:
    columns = (
        Column("Rows", "{rows:,}"),
        Column("BLEU", _BLEU),
        Column("95% interval", "{intervals[bleu][0]:.2f} to {intervals[bleu][1]:.2f}"),
        Column("Seen", "{bleu_seen:.2f}"),
        Column("Unseen", "{bleu_unseen:.2f}"),
        Column("BLEUc", "{bleuc:.2f}"),
        Column("NIST", "{nist:.2f}"),
        Column("METEOR", "{meteor:.3f}"),
        Column("ROUGE-L", "{rouge_l:.3f}"),
        Column("CIDEr", "{cider:.2f}"),
        Column("TER", "{ter:.3f}"),
        Column("Facts wrong", _ERR),
        Column("Unsupported", _UNSUPPORTED),
        Column("Coverage", _COVERAGE),
        Column("`fallback`", _FALLBACK),
        Column("Distinct bigrams", "{distinct_2:.1%}"),
        Column("New texts", "{novel:.1%}"),
        Column("Train", _SECONDS),
        Column("Generate", "{generate_seconds:.0f} s"),
    )
    note = (
        f"`--support common` and spaCy. Times are those of the first run, with `--workers {bench.workers}`."
    )
    return Table("Scores", note, "Corpus", _own(bench, corpora, ""), columns)


def support(bench: Bench, corpora: Sequence[str]) -> Table:
    parts = ("common", "strict")
    cells = [
        Cell(corpus, part, partial(runs.own, bench, corpus, part)) for corpus in corpora for part in parts
    ]
    columns = [
        column
        for part in parts
        for column in (
            Column(f"`{part}`: BLEU", _BLEU, part),
            Column("Seen", "{bleu_seen:.2f}", part),
            Column("Unseen", "{bleu_unseen:.2f}", part),
            Column("Facts wrong", _ERR, part),
            Column("Unsupported", _UNSUPPORTED, part),
            Column("Coverage", _COVERAGE, part),
        )
    ]
    return Table(
        "Support", "With `--support common`, and with the default, `strict`.", "Corpus", cells, columns
    )


def metrics(bench: Bench, corpora: Sequence[str]) -> Table:
    return Table("Every metric", "The same runs as the scores.", "Key", _own(bench, corpora, ""))


def beams(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(corpus, str(width), partial(runs.score, bench, Model((corpus,)), corpus, beam))
        for corpus in corpora
        for width in WIDTHS
        for beam in [None if width == BEAM else width]
    ]
    columns = [Column(str(width), _BLEU, str(width)) for width in WIDTHS]
    return Table("Beam widths", "BLEU of one model at each `--beam`.", "Corpus", cells, columns)


def pooled(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(f"{corpus}, of {' + '.join(pool)}", part, partial(runs.score, bench, Model(members), corpus))
        for pool in POOLS
        if set(pool) <= set(corpora)
        for corpus in pool
        for part, members in (("own", (corpus,)), ("pooled", pool))
    ]
    columns = (
        Column("Own model's BLEU", _BLEU, "own"),
        Column("Pooled model's BLEU", _BLEU, "pooled"),
        Column("Its facts wrong", _ERR, "pooled"),
        Column("Its `fallback`", _FALLBACK, "pooled"),
    )
    return Table(
        "Pooled domains", "One model from several corpora, scored on each.", "Corpus", cells, columns
    )


def unseen(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(f"{target}, trained on {source}", "", partial(runs.score, bench, Model((source,)), target))
        for pair in PAIRS
        if set(pair) <= set(corpora)
        for source, target in (pair, pair[::-1])
    ]
    columns = Column("BLEU", _BLEU), Column("ERR", _ERR), Column("`fallback`", _FALLBACK)
    note = "Five texts a row, as in the paper. Unlike there, every fact must still be said."
    return Table("Unseen domains", note, "Corpus", cells, columns)


def paper(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(corpus, "paper", partial(runs.score, bench, Model((corpus,), method="paper"), corpus))
        for corpus in corpora
    ]
    columns = (
        *_quality("dnlg", "own"),
        *_quality("Paper", "paper"),
        Column("Its rows a second", "{rows_per_second:.0f}", "paper"),
    )
    cells = _own(bench, corpora, "own") + cells
    return Table("The paper's method alone", "Trained with `--method paper`.", "Corpus", cells, columns)


def nearest(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(corpus, part, partial(measure, bench, corpus))
        for corpus in corpora
        for part, measure in (("own", baselines.best_only), ("nearest", baselines.nearest))
    ]
    note = "The most typical of the eight nearest training texts, with the values swapped. One text a row."
    columns = *_quality("dnlg", "own"), *_quality("Nearest", "nearest")
    return Table("The nearest training text", note, "Corpus", cells, columns)


def shapes(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(corpus, part, partial(baselines.new_shapes, bench, corpus, part == "nearest"))
        for corpus in corpora
        for part in ("own", "nearest")
    ]
    note = "Only the test rows whose shape is not in the training set. One text a row."
    columns = Column("Rows", "{rows:,}", "nearest"), *_quality("dnlg", "own"), *_quality("Nearest", "nearest")
    return Table("New shapes", note, "Corpus", cells, columns)


def parsers(bench: Bench, corpora: Sequence[str]) -> Table:
    cells = [
        Cell(corpus, parser, partial(runs.score, bench, Model((corpus,), parser=parser), corpus))
        for corpus in ("restaurant", "webnlg" if "webnlg" in corpora else "tv")
        if corpus in corpora
        for parser in ("spacy", "stanza")
    ]
    columns = [
        column
        for name, part in (("spaCy", "spacy"), ("Stanza", "stanza"))
        for column in (*_quality(name, part), Column("Train", _SECONDS, part))
    ]
    return Table("Parsers", "Stanza's model is trained on UD English EWT.", "Corpus", cells, columns)


def stanza(bench: Bench) -> Table:
    columns = (
        *(Column(name.upper(), f"{{{name}:.2f}}") for name in ("upos", "uas", "las")),
        Column("Time", "{seconds:,.0f} s"),
        Column("CPU time", "{cpu_seconds:,.0f} s"),
    )
    cells = [Cell("English EWT", "", partial(runs.stanza, bench))]
    return Table("The trained Stanza model", "From gold tokens, on one core.", "Test set", cells, columns)


def _own(bench: Bench, corpora: Sequence[str], part: str) -> list[Cell]:
    return [Cell(corpus, part, partial(runs.own, bench, corpus)) for corpus in corpora]


def _quality(name: str, part: str) -> tuple[Column, Column]:
    return Column(f"{name}: BLEU", _BLEU, part), Column("Facts wrong", _ERR, part)
