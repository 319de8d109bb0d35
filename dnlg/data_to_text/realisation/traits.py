"""All that `fill` can tell of a value. Rows of one shape whose values have equal traits share a template."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Literal

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.realisation.beside import has_article, has_unit, is_uncounted, may_be_unit
from dnlg.data_to_text.realisation.fill import ends_sentence, is_sign, read_token
from dnlg.data_to_text.realisation.number import is_plural_head
from dnlg.data_to_text.realisation.printing import MINUSES
from dnlg.data_to_text.tokens import is_currency

# What touches a slot: a word before or after it, a unit, a word that adapts to it, or the next slot's field.
Side = Literal["before", "after", "unit", "adapting", "next"]
Contact = tuple[str, Side, str]  # a field, a side of its slot, and what is there
Surroundings = defaultdict[Side, set[str]]


def contacts(candidates: Iterable[Candidate], fields: Mapping[str, str], ontology: Ontology) -> set[Contact]:
    """`fields` gives each label's field. Every field that has a slot gets at least one contact."""
    found: set[Contact] = set()
    adapts, edge = ontology.language.adapts, ("", "", "")
    for candidate in candidates:
        tokens = [
            edge,
            edge,
            *(read for read in map(read_token, candidate.tokens) if read[1] or read[2]),
            edge,
        ]
        for place in [place for place, token in enumerate(tokens) if token[2]]:
            (_, far, _), (_, near, _), (_, _, name), (space, word, other) = tokens[place - 2 : place + 2]
            field = fields[name]
            found.add((field, "before", near and near.lower().split()[-1]))
            if near and (adapts(near) or (far and adapts(far) and is_sign(near))):
                found.add((field, "adapting", ""))
            if other:
                found.add((field, "next", fields[other]))
            elif word and (space or may_be_unit(word)):
                found.add((field, "after" if space else "unit", word.lower().replace("’", "'").split()[0]))
    return found


def surroundings(found: Iterable[Contact]) -> dict[str, Surroundings]:
    fields: dict[str, Surroundings] = {}
    for field, side, what in found:
        fields.setdefault(field, defaultdict(set))[side].add(what)
    return fields


def traits(label: Label, around: Surroundings, ontology: Ontology) -> Hashable:
    """Surroundings may be those of many shapes at once: more of them only tell more values apart."""
    value, lower, language = label.value, label.value.lower(), ontology.language
    if lexeme := label.lexeme:
        forms = [replace(label, value=form or value, lexeme=None) for _, form in (("", ""), *lexeme.forms)]
        return lexeme.articles, lexeme.prepositions, *(traits(form, around, ontology) for form in forms)
    if not (words := lower.split()):
        return ()
    first = words[0] if words[0] in around["before"] else ""
    currency = is_currency(lower[0])
    return (
        first,
        lower == first,
        words[-1] if words[-1] in around["after"] else "",
        frozenset(unit for unit in around["unit"] if has_unit(lower, unit)),
        currency,
        # Where the word before it is dropped as a repeat, any word may come to stand there.
        language.sound(value) if around["adapting"] or first or currency or language.inflects else None,
        language.category(value),
        min(len(label.items), 3),
        has_article(value, language),
        is_plural_head(label, ontology),
        value.startswith(MINUSES),
        language.genitive_after(value, language.genitive)
        if language.genitive in around["after"] | around["unit"]
        else "",
        ends_sentence(value),
        value == "0",
        bool(around["adapting"]) and is_uncounted(value, language),
    )
