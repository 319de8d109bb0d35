"""Faults that no single word shows: a clause whose structure says what its graph does not, or is broken."""

from collections.abc import Sequence
from itertools import pairwise

from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.syntax import VERBS, is_relative, relation
from dnlg.data_to_text.mr.graph import Triple
from dnlg.data_to_text.tokens import is_well_formed
from dnlg.languages.relations import NAME

NEAR = 3  # words between two names, within which one reads as a modifier of the other


def is_sound(each: Resolved, places: Sequence[int], triples: Sequence[Triple]) -> bool:
    words = tuple(each.words[place] for place in places)
    if not is_well_formed(words) or _is_slip(each, places) or words[-1] in ("-", "–", "—", ":"):
        return False
    slots = [place for place in places if place in each.nodes]
    if any(_links_strangers(each, pair, places, triples) for pair in pairwise(slots)):
        return False
    relatives = (place for place in places if is_relative(each.sentence[place]))
    return not any(_is_misplaced(each, place, slots, triples) for place in relatives)


def _is_slip(each: Resolved, places: Sequence[int]) -> bool:
    """A wrong form of a word, or `which` for `whose`."""
    if any(each.language.is_slip(*pair) for pair in pairwise(each.words[place] for place in places)):
        return True
    words = (each.sentence[place] for place in places)
    return any(word.tag == "WDT" and after.upos == "NOUN" for word, after in pairwise(words))


def _links_strangers(
    each: Resolved, slots: tuple[int, int], places: Sequence[int], triples: Sequence[Triple]
) -> bool:
    """`the A region of B` puts A in B, and `A and B` makes them alike. A graph must do the same."""
    (left, right), labels = slots, each.graph.labels
    one, other = each.nodes[left], each.nodes[right]
    between = [each.sentence[at] for at in places if left < at < right and at not in each.silent]
    if not labels[one].entity or len(between) > NEAR or any(word.upos in VERBS for word in between):
        return False
    links = [
        {(name, s == node, o if s == node else s) for s, name, o in triples if node in (s, o)}
        for node in (one, other)
    ]
    if one == other or links[0] & links[1] or any(end == other for _, _, end in links[0]):
        return False
    if any(relation(word) == "cc" for word in between):
        return relation(between[-1]) == "cc" and relation(each.sentence[right]) == "conj"
    return all(labels[node].form == NAME for node in (one, other)) and bool(between)


def _is_misplaced(each: Resolved, place: int, slots: Sequence[int], triples: Sequence[Triple]) -> bool:
    """Whether a relative clause follows one name but is about another."""
    before = each.antecedent(place)
    node = each.classified(before)
    node = each.nodes.get(before) if node is None else node
    later = next((each.nodes[slot] for slot in slots if slot > place), None)
    return node is not None and later is not None and not any({node, later} == {s, o} for s, _, o in triples)
