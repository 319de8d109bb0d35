"""The protocols by name."""

from collections.abc import Callable
from pathlib import Path

from dnlg.errors import UsageError
from dnlg.metrics.e2e import E2E
from dnlg.metrics.plain import Plain
from dnlg.metrics.protocol import Protocol
from dnlg.metrics.rnnlg import Rnnlg
from dnlg.metrics.rnnlg_resources import read_resources

_OPENERS: dict[str, Callable[[Path], Protocol]] = {
    "e2e": lambda references: E2E(),
    "plain": lambda references: Plain(),
    "rnnlg": lambda references: Rnnlg(read_resources(references)),
}
PROTOCOLS = tuple(_OPENERS)


def open_protocol(name: str, references: Path) -> Protocol:
    """The protocol of that name, with any resource files it needs read from beside `references`."""
    if name not in _OPENERS:
        raise UsageError(f"There is no protocol called {name!r}. Choose one of: {', '.join(PROTOCOLS)}.")
    return _OPENERS[name](references)
