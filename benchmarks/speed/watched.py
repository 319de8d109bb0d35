"""Runs `dnlg`, and prints the driver's peak memory, and how often it opened, listed, read or wrote a file."""

import json
import resource
import sys
from collections import Counter
from pathlib import Path

from dnlg_jobs.cli import main

_OPERATIONS = {"open", "os.listdir", "os.scandir", "os.rename", "os.remove", "os.mkdir", "shutil.copyfile"}

if __name__ == "__main__":
    events = Counter[str]()
    sys.addaudithook(lambda event, _: events.update([event] * (event in _OPERATIONS)))
    try:
        main(sys.argv[1:])
    except SystemExit as ending:
        if ending.code:
            raise
    calls = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    figures = {"operations": events.total() + int(calls["syscr"]) + int(calls["syscw"])}
    print(
        json.dumps(figures | {"driver_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6})
    )
