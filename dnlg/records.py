"""The one record type under every input format, and a record's place in its file."""

from dataclasses import dataclass, field

BETWEEN_ACTS = " @ "
NO_TEXT = "no_text"  # the code of a row whose text is empty
NOT_APPROVED = "not_approved"  # and of one that needs a phrase which nobody has read


@dataclass(frozen=True, order=True)
class Fact:
    """A field with its value: a table cell, a slot of a dialogue act, or a triple."""

    field: str
    value: str  # empty for a slot that has none, as in `?request(area)`
    group: int = 0  # which of the input's several records, acts or compared items the fact belongs to
    kind: str = ""  # that record's type
    subject: str = ""  # a triple's subject; its property is `field` and its object is `value`

    @property
    def name(self) -> str:
        """As `omitted` and --require spell it."""
        return f"{self.kind} {self.field}".strip()


@dataclass(frozen=True, order=True)
class Record:
    """What one text is about. A field may repeat, and then the order of its values carries meaning."""

    facts: tuple[Fact, ...]
    act: str = ""  # several are joined by `BETWEEN_ACTS`, and a fact's `group` is then the index of its act
    selective: bool = False  # a table row, whose text may leave fields unsaid
    # An MR's slots before `x = ?` and `none = none` were read as marks. Only `content_hash` needs them.
    as_written: tuple[Fact, ...] = field(default=(), compare=False, repr=False)

    @property
    def acts(self) -> list[str]:
        return self.act.split(BETWEEN_ACTS) if self.act else []


@dataclass(frozen=True)
class Row:
    """A record as read from a file, with its reference text if it has one."""

    id: str
    source: str
    row: int  # the position in `source`, from 0
    record: Record
    text: str | None = None
    kept: tuple[tuple[str, str | None], ...] = ()  # columns to copy to the output

    @property
    def own_id(self) -> str | None:
        """The user's id. One that was made from the position moves when rows are inserted."""
        return None if is_made(self.id, self.source, self.row) else self.id


@dataclass(frozen=True)
class Rejected:
    """A row that a stage could not use, and why. The fields are the columns of `rejected/`."""

    id: str
    source: str
    row: int
    raw: str
    stage: str
    code: str
    message: str


def is_made(id: str, source: str, row: int) -> bool:
    """Whether an id was made from the position, for a row that had none."""
    return id == f"{source}:{row}"
