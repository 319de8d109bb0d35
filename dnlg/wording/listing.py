"""Adds phrases to a wording file, and changes no character that it already has."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import yaml

from dnlg.wording.entries import YES, Wording
from dnlg.wording.reading import WORDING, document_of

HEADER = """\
# The phrases that these texts are made from, most used first. Read each, and set its `use`:
#   approved   --approved-only may write it
#   no         never write it
# Change a `say` to reword it. Add sentences of your own, and numbers for them:
#
# derive:
#   saving: list_price - price
# wording:
#   - say: "You save ${saving}."
#     when: saving > 5

"""
_NOT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")


@dataclass(frozen=True)
class Listed:
    """A phrase, and what some rows made of it."""

    id: str
    say: str
    conditions: tuple[str, ...]  # one of them held for each row
    rows: int
    example: str

    @property
    def condition(self) -> str:
        return "; or ".join(self.conditions) if all(self.conditions) else ""

    def is_unread(self, wording: Wording) -> bool:
        """Whether `--approved-only` would refuse it."""
        entry = wording.listed.get(self.id)
        return not (entry.approves(self.say) if entry else any(own.id == self.id for own in wording.own))


def merged(found: Iterable[Listed]) -> list[Listed]:
    """Each phrase once, with its first example, and the most used first."""
    phrases: dict[str, Listed] = {}
    for each in found:
        if first := phrases.get(each.id):
            conditions = tuple(sorted({*first.conditions, *each.conditions}))
            each = Listed(first.id, first.say, conditions, first.rows + each.rows, first.example)
        phrases[each.id] = each
    return sorted(phrases.values(), key=lambda each: (-each.rows, each.say, each.id))


def new_phrases(wording: Wording, phrases: Iterable[Listed]) -> list[Listed]:
    known = {entry.id for entry in wording.entries}
    return [each for each in phrases if each.id not in known]


def with_phrases(wording: Wording, phrases: Iterable[Listed]) -> str:
    """The file's text, with the phrases that it lacks at the end of its list."""
    text, new = wording.text if wording.text.strip() else HEADER, new_phrases(wording, phrases)
    if not new:
        return text
    newline, document = "\r\n" if "\r\n" in text else "\n", document_of(text, wording.name)
    keys = document.value if isinstance(document, yaml.MappingNode) else []
    node = next((value for key, value in keys if key.value == WORDING), None)
    is_inline = isinstance(document, yaml.MappingNode) and document.flow_style
    inline = ", ".join(f"{{{', '.join(_lines(each))}}}" for each in new)
    if isinstance(node, yaml.SequenceNode) and node.flow_style and (node.value or is_inline):
        at = node.value[-1].end_mark.index if node.value else node.end_mark.index - 1
        return f"{text[:at]}{', ' if node.value else ''}{inline}{text[at:]}"
    if document and is_inline:
        start, end = (
            (node.start_mark.index, node.end_mark.index) if node else [document.start_mark.index + 1] * 2
        )
        return f"{text[:start]}{f'[{inline}]' if node else f'{WORDING}: [{inline}], '}{text[end:]}"
    if node is None:
        return _after_line(text, len(text), [f"{WORDING}:", *_block(new, 2)], newline)
    if not isinstance(node, yaml.SequenceNode) or not node.value:  # `[]` or `null`
        start = node.start_mark.index
        return _after_line(text[:start] + text[node.end_mark.index :], start, _block(new, 2), newline)
    last = node.value[-1]
    end = len(text) if node.end_mark.index == len(text) else _end_of(last)
    line = text[text.rfind("\n", 0, text.rfind("-", 0, last.start_mark.index)) + 1 :]
    return _after_line(text, end, ["", *_block(new, len(line) - len(line.lstrip(" ")))], newline)


def _end_of(node: yaml.Node) -> int:
    """Of its last value, and not of the comments that follow."""
    is_block = isinstance(node, yaml.MappingNode) and not node.flow_style
    return _end_of(node.value[-1][1]) if is_block else int(node.end_mark.index)


def _after_line(text: str, at: int, lines: Sequence[str], newline: str) -> str:
    if at and text[at - 1] != "\n":
        text += "" if "\n" in text[at:] else newline
        at = text.index("\n", at) + 1
    return text[:at] + "".join(line + newline for line in lines) + text[at:]


def _block(phrases: Sequence[Listed], indent: int) -> list[str]:
    lines = []
    for first, *others in map(_lines, phrases):
        lines += ["", f"{' ' * indent}- {first}", *(f"{' ' * indent}  {line}" for line in others)]
    return lines[1:]


def _lines(phrase: Listed) -> list[str]:
    return [
        f"id: {phrase.id}",
        f"say: {_quoted(phrase.say)}",
        *([f"condition: {_quoted(phrase.condition)}"] if phrase.condition else []),
        f"rows: {phrase.rows}",
        f"example: {_quoted(phrase.example)}",
        f"use: {YES}",
    ]


def _quoted(text: str) -> str:
    return _NOT_FOR_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
