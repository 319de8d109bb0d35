"""`dnlg run`."""

from typing import Any

import typer

from dnlg_jobs.commands import flags


@flags.adding(flags.REVIEWED, flags.RUNNING)
def run(
    context: typer.Context,
    conf: flags.Conf,
    changes: flags.Changes = None,
    format: flags.Format = None,
    texts: flags.Texts = None,
    dev_texts: flags.DevTexts = None,
    reference_texts: flags.ReferenceTexts = None,
    meteor: flags.Meteor = False,
    json: flags.Json = False,
    previous: flags.Previous = None,
    max_chars: flags.MaxChars = None,
    dry_run: flags.DryRun = False,
    **_: Any,
) -> None:
    """Train, generate and evaluate, redoing only what changed."""
    from dnlg_jobs import batch, runs
    from dnlg_jobs.config import from_file

    with batch.dry_running():
        runs.run(from_file(conf, changes or (), flags.keys(context, "conf", "changes"), context.obj))
