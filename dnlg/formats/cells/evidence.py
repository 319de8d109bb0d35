"""Settles how each column of a table writes its numbers, dates or answers, from the values that it holds."""

import datetime
import numbers
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from dnlg.errors import DataError, RowError
from dnlg.formats.cells.dates import date_readings
from dnlg.formats.cells.numbers import COMMA, POINT, is_numeral, may_be_a_code, number_readings
from dnlg.formats.cells.spellings import (
    ANSWER,
    ANSWERS,
    AS_WRITTEN,
    DATE,
    ENGLISH_ANSWERS,
    NUMBER,
    TEXT,
    ambiguity,
    is_no_value,
)
from dnlg.formats.cells.values import Shown
from dnlg.formats.pieces import Entry, Piece, Spelling
from dnlg.formats.records.columns import fold
from dnlg.formats.records.nesting import Cells, field_cells, index_cells

_FURTHER_SAMPLES = 100  # read only while a column is in doubt
_LONGEST = 50  # characters in anything that could be respelled
_OTHER, _NOT_A_NUMBER, _CODE = "other", "not a number", "code"
_SERIAL = re.compile("[1-9][0-9]{4}")  # a spreadsheet's count of days, from 1927 on
_UNIT = "\0"  # goes before a workbook's unit, which stands for a number shown with it


@dataclass(frozen=True)
class _Example:
    place: str
    value: str
    readings: dict[str, str]


@dataclass
class Evidence:
    """What a column's values have shown so far."""

    name: str = ""
    kinds: Counter[str] = field(default_factory=Counter)
    answers: set[str] = field(default_factory=set)
    # By kind: the first value that fits only one style, and the first that means something else in each.
    styles: dict[str, dict[str, _Example]] = field(default_factory=lambda: defaultdict(dict))
    ambiguous: dict[str, dict[bool, _Example]] = field(default_factory=lambda: defaultdict(dict))
    units: set[str] = field(default_factory=set)
    serial: _Example | None = None

    def note(self, name: str, value: str, count: int, place: str = "", dates: str = "") -> None:
        self.name = name
        if not value or is_no_value(value):
            return
        readings: dict[str, str] = {}
        if value.startswith(_UNIT):
            kind = NUMBER
            self.units.add(value.removeprefix(_UNIT))
        elif value.casefold() in ANSWERS:
            kind = ANSWER
            self.answers.add(value)
        elif readings := number_readings(value):
            kind = _CODE if may_be_a_code(value) else NUMBER
            if not self.serial and _SERIAL.fullmatch(value):
                self.serial = _Example(place, value, readings)
        elif readings := date_readings(value, short_years=bool(dates)):
            kind = DATE
        else:
            kind = _NOT_A_NUMBER if is_numeral(value) else _OTHER
        self.kinds[kind] += count
        if len(readings) == 1:
            self.styles[kind].setdefault(next(iter(readings)), _Example(place, value, readings))
        elif len(set(readings.values())) > 1:
            self.ambiguous[kind].setdefault(value in readings.values(), _Example(place, value, readings))

    def kind(self, known: Spelling | None = None) -> str:
        """The `known` kind if there is one, and otherwise what the values show; none if there are none."""
        kinds, total = self.kinds, self.kinds.total()
        # One `1.2.3` or `6,8,10` shows that the others are versions or lists too.
        if known:
            return TEXT if known.kind == NUMBER and kinds[_NOT_A_NUMBER] else known.kind
        if not total:
            return ""
        if kinds[ANSWER] == total and _are_answers(self.answers, total):
            return ANSWER
        if kinds[NUMBER] and not kinds[_NOT_A_NUMBER] and 2 * (kinds[NUMBER] + kinds[_CODE]) >= total:
            return NUMBER
        return DATE if 2 * kinds[DATE] >= total else TEXT


def sample_spellings(entries: Iterable[Entry], piece: Piece, rows: int) -> tuple[Spelling, ...]:
    """Go by the first `rows` entries, and by more only if they leave a doubt."""
    columns: dict[str, Evidence] = defaultdict(Evidence)
    known = {each.column for each in piece.types}
    for name in piece.columns:
        if fold(name) in known:  # even if the sample has no value for it
            columns[fold(name)].name = name
    stream, spellings = _table_rows(entries, piece), tuple[Spelling, ...]()
    for _ in range(_FURTHER_SAMPLES):
        values: Counter[tuple[str, str]] = Counter()
        places: dict[tuple[str, str], str] = {}
        for place, cells in islice(stream, rows):
            for seen in _values(cells):
                values[seen] += 1
                places.setdefault(seen, place)
        for (name, value), count in values.items():
            columns[fold(name)].note(name, value, count, places[name, value], piece.dates)
        spellings = _settle(columns, piece)
        if not values or not any(spelling.doubt for spelling in spellings):
            break
    return spellings


