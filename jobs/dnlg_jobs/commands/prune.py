"""`dnlg prune`."""

from typing import Annotated

import typer
from typer import Option

from dnlg_jobs.commands import flags


def prune(
    context: typer.Context,
    older_than: Annotated[
        float, Option(metavar="DAYS", min=0, help="Keep what a run has used since then.")
    ] = 30,
    cache: flags.Cache = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how much would go.")] = False,
) -> None:
    """Remove old stage results from the cache."""
    from dnlg_jobs import batch
    from dnlg_jobs.config import from_flags

    print(batch.prune(from_flags(flags.keys(context, "older_than")), older_than))
