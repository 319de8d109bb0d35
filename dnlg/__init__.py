"""Learns from examples to write text from data, and says nothing the data does not."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.models.model import Model
from dnlg.records import Fact, Record
from dnlg.texts import Branch, Span, Text

if TYPE_CHECKING:
    from dnlg_jobs.api import Forecast, Report, check, evaluate, report, train

__version__ = "0.1.0"
__all__ = [
    "Branch",
    "DataError",
    "DnlgError",
    "Fact",
    "Forecast",
    "Model",
    "Record",
    "Report",
    "Span",
    "Text",
    "UsageError",
    "check",
    "evaluate",
    "load",
    "report",
    "train",
]


def load(folder: str | PathLike[str]) -> Model:
    """Open a trained model, of either generator, from a path or a URI."""
    from dnlg.models.loading import load_model  # Arrow is slow to import, and `--help` does not need it

    return load_model(folder)


def __getattr__(name: str) -> Any:
    """The jobs are slow to import, so they come only with a name that needs them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dnlg_jobs import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
