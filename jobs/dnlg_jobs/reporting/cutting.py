"""Cuts a wording file round the values that the page may change, so that its script needs no YAML."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import yaml

from dnlg.wording.entries import Stretch, Wording
from dnlg.wording.reading import WORDING, document_of

_REST_OF_LINE = re.compile(r"[^\r\n]*")

Hole = tuple[int, str]  # the piece that a new value replaces, and what must be written before the value


@dataclass(frozen=True)
class Cut:
    pieces: list[str]  # together they are the file
    holes: dict[str, dict[str, Hole]]  # by an entry's id and then its key


def cut_up(wording: Wording, ids: Collection[str]) -> Cut:
    """Here and not in the browser, whose offsets count some characters twice."""
    text = wording.text
    found = [
        (*_stretch(text, item, key, places), id, key)
        for id, places, item in _items(wording)
        if id in ids and _stands_alone(text, item, places)
        for key in ("say", "use")
    ]
    cut, at = Cut([], {}), 0
    for (start, end), before, id, key in sorted(found):
        cut.pieces.extend((text[at:start], text[start:end]))
        cut.holes.setdefault(id, {})[key] = len(cut.pieces) - 1, before
        at = end
    cut.pieces.append(text[at:])
    return cut


def notes_in(wording: Wording) -> dict[str, dict[str, str]]:
    """By id, each entry's values as the file has them, with those that are for the reader alone."""
    return {
        id: {key.value: value.value for key, value in item.value if isinstance(value, yaml.ScalarNode)}
        for id, _, item in _items(wording)
    }


def _items(wording: Wording) -> Iterator[tuple[str, dict[str, Stretch], yaml.MappingNode]]:
    """Each entry that has an id or words, with the node that it was read from."""
    if not wording.entries:
        return
    document = document_of(wording.text, wording.name)
    assert document
    listed = next(value for key, value in document.value if key.value == WORDING)
    items = {value.start_mark.index: item for item in listed.value for _, value in item.value}
    for entry in wording.entries:
        if entry.listed or entry.say:
            yield entry.id, entry.places, items[entry.places["id" if entry.listed else "say"][0]]


def _stands_alone(text: str, item: yaml.MappingNode, places: dict[str, Stretch]) -> bool:
    """A value with an anchor may be another entry's too, and `[say: …]` has no room for a second key."""
    is_shared = any(text[places[key][0]] in "&!" for key in ("id", "say", "use") if key in places)
    return not is_shared and (not item.flow_style or text[item.start_mark.index] == "{")


def _stretch(text: str, item: yaml.MappingNode, key: str, places: dict[str, Stretch]) -> tuple[Stretch, str]:
    if key in places:
        return places[key], ""
    if empty := next((value for name, value in item.value if name.value == key), None):
        return (empty.start_mark.index, empty.end_mark.index), "" if empty.value else " "
    end = places["say" if "say" in places else "id"][1]
    if item.flow_style:
        return (end, end), f", {key}: "
    rest = _REST_OF_LINE.match(text, end)  # a comment stays beside the value that it is about
    assert rest
    newline, indent = "\r\n" if "\r\n" in text else "\n", " " * item.value[0][0].start_mark.column
    return (rest.end(), rest.end()), f"{newline}{indent}{key}: "
