"""`dnlg demo`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument

from dnlg_jobs.commands import flags


@flags.adding(flags.RUNNING)
def demo(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where the files go.")] = Path("dnlg-demo"),
    **_: Any,
) -> None:
    """Train both generators on bundled samples, and show what they write."""
    from dnlg_jobs import demo
    from dnlg_jobs.config import from_flags

    demo.demo(folder, from_flags(flags.keys(context, "folder"), context.obj))
