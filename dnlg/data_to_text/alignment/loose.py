"""Finds a value that a text does not quote letter for letter: respelled, shortened, or a list in part."""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce

from dnlg.data_to_text.alignment.mentions import Mention, clear, is_joined_left, lowered
from dnlg.data_to_text.mr.terms import UNQUALIFIED, bare_key, spellings
from dnlg.languages import Language

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_PARTS = re.compile(r"\s*[;|/]\s*|,\s+")
MIDDLE_NAMES = 2  # words that a text may add inside a name
SHORTEST_NAME = 4  # letters; a shorter part of a name may be an ordinary word


def find_loosely(value: str, text: str, taken: Sequence[Mention], language: Language) -> list[Mention]:
    """Where a lowered text has the value with other accents, spaces or punctuation, or no qualifier."""
    short = spellings(value).get(UNQUALIFIED, value)
    words = [word for word in short.split() if word.lower() != language.article]
    forms = [value, short, " ".join(words), short.replace("&", language.conjunction)]
    if measured := re.fullmatch(r"([\d.]+) (\D+)", value):  # `41 metres` as `41.0 meters`
        units = measured[2], measured[2].replace("re", "er")
        forms += [f"{measured[1]}{zero} {unit}" for zero in ("", ".0") for unit in units]
    return _find_keys({key for key in map(bare_key, forms) if len(key) > 2}, text, taken)


def find_short_name(name: str, written: str, taken: Sequence[Mention], is_entity: bool) -> list[Mention]:
    """Where a text calls its subject, or an entity, by part of its name or with more of it."""
    text, ways = lowered(written), spellings(name)
    short = min(ways.values(), key=len)
    words = short.split()
    spans = _find_keys({*map(bare_key, (*ways.values(), f"{short}s", short.removesuffix("s")))}, text, taken)
    spans = [(start, end) for start, end in spans if is_entity and end - start >= SHORTEST_NAME]
    if len(words) < 2 or not all(word[0].isalpha() for word in words):
        return spans
    first, last = (re.escape(lowered(word)) for word in (words[0], words[-1]))
    longer = re.finditer(rf"(?<!\w){first}(?: [^\s,;(]+){{0,{MIDDLE_NAMES}}}? {last}(?!\w)", text)
    spans += clear((found.span() for found in longer), [*taken, *spans])
    if all(word[0].isupper() for word in words):  # only a capital tells `Hall` from `hall`
        parts = {words[-1], "".join(word[0] for word in words) if is_entity else words[0]}
        found = _find_keys({key for key in map(bare_key, parts) if len(key) > 1}, text, [*taken, *spans])
        spans += [span for span in found if written[span[0]].isupper() and _stands_alone(written, span)]
    return sorted(spans)


def _stands_alone(text: str, span: Mention) -> bool:
    """Beside another name's words, a surname is a relative's."""
    before, after = text[: span[0]].split()[-2:], text[span[1] :]
    opens = len(before) < 2 or before[0][-1] in ".!?"
    follows_name = bool(before) and before[-1][0].isupper() and before[-1][-1].isalpha() and not opens
    return not follows_name and not re.match(r" [A-Z]", after)


def parts_of(value: str, language: Language) -> list[str]:
    """A list's items, or the parts of an address."""
    joints = (joint for joint in language.joints if joint.strip(", "))
    parts = _PARTS.split(reduce(lambda text, joint: text.replace(joint, ", "), joints, value))
    return [part.strip(" .,") for part in parts if bare_key(part)]


def find_parts(
    parts: Sequence[str], text: str, taken: Sequence[Mention], language: Language
) -> list[Mention]:
    """The longest run of some of these parts, in any order, with only commas and conjunctions between."""
    spans = _find_keys({key for key in map(bare_key, parts) if len(key) > 2}, text, taken)
    joints = {"", ",", ";", "/", "-", "&", *(joint.strip() for joint in language.joints)}
    runs: list[list[Mention]] = []
    for span in spans:
        if runs and text[runs[-1][-1][1] : span[0]].strip().removeprefix(", ") in joints:
            runs[-1].append(span)
        else:
            runs.append([span])
    return [(run[0][0], run[-1][1]) for run in sorted(runs, key=lambda run: -len(run))[:1]]


def _find_keys(keys: set[str], text: str, taken: Sequence[Mention]) -> list[Mention]:
    whole, words = _keyed(text)
    keys = {key for key in keys if key and key in whole}
    found: list[Mention] = []
    for at, (start, _, key) in enumerate(words if keys else ()):
        if (found and start < found[-1][1]) or not any(each.startswith(key) for each in keys):
            continue
        joined, ends = "", []
        for _, end, key in words[at : at + max(map(len, keys))]:
            joined += key
            ends += [end] * (joined in keys and not text[end : end + 1].isalnum())
        if ends and not is_joined_left(text, start):
            found += clear([(start, _closed(text, start, ends[-1]))], taken)
    return found


@lru_cache(maxsize=8)
def _keyed(text: str) -> tuple[str, list[tuple[int, int, str]]]:
    words = [(*word.span(), bare_key(word[0])) for word in _WORD.finditer(text)]
    return "".join(key for _, _, key in words), words


def _closed(text: str, start: int, end: int) -> int:
    """Take in a bracket that the name opened, and the last stop of its initials."""
    inside = text[start:end]
    is_initial = re.search(r"\.\w$", inside) and re.match(r"\.(?:,| \w)", text[end:])
    return end + bool(is_initial or (text[end : end + 1] == ")" and inside.count("(") > inside.count(")")))