def lone_spellings(cells: Cells, piece: Piece) -> tuple[Spelling, ...]:
    """For a record that comes alone. What it leaves in doubt stays as written."""
    columns: dict[str, Evidence] = defaultdict(Evidence)
    for name, value in _values(cells):
        columns[fold(name)].note(name, value, 1, "", piece.dates)
    return _settle(columns, piece)


def is_ambiguous(cells: Cells) -> bool:
    """Whether a value means one thing in one style and something else in the other."""
    readings = (number_readings(value) or date_readings(value, True) for _, value in _values(cells))
    return any(len(set(each.values())) > 1 for each in readings)


def check_settled(pieces: Sequence[Piece]) -> None:
    """Stop at a column that could be read in two ways, unless it is hidden."""
    for piece in pieces:
        for spelling in without_hidden(piece).spellings or ():
            if spelling.doubt:
                raise DataError(f"{piece.source}, {spelling.doubt}")


def without_hidden(piece: Piece) -> Piece:
    """Without the spellings of columns that are no facts, whose doubts quote their values."""
    hidden = {fold(name) for name in (*piece.ignore, piece.id_column, piece.text_column) if name}
    left = (each for each in piece.spellings or () if hidden.isdisjoint(_with_objects(each.column, piece)))
    return replace(piece, spellings=piece.spellings and tuple(left))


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
            elif isinstance(item, datetime.date):
                yield name, "2000-01-01"
            elif isinstance(item, Shown) and item.unit:
                yield name, _UNIT + item.unit
            elif isinstance(item, numbers.Number | Shown):
                huge = isinstance(item, int) and item.bit_length() > 64  # which Python may refuse to print
                whole = "" if huge else str(item).removesuffix(".0")
                yield name, whole if _SERIAL.fullmatch(whole) else "0"


def _are_answers(values: set[str], count: int) -> bool:
    """`N` throughout may be north, and a single `Yes` a name."""
    if len({ANSWERS[value.casefold()] for value in values}) > 1:
        return True
    words = [value for value in values if len(value) > 1]
    return any(count > 1 or word.islower() or word.casefold() not in ENGLISH_ANSWERS for word in words)


def _settle(columns: Mapping[str, Evidence], piece: Piece) -> tuple[Spelling, ...]:
    types = {each.column: each for each in piece.types}
    kinds = {key: column.kind(types.get(key)) for key, column in columns.items()}
    shown: dict[str, set[str]] = defaultdict(set)  # by kind, the styles anywhere in the file
    for key, kind in kinds.items():
        shown[kind] |= _own_styles(columns[key], kind).keys()
    spellings = []
    for key, kind in kinds.items():
        column = columns[key]
        if kind in (ANSWER, TEXT):
            spellings.append(Spelling(key, kind))
        elif kind == DATE and piece.dates != AS_WRITTEN:
            spellings.append(_settle_dates(column, shown[DATE], piece.dates))
        elif kind == NUMBER and piece.decimal != AS_WRITTEN:
            # Texts that come with a workbook teach the model to say its column's one unit.
            known = types.get(key) or Spelling(key, kind, unit=_only(column.units) if piece.texts else "")
            settled = _settle_numbers(column, shown[NUMBER], piece.decimal, piece.delimiter)
            spellings.append(replace(settled, places=known.places, unit=known.unit))
    return tuple(spellings)


def _own_styles(column: Evidence, kind: str) -> dict[str, _Example]:
    return column.styles[kind] | (column.styles[_CODE] if kind == NUMBER else {})


def _settle_dates(column: Evidence, shown: set[str], asked: str) -> Spelling:
    own = set(column.styles[DATE])
    style = _only(own) or asked or _only(shown)
    doubt = "" if style else _doubt(column, DATE, column.ambiguous[DATE].get(False))
    if column.serial and 2 * column.kinds[NUMBER] > column.kinds.total():  # only a known type gets here so
        doubt = (
            f"{column.serial.place}: the column {column.name!r} held dates in training, and "
            f"{column.serial.value} may be one that has lost its format. Format the column as dates, or give "
            f"--dates {AS_WRITTEN} to copy the numbers, or hide it with --ignore."
        )
    return Spelling(fold(column.name), DATE, style, doubt, short_years=bool(asked))


def _settle_numbers(column: Evidence, shown: set[str], asked: str, delimiter: str) -> Spelling:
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


def _doubt(column: Evidence, kind: str, example: _Example | None) -> str:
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
