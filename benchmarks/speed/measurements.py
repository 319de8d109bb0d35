"""Every measurement by its name, in the order in which a whole run takes them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.bench import RunError
from benchmarks.speed import jobs
from benchmarks.speed.lab import Figures, Lab

Measure = Callable[[Lab, str], Figures]  # takes its own name

SEARCHED_FIELDS = (5, 10, 20, 30)
LOADED = ("e2e", "laptop", "wide", "ewt", "webnlg", "weathergov")
ENGINES = ("local", "beam", "spark")
LARGE = 20  # millions of rows
_REPEATS, _SHORT = 5, 20  # of what takes under so many seconds
_T5_ROWS = 128
_UNTIMED = 8  # rows, beside T5, whose first batch is not timed either
_CEILING_SECONDS = 15


def _table(lab: Lab, _: str, corpus: str, untimed: int = 0, **options: object) -> Figures:
    arguments = jobs.warm_model(lab, corpus), jobs.input_of(lab, corpus)
    return _typical(lab, "probes.generate_table", *arguments, options, untimed)


def _typical(lab: Lab, function: str, *arguments: object) -> Figures:
    """A machine's speed wanders, and so a short measurement is taken several times."""
    runs = [lab.call(function, *arguments)]
    runs += [lab.call(function, *arguments) for _ in range(_REPEATS - 1) if runs[0]["seconds"] < _SHORT]
    return _middle(runs)


def _reviewed(lab: Lab, name: str) -> Figures:
    arguments = jobs.warm_model(lab, "e2e"), jobs.input_of(lab, "e2e")
    with lab.scratch(name) as scratch:
        lab.call("probes.review", *arguments, scratch / "wording.yaml")
        return _table(lab, name, "e2e", wording=str(scratch / "wording.yaml"), approved_only=True)


def _command(lab: Lab, name: str) -> Figures:
    return jobs.generate(lab, name, jobs.restaurants(lab, 5), 5)


def _csv(lab: Lab, name: str, millions: int, **how: Any) -> Figures:
    return jobs.generate(lab, name, jobs.restaurants_csv(lab, millions), millions, **how)


def _wide(lab: Lab, name: str) -> Figures:
    return lab.call("probes.count_shapes", jobs.input_of(lab, "wide")) | _table(lab, name, "wide")


def _template(lab: Lab, _: str, corpus: str) -> Figures:
    return _typical(lab, "peers.template_over_table", jobs.input_of(lab, corpus), corpus == "e2e")


def _template_script(lab: Lab, name: str) -> Figures:
    rows = jobs.restaurants(lab, 5)
    with lab.scratch(name) as scratch:
        cost = lab.call("peers.template_script", rows, scratch / "texts.parquet")
        return cost | {"rows": lab.sized(5_000_000)}


def _arrow(lab: Lab, name: str) -> Figures:
    with lab.scratch(name) as scratch:
        return lab.call("peers.arrow_limit", jobs.restaurants(lab, 1), scratch / "texts.parquet")


def _t5(lab: Lab, _: str) -> Figures:
    """On the laptops' records for every line: longer inputs would only slow it."""
    return _typical(lab, "t5.rate", jobs.input_of(lab, "laptop"), lab.sized(_T5_ROWS, 8))


def _spacy(lab: Lab, _: str) -> Figures:
    return lab.call("peers.parse_alone", jobs.grown(lab, "e2e", 1))


def _search(lab: Lab, _: str) -> Figures:
    return lab.call("probes.search_times", jobs.warm_model(lab, "wide30"), SEARCHED_FIELDS)


def _load(lab: Lab, _: str, corpus: str) -> Figures:
    folder = jobs.model(lab, corpus)
    return _middle(lab.call("loading.load", folder) for _ in range(_REPEATS))


def _help(lab: Lab, name: str) -> Figures:
    return _middle(lab.run(name, [*jobs.DNLG, "--help"])[0] for _ in range(_REPEATS))


def _middle(runs: Iterable[Figures]) -> Figures:
    ordered = sorted(runs, key=lambda run: run["seconds"])
    return ordered[len(ordered) // 2]


def _compile(lab: Lab, name: str) -> Figures:
    """How much longer a small job takes the first time, when numba's cache is empty."""
    for corpus in "e2e", "ewt":
        jobs.warm_model(lab, corpus)
    small = {
        "fields": (jobs.generate_a_little, "e2e"),
        "trees": (jobs.generate_a_little, "ewt"),
        "tree_training": (jobs.train_a_little, "ewt"),
    }
    figures = {}
    for kind, (job, corpus) in small.items():
        with lab.scratch(name) as cache:
            fresh = replace(lab, environment={"NUMBA_CACHE_DIR": str(cache)})
            figures[kind] = job(fresh, corpus)["seconds"] - job(fresh, corpus)["seconds"]
    return figures


def _ceiling(lab: Lab, _: str) -> Figures:
    """What two processes that share nothing write together, against one alone."""
    if len(lab.cores) < 2:
        raise RunError("it needs 2 cores")
    arguments = lab.sized(_CEILING_SECONDS), jobs.warm_model(lab, "e2e"), jobs.input_of(lab, "e2e")

    def rate(core: int) -> float:
        run = replace(lab, cores=(core,)).call("probes.rows_in", *arguments)
        return run["rows"] / run["seconds"]

    alone = rate(lab.cores[0])
    with ThreadPoolExecutor(2) as pool:
        return {"gain": sum(pool.map(rate, lab.cores[:2])) / alone}


ONE_CORE: dict[str, Measure] = {
    "help": _help,
    "train-e2e": partial(jobs.train, corpus="e2e"),
    "spacy": _spacy,
    "table": partial(_table, corpus="e2e"),
    "wording": _reviewed,
    "ban": partial(_table, corpus="e2e", ban=["located"]),
    "explain": partial(_table, corpus="e2e", explain=True),
    "max-chars": partial(_table, corpus="e2e", max_chars=160),
    "template": partial(_template, corpus="e2e"),
    "arrow": _arrow,
    "wide": _wide,
    "wide-template": partial(_template, corpus="wide"),
    "people": partial(_table, corpus="people"),
    "people-template": partial(_template, corpus="people"),
    "command": _command,
    "template-script": _template_script,
    "t5": _t5,
    "triples": partial(_table, corpus="webnlg", untimed=_UNTIMED),
    "cold": partial(_table, corpus="laptop", untimed=_UNTIMED),
    "forecasts": partial(_table, corpus="weathergov", untimed=_UNTIMED),
    "search": _search,
    "train-ewt": partial(jobs.train, corpus="ewt"),
    "trees": partial(_table, corpus="ewt", untimed=_UNTIMED),
    "compile": _compile,
    **{f"load-{corpus}": partial(_load, corpus=corpus) for corpus in LOADED},
    "csv-small-local-1": partial(_csv, millions=LARGE // 10, again=True),
    **{
        f"csv-{each}-1": partial(_csv, millions=LARGE, engine=each, again=each == "local") for each in ENGINES
    },
    **{f"train-{each}-10x": partial(jobs.train, corpus=each, times=jobs.GROWTH) for each in ("e2e", "ewt")},
}
TWO_CORES: dict[str, Measure] = {
    "ceiling": _ceiling,
    "csv-small-local-2": partial(_csv, millions=LARGE // 10, workers=2, again=True),
    **{
        f"csv-{each}-2": partial(_csv, millions=LARGE, engine=each, workers=2, again=each == "local")
        for each in ENGINES
    },
    "retrain": jobs.retrain,
}
MEASUREMENTS = ONE_CORE | TWO_CORES
