"""Writes out what pruning kept of a sentence, with the commas and the `and` that it then needs."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from dnlg.data_to_text.grammar.pruning import Pruner
from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.roles import node_slot
from dnlg.data_to_text.grammar.syntax import PREMODIFIERS, is_connector, relation
from dnlg.data_to_text.tokens import Tokens


def trimmed(each: Resolved, kept: Collection[int], is_tail: bool) -> list[int]:
    """The places in order, without the connectors that have lost their purpose."""
    sentence = each.sentence
    places = sorted(kept)
    for place in list(places):
        word = sentence[place]
        follows_modifier = word.head < place and relation(sentence[word.head]) in PREMODIFIERS
        if each.words[place] == "," and follows_modifier and place + 1 not in kept:
            places.remove(place)
    places = sorted({*places, *_closing_commas(each, places)})
    while is_connector(sentence[places[-1]]):
        places.pop()
    while is_connector(sentence[places[0]]) and not (is_tail and each.words[places[0]] == ","):
        places.pop(0)
    commas = [at for at, place in enumerate(places) if each.words[place] == ","]
    if len(commas) == 1 and commas[0] and not is_tail:
        verb = places[commas[0] + 1]
        if "VerbForm=Fin" in sentence[verb].feats and relation(sentence[verb]) != "conj":
            del places[commas[0]]  # it parts a subject from its verb
    return places


def _closing_commas(each: Resolved, places: Sequence[int]) -> Iterator[int]:
    """An aside keeps its second comma, though the phrase that this came with is gone: `, 3-1, on Friday`."""
    for place, following in pairwise(places):
        if following > place + 1 and each.words[place + 1] == "," and each.words[following].isalpha():
            top = each.sentence[place].head if each.sentence[place].relation == "ending" else place
            is_aside = relation(each.sentence[top]) in ("npadvmod", "appos") and each.words[top - 1] == ","
            yield from (
                [place + 1]
                if is_aside and top - 1 in places and not is_connector(each.sentence[following])
                else ()
            )


def tokens_of(pruner: Pruner, places: Sequence[int]) -> Tokens:
    each, sentence = pruner.each, pruner.sentence
    joints, spent = _joints(pruner, places)
    places = [place for place in places if place in joints or place not in spent | each.silent]
    tokens: list[str] = []
    for before, place in pairwise([-1, *places]):
        tokens += joints.get(place, ())
        word = sentence[place].word
        if place in each.silent:
            continue
        if place not in each.nodes:
            tokens.append(word)
            continue
        is_bare = each.is_bare(place) if before == place - 1 else each.modifies(place)
        if before >= 0 and before != place - 1 and tokens and sentence[before].upos in ("DET", "ADJ"):
            is_own = each.words[before] == each.language.article and not is_bare
            tokens, is_bare = (tokens[:-1], False) if is_own else (tokens, True)
        tokens.append(node_slot(each.nodes[place], is_bare, " " * (word[0] == " " or before != place - 1)))
        tokens += [each.language.genitive] * (place in each.possessors)
    if tokens and not tokens[0].startswith((" ", ",")):
        tokens[0] = f" {tokens[0]}"
    return tuple(tokens)


def _joints(pruner: Pruner, places: Sequence[int]) -> tuple[dict[int, Tokens], set[int]]:
    """For each list that has lost a member: what to put before which place, and the old connectors."""
    each, sentence, kept = pruner.each, pruner.sentence, set(places)
    joints: dict[int, Tokens] = {}
    spent: set[int] = set()
    for first in (at for at, word in enumerate(sentence) if relation(word) != "conj"):
        members = pruner.members(first)
        left = [member for member in members if member in kept]
        if not left or left == members:
            continue
        old = [at for m in members[1:] for at in each.dependents[m] if at < m and is_connector(sentence[at])]
        spent.update(old)
        choice = each.language.last_choice.strip()
        word = choice if any(each.words[at] == choice != "," for at in old) else each.language.conjunction
        word = word or next((each.words[at] for at in old if relation(sentence[at]) == "cc"), "")
        for member in left[1:]:
            start = min(at for at in pruner.spans[member] if at in kept and at not in spent)
            joints[start] = (f" {word}",) if member == left[-1] and word else (",",)
    return joints, spent
