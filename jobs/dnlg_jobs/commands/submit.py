"""`dnlg submit`."""

from typing import Annotated

import typer
from typer import Option

from dnlg_jobs.commands import flags


def submit(
    context: typer.Context,
    conf: flags.Conf,
    profile: Annotated[str | None, Option(metavar="FILE", help="A cluster's keys, laid over CONF.")] = None,
    changes: flags.Changes = None,
    engine: Annotated[
        str | None, Option(metavar="NAME", help="beam or spark. [default: spark if there is a master]")
    ] = None,
    master: Annotated[str | None, Option(metavar="URL", help="spark://HOST:PORT, yarn or k8s://URL.")] = None,
    deploy_mode: Annotated[
        str | None, Option(metavar="MODE", help="Spark's driver runs here (client) or in the cluster.")
    ] = None,
    runner: Annotated[
        str | None, Option(metavar="NAME", help="Beam's: portable, flink, dataflow or dask.")
    ] = None,
    image: Annotated[str | None, Option(metavar="NAME", help="dnlg's image, for the workers.")] = None,
    environment: Annotated[
        str | None, Option(metavar="ARCHIVE", help="A packed Python environment, for Spark's workers.")
    ] = None,
    python: Annotated[str | None, Option(metavar="PATH", help="Python on Spark's workers.")] = None,
    cache: Annotated[
        str | None, Option(metavar="DIR", help="A folder or bucket that the workers share.")
    ] = None,
    previous: flags.Previous = None,
    json: flags.Json = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the command, and run nothing.")] = False,
) -> None:
    """Do what `run` does, on a cluster."""
    from dnlg_jobs.config import with_profile
    from dnlg_jobs.submission.submit import submit

    keys = with_profile(conf, changes or (), flags.keys(context, "conf", "changes"))
    raise typer.Exit(submit(keys, context.obj))
