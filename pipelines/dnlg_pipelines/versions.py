"""Which code made a result."""

import io
import platform
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

import cloudpickle

import dnlg
from dnlg.models.integrity import source_version, sources
from dnlg.utils.hashing import digest

_LIBRARIES = (
    "apache-beam",
    "babel",
    "chardetng-py",
    "deltalake",
    "kenlm",
    "numpy",
    "openpyxl",
    "pyarrow",
    "sacrebleu",
    "scikit-learn",
    "scipy",
    "spacy",
    "stanza",
    "wordninja",
)
_IMPORT = re.compile(r"from (dnlg[\w.]*) import (\([^)]*|.*)")


@cache
def library_versions() -> dict[str, str]:
    found = {"dnlg": dnlg.__version__, "python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


@cache
def code_version() -> str:
    """A hash of the source and the libraries' versions: no edit or upgrade may meet a stale result."""
    return digest(source_version(), library_versions())


def version_of(*work: object) -> str:
    """The same for only the code that these functions and values can run. It outlasts other upgrades."""
    return digest(list(map(_hash_of, sorted(modules_of(*work)))), library_versions() | {"dnlg": ""})


@cache
def _hash_of(module: str) -> str:
    return digest(module, sources()[module])


def modules_of(*work: object) -> set[str]:
    """Those that a worker must import to unpickle it, and all that those import."""
    (pickler := _Noting()).dump(work)
    found, new = set[str](), pickler.modules & sources().keys()
    while new:
        found |= new
        new = set().union(*map(imports_of, new)) - found
    return found


@cache
def imports_of(module: str) -> set[str]:
    """Those in functions and for annotations too. Parsing every file would add a second to each run."""
    known = sources()
    return {
        f"{package}.{name}" if f"{package}.{name}" in known else package
        for package, names in _IMPORT.findall(known[module])
        for name in re.findall(r"\w+", re.sub(r"#.*| as \w+", "", names))
    } & known.keys()


class _Noting(cloudpickle.Pickler):
    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        self.modules.add(getattr(value, "__module__", ""))
        return super().reducer_override(value)
