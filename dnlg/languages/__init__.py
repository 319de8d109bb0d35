"""Facts about a language, never about a domain. A language with no module gets the neutral defaults."""

from dnlg.languages.en import English
from dnlg.languages.fr import French
from dnlg.languages.grammar import Grammar
from dnlg.languages.neutral import Language

__all__ = ["Grammar", "Language", "grammar_of", "language"]

_LANGUAGES = {"en": English, "fr": French}


def language(code: str) -> Language:
    return _LANGUAGES.get(code, Language)(code)


def grammar_of(code: str) -> Grammar:
    from dnlg.languages.en_grammar import EnglishGrammar  # slow to import, and only triples need it

    return {"en": EnglishGrammar}.get(code, Grammar)()
