"""Gives what was read from JSON the types that it was written from."""

from typing import Any


def frozen(value: Any) -> Any:
    """JSON has lists where the dataclasses have tuples."""
    if isinstance(value, dict):
        return {key: frozen(member) for key, member in value.items()}
    if not isinstance(value, list):
        return value
    return tuple(value if {*map(type, value)}.isdisjoint((list, dict)) else map(frozen, value))
