"""Learns which words each property accounts for. A phrase with any other word says more than its triples.

The evidence is the phrases that say a single triple, counted once for each distinct triple, so that what is
true of one much-described entity does not pass for the wording of its properties.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from dnlg.data_to_text.names import name_words
from dnlg.data_to_text.tokens import is_currency, words_of
from dnlg.data_to_text.triples.cut import Cut
from dnlg.data_to_text.triples.graph import Graph, untyped
from dnlg.data_to_text.triples.phrases import CLAUSE, TAIL
from dnlg.data_to_text.triples.terms import PERCENT
from dnlg.languages import Grammar
from dnlg.languages.grammar import DATE, NUMBER, YEAR

_FUNCTION = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_MARKS = frozenset(",()")

# Kinds of word. Any other noun, name or number tells what an entity is, and is never a property's wording.
VERB, MODIFIER, RELATIONAL, FACT = "verb", "modifier", "unit or relational noun", "fact"
CURRENCY = "currency sign"
_WORDLESS = "wordless"  # a whole clause with no word for its property, as `A is in B`, counts like one
_STEM, _PHRASE = "stem", "phrase"  # also counted: any word's stem, and any phrase

# A word is a property's own if this share of its phrases have it.
SHARES = {VERB: 0.015, MODIFIER: 0.2, RELATIONAL: 0.08, CURRENCY: 0.8, _WORDLESS: 0.05}
OWNED, RIVAL = 0.4, 0.25  # a word this usual with one property is no other's, below this part of its share
ESSENTIAL = 0.8  # a word of the name that this share of phrases keep cannot be left out

Use = tuple[str, str, str, str]  # a kind, a word, and the triple's subject and object
Rate = tuple[str, str, str, float]  # a property, a kind, a word, and its share of the property's phrases


@dataclass(frozen=True)
class Licence:
    words: tuple[tuple[str, str], ...] = ()  # with their kinds; the words of the name need no licence
    essential: tuple[str, ...] = ()  # stems


def uses(cut: Cut, graph: Graph, grammar: Grammar) -> Iterator[tuple[str, Use]]:
    """Keyed by property."""
    if len(cut.phrase.pattern) == 1:
        subject, name, value = cut.phrase.pattern[0]
        ends = graph.terms[cut.nodes[subject]].text, graph.terms[cut.nodes[value]].text
        found = set(_content(cut, grammar)) or {(_WORDLESS, _skeleton(cut))}
        stems = {(_STEM, grammar.stem(word.lower())) for kind, word in found if kind != _WORDLESS}
        for kind, word in {(_PHRASE, ""), *found, *stems} if cut.phrase.site == CLAUSE else ():
            yield untyped(name), (kind, word, *ends)


def _skeleton(cut: Cut) -> str:
    return " ".join(words_of(cut.phrase.tokens))


def _content(cut: Cut, grammar: Grammar) -> Iterator[tuple[str, str]]:
    padded = (("", ""), *cut.words, ("", ""))
    possessed = _possessed(cut, grammar)
    for (_, before), (word, upos), (after, then) in zip(padded, cut.words, padded[2:], strict=False):
        if not word or upos in _FUNCTION or word in _MARKS or word in grammar.auxiliaries:
            continue
        if is_currency(word) and then in (NUMBER, YEAR):
            yield CURRENCY, word
        elif word == PERCENT and before == NUMBER:
            yield RELATIONAL, word
        elif not (word.isalpha() and word.islower()):
            yield FACT, word
        elif upos in ("VERB", "ADJ", "ADV"):
            yield VERB if upos == "VERB" else MODIFIER, word
        else:
            relates = before in (NUMBER, YEAR) or after in grammar.relational or word in possessed
            yield RELATIONAL if relates else FACT, word


def _possessed(cut: Cut, grammar: Grammar) -> set[str]:
    """The nouns of `A has its head office in B` relate the two. That of `A is a town in B` classes A."""
    words = [word for word, _ in cut.words]
    start = next((place for place, word in enumerate(words) if word in grammar.have), len(words))
    end = next((p for p in range(start, len(words)) if words[p] in grammar.prepositions), start)
    is_object = all(upos not in ("VERB", "AUX", "CCONJ") for _, upos in cut.words[start + 1 : end])
    return set(words[start:end]) if is_object and words[end + 1 : end + 2] == [""] else set()


def rates(name: str, counts: Counter[Use]) -> list[Rate]:
    """How readily a property brings about each word that is not tied to one subject or one object."""
    seen: dict[tuple[str, str], dict[tuple[str, str], int]] = defaultdict(dict)
    for (kind, word, subject, value), count in sorted(counts.items()):
        seen[kind, word][subject, value] = count
    totals = seen.pop((_PHRASE, ""))
    found = []
    for (kind, word), triples in seen.items():
        share = sum(count / totals[ends] for ends, count in triples.items()) / (len(totals) + (kind != _STEM))
        # A property with one subject or one object can show no spread, but its usual verbs are seldom facts.
        is_usual = _spread(totals) == 1 and kind == VERB and share >= 0.15 and sum(triples.values()) > 1
        if kind == _STEM or (kind != FACT and (_spread(triples) > 1 or is_usual)):
            found.append((name, kind, word, round(share, 4)))
    return found


def _spread(triples: Iterable[tuple[str, str]]) -> int:
    return min(len(set(side)) for side in zip(*triples, strict=True))


def licences(found: Iterable[Rate], grammar: Grammar) -> dict[str, Licence]:
    best: dict[str, float] = defaultdict(float)
    by_name = defaultdict(list)
    for name, kind, word, share in sorted(found):
        by_name[name].append((kind, word, share))
        if kind != _STEM and kind != _WORDLESS and share >= OWNED:
            best[word] = max(best[word], share)
    return {
        name: Licence(
            tuple((k, w) for k, w, share in own if k != _STEM and share >= max(SHARES[k], RIVAL * best[w])),
            tuple(
                w for k, w, share in own if k == _STEM and share >= ESSENTIAL and w in _stems(name, grammar)
            ),
        )
        for name, own in by_name.items()
    }


@lru_cache(maxsize=4096)
def _stems(name: str, grammar: Grammar) -> set[str]:
    return {grammar.stem(word.lower()) for word in name_words(name)}


def is_faithful(cut: Cut, licensed: Mapping[str, Licence], grammar: Grammar) -> bool:
    """Whether a phrase words each of its properties, and has no word that they do not account for."""
    names = {untyped(name) for _, name, _ in cut.phrase.pattern}
    own = [licensed.get(name, Licence()) for name in names]
    stems = {stem for name in names for stem in _stems(name, grammar)}
    said = {grammar.stem(word.lower()): word.lower() for word, _ in cut.words}
    essential = {s for licence in own for s in licence.essential} | {s for s in stems if s[0].isdigit()}
    timed = {
        w for (w, _), (_, form) in pairwise(cut.words) if w in grammar.prepositions and form in (DATE, YEAR)
    }
    leaning = grammar.anaphors - timed  # `since 1990` leans on nothing
    if essential - said.keys() or any(w in leaning for s, w in said.items() if s not in stems):
        return False
    content = set(_content(cut, grammar))
    accounted = set()
    for name, licence in zip(names, own, strict=True):
        words = {
            (k, w)
            for k, w in content
            if (k, w) in licence.words or grammar.stem(w.lower()) in _stems(name, grammar)
        }
        wordless = {word for kind, word in licence.words if kind == _WORDLESS}
        is_alone = len(cut.phrase.pattern) == 1 and cut.phrase.site != TAIL
        if not (words or (_skeleton(cut) in wordless if is_alone else wordless)):
            return False
        accounted |= words
    return accounted == content
