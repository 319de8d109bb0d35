"""Learns from examples to write text from data, and says nothing the data does not."""

from os import PathLike

from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.models.interface import Model
from dnlg.records import Fact, Record
from dnlg.texts import Branch, Span, Text

__version__ = "0.1.0"
__all__ = [
    "Branch",
    "DataError",
    "DnlgError",
    "Fact",
    "Model",
    "Record",
    "Span",
    "Text",
    "UsageError",
    "load",
]


def load(folder: str | PathLike[str]) -> Model:
    """Open a trained model, of either generator, from a path or a URI."""
    from dnlg.models.loading import load_model  # Arrow is slow to import, and `--help` does not need it

    return load_model(folder)
