"""A pattern is a training sentence with slots for its values, and the subtrees that it can do without."""

from dataclasses import dataclass, field, replace

from dnlg.data_to_text.alignment.cells.aligner import Said
from dnlg.data_to_text.grammar.parsed import Sentence
from dnlg.data_to_text.grammar.syntax import (
    PREMODIFIERS,
    is_content,
    is_optional,
    relation,
    subtrees,
    tidy,
    without_stop,
)
from dnlg.data_to_text.mr.cells import LOOSE, NAME, split_slot
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of
from dnlg.languages.numerals import CLOCK
from dnlg.records import Record

# These may also go, but only where the corpus has shown the words that then meet.
_MODIFIERS = PREMODIFIERS | {"prep", "obl", "nmod", "advmod", "intj", "discourse"}


@dataclass(frozen=True)
class Phrase:
    """A subtree whose words are all together."""

    start: int
    end: int
    optional: bool  # grammar alone lets it go
    leads: bool  # it comes before its head

    def holds(self, position: int) -> bool:
        return self.start <= position < self.end


@dataclass(frozen=True)
class Pattern:
    tokens: Tokens  # the last is its stop
    phrases: tuple[Phrase, ...]  # the shortest first
    content: tuple[int, ...]  # the positions of words that carry meaning
    nouns: tuple[int, ...]

    @property
    def has_loose_amount(self) -> bool:
        """Whether it has a number that is tied to no cell, other than a time."""
        slots = (split_slot(label_of(token)) for token in self.tokens if is_slot(token))
        return any(label == LOOSE and form not in (NAME, CLOCK) for label, form in slots)

    def qualifies(self, position: int) -> bool:
        """Whether this word ends a phrase that leads straight to a word with meaning."""
        return position + 1 in self.content and any(p.leads and p.end == position + 1 for p in self.phrases)


@dataclass(frozen=True)
class Example:
    record: Record
    patterns: tuple[Pattern, ...]
    said: tuple[Said, ...]  # one for each slot, in order
    # The pair's `example_key`. It is kept out of the hash that orders examples for fitting.
    key: str = field(default="", repr=False)


def pattern_of(sentence: Sentence) -> Pattern:
    tree = tidy(without_stop(sentence))
    phrases = [
        Phrase(
            span[0],
            span[-1] + 1,
            relation(tree[index]) != "nummod" and is_optional(tree, index, span),
            index < tree[index].head,
        )
        for index, span in enumerate(subtrees(tree, range(len(tree))))
        if span[-1] - span[0] + 1 == len(span) < len(tree)
        and (is_optional(tree, index, span) or relation(tree[index]) in _MODIFIERS)
    ]
    # Parsers often hang a last adjective on the nearest noun, so it may outlive that noun's phrase.
    phrases += [
        replace(phrase, end=phrase.end - 1, optional=False)
        for phrase in phrases
        if phrase.end - phrase.start > 2
        and tree[phrase.end - 1].upos == "ADJ"
        and not tree[phrase.end - 1].label
    ]
    content = [index for index, node in enumerate(tree) if is_content(node)]
    return Pattern(
        tuple(node.word for node in sentence),
        tuple(sorted(phrases, key=lambda phrase: phrase.end - phrase.start)),
        tuple(content),
        tuple(index for index in content if tree[index].upos in ("NOUN", "PROPN")),
    )
