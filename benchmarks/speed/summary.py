"""Sets the measurements beside their peers and targets. A line that lacks its own is left out."""

import os
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from benchmarks.speed.lab import Figures
from benchmarks.speed.measurements import ENGINES, LOADED

Results = Mapping[str, Figures]
Line = dict[str, str | float | None]  # by heading

# The work, its measurement, the peer, the peer's measurement, the floor and the aim.
_RATES = (
    ("{rows:,} E2E rows, `generate_table`", "table", "Jinja2", "template", 4, 8),
    ("The same", "table", "Jinja2's rendering alone", "rendering", None, None),
    ("The same", "table", "Arrow: read, join, write", "arrow", None, None),
    ("The same, with a wording file and `approved_only`", "wording", "The plain run", "table", 0.7, 1),
    ("The same, with a banned word", "ban", "The plain run", "table", 0.7, 1),
    ("The same, with `max_chars=160`", "max-chars", "The plain run", "table", 0.7, 1),
    ("The same, with `explain`", "explain", "The plain run", "table", 0.25, 0.5),
    ("{rows:,} E2E rows, `dnlg generate`", "command", "Jinja2 script", "template-script", 1, 4),
    (
        "{rows:,} in one CSV, all kept by `--previous`",
        "csv-local-1 again",
        "The plain run",
        "csv-local-1",
        0.7,
        2,
    ),
    ("Wide catalogue: {rows:,} rows, {shapes:,} shapes", "wide", "Jinja2", "wide-template", 0.25, 1),
    ("{rows:,} rows like SynthBio's", "people", "Jinja2", "people-template", 0.1, 0.5),
    ("{rows:,} sets of triples", "triples", "T5-small", "t5", 150, 1000),
    ("{rows:,} laptop shapes, cold", "cold", "T5-small", "t5", 30, 100),
    ("{rows:,} WeatherGov tables", "forecasts", "T5-small", "t5", 25, 100),
    ("{rows:,} deep trees of EWT", "trees", "T5-small", "t5", 150, 300),
)
_GROWTH = (
    ("One CSV with `--previous`, one worker", "csv-small-local-1 again", "csv-local-1 again"),
    ("The same, two workers", "csv-small-local-2 again", "csv-local-2 again"),
    ("Training on E2E", "train-e2e", "train-e2e-10x"),
    ("Training on EWT", "train-ewt", "train-ewt-10x"),
)
_COMPILED = {"fields": "generating from fields", "trees": "from trees", "tree_training": "training on trees"}


def _rates(results: Results) -> Iterator[Line]:
    if template := results.get("template"):
        results = {**results, "rendering": template | {"seconds": template["render_seconds"]}}
    for work, name, peer_name, peer, floor, aim in _RATES:
        if own := results.get(name):
            rate = own["rows"] / own["seconds"]
            other = results[peer]["rows"] / results[peer]["seconds"] if peer in results else None
            ratio = other and rate / other
            yield {
                "Work": work.format_map(own),
                "Texts a second": rate,
                "Fallback %": 100 * own["statuses"].get("fallback", 0) / own["rows"],
                "Peer": peer_name,
                "Its texts a second": other,
                "Ratio": ratio,
                **_at_least(ratio, floor, aim),
            }


def _training(results: Results) -> Iterator[Line]:
    if (own := results.get("train-e2e")) and (peer := results.get("spacy")):
        ratio = own["seconds"] / peer["seconds"]
        yield {
            "Work": f"Training on {peer['rows']:,} E2E texts",
            "Seconds": own["seconds"],
            "spaCy's parsing alone": peer["seconds"],
            "Ratio": ratio,
            **_at_most(ratio, 2, 1.2),
        }


def _retraining(results: Results) -> Iterator[Line]:
    if first := results.get("retrain"):
        ratio = first["again"]["seconds"] / first["seconds"]
        times = {"First, seconds": first["seconds"], "With 1% more rows": first["again"]["seconds"]}
        yield {"Work": "Training on E2E", **times, "Ratio": ratio, **_at_most(ratio, 0.6, 0.25)}


