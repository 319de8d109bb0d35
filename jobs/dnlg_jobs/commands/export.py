"""`dnlg export`: an output's texts as one file."""

from typing import Annotated

from typer import Argument, Option


def export(
    out: Annotated[str, Argument(metavar="OUTPUT", help="An output folder.")],
    file: Annotated[
        str,
        Argument(
            metavar="FILE", help="A name that ends in .csv, .tsv, .xlsx, .jsonl, .parquet, .txt or .conllu."
        ),
    ],
    with_input: Annotated[
        bool,
        Option("--with-input", help="Give the input's own rows and columns, with the texts beside them."),
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace FILE even if it is no earlier export.")] = False,
) -> None:
    """Copy an output's texts into one file."""
    from dnlg import storage
    from dnlg_pipelines.exporting.export import write_export
    from dnlg_pipelines.results.published import open_published

    output, target = open_published(storage.place(out)), storage.place(file)
    write_export(output, target, force, with_input)
    counts = output.manifest["counts"]
    said = [f"Texts for {counts['written']:,} of {counts['read']:,} rows are in {target}."]
    if with_input:
        said = [f"The input's rows are in {target}, with new texts for {counts['written']:,}."]
    if counts["rejected"]:
        fate = "without a text" if with_input else "left out"
        said.append(f"Rejected, and so {fate}: {counts['rejected']:,}, in {output.folder / 'rejected'}.")
    print(*said)
