"""Facts about a language, never about a domain. A language with no module gets the neutral defaults."""

from dnlg.languages.en import English
from dnlg.languages.neutral import Language

__all__ = ["Language", "language"]

_LANGUAGES = {"en": English}


def language(code: str) -> Language:
    return _LANGUAGES.get(code, Language)()
