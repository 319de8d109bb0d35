"""Data to text in Czech and German, each with a parser and an inflector that are trained on a treebank."""

import gzip
import json
from dataclasses import dataclass
from functools import partial

from benchmarks import runs, train_stanza
from benchmarks.bench import Bench, RunError
from benchmarks.runs import Figures
from benchmarks.tables import Cell, Column, Table

_STEPS = "0.25"  # the treebanks are small
_STRIDE = 20  # of this many sentences, the first is for dev and the second for test


@dataclass(frozen=True)
class Corpus:
    title: str
    lang: str
    treebank: str
    train: str
    references: str
    protocol: str
    dev: str = ""


CORPORA = (
    Corpus(
        "Czech restaurants, test",
        "cs",
        "cs_mixed",
        "cs_restaurant/train.json*",
        "cs_restaurant/test.json*",
        "cs-restaurant",
        "cs_restaurant/devel.json*",
    ),
    Corpus("German WebNLG, dev", "de", "de_gsd", "webnlg-de/train", "webnlg-de/dev", "plain-lc"),
)


def languages(bench: Bench) -> Table:
    columns = (
        Column("Records", "{rows:,}"),
        Column("BLEU", "{bleu:.2f}"),
        Column("With a wrong name or number", "{wrong_texts:,}"),
        Column("Lacking one", "{incomplete_texts:,}"),
        Column("`fallback`", "{fallback:.1f}%"),
        Column("Rejected", "{rejected:,}"),
        Column("Parser's LAS", "{las:.1f}"),
        Column("Train", "{train_seconds:.0f} s"),
    )
    cells = [Cell(corpus.title, "", partial(score, bench, corpus)) for corpus in CORPORA]
    note = "Lower-cased sacreBLEU: a record counts once, against all its texts."
    return Table("Other languages", note, "Corpus", cells, columns)


def parser_and_morphology(bench: Bench, lang: str, name: str) -> tuple[list[str], Figures]:
    """Train both on a treebank. Returns the flags that use them, and the parser's scores."""
    treebank, parser, deep = (f"languages/{lang}/{each}" for each in ("treebank", "stanza", "deep"))
    _split(bench, name, treebank)
    report = runs.stanza(bench, treebank, parser, "--lang", lang, "--steps", _STEPS)
    bench.dnlg(deep, "train", f"{treebank}/train.conllu.gz", "--model", deep, "--lang", lang)
    paths = "--parser-model", str(bench.work / parser), "--morphology", str(bench.work / deep)
    return ["--lang", lang, "--parser", "stanza", *paths], report


def score(bench: Bench, corpus: Corpus) -> Figures:
    model, out = f"languages/{corpus.lang}/model", f"languages/{corpus.lang}/out"
    names = (f"corpora/{name}" for name in (corpus.train, corpus.references, corpus.dev) if name)
    train, references, *dev = runs.unpacked(bench, list(names))
    flags, report = parser_and_morphology(bench, corpus.lang, corpus.treebank)
    flags += ["--support", "common", *(f"--dev={path}" for path in dev)]
    bench.dnlg(model, "train", train, "--model", model, *flags)
    bench.dnlg(out, "generate", references, "--model", model, "--out", out)
    scoring = "--references", references, "--protocol", corpus.protocol, "--json"
    scores = json.loads(bench.dnlg(f"{out}-scores", "evaluate", out, *scoring))
    return runs.figures(scores, runs.manifest(bench, model), runs.manifest(bench, out)) | {
        "las": report["las"]
    }


def _split(bench: Bench, treebank: str, folder: str) -> None:
    """Some treebanks come with no training part, so all the sentences are pooled and dealt by position."""
    files = sorted((bench.work / "treebanks" / treebank).glob("*.conllu.gz"))
    if not files:
        raise RunError(f"treebanks/{treebank} has no *.conllu.gz")
    splits: dict[str, list[str]] = {"dev": [], "test": [], "train": []}
    sentences = (sentence for file in files for sentence in train_stanza.sentences_in(file))
    for position, sentence in enumerate(sentences):
        splits[{0: "dev", 1: "test"}.get(position % _STRIDE, "train")].append(f"{sentence}\n\n")
    (bench.work / folder).mkdir(parents=True, exist_ok=True)
    for name, dealt in splits.items():
        packed = gzip.compress("".join(dealt).encode(), mtime=0)
        (bench.work / folder / f"{name}.conllu.gz").write_bytes(packed)
