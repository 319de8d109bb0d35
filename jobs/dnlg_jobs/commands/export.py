"""`dnlg export`: an output's texts as one file."""

from typing import Annotated

from typer import Argument, Option


def export(
    out: Annotated[str, Argument(metavar="OUTPUT", help="An output folder.")],
    file: Annotated[
        str, Argument(metavar="FILE", help="A name that ends in .csv, .tsv, .xlsx, .jsonl, .txt or .conllu.")
    ],
    force: Annotated[bool, Option("--force", help="Replace FILE even if it is no earlier export.")] = False,
) -> None:
    """Copy an output's texts into one file."""
    from dnlg import storage
    from dnlg_pipelines.exporting.export import write_export
    from dnlg_pipelines.results.published import open_published

    output, target = open_published(storage.place(out)), storage.place(file)
    write_export(output, target, force)
    counts = output.manifest["counts"]
    left_out = f" Rejected, and so left out: {counts['rejected']:,}, in {output.folder / 'rejected'}."
    print(
        f"Texts for {counts['written']:,} of {counts['read']:,} rows are in {target}."
        f"{left_out if counts['rejected'] else ''}"
    )
