"""Sets the measurements beside their peers and targets. A line that lacks its own is left out."""

import os
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from benchmarks.speed.lab import Figures
from benchmarks.speed.measurements import LOADED

Results = Mapping[str, Figures]
Line = dict[str, str | float | None]  # by heading

# The work, its measurement, the peer, the peer's measurement, the floor and the aim.
_RATES = (
    ("{rows:,} E2E rows, `generate_table`", "table", "Jinja2", "template", 2, 8),
    ("The same", "table", "Jinja2's rendering alone", "rendering", None, None),
    ("The same", "table", "Arrow: read, join, write", "arrow", None, None),
    ("The same, with a wording file and `approved_only`", "wording", "The plain run", "table", 0.7, 1),
    ("The same, with a banned word", "ban", "The plain run", "table", 0.7, 1),
    ("The same, with `explain`", "explain", "The plain run", "table", 0.25, 0.5),
    ("{rows:,} E2E rows, `dnlg generate`", "command-5m", "Jinja2 script", "template-script", 1, 4),
    ("Wide catalogue, `dnlg generate`: {rows:,} rows, {shapes:,} shapes", "wide", "T5-small", "t5", 25, 500),
    ("{rows:,} laptop shapes, cold", "cold", "T5-small", "t5", 10, 100),
    ("{rows:,} deep trees of EWT", "trees", "T5-small", "t5", 40, 200),
)
_WORKERS = (
    ("Wide catalogue on the local engine", "wide-local-1", "wide-local-2"),
    ("Wide catalogue on Spark", "wide-spark-1", "wide-spark-2"),
    ("Training on E2E on the local engine", "train-e2e", "train-e2e-local-2"),
)
_GROWTH = (
    ("Generating E2E rows", "command-1m", "command-10m"),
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


def _workers(results: Results) -> Iterator[Line]:
    for work, one, two in _WORKERS:
        if one in results and two in results:
            gain = results[one]["seconds"] / results[two]["seconds"]
            yield {
                "Work": work,
                "Seconds, one": results[one]["seconds"],
                "Seconds, two": results[two]["seconds"],
                "Gain": gain,
                "Gain of two independent jobs": results.get("ceiling", {}).get("gain"),
                **_at_least(gain, 1.6, 1.9),
            }


def _growth(results: Results) -> Iterator[Line]:
    for work, one, ten in _GROWTH:
        if (small := results.get(one)) and (large := results.get(ten)):
            ratio = large["seconds"] / small["seconds"]
            units = {"seconds": "Seconds", "peak_mb": "Peak MB", "model_mb": "Model MB"}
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

    for name in "command-1m", "command-10m", "wide":
        if run := results.get(name):
            shapes = f" of {run['shapes']:,} shapes" if "shapes" in run else ""
            yield line(f"Peak MB, {run['rows']:,} rows{shapes}", run["peak_mb"], 1500)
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
    "Two workers against one": _workers,
    "Ten times the data, with the driver as the one worker": _growth,
    "Memory and waiting": _limits,
    "What each measurement cost": _costs,
}


def sections(results: Results) -> dict[str, list[Line]]:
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
