"""Chooses how to write each name. It is only ever a spelling of the record's own text for it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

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
from dnlg.data_to_text.referring.habits import ARTICLE, LOWER, WAY, cues
from dnlg.data_to_text.referring.referents import SURE, Entities, Referent, share_of
from dnlg.languages.neutral import YES
from dnlg.languages.relations import NAME, PERSON

# The share of votes that an article or a small letter needs, for a known name and for a new one.
KNOWN, NEW = 0.5, 0.55
SHORT = 3.0  # a vote for a short name counts this many, since writers often copy the data's brackets
NEVER, ALWAYS = 0.2, 0.85  # beyond these shares of its names, a column's article needs no look at the name


def named_entities(labels: Sequence[Label], referents: Sequence[Referent], entities: Entities) -> list[Label]:
    """A name is shortened only if that leaves it unlike every way to write the graph's others."""
    ways = [spellings(label.value) for label in labels]
    rivals = Counter(key for found in ways for key in {bare_key(written) for written in found.values()})
    texts = {label.value for label in labels}
    named = []
    for label, found, referent in zip(labels, ways, referents, strict=True):
        if label.form == NAME:
            term = Term(label.value, NAME)
            free = {way: text for way, text in found.items() if way == FULL or rivals[bare_key(text)] == 1}
            label = _named(label, _shortened(term, referent, free, texts, entities), referent, entities)
        named.append(label)
    return named


def column_article(field: str, entities: Entities) -> bool | None:
    """Whether a column's names take `the`; None if that depends on the name."""
    share = share_of(entities.votes_for(ARTICLE, [f"<{field}"]), YES)
    return None if NEVER < share < ALWAYS else share >= ALWAYS


def with_article(label: Label, entities: Entities) -> Label:
    """For a row's value. Filling drops the article if the value has its own."""
    if label.form != NAME or label.worded or label.items:
        return label
    language = entities.language
    if (
        language.article
        and language.is_country(label.key)
        and not label.key.startswith(f"{language.article} ")
    ):
        return replace(label, article=language.takes_article(label.key), settled=True)
    if (article := column_article(label.field, entities)) is None:
        own = entities.known[label.value].votes.get(ARTICLE, {}) if label.value in entities.known else {}
        label = replace(
            label, settled=not label.framed and any(share_of(own, answer) >= SURE for answer in own)
        )
        answers = entities.answers(ARTICLE, Term(label.value, NAME), [f"<{label.field}"])
        article = share_of(answers, YES) > NEW and label.key.split()[0] not in entities.language.determiners
    return replace(label, article=True) if article else label


def _shortened(
    term: Term, referent: Referent, free: Mapping[str, str], texts: set[str], entities: Entities
) -> str:
    """Besides a qualifier, a name loses only what the text says anyway, as another term or as a property."""
    if WITHOUT_SUFFIX in free and term.text.partition(", ")[2] in texts:
        return free[WITHOUT_SUFFIX]
    votes = entities.answers(WAY, term, referent.features)
    said = {word for feature in referent.features if feature[0] == "<" for word in name_words(feature)}
    of_property = cues(WAY, term, referent.features, entities.language)[0]
    is_shown = bool(referent.known or entities.votes_for(WAY, of_property))
    allowed = [UNQUALIFIED, FULL, *[WITHOUT_CLASS] * (is_shown and term.text.split()[-1] in said)]
    weights = {way: votes.get(way, 0) * (1 if way == FULL else SHORT) for way in allowed if way in free}
    return free[max(weights, key=weights.__getitem__)]


def _named(label: Label, text: str, referent: Referent, entities: Entities) -> Label:
    def is_usual(question: str) -> bool:
        share = share_of(entities.answers(question, Term(label.value, NAME), referent.features), YES)
        return share > (KNOWN if referent.known else NEW)

    is_person = referent.animacy == PERSON and not referent.known
    if text[1:].islower() and (referent.known or " " in text) and is_usual(LOWER):
        text = text[0].lower() + text[1:]
    has_article = text.split()[0].lower() in entities.language.determiners
    return replace(
        label, value=text, article=is_usual(ARTICLE) and not (has_article or is_person or label.items)
    )
