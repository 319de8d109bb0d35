"""Numbers with grouped thousands, a decimal comma or padded decimals; as words, ordinals or percentages.

A style is how 1234.5 would look, then any further rule. No style rounds.
"""

import re
from decimal import Decimal
from functools import cache

from dnlg.languages import Language
from dnlg.languages.numerals import NTH, ORDINAL, numerals

_NUMBER = re.compile(r"([$£€¥₹]?-?)([1-9]\d{0,14}|0|(?=\.))(?:\.(\d+))?")
_MARKS = ("1234.5", "1,234.5", "1234,5", "1 234,5", "1.234,5", "1 234.5", "1'234.5")
# For each rule, the fewest decimals of a whole number and of any other. Zeros beyond those are dropped.
_DECIMALS = {"trimmed": (0, 0), "cents": (0, 2), "1 decimal": (1, 1), "2 decimals": (2, 2)}
_PERCENT = ("%", " %")
_WORDS = ("words to 9", "words to 12", "words to 20")
_ORDINALS = {"ordinal": -1, "ordinal in words to 9": 9, "ordinal in words to 20": 20}
_BARE_POINT = "no zero"  # `.5`


def suits(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))


@cache
def styles(language: Language) -> list[str]:
    digits = [f"{marks}|{rule}" for rule in ("", *_DECIMALS) for marks in _MARKS]
    shares = [f"{marks}|{sign}" for marks in ("1234.5", "1234,5") for sign in _PERCENT]
    spelled = [f"{_MARKS[0]}|{rule}" for rule in (*_WORDS, *_ORDINALS) if language.small_numbers]
    return [*digits, *shares, *spelled, f"{_MARKS[0]}|{_BARE_POINT}"]


def write(value: str, style: str, language: Language) -> str | None:
    if not (found := _NUMBER.fullmatch(value)):
        return None
    marks, rule = style.split("|")
    before, whole, decimals = found.groups("")
    whole = whole or "0"
    if rule == _BARE_POINT and whole == "0" and decimals:
        return f"{before}.{decimals}"
    if rule in _ORDINALS and value.isdigit():
        return numerals(language.code).write(ORDINAL if int(value) <= _ORDINALS[rule] else NTH, int(value))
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
