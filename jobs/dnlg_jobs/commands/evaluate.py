"""`dnlg evaluate`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from dnlg_jobs.commands import flags


@flags.adding(flags.READING, flags.RUNNING)
def evaluate(
    context: typer.Context,
    out: Annotated[str, Argument(metavar="OUTPUT", help="An output folder, or a file with one text a line.")],
    references: Annotated[
        list[str], Option(metavar="DATA", help="The same records with texts, or the treebank.")
    ],
    reference_texts: Annotated[
        list[str] | None,
        Option("--texts", "--reference-texts", metavar="FILE", help="The references' texts, one a line."),
    ] = None,
    protocol: Annotated[
        str | None,
        Option(metavar="NAME", help="Such as plain, e2e or sr. [default: by the references' format]"),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="DIR", help="Also score each step of this deep generator.")
    ] = None,
    deep: Annotated[
        list[str] | None, Option(metavar="FILE", help="Deep trees aligned with the references.")
    ] = None,
    training: Annotated[
        list[str] | None, Option(metavar="DATA", help="Also give the share of texts that are not in this.")
    ] = None,
    training_texts: Annotated[
        list[str] | None, Option(metavar="FILE", help="Its texts, if they are in a second file.")
    ] = None,
    meteor: flags.Meteor = False,
    json: flags.Json = False,
    ignore: flags.Ignore = None,
    max_rejected: flags.MaxRejected = None,
    min_score: flags.MinScore = None,
    max_score: flags.MaxScore = None,
    **_: Any,
) -> None:
    """Score texts against references."""
    from dnlg_jobs import batch
    from dnlg_jobs.config import from_flags

    config = from_flags(flags.keys(context), context.obj)
    batch.evaluate(batch.open_engine(config), config)
