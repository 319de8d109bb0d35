"""The jobs that are measured, with the data and models that they need."""

import json
import shutil
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from benchmarks.speed.inputs import PEOPLE
from benchmarks.speed.lab import ROOT, Figures, Lab
from dnlg.utils.hashing import digest

DNLG = ("-m", "dnlg_jobs")
GROWTH = 10
JACKETS_LEARNED = 2_000
_SMALL = {"e2e": 1_100, "ewt": 200}  # rows; enough for every stage of training to run


def restaurants(lab: Lab, millions: int) -> Path:
    count = lab.sized(millions * 1_000_000)
    return _data(lab, f"restaurants-{millions}m.parquet", "inputs.restaurants", lab.work, count)


def restaurants_csv(lab: Lab, millions: int) -> Path:
    return _data(lab, f"restaurants-{millions}m.csv", "inputs.as_csv", restaurants(lab, millions))


def jackets(lab: Lab, thousands: int) -> Path:
    return _data(lab, f"jackets-{thousands}k.parquet", "inputs.jackets", lab.sized(thousands * 1_000))


def input_of(lab: Lab, model: str) -> Path:
    match model:
        case "e2e":
            return restaurants(lab, 1)
        case "laptop":
            return _data(lab, "laptops.parquet", "inputs.laptops", lab.work, lab.scale)
        case "people":
            return _data(lab, "people.parquet", "inputs.people", lab.work, lab.sized(100_000))
        case "webnlg":
            return _data(lab, "graphs.parquet", "inputs.graphs", lab.work, lab.sized(100_000))
        case "weathergov":
            return _data(lab, "forecasts.parquet", "inputs.forecasts", lab.work, lab.sized(3_000))
        case "ewt":
            return _data(lab, "deep-trees.parquet", "inputs.deep_trees", lab.work, lab.scale)
    return jackets(lab, 100)


def grown(lab: Lab, corpus: str, times: int) -> Path:
    name = f"{corpus}-{times}x.{'csv' if corpus == 'e2e' else 'conllu'}"
    return _data(lab, name, f"growing.{corpus}", lab.work, lab.scale, times)


def _data(lab: Lab, name: str, maker: str, *arguments: object) -> Path:
    """Made in another process, since a child's peak memory starts from its parent's."""
    return lab.made(f"data/{name}", lambda out: lab.call(maker, out, *arguments))


def _training(lab: Lab, corpus: str, times: int) -> list[object]:
    """The arguments of `dnlg` that train on a corpus, as its file in conf/ does."""
    if corpus in ("e2e", "ewt"):
        return ["train", grown(lab, corpus, times), *(["--scheme=sr19"] if corpus == "ewt" else [])]
    if corpus.startswith("wide"):
        count, fields = lab.sized(JACKETS_LEARNED, 300), 30 if corpus == "wide30" else 20
        return ["train", _data(lab, f"{corpus}-corpus.parquet", "inputs.jacket_corpus", count, fields)]
    if corpus == "people":
        return ["train", f"{PEOPLE}/train.*"]
    conf = ROOT / "conf" / f"{'rnnlg-' * (corpus == 'laptop')}{corpus}.yaml"
    limit = [f"--set=limit={lab.sized(10_000, 100)}"] if lab.scale < 1 else []
    return ["run", conf, "--set=input=", "--set=references=", "--set=reference_texts=", *limit]


def train(
    lab: Lab, name: str, corpus: str, times: int = 1, engine: str = "local", workers: int = 1
) -> Figures:
    """The whole command, with an empty cache. Its model is kept for generation if there is none yet."""
    arguments = _training(lab, corpus, times)
    if corpus in _SMALL:  # the others are trained only for their models
        _warm(lab, f"train-{corpus}", lambda: train_a_little(lab, corpus))
    with lab.scratch(name) as scratch:
        trained, kept = scratch / "model", lab.work / "models" / corpus
        flag = "--model" if arguments[0] == "train" else "--set=model"
        cost = _dnlg(lab, name, [*arguments, f"{flag}={trained}"], scratch, engine, workers)
        sizes = {path.name: path.stat().st_size / 1e6 for path in trained.glob("training_rows*")}
        size = sum(path.stat().st_size for path in trained.rglob("*") if path.is_file()) / 1e6
        if times == 1 and not kept.exists():
            kept.parent.mkdir(exist_ok=True)
            shutil.move(trained, kept)
    return cost | {"model_mb": size, "training_rows_mb": sum(sizes.values())}


