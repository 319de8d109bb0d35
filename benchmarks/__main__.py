"""The command: choose tables, measure their cells side by side, and print and save each table."""

import argparse
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import data_to_text, deep_generation, languages, real_tables
from benchmarks.bench import Bench
from benchmarks.corpora import CORPORA, OF_THE_PAPER
from benchmarks.tables import Results, Table, failures, markdown, measure, save

OF_CORPORA: dict[str, Callable[[Bench, Sequence[str]], Table]] = {
    "scores": data_to_text.scores,
    "support": data_to_text.support,
    "metrics": data_to_text.metrics,
    "nearest": data_to_text.nearest,
    "shapes": data_to_text.shapes,
    "unseen": data_to_text.unseen,
    "beams": data_to_text.beams,
    "pooled": data_to_text.pooled,
    "paper": data_to_text.paper,
    "parsers": data_to_text.parsers,
}
OF_TREEBANKS: dict[str, Callable[[Bench], Table]] = {
    "stanza": data_to_text.stanza,
    "languages": languages.languages,
    "sr19": deep_generation.sr19,
    "deepened": deep_generation.deepened,
    "steps": deep_generation.steps,
}
HEADLINES = ("scores", "support", "metrics")  # the other tables of corpora compare with the paper
REAL = "real"
GROUPS = {
    "baselines": ("nearest", "shapes", "paper"),
    "data-to-text": (*OF_CORPORA, "stanza", "languages"),
    "deep-generation": ("sr19", "deepened", "steps"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 1 if any measurement failed."""
    parser = _parser()
    options = parser.parse_args(argv)
    asked = options.tables or ["data-to-text", *([REAL] if options.real else []), "deep-generation"]
    names = dict.fromkeys(name for each in asked for name in GROUPS.get(each, (each,)))
    jobs = options.jobs or max(_cores() // options.workers, 1)
    bench = Bench(options.work, jobs, options.workers, options.meteor)
    if names.keys() & {*OF_CORPORA, "languages"} and not options.corpora.is_dir():
        parser.error(f"{options.corpora} is not a folder. Give --corpora; docs/benchmarks.md has the layout.")
    if names.keys() & OF_TREEBANKS.keys() and not options.treebanks.is_dir():
        parser.error(f"{options.treebanks} is not a folder. Give --treebanks, or choose other --tables.")
    real = real_tables.names_in(options.real) if options.real else []
    if REAL in names and not real:
        parser.error("Give --real a folder that has NAME/train.* and NAME/test.* for each table.")
    if unknown := set(options.only or ()) - {*CORPORA, *real}:
        parser.error(f"--only {min(unknown)} is not one of: {', '.join([*CORPORA, *real])}.")
    folders = {"corpora": options.corpora, "treebanks": options.treebanks, real_tables.LINK: options.real}
    for name, folder in folders.items():
        if folder and folder.is_dir():
            try:
                bench.link(name, folder)
            except OSError as error:
                parser.error(
                    f"Cannot make the link {bench.work / name}: {error.strerror}. Give another --work."
                )

    def chosen(among: Sequence[str]) -> list[str]:
        return [each for each in among if each in (options.only or among)]

    def table_named(name: str) -> Table:
        if name in OF_CORPORA:
            return OF_CORPORA[name](bench, chosen(CORPORA if name in HEADLINES else OF_THE_PAPER))
        return real_tables.real(bench, chosen(real)) if name == REAL else OF_TREEBANKS[name](bench)

    tables = {name: table_named(name) for name in names}
    return int(not report(bench, {name: table for name, table in tables.items() if table.cells}))


def report(bench: Bench, tables: Mapping[str, Table]) -> bool:
    """Whether all went well. Tables are saved one by one, so an interruption keeps those that are printed."""
    well = True
    with ThreadPoolExecutor(sum(len(table.cells) for table in tables.values()) or 1) as pool:
        try:
            started = {
                name: [(cell, pool.submit(measure, cell)) for cell in table.cells]
                for name, table in tables.items()
            }
            for name, table in tables.items():
                results: Results = {}
                for cell, future in started[name]:
                    results.setdefault(cell.row, {})[cell.part] = future.result()
                save(bench.work / "tables", name, table, results)
                print(markdown(table, results), flush=True)
                well = well and not failures(results)
        finally:
            bench.stopped = True
    return well


def _parser() -> argparse.ArgumentParser:
    tables = [*OF_CORPORA, REAL, *OF_TREEBANKS, *GROUPS]
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description="Reproduce the tables of docs/benchmarks.md, in WORK/tables. Run it again to resume.",
    )
    add = parser.add_argument
    add("--corpora", type=Path, default="corpora", metavar="DIR", help="default: %(default)s")
    add("--treebanks", type=Path, default="treebanks", metavar="DIR", help="default: %(default)s")
    add("--real", type=Path, metavar="DIR", help="real tables, as NAME/train.* and NAME/test.*")
    add("--work", type=Path, default="runs/bench", metavar="DIR", help="default: %(default)s")
    add("--tables", nargs="+", choices=tables, metavar="NAME", help=", ".join(tables))
    add("--only", nargs="+", metavar="CORPUS", help=f"{', '.join(CORPORA)}, or a real table")
    add("--meteor", action="store_true", help="add METEOR to the scores; see docs/scoring.md for its set-up")
    add("--workers", type=_count, default=1, metavar="N", help="processes for each command (default: 1)")
    add("--jobs", type=_count, metavar="N", help="commands at a time (default: enough to fill the cores)")
    return parser


def _count(written: str) -> int:
    if not written.isdecimal() or not int(written):
        raise argparse.ArgumentTypeError(f"{written!r} is not a whole number above 0")
    return int(written)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
