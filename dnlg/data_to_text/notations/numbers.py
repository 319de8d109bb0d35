"""Numbers with grouped thousands, a decimal comma or padded decimals; as words; or as percentages.

A style is how 1234.5 would look, then any further rule. No style rounds.
"""

import re
from decimal import Decimal
from functools import cache

from dnlg.languages import Language

_NUMBER = re.compile(r"([$£€¥₹]?-?)([1-9]\d{0,14}|0)(?:\.(\d+))?")
_MARKS = ("1234.5", "1,234.5", "1234,5", "1 234,5", "1.234,5", "1 234.5", "1'234.5")
# For each rule, the fewest decimals of a whole number and of any other. Zeros beyond those are dropped.
_DECIMALS = {"trimmed": (0, 0), "cents": (0, 2), "1 decimal": (1, 1), "2 decimals": (2, 2)}
_PERCENT = ("%", " %")
_WORDS = ("words to 9", "words to 12", "words to 20")


def suits(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


@cache
def styles(language: Language) -> list[str]:
    digits = [f"{marks}|{rule}" for rule in ("", *_DECIMALS) for marks in _MARKS]
    shares = [f"{marks}|{sign}" for marks in ("1234.5", "1234,5") for sign in _PERCENT]
    return [*digits, *shares, *(f"{_MARKS[0]}|{rule}" for rule in _WORDS if language.small_numbers)]


def write(value: str, style: str, language: Language) -> str | None:
    if not (found := _NUMBER.fullmatch(value)):
        return None
    marks, rule = style.split("|")
    before, whole, decimals = found.groups("")
    if rule in _WORDS and value.isdigit() and int(value) <= int(rule.split()[-1]):
        return language.small_numbers[int(value)]
    if rule in _PERCENT:
        whole, _, decimals = f"{Decimal(f'{whole}.{decimals or 0}').scaleb(2):f}".partition(".")
        decimals = decimals.rstrip("0")
    if rule in _DECIMALS:
        decimals = decimals.rstrip("0")
        decimals = decimals.ljust(_DECIMALS[rule][bool(decimals)], "0")
    whole = f"{int(whole):,}".replace(",", marks[1:-5])
    return before + whole + (marks[-2] + decimals if decimals else "") + (rule if rule in _PERCENT else "")
