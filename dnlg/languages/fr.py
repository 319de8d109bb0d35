"""French: elision, negation, and the singular after one."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language

_ELIDED = {"de": "d'", "le": "l'", "la": "l'", "que": "qu'", "ne": "n'", "se": "s'"}
_FEMININE = {"le": "la", "un": "une", "ce": "cette", "du": "de la", "au": "à la"}
_MASCULINE = {feminine: masculine for masculine, feminine in _FEMININE.items()}
_PLURAL = ("aux", "ces", "des", "les", "ses")
_ADAPTING = frozenset((*_ELIDED, *_FEMININE, *_MASCULINE, *_PLURAL, "à", "cet", "bel"))
_CODES = {YES: "oui", NO: "non", ANY: "indifférent", UNKNOWN: "inconnu"}
_INVARIABLE = re.compile(
    r".*(?:ois|ais|ss|[iu]x|cours)|dans|sans|sous|vers|plus|[dlsc]es|puis|très|temps|après"
    r"|[pbct]as|bras|gras|repas|matelas|compas|atlas|ananas|[dnv]?os|gros|repos|propos|héros|\w*bus|corps|poids|pays"
)


@dataclass(frozen=True)
class French(Language):
    codes: ClassVar[dict[str, str]] = Language.codes | {"oui": YES, "vrai": YES, "non": NO, "faux": NO}
    clitics: ClassVar[str] = r"(?i:\b(?:[cdjlmnst]|\w*qu)['’])"
    last_item: ClassVar[str] = " et "
    last_choice: ClassVar[str] = " ou "
    where: ClassVar[str] = " avec"
    negators: ClassVar[frozenset[str]] = frozenset(
        {"pas", "non", "sans", "ni", "aucun", "aucune", "jamais", "ne", "n'", "n’"}
    )
    no_value: ClassVar[frozenset[str]] = Language.no_value | {"inconnu", "inconnue", "n/d", "n.d", "néant"}
    titles: ClassVar[frozenset[str]] = Language.titles | {"nom", "titre"}
    spaced: ClassVar[str] = ":"
    singular_from: ClassVar[int] = 40
    never_last: ClassVar[frozenset[str]] = frozenset({"mme", "réf", "st", "ste"})
    abbreviations: ClassVar[frozenset[str]] = never_last | {"env"}

    def unelided(self, word: str) -> str:
        return {"d": "de", "qu": "que"}.get(word[:-1], word) if word[-1] in "'’" else word

    def before(self, word: str, following: str) -> str:
        return _ELIDED.get(word, word) if _starts_with_vowel(following) else word

    def clashes(self, word: str, following: str) -> bool:
        if word[-1] in "'’" or word in ("cet", "bel"):
            return not (_starts_with_vowel(following) or following[0] in "hH")
        if following.startswith(("Le ", "Les ")):  # `à Le Havre`; a value cannot be contracted
            return word in ("à", "de")
        if following == "1":
            return word in _PLURAL
        return word in ("du", "au", "ce") and _starts_with_vowel(following)

    def adapts(self, word: str) -> bool:
        return word in _ADAPTING or word[-1] in "'’"

    def sound(self, following: str) -> Hashable:
        named = following.startswith(("Le ", "Les "))
        return _starts_with_vowel(following), following[0] in "hH", named, following == "1"

    def settles_sound(self, start: str) -> bool:
        return start != "Le"

    def gender_of(self, article: str) -> str:
        return "m" if article in _FEMININE else "f" if article in _MASCULINE else ""

    def in_gender(self, article: str, gender: str) -> str:
        return {"m": _MASCULINE, "f": _FEMININE}.get(gender, {}).get(article, article)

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

    def code_word(self, code: str) -> str:
        return _CODES.get(code, code)


def _starts_with_vowel(text: str) -> bool:
    return unicodedata.normalize("NFD", text[:1]).lower()[:1] in tuple("aeiouœæ")
