"""German: articles, pronouns, contractions, and the three declensions of an adjective."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from dnlg.languages.inflection import (
    DEFINITE,
    GENDERS,
    INDEFINITE,
    OWNER,
    PRONOUN,
    VERB,
    Lexeme,
    Row,
    rows_of,
)
from dnlg.languages.neutral import ANY, NO, UNKNOWN, YES, Language
from dnlg.languages.relations import Relation, Wordings

_LIKE_DER = "Nom: er e es e; Acc: en e es e; Dat: em er em en; Gen: es er es er"
_LIKE_EIN = "Nom: - e - {}; Acc: en e - {}; Dat: em er em {}; Gen: es er es {}"
_OBLIQUE = "Dat: en en en en; Gen: en en en en"
_ADJECTIVE = {
    "": "Nom: er e es e; Acc: en e es e; Dat: em er em en; Gen: en er en er",
    DEFINITE: f"Nom: e e e en; Acc: en e e en; {_OBLIQUE}",
    INDEFINITE: f"Nom: er e es en; Acc: en e es en; {_OBLIQUE}",
}
_ENDINGS = ("e", "en", "em", "er", "es")
_NEGATORS = frozenset({"nicht", "nie", "ohne", "weder", "kein", *(f"kein{end}" for end in _ENDINGS)})
# The countries that take an article, by gender.
_COUNTRIES = {
    "masculine": "irak|iran|jemen|kosovo|libanon|niger|oman|senegal|sudan|tschad",
    "feminine": "schweiz|ukraine|.*(?:ei|republik|küste)",
    "masculine-plural": "usa|niederlande|philippinen|malediven|seychellen|bahamas|.*inseln",
}


@dataclass(frozen=True)
class German(Language):
    negators: frozenset[str] = field(default=_NEGATORS, repr=False)

    codes: ClassVar[dict[str, str]] = Language.codes | {"ja": YES, "wahr": YES, "nein": NO, "falsch": NO}
    code_words: ClassVar[Mapping[str, str]] = {YES: "ja", NO: "nein", ANY: "egal", UNKNOWN: "unbekannt"}
    titles: ClassVar[frozenset[str]] = Language.titles | {"titel"}
    no_value: ClassVar[frozenset[str]] = Language.no_value | {"unbekannt", "k.a", "k. a", "keine angabe"}
    never_last: ClassVar[frozenset[str]] = frozenset({"bzw", "ca", "dr", "inkl", "nr", "st", "zzgl"})
    abbreviations: ClassVar[frozenset[str]] = never_last
    capital_nouns: ClassVar[bool] = True
    declines_by_determiner: ClassVar[bool] = True
    compounding: ClassVar[bool] = True
    contractions: ClassVar[Mapping[tuple[str, str], str]] = {
        **{(word, "dem"): f"{word.removesuffix('n')}m" for word in ("an", "bei", "in", "von", "zu")},
        **{(word, "das"): f"{word}s" for word in ("an", "in")},
        ("zu", "der"): "zur",
    }
    rows: ClassVar[tuple[Row, ...]] = (
        *rows_of(
            "der", DEFINITE, "Nom: er ie as ie; Acc: en ie as ie; Dat: em er em en; Gen: es er es er", "d"
        ),
        *(row for stem in ("dies", "jed", "welch") for row in rows_of(stem, DEFINITE, _LIKE_DER, stem)),
        *rows_of("ein", INDEFINITE, _LIKE_EIN.format(*"____"), "ein"),
        *(
            row
            for stem in ("kein", "unser")
            for row in rows_of(stem, INDEFINITE, _LIKE_EIN.format("e", "e", "en", "er"), stem)
        ),
        *rows_of("er", PRONOUN, "Nom: er sie es sie; Acc: ihn sie es sie; Dat: ihm ihr ihm ihnen"),
        *rows_of("dessen", OWNER, "Nom: dessen deren dessen deren"),
        *(
            row
            for end in ("", *_ENDINGS)
            for row in rows_of(f"sein{end}", OWNER, f"Nom: sein{end} ihr{end} sein{end} ihr{end}")
        ),
        *(
            row
            for one, more in (("ist", "sind"), ("hat", "haben"), ("wird", "werden"), ("kann", "können"))
            for row in rows_of(one, VERB, f"Nom: {one} {one} {one} {more}")
        ),
    )

    def adjective_rows(self, stem: str) -> Sequence[Row]:
        if not re.fullmatch(r"[^\W\d]+(?:-[^\W\d]+)*", stem):
            return ()
        if stem.endswith(("a", "o", "i")) and not stem.endswith("ei"):  # `lila`, `prima`
            return [Row(stem, row.kind, row.case, (stem,) * len(GENDERS)) for row in self.adjective_rows("x")]
        stem = re.sub(r"(?<=[^aeiou])e(?=l$)|(?<=[ae]u)e(?=r$)|(?<=^ho)c(?=h$)|e$", "", stem)
        return [row for after, table in _ADJECTIVE.items() for row in rows_of(stem, after, table, stem)]

    def stems(self, adjective: str) -> Sequence[str]:
        # With an `e`, so that no stem loses a letter twice.
        return [f"{adjective.removesuffix(end)}e" for end in _ENDINGS if adjective.endswith(end)]

    def country(self, name: str) -> Lexeme:
        genders = (gender for gender, names in _COUNTRIES.items() if re.fullmatch(names, name))
        return Lexeme(gender, definite=True) if (gender := next(genders, "")) else Lexeme()

    def wordings(self, relation: Relation, words: Sequence[str]) -> Wordings:
        return super().wordings(relation, [words[0][0].upper() + words[0][1:], *words[1:]])
