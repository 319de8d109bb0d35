"""A family is a head with its dependents, described by attributes that the ordering features combine."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.batch.forest import Forest, size_classes
from dnlg.deep_generation.batch.keys import fill, key
from dnlg.treebank import PUNCTUATION_RELATIONS, parse_feats
from dnlg.utils.ragged import Ints, Ragged

_MARKERS = ("ADP", "SCONJ", "CCONJ", "PART")
_OPENERS = np.array([key(kinds) for kinds in ("", "Int", "Rel", "Int Rel")])


class Member(NamedTuple):
    """The head alone, or a dependent with the phrase under it, which is in order already."""

    relation: Ints
    upos: Ints
    tag: Ints
    lemma: Ints
    feats: Ints
    size: Ints
    marker: Ints  # the phrase's preposition or conjunction
    shape: Ints  # the relations under it
    first: Ints  # lemmas and tags at the phrase's edges
    last: Ints
    first_tag: Ints
    last_tag: Ints
    first_two: Ints
    last_two: Ints
    ending: Ints  # stands in for an unseen lemma
    letters: Ints  # digits, capitals or small letters


class Context(NamedTuple):
    """What all the members share."""

    head_upos: Ints
    head_tag: Ints
    head_lemma: Ints
    head_relation: Ints
    head_feats: Ints
    above: Ints
    family: Ints  # the relations in it
    marks: Ints  # its punctuation, or else what the head says of the clause's type
    opener: Ints  # its conjunction or pronoun types, which tell a question or a relative clause
    width: Ints


WIDTH = max(len(Member._fields), len(Context._fields))
_EDGES = slice(Member._fields.index("first"), Member._fields.index("last_two") + 1)


class Families:
    """Each row of a forest as a dependent, as a head, and as its family's context."""

    def __init__(self, forest: Forest) -> None:
        self._lemma, self._upos, count = forest.lower, forest.upos.keys(), len(forest)
        (self._tag,) = fill("{upos} {tag}", upos=self._upos, tag=forest.tag.keys())
        parent, child = forest.children.pairs(forest.rows)
        marks, nothing = forest.upos.among(*_MARKERS)[child], np.zeros(count, np.int64)
        dependent = Member(
            forest.relation.keys(),
            self._upos,
            self._tag,
            self._lemma,
            forest.feats.keys(),
            size_classes(forest.measures.size),
            forest.lemma.joined(parent[marks], child[marks], repeats=True),
            forest.frame,
            self._lemma,
            self._lemma,
            self._tag,
            self._tag,
            self._upos,
            self._upos,
            forest.lemma.keys(lambda lemma: lemma[-3:].lower()),
            forest.lemma.keys(letters),
        )
        head = dependent._replace(
            relation=nothing + key("HEAD"), size=size_classes(nothing + 1), marker=nothing, shape=nothing
        )
        self._table = np.zeros((3, count, WIDTH), "<u4")
        for block, columns in enumerate((dependent, head, _context(forest, dependent, parent, child))):
            self._table[block, :, : len(columns)] = np.array(columns).T
        each = np.arange(count + 1)
        before, after = Ragged(each, forest.rows + count), Ragged(each, forest.rows + 2 * count)
        self._members = before.beside(forest.children).beside(after)

    def note_edges(self, rows: Ints, edges: Ints) -> None:
        """Once these rows' phrases are in order: the first two rows of each and the last two, or 0."""
        first, second, penultimate, last = edges.T
        lemma, tag, upos = self._lemma, self._tag, self._upos
        ends = "{first} {second}", "{penultimate} {last}"
        twos = fill(
            *ends, first=upos[first], second=upos[second], penultimate=upos[penultimate], last=upos[last]
        )
        columns = lemma[first], lemma[last], tag[first], tag[last], *np.where(second, twos, upos[first])
        self._table[0, rows, _EDGES] = np.array(columns).T

    def describe(self, heads: Ints) -> tuple[NDArray[np.uint32], Ragged]:
        """For each head, rows of hashed attributes: its own, one for each dependent, and the context's.

        With them come the rows of the forest that they describe.
        """
        members = self._members.extended(heads)
        described = self._table.reshape(-1, WIDTH)[members.values]
        return described, Ragged(members.starts, members.values % len(self._lemma))


def _context(forest: Forest, own: Member, parent: Ints, child: Ints) -> Context:
    def has(kind: str) -> NDArray[np.bool_]:
        typed = forest.feats.where(lambda feats: parse_feats(feats).get("PronType") == kind)
        return np.bincount(parent[typed[child]], minlength=len(forest)) > 0

    punctuation = (forest.upos.among("PUNCT") | forest.relation.among(*PUNCTUATION_RELATIONS))[child]
    marks = forest.lemma.joined(parent[punctuation], child[punctuation])
    return Context(
        own.upos,
        own.tag,
        own.lemma,
        own.relation,
        own.feats,
        own.upos[forest.head],
        own.shape,
        np.where(marks, marks, forest.feats.keys(lambda feats: parse_feats(feats).get("ClauseType", ""))),
        _OPENERS[has("Int") + 2 * has("Rel")],
        size_classes(forest.children.lengths),
    )


@lru_cache(maxsize=1 << 15)
def letters(lemma: str) -> str:
    """The kinds of a word's first and last characters, and a number's length."""
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c
        for c in lemma[:1] + lemma[-1:]
    )
    return "".join(kinds) + (str(min(len(lemma), 6)) if lemma[:1].isdigit() else "")
