"""Keeps the nodes and labels of training texts cheap to store between stages, and to read back."""

from functools import cache, lru_cache
from operator import attrgetter
from types import GenericAlias
from typing import Any, get_type_hints

KEPT = 1 << 16  # values of one type: more than the distinct nodes of tens of thousands of short texts


class Recurring:
    """Has pydantic store a frozen dataclass as one string, and read equal strings as one object."""

    def __get_pydantic_core_schema__(self, kind: type, _handler: object) -> Any:
        return _schema(kind)


@cache
def _schema(kind: type) -> Any:
    from pydantic import TypeAdapter
    from pydantic_core import core_schema

    types = get_type_hints(kind)
    row: Any = GenericAlias(tuple, tuple(types.values()))
    values, adapter = attrgetter(*types), TypeAdapter[Any](row)
    read = lru_cache(KEPT)(lambda stored: kind(*adapter.validate_json(stored)))
    dump = lru_cache(KEPT)(lambda fields: adapter.dump_json(fields).decode())
    write = core_schema.plain_serializer_function_ser_schema(
        lambda value: dump(values(value)), return_schema=core_schema.str_schema()
    )
    return core_schema.no_info_plain_validator_function(read, serialization=write)
