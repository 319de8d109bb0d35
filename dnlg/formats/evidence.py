"""Settles how each column of a table writes its numbers, dates or answers, from the values that it holds."""

import datetime
import numbers
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from dnlg.errors import DataError, RowError
from dnlg.formats.columns import fold
from dnlg.formats.dates import date_readings
from dnlg.formats.nesting import Cells, field_cells, index_cells
from dnlg.formats.numbers import COMMA, POINT, is_numeral, may_be_a_code, number_readings
from dnlg.formats.pieces import Entry, Piece, Spelling
from dnlg.formats.spellings import (
    ANSWER,
    ANSWERS,
    AS_WRITTEN,
    DATE,
    ENGLISH_ANSWERS,
    NUMBER,
    ambiguity,
    is_no_value,
)

_FURTHER_SAMPLES = 100  # read only while a column is in doubt
_LONGEST = 50  # characters in anything that could be respelled
_OTHER, _NOT_A_NUMBER, _CODE = "other", "not a number", "code"


@dataclass(frozen=True)
class _Example:
    place: str
    value: str
    readings: dict[str, str]


@dataclass
class _Column:
    """What a column's values have shown so far."""

    name: str = ""
    kinds: Counter[str] = field(default_factory=Counter)
    answers: set[str] = field(default_factory=set)
    # By kind: the first value that fits only one style, and the first that means something else in each.
    styles: dict[str, dict[str, _Example]] = field(default_factory=lambda: defaultdict(dict))
    ambiguous: dict[str, dict[bool, _Example]] = field(default_factory=lambda: defaultdict(dict))


def sample_spellings(entries: Iterable[Entry], piece: Piece, rows: int) -> tuple[Spelling, ...]:
    """Go by the first `rows` entries, and by more only if they leave a doubt."""
    columns: dict[str, _Column] = defaultdict(_Column)
    stream, spellings = _table_rows(entries, piece), tuple[Spelling, ...]()
    for _ in range(_FURTHER_SAMPLES):
        values: Counter[tuple[str, str]] = Counter()
        places: dict[tuple[str, str], str] = {}
        for place, cells in islice(stream, rows):
            for seen in _values(cells):
                values[seen] += 1
                places.setdefault(seen, place)
        if not values:
            break
        for (name, value), count in values.items():
            _note(columns[fold(name)], name, value, count, places[name, value], piece.dates)
        spellings = _settle(columns, piece.dates, piece.decimal, piece.delimiter)
        if not any(spelling.doubt for spelling in spellings):
            break
    return spellings


def lone_spellings(cells: Cells, dates: str = "", decimal: str = "") -> tuple[Spelling, ...]:
    """For a record that comes alone. What it leaves in doubt stays as written."""
    columns: dict[str, _Column] = defaultdict(_Column)
    for name, value in _values(cells):
        _note(columns[fold(name)], name, value, 1, "", dates)
    return _settle(columns, dates, decimal, "")


def is_ambiguous(cells: Cells) -> bool:
    """Whether a value means one thing in one style and something else in the other."""
    readings = (number_readings(value) or date_readings(value, True) for _, value in _values(cells))
    return any(len(set(each.values())) > 1 for each in readings)


def check_settled(pieces: Sequence[Piece]) -> None:
    """Stop at a column that could be read in two ways, unless it is hidden."""
    for piece in pieces:
        hidden = {fold(name) for name in (*piece.ignore, piece.id_column, piece.text_column) if name}
        for spelling in piece.spellings or ():
            if spelling.doubt and hidden.isdisjoint(_with_objects(spelling.column, piece)):
                raise DataError(f"{piece.source}, {spelling.doubt}")


def _with_objects(column: str, piece: Piece) -> list[str]:
    return [column, *(fold(name) for name in piece.objects if column.startswith(fold(name)))]


def _table_rows(entries: Iterable[Entry], piece: Piece) -> Iterator[tuple[str, Cells]]:
    for position, entry in enumerate(entries, piece.first_row):
        try:
            cells = {} if isinstance(entry.cells, RowError) else index_cells(entry.cells)
        except RowError:
            cells = {}
        fields = field_cells(cells, (piece.text_column, piece.id_column, "act", *piece.ignore))
        yield entry.place or f"row {position}", fields


def _values(cells: Cells) -> Iterator[tuple[str, str]]:
    """Each value with its column. A typed one shows only what kind of column it is in."""
    for name, cell in cells.values():
        for item in cell if isinstance(cell, list | tuple) else (cell,):
            if isinstance(item, str):
                yield name, item.strip() if len(item) <= _LONGEST else "…"
            elif isinstance(item, bool):
                yield name, "yes" if item else "no"
            elif isinstance(item, numbers.Number | datetime.date):
                yield name, "2000-01-01" if isinstance(item, datetime.date) else "0"


