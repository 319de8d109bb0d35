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
from dnlg.data_to_text.tokens import Tokens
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
