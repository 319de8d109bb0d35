"""`dnlg check`: what a run would give, and what would improve it."""

import json as json_
from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Option

from dnlg_jobs.commands import flags
from dnlg_jobs.commands.showing import show


@flags.adding(flags.READING, flags.CHOOSING, flags.REVIEWED)
def check(
    context: typer.Context,
    input: flags.Input,
    model: flags.Model,
    only_missing: flags.OnlyMissing = False,
    limit: Annotated[
        int | None, Option(metavar="N", help="Forecast from a sample of at most N rows. [default: 500]")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print everything as one JSON object.")] = False,
    **_: Any,
) -> None:
    """Forecast a run, and find faults in the data."""
    from dnlg_jobs.api.jobs import forecast
    from dnlg_jobs.config import from_flags

    found = forecast(from_flags(context.params))
    if json:
        print(json_.dumps(asdict(found)))
    else:
        show(*found.lines())
