"""`dnlg deepen`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from dnlg_jobs.commands import flags


@flags.adding(flags.PARSING, flags.RUNNING)
def deepen(
    context: typer.Context,
    data: Annotated[
        list[str], Argument(metavar="TREEBANK...", help="UD trees or raw text: files, folders or globs.")
    ],
    out: flags.Out,
    scheme: flags.Scheme = None,
    model: Annotated[str | None, Option(metavar="DIR", help="Derive the trees as this model's were.")] = None,
    format: flags.Format = None,
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = None,
    **_: Any,
) -> None:
    """Derive aligned deep and surface trees from a treebank."""
    from dnlg_jobs import batch
    from dnlg_jobs.config import from_flags

    config = from_flags(flags.keys(context), context.obj)
    print(batch.deepen(batch.open_engine(config), config))
