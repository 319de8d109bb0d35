"""A phrase is a stretch of a training sentence that says a small graph, and nothing else."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, slot, word_of
from dnlg.data_to_text.triples.graph import Pattern, Triple, untyped

CLAUSE = "clause"  # can stand as a sentence
TAIL = "tail"  # follows the name of its anchor: `, where the mayor is B`
SEQUEL = "sequel"  # a clause that leaves its anchor understood: `the mayor is B`

FIGURE = "figure"  # what a phrase needs of a node that has a unit or a counted noun beside it

NOBODY = -1
BARE = "!"  # ends the label of a slot in which a name takes no article: `the ⟦1!⟧ region`
ANY_NODE = slot("subject of any", "")  # in a wording, a node that is the object of none of its triples


@dataclass(frozen=True, order=True)
class Phrase:
    """Nodes are numbered as in `pattern`."""

    pattern: Pattern
    site: str
    tokens: Tokens
    anchor: int = NOBODY  # for a clause, the node that opens it as subject, so that the rest is a predicate
    needs: tuple[tuple[int, str], ...] = ()  # what its words assume of a node: a person, plural, ...

    @property
    def wording(self) -> Tokens:
        return wording_of(self.tokens, self.pattern)

    @cached_property
    def fragment(self) -> str:
        return fragment_id(*self.wording)


def wording_of(tokens: Tokens, triples: Iterable[Triple]) -> Tokens:
    """The words in lower case, and each slot under the property that leads to its node."""
    slots = {value: slot(untyped(name), "") for _, name, value in triples}
    return tuple(slots.get(node_of(t), ANY_NODE) if is_slot(t) else word_of(t) for t in tokens)


def node_slot(node: int, bare: bool = False, space: str = " ") -> str:
    return slot(f"{node}{BARE * bare}", space)


@lru_cache(maxsize=1 << 16)
def node_of(token: str) -> int:
    return int(label_of(token).removesuffix(BARE)) if is_slot(token) else NOBODY


def is_bare(token: str) -> bool:
    return label_of(token).endswith(BARE)


def renumbered(tokens: Tokens, numbers: dict[int, int] | tuple[int, ...]) -> Tokens:
    return tuple(
        node_slot(numbers[node_of(t)], is_bare(t), " " * (t[0] == " ")) if is_slot(t) else t for t in tokens
    )


def encode_phrase(phrase: Phrase) -> str:
    return json.dumps([phrase.site, phrase.tokens, phrase.anchor, phrase.needs], ensure_ascii=False)


def decode_phrase(pattern: Pattern, encoded: str) -> Phrase:
    site, tokens, anchor, needs = json.loads(encoded)
    return Phrase(pattern, site, tuple(tokens), anchor, tuple(map(tuple, needs)))
