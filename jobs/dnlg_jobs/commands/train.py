"""`dnlg train`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from dnlg_jobs.commands import flags


@flags.adding(flags.READING, flags.PARSING, flags.RUNNING)
def train(
    context: typer.Context,
    data: Annotated[
        list[str],
        Argument(
            metavar="DATA...", help="Records with texts, trees or raw text: files, folders or a database."
        ),
    ],
    model: flags.Model,
    dev: Annotated[list[str] | None, Option(metavar="DATA", help="Held-out data of the same kind.")] = None,
    texts: flags.Texts = None,
    dev_texts: flags.DevTexts = None,
    deep: Annotated[
        list[str] | None, Option(metavar="FILE", help="Deep trees aligned with the treebank.")
    ] = None,
    scheme: flags.Scheme = None,
    method: Annotated[
        str, Option(metavar="NAME", help="fragments, or paper for the paper's alone.")
    ] = "fragments",
    lm: Annotated[
        str | None, Option(metavar="FILE", help="Also rank texts by this ARPA or KenLM language model.")
    ] = None,
    morphology: Annotated[
        str | None, Option(metavar="MODEL", help="A deep generator of the language, for genders and forms.")
    ] = None,
    support: Annotated[
        str, Option(metavar="NAME", help="strict, or common to allow common wording that no fact supports.")
    ] = "strict",
    require: flags.Require = None,
    ignore: flags.Ignore = None,
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = None,
    dry_run: flags.DryRun = False,
    **_: Any,
) -> None:
    """Learn a model from records with texts, or from a treebank."""
    from dnlg_jobs import batch
    from dnlg_jobs.config import from_flags

    config = from_flags(flags.keys(context), context.obj)
    with batch.dry_running():
        print(batch.train(batch.open_engine(config), config))
