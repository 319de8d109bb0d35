"""Edit scripts: what to change at each end of one word to get another."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from dnlg.deep_generation.svm.examples import Label

_SHORTEST_STEM = 3  # letters; two words may share a shorter beginning by chance


class Script(NamedTuple):
    old_start: str
    new_start: str
    old_end: str
    new_end: str


UNCHANGED = Script("", "", "", "")


def shared_start(one: Iterable[str], other: Iterable[str]) -> int:
    """How many letters two words begin with in common."""
    size = 0
    for ours, theirs in zip(one, other, strict=False):
        if ours != theirs:
            break
        size += 1
    return size


@lru_cache(maxsize=1 << 15)
def script_between(word: str, form: str) -> Script:
    """Keeps the shared beginning, unless a clearly longer stem lies further in, as behind a prefix."""
    size = shared_start(word, form)
    if size < _SHORTEST_STEM and size < len(word):
        old, new, longest = SequenceMatcher(None, word, form, autojunk=False).find_longest_match()
        if longest > size + 1:
            return Script(word[:old], form[:new], word[old + longest :], form[new + longest :])
    return Script("", "", word[size:], form[size:])


def apply_script(script: Script, word: str) -> str | None:
    """None if the script does not fit the word, or would leave nothing of it."""
    start, end = len(script.old_start), len(word) - len(script.old_end)
    if start < end and word.startswith(script.old_start) and word.endswith(script.old_end):
        return script.new_start + word[start:end] + script.new_end
    return None


def label_of(script: Script) -> Label:
    """The two ends are separate parts, so that a prefix is learned across all the endings it goes with."""
    return f"<{script.old_start}\t{script.new_start}", f">{script.old_end}\t{script.new_end}"


def script_of(label: Label) -> Script:
    return Script(*label[0][1:].split("\t", 1), *label[1][1:].split("\t", 1))
