"""Times the loading of a model. It is apart from the other probes, since their imports would be a help."""

from typing import Any

from benchmarks.speed.timing import timed


def load(model: str) -> dict[str, Any]:
    """`seconds` includes importing dnlg and all it needs; `again_seconds` is a second load, without that."""
    with timed() as cost:
        import dnlg

        dnlg.load(model)
    with timed() as again:
        dnlg.load(model)
    return cost | {"again_seconds": again["seconds"]}
