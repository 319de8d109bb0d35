"""`dnlg report`: one page about an output."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from dnlg_jobs.commands import flags


@flags.adding(flags.READING, flags.RUNNING)
def report(
    context: typer.Context,
    out: Annotated[str, Argument(metavar="OUTPUT", help="An output folder.")],
    references: Annotated[
        list[str] | None, Option(metavar="DATA", help="Also score the texts against these. Repeatable.")
    ] = None,
    reference_texts: Annotated[
        list[str] | None,
        Option("--texts", "--reference-texts", metavar="FILE", help="The references' texts, one a line."),
    ] = None,
    protocol: Annotated[str | None, Option(metavar="NAME", help="As for `dnlg evaluate`.")] = None,
    model: Annotated[
        str | None, Option(metavar="DIR", help="The model that wrote the texts, if it has moved.")
    ] = None,
    meteor: flags.Meteor = False,
    max_rejected: flags.MaxRejected = None,
    **_: Any,
) -> None:
    """Write OUTPUT/report.html: counts, scores and traced samples."""
    from dnlg_jobs.api.jobs import write_report
    from dnlg_jobs.config import from_flags

    print(write_report(from_flags(context.params, context.obj)).path)
