"""Turns a user's `say` into tokens that agree with the subject and the values of a record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.inflection.sayings import with_tags
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.tokens import STOPS, Tokens, is_slot, label_of, slot, tokenise
from dnlg.languages import Language
from dnlg.languages.relations import PERSON
from dnlg.wording.entries import SUBJECT

_DETERMINER_REACH = 3  # words before a value: `a very old {kind}`

Values = Mapping[str, Sequence[Label]]  # by a slot's name


@dataclass(frozen=True)
class Subject:
    """What a text is about."""

    label: Label | None = None  # if it has a name
    pronoun: str = ""
    animacy: str = ""
    is_past: bool = False


def as_sentence(tokens: Tokens, ontology: Ontology) -> Tokens:
    """With a stop, and like a learned one with no capital, which filling gives it."""
    first, language = tokens[0].strip(), ontology.language
    openers = (*language.determiners, *_pronouns(language), language.pointer)
    if ontology.style.capitals and first.lower() in openers:
        tokens = (f" {first.lower()}", *tokens[1:])
    last = next(token for token in reversed(("", *tokens)) if token.strip() not in ('"', "”", ")"))
    return tokens if last[-1:] in STOPS else (*tokens, ontology.style.punctuation("."))


def about(tokens: Tokens, subject: Subject, is_named: bool, language: Language) -> Tokens:
    """Each mention of the subject as its pronoun, or as its name where the text has yet to give that."""
    forms, made = _pronouns(language), list[str]()
    for at, (token, before, after) in enumerate(zip(tokens, ("", *tokens), (*tokens[1:], "."), strict=False)):
        word, is_slotted = token.strip(), label_of(token) == SUBJECT
        if word == language.genitive and before and label_of(before) == SUBJECT:
            continue
        if not (is_slotted or _is_mention(forms.get(word, ""), subject, at, language)):
            made.append(token)
            is_named |= subject.label is not None and label_of(token) == subject.label.field
            continue
        owns = after == language.genitive if is_slotted else _is_possessive(word, after.strip(), language)
        is_object = bool(at) and not owns and word not in language.possessives
        own = "" if subject.animacy == PERSON else forms.get(word, "")  # for a thing, the user's `it` will do
        pronoun = subject.pronoun or own
        if subject.label and not (pronoun and is_named and not (is_slotted and is_object)):
            made += [slot(SUBJECT), language.genitive] if owns else [slot(SUBJECT)]
        else:
            cases = language.possessives if owns else language.objects if is_object else {}
            made += [f" {cases.get(pronoun, pronoun)}"] if pronoun else []
        is_named = True
    is_plural = bool(made) and made[0].strip() == language.plural_pronoun != tokens[0].strip()
    return _in_plural(made, language) if is_plural else tuple(made)


def _is_mention(pronoun: str, subject: Subject, place: int, language: Language) -> bool:
    """Inside a sentence, `it` may be any thing."""
    if subject.animacy == PERSON:
        return language.animacy.get(pronoun) == PERSON
    return bool(pronoun) and pronoun == language.thing_pronoun and not place


def _pronouns(language: Language) -> dict[str, str]:
    """Each form, with the one that it has as a subject."""
    forms = (*language.possessives.items(), *language.objects.items())
    return {form: pronoun for pronoun, other in forms for form in (pronoun, other)}


def _is_possessive(word: str, following: str, language: Language) -> bool:
    """`her` is one only before a noun."""
    is_either = word in language.objects.values()
    is_last = language.ends_phrase(following) or following in language.determiners
    return word in language.possessives.values() and not (is_either and is_last)


def _in_plural(tokens: Sequence[str], language: Language) -> Tokens:
    """The first verb, and each auxiliary that is conjoined with it."""
    first = 1 + len(list(takewhile(lambda token: language.is_adverb(token.strip()), tokens[1:])))
    return tuple(
        f" {language.in_plural(token.strip())}"
        if token.strip().isalpha()
        and (
            at == first
            or (tokens[at - 1].strip() == language.conjunction and token.strip() in language.auxiliaries)
        )
        else token
        for at, token in enumerate(tokens)
    )


def with_values(tokens: Tokens, values: Values, ontology: Ontology) -> Tokens:
    """With labels in the slots, and the articles and prepositions that those take."""
    language, made, tokens = ontology.language, list[str](), with_tags(tokens, ontology)
    for token, after in zip(tokens, (*tokens[1:], "."), strict=False):
        if not is_slot(token):
            made.append(token)
            continue
        labels = values[label_of(token)]
        for at in range(len(made))[-2:]:  # `a` or `an`, and `on` a date or `in` a year
            word = made[at].strip()
            if word.isalpha() and not any(map(str.isalnum, "".join(made[at + 1 :]))):
                is_known = labels[0].field in ontology.fields
                word = language.before_time(word, labels[0].form) if is_known else word
                made[at] = made[at].replace(made[at].strip(), language.base_form(word))
        is_whole = (
            token[0] == " " and language.ends_phrase(after.strip()) and _is_undetermined(made, language)
        )
        for place, label in enumerate(labels):
            joint = language.last_item if place == len(labels) - 1 else ", "
            made += tokenise(joint.rstrip(), language) if place else []
            made += [f" {label.article}"] if label.article and is_whole else []
            made.append(slot(label.name, " " if token[0] == " " or place else ""))
    return tuple(made)


def _is_undetermined(before: Sequence[str], language: Language) -> bool:
    """Whether a noun phrase that ends here has no determiner yet."""
    words = [token.strip().lower() for token in before[-_DETERMINER_REACH:]][::-1]
    inside = list(takewhile(lambda word: not language.ends_phrase(word), words))
    taken = {*language.determiners, *language.possessives.values(), language.genitive}
    return words[:1] != [":"] and taken.isdisjoint(inside) and not any(map(is_slot, inside[:1]))
