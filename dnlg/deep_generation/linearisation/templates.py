"""The features of an order: of every two members, of neighbours, and of three in a row.

A template names attributes of the members `a`, `b` and `c`, in the order they are said, and of the context.
`side` is whether the head has been said. A feature's weight is found by the top bits of its hash: the sum of
its attributes, each times a random multiplier.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.linearisation.families import Context, Member
from dnlg.utils.hashing import digest
from dnlg.utils.ragged import Ints, starts_of

BITS = 23
Hashes = NDArray[np.uint64]


def _mirrored(*templates: str) -> list[str]:
    """Each template, and the same with `a` and `b` exchanged."""
    exchanged = (each.replace("a.", "#").replace("b.", "a.").replace("#", "b.") for each in templates)
    return sorted({" ".join(sorted(each.split())) for each in (*templates, *exchanged)})


_PRECEDES = _mirrored(
    *(
        f"a.relation b.relation {more}"
        for more in (
            "",
            "side",
            "head_upos side",
            "head_lemma",
            "head_relation head_upos",
            "head_feats",
            "family",
            "marks opener",
            "a.tag b.tag",
            "a.tag head_tag",
            "a.lemma",
            "a.lemma side",
            "a.lemma b.upos head_upos",
            "a.lemma b.lemma",
            "a.lemma head_relation",
            "a.lemma head_lemma",
            "a.lemma family",
            "a.lemma marks",
            "a.feats a.upos",
            "a.size b.size side",
            "a.size a.upos",
            "a.marker",
            "a.marker b.marker",
            "a.marker head_lemma",
            "a.marker head_relation marks",
            "a.shape",
            "a.first",
            "a.last",
            "a.first_two",
            "a.ending",
            "a.letters b.letters",
        )
    )
)
_FOLLOWS = [
    *_mirrored(
        "a.relation b.relation side",
        "a.relation b.relation family",
        "a.relation b.relation head_relation side",
        "a.relation b.relation a.tag b.tag",
        "a.relation b.relation a.size b.size",
        "a.relation b.relation a.lemma side",
        "a.relation b.relation a.lemma head_relation",
        "a.relation b.relation a.lemma marks",
        "a.relation b.relation a.marker b.upos",
        "a.relation a.lemma b.tag",
        "a.relation a.size b.lemma side",
        "a.marker b.lemma side",
        "a.lemma b.lemma",
    ),
    "a.last b.first",
    "a.last b.first_tag",
    "a.last_tag b.first",
    "a.last_tag b.first_tag",
    "a.last_two b.first_tag",
    "a.last_tag b.first_two",
    "a.last b.relation",
    "a.relation b.first",
]
_TRIPLES = [
    "a.relation b.relation c.relation side",
    "a.relation b.relation c.relation head_upos head_relation",
    "a.relation a.upos b.relation b.upos c.relation c.upos",
    "a.relation b.lemma c.relation",
    "a.last_tag b.lemma c.first_tag",
    "a.lemma b.relation c.lemma",
]


class Templates(NamedTuple):
    """All the templates, as the compiled loops take them."""

    terms: Ints  # a role (a, b, c, or the context), an attribute, and the template that names it
    multipliers: Hashes  # of each term
    constants: Hashes  # by side and template
    kinds: Ints  # where the templates of pairs, of neighbours and of triples begin, and where those end
    shift: np.uint64  # that leaves a hash's top bits


def _tabulate(**kinds: list[str]) -> Templates:
    places = {name: (3, column) for column, name in enumerate(Context._fields)}
    for number, role in enumerate("abc"):
        places |= {f"{role}.{name}": (number, column) for column, name in enumerate(Member._fields)}
    terms, constants = [], []
    multipliers: list[int] = []
    listed = [(kind, template) for kind, templates in kinds.items() for template in templates]
    for number, (kind, template) in enumerate(listed):
        drawn = {name: int(digest(kind, template, name), 16) for name in ("", *template.split())}
        constant, side = drawn.pop(""), drawn.pop("side", 0)
        constants.append((constant, (constant + side) % 2**64))
        terms += [(*places[name], number) for name in drawn]
        multipliers += drawn.values()
    return Templates(
        np.array(terms, np.int64),
        np.array(multipliers, np.uint64),
        np.array(constants, np.uint64).T.copy(),
        starts_of([*map(len, kinds.values())]),
        np.uint64(64 - BITS),
    )


TEMPLATES = _tabulate(precedes=_PRECEDES, follows=_FOLLOWS, triples=_TRIPLES)
