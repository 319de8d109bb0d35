"""Dependency trees, as parsers return them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    """One node of a sentence's tree."""

    form: str
    upos: str  # the universal part of speech
    tag: str  # the treebank's finer tag, or `upos` where it has none
    feats: str  # morphology in CoNLL-U's notation, such as `Number=Sing|VerbForm=Fin`; empty if none
    head: int  # the head's position from 1, or 0 for the root
    relation: str
    lemma: str = ""  # empty if the model gives none


Tree = tuple[Word, ...]
