"""The one way in which hot loops are compiled."""

import os
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

from dnlg.hashing import digest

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

        # Numba watches only a function's own file. It files the code by name, so that covers the others.
        if others := sorted(self._files() - {self._function.__code__.co_filename}):
            self._function.__qualname__ += f"_{digest([os.path.getmtime(file) for file in others])}"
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
