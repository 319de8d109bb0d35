"""The `dnlg` command."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from typer import Option

import dnlg
from dnlg_jobs import terminal
from dnlg_jobs.commands import (
    check,
    datasets,
    deepen,
    demo,
    diff,
    evaluate,
    examples,
    export,
    generate,
    prune,
    report,
    run,
    say,
    setup,
    submit,
    train,
    wording,
)

app = typer.Typer(
    help="Learns from examples to write text from data. Start with `dnlg demo`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_ENGINE_OPTIONS = "Arguments after `--` choose Beam and are its options, or are Spark's --master and --conf."
_SUBMIT_OPTIONS = "Arguments after `--` are spark-submit's options, or Beam's pipeline options."
_NO_ENGINE = ("say", "setup", "datasets", "examples", "check", "diff", "export", "prune")

app.command()(demo.demo)
app.command()(setup.setup)
app.command()(examples.examples)
app.command(epilog=_ENGINE_OPTIONS)(train.train)
app.command(epilog=_ENGINE_OPTIONS)(wording.wording)
app.command(epilog=_ENGINE_OPTIONS)(generate.generate)
app.command(epilog=_ENGINE_OPTIONS)(deepen.deepen)
app.command()(say.say)
app.command(epilog=_ENGINE_OPTIONS)(evaluate.evaluate)
app.command(epilog=_ENGINE_OPTIONS)(run.run)
app.command(epilog=_SUBMIT_OPTIONS)(submit.submit)
app.command()(check.check)
app.command()(report.report)
app.command()(diff.diff)
app.command()(export.export)
app.command()(prune.prune)
app.add_typer(datasets.app, name="datasets")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dnlg {dnlg.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    own = list(sys.argv[1:] if arguments is None else arguments)
    engine_options: list[str] = []
    if "--" in own and own[0] not in _NO_ENGINE:  # typer would take what follows for more inputs
        cut = own.index("--")
        own, engine_options = own[:cut], own[cut + 1 :]
    terminal.set_up()
    with terminal.exit_codes():
        app(own, prog_name="dnlg", obj=engine_options)
