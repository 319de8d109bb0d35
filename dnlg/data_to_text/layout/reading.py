"""Reads a training text as blocks of words: from HTML, from Markdown, or from plain lines."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from itertools import groupby
from typing import NamedTuple

from dnlg.data_to_text.layout.blocks import HTML, MARKDOWN, ROW, Block, Emphasis, Frame, Look, unescaped
from dnlg.data_to_text.mr.terms import bare_key
from dnlg.data_to_text.notations import lists
from dnlg.languages import Language
from dnlg.records import Fact

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_LINES = _HEADINGS | {"li", "tr", "dl"}
_BLOCKS = _LINES | {"p", "div", "ul", "ol", "section", "article", "blockquote", "table", "thead", "tbody"}
_CELLS = frozenset({"td", "th", "dt", "dd"})
_INLINE = _CELLS | {"strong", "b", "em", "i", "u", "code"}
_UNSEEN = frozenset({"script", "style", "head", "template"})
_TAG = re.compile(
    rf"</(?:{'|'.join(sorted(_BLOCKS | _INLINE))}|span|a)\s*>|<(?:br\s*/?|p|li)>", re.IGNORECASE
)

_MARKER = re.compile(r"\s*(?:([-*+])|[•·▪◦–]|(\d{1,2}[.)])|(#{1,6}))\s+(?=\S)")
_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)+")
_MARKED = re.compile(r"(?<![\w*\\])(\*{1,3}|_{1,2}|`)(?=[^\s*_])(.+?)(?<=[^\s\\*])\1(?![\w*])")
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)\s]*\)")
_BACKSLASHED = re.compile(r"\\([\\`*_\[\]<>~#+.!&|-])")
_LABELLED = re.compile(r"[^:.!?]{1,40}:(?: (?:[^.!?]|\.\S)*\.?)?")
SHORT_LINE = 5  # words, up to which a line with no stop is no prose

_Run = tuple[str, tuple[tuple[str, str], ...]]  # words, and the marks of each emphasis round them


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_blocks(text: str) -> tuple[str, list[Block]]:
    """The markup that a text uses, if any, and its blocks. Attributes and links' addresses are dropped."""
    if "<" in text and _TAG.search(text):
        return HTML, _Page(text).blocks
    if not any(mark in text for mark in "\n\r*_`["):
        return "", [Block(clean(unescaped(text)))]
    markup, blocks = _from_lines(unescaped(text))
    return markup, blocks or [Block("")]


def plain_text(text: str) -> str:
    return " ".join(block.text for block in read_blocks(text)[1])


def _block(runs: Sequence[_Run], look: Look, shared: int, is_heading: bool, is_alone: bool) -> Block:
    text, emphases = "", dict[tuple[str, str], list[Emphasis]]()
    for words, marks in runs:
        words = re.sub(r"\s+", " ", unicodedata.normalize("NFC", words))
        start, text = len(text), text + (words.lstrip() if text[-1:] in ("", " ") else words)
        start, end = len(text) - len(text[start:].lstrip()), len(text.rstrip())
        for mark in marks if start < end else ():
            found = emphases.setdefault(mark, [])
            widest_gap = 0 if mark[0].strip("<>") in _CELLS else 1  # a space parts cells, and no emphasis
            start_of = found.pop().start if found and start - found[-1].end <= widest_gap else start
            found.append(Emphasis(start_of, end, *mark))
    text, found = text.rstrip(), sorted(each for same in emphases.values() for each in same)
    is_short = len(text.split()) <= SHORT_LINE and text[-1:] not in ".!?"
    is_line = look.is_line or (not is_alone and (is_short or bool(_LABELLED.fullmatch(text))))
    is_heading |= is_line and (text.endswith(":") or any(e.end - e.start == len(text) for e in found))
    look = replace(look, is_line=is_line, capital=not (is_line and text[:1].islower()))
    return Block(text, look, shared, tuple(found), is_heading)


def _from_lines(text: str) -> tuple[str, list[Block]]:
    lines, blocks = _lines(text), []
    has_markers = any(line.marker[:1] in ("-", "*", "+", "#", "|") for line in lines)
    markup = MARKDOWN if has_markers or any(_MARKED.search(line.words) for line in lines) else ""
    for marker, group in groupby(lines, key=lambda line: line.marker):
        run, is_heading = list(group), marker[:1] == "#"
        item = Frame(marker, " |" if marker == ROW else "", run[1].joint if len(run) > 1 else "\n")
        for place, line in enumerate(run):
            is_item = bool(marker) and not is_heading
            path = (Frame("", "", run[0].joint), item) if is_item else (Frame(marker, "", line.joint),)
            runs, heads = list(_runs(line.words, markup)), is_heading or (marker == ROW and not place)
            blocks.append(
                _block(runs, Look(path, bool(marker)), int(is_item and place > 0), heads, len(lines) == 1)
            )
    is_plain = len(blocks) == 1 and not blocks[0].look.is_line
    return markup, [replace(blocks[0], look=Look())] if is_plain else [b for b in blocks if b.text]


