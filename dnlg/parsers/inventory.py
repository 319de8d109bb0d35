"""What `dnlg setup` reports: which parsers, models, extras and system tools are here."""

from importlib import metadata
from typing import NamedTuple

from dnlg.parsers.choice import PARSERS, adapter, installed
from dnlg.utils.installing import INSTALL_JAVA, find_java, install_command

_EXTRAS = {"spark": "pyspark", "dask": "distributed", "meteor": "pycocoevalcap"}  # with a library of each


class Component(NamedTuple):
    what: str
    present: bool
    detail: str  # its version or place, or how to install it


def installation(lang: str = "en") -> list[Component]:
    """List what is present and what is missing, without importing or downloading any of it."""
    components = []
    for name in PARSERS:
        present = installed(name)
        folder = adapter(name).find(lang) if present else None
        setup = f"dnlg setup --parser {name} --lang {lang}"
        components += [
            Component(name, present, metadata.version(name) if present else install_command(name)),
            Component(f"{name} model ({lang})", folder is not None, str(folder or setup)),
        ]
    for extra, library in _EXTRAS.items():
        present = installed(library)
        components.append(
            Component(extra, present, metadata.version(library) if present else install_command(extra))
        )
    java = find_java()
    return [*components, Component("Java", bool(java), java or f"for Spark and METEOR: {INSTALL_JAVA}")]
