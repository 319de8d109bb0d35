"""`dnlg.train`, `check`, `evaluate` and `report`. A keyword is the command's flag of the same name."""

import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, Unpack

import pyarrow as pa

from dnlg import storage
from dnlg.choices import TableOptions, check_known
from dnlg.errors import UsageError
from dnlg.formats.records.columns import find_column
from dnlg.models.frames import as_table
from dnlg.models.loading import check_digest, current_folder, load_model
from dnlg.models.model import Model, Table
from dnlg.texts import Text
from dnlg_jobs import batch
from dnlg_jobs.api.arguments import calling, is_path
from dnlg_jobs.api.jobs import Report, forecast, write_report
from dnlg_pipelines.auditing.forecast import Forecast
from dnlg_pipelines.databases.addresses import address_of
from dnlg_pipelines.results.publishing import TEXTS, read_manifest

Location: TypeAlias = str | PathLike[str]  # a path or a URI
Files: TypeAlias = Location | Sequence[Location]  # also folders, globs and databases
Data: TypeAlias = Files | Table
Dates: TypeAlias = Literal["dmy", "mdy", "as-written"] | None
Decimal: TypeAlias = Literal["point", "comma", "as-written"] | None
Engine: TypeAlias = Literal["local", "beam", "spark"] | None

_OF_TABLES = "columns", "schema"  # which a column or a list lacks
_FOR_REFERENCES = "text_column", "id_column", "dates", "decimal"
_SCORED = "text", "alternatives"


def train(
    data: Data,
    model: Location | None = None,
    *,
    dev: Data | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    ignore: Collection[str] = (),
    require: Collection[str] = (),
    lang: str = "en",
    support: Literal["strict", "common"] = "strict",
    method: Literal["fragments", "paper"] = "fragments",
    lm: Location | None = None,
    morphology: Model | Location | None = None,
    deep: Files | None = None,
    scheme: Literal["dsynt", "sr19"] | None = None,
    parser: Literal["auto", "stanza", "spacy"] = "auto",
    parser_model: Location | None = None,
    table: str | None = None,
    query: str | None = None,
    format: str | None = None,
    sheet: Collection[str] = (),
    dates: Dates = None,
    decimal: Decimal = None,
    texts: Files | None = None,
    dev_texts: Files | None = None,
    limit: int | None = None,
    max_rejected: float | None = None,
    engine: Engine = None,
    workers: int | None = None,
    cache: Location | None = None,
    beam_options: Sequence[str] = (),
    spark_options: Sequence[str] = (),
) -> Model:
    """Learn from records with texts, or from a treebank, into the folder `model`.

    With no `model`, the result is kept in a temporary folder for as long as it is used. Keep it with `save`.
    """
    with calling(dict(locals())) as call, ExitStack() as unless_trained:
        if model is None:
            temporary = tempfile.mkdtemp(prefix="dnlg-")
            unless_trained.callback(shutil.rmtree, temporary, ignore_errors=True)
            call.set(model=Path(temporary, "model"))
        batch.train(batch.open_engine(call.config), call.config)
        trained = load_model(batch.needed(call.config.model, "model"))
        weakref.finalize(trained, unless_trained.pop_all().close)
        return trained


def check(
    input: Data,
    model: Model | Location,
    *,
    only_missing: bool = False,
    limit: int | None = None,
    require: Collection[str] = (),
    ignore: Collection[str] = (),
    ban: Collection[str] = (),
    beam: int | None = None,
    vary: bool = False,
    as_of: str | date | None = None,
    max_chars: int | None = None,
    wording: Location | None = None,
    approved_only: bool = False,
    text_column: str | None = None,
    id_column: str | None = None,
    table: str | None = None,
    query: str | None = None,
    format: str | None = None,
    sheet: Collection[str] = (),
    dates: Dates = None,
    decimal: Decimal = None,
) -> Forecast:
    """Forecast what generating would give, from a sample of `limit` rows, and find faults in the data."""
    with calling(dict(locals()), "input") as call:
        opened = _opened(model)
        call.take({"input": input}, opened.manifest, cached=False)
        return forecast(call.config, opened)


