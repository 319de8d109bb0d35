"""How names and long values are shown."""

from pathlib import PurePosixPath
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from dnlg.records import is_made

NAME, VALUE, TEXT = 80, 240, 1_500  # the most characters shown of each
COMPACT: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":")}  # the page's JSON


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def embedded_size(value: object) -> int:
    """The bytes that it takes among the page's data."""
    return len(htmlsafe_json_dumps(value, **COMPACT).encode(errors="replace"))


def file_name(source: str) -> str:
    """Without its folders, which mean nothing to someone who is sent the page."""
    return cut(PurePosixPath(source).name, NAME)


def row_name(id: str, source: str, row: int) -> str:
    return f"{file_name(source)}:{row}" if is_made(id, source, row) else cut(id, NAME)
