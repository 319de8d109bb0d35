"""Which code made a result."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata

import dnlg
from dnlg.models.integrity import source_version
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
