"""Sites: the places in a tree between which fragments may be exchanged."""

import re

from dnlg.data_to_text.grammar.parsed import Node, Sentence
from dnlg.data_to_text.grammar.syntax import (
    PREMODIFIERS,
    SUBJECTS,
    VERBS,
    children,
    conjuncts_before,
    relation,
)
from dnlg.data_to_text.mr.labels import role_of, without_group
from dnlg.data_to_text.support.word_alignment import Wording
from dnlg.data_to_text.tokens import word_of
from dnlg.languages.neutral import YES

# The sites above the sentences' own: the virtual root, and the training texts kept whole.
TEXT, WHOLE = "text", "whole"
FIRST, LATER = "first sentence", "later sentence"
SENTENCE_SITES = frozenset({FIRST, LATER, f"{FIRST}?", f"{LATER}?"})


def site_of(wording: Wording, index: int, optional: bool, closed: bool) -> str:
    """A dependent's site. One that is `closed` by a comma cannot stand in for one that is not."""
    node = wording.sentence[index]
    if index > node.head:
        link = f">{relation(node)} {_kind(wording.sentence, index, optional)}"
    elif optional and relation(node) in PREMODIFIERS:
        link = "<modifier"
    else:
        link = f"<{relation(node)} {_kind(wording.sentence, index, optional)}"
    return f"{_context(wording, index)} {link}{',' * closed}"


def relation_at(site: str) -> str:
    """The dependency relation that a site's fragments have to their parent."""
    found = re.search(r" [<>](\w+)", site)
    return found.group(1) if found else ""


def _kind(sentence: Sentence, index: int, optional: bool) -> str:
    """The fine tag where agreement or tense depends on it, and otherwise a broad class."""
    node = sentence[index]
    if node.label and not optional:
        return f"⟦{role_of(node.label)}⟧"
    if node.upos in VERBS:
        return _leading_verb(sentence, index).tag
    if relation(node) in SUBJECTS:
        return node.tag
    return "NOUN" if node.upos in ("PROPN", "NUM") else node.upos


def _leading_verb(sentence: Sentence, index: int) -> Node:
    """The verb that agrees: `do not allow` may stand where `allow` does, and `is sold` where `has` does."""
    helpers = (node for node in children(sentence[:index], index) if relation(node) in ("aux", "auxpass"))
    return next(helpers, sentence[index])


def _context(wording: Wording, index: int) -> str:
    """What a dependent must suit: its head's word, or for a conjunct whatever governs the first one."""
    sentence = wording.sentence
    if not (chain := conjuncts_before(sentence, index)):
        return _word(wording, sentence[index].head)
    first = sentence[chain[-1]]
    if sentence[index].upos in VERBS:
        subjects = [
            node for member in chain for node in children(sentence, member) if relation(node) in SUBJECTS
        ]
        named = subjects and subjects[0].upos in ("NOUN", "PROPN") and not subjects[0].label
        return (
            word_of(subjects[0].word)
            if named
            else "it"
            if subjects
            else _leading_verb(sentence, chain[-1]).tag
        )
    governor = _word(wording, first.head) if first.head >= 0 else ""
    return f"{governor} {relation(first)}{''.join(sorted({scope(wording, member) for member in chain}))}"


def _word(wording: Wording, index: int) -> str:
    node = wording.sentence[index]
    if node.label:
        inflected = any(child.relation == "ending" for child in children(wording.sentence, index))
        return f"⟦{without_group(role_of(node.label))}⟧{'+' * inflected}"
    # What follows `there is` or `and so is` cannot follow `it is`.
    before = {relation(child) for child in children(wording.sentence[:index], index)}
    inverted = "expl" in before or (node.upos == "AUX" and "advmod" in before and before.isdisjoint(SUBJECTS))
    return "there " * inverted + word_of(node.word) + scope(wording, index)


def scope(wording: Wording, index: int) -> str:
    """What hangs from the wording of any value but `yes` may fall under it, so it has sites of its own."""
    codes = (label.partition("=") for label, places in wording.facts.items() if index in places)
    return "".join(sorted({f"={key}" for _, worded, key in codes if worded and key != YES}))
