"""Czech: yes and no, and the vowel that a preposition takes. Its endings are all learned."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language

_CLUSTER = "[sšzž][^aáeéěiíoóuúůyý]"
_VOCALISED = {"v": f"[vf]|{_CLUSTER}", "s": "[sšzž]", "z": "[sšzž]", "k": f"[kg]|{_CLUSTER}"}


@dataclass(frozen=True)
class Czech(Language):
    codes: ClassVar[dict[str, str]] = Language.codes | {"ano": YES, "ne": NO}
    code_words: ClassVar[Mapping[str, str]] = {YES: "ano", NO: "ne", ANY: "nezáleží", UNKNOWN: "neznámé"}
    titles: ClassVar[frozenset[str]] = Language.titles | {"název", "nazev", "jméno", "jmeno"}
    no_value: ClassVar[frozenset[str]] = Language.no_value | {"neznámé", "neuvedeno"}
    contractions: ClassVar[Mapping[tuple[str, str], str]] = {
        (word, verb): stem + verb
        for word, stem in (("aby", "a"), ("když", "kdy"))
        for verb in ("bych", "byste", "bychom")
    }

    def base_form(self, word: str) -> str:
        return word[0] if word in ("ve", "ze", "ke") else word  # `se` is also a pronoun

    def before(self, word: str, following: str) -> str:
        return f"{word}e" if word in _VOCALISED and re.match(_VOCALISED[word], following.lower()) else word

    def adapts(self, word: str) -> bool:
        return word in _VOCALISED

    def sound(self, following: str) -> Hashable:
        return tuple(self.before(word, following) for word in _VOCALISED)
