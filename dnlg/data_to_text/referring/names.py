"""Chooses how to write each name. It is only ever a spelling of the record's own text for it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.graph import Graph, graph_of
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.mr.terms import (
    FULL,
    UNQUALIFIED,
    WITHOUT_CLASS,
    WITHOUT_SUFFIX,
    Term,
    bare_key,
    spellings,
)
from dnlg.data_to_text.referring.expressions import ARTICLE, COUNTED, LOWER, WAY, cues
from dnlg.data_to_text.referring.referents import SURE, Entities, Referent, share_of
from dnlg.data_to_text.support.subject import Reference
from dnlg.languages import Language
from dnlg.languages.neutral import YES
from dnlg.languages.relations import COUNTRY, NAME, NOUN_PHRASE, PERSON

# These are set by hand, not fitted: each says how much evidence a choice of words needs.
# The share of votes that an article or a small letter needs, for a known name and for a new one.
KNOWN, NEW = 0.5, 0.55
SELDOM = 0.03  # below this share of indefinite articles, a column's values never get one
COUNTABLE = 0.3  # a noun with this share of them needs one, since writers who copy a cell leave it out
PLAINLY = 0.8  # what a row's new name needs, unless it has a preposition: few say `the Leeds University`
SHORT = 3.0  # a vote for a short name counts this many, since writers often copy the data's brackets
NEVER, ALWAYS = 0.2, 0.85  # beyond these shares of its names, a column's article needs no look at the name
_NEEDLESS = "needless suffix"


def named_entities(labels: Sequence[Label], referents: Sequence[Referent], entities: Entities) -> list[Label]:
    ways = [spellings(label.value) for label in labels]
    named = []
    for label, found, free, referent in zip(labels, ways, free_ways(ways), referents, strict=True):
        if label.form == NAME:
            text = found[_shortened(Term(label.value, NAME), referent, free, entities) if free else FULL]
            label = _named(label, text, referent, entities)
        named.append(label)
    return named


def free_ways(ways: Sequence[Mapping[str, str]]) -> list[tuple[str, ...]]:
    """For each name, the shorter ways that leave it unlike every way to write the graph's others.

    One whose suffix is another of the names has `_NEEDLESS` too.
    """
    if all(len(found) == 1 for found in ways):
        return [()] * len(ways)
    keys = [key for found in ways for key in {bare_key(way) for way in found.values()}]
    texts = {found[FULL] for found in ways}
    free = [
        [way for way, text in found.items() if way != FULL and keys.count(bare_key(text)) == 1]
        for found in ways
    ]
    return [
        (*own, _NEEDLESS) if WITHOUT_SUFFIX in own and found[FULL].partition(", ")[2] in texts else tuple(own)
        for own, found in zip(free, ways, strict=True)
    ]


def column_article(field: str, entities: Entities) -> str | None:
    """The article that a column's names take; None if that depends on the name."""
    language, definite = entities.language, share_of(entities.votes_for(ARTICLE, [f"<{field}"]), YES)
    if definite >= ALWAYS or (indefinite := _counted(f"<{field}", entities)) >= ALWAYS:
        return language.article if definite >= ALWAYS else language.indefinite
    return "" if definite <= NEVER and indefinite <= SELDOM else None


def _counted(noun: str, entities: Entities) -> float:
    return share_of(entities.known[noun].votes.get(COUNTED, {}), YES) if noun in entities.known else 0.0