class _Line(NamedTuple):
    joint: str
    marker: str
    words: str


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    breaks, has_several = 0, "\n" in text.strip()
    for line in map(str.strip, _upright(text).splitlines()):
        if _RULE.fullmatch(line):
            continue
        breaks += 1
        if not line:
            continue
        found, joint = _MARKER.match(line) if has_several else None, "\n" * min(breaks, 2)
        if has_several and line[0] == line[-1] == "|":
            lines.append(_Line(joint, ROW, " | ".join(_cells(line))))
        elif found:
            lines.append(
                _Line(joint, f"1{found[2][-1]} " if found[2] else f"{found[0].strip()} ", line[found.end() :])
            )
        elif lines and breaks == 1 and line[0].islower() and lines[-1].words[-1:] not in ".!?:":
            lines[-1] = lines[-1]._replace(words=f"{lines[-1].words} {line}")  # it was only wrapped
        else:
            lines.append(_Line(joint, "", line))
        breaks = 0
    return lines


def _upright(text: str) -> str:
    """A table with a column for each field gets a row for each, so that one can be missing."""

    def turned(table: re.Match[str]) -> str:
        names, values = _cells(table[1]), _cells(table[2])
        rows = (f"| {name} | {value} |" for name, value in zip(names, values, strict=False) if value)
        return "\n".join(rows) if len(names) > 2 else table[0]

    return re.sub(rf"(?m)^(\|.*\|) *\n{_RULE.pattern} *\n(\|.*\|) *$(?!\n\|)", turned, text)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def _runs(line: str, markup: str) -> Iterator[_Run]:
    parts = _MARKED.split(_LINK.sub(r"\1", line))
    for at, words in enumerate(parts):
        if at % 3 != 1:
            marks = ((parts[at - 1],) * 2,) if at % 3 else ()
            yield _BACKSLASHED.sub(r"\1", words) if markup else words, marks


@dataclass
class _Page(HTMLParser):
    """Its blocks are the runs of words between tags such as `p`, `li` and `br`."""

    source: str
    blocks: list[Block] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__init__()
        self._gap = "\n" if re.search(r">[ \t]*\r?\n\s*<", self.source) else ""
        self._open: list[str] = []
        self._runs: list[_Run] = []
        self._shared, self._breaks = 0, 0
        self._found: list[tuple[list[_Run], Look, int, bool]] = []
        self.feed(self.source)
        self.close()
        self._end_block()
        self.blocks = [_block(*each, is_alone=len(self._found) == 1) for each in self._found] or [Block("")]

    @property
    def _path(self) -> list[str]:
        return [tag for tag in self._open if tag in _BLOCKS]

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _BLOCKS or tag in ("br", "dt"):
            self._end_block()
        if tag in ("p", "li") and self._path[-1:] == [tag]:  # their end tags are optional
            self.handle_endtag(tag)
        self._breaks += tag == "br"
        self._runs += [(" ", ())] if tag in _CELLS else []
        self._open += [tag] if tag in _BLOCKS | _INLINE | _UNSEEN else []

    def handle_endtag(self, tag: str) -> None:
        if tag in self._open:
            if tag in _BLOCKS:
                self._end_block()
                self._breaks = 0
            del self._open[len(self._open) - 1 - self._open[::-1].index(tag) :]
            self._shared = min(self._shared, len(self._path))

    def handle_data(self, data: str) -> None:
        if _UNSEEN.isdisjoint(self._open):
            self._runs.append((data, tuple((f"<{t}>", f"</{t}>") for t in self._open if t in _INLINE)))

    def _end_block(self) -> None:
        runs, self._runs, tags = self._runs, [], self._path
        if not any(words.strip() for words, _ in runs):
            return
        inner = [self._gap if at + 1 < len(tags) or tag == "dl" else "" for at, tag in enumerate(tags)]
        path = [
            Frame(f"<{tag}>{gap}", f"{gap}</{tag}>", self._gap) for tag, gap in zip(tags, inner, strict=True)
        ]
        path.append(Frame("", "", "<br>" * min(self._breaks, 2) or self._gap or " "))
        look = Look(tuple(path), not _LINES.isdisjoint(tags))
        self._found.append((runs, look, self._shared, not _HEADINGS.isdisjoint(tags)))
        self._shared, self._breaks = len(tags), 0


def with_lists_joined(blocks: Sequence[Block], facts: Sequence[Fact], language: Language) -> list[Block]:
    """Lines that are the items of one cell become one line, which holds the list as prose would."""
    if len(blocks) < 2:
        return list(blocks)
    owners: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for fact in facts:
        for item in lists.items(fact.value, ","):
            owners[bare_key(item)].add((fact.field, item))

    def owner(block: Block) -> tuple[str, str]:
        return min(owners.get(bare_key(block.text), ()) if block.look.is_line else (), default=("", ""))

    joined = []
    for name, group in groupby(blocks, key=lambda block: owner(block)[0]):
        run = list(group)
        if name and len(run) > 1:
            text = lists.join([owner(block)[1] for block in run], f";{language.joints[0]}")
            look = replace(
                run[1].look, path=(*run[0].look.path[: run[1].shared], *run[1].look.path[run[1].shared :])
            )
            run = [Block(text, look, run[0].shared, items_of=name)]
        joined += run
    return joined
