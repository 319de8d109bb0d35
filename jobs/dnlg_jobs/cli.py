"""The `dnlg` command. Each command imports what it needs itself, so that `--help` and `say` start at once."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import dnlg
from dnlg_jobs import check, datasets, diff, export, flags, report, terminal

app = typer.Typer(
    help="Learns from examples to write text from data. Start with `dnlg demo`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.add_typer(datasets.app, name="datasets")

_ENGINE_OPTIONS = "Arguments after `--` are Beam's pipeline options, or Spark's --master and --conf."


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


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where the files go.")] = Path("dnlg-demo"),
    workers: flags.Workers = None,
    cache: flags.Cache = None,
    engine: flags.Engine = None,
) -> None:
    """Train both generators on bundled samples, and show what they write."""
    from dnlg_jobs import config, demo

    demo.demo(folder, config.from_flags(_flags(context, "folder"), context.obj))


@app.command()
def setup(
    parser: Annotated[str, Option(metavar="NAME", help="spacy or stanza.")] = "spacy", lang: flags.Lang = "en"
) -> None:
    """Fetch a parser's model, and list what is installed."""
    from dnlg.parsers import fetch_model, installation

    fetch_model(parser, lang)
    for what, present, detail in installation(lang):
        print(f"{'ok' if present else 'missing':<8} {what:<18} {detail}")


