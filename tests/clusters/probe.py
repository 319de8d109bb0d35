"""A driver that runs small stages on a cluster, and prints what became of them."""

import json
import operator
import os
import sys
from dataclasses import replace
from pathlib import Path

from dnlg.errors import DataError
from dnlg_jobs import batch, config
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Combine, Map, Regroup

Total = tuple[str, int]


def load(log):
    with log.open("a") as file:
        print(os.getpid(), file=file)
    return 2


def refuse(*_):
    raise DataError("Row 7 is no good.")


def error_of(stage, rows):
    try:
        engine.run(stage, rows)
    except Exception as error:
        return [type(error).__name__, str(error)]


def remainders(rows, _):
    return [(f"{row % 5}", row) for row in rows]


def one_a_part(count):
    return engine.create("numbers", [[number] for number in range(count)])


def summing(name, merge):
    return Combine(name, remainders, int, operator.add, merge, lambda key, total, _: [(key, total)], Total)


engine = batch.open_engine(config.from_flags({"engine": sys.argv[1], "cache": "cache"}, sys.argv[2:]))
engine.shares = lambda *_: True
log, few = Path("loads").absolute(), one_a_part(12)
by_key = ByKey("by key", remainders, lambda key, items, _: [(key, sum(items))], Total, item=int)
again = Regroup(lambda key, items, _: [(key, sum(items))], int)
stages = summing("sum", operator.add), replace(by_key, then=(again,), keys=("0",))
totals = [sorted(engine.run(stage, few).read()) for stage in stages]
factor = Broadcast(load, (log,), str(log))
doubled = engine.run(
    Map("double", lambda rows, by: [row * by for row in rows], int, factor), one_a_part(1000)
)
found = {"totals": totals, "rows": list(doubled.read()), "loads": log.read_text().split()}
found["errors"] = [error_of(stage, few) for stage in (Map("refuse", refuse, int), summing("no sum", refuse))]
print(json.dumps(found))
