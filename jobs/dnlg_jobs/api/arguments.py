"""A function's arguments as a configuration. A table becomes a file, which messages do not name."""

import logging
import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

import pyarrow as pa

from dnlg.choices import as_arguments, reword
from dnlg.errors import DataError, DnlgError
from dnlg.formats.records.columns import find_column, fold
from dnlg.models.frames import NAME, as_table
from dnlg.models.model import Model
from dnlg.models.tables import SOURCE
from dnlg.storage import Remote
from dnlg.utils.garbage import collecting_seldom
from dnlg_jobs import batch
from dnlg_jobs.config import INPUT_KEYS, Config, from_flags
from dnlg_pipelines.inputs.snapshots import snapshot

# The modules whose warnings name an input or a flag.
_WARNING = ("results.rejections", "generation.planning", "evaluation.matching", "inputs.reading")

_Result = TypeVar("_Result")


@dataclass
class Call:
    """One call of a function. Its scratch folder goes when it ends."""

    arguments: Collection[str]
    config: Config
    scratch: Path
    names: dict[str, str] = field(default_factory=dict)  # by file, what the user knows it as

    def take(self, key: str, given: Any, columns: Mapping[str, Any], cached: bool = True) -> None:
        """Make `given` the input `key`. `columns` has the `id` and `ignore` of a model or an output."""
        if given is None:
            return
        if isinstance(given, Iterator) and not hasattr(given, "__arrow_c_stream__"):  # as from `Path.glob`
            given = list(given)
        names = given if isinstance(given, list | tuple) else [given]
        if names and all(map(is_path, names)):
            self.set(**{key: tuple(map(_plain, names))})
            return
        id_column = self.config.id_column or columns.get("id")
        table = as_table(given, id_column)
        name = NAME if key in ("data", "input") else f"{NAME} `{key}`"
        if not table.num_rows:
            raise DataError(f"{name.capitalize()} has no rows.")
        if find_column(table.column_names, "conll"):
            file = self._trees(key, table)
        else:
            ignore = (*self.config.ignore, *columns.get("ignore", ()))
            read = filter(None, (id_column, self.config.text_column, *self.config.keep))
            # What is no column may be a slot or a key inside one, and so cannot be kept out of the file.
            cached = cached and all(find_column(table.column_names, name) for name in ignore)
            file = self.store(_blanked(table, {*map(fold, ignore)} - {*map(fold, read)}), cached)
        self.names[file] = name
        self.set(**{key: (file,)})

    def store(self, table: pa.Table, cached: bool = True) -> str:
        return str(snapshot(table.to_reader(), batch.make_cache(self.config) if cached else self.scratch))

    def set(self, **keys: Any) -> None:
        self.config = self.config.model_copy(update=keys)

    def reworded(self, message: str) -> str:
        for file, name in self.names.items():
            message = re.sub(rf"{re.escape(file)}(?=:\d)", SOURCE, message).replace(file, name)  # an id first
        message = as_arguments(message, self.arguments)
        return f"T{message[1:]}" if message.startswith(NAME) else message

    def renamed(self, result: _Result) -> _Result:
        """With rows and ids named as `generate_table` names them."""
        found: Any = result
        if isinstance(result, str):
            for file in self.names:
                found = found.replace(file, SOURCE).replace(file.rpartition("/")[2], SOURCE)
        elif isinstance(result, list | tuple):
            found = type(result)(map(self.renamed, result))
        elif is_dataclass(found) and not isinstance(found, type):
            found = replace(found, **{f.name: self.renamed(getattr(found, f.name)) for f in fields(found)})
        return found

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.reworded(record.getMessage()), ()
        return True

    def _trees(self, key: str, table: pa.Table) -> str:
        trees = table[find_column(table.column_names, "conll")].to_pylist()
        if empty := [row for row, tree in enumerate(trees) if not (isinstance(tree, str) and tree.strip())]:
            raise DataError(f"Row {empty[0]} of the table has no tree in `conll`. Put its lines there.")
        file = self.scratch / f"{self.scratch.name}-{key}"  # a name that `renamed` will find nowhere else
        file.write_text("".join(f"{tree.strip()}\n\n" for tree in trees), "utf-8")
        return str(file)


@contextmanager
def calling(arguments: Mapping[str, Any], *others: str) -> Iterator[Call]:
    """The arguments are keys, but for `others`. The caller takes any input among those."""
    keys = {name: _plain(value) for name, value in arguments.items() if name not in (*INPUT_KEYS, *others)}
    with tempfile.TemporaryDirectory(prefix="dnlg-") as scratch, collecting_seldom(), ExitStack() as undo:
        call = Call(tuple(arguments), from_flags({}), Path(scratch))
        for logger in (logging.getLogger(f"dnlg_pipelines.{name}") for name in _WARNING):
            logger.addFilter(call)
            undo.callback(logger.removeFilter, call)
        try:
            call.config = from_flags(keys)
            for key in INPUT_KEYS:
                if key not in others:
                    call.take(key, arguments.get(key), {})
            yield call
        except DnlgError as error:
            reword(error, call.reworded(str(error)))
            raise


def is_path(given: object) -> TypeGuard[str | os.PathLike[str] | Remote]:
    return isinstance(given, str | os.PathLike | Remote)


def _plain(value: Any) -> Any:
    """As a flag would give it."""
    if isinstance(value, Model):
        return value.folder
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return [str(each) for each in value]
    return value


def _blanked(table: pa.Table, hidden: Collection[str]) -> pa.Table:
    """The columns stay, since a model remembers to ignore only those that it met."""
    names = table.column_names
    return pa.table([pa.nulls(len(table)) if fold(n) in hidden else table[n] for n in names], names=names)
