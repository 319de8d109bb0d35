"""Training, generating and scoring with `dnlg run`, and the figures that each leaves."""

import json
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import train_stanza
from benchmarks.bench import Bench
from benchmarks.corpora import LENDERS, conf_file, conf_of

Figures = dict[str, Any]


@dataclass(frozen=True)
class Model:
    """What it is trained on, and how. Tables that ask for the same one share it."""

    corpora: tuple[str, ...]
    method: str = "fragments"
    parser: str = "spacy"
    support: str = "common"  # as in conf/, since the references say more than their records

    @property
    def name(self) -> str:
        unusual = [
            each
            for each in (self.method, self.parser, self.support)
            if each not in ("fragments", "spacy", "common")
        ]
        return "-".join(["+".join(self.corpora), *unusual])


def own(bench: Bench, corpus: str, support: str = "common") -> Figures:
    """The run of the corpus's file in conf/."""
    return score(bench, _own_model(corpus, support), corpus)


def _own_model(corpus: str, support: str) -> Model:
    return Model((LENDERS.get(corpus, corpus),), support=support)


def score(bench: Bench, model: Model, corpus: str, beam: int | None = None) -> Figures:
    """Every score of a model on a corpus's test set."""
    trained = train(bench, model)
    out = out_of(model, corpus, beam)
    keys: dict[str, object] = {"model": f"models/{model.name}", "out": out, "beam": beam}
    keys |= dict.fromkeys(("data", "texts", "dev", "dev_texts"))
    if model == _own_model(corpus, model.support) and not beam:  # only their tables show these costly metrics
        conf = conf_of(corpus)
        keys |= {"training": unpacked(bench, conf.data), "training_texts": list(conf.texts)}
        keys["meteor"] = bench.meteor and model.support == "common"
    return figures(json.loads(run(bench, out, corpus, keys)), trained, manifest(bench, out))


def figures(scores: Figures, trained: Figures, written: Figures) -> Figures:
    """The scores, with what the model's and the output's manifests add."""
    seconds = sum(written["timings"].values())
    return {
        **scores,
        "fallback": 100 * written["statuses"]["fallback"] / max(written["counts"]["written"], 1),
        "rejected": written["counts"]["rejected"],
        "train_seconds": sum(trained["timings"].values()),
        "generate_seconds": seconds,
        "rows_per_second": written["counts"]["read"] / seconds,
        "model": trained["digest"],
    }


def train(bench: Bench, model: Model) -> Figures:
    """Returns the model's manifest."""
    confs = [conf_of(corpus) for corpus in model.corpora]
    folder = f"models/{model.name}"
    keys: dict[str, object] = {"model": folder, "method": model.method, "parser": model.parser}
    keys |= {"support": model.support, "data": unpacked(bench, confs[0].data)}
    keys |= dict.fromkeys(("input", "references", "reference_texts"))
    if len(confs) > 1:
        keys["format"] = None
        for key in "data", "texts", "dev", "dev_texts":
            keys[key] = [name for conf in confs for name in getattr(conf, key)]
    if model.parser == "stanza":
        stanza(bench)
        keys["parser_model"] = "stanza"
    if model != Model(model.corpora[:1]):
        # The default models go first, so that their times include the parsing, which the others then reuse.
        for corpus in model.corpora:
            train(bench, Model((corpus,)))
    run(bench, folder, model.corpora[0], keys)
    return manifest(bench, folder)


def unpacked(bench: Bench, names: Sequence[str]) -> list[str]:
    """A folder that is there only as `NAME.tar.gz` is unpacked, but not among the corpora."""

    def unpack(name: str) -> str:
        archive, folder = bench.work / f"{name}.tar.gz", Path("unpacked", name)
        if (bench.work / name).exists() or not archive.is_file():
            return name
        with tarfile.open(archive) as packed:
            packed.extractall(bench.work / folder, filter="data")
        return str(folder)

    return [bench.once(("unpack", name), partial(unpack, name)) for name in names]


def stanza(bench: Bench, treebank: str = "treebanks/en_ewt", folder: str = "stanza", *flags: str) -> Figures:
    """Train the parser, unless that has been done. Its report is written last."""
    report = bench.work / folder / train_stanza.REPORT
    if not report.exists():
        bench.python(folder, "-P", train_stanza.__file__, treebank, folder, *flags)
    return json.loads(report.read_text())


def score_texts(bench: Bench, name: str, corpus: str, texts: list[str]) -> Figures:
    """Score one text for each record of the references."""
    path, conf = Path("out", corpus, f"{name}.txt"), conf_of(corpus)
    (bench.work / path).parent.mkdir(parents=True, exist_ok=True)
    (bench.work / path).write_text("".join(f"{' '.join(text.split())}\n" for text in texts), "utf-8")
    flags = [
        *(f"--references={each}" for each in conf.references),
        *(f"--texts={each}" for each in conf.reference_texts),
        *(f"--{key}={value}" for key in ("protocol", "format") if (value := getattr(conf, key))),
    ]
    return json.loads(bench.dnlg(str(path.with_suffix("")), "evaluate", path, *flags, "--json"))


def out_of(model: Model, corpus: str, beam: int | None = None) -> str:
    return f"out/{corpus}/{model.name}" + (f"-beam-{beam}" if beam else "")


def run(bench: Bench, name: str, conf: str, keys: Mapping[str, object]) -> str:
    changes = [f"--set={key}={_written(value)}" for key, value in keys.items()]
    return bench.dnlg(name, "run", conf_file(conf), *changes, "--json")


def manifest(bench: Bench, folder: str) -> Figures:
    return json.loads((bench.work / folder / "manifest.json").read_text("utf-8"))


def _written(value: object) -> str:
    """Nothing after the `=` clears a key."""
    return "" if not value else json.dumps(value) if isinstance(value, list) else str(value)
