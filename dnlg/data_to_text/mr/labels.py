"""The meaning representation of every kind of record: an act, and a label for each of its values."""

import dataclasses
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from dnlg.data_to_text.mr.conditions import AS_OF, AS_OF_YEAR, Condition, items_in, length_of
from dnlg.data_to_text.notations import dates
from dnlg.languages import Language
from dnlg.languages.inflection import Lexeme
from dnlg.languages.relations import COUNTRY, DATE, NAME, NOTHING, PHRASE, QUANTITY, SORTS, YEAR

TOPIC = "subject"  # the field of an entity that is no property's object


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
    form: str = dataclasses.field(default=NAME, repr=False)
    entity: bool = dataclasses.field(default=False, repr=False)  # a graph's node, which texts may name again
    # In a graph, each label that has this one as a property's object. A row's values are all its subject's.
    owners: tuple[tuple[str, str], ...] = dataclasses.field(default=(), repr=False)
    superseded: bool = dataclasses.field(default=False, repr=False)  # in training, by a derived fact
    article: str = dataclasses.field(default="", repr=False)  # that its name takes
    settled: bool = dataclasses.field(default=False, repr=False)  # `article` holds in any wording
    plural: bool = dataclasses.field(default=False, repr=False)  # a row's subject is, by the look of its name
    lexeme: Lexeme | None = dataclasses.field(default=None, repr=False)  # if it inflects, or has a gender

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

    @property
    def sort(self) -> str:
        """What sets its wording apart from that of the field's other values: `on` a date, but `in` a year."""
        if self.worded or (self.framed and not self.odd):
            return self.name[len(re.split("[=~]", self.name)[0]) :]
        return (
            self.form if self.form in (DATE, QUANTITY, PHRASE, COUNTRY, NOTHING) or self.form in SORTS else ""
        )

    def but(self, **changes: object) -> "Label":
        """As `dataclasses.replace`, which takes ten times as long."""
        other = object.__new__(Label)
        vars(other).update(vars(self), **changes)
        return other

    def blanked(self) -> "Label":
        """Without what only filling needs."""
        if self.worded:
            return self
        lexeme = self.lexeme and self.lexeme.blanked()
        return self.but(key="", value="", items=("", "") if self.items else (), lexeme=lexeme)


def keys_of(labels: Sequence[Label], language: Language, as_of: str = "") -> dict[str, str]:
    """What conditions are asked of: by field, the first value that the main subject has."""
    keys = {AS_OF: as_of, AS_OF_YEAR: as_of[:4]} if as_of else {}
    for label in labels:
        if not label.group and label.form != NOTHING and all(owner == TOPIC for owner, _ in label.owners):
            day = dates.read(label.key, language) if label.form in (DATE, YEAR) else None
            keys.setdefault(label.field, day.isoformat() if day else label.key)
            count = items_in(label.field)
            keys[count] = str(int(keys.get(count, 0)) + (len(label.items) or length_of(label.key)))
    return keys


@dataclass(frozen=True)
class Shape:
    """All that a text's wording turns on. Rows of one shape share their candidates."""

    act: str
    labels: tuple[Label, ...]
    holds: tuple[Condition, ...] = ()  # those of the model's conditions that the record meets

    @staticmethod
    def of(act: str, labels: Sequence[Label], holds: tuple[Condition, ...] = ()) -> "Shape":
        return Shape(act, tuple(label if label.entity else label.blanked() for label in labels), holds)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(label.name for label in self.labels))

    def only(self, names: Collection[str]) -> "Shape":
        return Shape(self.act, tuple([label for label in self.labels if label.name in names]), self.holds)

    def group(self, number: int) -> tuple["Shape", dict[str, str]]:
        """One of several acts or compared items, as if alone; and each of its labels' name here."""
        labels = [label for label in self.labels if label.group == number]
        alone = tuple(replace(label, name=without_group(label.name), group=0) for label in labels)
        return replace(self, labels=alone), {without_group(label.name): label.name for label in labels}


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