def evaluate(
    output: Location | Table | Iterable[str | Text | None],
    references: Data,
    *,
    protocol: str | None = None,
    meteor: bool = False,
    training: Data | None = None,
    model: Model | Location | None = None,
    deep: Files | None = None,
    min_score: Mapping[str, float] | None = None,
    max_score: Mapping[str, float] | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    ignore: Collection[str] = (),
    table: str | None = None,
    query: str | None = None,
    format: str | None = None,
    sheet: Collection[str] = (),
    dates: Dates = None,
    decimal: Decimal = None,
    reference_texts: Files | None = None,
    training_texts: Files | None = None,
    max_rejected: float | None = None,
    engine: Engine = None,
    workers: int | None = None,
    cache: Location | None = None,
    beam_options: Sequence[str] = (),
    spark_options: Sequence[str] = (),
) -> dict[str, Any]:
    """Score an output folder, a file, a table with the column `text`, or a list of texts.

    Returns the scores by name, with their `intervals` and `signature`.
    """
    with calling(dict(locals()), "output", "references", "training") as call:
        if is_path(output):
            out = storage.place(output)
            manifest = read_manifest(out)
            call.set(out=out)
        else:
            file = call.store(_texts_in(output, id_column))
            out, manifest = storage.place(storage.alias("table `output`", lambda: file)), {}
        call.take({"references": references, "training": training}, output=manifest)
        scores = batch.score(batch.open_engine(call.config), call.config, out)
        batch.gates_of(call.config).check_scores(scores, out)
        return scores


def report(
    source: Data,
    model: Model | Location | None = None,
    *,
    top: int = 1,
    references: Data | None = None,
    protocol: str | None = None,
    meteor: bool = False,
    table: str | None = None,
    query: str | None = None,
    format: str | None = None,
    sheet: Collection[str] = (),
    reference_texts: Files | None = None,
    max_rejected: float | None = None,
    engine: Engine = None,
    workers: int | None = None,
    cache: Location | None = None,
    **options: Unpack[TableOptions],
) -> Report:
    """The page about an output folder, or else about what `model` writes for the rows of `source`.

    `options` are those of `generate_table`. With `references`, the page has scores too.
    """
    arguments = {name: value for name, value in locals().items() if name != "options"} | options
    check_known(options, TableOptions.__annotations__)
    with calling(arguments, "source", "references") as call:
        folder = storage.place(source) if is_path(source) and not address_of(str(source)) else None
        if folder and (model is None or read_manifest(folder).get("kind") == TEXTS):
            refused = [*options, *(["top"] if top > 1 else [])]
            if unused := [name for name in refused if name not in _FOR_REFERENCES]:
                raise UsageError(
                    f"`{unused[0]}` is for writing texts, and {folder} has its own. Leave it out."
                )
            call.set(out=folder)
            call.take({"references": references}, output=read_manifest(folder))
            return write_report(call.config)
        if model is None:
            raise UsageError("A report on rows needs the model that writes their texts. Give `model` too.")
        opened = _opened(model)
        check_digest(current_folder(opened.folder), opened.digest)
        call.take({"input": source, "references": references}, opened.manifest)
        call.set(out=call.scratch / "out")
        # Rejected rows are among the things that the page is for.
        lenient = call.config.model_copy(update={"max_rejected": 1.0} if max_rejected is None else {})
        batch.generate(batch.open_engine(lenient), lenient)
        call.set(ignore=())  # the output remembers them, and the references need not have them
        return replace(write_report(call.config), path=None)


def _opened(model: Model | Location) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def _texts_in(output: Any, id_column: str | None) -> pa.Table:
    """Only what scoring reads, since the table may be the user's own, with columns that are to be ignored."""
    if hasattr(output, "to_pylist") and not hasattr(output, "schema"):  # a column of Arrow's
        output = output.to_pylist()
    if isinstance(output, Iterable) and not any(hasattr(type(output), name) for name in _OF_TABLES):
        output = [_as_row(each) for each in output]
    table = as_table(output, id_column)
    if not find_column(table.column_names, "text"):
        raise UsageError("`output` has no column `text`. Give its column of texts, or rename that.")
    wanted = {"id": id_column or "id"} | {name: name for name in _SCORED}
    if "content_hash" in table.column_names:  # it is `generate_table`'s, which calls any id `id`
        wanted |= {name: name for name in ("id", "source", "row", "tokens", "conll")}
    found = {name: find_column(table.column_names, given) for name, given in wanted.items()}
    return pa.table({name: table[column] for name, column in found.items() if column})


def _as_row(text: object) -> Mapping[str, Any]:
    if isinstance(text, Text):
        return {"text": text.text, "alternatives": text.alternatives}
    return text if isinstance(text, Mapping) else {"text": text}