def _note(column: _Column, name: str, value: str, count: int, place: str, dates: str) -> None:
    column.name = name
    if not value or is_no_value(value):
        return
    if value.casefold() in ANSWERS:
        kind, readings = ANSWER, {}
        column.answers.add(value)
    elif readings := number_readings(value):
        kind = _CODE if may_be_a_code(value) else NUMBER
    elif readings := date_readings(value, short_years=bool(dates)):
        kind = DATE
    else:
        kind = _NOT_A_NUMBER if is_numeral(value) else _OTHER
    column.kinds[kind] += count
    if len(readings) == 1:
        column.styles[kind].setdefault(next(iter(readings)), _Example(place, value, readings))
    elif len(set(readings.values())) > 1:
        column.ambiguous[kind].setdefault(value in readings.values(), _Example(place, value, readings))


def _kind(column: _Column) -> str:
    kinds, total = column.kinds, column.kinds.total()
    if total and kinds[ANSWER] == total and _are_answers(column.answers, total):
        return ANSWER
    # One `1.2.3` or `6,8,10` shows that the others are versions or lists too.
    if kinds[NUMBER] and not kinds[_NOT_A_NUMBER] and 2 * (kinds[NUMBER] + kinds[_CODE]) >= total:
        return NUMBER
    return DATE if total and 2 * kinds[DATE] >= total else ""


def _are_answers(values: set[str], count: int) -> bool:
    """`N` throughout may be north, and a single `Yes` a name."""
    if len({ANSWERS[value.casefold()] for value in values}) > 1:
        return True
    words = [value for value in values if len(value) > 1]
    return any(count > 1 or word.islower() or word.casefold() not in ENGLISH_ANSWERS for word in words)


def _settle(columns: Mapping[str, _Column], dates: str, decimal: str, delimiter: str) -> tuple[Spelling, ...]:
    kinds = {key: _kind(column) for key, column in columns.items()}
    shown: dict[str, set[str]] = defaultdict(set)  # by kind, the styles anywhere in the file
    for key, kind in kinds.items():
        shown[kind] |= _own_styles(columns[key], kind).keys()
    spellings = []
    for key, kind in kinds.items():
        if kind == ANSWER:
            spellings.append(Spelling(key, ANSWER))
        elif kind == DATE and dates != AS_WRITTEN:
            spellings.append(_settle_dates(columns[key], shown[DATE], dates))
        elif kind == NUMBER and decimal != AS_WRITTEN:
            spellings.append(_settle_numbers(columns[key], shown[NUMBER], decimal, delimiter))
    return tuple(spellings)


def _own_styles(column: _Column, kind: str) -> dict[str, _Example]:
    return column.styles[kind] | (column.styles[_CODE] if kind == NUMBER else {})


def _settle_dates(column: _Column, shown: set[str], asked: str) -> Spelling:
    own = set(column.styles[DATE])
    style = _only(own) or asked or _only(shown)
    doubt = "" if style else _doubt(column, DATE, column.ambiguous[DATE].get(False))
    return Spelling(fold(column.name), DATE, style, doubt, short_years=bool(asked))


def _settle_numbers(column: _Column, shown: set[str], asked: str, delimiter: str) -> Spelling:
    key, own = fold(column.name), _own_styles(column, NUMBER)
    with_comma, with_point = (column.ambiguous[NUMBER].get(as_given) for as_given in (False, True))
    if own.keys() == {COMMA} and POINT in shown and delimiter == ",":  # `8,10` may then be two sizes
        either = replace(own[COMMA], readings={**own[COMMA].readings, POINT: "a list"})
        return Spelling(key, NUMBER, asked or POINT, "" if asked else _doubt(column, NUMBER, either))
    if style := _only(own) or asked:
        return Spelling(key, NUMBER, style)
    around = shown | ({POINT} if delimiter == "," else set())
    if around == {POINT} or (around == {COMMA} and not with_point):
        return Spelling(key, NUMBER, _only(around))
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    example = with_comma or (with_point if COMMA in around or delimiter == ";" else None)
    return Spelling(key, NUMBER, "", _doubt(column, NUMBER, example))


def _only(styles: Collection[str]) -> str:
    return next(iter(styles)) if len(styles) == 1 else ""


def _doubt(column: _Column, kind: str, example: _Example | None) -> str:
    return (
        f"{example.place}: {ambiguity(column.name, example.value, kind, example.readings)}" if example else ""
    )


def without_doubts(piece: Piece, columns: Collection[str] | None = None) -> Piece:
    """For `columns`, or else for all: it does not matter how a column is read if no text will say it."""
    left = (
        each
        for each in piece.spellings or ()
        if not each.doubt or (columns is not None and each.column not in columns)
    )
    return replace(piece, spellings=piece.spellings and tuple(left))
