"""A parsed text in which meaning labels stand where the values were: what training learns from."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Annotated

from dnlg.data_to_text.grammar.recurring import Recurring
from dnlg.data_to_text.layout.blocks import Laid
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.tokens import Tokens, word_of


@dataclass(frozen=True)
class Node:
    """A word or a meaning label in a sentence's dependency tree."""

    word: str  # as written, with a leading space unless it touches the word before; a label's is ` ⟦label⟧`
    label: str  # empty for an ordinary word
    tag: str
    head: int  # the head's index in the sentence, or -1 for the root
    relation: str
    upos: str = ""
    feats: str = ""
    lemma: str = field(default="", repr=False)

    # Equal nodes are mostly one object, and these two are asked of each many times.
    @cached_property
    def form(self) -> str:
        return word_of(self.word)

    @cached_property
    def main_relation(self) -> str:
        """Without its subtype."""
        return self.relation.partition(":")[0]


Sentence = tuple[Annotated[Node, Recurring()], ...]
Labels = tuple[Annotated[Label, Recurring()], ...]


def words_in(sentence: Sentence) -> Tokens:
    return tuple([node.form for node in sentence])


@dataclass(frozen=True)
class Parsed:
    act: str
    labels: Labels  # every fact of the record, said or not
    sentences: tuple[Sentence, ...]  # each ends in its stop
    example: str = field(default="", repr=False)  # the pair's `example_key`; samples do not depend on it
    spellings: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # as in `Aligned`
    blocks: tuple[Laid, ...] = field(default=(), repr=False)  # likewise
    homes: tuple[int, ...] = field(default=(), repr=False)

    @property
    def prose(self) -> list[int]:
        """The places of the sentences that are no bullets or headings."""
        return [
            at for at in range(len(self.sentences)) if not (self.homes and self.blocks[self.homes[at]].tokens)
        ]

    @property
    def copied(self) -> set[str]:
        """The labels that have a slot in the text."""
        return {node.label for sentence in self.sentences for node in sentence if node.label}

    @cached_property
    def words(self) -> Tokens:
        return tuple(chain.from_iterable(map(words_in, self.sentences)))
