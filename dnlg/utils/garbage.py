"""Python's garbage collector, kept out of the way of work that makes many objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Stages make millions of small objects and few cycles, so frequent collections would only waste time."""
    gc.set_threshold(100_000, 10, 10)


def discard(*finished: object) -> None:
    """Empty objects that cache their own methods. Each is a cycle, which only the collector would free."""
    for each in finished:
        vars(each).clear()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """The same for a while, in a program that is not ours."""
    usual = gc.get_threshold()
    collect_seldom()
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A batch makes many small objects and no cycles, and each full collection would walk the lexicon."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