@app.command(epilog=_ENGINE_OPTIONS)
def train(
    context: typer.Context,
    data: Annotated[
        list[str],
        Argument(metavar="DATA...", help="Records with texts, trees or raw text: files or folders."),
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
    lang: flags.Lang = "en",
    parser: flags.Parser = "auto",
    parser_model: flags.ParserModel = None,
    require: flags.Require = None,
    ignore: flags.Ignore = None,
    format: flags.Format = None,
    sheet: flags.Sheet = None,
    dates: flags.Dates = None,
    decimal: flags.Decimal = None,
    text_column: flags.TextColumn = None,
    id_column: flags.IdColumn = None,
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = 0.1,
    engine: flags.Engine = None,
    workers: flags.Workers = None,
    cache: flags.Cache = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Learn a model from records with texts, or from a treebank."""
    from dnlg_jobs import batch, config

    settings = config.from_flags(_flags(context), context.obj)
    with batch.dry_running():
        print(batch.train(batch.open_engine(settings), settings))


@app.command(epilog=_ENGINE_OPTIONS)
def generate(
    context: typer.Context,
    input: Annotated[
        list[str], Argument(metavar="INPUT...", help="Records or trees: files, folders or globs.")
    ],
    model: flags.Model,
    out: flags.Out,
    top: flags.Top = 1,
    beam: flags.Beam = None,
    require: flags.Require = None,
    ignore: flags.Ignore = None,
    keep: Annotated[list[str] | None, Option(metavar="COL", help="Copy this column out. Repeatable.")] = None,
    explain: flags.Explain = False,
    baseline: Annotated[
        bool, Option("--baseline", help="For deep trees: use rules, not the cascade.")
    ] = False,
    format: flags.Format = None,
    sheet: flags.Sheet = None,
    dates: flags.Dates = None,
    decimal: flags.Decimal = None,
    text_column: flags.TextColumn = None,
    id_column: flags.IdColumn = None,
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = 0.1,
    engine: flags.Engine = None,
    workers: flags.Workers = None,
    cache: flags.Cache = None,
    previous: flags.Previous = None,
    ban: flags.Ban = None,
    vary: flags.Vary = False,
    max_fallback: Annotated[
        float | None, Option(metavar="SHARE", help="Fail if more texts are fallback.")
    ] = None,
    texts: Annotated[
        list[str] | None, Option(metavar="FILE", help="Ignored, since generation reads no texts.")
    ] = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Write a text for every record or tree, to Parquet."""
    from dnlg_jobs import batch, config

    settings = config.from_flags(_flags(context), context.obj)
    with batch.dry_running():
        print(batch.generate(batch.open_engine(settings), settings))


@app.command(epilog=_ENGINE_OPTIONS)
def deepen(
    context: typer.Context,
    data: Annotated[
        list[str], Argument(metavar="TREEBANK...", help="UD trees or raw text: files, folders or globs.")
    ],
    out: flags.Out,
    scheme: flags.Scheme = None,
    model: Annotated[str | None, Option(metavar="DIR", help="Derive the trees as this model's were.")] = None,
    lang: flags.Lang = "en",
    parser: flags.Parser = "auto",
    parser_model: flags.ParserModel = None,
    format: flags.Format = None,
    limit: flags.Limit = None,
    max_rejected: flags.MaxRejected = 0.1,
    engine: flags.Engine = None,
    workers: flags.Workers = None,
    cache: flags.Cache = None,
) -> None:
    """Derive aligned deep and surface trees from a treebank."""
    from dnlg_jobs import batch, config

    settings = config.from_flags(_flags(context), context.obj)
    print(batch.deepen(batch.open_engine(settings), settings))


@app.command()
def say(
    record: Annotated[
        str,
        Argument(
            metavar="RECORD", help="An MR such as 'name[Aromi], food[Thai]', JSON, a tree, or - for stdin."
        ),
    ],
    model: flags.Model,
    top: flags.Top = 1,
    beam: flags.Beam = None,
    require: flags.Require = None,
    ignore: flags.Ignore = None,
    explain: flags.Explain = False,
    ban: flags.Ban = None,
    vary: flags.Vary = False,
) -> None:
    """Print the texts for one record or tree, one a line."""
    from dnlg_jobs import say

    required, ignored, banned = tuple(require or ()), tuple(ignore or ()), tuple(ban or ())
    say.say(record, model, top, beam, required, ignored, explain, banned, vary)


@app.command(epilog=_ENGINE_OPTIONS)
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
        Option(
            metavar="NAME",
            help="e2e, rnnlg, webnlg2017, atis, weathergov, robocup, sr, sr-lemma or plain. "
            "[default: by the references' format]",
        ),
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
    format: flags.Format = None,
    sheet: flags.Sheet = None,
    dates: flags.Dates = None,
    decimal: flags.Decimal = None,
    text_column: flags.TextColumn = None,
    id_column: flags.IdColumn = None,
    max_rejected: flags.MaxRejected = 0.1,
    engine: flags.Engine = None,
    workers: flags.Workers = None,
    cache: flags.Cache = None,
    min_score: flags.MinScore = None,
    max_score: flags.MaxScore = None,
) -> None:
    """Score texts against references."""
    from dnlg_jobs import batch, config

    settings = config.from_flags(_flags(context), context.obj)
    batch.evaluate(batch.open_engine(settings), settings)


@app.command(epilog=_ENGINE_OPTIONS)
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
    engine: flags.Engine = None,
    workers: flags.Workers = None,
    cache: flags.Cache = None,
    previous: flags.Previous = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Train, generate and evaluate, redoing only what changed."""
    from dnlg_jobs import batch, config, runs

    with batch.dry_running():
        runs.run(config.from_file(conf, changes or (), _flags(context, "conf", "changes"), context.obj))


@app.command(epilog="Arguments after `--` are spark-submit's options, or Beam's pipeline options.")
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
    from dnlg_jobs import config
    from dnlg_jobs.submission.submit import submit

    keys = config.with_profile(conf, changes or (), _flags(context, "conf", "changes"))
    raise typer.Exit(submit(keys, context.obj))


for command in check.check, report.report, diff.diff, export.export:
    app.command()(command)


@app.command()
def prune(
    context: typer.Context,
    older_than: Annotated[float, Option(metavar="DAYS", help="Keep what a run has used since then.")] = 30,
    cache: flags.Cache = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how much would go.")] = False,
) -> None:
    """Remove old stage results from the cache."""
    from dnlg_jobs import batch, config

    print(batch.prune(config.from_flags(_flags(context))))


def _flags(context: typer.Context, *others: str) -> dict[str, Any]:
    """A command's parameters as configuration keys, which have the same names."""
    return {name: value for name, value in context.params.items() if name not in others}


def main(arguments: Sequence[str] | None = None) -> None:
    own = list(sys.argv[1:] if arguments is None else arguments)
    engine_options: list[str] = []
    if "--" in own and own[0] not in (
        "say",
        "setup",
        "datasets",
    ):  # typer would take what follows for more inputs
        cut = own.index("--")
        own, engine_options = own[:cut], own[cut + 1 :]
    terminal.set_up()
    with terminal.exit_codes():
        app(own, prog_name="dnlg", obj=engine_options)
