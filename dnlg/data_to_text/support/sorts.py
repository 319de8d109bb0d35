"""Columns of free text mix sorts of phrase, and wording that suits one sort garbles another.

A cell that is unlike most of its column gets its sort as its form, and only wording that was learned from
such cells, or made for them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed, Sentence
from dnlg.data_to_text.grammar.syntax import (
    NOUNS,
    PREMODIFIERS,
    children,
    conjuncts_before,
    predicated_of,
    relation,
)
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import name_words
from dnlg.languages.relations import (
    AMOUNT,
    COUNT,
    GLOSSED_COUNT,
    LABELLED,
    LINKED,
    NAME,
    NOUN_PHRASE,
    PASSIVE,
    PERSON,
    PHRASE,
    PROPER,
    QUALIFIED_ROLE,
    REMARK,
    ROLE,
    UNSAYABLE,
    YEARS,
)

MIXED = 0.01  # the share of a column's cells that must be of other sorts, for each to be worth a look
FAMILIAR = 0.02  # a value in this share of them has shown that the usual wording suits it: `printed`
FAMILIAR_USES = 5  # and in this many, since a small corpus makes any value common
CLASSING = 0.4  # the share of a field's mentions that must say what the subject is
ROLE_FROM = 0.2  # and the share of a noun's
PERSONAL = 0.1  # the share of texts with `he`, `she` or `who`, from which a corpus is about people
LONG_CELL = 8  # words, beyond which a cell may well be a clause
NAMES = 0.7  # the share of a column's cells from which it holds proper names

_PROPER = re.compile(r"(?:[A-ZÀ-Þ][\w.'’-]* ){1,3}[A-ZÀ-Þ][\w.'’-]*")


def with_sorts(corpus: Sequence[Parsed], ontology: Ontology) -> Ontology:
    if any(text.act for text in corpus):  # a dialogue's values are its designer's, and no free text
        return ontology
    language, values = ontology.language, defaultdict[str, list[str]](list)
    for label in (label for text in corpus for label in text.labels if _is_free(label, ontology)):
        values[label.field].append(label.value)
    personal = sum(any(language.animacy.get(word) == PERSON for word in text.words) for text in corpus)
    nouns, classing = _classing(corpus, ontology) if personal >= PERSONAL * len(corpus) else (set(), set())
    national = [name for name in values if ontology.fields[name].national]
    first_words = {value.lower().split()[0] for name in national for value in values.pop(name)}
    ontology = replace(
        ontology, roles=tuple(sorted(nouns - first_words)), nationalities=tuple(sorted(first_words))
    )
    fields = {
        name: _with_usual_sort(replace(ontology.fields[name], classing=name in classing), found, ontology)
        for name, found in values.items()
    }
    return replace(ontology, fields=ontology.fields | fields)


def _classing(corpus: Sequence[Parsed], ontology: Ontology) -> tuple[set[str], set[str]]:
    """The nouns, and the fields, that often tell what the subject is."""
    nouns, fields = defaultdict[str, list[bool]](list), defaultdict[str, list[bool]](list)
    for text in corpus:
        labels = {label.name: label for label in text.labels if _is_free(label, ontology)}
        for sentence in text.sentences:
            for at, node in enumerate(sentence):
                if label := labels.get(node.label):
                    fields[label.field].append(is_class := _is_class(sentence, at, ontology))
                    for item in label.items or [label.value]:
                        nouns[ontology.language.head_of(item)].append(is_class)
                elif node.upos in NOUNS and not node.label and relation(node) not in PREMODIFIERS:
                    nouns[node.word.strip().lower()].append(_is_class(sentence, at, ontology))
    roles = {noun for noun, uses in nouns.items() if noun and sum(uses) >= max(2, ROLE_FROM * len(uses))}
    return roles, {name for name, uses in fields.items() if sum(uses) >= max(2, CLASSING * len(uses))}


def _is_free(label: Label, ontology: Ontology) -> bool:
    is_copied = not (label.worded or label.framed or label.entity) and label.field in ontology.fields
    is_phrase = is_copied and label.form in (NAME, PHRASE) and not ontology.fields[label.field].juxtaposed
    return is_phrase and label.field != ontology.subject


def _is_class(sentence: Sentence, place: int, ontology: Ontology) -> bool:
    """As in `she was a painter`."""
    place = [place, *conjuncts_before(sentence, place)][-1]
    has_determiner = any(relation(node) == "det" for node in children(sentence, place))
    return has_determiner and any(
        node.upos == "PRON" or node.label == ontology.subject != "" for node in predicated_of(sentence, place)
    )


def _with_usual_sort(field: Field, values: Sequence[str], ontology: Ontology) -> Field:
    sorts = [_sort(value, field, ontology) for value in values]
    usual = ROLE if field.classing else LINKED if 2 * sorts.count(LINKED) > len(values) else NOUN_PHRASE
    odd = Counter(value.lower() for value, sort in zip(values, sorts, strict=True) if sort != usual)
    familiar = sorted(value for value, n in odd.items() if n >= max(FAMILIAR_USES, FAMILIAR * len(values)))
    unfamiliar = sum(odd[value] for value in odd.keys() - familiar)
    if usual == NOUN_PHRASE and unfamiliar < max(1, MIXED * len(values)):
        return field
    field = replace(field, familiar=tuple(familiar) if usual == NOUN_PHRASE else ())
    is_proper = sum(map(is_proper_name, values)) >= NAMES * len(values)
    return replace(field, sort=PROPER if is_proper and usual == NOUN_PHRASE else usual)


def is_proper_name(value: str) -> bool:
    """Or a list that starts with one."""
    return bool(_PROPER.fullmatch(re.split(r",| and |;| \(", value)[0]))


def _sort(value: str, field: Field, ontology: Ontology) -> str:
    language = ontology.language
    sort = language.sort_of(value, ontology.role_set)
    if sort in (COUNT, GLOSSED_COUNT, AMOUNT) and not language.looks_plural(" ".join(name_words(field.name))):
        return NOUN_PHRASE  # only a plural can be counted
    if (
        field.classing
        and ontology.roles
        and (sort == ROLE or (sort == NOUN_PHRASE and language.looks_like_role(language.head_of(value))))
    ):
        first, *rest = value.lower().split()
        is_qualified = first in language.articles or (rest and first in ontology.nationalities)
        return QUALIFIED_ROLE if is_qualified else ROLE
    return sort


def _is_simple(label: Label, field: Field, ontology: Ontology) -> bool:
    """Whether a cell is a list, or one short phrase. A place may have a comma too."""
    marks, (first, *others) = ",;", label.value.split()
    if ontology.language.is_place(name_words(field.name) or [field.name]):
        if others and not (first[0].isupper() or first in ontology.language.articles):
            return False
        marks = ";"
    return bool(label.items) or (len(others) < LONG_CELL and {*marks}.isdisjoint(label.value))


def with_sort(label: Label, ontology: Ontology) -> Label:
    field = ontology.field(label.field)
    if not field.sort or label.value.lower() in field.familiar or not _is_free(label, ontology):
        return label
    sort = _sort(label.value, field, ontology)
    if sort == field.sort or (field.sort == PROPER and sort in (NOUN_PHRASE, ROLE)):
        return label
    if field.sort == LABELLED:  # no corpus has shown what suits it
        if sort != COUNT and not _is_simple(label, field, ontology):
            return replace(label, form=LABELLED)
        is_role = all(_sort(item, field, ontology) == ROLE for item in label.items or [label.value])
        if sort in (NOUN_PHRASE, ROLE, QUALIFIED_ROLE):
            return replace(label, form=NOUN_PHRASE) if field.classing and not is_role else label
        return replace(label, form=COUNT if sort == COUNT else LABELLED)
    # Among names, a remark may be about the one who goes unnamed: a father who `died in 1950`.
    if sort in (YEARS, UNSAYABLE) or (field.sort == PROPER and sort in (REMARK, PASSIVE, LINKED)):
        sort = UNSAYABLE
    value = label.value[0].lower() + label.value[1:] if sort in (REMARK, PASSIVE) else label.value
    return replace(label, form=sort, value=value)
