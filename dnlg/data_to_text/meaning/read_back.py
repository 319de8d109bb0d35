"""Reads a draft back, and passes it only if it states exactly its shape's facts and is well formed."""

from collections import Counter
from itertools import pairwise

from dnlg.data_to_text.drafts import Shape
from dnlg.data_to_text.labels import group_of
from dnlg.data_to_text.meaning.reader import Reader
from dnlg.data_to_text.tokens import STOPS, Tokens, is_ending, label_of, labels_in, words_of

_PAIRED = (("(", ")"), ("[", "]"), ("{", "}"), ("“", "”"))


def is_faithful(tokens: Tokens, shape: Shape, reader: Reader, subject: str) -> bool:
    words = words_of(tokens)
    return (
        _says_each_once(tokens, shape, subject)
        and _keeps_groups_apart(tokens, shape)
        and _leaves_new_values_alone(tokens, shape)
        and _is_well_formed(words)
        and reader.accepts(words, shape.labels)
    )


def _says_each_once(tokens: Tokens, shape: Shape, subject: str) -> bool:
    said = Counter(labels_in(tokens))
    repeatable = {label.name for label in shape.labels if label.field == subject}
    return said.keys() == set(shape.names) and all(n == 1 or name in repeatable for name, n in said.items())


def _keeps_groups_apart(tokens: Tokens, shape: Shape) -> bool:
    """Compared items come one after the other, each named before anything is said of it."""
    if not any(label.group for label in shape.labels):
        return True
    said = labels_in(tokens)
    groups = [group_of(name) for name in said]
    leads = {label.group: label.name for label in reversed(shape.labels)}
    return groups == sorted(groups) and all(
        said[groups.index(group)] == lead for group, lead in leads.items()
    )


def _leaves_new_values_alone(tokens: Tokens, shape: Shape) -> bool:
    borrowed = {label.name for label in shape.labels if label.borrowed}
    return not any(
        label_of(token) in borrowed and is_ending(after, token) for token, after in pairwise(tokens)
    )


def _is_well_formed(words: Tokens) -> bool:
    for word, after in pairwise(words):
        if word == after or (word in ",;:" and (after in STOPS or after in ",;:")):
            return False
    return words.count('"') % 2 == 0 and all(
        words.count(left) == words.count(right) for left, right in _PAIRED
    )