def with_article(label: Label, ontology: Ontology, entities: Entities) -> Label:
    """For a row's value. Filling drops the article if the value has its own."""
    language, field = entities.language, ontology.field(label.field)
    if label.form not in (NAME, COUNTRY, NOUN_PHRASE) or label.worded or not language.article:
        return label
    if language.is_country(label.key) and not label.key.startswith(f"{language.article} "):
        article = language.article if language.takes_article(label.key) else ""
        return replace(label, article=article, settled=True)
    if (usual := column_article(label.field, entities)) is not None and not label.items:
        return replace(label, article=usual) if usual else label
    if label.items:
        if usual == "" or field.bullet or field.juxtaposed or field.classing:
            return label
        articles = [usual or _article(item, label.field, entities, ontology.role_set) for item in label.items]
        value, done = label.value, len(label.items[0])
        for item, article in list(zip(label.items, articles, strict=True))[1:]:
            if (start := value.find(item, done)) >= 0:
                is_bare = not article or _has_determiner(item, language)
                word = "" if is_bare else f"{language.before(article, item)} "
                value, done = value[:start] + word + value[start:], start + len(word + item)
        return replace(label, value=value, article=articles[0])
    own = entities.known[label.value].votes.get(ARTICLE, {}) if label.value in entities.known else {}
    article = _article(label.value, label.field, entities, ontology.role_set)
    is_settled = article != language.indefinite and any(share_of(own, answer) >= SURE for answer in own)
    return replace(label, article=article, settled=is_settled and not label.framed)


def _article(name: str, field: str, entities: Entities, roles: Collection[str]) -> str:
    language = entities.language
    is_linked = name in entities.known or not language.prepositions.isdisjoint(name.split())
    if _has_determiner(name, language):
        return ""
    needed = NEW if is_linked else PLAINLY
    if share_of(entities.answers(ARTICLE, Term(name, NAME), [f"<{field}"]), YES) > needed:
        return language.article
    if (head := language.head_of(name)) in roles and head not in name:  # a title: `Commander of the Fleet`
        return ""
    is_counted = _counted(f"<{field}", entities) > SELDOM and _counted(head, entities) >= COUNTABLE
    return language.indefinite if is_counted and not language.looks_plural(head) else ""


def _has_determiner(name: str, language: Language) -> bool:
    return (
        name.split()[0].lower() in language.determiners
        or name[0].isdigit()
        or "'s " in name.replace("’", "'")
    )


def _shortened(term: Term, referent: Referent, free: Collection[str], entities: Entities) -> str:
    """Besides a qualifier, a name loses only what the text says anyway, as another term or as a property."""
    if _NEEDLESS in free:
        return WITHOUT_SUFFIX
    votes = entities.answers(WAY, term, referent.features)
    said = {word for feature in referent.features if feature[0] == "<" for word in name_words(feature)}
    of_property = cues(WAY, term, referent.features, entities.language)[0]
    is_shown = bool(referent.known or entities.votes_for(WAY, of_property))
    allowed = [UNQUALIFIED, FULL]
    if is_shown and term.text.split()[-1] in said:
        allowed.append(WITHOUT_CLASS)
    weights = {
        way: votes.get(way, 0) * (1 if way == FULL else SHORT) for way in allowed if way in (FULL, *free)
    }
    return max(weights, key=weights.__getitem__)


def _named(label: Label, text: str, referent: Referent, entities: Entities) -> Label:
    def is_usual(question: str) -> bool:
        share = share_of(entities.answers(question, Term(label.value, NAME), referent.features), YES)
        return share > (KNOWN if referent.known else NEW)

    is_person = referent.animacy == PERSON and not referent.known
    if text[1:].islower() and (referent.known or " " in text) and is_usual(LOWER):
        text = text[0].lower() + text[1:]
    has_article = text.split()[0].lower() in entities.language.determiners
    takes_article = is_usual(ARTICLE) and not (has_article or is_person or label.items)
    return label.but(value=text, article=entities.language.article if takes_article else "")


class Namer:
    """A graph's referents, and its labels with their names as they are to be written."""

    def __init__(self, entities: Entities, reference: Reference) -> None:
        self._entities, self._reference = entities, reference
        self.named = lru_cache(4)(self._named)  # selection asks, and then the planner

    def _named(
        self, labels: tuple[Label, ...], holds: tuple[Condition, ...]
    ) -> tuple[Graph, list[Referent], list[Label]]:
        graph = graph_of(labels, "")
        referents = self._entities.referents(graph, self._reference, holds)
        named = named_entities(labels, referents, self._entities)
        pairs = zip(referents, named, strict=True)
        articled = [
            replace(r, label=r.label.but(article=u.article)) if u.article != r.label.article else r
            for r, u in pairs
        ]
        return graph, articled, named
