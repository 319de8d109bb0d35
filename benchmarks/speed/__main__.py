"""The command: take the measurements that the work folder lacks, and print and save all that it holds."""

import argparse
import json
import os
import sys
import time
from collections.abc import Sequence
from fnmatch import filter as matching
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench, RunError
from benchmarks.speed import summary
from benchmarks.speed.lab import Lab
from benchmarks.speed.measurements import MEASUREMENTS, ONE_CORE, TWO_CORES

GROUPS = {"one-core": list(ONE_CORE), "two-cores": list(TWO_CORES), "none": []}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 1 if any measurement failed. A missed floor is no failure."""
    parser = _parser()
    options = parser.parse_args(argv)
    if not hasattr(os, "sched_getaffinity"):
        parser.error("Pinning a process to a core needs Linux.")
    cores = sorted(os.sched_getaffinity(0), key=lambda core: (core != options.core, core))
    if options.core not in (None, cores[0]):
        parser.error(f"There is no core {options.core}. Choose one of {cores}.")
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0 and at most 1.")
    for each in *options.only, *options.skip:
        if each not in GROUPS and not chosen([each]):
            parser.error(f"No measurement is named {each}. The names: {', '.join([*MEASUREMENTS, *GROUPS])}.")
    work = options.work if options.scale == 1 else options.work / f"scale-{options.scale}"
    for name, folder in (
        ("corpora", options.corpora),
        ("treebanks", options.treebanks),
        ("real", options.real),
    ):
        if folder.is_dir():
            Bench(work).link(name, folder)
    lab = Lab(work.absolute(), tuple(cores), options.scale)
    names = [name for name in chosen(options.only) if name not in chosen(options.skip)]
    for name in names if options.again else ():
        lab.forget(name)
    failed = [name for name in names if not take(lab, name)]
    print(save(lab))
    return int(bool(failed))


def chosen(patterns: Sequence[str]) -> list[str]:
    found = (GROUPS[each] if each in GROUPS else matching(MEASUREMENTS, each) for each in patterns)
    return list(dict.fromkeys(name for names in found for name in names))


def take(lab: Lab, name: str) -> bool:
    """Whether all went well. A failure is not saved, so the next run tries again."""
    start = time.monotonic()
    try:
        lab.result(name, partial(MEASUREMENTS[name], lab, name))
    except RunError as error:
        print(f"{name}: FAILED, {error}", file=sys.stderr)
        return False
    print(f"{name}: done in {time.monotonic() - start:.0f} s", file=sys.stderr)
    save(lab)
    return True


def save(lab: Lab) -> str:
    results, hardware = lab.results(), summary.hardware()
    tables = summary.sections(results)
    trial = f" A trial at scale {lab.scale}: its figures say little." if lab.scale < 1 else ""
    text = summary.markdown(f"{hardware}.{trial}", tables)
    whole = {"hardware": hardware, "scale": lab.scale, "tables": tables, "measurements": results}
    lab.work.mkdir(parents=True, exist_ok=True)
    (lab.work / "speed.md").write_text(text, "utf-8")
    (lab.work / "speed.json").write_text(json.dumps(whole, indent=2) + "\n", "utf-8")
    return text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed",
        description="Measure speed and memory, into WORK/speed.md and speed.json. Run it again to resume. "
        "A model that is already at WORK/models/NAME is used as it is.",
        epilog=f"Names, for which `*` works: {', '.join(MEASUREMENTS)}. Groups: {', '.join(GROUPS)}.",
    )
    add = parser.add_argument
    add("--corpora", type=Path, default="corpora", metavar="DIR", help="default: %(default)s")
    add("--treebanks", type=Path, default="treebanks", metavar="DIR", help="default: %(default)s")
    add("--real", type=Path, default="real", metavar="DIR", help="holds synthbio/; default: %(default)s")
    add("--work", type=Path, default="runs/speed", metavar="DIR", help="default: %(default)s")
    add("--only", nargs="+", default=["*"], metavar="NAME", help="take only these, in this order")
    add("--skip", nargs="+", default=[], metavar="NAME", help="leave these out")
    add("--again", action="store_true", help="take the chosen measurements even if they are saved")
    add("--core", type=int, metavar="N", help="the core to use; runs on other cores may share WORK")
    add("--scale", type=float, default=1.0, metavar="SHARE", help="a trial on less data, in WORK/scale-SHARE")
    return parser


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
