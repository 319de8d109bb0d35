"""A workbook's sheets and their cells as they show, streamed from its XML.

openpyxl's reader cannot do this: it skips Strict workbooks, merged cells and hidden rows, and makes an
object of every cell up to a row's last. Tags are matched without their namespaces, which Strict changes.
"""

import math
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601, to_excel

from dnlg.errors import RowError
from dnlg.formats.cells.values import Formatted, Shown
from dnlg.formats.tabular.cell_formats import show_number, show_text

_TRUE = ("1", "true")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_UNSHOWN = {**dict.fromkeys(set(range(32)) - {9, 10}), 11: "\n", 12: "\n"}  # Word breaks a line with 11
_LAYOUT = re.compile(rb"<(?:\w+:)?(?:mergeCell\s|(?:row|col)\s[^>]*hidden)[^>]*>")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)""")
# Built-in formats take the reader's own currency, so they name none. Some exist only in East Asia.
_BUILT_IN = {
    **dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd"),
    32: "h:mm",
    33: "h:mm:ss",
    47: "mm:ss.0",
    **{id: format.replace('"$"', "") for id, format in BUILTIN_FORMATS.items() if id not in (44, 47)},
    44: "#,##0.00",
}


class Merge(NamedTuple):
    """Rows from 1 and columns from 0, with both ends."""

    top: int
    bottom: int
    left: int
    right: int


class Row(NamedTuple):
    number: int
    cells: dict[int, object]  # by column from 0; only those that show something
    hidden: bool


@dataclass(frozen=True)
class Sheet:
    name: str
    visible: bool
    part: str


@dataclass(frozen=True)
class Layout:
    merges: list[Merge]  # from the top down
    hides_rows: bool
    hidden_columns: list[range]


class Workbook:
    def __init__(self, archive: zipfile.ZipFile, verbatim: bool = False) -> None:
        """If `verbatim`, numbers and dates keep their values and formats."""
        self._archive, self.verbatim = archive, verbatim
        main = next(part for kind, part in self._relations("").values() if kind == "officeDocument")
        relations = self._relations(main)
        self._parts = dict(relations.values())
        self._epoch = WINDOWS_EPOCH
        self.sheets: list[Sheet] = []
        for element in self._elements(main, "sheet", "workbookPr"):
            given = {_name(key): value for key, value in element.items()}
            if given.get("date1904") in _TRUE:
                self._epoch = MAC_EPOCH
            kind, part = relations.get(given.get("id", ""), ("", ""))
            if kind == "worksheet":
                visible = given.get("state", "visible") == "visible"
                self.sheets.append(Sheet(_unescaped(given["name"]), visible, part))

    def layout(self, sheet: Sheet) -> Layout:
        """Merges are listed after the cells, and searching the bytes is far quicker than parsing them."""
        merges, hides_rows, columns, rest = [], False, [], b""
        with self._archive.open(sheet.part) as file:
            while block := file.read(1 << 20):
                whole, end, rest = (rest + block).rpartition(b">")
                for tag in _LAYOUT.findall(whole + end):
                    given = dict(_ATTRIBUTE.findall(tag.decode()))
                    if "ref" in given:
                        left, top, right, bottom = range_boundaries(given["ref"])
                        if left and top and right and bottom:
                            merges.append(Merge(top, bottom, left - 1, right - 1))
                    elif given.get("hidden") in _TRUE:
                        if "min" in given:
                            columns.append(range(int(given["min"]) - 1, int(given["max"])))
                        else:
                            hides_rows = True
                rest = rest[-(1 << 12) :]
        return Layout(sorted(merges), hides_rows, columns)

    def rows(self, sheet: Sheet) -> Iterator[Row]:
        """Those that are not blank."""
        number = 0
        for row in self._elements(sheet.part, "row"):
            number, column, cells = int(float(row.get("r", number + 1))), -1, {}
            for cell in row:
                place = cell.get("r")
                column = column_index_from_string(place.rstrip("0123456789")) - 1 if place else column + 1
                if len(cell) and (value := self._value(cell, number, column)) is not None:
                    cells[column] = value
            if cells:
                yield Row(number, cells, row.get("hidden") in _TRUE)

    def _value(self, cell: Element, row: int, column: int) -> object:
        parts = {_name(part.tag): part for part in reversed(cell)}
        kind, saved = cell.get("t", "n"), (parts["v"].text or "") if "v" in parts else ""
        format = self._formats.get(int(cell.get("s") or 0), "General")
        if "f" in parts and not saved and "is" not in parts and (kind != "str" or "v" not in parts):
            return RowError(
                "bad_value",
                f"The formula in {get_column_letter(column + 1)}{row} has no saved value. "
                "Open the workbook in a spreadsheet and save it.",
            )
        if "is" in parts:
            text = _string(parts["is"])
        elif not saved.strip():
            return None
        elif kind in ("n", "d"):
            number, format = self._number(saved, kind), format if kind == "n" else _dated(format)
            shown = show_number(number, format, self._epoch)
            return self._formatted(shown, number, format) if self.verbatim and shown is not None else shown
        elif kind in ("b", "e"):
            return saved if kind == "e" else saved in _TRUE
        else:
            text = self._strings[int(saved)] if kind == "s" else _unescaped(saved)
        return show_text(text, format) if text.strip() else None

    def _formatted(self, shown: object, number: float, format: str) -> Formatted:
        if number >= 1 and is_date_format(format) and not is_timedelta_format(format):
            number += (self._epoch - WINDOWS_EPOCH).days
        figure = shown.number if isinstance(shown, Shown) else str(shown)
        return Formatted(str(shown), figure, shown=shown, value=number, format=format)

    def _number(self, saved: str, kind: str) -> float:
        if kind == "d":  # Strict writes a date out
            return to_excel(from_ISO8601(saved), self._epoch)
        if not math.isfinite(number := float(saved)):
            raise ValueError("a number is not finite")
        return int(saved) if saved.lstrip("-").isdigit() else number

    @cached_property
    def _strings(self) -> list[str]:
        return list(map(_string, self._elements(self._parts["sharedStrings"], "si")))

    @cached_property
    def _formats(self) -> dict[int, str]:
        """By the number of a cell's style."""
        codes, styles = dict(_BUILT_IN), []
        for group in (
            self._elements(self._parts["styles"], "numFmts", "cellXfs") if "styles" in self._parts else ()
        ):
            if _name(group.tag) == "numFmts":
                codes |= {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in group}
            else:
                styles = [int(each.get("numFmtId", 0)) for each in group]
        return {style: codes.get(id, "General") for style, id in enumerate(styles)}

    def _relations(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the path of each part that `part` refers to."""
        folder, name = posixpath.split(part)
        found = {}
        for each in self._elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
            path = posixpath.normpath(posixpath.join("/", folder, each.attrib["Target"])).lstrip("/")
            found[each.attrib["Id"]] = each.attrib["Type"].rpartition("/")[2], path
        return found

    def _elements(self, part: str, *names: str) -> Iterator[Element]:
        with self._archive.open(part) as file:
            for _, element in iterparse(file):
                if _name(element.tag) in names:
                    yield element
                    element.clear()


@lru_cache(maxsize=256)
def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _dated(format: str) -> str:
    return "yyyy-mm-dd hh:mm:ss" if format == "General" else format


def _string(item: Element) -> str:
    """Its own text, or that of its runs; but not the phonetic guide above it."""
    runs = [item, *(part for part in item if _name(part.tag) == "r")]
    return _unescaped("".join(part.text or "" for run in runs for part in run if _name(part.tag) == "t"))


def _unescaped(text: str) -> str:
    """`_x000B_` is a character that XML cannot hold, and `_x005F_` is an `_` that could start one."""
    if "_x" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins the pairs
    return text if text.isprintable() else text.replace("\r\n", "\n").replace("\r", "\n").translate(_UNSHOWN)
