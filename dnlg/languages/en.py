"""English: articles, pronouns, negation and agreement."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

from dnlg.languages import en_attributes, en_phrases, en_relations
from dnlg.languages.compounds import split_compound
from dnlg.languages.en_words import (
    ADVERBS,
    ANAPHORS,
    AUXILIARIES,
    DETERMINERS,
    MASS_NOUNS,
    PREPOSITIONS,
    UNITS,
    VERBS,
    after_one,
    is_participle,
    is_plural,
    plural_of,
    singular_of,
    stem,
    with_s,
    without_s,
)
from dnlg.languages.neutral import ONE, OTHER, Language
from dnlg.languages.numerals import NTH, WORDS, EnglishNumerals
from dnlg.languages.relations import DATE, PERSON, PLURAL, SINGULAR, THING, YEAR, Relation, Wordings

_NUMERALS = EnglishNumerals()
_SINGULAR_VERBS = {"are": "is", "were": "was", "have": "has", "come": "comes"}
_SILENT_H = re.compile(r"hour|heir|hono|honest")
_CONSONANT_SOUND = re.compile(
    r"eu|ewe|once|one\b|oax|ouija|u[fk]|ubi|uga|u[rst][aeiou]|uni(?![mn]|de)|unanim"
)
_PLAIN_START = re.compile(r"(?!(?i:u|h[eo]|e[uw]|o[anu]|sr))[A-Za-z][a-z]|[02-9].|1[02-79]")
# A country's name takes `the` if it is plural, or has a common noun for its head.
_WITH_ARTICLE = re.compile(
    r"^united |^u\.?(?:s\.?(?:a\.?|sr)?|k\.?)$|(?:lands|ines|republic|union|territor\w+)$"
    r"|^(?:bahamas|maldives|seychelles|comoros|gambia|uae|isle of man)$"
)
_SAID_AS_A_WORD = re.compile(r"(?!led|sos|mot|mas|rec)[fhlmnrs][aeiou][^aeiouvqh]")  # `RAW`, but not `SUV`
_VOWEL_LETTERS = "aefhilmnorsx"  # those whose names start with a vowel
_GENDERS = {"male": "he", "man": "he", "m": "he", "female": "she", "woman": "she", "f": "she"}
_CAN_PRECEDE_BY = ("run", "runs", "lives", "flows", "lies")
_CONTINUERS = frozenset("aka etc etc. which who whose where when but then later also including such".split())  # noqa: SIM905
_NEGATORS = frozenset(
    {"no", "not", "n't", "n’t", "non", "none", "never", "nor", "neither", "cannot", "without", "dont"}
)
_ROOT = 4  # letters that a country's adjective shares with it: `Italian`
_MOST_INITIALS = 3  # more capitals than these are usually read as a word: `NATO`
_PASTS = {"is": "was", "are": "were", "has": "had", "have": "had"}


@dataclass(frozen=True)
class English(Language):
    negators: frozenset[str] = field(default=_NEGATORS, repr=False)
    determiners: frozenset[str] = field(default=DETERMINERS, repr=False)
    auxiliaries: frozenset[str] = field(default=AUXILIARIES, repr=False)
    prepositions: frozenset[str] = field(default=PREPOSITIONS, repr=False)

    inflects: ClassVar[bool] = False
    clitics: ClassVar[str] = r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ll|ve|d|m)\b"
    endings: ClassVar[tuple[str, ...]] = ("s", "es", "ly")
    where: ClassVar[str] = " where"
    never_last: ClassVar[frozenset[str]] = frozenset({"approx", "dr", "mr", "mrs", "vs"})
    abbreviations: ClassVar[frozenset[str]] = never_last | {"inc", "jr", "ltd", "mt", "st"}
    small_numbers: ClassVar[tuple[str, ...]] = tuple(str(_NUMERALS.write(WORDS, n)) for n in range(21))

    no_value: ClassVar[frozenset[str]] = Language.no_value | {
        *("unknown", "not known", "not available", "not applicable", "not specified", "unspecified"),
        *("none yet", "none known", "nil", "tbd", "tba", "tbc"),
    }
    titles: ClassVar[frozenset[str]] = Language.titles | {"title"}

    article: ClassVar[str] = "the"
    indefinite: ClassVar[str] = "a"
    articles: ClassVar[frozenset[str]] = frozenset({"a", "an", "the"})
    singulars: ClassVar[Mapping[str, str]] = {"these": "this", "they": "it", "them": "it", "their": "its"}
    futures: ClassVar[frozenset[str]] = frozenset({"will", "shall", "'ll"})
    kind: ClassVar[str] = "kind"
    none: ClassVar[str] = "no"
    plural_pattern: ClassVar[str] = r"^[a-z -]*[a-z][a-hj-rtv-z]s$"
    classing: ClassVar[frozenset[str]] = frozenset({"as", "be", "been", "being", "became", "become"})
    agent: ClassVar[str] = "by"
    genitive: ClassVar[str] = "'s"
    have: ClassVar[frozenset[str]] = frozenset({"has", "have", "had"})
    demonstratives: ClassVar[frozenset[str]] = frozenset({"this", "our", "my"})
    relational: ClassVar[frozenset[str]] = frozenset({"of", "to"})
    units: ClassVar[frozenset[str]] = frozenset(UNITS)
    possessives: ClassVar[Mapping[str, str]] = {"it": "its", "he": "his", "she": "her", "they": "their"}
    objects: ClassVar[Mapping[str, str]] = {"it": "it", "he": "him", "she": "her", "they": "them"}
    animacy: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("he", "she", "who", "whom"), PERSON),
        **dict.fromkeys(("it", "which", "where"), THING),
    }
    relatives: ClassVar[Mapping[str, str]] = {PERSON: "who", THING: "which"}
    thing_pronoun: ClassVar[str] = "it"
    pointer: ClassVar[str] = "this"
    plural_pronoun: ClassVar[str] = "they"
    anaphors: ClassVar[frozenset[str]] = ANAPHORS

    def category(self, number: str) -> str:
        return ONE if number in ("1", "one") else OTHER

    def base_form(self, word: str) -> str:
        return "a" if word == "an" else word

    def before(self, word: str, following: str) -> str:
        return "an" if word == "a" and _starts_with_vowel(following) else word

    def adapts(self, word: str) -> bool:
        return word == "a"

    def sound(self, following: str) -> Hashable:
        return _starts_with_vowel(following)

    def settles_sound(self, start: str) -> bool:
        return bool(_PLAIN_START.fullmatch(start))

    def after_one(self, words: Sequence[str]) -> list[str]:
        single = after_one(words)
        for place, (word, following) in enumerate(pairwise(words)):
            if single[place] != word:
                # Then it was a verb, as in `version 1 adds a port`, unless it is as in `1 hour a day`.
                if following in DETERMINERS and word not in UNITS and word != "times":
                    return list(words)
                single[place + 1] = _SINGULAR_VERBS.get(following, following)
                break
        return single

    def before_one(self, words: Sequence[str]) -> list[str]:
        there = tuple(words[-2:-1]) == ("there",)
        return [*words[:-1], _SINGULAR_VERBS.get(words[-1], words[-1])] if there else list(words)

    def day(self, number: int) -> str:
        return str(_NUMERALS.write(NTH, number))

    def stated_pronoun(self, words: Sequence[str], value: str) -> str:
        return _GENDERS.get(value.lower(), "") if {"gender", "sex"}.intersection(words) else ""

    def number(self, verb: str, tag: str) -> str:
        if verb in ("are", "were", "have") or tag in ("VBP", "VB"):
            return PLURAL
        return SINGULAR if verb in ("is", "was", "has") or tag == "VBZ" else ""

    def in_plural(self, verb: str) -> str:
        return without_s(verb)

    def in_singular(self, verb: str, tag: str) -> tuple[str, str]:
        if tag in ("VBP", "VB"):
            return _SINGULAR_VERBS.get(verb) or with_s(verb), "VBZ"
        return "was" if verb == "were" else verb, tag

    def is_singular_verb(self, tag: str) -> bool:
        return tag == "VBZ"

    def counted(self, noun: str, is_one: bool) -> str:
        head, of, rest = noun.partition(" of ")
        before, _, last = head.rpartition(" ")
        if is_plural(last) != is_one or not (last.isalpha() and last.islower()):
            return noun
        return f"{before} {singular_of(last) if is_one else plural_of(last)}{of}{rest}".lstrip()

    def is_proper(self, word: str) -> bool:
        """A country, or an adjective that is made from one's name."""
        lower = word.lower()
        is_adjective = lower.endswith(("an", "ish", "ese")) and any(
            country[:_ROOT] == lower[:_ROOT] for country in self.countries
        )
        return (
            is_adjective or lower in ("french", "dutch", "greek", "swiss", "thai") or self.is_country(lower)
        )

    def is_adverb(self, word: str) -> bool:
        return word in ADVERBS or word.endswith("ly")

    def genitive_after(self, name: str, ending: str) -> str:
        """`Acme Tools'`, `Moss's`, and `Levi's` with no more."""
        lower = name.lower()
        if lower.endswith(("'s", "’s", "s'", "s’")):
            return ""
        return ending[0] if lower.endswith("s") and not lower.endswith(("ss", "us", "is")) else ending

    def takes_article(self, country: str) -> bool:
        return bool(_WITH_ARTICLE.search(country))

    def in_past(self, verb: str) -> str:
        return _PASTS.get(verb, verb)

    def looks_plural(self, name: str) -> bool:
        words = re.split(r" of | in | with | for | by |,| \(| - ", name.lower())[0].split()
        is_coded = len(words) > 1 and re.search(r"\d[a-z]|[a-z]\d", words[-1])  # `sunglasses s1018`
        return any(map(is_plural, words[: -1 if is_coded else None][-1:]))

    def is_slip(self, word: str, following: str) -> bool:
        return following == "by" and without_s(word) in VERBS and word not in _CAN_PRECEDE_BY  # `is lead by`

    def is_inflected(self, word: str) -> bool:
        return is_participle(word)

    def stem(self, word: str) -> str:
        return stem(word)

    def before_time(self, word: str, form: str) -> str:
        return {("in", DATE): "on", ("on", YEAR): "in"}.get((word, form), word)

    def classifies(self, words: Sequence[str]) -> bool:
        return en_attributes.classifies(list(words))

    def tells(self, words: Sequence[str]) -> str:
        return super().tells(words) or en_attributes.topic_of(list(words))

    def is_place(self, words: Sequence[str]) -> bool:
        return en_attributes.is_place(list(words))

    def is_verbal(self, words: Sequence[str]) -> bool:
        return is_participle(words[0]) and words[-1] != self.agent

    def enumerates(self, words: Sequence[str]) -> bool:
        return self.looks_plural(" ".join(words)) or " ".join(words) in en_attributes.SEVERAL_AT_ONCE

    def sort_of(self, value: str, roles: Collection[str]) -> str:
        return en_phrases.sort_of(value, roles)

    def head_of(self, value: str) -> str:
        return en_phrases.head_of(value)

    def looks_like_role(self, noun: str) -> bool:
        return en_phrases.looks_like_role(noun)

    def with_inner_articles(self, value: str) -> str:
        """A category's name leaves out the article that a sentence needs: `room in hotel`."""
        found = re.fullmatch(r"(.+ (?:in|on|inside) )([a-z][a-z ]*)", value)
        if (
            not found
            or found[2].split()[0] in DETERMINERS
            or is_plural(last := found[2].split()[-1])
            or last in MASS_NOUNS
        ):
            return value
        return f"{found[1]}{self.before(self.indefinite, found[2])} {found[2]}"

    def continues(self, item: str) -> bool:
        first = item.partition(" ")[0]
        is_link = first in PREPOSITIONS or first in _CONTINUERS or (first.islower() and first.endswith("ly"))
        return (is_link and (first != item or first in _CONTINUERS)) or en_phrases.opens_with_verb(item)

    def is_coined(self, word: str, following: str) -> bool:
        return word.endswith("ed") and following == "as"

    def is_misspelled(self, word: str) -> bool:
        """Only a verb is judged, since a trade has nouns that no word list does."""
        return (
            word.islower()
            and word.isalpha()
            and word.endswith("ed")
            and len(split_compound(word, self.code)) > 1
        )

    @property
    def countries(self) -> frozenset[str]:
        return _with_other_names(super().countries)

    def is_copula(self, word: str) -> bool:
        return word in ("is", "are", "was", "were")

    def shows_possession(self, word: str) -> bool:
        return word in self.have or word == "with"

    def wordings(self, relation: Relation, words: Sequence[str]) -> Wordings:
        return en_relations.wordings(relation, words)


