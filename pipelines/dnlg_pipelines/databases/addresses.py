"""How a database is named. Its password is cut from the name as it arrives."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from dnlg.errors import UsageError
from dnlg.utils.hashing import digest

SQLITE, DUCKDB, POSTGRESQL = "sqlite", "duckdb", "postgresql"

_SCHEME = re.compile(r"(?i)(postgres(?:ql)?|sqlite|duckdb)(?:\+\w+)?://")  # SQLAlchemy adds a driver
_SUFFIXES = {".db": SQLITE, ".sqlite": SQLITE, ".sqlite3": SQLITE, ".duckdb": DUCKDB, ".ddb": DUCKDB}
_QUERY = re.compile(r"(?is)\s*(?:(?:select|with|from|values|table)[\s(*\"]|\(|--|/\*).*")
# A password may hold any of `@/?#` unescaped, so the last `@` before the options or the table ends it.
_END_OF_LOCATION = re.compile(r"\?\w+=|(?<=/)[^/@#]*(?=#)|$")
_HOST = r"(?:\[[0-9A-Fa-f:.]+\]|[\w.%-]*)(?::\d+)?"
_LOCATION = re.compile(rf"{_HOST}(?:,{_HOST})*(?:/.*)?")
_SHOWN_OPTIONS = ("host", "hostaddr", "port", "dbname", "user", "service")


@dataclass(frozen=True)
class Address:
    kind: str
    name: str  # as it may be shown and stored
    target: str = field(repr=False)  # a file's absolute path, or a URL with its password
    table: str | None = None
    query: str | None = None

    def __str__(self) -> str:
        part = self.table or (self.query and f"query-{digest(self.query)[:8]}")
        return f"{self.name}#{part}" if part else self.name

    @property
    def absolute(self) -> str:
        """Its name from any working directory."""
        return self.name if self.kind == POSTGRESQL else self.target

    def with_default(self, table: str | None, query: str | None = None) -> "Address":
        return self if self.table or self.query else replace(self, table=table, query=query)


def address_of(name: str, may_be_new: bool = False) -> Address | None:
    """A URL or a database's file, with any table or query after a `#`. None for any other name."""
    start = _SCHEME.match(name)
    if start and start[1].lower().startswith("postgres"):
        return _server(name[start.end() :])
    if start:
        written, _, part = name[start.end() :].removeprefix("/").partition("#")
        return _file(start[1].lower(), unquote(written), part)
    for cut in (len(name), *(mark.start() for mark in re.finditer("#", name))):
        if kind := _kind_of(name[:cut], may_be_new or cut < len(name)):
            return _file(kind, name[:cut], name[cut + 1 :])
        with suppress(OSError):
            if Path(name).exists():
                break
    return None


def _kind_of(name: str, may_be_new: bool) -> str | None:
    """By its content, since `.db` may be either kind, or neither."""
    opening = b""
    with suppress(OSError, RuntimeError, ValueError):
        if (path := Path(name).expanduser()).is_file():
            with path.open("rb") as file:
                opening = file.read(16)
    if opening == b"SQLite format 3\0":
        return SQLITE
    if opening[8:12] == b"DUCK" and opening.endswith(b"\0"):
        return DUCKDB
    is_new = may_be_new and not opening and "://" not in name
    return _SUFFIXES.get(Path(name).suffix.lower()) if is_new else None


def _file(kind: str, name: str, part: str) -> Address:
    return _with_part(Address(kind, name, str(Path(name).expanduser().absolute())), part)


def _server(rest: str) -> Address:
    end = _END_OF_LOCATION.search(rest)
    assert end
    at = rest.rfind("@", 0, end.start())
    user, _, password = rest[: max(at, 0)].partition(":")
    rest, _, part = rest[at + 1 :].partition("#")
    location, _, written = rest.partition("?")
    if not _LOCATION.fullmatch(location):
        raise UsageError(  # without the URL, in which the password could now be anywhere
            "A PostgreSQL URL names no host. Write postgresql://USER@HOST:PORT/DATABASE, and give the "
            "password in PGPASSWORD or ~/.pgpass, or percent-encoded after USER and a colon."
        )
    options = dict(each.partition("=")[::2] for each in re.split(r"&(?=\w+=)", written) if each)
    base = f"postgresql://{_encoded(user) + '@' if user else ''}{location}"
    shown = "&".join(f"{key}={options[key]}" for key in _SHOWN_OPTIONS if key in options)
    options = {"connect_timeout": "30", **({"password": password} if password else {}), **options}
    target = "&".join(f"{key}={_encoded(value)}" for key, value in options.items())
    return _with_part(Address(POSTGRESQL, f"{base}?{shown}" if shown else base, f"{base}?{target}"), part)


def _encoded(text: str) -> str:
    return quote(unquote_to_bytes(text), safe="")


def _with_part(address: Address, part: str) -> Address:
    return replace(address, query=part) if _QUERY.fullmatch(part) else replace(address, table=part or None)
