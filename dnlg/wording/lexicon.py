"""Reads an entry of a wording file's `lexicon`: the gender and forms of a value."""

from collections.abc import Mapping

from dnlg.formats.records.columns import suggestion
from dnlg.languages.inflection import (
    CASES,
    CITATION,
    DEFINITE,
    GENDERS,
    INDEFINITE,
    PLURAL,
    SINGULARS,
    Cell,
    Lexeme,
)

GENDER, ARTICLE, WORD, PREPOSITION = "gender", "article", "word", "preposition"

_CASES = {name or "nominative": name for name in CASES.values()}
_KINDS = (DEFINITE, INDEFINITE)
_KEYS = (GENDER, ARTICLE, WORD, PREPOSITION, *SINGULARS, PLURAL, *_CASES)


def lexeme_of(given: Mapping[str, str]) -> Lexeme:
    """Raises ValueError with the key at fault, and what is wrong."""
    gender = "-".join(given.get(GENDER, "").lower().split())
    gender = "masculine-plural" if gender == PLURAL else gender
    if gender and gender not in GENDERS:
        raise ValueError(
            GENDER,
            f"The gender is {given[GENDER]!r}. Choose from {', '.join(SINGULARS)}, then `plural` if so.",
        )
    if (article := given.get(ARTICLE, "no").lower()) not in ("yes", "no", "true", "false"):
        raise ValueError(
            ARTICLE, f"`article` is {article!r}. Write yes if the name takes the definite article."
        )
    if article in ("yes", "true") and not gender:
        raise ValueError(ARTICLE, "An article needs the name's `gender` too.")
    forms = {_cell(key): form for key, form in given.items() if key not in (GENDER, ARTICLE, PREPOSITION)}
    preposition = (("", given[PREPOSITION].lower()),) if PREPOSITION in given else ()
    return Lexeme(gender, tuple(forms.items()), (), preposition, article in ("yes", "true"))


def _cell(key: str) -> str:
    if key == WORD:
        return CITATION
    words = key.lower().split()
    for word in words:
        if word not in (*SINGULARS, PLURAL, *_CASES, *_KINDS):
            raise ValueError(
                key, f"{word!r} is not a key.{suggestion(word, _KEYS)} Choose from {', '.join(_KEYS)}."
            )
    gender = "-".join(word for word in (*SINGULARS, PLURAL) if word in words)
    case = next((_CASES[word] for word in words if word in _CASES), "")
    return Cell(gender, case, next((word for word in words if word in _KINDS), "")).name
