"""Spanish: articles, contractions, and `e` for `y`."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from dnlg.languages.inflection import DEFINITE, INDEFINITE, PRONOUN, VERB, Row, rows_of
from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language

_NEGATORS = frozenset({"no", "ni", "sin", "nunca", "ningún", "ninguna"})
_BEFORE = {"y": ("e", "h?[ií](?![aeo])"), "o": ("u", "h?[oó]")}  # where the next word has their sound
# Feminine nouns that start with a stressed `a`, and so take `el` and `un`.
_STRESSED = re.compile(r"h?á|(?:agua|ala|alma|alga|ancla|arca|arma|arpa|asa|aula|ave|haba|hacha|haya)\b")


@dataclass(frozen=True)
class Spanish(Language):
    negators: frozenset[str] = field(default=_NEGATORS, repr=False)

    codes: ClassVar[dict[str, str]] = Language.codes | {"sí": YES, "verdadero": YES, "falso": NO}
    code_words: ClassVar[Mapping[str, str]] = {
        YES: "sí",
        NO: "no",
        ANY: "indiferente",
        UNKNOWN: "desconocido",
    }
    titles: ClassVar[frozenset[str]] = Language.titles | {"nombre", "título", "titulo"}
    no_value: ClassVar[frozenset[str]] = Language.no_value | {"desconocido", "desconocida", "n/d", "s/d"}
    never_last: ClassVar[frozenset[str]] = frozenset({"aprox", "dr", "dra", "sr", "sra"})
    abbreviations: ClassVar[frozenset[str]] = never_last
    head_first: ClassVar[bool] = True
    contractions: ClassVar[Mapping[tuple[str, str], str]] = {("a", "el"): "al", ("de", "el"): "del"}
    rows: ClassVar[tuple[Row, ...]] = (
        *rows_of("el", DEFINITE, "el la los las"),
        *rows_of("este", DEFINITE, "este esta estos estas"),
        *rows_of("su", DEFINITE, "su su sus sus"),
        *rows_of("un", INDEFINITE, "un una unos unas"),
        *rows_of("él", PRONOUN, "él ella ellos ellas"),
        *rows_of("lo", PRONOUN, "lo la los las"),
        *rows_of("es", VERB, "es es son son"),
    )
    adjectives: ClassVar[tuple[tuple[str, str, str], ...]] = (
        (r"\w+o", "o", "o a os as"),
        (r"\w+[ae]", "", "- - s s"),
        (r"\w+(?:[aiu]l|ar|ior|color)", "", "- - es es"),
        ("marrón", "ón", "ón ón ones ones"),
        (r"(?!cortés)\w+és", "és", "és esa eses esas"),
    )

    def stems(self, adjective: str) -> Sequence[str]:
        """Only a participle's ending shows that a word is no noun."""
        return [f"{stem}o" for stem in re.findall(r"^(\w+[aií]d)[oa]s?$", adjective)]

    def base_form(self, word: str) -> str:
        return {"e": "y", "u": "o"}.get(word, word)

    def before(self, word: str, following: str) -> str:
        if word in ("la", "una") and _STRESSED.match(following.lower()):
            return "el" if word == "la" else "un"
        return _BEFORE[word][0] if word in _BEFORE and re.match(_BEFORE[word][1], following.lower()) else word

    def adapts(self, word: str) -> bool:
        return word in ("la", "una", *_BEFORE)

    def sound(self, following: str) -> Hashable:
        return tuple(self.before(word, following) for word in ("la", *_BEFORE))

    def settles_sound(self, start: str) -> bool:
        return start[0].lower() not in "ah"
