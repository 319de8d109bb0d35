"""`dnlg wording`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from dnlg_jobs.commands import flags


@flags.adding(flags.READING, flags.CHOOSING, flags.RUNNING)
def wording(
    context: typer.Context,
    input: Annotated[list[str], Argument(metavar="INPUT...", help="Records: files, globs or a database.")],
    model: flags.Model,
    out: Annotated[str, Option(metavar="FILE", help="The wording file. One that exists is added to.")],
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = None,
    **_: Any,
) -> None:
    """List the phrases that these rows' texts would use, to read and approve."""
    from dnlg_jobs import batch, inputs, summaries
    from dnlg_jobs.config import from_flags
    from dnlg_pipelines.auditing.listing import list_wording

    config = from_flags(flags.keys(context), context.obj)
    file = batch.needed(config.out, "out")
    listing = list_wording(
        batch.open_engine(config),
        config.input,
        batch.needed(config.model, "model"),
        file,
        inputs.read_options(config),
        config.choices,
        config.limit,
        config.max_rejected,
    )
    print(summaries.of_listing(file, listing))
