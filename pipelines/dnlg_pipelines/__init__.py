"""The jobs as dataflow: stages, the engine that runs them, and the folders that they publish.

`GenerateTexts` (Beam) and `generate_texts` (Spark) put the generation step in a user's own pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dnlg_pipelines.transforms.in_beam import GenerateTexts
    from dnlg_pipelines.transforms.in_spark import generate_texts

__all__ = ["GenerateTexts", "generate_texts"]

_HOMES = {"GenerateTexts": "transforms.in_beam", "generate_texts": "transforms.in_spark"}


def __getattr__(name: str) -> Any:
    """An engine is slow to import and may not be installed, so each comes only with the name that uses it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
