"""From the inputs a user names to a list of files."""

import glob
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.formats.opening import read_opening
from dnlg.formats.registry import format_by_extension, format_named, format_names, is_named_text
from dnlg.storage import Place, Remote

_WILDCARD = re.compile(r"[*?\[]")
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|copyright|notice|changelog|contributing)(?![a-z])", re.I)


def find_files(inputs: Sequence[str]) -> list[Place]:
    """Expand files, folders, globs and URIs into a sorted list that holds each file once."""
    if not inputs:
        raise UsageError("No input was given. Name a file, a folder or a glob.")
    distinct: dict[Place, Place] = {}
    for path in sorted(
        (path for name in inputs for path in _expand(str(name))), key=lambda path: str(path).split("/")
    ):
        distinct.setdefault(path.resolve(), path)
    return list(distinct.values())


def _expand(name: str) -> list[Place]:
    if not name:
        raise UsageError("An input's name is empty. Name a file, a folder or a glob.")
    try:
        path = storage.place(name)
        name = str(path) if isinstance(path, Remote) else name  # without its credentials
        if path.is_file():
            return [path]
        if path.is_dir():
            found = _data_files(path)
            problem = f"The folder {name} holds no file in a known format ({format_names()})"
        elif path.exists():
            found, problem = [], f"{name} is a pipe or a device, and an input is read more than once"
        elif _WILDCARD.search(name):
            found, problem = _matches(path), f"No file matches {name}"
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
    return found


def _data_files(folder: Place) -> list[Place]:
    found = []
    for name in storage.listing(folder):
        path = folder / name
        # Hadoop and Spark keep unfinished output under `_temporary`.
        # Excel keeps a `~$` file beside a workbook that is open.
        hidden = any(part.startswith((".", "~$")) or part == "_temporary" for part in name.split("/"))
        if not hidden and (format_by_extension(path) or is_named_text(path)) and _is_file(path):
            found.append(path)
    found = _without_other_xml(found)
    # Beside other data, a `.txt` file is a note, or the same sentences without their trees.
    return [path for path in found if format_by_extension(path)] or _without_paperwork(found)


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


def _glob(pattern: Place) -> tuple[list[Place], list[Place]]:
    """The files and the folders that match."""
    if not isinstance(pattern, Remote):
        matches = [Path(match) for match in glob.glob(str(pattern), recursive=True)]
        return [path for path in matches if path.is_file()], [path for path in matches if path.is_dir()]
    base = next(parent for parent in pattern.parents if not _WILDCARD.search(str(parent.key)))
    files: list[Place] = []
    folders: list[Place] = []
    for path, is_folder in dict(_walk(base, pattern.key.relative_to(base.key).parts)).items():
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
    matches, folders = _glob(pattern)
    files = [path for path in matches if path.name != "_SUCCESS" and not path.name.startswith("~$")]
    # `data/*` means the data and not its README, but `part-*` may match only files with no extension.
    inside = [path for folder in folders for path in _data_files(folder)]
    known = [path for path in _without_other_xml(files) + inside if format_by_extension(path)]
    return known or _without_paperwork(files) + inside or files
