"""Where dnlg keeps its own files, what it can do without, and how to get that."""

import os
import shlex
import shutil
from importlib import metadata
from pathlib import Path

from dnlg.errors import UsageError

INSTALL_JAVA = "sudo apt-get install default-jre-headless"


def home() -> Path:
    if chosen := os.environ.get("DNLG_HOME"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "dnlg"


def default_cache() -> Path:
    return home() / "stages"


def make_default_cache() -> Path:
    """It holds copies of rows, which other users may have no right to read."""
    default_cache().mkdir(0o700, parents=True, exist_ok=True)
    return default_cache()


def install_command(extra: str) -> str:
    """It names the extra's own libraries, so it works wherever dnlg came from. dnlg is not on PyPI."""
    try:
        declared = metadata.requires("dnlg") or []
    except metadata.PackageNotFoundError:  # run from its source
        declared = []
    pairs = (line.replace('"', "'").partition(";") for line in declared)
    wanted = [name.strip() for name, _, marker in pairs if marker.strip() == f"extra == '{extra}'"]
    return shlex.join(["pip", "install", *(wanted or [extra])])


def find_java() -> str | None:
    """Where Spark looks: under JAVA_HOME if that is set, and otherwise on PATH."""
    home = os.environ.get("JAVA_HOME")
    return shutil.which("java", path=Path(home, "bin") if home else None)


def need_java(user: str) -> str:
    if java := find_java():
        return java
    if home := os.environ.get("JAVA_HOME"):
        raise UsageError(f"JAVA_HOME is {home}, which has no bin/java. Point it at Java 17 or later.")
    raise UsageError(
        f"{user} needs Java 17 or later, and there is none. "
        f"Install it (on Debian, `{INSTALL_JAVA}`), or set JAVA_HOME."
    )
