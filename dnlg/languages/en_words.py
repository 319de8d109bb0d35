"""English word classes and inflection: enough to tell what kind of phrase a property's name is."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import inflect


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


AUXILIARIES = _words("is are was were has have had does do did can could will would may must should be been")
PREPOSITIONS = _words(
    "about above across after against along among around as at before behind below beside between by during "
    "for from in inside into near of off on onto over per since than through to towards under until upon via "
    "while with within without"
)
DETERMINERS = _words("a an the its his her their")
ANAPHORS = _words(
    "it its he him his she her they them their this these those here such same other another both either "
    "but however although though while whilst whereas because since so too not no n't i we you our your "
    "only all most some any each every several then later after before until when if"
)
MASS_NOUNS = _words(
    "access air breakfast cast coffee crew delivery education electricity equipment food furniture heat "
    "insurance internet linen memory power protection security service software staff storage support "
    "water wifi wi-fi fi bluetooth"
)
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
ADVERBS = _words("also best first last not now often once well")
LABELS = _words("code id identifier name no number")  # a number after these names, and does not measure
NUMBERING = _words("number num no nb count")

_IRREGULAR_PARTICIPLES = _words(
    "begun born borne bought broadcast brought built caught chosen done drawn driven eaten flown found given "
    "grown held kept known laid led lost made paid seen sent shown sold spent spoken sung sunk taken taught "
    "told won worn written"
)
PARTICIPLE_OF = {"build": "built", "hold": "held", "lead": "led", "mak": "made", "writ": "written"}  # by root
_NOT_PARTICIPLES = _words("bed breed creed deed feed hundred need red reed seed shed sled speed steed weed")
IRREGULAR_PASTS = _words(
    "became began came drew drove fell flew fought gave grew left met ran sang won wrote"
)
# Their passives keep an object, so a noun after one does not show it to be active.
CONFERRING = _words("appointed awarded elected given granted made named voted")
# Their past forms are active even before a preposition: `died in`, where `built in` needs `was`.
INTRANSITIVE = _words(
    "appeared arrived belonged competed consisted contributed debuted died ended existed graduated happened "
    "lived occurred originated participated performed played resided resigned retired served starred started "
    "studied worked"
)
# The preposition that a participle or an adjective takes when a name leaves it out.
GOVERNED = {
    **dict.fromkeys(("adjacent", "connected", "equivalent", "linked", "married", "related", "similar"), "to"),
    **dict.fromkeys(("affiliated", "allied", "associated", "compatible", "twinned"), "with"),
    **dict.fromkeys(("based", "born", "buried", "died", "located"), "in"),
}
ADJECTIVES = _words(
    "active adjacent close different equal equivalent famous native next open part present prior similar"
)
# Verbs of relation, which endings cannot tell from plural nouns.
VERBS = _words(
    "accept admire affect appear apply belong border carry cause come command compete connect consist "
    "contain cost cover cross depend depict derive describe eat employ flow follow govern hold imply "
    "include inhibit interact involve know lead lie like live love make manage mention occur offer operate "
    "orbit originate own participate play precede prevent produce provide publish refer replace represent "
    "require run sell serve speak succeed supply support teach treat use weigh write"
)
# Most words in -ing can be nouns, as in `rating`. These are only ever said of the subject.
PRESENT_OF = {
    **{f"{verb}ing": f"{verb}s" for verb in ("border", "contain", "depict", "represent")},
    **{f"{verb[:-1]}ing": f"{verb}s" for verb in ("feature", "include", "involve", "require")},
}
# As a name's last word, these give the unit of a number.
UNITS = {
    **{word: word for word in _words("m g lb oz cm kg mg km mm ml kw mw mph kph feet inches percent")},
    **{
        form: f"{word}s"
        for word in _words("metre meter kilometre kilometer centimetre mile gram kilogram litre tonne")
        for form in (word, f"{word}s")
    },
    **{word: word for word in _words("seconds minutes hours days years dollars euros")},
    **{code: code.upper() for code in ("usd", "eur", "gbp")},
    "ft": "feet",
}

_SINGULAR_IN_S = _words("atlas bias canvas chaos christmas cosmos gas lens news thermos was")
_PLURALS = _words("children people men women feet teeth mice geese")  # that have no ending to show it


@cache
def _inflector() -> "inflect.engine":
    from unittest.mock import patch

    # To check its arguments' types, it would compile its own source many times over, which takes seconds.
    with patch("typeguard.typechecked", lambda function: function):
        import inflect

    return inflect.engine()


@lru_cache(maxsize=1 << 12)
def plural_of(noun: str) -> str:
    return str(_inflector().plural_noun(noun))


@lru_cache(maxsize=1 << 12)
def singular_of(noun: str) -> str:
    if noun.endswith("s") and not noun.endswith("es"):
        return noun[:-1]
    return str(_inflector().singular_noun(noun) or noun)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    word = (
        re.sub(r"(?<=\w{3})(\w)\1(?=ed$|ing$)", r"\1", word)
        if re.search(r"(?:ell|[gmnprt]{2})(?:ed|ing)$", word)
        else word
    )
    return re.sub(r"(?<=\w{3})(ations?|ions?|ing|ies|ed|es|[eo]rs?|[esy])$", "", _ORDINALS.get(word, word))


def is_participle(word: str) -> bool:
    return word in _IRREGULAR_PARTICIPLES or (word.endswith("ed") and word not in _NOT_PARTICIPLES)


def is_adjective(word: str) -> bool:
    return word in ADJECTIVES or word.endswith(("able", "ible", "ous", "ful"))


def is_plural(noun: str) -> bool:
    regular = noun.endswith("s") and not noun.endswith(
        ("ss", "us", "is", "ics", "series", "species", "alias", "bps", "fps")
    )
    return (regular and noun not in _SINGULAR_IN_S) or noun in _PLURALS


def after_one(words: Sequence[str]) -> list[str]:
    """Make singular the first plural in the noun phrase that these words begin."""
    for place, word in enumerate(words):
        if not word.isalpha() or word in PREPOSITIONS or word in AUXILIARIES or word in ("and", "or"):
            break
        if word in UNITS and not is_plural(word):  # `in 1 mg doses`
            break
        following = words[place + 1] if place + 1 < len(words) else ""
        # `sports teams`.
        if is_plural(word) and word.islower() and len(word) > 2 and not _is_counted(following):
            return [*words[:place], singular_of(word), *words[place + 1 :]]
    return list(words)


def _is_counted(word: str) -> bool:
    return is_plural(word) and word not in AUXILIARIES and word not in PREPOSITIONS


def with_s(word: str) -> str:
    """A verb's third person."""
    if irregular := {"have": "has", "do": "does", "go": "goes"}.get(word):
        return irregular
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh")) else f"{word}s"


def without_s(verb: str) -> str:
    """The form of a verb that goes with a plural subject."""
    if irregular := {"is": "are", "was": "were", "has": "have", "does": "do"}.get(verb):
        return irregular
    if verb.endswith("ies") and len(verb) > len("lies"):
        return f"{verb.removesuffix('ies')}y"
    return re.sub(r"(?:(?<=ss|ch|sh)es|(?<=x)es|(?<!s)s)$", "", verb)
