"""Reads a wording file. Every mistake names its line."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from os import PathLike

import yaml

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.formats.files import yaml_text
from dnlg.formats.records.columns import fold, suggestion
from dnlg.languages.inflection import Lexeme
from dnlg.utils.hashing import digest
from dnlg.wording.entries import APPROVED, NO, YES, Entry, Expression, Wording, parts_of
from dnlg.wording.lexicon import GENDER, lexeme_of

MAX_BYTES = 10_000_000
DERIVE, WORDING, LEXICON = "derive", "wording", "lexicon"

_LISTED = re.compile(r"f-[0-9a-f]{10}")
_KEYS = ("id", "say", "use", "when", "always")
_NOTES = ("condition", "rows", "example")  # for the reader alone
_ANSWERS = {"yes": YES, "true": YES, "no": NO, "false": NO}
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff⟦⟧⟪⟫⟬⟭]")


def read_wording(path: str | PathLike[str] | storage.Place) -> Wording:
    if not isinstance(path, str | PathLike | storage.Remote):
        raise UsageError("`wording` is the path of a wording file, such as wording.yaml.")
    file = storage.place(path)
    try:
        return parse_wording(yaml_text.read_text(file, "wording file", MAX_BYTES), str(file))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise UsageError(
            f"The wording file {file} cannot be read: {error.strerror or 'it is not there'}. "
            f"Make one with `dnlg wording INPUT --model DIR --out {file}`."
        ) from None


@lru_cache(maxsize=8)
def parse_wording(text: str, name: str) -> Wording:
    file = Wording("", name, text)
    sections = _mapping(file, document_of(text, name), (DERIVE, WORDING, LEXICON), "Start with `wording:`.")
    derive: dict[str, Expression] = {}
    for key, node in _mapping(file, sections.get(DERIVE), None, "Write `name: expression`.").items():
        if fold(key) in map(fold, derive):
            raise file.mistake(_line(node), f"{key!r} is derived twice. Remove one.")
        derive[key] = _expression(file, node, key)
    entries: dict[str, Entry] = {}
    for entry in _entries(file, sections.get(WORDING)):
        if entry.listed and entry.id in entries:
            raise file.mistake(
                entry.line, f"{entry.id} is on line {entries[entry.id].line} too. Remove one, or its `id`."
            )
        entries[entry.id] = entry
    lexicon = dict(_lexemes(file, sections.get(LEXICON)))
    named = digest(derive, *entries.values(), *sorted(lexicon.items()))
    return Wording(named, name, text, derive, tuple(entries.values()), lexicon)


def _lexemes(file: Wording, node: yaml.Node | None) -> Iterator[tuple[str, Lexeme]]:
    for value, own in _mapping(file, node, None, "Write `value: masculine`.").items():
        is_short = isinstance(own, yaml.ScalarNode)
        keys = {GENDER: own} if is_short else _mapping(file, own, None, "Write `gender: masculine`.")
        given = {key: " ".join(_scalar(file, each, key).split()) for key, each in keys.items()}
        if _UNPRINTABLE.search("".join(given.values())):
            raise file.mistake(_line(own), f"{value!r} has a character that no text can hold. Type it again.")
        try:
            yield " ".join(unicodedata.normalize("NFC", value).lower().split()), lexeme_of(given)
        except ValueError as problem:
            raise file.mistake(_line(keys[problem.args[0]]), problem.args[1]) from None


def document_of(text: str, name: str) -> yaml.Node | None:
    """Only its nodes are read, so aliases cannot multiply and `no` stays a word."""
    try:
        return yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise yaml_text.invalid(name, error, "Put each `say` and `when` in quotes.") from None
    except RecursionError:
        raise UsageError(f"{name} is nested too deep to be a wording file. Check the path.") from None


def _entries(file: Wording, node: yaml.Node | None) -> Iterator[Entry]:
    if node is None or _is_empty(node):
        return
    if not isinstance(node, yaml.SequenceNode):
        raise file.mistake(_line(node), "`wording` holds a list. Start each entry with `- say:`.")
    for item in node.value:
        keys = _mapping(file, item, (*_KEYS, *_NOTES), 'Write an entry as `- say: "It costs {price}."`.')
        given = {key: _scalar(file, keys[key], key) for key in _KEYS if key in keys}
        say, line = " ".join(given.get("say", "").split()), _line(keys.get("say", item))
        is_listed = bool(_LISTED.fullmatch(given.get("id", "")))
        when = _expression(file, keys["when"], "when") if "when" in keys else None
        entry = Entry(
            given.get("id", "") if is_listed else f"u-{digest(say, when)[:10]}",
            say,
            _choice(file, keys["use"], "use", {**_ANSWERS, APPROVED: APPROVED}) if "use" in keys else YES,
            is_listed,
            when,
            "always" in keys and _choice(file, keys["always"], "always", _ANSWERS) == YES,
            line,
        )
        _check(file, entry)
        yield replace(entry, places={key: _place(file, keys[key]) for key in given})


def _check(file: Wording, entry: Entry) -> None:
    try:
        parts = list(parts_of(entry.say))
    except ValueError as brace:
        problem = f"`say` has a stray {brace}. Write a slot as {{field}}, and a brace itself twice."
        raise file.mistake(entry.line, problem) from None
    if _UNPRINTABLE.search(entry.say):
        raise file.mistake(entry.line, "`say` has a character that no text can hold. Type it again.")
    if entry.use == NO:
        return
    if entry.listed and entry.always:
        raise file.mistake(entry.line, "`always` is for your own entries. Remove it, or the `id`.")
    if not entry.listed and not parts:
        raise file.mistake(entry.line, "The entry has no `say`. Give it one, or remove it.")
    if not (entry.listed or entry.when or entry.always or entry.slots):
        raise file.mistake(entry.line, "`say` has no {field}. Give it one, a `when`, or `always: true`.")


def _mapping(
    file: Wording, node: yaml.Node | None, known: Collection[str] | None, advice: str
) -> dict[str, yaml.Node]:
    """Without the keys that have no value."""
    if node is None or _is_empty(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise file.mistake(_line(node), f"Keys are expected here. {advice}")
    found: dict[str, yaml.Node] = {}
    for key, value in node.value:
        name = _scalar(file, key, "a key")
        if known is not None and name not in known:
            problem = f"{name!r} is not a key.{suggestion(name, known)} Choose from {', '.join(known)}."
            raise file.mistake(_line(key), problem)
        if name in found:
            raise file.mistake(
                _line(key), f"{name!r} is given twice. Remove one, or start a new entry with -."
            )
        if known is None and _is_empty(value):
            raise file.mistake(_line(key), f"{name!r} has no value. {advice}")
        found[name] = value
    return {name: value for name, value in found.items() if not _is_empty(value)}


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


def _scalar(file: Wording, node: yaml.Node, key: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise file.mistake(_line(node), f"YAML reads {key} as a list or as keys. Put it in quotes.")
    return str(node.value).strip()


def _choice(file: Wording, node: yaml.Node, key: str, choices: dict[str, str]) -> str:
    if (given := _scalar(file, node, key).lower()) not in choices:
        named = ", ".join(dict.fromkeys(choices.values()))
        raise file.mistake(_line(node), f"`{key}` is {given!r}. Choose from {named}.")
    return choices[given]


def _expression(file: Wording, node: yaml.Node, key: str) -> Expression:
    from dnlg.wording.sql import parse_expression  # DuckDB is slow to import, and many files need none

    try:
        return replace(parse_expression(_scalar(file, node, key)), line=_line(node))
    except ValueError as problem:
        raise file.mistake(_line(node), f"{key}: {problem}") from None


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _place(file: Wording, node: yaml.Node) -> tuple[int, int]:
    start = node.start_mark.index
    return start, start + len(file.text[start : node.end_mark.index].rstrip())
