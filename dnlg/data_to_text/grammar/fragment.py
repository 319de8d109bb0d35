"""A fragment of a training tree: as a key that can be counted, and as the wording that gives its id."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dnlg.data_to_text.grammar.roles import NOBODY, clause_wording
from dnlg.data_to_text.mr.graph import Pattern
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import Tokens, words_of


@dataclass(frozen=True)
class Gap:
    site: str
    roles: tuple[str, ...]  # what fell under it in training
    optional: bool = False
    head: str = ""  # the label that must fill it, if its words depend on that


@dataclass(frozen=True)
class Fragment:
    """The chart's have gaps, and labels in their slots. A clause has none, and its pattern's nodes."""

    site: str  # where it fits: the parent's word, the relation, the side and its own kind of word
    act: str
    parts: tuple[str | Gap, ...]
    portable: bool = False  # other acts may use it
    pattern: Pattern = ()  # the facts that a clause says
    anchor: int = NOBODY  # the node that opens a clause as its subject, or that a tail or a sequel is about
    needs: tuple[tuple[int, str], ...] = ()  # what its words assume of a node: a person, plural, ...

    @cached_property
    def tokens(self) -> Tokens:
        return tuple(part for part in self.parts if isinstance(part, str))

    @property
    def wording(self) -> tuple[Tokens, ...]:
        """Its words in runs, between which others may stand."""
        return (
            (clause_wording(self.tokens, self.pattern),)
            if self.pattern
            else wording_of(pieces_of(self.parts))
        )

    @cached_property
    def id(self) -> str:
        return fragment_id(*self.wording[0]) if self.pattern else fragment_id(*self.wording)


def encode_fragment(fragment: Fragment) -> str:
    parts = [p if isinstance(p, str) else (p.site, p.roles, p.optional, p.head) for p in fragment.parts]
    clause = [fragment.pattern, fragment.anchor, fragment.needs] if fragment.pattern else []
    return json.dumps([fragment.site, fragment.act, fragment.portable, parts, *clause], ensure_ascii=False)


@lru_cache(maxsize=1 << 17)  # training lays each out for two models, and then lists its sources
def decode_fragment(key: str) -> Fragment:
    site, act, portable, encoded, *clause = json.loads(key)
    parts = tuple(p if isinstance(p, str) else Gap(p[0], tuple(p[1]), p[2], p[3]) for p in encoded)
    pattern, anchor, needs = clause or ((), NOBODY, ())
    return Fragment(site, act, parts, portable, tuple(map(tuple, pattern)), anchor, tuple(map(tuple, needs)))


def pieces_of(parts: Iterable[object]) -> tuple[Tokens, ...]:
    """The words before, between and after the gaps."""
    pieces: list[Tokens] = [()]
    for part in parts:
        if isinstance(part, str):
            pieces[-1] += (part,)
        else:
            pieces.append(())
    return tuple(pieces)


def wording_of(pieces: Iterable[Tokens]) -> tuple[Tokens, ...]:
    """What a reader sees of a fragment, and so what its id is made from."""
    return tuple(filter(None, map(words_of, pieces)))
