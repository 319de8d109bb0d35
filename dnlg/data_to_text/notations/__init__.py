"""Notations: the ways in which a text may write a value without changing it, such as 1299 as `1,299`.

Each has a name, which models store. A field is printed in the one that its corpus used most.
"""

from functools import lru_cache

from dnlg.data_to_text.notations import dates, lists, numbers
from dnlg.languages import Language

AS_GIVEN = ""
_KINDS = {"number": numbers, "date": dates, "list": lists}


def write(value: str, notation: str, language: Language) -> str:
    """A value that the notation does not suit stays as it is."""
    kind, _, style = notation.partition(" ")
    return (_KINDS[kind].write(value, style, language) if kind else None) or value


@lru_cache(maxsize=1 << 14)
def forms(value: str, language: Language) -> dict[str, tuple[str, ...]]:
    """Each way to write the value, with the notations that give it; plainer notations come first."""
    found: dict[str, list[str]] = {value: [AS_GIVEN]}
    for kind, module in _KINDS.items():
        for style in module.styles(language) if module.suits(value) else ():
            if form := module.write(value, style, language):
                found.setdefault(form, []).append(f"{kind} {style}")
    return {form: tuple(names) for form, names in found.items()}


def every(language: Language) -> list[str]:
    """The plainest first."""
    return [AS_GIVEN, *(f"{kind} {s}" for kind, module in _KINDS.items() for s in module.styles(language))]
