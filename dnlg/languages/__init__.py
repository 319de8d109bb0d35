"""Facts about a language, never about a domain. A language with no module gets the neutral defaults."""

from functools import cache

from dnlg.languages.cs import Czech
from dnlg.languages.de import German
from dnlg.languages.en import English
from dnlg.languages.es import Spanish
from dnlg.languages.fr import French
from dnlg.languages.neutral import Language

__all__ = ["Language", "language"]

_LANGUAGES = {"cs": Czech, "de": German, "en": English, "es": Spanish, "fr": French}


@cache
def language(code: str) -> Language:
    return _LANGUAGES.get(code, Language)(code)
