"""`dnlg export`: an output's texts as one file, or in a database's table."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from dnlg.errors import UsageError

_TARGETS = "A file that ends in .csv, .tsv, .xlsx, .jsonl, .parquet, .txt or .conllu; or a database."


def export(
    out: Annotated[str, Argument(metavar="OUTPUT", help="An output folder.")],
    target: Annotated[str, Argument(metavar="FILE|DATABASE", help=_TARGETS)],
    with_input: Annotated[
        bool,
        Option("--with-input", help="Give the input's own rows and columns, with the texts beside them."),
    ] = False,
    table: Annotated[str | None, Option(metavar="NAME", help="The database's table.")] = None,
    column: Annotated[
        str | None, Option(metavar="COL", help="Its column for the texts. [default: as in training]")
    ] = None,
    id_column: Annotated[
        str | None, Option(metavar="COL", help="Its column of ids. [default: as in the input]")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Replace a file, or texts in a table, that dnlg did not write.")
    ] = False,
) -> None:
    """Copy an output's texts into one file, or write them to a table by id."""
    from dnlg import storage
    from dnlg_jobs import databases
    from dnlg_pipelines.databases.addresses import address_of

    if address_of(target, may_be_new=True):
        if with_input:
            raise UsageError("--with-input is for a file. A table's other columns stay as they are.")
        print(databases.export(storage.place(out), target, table, column, id_column, force))
    elif table or column or id_column:
        raise UsageError(
            f"--table, --column and --id-column are for a database, and {target} is none. Name a SQLite or "
            "DuckDB file, or a postgresql:// URL."
        )
    else:
        print(_to_file(out, target, with_input, force))


def _to_file(out: str, file: str, with_input: bool, force: bool) -> str:
    from dnlg import storage
    from dnlg_pipelines.databases.rereading import with_whole_tables
    from dnlg_pipelines.exporting.export import write_export
    from dnlg_pipelines.results.published import open_published

    output, target = open_published(storage.place(out)), storage.place(file)
    with TemporaryDirectory(prefix="dnlg-") as scratch:
        write_export(
            with_whole_tables(output, Path(scratch)) if with_input else output, target, force, with_input
        )
    counts = output.manifest["counts"]
    said = [f"Texts for {counts['written']:,} of {counts['read']:,} rows are in {target}."]
    if with_input:
        said = [f"The input's rows are in {target}, with new texts for {counts['written']:,}."]
    if counts["rejected"]:
        fate = "without a text" if with_input else "left out"
        said.append(f"Rejected, and so {fate}: {counts['rejected']:,}, in {output.folder / 'rejected'}.")
    return " ".join(said)
