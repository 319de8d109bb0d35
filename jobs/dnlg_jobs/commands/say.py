"""`dnlg say`."""

from typing import Annotated, Any

from typer import Argument

from dnlg_jobs.commands import flags


@flags.adding(flags.CHOOSING, flags.REVIEWED)
def say(
    record: Annotated[
        str,
        Argument(
            metavar="RECORD", help="An MR such as 'name[Aromi], food[Thai]', JSON, a tree, or - for stdin."
        ),
    ],
    model: flags.Model,
    top: flags.Top = 1,
    explain: flags.Explain = False,
    **given: Any,
) -> None:
    """Print the texts for one record or tree, one a line."""
    from dnlg_jobs import say

    say.say(record, model, top, tuple(given.pop("ignore") or ()), {"explain": explain, **given})
