"""Chooses how to write each term. A name is only ever a spelling of the record's own text for it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.names import name_words
from dnlg.data_to_text.triples.entities import Entities, Referent, share_of
from dnlg.data_to_text.triples.graph import Graph
from dnlg.data_to_text.triples.habits import ARTICLE, LOWER, WAY, YES, cues
from dnlg.data_to_text.triples.terms import (
    FULL,
    GROUPED,
    UNQUALIFIED,
    WHOLE,
    WITHOUT_CLASS,
    WITHOUT_SUFFIX,
    Term,
    bare_key,
    spellings,
)
from dnlg.languages.grammar import NAME, PERSON

# The share of votes that an article or a small letter needs, for a known entity and for a new one.
KNOWN, NEW = 0.5, 0.55
SHORT = 3.0  # a vote for a short name counts this many, since writers often copy the data's brackets
VERBATIM = 0.8  # 12.0 stays so only if the corpus nearly always leaves it


@dataclass(frozen=True)
class Name:
    text: str
    article: bool = False

    @property
    def opening(self) -> str:
        """At the start of a sentence. `iPhone` and `example.org` stay as they are."""
        word = self.text.split()[0]
        return self.text[0].upper() + self.text[1:] if word.islower() and word.isalpha() else self.text


def names_of(graph: Graph, referents: Sequence[Referent], entities: Entities) -> list[Name]:
    """A name is shortened only if that leaves it unlike every way to write the record's other terms."""
    ways = [spellings(term, entities.grammar) for term in graph.terms]
    rivals = Counter(key for found in ways for key in {bare_key(written) for written in found.values()})
    texts = {term.text for term in graph.terms}
    names = []
    for term, found, referent in zip(graph.terms, ways, referents, strict=True):
        if term.form == NAME:
            free = {way: text for way, text in found.items() if way == FULL or rivals[bare_key(text)] == 1}
            names.append(_name(term, _shortened(term, referent, free, texts, entities), referent, entities))
        else:
            names.append(Name(found[_format(term, referent, found, entities)]))
    return names


def _format(term: Term, referent: Referent, ways: Mapping[str, str], entities: Entities) -> str:
    """One format serves throughout, but digits are grouped by property, since a code's must not be."""
    of_property = cues(WAY, term, referent.features, entities.grammar)[0]
    if share_of(entities.votes_for(WAY, of_property), GROUPED) > 0.5:
        return GROUPED
    votes = entities.by_cues(WAY, term, ())
    if WHOLE in ways:
        return FULL if share_of(votes, FULL) > VERBATIM else WHOLE
    return max((way for way in ways if way != GROUPED), key=lambda way: votes.get(way, 0))


def _shortened(
    term: Term, referent: Referent, free: Mapping[str, str], texts: set[str], entities: Entities
) -> str:
    """Besides a qualifier, a name loses only what the text says anyway, as another term or as a property."""
    if WITHOUT_SUFFIX in free and term.text.partition(", ")[2] in texts:
        return free[WITHOUT_SUFFIX]
    votes = entities.answers(WAY, term, referent.features)
    said = {word for feature in referent.features if feature[0] == "<" for word in name_words(feature)}
    of_property = cues(WAY, term, referent.features, entities.grammar)[0]
    is_shown = bool(referent.known or entities.votes_for(WAY, of_property))
    allowed = [UNQUALIFIED, FULL, *[WITHOUT_CLASS] * (is_shown and term.text.split()[-1] in said)]
    weights = {way: votes.get(way, 0) * (1 if way == FULL else SHORT) for way in allowed if way in free}
    return free[max(weights, key=weights.__getitem__)]


def _name(term: Term, text: str, referent: Referent, entities: Entities) -> Name:
    def is_usual(question: str) -> bool:
        share = share_of(entities.answers(question, term, referent.features), YES)
        return share > (KNOWN if referent.known else NEW)

    is_person = referent.animacy == PERSON and not referent.known
    if text[1:].islower() and (referent.known or " " in text) and is_usual(LOWER):
        text = text[0].lower() + text[1:]
    has_article = entities.grammar.is_determiner(text.split()[0].lower())
    return Name(text, is_usual(ARTICLE) and not has_article and not is_person)
