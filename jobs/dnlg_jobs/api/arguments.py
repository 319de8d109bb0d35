"""A function's arguments as a configuration. A table becomes a file, which goes by the name `table`."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

import pyarrow as pa

from dnlg import storage
from dnlg.choices import naming_arguments
from dnlg.errors import DataError, UsageError
from dnlg.formats.records.columns import find_column
from dnlg.formats.records.hiding import Hider
from dnlg.models.frames import SOURCE, as_table
from dnlg.models.model import Model
from dnlg.storage import Place, Remote
from dnlg.utils.garbage import collecting_seldom
from dnlg_jobs import batch, databases
from dnlg_jobs.config import INPUT_KEYS, Config, from_flags
from dnlg_jobs.inputs import read_options
from dnlg_pipelines.inputs.ignoring import Uses, uses_of
from dnlg_pipelines.inputs.snapshots import snapshot


@dataclass
class Call:
    """One call of a function. Its scratch folder goes when it ends."""

    config: Config
    scratch: Path

    def take(
        self,
        inputs: Mapping[str, Any],
        model: Mapping[str, Any] | None = None,
        output: Mapping[str, Any] | None = None,
        cached: bool = True,
    ) -> None:
        """Set the inputs, by key. The manifests are of the `model` at hand, and of an `output` to score."""
        given = {key: _listed(each) for key, each in inputs.items() if each is not None}
        paths = {key: names for key, each in given.items() if (names := _paths(each))}
        if given and not paths and (self.config.table or self.config.query):
            raise UsageError("`table` and `query` are for a database. Leave them out, or give its address.")
        databases.check_tables(self.config.model_copy(update=paths))
        columns = (model or {}).get("columns", {})
        uses = uses_of(read_options(self.config), columns, output or {})
        id_column = self.config.id_column or columns.get("id")
        for key, each in given.items():
            self.set(**{key: paths.get(key) or (self._copy(key, as_table(each, id_column), uses, cached),)})

    def _copy(self, key: str, table: pa.Table, uses: Uses, cached: bool) -> str:
        name = SOURCE if key in ("data", "input") else f"{SOURCE} `{key}`"
        if not table.num_rows:
            raise DataError(f"The {name} has no rows.")
        if find_column(table.column_names, "conll"):
            file: Place = self._trees(key, table)
        else:
            # What is no column may be a slot or a key inside one, and so cannot be kept out of the file.
            cached = cached and all(find_column(table.column_names, name) for name in uses.ignored)
            file = self.store(Hider(table.column_names, uses.hidden).hide(table), cached)
        return storage.alias(name, lambda: file)

    def store(self, table: pa.Table, cached: bool = True) -> Place:
        return snapshot(table.to_reader(), batch.make_cache(self.config) if cached else self.scratch)

    def set(self, **keys: Any) -> None:
        self.config = self.config.model_copy(update=keys)

    def _trees(self, key: str, table: pa.Table) -> Path:
        trees = table[find_column(table.column_names, "conll")].to_pylist()
        if empty := [row for row, tree in enumerate(trees) if not (isinstance(tree, str) and tree.strip())]:
            raise DataError(f"Row {empty[0]} of the table has no tree in `conll`. Put its lines there.")
        file = self.scratch / key
        file.write_text("".join(f"{tree.strip()}\n\n" for tree in trees), "utf-8")
        return file


@contextmanager
def calling(arguments: Mapping[str, Any], *others: str) -> Iterator[Call]:
    """The arguments are keys, but for `others`. The caller takes any input among those."""
    keys = {name: _plain(value) for name, value in arguments.items() if name not in (*INPUT_KEYS, *others)}
    with (
        tempfile.TemporaryDirectory(prefix="dnlg-") as scratch,
        collecting_seldom(),
        naming_arguments(arguments),
    ):
        call = Call(from_flags(keys), Path(scratch))
        call.take({key: arguments.get(key) for key in INPUT_KEYS if key not in others})
        yield call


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


def _listed(given: Any) -> Any:
    """An iterator, as from `Path.glob`, can be looked through only once."""
    return list(given) if isinstance(given, Iterator) and not hasattr(given, "__arrow_c_stream__") else given


def _paths(given: Any) -> tuple[str, ...]:
    names = given if isinstance(given, list | tuple) else [given]
    return tuple(map(_plain, names)) if all(map(is_path, names)) else ()
