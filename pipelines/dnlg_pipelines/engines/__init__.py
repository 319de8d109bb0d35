"""The engines by name. A new one is a subclass of `dataflow.engine.Engine`, and a line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dnlg_pipelines.dataflow.engine import Engine

ENGINES = {
    "local": "local_engine:LocalEngine",
    "beam": "beam_engine:BeamEngine",
    "spark": "spark_engine:SparkEngine",
}


def engine_named(name: str) -> "type[Engine]":
    """Only the chosen one is imported."""
    return resolve_name(f"{__name__}.{ENGINES[name]}")
