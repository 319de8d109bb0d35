"""`dnlg examples`: the rows to write texts for."""

import shlex
from typing import Annotated, Any

import typer
from typer import Argument, Option

from dnlg.errors import UsageError
from dnlg_jobs.commands import flags


@flags.adding(flags.READING)
def examples(
    context: typer.Context,
    input: Annotated[list[str], Argument(metavar="INPUT...", help="Records: files, globs or a database.")],
    out: Annotated[str, Option(metavar="FILE", help="A name that ends in .csv, .tsv, .xlsx or .jsonl.")],
    model: Annotated[str | None, Option(metavar="DIR", help="Pick what this model still lacks.")] = None,
    rows: Annotated[int, Option(metavar="N", min=1, help="How many rows to pick.")] = 50,
    llm: Annotated[
        str | None,
        Option(metavar="URL", help="Send the rows' facts to this OpenAI-compatible server, for drafts."),
    ] = None,
    llm_model: Annotated[str | None, Option(metavar="NAME", help="The server's model.")] = None,
    style: Annotated[str | None, Option(metavar="TEXT", help="How the drafts should read.")] = None,
    ignore: flags.Ignore = None,
    cache: flags.Cache = None,
    force: Annotated[bool, Option("--force", help="Replace FILE even if it may hold your texts.")] = False,
    **_: Any,
) -> None:
    """Pick the rows whose texts would teach the most."""
    if llm is not None and not llm_model:
        raise UsageError("--llm needs --llm-model, the name of one of the server's models.")
    if llm is None and (llm_model is not None or style is not None):
        raise UsageError("--llm-model and --style are for drafts. Give --llm URL too, or leave them out.")

    from dnlg_jobs import batch, inputs
    from dnlg_jobs.config import from_flags
    from dnlg_pipelines.examples.asking import Server
    from dnlg_pipelines.examples.examples import Drafter, write_examples
    from dnlg_pipelines.examples.saving import Target

    config = from_flags(flags.keys(context, "rows", "llm", "llm_model", "style", "force"))
    target, drafter = Target(batch.needed(config.out, "out"), config.model, force), None
    if llm is not None and llm_model:
        drafter = Drafter(Server.at(llm, llm_model), batch.make_cache(config), style)
    saved = write_examples(config.input, target, inputs.read_options(config), rows, drafter)

    print(f"{saved.rows:,} of {saved.read:,} rows are in {target.file}.")
    if drafter:
        dropped = saved.rows - saved.drafted
        print(f"Model-written drafts, for you to check: {saved.drafted:,}. Dropped: {dropped:,}.")
    corpus = " with the model's corpus" if config.model else ""
    command = shlex.join(["dnlg", "train", str(target.file), *saved.flags, "--model", "DIR"])
    first = (
        f"Write the missing texts in {saved.text_column!r}, then" if saved.drafted < saved.rows else "Then"
    )
    print(f"{first} train on the file{corpus}: {command}")
