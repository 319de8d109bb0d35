"""The flags that several commands share."""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Context, Option

Model = Annotated[str, Option(metavar="DIR", help="The model's folder.")]
Format = Annotated[str | None, Option(metavar="NAME", help="The data's format. [default: detected]")]
Table = Annotated[str | None, Option(metavar="NAME", help="Read this table of a database.")]
Query = Annotated[str | None, Option(metavar="SQL", help="Read this query's rows from a database.")]
Sheet = Annotated[list[str] | None, Option(metavar="NAME", help="Read this sheet of a workbook. Repeatable.")]
Dates = Annotated[
    str | None, Option(metavar="ORDER", help="dmy or mdy, where 01/02/2024 could be either; or as-written.")
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="point or comma, where 1,234 could be either; or as-written.")
]
TextColumn = Annotated[str | None, Option(metavar="COL", help="The column that holds the texts.")]
IdColumn = Annotated[str | None, Option(metavar="COL", help="The column that names each row. [default: id]")]
Ignore = Annotated[list[str] | None, Option(metavar="COL", help="Hide this field. Repeatable.")]
Require = Annotated[list[str] | None, Option(metavar="COL", help="Always say this field. Repeatable.")]
Limit = Annotated[int | None, Option(metavar="N", help="Read only the first N rows.")]
MaxRejected = Annotated[
    float | None, Option(metavar="SHARE", help="Stop if a larger share of rows is rejected. [default: 0.1]")
]
Top = Annotated[int, Option(metavar="N", min=1, help="How many distinct texts to give for each input.")]
BeamWidth = Annotated[int | None, Option(metavar="B", min=1, help="The width of the search.")]
OnlyMissing = Annotated[bool, Option("--only-missing", help="Leave alone the rows that have a text.")]
Explain = Annotated[bool, Option("--explain", help="Show where each stretch of the text came from.")]
Lang = Annotated[str, Option(metavar="CODE", help="The texts' language.")]
Parser = Annotated[str, Option(metavar="NAME", help="auto, stanza or spacy.")]
ParserModel = Annotated[str | None, Option(metavar="DIR", help="A parser model of your own.")]
Scheme = Annotated[
    str | None, Option(metavar="NAME", help="The deep trees' scheme: dsynt or sr19. [default: dsynt]")
]
Out = Annotated[str, Option(metavar="DIR", help="The output folder.")]
Json = Annotated[bool, Option("--json", help="Print the scores as one JSON object.")]
Meteor = Annotated[bool, Option("--meteor", help="Also compute METEOR.")]
Ban = Annotated[
    list[str] | None, Option(metavar="PHRASE", help="Never write this phrase or fragment id. Repeatable.")
]
Vary = Annotated[bool, Option("--vary", help="Spread rows of one shape over the good wordings.")]
AsOf = Annotated[
    str | None, Option(metavar="DATE", help="Dates before this one are past: 2026-03-05, or today.")
]
WordingFile = Annotated[
    str | None, Option(metavar="FILE", help="Follow this wording file, which `dnlg wording` makes.")
]
ApprovedOnly = Annotated[
    bool, Option("--approved-only", help="Reject a row that needs wording which is not approved.")
]
MaxChars = Annotated[int | None, Option(metavar="N", min=1, help="Say less, so that no text is longer.")]
Input = Annotated[
    list[str], Argument(metavar="INPUT...", help="Records or trees: files, globs or a database.")
]
MinScore = Annotated[list[str] | None, Option(metavar="NAME=X", help="Fail under this score. Repeatable.")]
MaxScore = Annotated[list[str] | None, Option(metavar="NAME=X", help="Fail over this score. Repeatable.")]
Previous = Annotated[
    str | None, Option(metavar="OUT", help="Keep this output's text for each unchanged row.")
]
Conf = Annotated[Path, Argument(metavar="CONF", help="A YAML file whose keys are the other commands' flags.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a key. Repeatable.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would be reused, and publish nothing.")]
Engine = Annotated[str | None, Option(metavar="NAME", help="local, beam or spark. [default: local]")]
Workers = Annotated[int | None, Option(metavar="N", help="Local processes. [default: by the input's size]")]
Cache = Annotated[
    str | None, Option(metavar="DIR", help="Where stage results are kept. [default: ~/.cache/dnlg/stages]")
]
Texts = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="The texts of WeatherGov or RoboCup lines, one a line. Repeatable."),
]
DevTexts = Annotated[list[str] | None, Option(metavar="FILE", help="Likewise for the held-out data.")]
ReferenceTexts = Annotated[list[str] | None, Option(metavar="FILE", help="Likewise for the references.")]

Group = Mapping[str, tuple[Any, Any]]  # each flag's type and default
Command = TypeVar("Command", bound=Callable[..., None])

READING: Group = {
    "format": (Format, None),
    "table": (Table, None),
    "query": (Query, None),
    "sheet": (Sheet, None),
    "dates": (Dates, None),
    "decimal": (Decimal, None),
    "text_column": (TextColumn, None),
    "id_column": (IdColumn, None),
}
PARSING: Group = {"lang": (Lang, "en"), "parser": (Parser, "auto"), "parser_model": (ParserModel, None)}
CHOOSING: Group = {
    "beam": (BeamWidth, None),
    "require": (Require, None),
    "ignore": (Ignore, None),
    "ban": (Ban, None),
    "vary": (Vary, False),
    "as_of": (AsOf, None),
    "max_chars": (MaxChars, None),
}
REVIEWED: Group = {"wording": (WordingFile, None), "approved_only": (ApprovedOnly, False)}
RUNNING: Group = {"engine": (Engine, None), "workers": (Workers, None), "cache": (Cache, None)}


def adding(*groups: Group) -> Callable[[Command], Command]:
    """Give a command these flags in place of its `**` parameter. Typer finds them in its signature."""

    def add(command: Any) -> Any:
        *own, _ = signature(command).parameters.values()
        shared = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for group in groups
            for name, (kind, default) in group.items()
        ]
        command.__signature__ = signature(command).replace(parameters=[*own, *shared])
        return command

    return add


def keys(context: Context, *others: str) -> dict[str, Any]:
    """A command's parameters, but for `others`, as configuration keys, which have the same names."""
    return {name: value for name, value in context.params.items() if name not in others}
