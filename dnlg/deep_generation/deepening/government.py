"""Which prepositions, complementisers and infinitive markers are imposed by their context.

Most decisions rest on how frequent a marker is in a whole construction, which a few hundred sentences settle.
The few that rest on one governor need strong evidence, so a small corpus errs towards keeping a word.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dnlg.deep_generation.deepening.verbs import verb_form
from dnlg.deep_generation.deepening.words import Word, read_words
from dnlg.treebank import Nodes

TABLE = "government"
_LEAST_COUNT = 3
_MAJORITY = 1 / 2
# A preposition this common is always removed, even the `in` of `swim in the lake`. To decide governor by
# governor would be truer, but a small treebank cannot settle that.
_LIGHT = 0.08  # English, Spanish and French all have a gap in their prepositions' frequencies here
_PREPOSITION = ("preposition", "")
_OF_NOUN = ("relation", "nmod")
_COMPLEMENTISER = ("complementiser", "")

_Context = tuple[str, str]  # a kind of context, and the relation or governor that narrows it


@dataclass(frozen=True)
class Government:
    governed: frozenset[tuple[str, ...]]  # a context and a marker's lemma
    genitive: str  # the preposition that nouns take most

    @classmethod
    def of(cls, counts: Mapping[tuple[str, ...], int]) -> "Government":
        own = {event[1:]: count for event, count in counts.items() if event[0] == TABLE}
        totals: Counter[tuple[str, ...]] = Counter()
        for use, count in own.items():
            totals[use[:-1]] += count
        governed = frozenset(
            use
            for use, count in own.items()
            if count >= _LEAST_COUNT
            and count > totals[use[:-1]] * (_LIGHT if use[:-1] == _PREPOSITION else _MAJORITY)
        )
        of_nouns = [(count, use[-1]) for use, count in own.items() if use[:-1] == _OF_NOUN]
        return cls(governed, max(of_nouns, default=(0, ""))[1])

    def governs(self, marker: Word) -> bool:
        contexts = _contexts(marker)
        if contexts and marker.role == "mark":
            contexts.append(_PREPOSITION)  # a light preposition is as light before a clause
        elif marker.role == "mark" and not marker.children:
            contexts.append(_COMPLEMENTISER)  # and a complementiser adds nothing to a conjunction
        return any((*context, marker.lemma) in self.governed for context in contexts)


def count_government(nodes: Nodes) -> Iterator[tuple[str, ...]]:
    for word in read_words(nodes):
        for context in _contexts(word):
            yield (TABLE, *context, word.lemma)


def _contexts(marker: Word) -> list[_Context]:
    """None for a marker that the speaker chooses freely, as in a predicate or a finite adverbial clause."""
    phrase = marker.head
    if marker.role not in ("case", "mark") or marker.children or phrase is None:
        return []
    first = phrase.head if phrase.role == "conj" and phrase.head else phrase
    if first.head is None:
        return []
    governor = ("governor", first.head.lemma)
    if marker.role == "mark":
        form = verb_form(phrase)
        if form == "Inf":
            return [("infinitive", "")]
        if form not in ("Fin", ""):
            return [governor]
        return [_COMPLEMENTISER] if first.role in ("ccomp", "csubj", "xcomp", "acl") else []
    if phrase.having("cop") or first.role not in ("obl", "nmod", "obj", "iobj"):
        return []
    if first.node.relation in ("nmod:poss", "obl:agent"):
        return [("relation", first.node.relation)]
    return [_PREPOSITION, governor, *([_OF_NOUN] if first.role == "nmod" else [])]
