"""Python's garbage collector, as dnlg's own processes set it."""

import gc


def collect_seldom() -> None:
    """Stages make millions of small objects and few cycles, so frequent collections would only waste time."""
    gc.set_threshold(100_000, 10, 10)
