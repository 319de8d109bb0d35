"""The one way in which hot loops are compiled."""

import os
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

from dnlg.utils.hashing import digest

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile at the first call, and keep the machine code on disk if there is anywhere to write it."""
    return cast(Function, update_wrapper(_Compiled(function), function))


class _Compiled:
    """Stands in for numba's function until it is needed, since importing numba takes half a second."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._dispatcher(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        """Lets one compiled function call another."""
        return self._dispatcher._numba_type_

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        # Numba files the code by name. It would not notice a change to a function that this one calls, and
        # would fail on an earlier release's code, if that names a class which has moved.
        self._function.__qualname__ += f"_{digest([*map(os.path.getmtime, sorted(self._files()))])}"
        try:
            return numba.njit(cache=True, nogil=True)(self._function)
        except RuntimeError:  # a read-only installation, with no home folder
            return numba.njit(nogil=True)(self._function)

    def _files(self) -> set[str]:
        """Its own file, and those of the compiled functions that it calls."""
        code, names = self._function.__code__, self._function.__globals__
        called = (names.get(name) for name in code.co_names)
        inner = (each._files() for each in called if isinstance(each, _Compiled) and each is not self)
        return set(filter(os.path.isfile, [code.co_filename])).union(*inner)
