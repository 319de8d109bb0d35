"""`dnlg datasets`: the public corpora."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dnlg.errors import UsageError

app = typer.Typer(help="List and fetch the public corpora.", no_args_is_help=True, rich_markup_mode=None)

To = Annotated[
    str | None, Option(metavar="DIR", help="The folder that holds them. [default: corpora, or treebanks]")
]


@app.command("list")
def list_(to: To = None) -> None:
    """Show each corpus, its licence, and whether it is here."""
    from dnlg.datasets.catalogue import load_catalogue
    from dnlg.datasets.local import presence

    for corpus in load_catalogue():
        folder = _folder(to or corpus.root)
        print(f"{corpus.name:<12} {corpus.about}")
        _print_details(
            size=f"{sum(file.size for file in corpus.files) / 1e6:.1f} MB in {len(corpus.files)} files",
            licence=corpus.licence,
            credit=corpus.credit,
            note=corpus.note,
            present=f"{presence(corpus, folder)} (in {folder})",
        )


@app.command()
def fetch(
    names: Annotated[list[str], Argument(metavar="NAME...", help="As in `dnlg datasets list`.")],
    to: To = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Fetch from here, and not from GitHub.")] = None,
    force: Annotated[bool, Option("--force", help="Replace files that differ from the published.")] = False,
) -> None:
    """Fetch corpora from their homes, and check every file."""
    from dnlg.datasets import catalogue, fetching

    for corpus in catalogue.choose(names):
        folder = _folder(to or corpus.root)
        print(f"{corpus.name:<12} {corpus.about}")
        _print_details(licence=corpus.licence, credit=corpus.credit, note=corpus.note)
        fetched = fetching.fetch(corpus, folder, mirror, force)
        _print_details(files=f"{len(corpus.files)} checked in {folder}, {fetched} of them fetched now")


def _folder(name: str) -> Path:
    if "://" in name:
        raise UsageError("--to takes a local folder. Fetch to one, and then copy it to the store.")
    return Path(name).expanduser()


def _print_details(**details: str) -> None:
    for label, detail in details.items():
        if detail:
            print(f"  {label:<10} {detail}")
