"""A plain table's records, held by column. Each distinct cell is read once, and most need no reading."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dnlg.errors import RowError
from dnlg.formats.cells.evidence import is_ambiguous, lone_spellings
from dnlg.formats.cells.spellings import ANSWERS, SETTLED, TEXT, field_values
from dnlg.formats.cells.values import BLANK, GARBLED, check_string, has_text
from dnlg.formats.limits import MAX_FACTS, MAX_VALUE
from dnlg.formats.pieces import Piece, Spelling
from dnlg.formats.records.columns import MARK, WHOLE_RECORD_COLUMNS, fold
from dnlg.formats.records.rows import id_column, kept_cell, own_id
from dnlg.formats.tabular.parquet import python_values
from dnlg.records import Fact, Record, Row

Ints = NDArray[np.integer[Any]]  # of any width, unlike those of compiled loops
Mask = NDArray[np.bool_]
Cells: TypeAlias = pa.Array | list[object]  # a column, as Arrow or a text file's reader gives it

BETWEEN = "\0"  # parts the values of a cell that has several; no value holds it
# Characters that Arrow and Python case and print alike, and that no normalisation changes.
PLAIN_CHARACTERS = "!-~£¥°À-įı-žЀ-џ–’€ぁ-ゖァ-ヺ一-龥가-힣"
_PLAIN = f"^[{PLAIN_CHARACTERS}]+(?: [{PLAIN_CHARACTERS}]+)*$"
_SAMPLED = 2_000  # cells of a column, to tell whether it repeats itself
_NO_FIELDS = frozenset(("", "act", "records", MARK, *WHOLE_RECORD_COLUMNS))


@dataclass(frozen=True)
class Column:
    values: pa.Array  # strings, each in use, and seldom twice; an empty cell has ""
    codes: Ints  # for each row, a position in `values`

    @staticmethod
    def of(cells: pa.Array) -> "Column":
        if pa.types.is_dictionary(cells.type):
            used = Column.of(cells.indices)
            return Column(cells.dictionary.take(used.values), used.codes)
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        return Column(encoded.dictionary, encoded.indices.to_numpy())

    @cached_property
    def plain(self) -> Mask:
        """Which values are words of ordinary characters, one space apart."""
        return matches(self.values, _PLAIN)

    def take(self, rows: Ints | slice) -> "Column":
        used = Column.of(pa.array(self.codes[rows]))
        return Column(self.values.take(used.values), used.codes)

    def cells(self) -> pa.Array:
        return self.values.take(self.codes)


@dataclass(frozen=True)
class Records:
    """Rows of one file that were all found fit to use."""

    source: str
    positions: Ints
    fields: dict[str, Column]
    ids: pa.Array  # the user's, or null
    kept: dict[str, pa.Array]

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, rows: Ints) -> "Records":
        fields = {name: column.take(rows) for name, column in self.fields.items()}
        kept = {name: column.take(rows) for name, column in self.kept.items()}
        return Records(self.source, self.positions[rows], fields, self.ids.take(rows), kept)

    def own_ids(self) -> pa.Array:
        """As `Row.own_id`."""
        return pc.if_else(pc.equal(self.ids, self.made_ids()), None, self.ids)

    def made_ids(self) -> pa.Array:
        return pc.binary_replace_slice(pa.array(self.positions).cast(pa.string()), 0, 0, f"{self.source}:")

    def rows(self) -> Iterator[Row]:
        facts = [_facts(name, column) for name, column in self.fields.items()]
        kept = [[(name, cell) for cell in column.to_pylist()] for name, column in self.kept.items()]
        for position, id, *cells in zip(
            self.positions.tolist(), self.ids.to_pylist(), *facts, *kept, strict=True
        ):
            record = Record(sum(cells[: len(facts)], ()), selective=True)
            id = id or f"{self.source}:{position}"
            yield Row(id, self.source, position, record, None, tuple(cells[len(facts) :]))


def _facts(name: str, column: Column) -> list[tuple[Fact, ...]]:
    facts = [tuple([Fact(name, value) for value in values_in(cell)]) for cell in column.values.to_pylist()]
    return [facts[code] for code in column.codes.tolist()]


def values_in(cell: str) -> list[str]:
    return cell.split(BETWEEN) if cell else []


def bytes_of(strings: pa.Array) -> tuple[Ints, NDArray[np.uint8]]:
    """Where each string starts and the last ends, and the bytes in which they do. Nothing is copied."""
    _, offsets, content = strings.buffers()
    bounds = np.frombuffer(offsets, np.int32)[strings.offset :][: len(strings) + 1]
    return bounds, np.frombuffer(content, np.uint8)


def matches(values: pa.Array, pattern: str, needs: bytes = b"") -> Mask:
    """If a match `needs` one of some bytes, values that all lack them are not searched."""
    if needs and len(values):
        content = values.buffers()[2].to_pybytes()
        if not any(byte in content for byte in needs):
            return np.zeros(len(values), np.bool_)
    return as_mask(pc.match_substring_regex(values, pattern))


def as_mask(flags: pa.Array) -> Mask:
    mask: Mask = (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)
    return mask


def patched(values: pa.Array, where: Mask, others: Sequence[str | None]) -> pa.Array:
    return pc.replace_with_mask(values, where, pa.array(others, values.type)) if others else values


def read_columns(given: Sequence[tuple[str, Cells]], piece: Piece) -> tuple[Records, Ints] | None:
    """The records, and the places of the rows left to `make_rows`. None if the columns are not plain fields.

    If the piece has spellings, those left are the rows that it rejects.
    """
    columns = {fold(name): (name.strip(), cells) for name, cells in given}
    hidden = {"id", *(fold(name) for name in (piece.text_column, piece.id_column, *piece.ignore) if name)}
    fields = {key: column for key, column in columns.items() if key not in hidden}
    if piece.texts or len(columns) < len(given) or not fields:
        return None
    if any(
        key in _NO_FIELDS or len(name) > MAX_VALUE or GARBLED.search(name)
        for key, (name, _) in fields.items()
    ):
        return None
    count = len(given[0][1])

    def copy(name: str, read: Callable[[Any], str | None]) -> Column:
        name, cells = columns.get(fold(name), (name, pa.nulls(count, pa.string())))
        return _read(cells, lambda cell: read({fold(name): (name, cell)}) or "", _plain, coded=False)

    read = {name: _read_field(name, cells, piece) for name, cells in fields.values()}
    ids = copy(id_column(piece), partial(own_id, piece=piece))
    kept = {name: copy(name, partial(kept_cell, column=name)) for name in piece.keep}
    facts = sum((_sizes(column)[column.codes] for column in read.values()), np.zeros(count, np.int32))
    bad = (facts == 0) | (facts > MAX_FACTS)
    for column in (*read.values(), ids, *kept.values()):
        if column.values.null_count:
            bad |= as_mask(column.values.is_null())[column.codes]
    written = np.zeros(count, np.bool_)
    if piece.only_missing and fold(piece.text_column or "") in columns:
        written = have_texts(columns[fold(piece.text_column or "")][1])
    positions = np.arange(piece.first_row, piece.first_row + count)
    records = Records(piece.source, positions, read, _or_null(ids), {n: _or_null(c) for n, c in kept.items()})
    out = bad | written
    return records.take(np.flatnonzero(~out)) if out.any() else records, np.flatnonzero(bad & ~written)


def have_texts(cells: Cells) -> Mask:
    if isinstance(cells, list):
        return np.array(list(map(has_text, cells)), np.bool_)
    if pa.types.is_dictionary(cells.type):
        return as_mask(pa.array(have_texts(cells.dictionary)).take(cells.indices))
    if cells.type in (pa.string(), pa.large_string()):
        return ~matches(cells.fill_null(""), BLANK)
    return have_texts(cells.to_pylist())


def _read_field(name: str, cells: Cells, piece: Piece) -> Column:
    given = piece.types if piece.spellings is None else piece.spellings
    spelling = next((each for each in given if each.column == fold(name)), None)
    padded = bool(spelling and spelling.places)
    unchanged = partial(_settled, places=spelling.places) if spelling and spelling.kind != TEXT else _plain
    if piece.spellings is None:
        return _read(
            cells,
            partial(_lone_field, name, piece),
            unchanged if spelling else _never_respelled,
            padded=padded,
        )
    return _read(cells, partial(_field, name, spelling), unchanged, padded=padded)


def _plain(column: Column) -> Mask:
    return column.plain


def _settled(column: Column, places: int | None = None) -> Mask:
    fitted = rf"[0-9]{{1,9}}\.[0-9]{{{places}}}" if places else "[0-9]+"
    settled = matches(column.values, f"^(?:{SETTLED.pattern if places is None else fitted})$")
    return settled & ((places or 0) < 3)  # `1.299` may be a whole number


def _never_respelled(column: Column) -> Mask:
    """A number starts with no letter, and a date has two numbers."""
    answers = as_mask(pc.is_in(pc.utf8_lower(column.values), pa.array(list(ANSWERS))))
    return _settled(column) | (column.plain & matches(column.values, r"^\pL\D*\d*\D*$") & ~answers)


def _read(
    cells: Cells,
    read: Callable[[object], str | None],
    unchanged: Callable[[Column], Mask],
    coded: bool = True,
    padded: bool = False,
) -> Column:
    """The column as `read` has it, with null for a cell that it refuses. It skips the `unchanged` strings."""

    def attempt(cell: object) -> str | None:
        try:
            return read(cell)
        except RowError:
            return None

    if isinstance(cells, list) or pa.types.is_nested(cells.type):
        listed = cells if isinstance(cells, list) else python_values(cells)
        return Column.of(pa.array(list(map(attempt, listed)), pa.string()))
    if cells.null_count == len(cells):
        return Column(pa.array([""]), np.zeros(len(cells), np.int32))
    is_simple = pa.types.is_string(cells.type) or pa.types.is_integer(cells.type)
    copied = is_simple and (not coded or _seem_distinct(cells))
    column = Column(cells, np.arange(len(cells))) if copied else Column.of(cells)
    values = column.values
    if pa.types.is_integer(values.type) and not padded:
        return replace(column, values=values.cast(pa.string()).fill_null(""))
    if not pa.types.is_string(values.type):
        return replace(column, values=pa.array(list(map(attempt, python_values(values))), pa.string()))
    if values.null_count:
        column = replace(column, values=(values := values.fill_null("")))
    sizes = pc.binary_length(values).to_numpy()
    other = (sizes > MAX_VALUE) | as_mask(pc.starts_with(values, "#")) | (~unchanged(column) & (sizes > 0))
    before = values.filter(other).to_pylist()
    after = list(map(attempt, before))
    return column if after == before else replace(column, values=patched(values, other, after))


def _seem_distinct(cells: pa.Array) -> bool:
    """Hashing a column of names would cost much, and find nothing to share."""
    step = len(cells) // _SAMPLED
    return step > 1 and len(cells.take(np.arange(0, len(cells), step)[:_SAMPLED]).unique()) == _SAMPLED


def _field(name: str, spelling: Spelling | None, cell: object) -> str:
    return BETWEEN.join(
        [check_string(name, value, MAX_VALUE) for value in field_values(name, cell, spelling)]
    )


def _lone_field(name: str, piece: Piece, cell: object) -> str | None:
    """With no spellings from a table, the rest of its row decides what an ambiguous cell means."""
    cells = {fold(name): (name, cell)}
    if is_ambiguous(cells):
        return None
    return _field(name, next(iter(lone_spellings(cells, piece)), None), cell)


def _sizes(column: Column) -> Ints:
    """How many values each distinct cell has."""
    bounds, content = bytes_of(column.values.fill_null(""))
    partings = np.flatnonzero(content[bounds[0] : bounds[-1]] == ord(BETWEEN)) + bounds[0]
    further = np.bincount(bounds.searchsorted(partings, "right") - 1, minlength=len(column.values))
    return further + (bounds[1:] > bounds[:-1])


def _or_null(column: Column) -> pa.Array:
    return pc.if_else(pc.equal(column.values, ""), None, column.values).take(column.codes)