def train_a_little(lab: Lab, corpus: str) -> Figures:
    with lab.scratch(name := f"warm-train-{corpus}-core-{lab.cores[0]}") as scratch:
        arguments = [*_training(lab, corpus, 1), f"--limit={_SMALL[corpus]}", f"--model={scratch / 'model'}"]
        return _dnlg(lab, name, arguments, scratch)


def model(lab: Lab, corpus: str) -> Path:
    """Whatever model is at its path, or else that of the timed training."""
    folder, name = lab.work / "models" / corpus, f"train-{corpus}"
    if not folder.exists():
        lab.forget(name)
        lab.result(name, lambda: train(lab, name, corpus))
    return folder


def warm_model(lab: Lab, corpus: str) -> Path:
    folder = model(lab, corpus)
    _warm(lab, f"generate-{corpus}", lambda: generate_a_little(lab, corpus))
    return folder


def generate_a_little(lab: Lab, corpus: str) -> Figures:
    return lab.call("probes.warm_up", model(lab, corpus), input_of(lab, corpus))


def generate(
    lab: Lab,
    name: str,
    rows: Path,
    millions: int,
    engine: str = "local",
    workers: int = 1,
    again: bool = False,
) -> Figures:
    """The whole command on E2E rows, with an empty cache. `again`, it also keeps them all with --previous."""
    folder, count = warm_model(lab, "e2e"), lab.sized(millions * 1_000_000)
    with lab.scratch(name) as scratch:
        arguments = ["generate", rows, "--model", folder, "--out", scratch / "out"]
        _warm(
            lab, "command", lambda: _dnlg(lab, f"warm-{name}", [*arguments, "--limit=100"], scratch / "warm")
        )

        def run(log: str, *more: object) -> Figures:
            cost = _dnlg(lab, log, [*arguments, *more], scratch, engine, workers)
            shutil.rmtree(scratch / "cache")
            return lab.call("probes.check_output", scratch / "out" / "texts", count) | cost

        first = run(name)
        return first | {"again": run(f"{name}-again", "--previous", scratch / "out")} if again else first


def retrain(lab: Lab, name: str) -> Figures:
    """On all of E2E, after a first run on 99% of it."""
    whole, workers = grown(lab, "e2e", 1), 2
    fewer = _data(lab, "e2e-fewer.csv", "growing.e2e_but", whole, 0.01)
    _warm(lab, "train-e2e", lambda: train_a_little(lab, "e2e"))
    with lab.scratch(name) as scratch:

        def run(log: str, corpus: Path) -> Figures:
            arguments = [
                "train",
                shutil.copyfile(corpus, scratch / "corpus.csv"),
                "--model",
                scratch / "model",
            ]
            return _dnlg(lab, log, arguments, scratch, workers=workers)

        return run(name, fewer) | {"again": run(f"{name}-again", whole)}


def _dnlg(
    lab: Lab, log: str, arguments: Sequence[object], scratch: Path, engine: str = "local", workers: int = 1
) -> Figures:
    where = [f"--cache={scratch / 'cache'}", f"--engine={engine}", f"--workers={workers}"]
    where += ["--", "--direct_running_mode=multi_processing"] if engine == "beam" and workers > 1 else []
    cost, printed = lab.run(log, ["-m", "benchmarks.speed.watched", *arguments, *where], workers)
    return cost | dict(json.loads(printed.splitlines()[-1]))


def _warm(lab: Lab, name: str, job: Callable[[], Figures]) -> None:
    """Run a small job first, once for each state of the source, to fill numba's cache and Python's."""
    specs = map(find_spec, ("dnlg", "dnlg_pipelines", "dnlg_jobs"))
    files = [
        path for spec in specs if spec and spec.origin for path in Path(spec.origin).parent.rglob("*.py")
    ]
    state = digest(sorted((str(path), path.stat().st_mtime_ns) for path in files))
    lab.made(f"warm/{name}-{state}", lambda mark: mark.write_text(str(job())))
