"""`dnlg setup`."""

from typing import Annotated

from typer import Option

from dnlg_jobs.commands import flags


def setup(
    parser: Annotated[str, Option(metavar="NAME", help="spacy or stanza.")] = "spacy", lang: flags.Lang = "en"
) -> None:
    """Fetch a parser's model, and list what is installed."""
    from dnlg.parsers import fetch_model, installation

    fetch_model(parser, lang)
    for what, present, detail in installation(lang):
        print(f"{'ok' if present else 'missing':<8} {what:<18} {detail}")
