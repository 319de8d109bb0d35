"""A parsed text in which meaning labels stand where the values were: what the paper's steps learn from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    """A word or a meaning label in a sentence's dependency tree."""

    word: str  # as written, with a leading space unless it touches the word before; a label's is ` ⟦label⟧`
    label: str  # empty for an ordinary word
    tag: str
    head: int  # the head's index in the sentence, or -1 for the root
    relation: str


Sentence = tuple[Node, ...]