@lru_cache(maxsize=1)
def _with_other_names(countries: frozenset[str]) -> frozenset[str]:
    initials = ("us", "u.s.", "usa", "u.s.a.", "uk", "u.k.", "ussr", "uae")
    return countries | {*initials, "england", "scotland", "wales", "czech republic"}


@lru_cache(maxsize=1 << 16)
def _starts_with_vowel(text: str) -> bool:
    """Whether the text, read aloud, starts with a vowel."""
    found = re.search(r"\d[\d,]*|[^\W\d_]+", unicodedata.normalize("NFKD", text))
    if not found:
        return False
    word = found.group()
    if word[0].isdigit():
        digits = word.replace(",", "")  # `an 11`, `an 18,000`, and in a year `an 1850`
        return digits[0] == "8" or (digits[:2] in ("11", "18") and (len(digits) % 3 == 2 or len(word) == 4))
    lower = word.lower()
    if len(word) == 1 or _is_spelled_out(word):
        return lower[0] in _VOWEL_LETTERS
    return bool(_SILENT_H.match(lower)) or (lower[0] in "aeiou" and not _CONSONANT_SOUND.match(lower))


def _is_spelled_out(word: str) -> bool:
    """Initials are read letter by letter: short capitals, or a start that no English word has."""
    lower = word.lower()
    unsayable = re.match(r"[fhlmnrx][bcdfgjkmnpqstvwxz]|[hlmnrx][lr]|s[bdfgjsvxz]|sr[^i]|usb", lower)
    return (word.isupper() and len(word) <= _MOST_INITIALS and not _SAID_AS_A_WORD.fullmatch(lower)) or (
        bool(unsayable) and not lower.startswith("mc")
    )
