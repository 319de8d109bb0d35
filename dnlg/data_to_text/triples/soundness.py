"""Faults that no single word shows: a phrase whose structure says what its graph does not, or is broken."""

from collections.abc import Sequence
from itertools import pairwise

from dnlg.data_to_text.labelled import Node
from dnlg.data_to_text.syntax import VERBS, relation, root_of
from dnlg.data_to_text.triples.graph import Triple
from dnlg.data_to_text.triples.observations import Observed, finite_verb, is_relative
from dnlg.languages.grammar import NAME

NEAR = 3  # words between two names, within which one reads as a modifier of the other


def is_sound(observed: Observed, places: Sequence[int], triples: Sequence[Triple]) -> bool:
    words = [observed.words[place] for place in places]
    is_spliced = any(relation(observed.sentence[place]) in ("ccomp", "parataxis") for place in places)
    if is_spliced or words.count("(") != words.count(")") or _is_slip(observed, places):
        return False
    if any(_is_pronoun(observed.sentence[place]) for place in places):
        return False
    slots = [place for place in places if place in observed.nodes]
    if any(_links_strangers(observed, left, right, triples) for left, right in pairwise(slots)):
        return False
    relatives = (place for place in places if is_relative(observed.sentence[place]))
    return not any(_is_misplaced(observed, place, slots, triples) for place in relatives)


def _is_pronoun(word: Node) -> bool:
    """One that alignment left has its own entity's gender and number, which the next may not share."""
    is_pronoun = word.upos == "PRON" or "Poss=Yes" in word.feats
    return is_pronoun and not (word.label or is_relative(word) or relation(word) == "expl")


def _is_slip(observed: Observed, places: Sequence[int]) -> bool:
    """A lone comma between a subject and its verb, a wrong form of a word, or `which` for `whose`."""
    words = [observed.sentence[place] for place in places]
    verb = finite_verb(observed.sentence, root_of(observed.sentence))
    commas = [place for place in places if observed.words[place] == ","]
    if verb and verb in places and commas[:1] == [verb - 1]:
        return True
    if any(observed.grammar.is_slip(*pair) for pair in pairwise(observed.words[place] for place in places)):
        return True
    return any(word.tag == "WDT" and after.upos == "NOUN" for word, after in pairwise(words))


def _links_strangers(observed: Observed, left: int, right: int, triples: Sequence[Triple]) -> bool:
    """`the A region of B` puts A in B, and `A and B` makes them alike. The graph must do the same."""
    one, other = observed.nodes[left], observed.nodes[right]
    between = [observed.sentence[place] for place in range(left + 1, right) if place not in observed.articles]
    if len(between) > NEAR or any(word.upos in VERBS for word in between):
        return False
    links = [
        {(name, s == node, o if s == node else s) for s, name, o in triples if node in (s, o)}
        for node in (one, other)
    ]
    if one == other or links[0] & links[1] or any(end == other for _, _, end in links[0]):
        return False
    if any(relation(word) == "cc" for word in between):
        return relation(between[-1]) == "cc" and relation(observed.sentence[right]) == "conj"
    return all(observed.example.graph.terms[node].form == NAME for node in (one, other))


def _is_misplaced(observed: Observed, place: int, slots: Sequence[int], triples: Sequence[Triple]) -> bool:
    """Whether a relative clause follows one name but is about another."""
    node = observed.nodes.get(observed.antecedent(place))
    later = next((observed.nodes[slot] for slot in slots if slot > place), None)
    return node is not None and later is not None and not any({node, later} == {s, o} for s, _, o in triples)
