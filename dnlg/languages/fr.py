"""French: articles, elision, contractions, the words before a country, and the singular after one."""

import re
import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from dnlg.languages.inflection import DEFINITE, INDEFINITE, OWNER, PRONOUN, VERB, Lexeme, Row, rows_of
from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language

_BEFORE_VOWEL = {"ce": "cet", "sa": "son", "beau": "bel", "nouveau": "nouvel", "la": "l'"}
_BEFORE_VOWEL |= {word: f"{word[:-1]}'" for word in ("de", "le", "que", "ne", "se")}
_MUTE_H = "abi|alei|alog|arm|eb|eli|era|erb|eure|ex|i[psv]|omm|onn|op|or[ailmot]|osp|ote|uil|uitr|um|y"
_VOWEL = re.compile(f"(?!onze|ouate)[aeiouœæ]|h(?:{_MUTE_H})")
_NEGATORS = frozenset({"pas", "non", "sans", "ni", "aucun", "aucune", "jamais", "ne", "n'", "n’"})
_MASCULINE_COUNTRIES = ("belize", "cambodge", "mexique", "mozambique", "royaume", "suriname", "zimbabwe")
_LIKE_TOWNS = re.compile(
    "bahreïn|chypre|cuba|djibouti|madagascar|malte|maurice|monaco|oman|saint|singapour|taïwan"
)
_INVARIABLE = re.compile(
    r".*(?:ois|ais|ss|[iu]x|cours)|dans|sans|sous|vers|plus|[dlsc]es|puis|très|temps|après"
    r"|[pbct]as|bras|gras|repas|matelas|compas|atlas|ananas|[dnv]?os|gros|repos|propos|héros|\w*bus|corps|poids|pays"
)


@dataclass(frozen=True)
class French(Language):
    negators: frozenset[str] = field(default=_NEGATORS, repr=False)

    codes: ClassVar[dict[str, str]] = Language.codes | {"oui": YES, "vrai": YES, "non": NO, "faux": NO}
    code_words: ClassVar[Mapping[str, str]] = {YES: "oui", NO: "non", ANY: "indifférent", UNKNOWN: "inconnu"}
    clitics: ClassVar[str] = r"(?i:\b(?:[cdjlmnst]|\w*qu)['’])"
    where: ClassVar[str] = " avec"
    no_value: ClassVar[frozenset[str]] = Language.no_value | {"inconnu", "inconnue", "n/d", "n.d", "néant"}
    titles: ClassVar[frozenset[str]] = Language.titles | {"nom", "titre"}
    spaced: ClassVar[str] = ":"
    never_last: ClassVar[frozenset[str]] = frozenset({"mme", "réf", "st", "ste"})
    abbreviations: ClassVar[frozenset[str]] = never_last | {"env"}
    impersonal: ClassVar[tuple[str, ...]] = tuple(
        f"il {word}" for word in ("y", "en", "faut", "reste", "suffit")
    )
    head_first: ClassVar[bool] = True
    contracts_names: ClassVar[bool] = True
    contractions: ClassVar[Mapping[tuple[str, str], str]] = {
        ("à", "le"): "au",
        ("à", "les"): "aux",
        ("de", "le"): "du",
        ("de", "les"): "des",
    }
    rows: ClassVar[tuple[Row, ...]] = (
        *rows_of("le", DEFINITE, "le la les les"),
        *rows_of("ce", DEFINITE, "ce cette ces ces"),
        *rows_of("un", INDEFINITE, "un une des des"),
        *rows_of("son", DEFINITE, "son sa ses ses"),
        *rows_of("beau", "", "beau belle beaux belles"),
        *rows_of("nouveau", "", "nouveau nouvelle nouveaux nouvelles"),
        *rows_of("il", PRONOUN, "il elle ils elles"),
        *(row for one in ("son", "sa") for row in rows_of("son", OWNER, f"{one} {one} leur leur")),
        *rows_of("est", VERB, "est est sont sont"),
        *rows_of("a", VERB, "a a ont ont"),
    )
    adjectives: ClassVar[tuple[tuple[str, str, str], ...]] = (
        ("marron|orange", "", "- - - -"),
        (r"\w+é", "", "- e s es"),
        (r"\w*(?:pl|cr|qui|désu)et", "et", "et ète ets ètes"),
        (r"\w+et", "", "- te s tes"),
        (r"\w+el", "", "- le s les"),
        (r"\w+[eo]n", "", "- ne s nes"),
        (r"\w+er", "er", "er ère ers ères"),
        (r"\w+if", "f", "f ve fs ves"),
        (r"(?!vieux)\w+eux", "x", "x se x ses"),
        (r"\w+e", "", "- - s s"),
    )

    def stems(self, adjective: str) -> Sequence[str]:
        """Only a participle's ending shows that a word is no noun."""
        return re.findall(r"^(\w+é)e?s?$", adjective)

    def country(self, name: str) -> Lexeme:
        head = re.split("[ -]", name)[0]
        if _LIKE_TOWNS.match(name):
            return Lexeme(prepositions=(("en", "à"),))
        if head.endswith("s") and head not in ("honduras", "laos"):
            gender = "feminine-plural" if head.endswith("es") else "masculine-plural"
            return Lexeme(gender, prepositions=(("en", "à"),), definite=True)
        is_feminine = head.endswith("e") and head not in _MASCULINE_COUNTRIES
        if is_feminine or _starts_with_vowel(name):
            bare = ("en", ""), ("de", "")
            return Lexeme(
                "feminine" if is_feminine else "masculine",
                articles=bare,
                prepositions=(("à", "en"),),
                definite=True,
            )
        return Lexeme("masculine", prepositions=(("en", "à"),), definite=True)

    def unelided(self, word: str) -> str:
        return {"d": "de", "qu": "que"}.get(word[:-1].lower(), word) if word[-1] in "'’" else word

    def before(self, word: str, following: str) -> str:
        return _BEFORE_VOWEL.get(word, word) if _starts_with_vowel(following) else word

    def adapts(self, word: str) -> bool:
        return word in _BEFORE_VOWEL

    def sound(self, following: str) -> Hashable:
        return _starts_with_vowel(following), following.startswith("Le "), following.startswith("Les ")

    def settles_sound(self, start: str) -> bool:
        return start != "Le" and start[0] not in "hHoO"

    def after_one(self, words: Sequence[str]) -> list[str]:
        single = list(words)
        for place, word in enumerate(words[:2]):  # a noun and its adjective
            if not word.endswith(("s", "eaux")) or (
                _INVARIABLE.fullmatch(word) and not word.endswith("eaux")
            ):
                break
            single[place] = word[:-1]
        return single

    def day(self, number: int) -> str:
        return "1er" if number == 1 else str(number)


def _starts_with_vowel(text: str) -> bool:
    letters = unicodedata.normalize("NFD", text[:6].lower())
    return bool(_VOWEL.match("".join(letter for letter in letters if not unicodedata.combining(letter))))
