"""`dnlg generate`."""

from typing import Annotated, Any

import typer
from typer import Option

from dnlg_jobs.commands import flags


@flags.adding(flags.READING, flags.CHOOSING, flags.REVIEWED, flags.RUNNING)
def generate(
    context: typer.Context,
    input: flags.Input,
    model: flags.Model,
    out: flags.Out,
    top: flags.Top = 1,
    keep: Annotated[list[str] | None, Option(metavar="COL", help="Copy this column out. Repeatable.")] = None,
    only_missing: flags.OnlyMissing = False,
    explain: flags.Explain = False,
    baseline: Annotated[
        bool, Option("--baseline", help="For deep trees: use rules, not the cascade.")
    ] = False,
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = None,
    previous: flags.Previous = None,
    max_fallback: Annotated[
        float | None, Option(metavar="SHARE", help="Fail if more texts are fallback.")
    ] = None,
    dry_run: flags.DryRun = False,
    **_: Any,
) -> None:
    """Write a text for every record or tree, to Parquet."""
    from dnlg_jobs import batch
    from dnlg_jobs.config import from_flags

    config = from_flags(flags.keys(context), context.obj)
    with batch.dry_running():
        print(batch.generate(batch.open_engine(config), config))
