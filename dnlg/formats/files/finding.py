"""From the inputs a user names to a list of files."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from dnlg import storage
from dnlg.errors import DataError, UsageError
from dnlg.formats.files.lakes import is_delta, live_files
from dnlg.formats.files.opening import read_opening
from dnlg.formats.pieces import Placement
from dnlg.formats.registry import format_by_extension, format_named, format_names, is_named_text
from dnlg.storage import Place, Remote

_WILDCARD = re.compile(r"[*?\[]")
_MARKERS = ("_SUCCESS", "_delta_log", "_temporary")
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|copyright|notice|changelog|contributing)(?![a-z])", re.I)


@dataclass(frozen=True)
class Found:
    path: Place
    named: Place  # what the user named: the file, a folder above it, or the fixed start of a glob
    placement: Placement | None = None  # if it belongs to a Delta Lake table


def find_files(inputs: Sequence[str]) -> list[Place]:
    return [found.path for found in find_inputs(inputs)]


def find_inputs(inputs: Sequence[str]) -> list[Found]:
    """Expand files, folders, globs and URIs into a sorted list that holds each file once."""
    if not inputs:
        raise UsageError("No input was given. Name a file, a folder or a glob.")
    # A shell expands `out/*` to these too.
    names = [name for name in map(str, inputs) if name.rstrip("/").rpartition("/")[2] not in _MARKERS]
    tables = _Tables()
    found = [each for name in names or map(str, inputs) for each in tables.current(*_expand(name))]
    if not found:
        raise DataError(
            f"{storage.place(inputs[0])} holds none of the current rows of its Delta Lake table. "
            "Name the table's folder, and check that the table is not empty."
        )
    distinct: dict[Place, Found] = {}
    for each in sorted(found, key=lambda each: str(each.path).split("/")):
        distinct.setdefault(each.path.resolve(), each)
    return list(distinct.values())


class _Tables:
    """The Delta Lake tables that files lie in. Each log is read once, so all its files are of one version."""

    def __init__(self) -> None:
        self._is_delta, self._live = cache(is_delta), cache(live_files)

    def current(self, paths: list[Place], named: Place, whole: bool) -> Iterator[Found]:
        """Without the files that a table no longer uses. `whole` says that `named` is a folder."""
        base, seen = named.resolve(), set()
        for path in paths:
            real = base / "/".join(_below(named, path)) if path != named else base
            # Parquet may be a table's however it was named. Other files are only if all of it was.
            parquet = format_by_extension(path) is format_named("parquet")
            folders = real.parents[: None if parquet else len(_below(base, real))]
            table = next(filter(self._is_delta, folders), None)
            if table is None:
                yield Found(path, named)
            elif not whole:
                yield from [Found(path, named, self._live(table)[real])] if real in self._live(table) else ()
            elif table not in seen:  # by the log, so that a file which has gone is missed
                seen.add(table)
                for file, placement in self._live(table).items():
                    if base in file.parents:
                        yield Found(named / "/".join(_below(base, file)), named, placement)


def _below(folder: Place, path: Place) -> tuple[str, ...]:
    """The names that lead from a folder to a path in it."""
    steps = [path, *path.parents][: len(path.parents) - len(folder.parents)]
    return tuple(step.name for step in reversed(steps))


def _expand(name: str) -> tuple[list[Place], Place, bool]:
    """The files, what `Found` calls `named`, and whether they are all that a folder holds."""
    if not name:
        raise UsageError("An input's name is empty. Name a file, a folder or a glob.")
    try:
        path = storage.place(name)
        name = str(path) if isinstance(path, Remote) else name  # without its credentials
        if path.is_file():
            return [path], path, False
        if whole := path.is_dir():
            is_delta(path)  # a table that is refused may have no file in a known format
            found = _data_files(path)
            problem = f"The folder {name} holds no file in a known format ({format_names()})"
        elif path.exists():
            found, problem = [], f"{name} is a pipe or a device, and an input is read more than once"
        elif _WILDCARD.search(name):
            found, problem = _matches(path), f"No file matches {name}"
            path = _fixed_start(path)
        else:
            found, problem = [], f"{name} does not exist"
    except (OSError, RuntimeError) as error:  # RuntimeError: `~user` names nobody
        if isinstance(error, OSError) and storage.is_passing(error):
            raise
        raise UsageError(f"{name} cannot be opened ({error}). Check the path and its permissions.") from error
    if not found and isinstance(path, Remote):
        raise UsageError(f"{problem}. Check the bucket's name and the path.")
    if not found:
        raise UsageError(f"{problem}. Give the path of a data file; relative paths start at {Path.cwd()}.")
    return found, path, whole


def _data_files(folder: Place) -> list[Place]:
    found = []
    for name in storage.listing(folder):
        path = folder / name
        # Excel keeps a `~$` file beside a workbook that is open.
        *folders, _ = parts = name.split("/")
        hidden = any(part.startswith((".", "~$")) for part in parts) or any(map(_is_private, folders))
        if not hidden and (format_by_extension(path) or is_named_text(path)) and _is_file(path):
            found.append(path)
    found = _without_other_xml(found)
    # Beside other data, a `.txt` file is a note, or the same sentences without their trees.
    return [path for path in found if format_by_extension(path)] or _without_paperwork(found)


def _is_private(folder: str) -> bool:
    """Engines keep their logs and unfinished output in folders such as `_temporary`."""
    return folder.startswith("_") and "=" not in folder


def _without_other_xml(files: list[Place]) -> list[Place]:
    """XML is often a tool's own file. But if one is WebNLG's, all are taken, so that a broken one shows."""
    webnlg = format_named("webnlg")
    xml = [path for path in files if format_by_extension(path) is webnlg]
    if not xml or any(webnlg.recognise(read_opening(str(path))) for path in xml):
        return files
    return [path for path in files if format_by_extension(path) is not webnlg]


def _is_file(listed: Place) -> bool:
    """On disk it may be a pipe or a broken link. A store need not be asked again."""
    return isinstance(listed, Remote) or listed.is_file()


def _without_paperwork(files: list[Place]) -> list[Place]:
    return [path for path in files if not _PAPERWORK.match(path.name)]


def _fixed_start(pattern: Place) -> Place:
    paths = ((parent, parent.key if isinstance(parent, Remote) else parent) for parent in pattern.parents)
    return next(parent for parent, path in paths if not _WILDCARD.search(str(path)))


def _glob(pattern: Place) -> tuple[list[Place], list[Place]]:
    """The files and the folders that match."""
    if not isinstance(pattern, Remote):
        matches = [Path(match) for match in glob.glob(str(pattern), recursive=True)]
        return [path for path in matches if path.is_file()], [path for path in matches if path.is_dir()]
    base = _fixed_start(pattern)
    files: list[Place] = []
    folders: list[Place] = []
    for path, is_folder in dict(_walk(base, _below(base, pattern))).items():
        (folders if is_folder else files).append(path)
    return files, folders


def _walk(folder: Place, pattern: Sequence[str]) -> Iterator[tuple[Place, bool]]:
    """Each match, and whether it is a folder. It goes level by level, since a bucket can be vast."""
    if not pattern:
        yield folder, True
        return
    first, rest = pattern[0], pattern[1:]
    if first == "**":
        yield from _walk(folder, rest)
    for entry in storage.listing(folder, recursive=False):
        name = entry.rstrip("/")
        if fnmatchcase(name, first) and (first.startswith(".") or not name.startswith(".")):
            if entry.endswith("/"):
                yield from _walk(folder / name, pattern if first == "**" else rest)
            elif not rest:
                yield folder / name, False


def _matches(pattern: Place) -> list[Place]:
    base, (matches, folders) = _fixed_start(pattern), _glob(pattern)
    if not any(part.startswith("_") for part in _below(base, pattern)):
        matches = [path for path in matches if not any(map(_is_private, _below(base, path.parent)))]
        folders = [path for path in folders if not any(map(_is_private, _below(base, path)))]
    files = [path for path in matches if path.name != "_SUCCESS" and not path.name.startswith("~$")]
    # `data/*` means the data and not its README, but `part-*` may match only files with no extension.
    inside = [path for folder in folders for path in _data_files(folder)]
    known = [path for path in _without_other_xml(files) + inside if format_by_extension(path)]
    return known or _without_paperwork(files) + inside or files
