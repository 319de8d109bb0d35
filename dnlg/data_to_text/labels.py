"""Meaning labels: the names under which a record's facts are learned and searched for."""

import dataclasses
import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Label:
    """A fact under its label: `field` if open, `field~value` if framed, `field=value` if worded.

    A later group adds `@2` to the field, and a repeat within a group `#2`.
    """

    name: str
    field: str
    key: str  # the value, without case or alternative spellings
    value: str  # the value as it is printed
    group: int = 0
    borrowed: bool = False  # a new value in a known one's frame
    items: tuple[str, ...] = dataclasses.field(default=(), repr=False)  # of a list that fills one slot

    @property
    def worded(self) -> bool:
        return is_worded(self.name)

    @property
    def odd(self) -> bool:
        """A value that none of its field's wording fits. It is labelled `field~`, which no fragment has."""
        return self.name.endswith("~")

    @property
    def framed(self) -> bool:
        return "~" in self.name


def role_of(label: str) -> str:
    """What framed values of one field share: a place in a plan."""
    return label.partition("~")[0]


def is_worded(label: str) -> bool:
    return "=" in label


@lru_cache(maxsize=4096)
def group_of(label: str) -> int:
    found = re.search(r"@(\d+)", label)
    return int(found.group(1)) - 1 if found else 0


def without_group(label: str) -> str:
    return re.sub(r"@\d+", "", label)