def _workers(results: Results) -> Iterator[Line]:
    for engine in ENGINES:
        one, two = f"csv-{engine}-1", f"csv-{engine}-2"
        if one in results and two in results:
            gain = results[one]["seconds"] / results[two]["seconds"]
            yield {
                "Work": f"One CSV of {results[one]['rows']:,} rows, engine `{engine}`",
                "Seconds, one": results[one]["seconds"],
                "Seconds, two": results[two]["seconds"],
                "Gain": gain,
                "Gain of two independent jobs": results.get("ceiling", {}).get("gain"),
                **_at_least(gain, 1.7, 1.9),
            }


def _growth(results: Results) -> Iterator[Line]:
    for work, one, ten in _GROWTH:
        if (small := results.get(one)) and (large := results.get(ten)):
            ratio = large["seconds"] / small["seconds"]
            units = {
                "seconds": "Seconds",
                "operations": "Driver's file operations",
                "driver_mb": "Driver's MB",
            }
            units |= {"peak_mb": "Peak MB", "model_mb": "Model MB"}
            yield {
                "Work": work,
                **{
                    f"{unit}, {size}": run.get(key)
                    for key, unit in units.items()
                    for size, run in (("1x", small), ("10x", large))
                },
                "Ratio of times": ratio,
                **_at_most(ratio, 11),
            }


def _limits(results: Results) -> Iterator[Line]:
    def line(what: str, value: float, limit: float | None = None) -> Line:
        return {"What": what, "Measured": value, **_at_most(value, limit)}

    for name in "command", "csv-local-2", "csv-local-2 again", "wide", "people":
        if run := results.get(name):
            yield line(f"Peak MB of any process, `{name}`", run["peak_mb"], 1500)
    for size, times in results.get("search", {}).get("fields", {}).items():
        yield line(f"Seconds to search {size} fields, median", times["median"])
        yield line(f"Seconds to search {size} fields, longest", times["most"], 1)
    for corpus in LOADED:
        if run := results.get(f"load-{corpus}"):
            yield line(f"Seconds to load the model `{corpus}`", run["again_seconds"], 0.5)
            yield line("The same, with importing dnlg and its libraries", run["seconds"])
    if run := results.get("help"):
        yield line("Seconds for `dnlg --help`", run["seconds"], 0.3)
    for kind, seconds in results.get("compile", {}).items():
        yield line(f"Seconds to compile, once: {_COMPILED[kind]}", seconds)


def _costs(results: Results) -> Iterator[Line]:
    headings = {"seconds": "Seconds", "cpu": "CPU seconds", "busy": "Cores busy, s", "peak_mb": "Peak MB"}
    for name, run in results.items():
        if "seconds" in run:
            yield {"Measurement": name, **{heading: run.get(key) for key, heading in headings.items()}}


def _at_least(value: float | None, floor: float | None, aim: float | None) -> Line:
    return {"Floor": floor, "Aim": aim, "Meets": _verdict(value, floor, aim, 1)}


def _at_most(value: float, floor: float | None, aim: float | None = None) -> Line:
    return {"At most": floor, "Aim": aim, "Meets": _verdict(value, floor, aim, -1)}


def _verdict(value: float | None, floor: float | None, aim: float | None, sign: int) -> str | None:
    if value is None or floor is None:
        return None
    if aim is not None and sign * value >= sign * aim:
        return "aim"
    return "no" if sign * value < sign * floor else "yes" if aim is None else "floor"


_SECTIONS: dict[str, Callable[[Results], Iterator[Line]]] = {
    "Generation, on one core": _rates,
    "Training, on one core": _training,
    "Training again, on two cores": _retraining,
    "Two workers against one": _workers,
    "Ten times the data": _growth,
    "Memory and waiting": _limits,
    "What each measurement cost": _costs,
}


def sections(results: Results) -> dict[str, list[Line]]:
    results = {
        **results,
        **{f"{name} again": run["again"] for name, run in results.items() if "again" in run},
    }
    return {title: lines for title, make in _SECTIONS.items() if (lines := list(make(results)))}


def markdown(heading: str, tables: Mapping[str, list[Line]]) -> str:
    blocks = ["# Speed", heading]
    for title, lines in tables.items():
        columns = [column for column in lines[0] if any(line[column] is not None for line in lines)]
        rule = ["---" if isinstance(lines[0][column], str) else "--:" for column in columns]
        rows = [columns, rule, *([_shown(line[column]) for column in columns] for line in lines)]
        blocks += [f"## {title}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join(blocks) + "\n"


def _shown(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def hardware() -> str:
    named = re.search(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
