"""What `dnlg setup` reports: which parsers, models and system tools are here."""

import os
import shutil
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from dnlg.parsers.choice import PARSERS, adapter, installed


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
            Component(name, present, metadata.version(name) if present else adapter(name).INSTALL),
            Component(f"{name} model ({lang})", folder is not None, str(folder or setup)),
        ]
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(java_home, "bin") if java_home else None)
    hint = "only Spark needs it: sudo apt-get install default-jre-headless"
    return [*components, Component("Java", java is not None, java or hint)]
