"""What a spreadsheet shows for a cell, given its number format (ECMA-376, part 1, 18.8.31).

What is only layout goes: padding, colours, brackets for a minus, and a dash for zero.
"""

import datetime
import locale
import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from dnlg.formats.cells.values import Shown

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|[_*].|\[\$(?P<currency>[^\]-]*)(?:-(?P<locale>[^\]]*))?\]'
    r"|\[(?P<test>[<>=]+) *(?P<bound>-?[0-9]+\.?[0-9]*)\]"
    r"|(?P<code>\[(?:h+|m+|s+)\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|[0#?.,%/@;])|\[[^\]]*\]|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "<>": operator.ne}
_DIGITS = ("0", "#", "?")
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)  # enough for any float


class _Token(NamedTuple):
    code: str  # in lower case, or empty for text that is shown as it is
    text: str = ""


@dataclass(frozen=True)
class _Section:
    tokens: tuple[_Token, ...]
    test: tuple[str, float] | None
    language: str

    @property
    def codes(self) -> list[str]:
        return [token.code for token in self.tokens if token.code]

    @property
    def words(self) -> str:
        """Its text, but for the marks of a sign."""
        return re.sub(r"[-+−–—()\s]", "", "".join(token.text for token in self.tokens if not token.code))


def show_text(text: str, format: str) -> str:
    section = _sections(format)[-1]
    if "@" not in section.codes:
        return text
    return "".join(text if code == "@" else other for code, other in section.tokens)


def show_number(number: float, format: str, epoch: datetime.datetime) -> object:
    """A `Shown` number, a date or a time, or text. None if the format hides it."""
    sections = [each for each in _sections(format) if "@" not in each.codes][:3] or _sections("General")
    section, signed = _choose(sections, number)
    if any(code[0] in "ymdhs[" for code in section.codes):
        return _moment(number, section, epoch)
    exact = Decimal(f"{number:.15g}" if isinstance(number, float) else number)  # Excel's own precision
    return _figure(abs(exact), section, signed and number < 0)


@lru_cache(maxsize=1_024)
def _sections(format: str) -> list[_Section]:
    sections: list[_Section] = []
    tokens: list[_Token] = []
    test, language = None, "en"
    for found in [*_TOKEN.finditer(format or "General"), None]:
        if found is None or found["code"] == ";":
            sections.append(_Section(tuple(tokens), test, language))
            tokens, test = [], None
        elif found["test"]:
            test = found["test"], float(found["bound"])
        elif found["code"]:
            tokens.append(_Token(found["code"].lower(), found["code"]))
        elif text := found["quoted"] or found["escaped"] or found["currency"] or found["other"]:
            tokens.append(_Token("", text))
        if found and re.fullmatch("[0-9A-Fa-f]+", found["locale"] or ""):
            language = locale.windows_locale.get(int(found["locale"][-4:], 16), "en").partition("_")[0]
    return sections


def _choose(sections: list[_Section], number: float) -> tuple[_Section, bool]:
    """The section for the number, and whether a minus must be added to it."""
    first = sections[0]
    if any(each.test for each in sections):
        fit = (s for s in sections if not s.test or _TESTS.get(s.test[0], operator.eq)(number, s.test[1]))
        chosen = next(fit, _sections("General")[0])
    else:
        place = 1 if number < 0 else 2 if number == 0 else 0
        chosen = sections[place] if place < len(sections) else first
    if chosen is first or number > 0 or not chosen.tokens:
        return chosen, True
    if chosen.words not in ("", first.words):  # `0" below zero"` says the sign in its own way
        return chosen, bool(chosen.test or first.test)
    return (chosen if first.test else first), True


def _figure(number: Decimal, section: _Section, negative: bool) -> Shown | str | None:
    tokens = section.tokens
    places = [at for at, token in enumerate(tokens) if token.code in (*_DIGITS, "general")]
    if not places:
        return "".join(token.text for token in tokens).strip() or None
    start, end = places[0], places[-1] + 1
    start -= start > 0 and tokens[start - 1].code == "."
    number = number.scaleb(2 * section.codes.count("%"))
    while end < len(tokens) and tokens[end].code in (",", "."):  # each comma after the digits is a thousand
        number, end = number.scaleb(-3 * (tokens[end].code == ",")), end + 1
    before, after = ("".join(token.text for token in part) for part in (tokens[:start], tokens[end:]))
    body = tokens[start:end]
    mask = "".join(token.code or token.text for token in body)
    if fraction := re.fullmatch(r"([0#?,]+ +)?[0#?]+ */ *([0-9#?]*)", mask + re.split("[^0-9/]", after)[0]):
        digits = _fraction(number, bool(fraction[1]), fraction[2])
        return f"{'-' * negative}{before}{digits}{after.lstrip('0123456789/')}".strip()
    codes = "".join(token.code for token in body)
    digits = _digits(number, codes)
    plus, before = "+" * ("+" in before), before.replace("+", "")
    sign = ("-" if negative else plus) * bool(digits.strip("0."))
    # Text among the digits makes a code, such as a telephone number; but `# ##0` only groups them.
    if codes != mask and "." not in codes and not re.fullmatch(r"#[#\s]*0", mask):
        return f"{sign}{before}{_masked(f'{_rounded(number, 0):f}', body)}{after}".strip()
    if not (unit := "".join((before + after).split())):
        return Shown(sign + digits, sign + digits)
    whole, point, decimals = digits.partition(".")
    grouped = f"{int(whole):,}" if re.search("[0#?],[0#?]", mask) else whole
    text = sign + f"{before}{grouped}{point}{decimals}{after}".strip()
    # Without its sign a percentage is another number, and `SKU-007` is no quantity.
    return text if "%" in unit or re.match("0[0-9]", digits) else Shown(text, sign + digits, unit)


def _digits(number: Decimal, mask: str) -> str:
    if "general" in mask:
        return f"{number.normalize(_WIDE):f}"
    mask, exponent, _ = mask.partition("e")
    whole, _, decimals = mask.replace(",", "").partition(".")
    if exponent:
        scale = number.adjusted() - number.adjusted() % max(len(whole), 1)
        return f"{_rounded(number, len(decimals) - scale).normalize(_WIDE):f}"
    left, _, right = f"{_rounded(number, len(decimals)):f}".partition(".")
    right = right.rstrip("0").ljust(decimals.rfind("0") + 1, "0")
    return left.zfill(whole.count("0")) + (f".{right}" if right else "")


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), context=_WIDE)


def _masked(digits: str, mask: tuple[_Token, ...]) -> str:
    """7 under `00-00` is `00-07`. Digits that find no place go before the first."""
    parts = []
    for code, text in reversed(mask):
        if code in _DIGITS:
            text, digits = digits[-1:] or "0" * (code == "0"), digits[:-1]
        parts.append(text)
    return digits + "".join(reversed(parts))


def _fraction(number: Decimal, mixed: bool, denominator: str) -> str:
    if denominator.isdigit() and (under := int(denominator)):
        over = int(_rounded(number * under, 0))
    else:
        over, under = (
            Fraction(number).limit_denominator(10 ** max(len(denominator), 1) - 1).as_integer_ratio()
        )
    whole, over = divmod(over, under) if mixed else (0, over)
    return f"{whole or ''} {over}/{under}".strip() if over else str(whole)


def _moment(serial: float, section: _Section, epoch: datetime.datetime) -> object:
    """A whole date stays one, for the model to write. Any other is text, so that no day is made up."""
    from openpyxl.utils.datetime import from_excel

    codes = _with_minutes(section.tokens)
    try:
        given = from_excel(serial, epoch)
    except (OverflowError, ValueError):
        return "#VALUE!"
    at = datetime.datetime.combine(epoch, given) if isinstance(given, datetime.time) else given
    parts = {code[0] for code in codes if code and not code.startswith("ddd")}
    if parts >= set("ymd"):
        if "h" not in parts:
            return at.date()
        return at.replace(second=at.second * ("s" in parts), microsecond=0)
    return _spelled(at, serial, codes, section)


def _with_minutes(tokens: tuple[_Token, ...]) -> list[str]:
    """Each token's code, with `n` for an `m` that means minutes: after hours, or before seconds."""
    codes = [token.code for token in tokens]
    units = [at for at, code in enumerate(codes) if code and code[0] in "ymdhs["]
    letters = ["", *(codes[at].lstrip("[")[0] for at in units), ""]
    for rank, at in enumerate(units):
        if codes[at] in ("m", "mm") and (letters[rank] == "h" or letters[rank + 2] == "s"):
            codes[at] = "n" * len(codes[at])
    return codes


def _spelled(at: datetime.datetime, serial: float, codes: list[str], section: _Section) -> str:
    from babel import localedata
    from babel.dates import format_date

    language = section.language if localedata.exists(section.language) else "en"
    hour = (at.hour % 12 or 12) if "am/pm" in codes or "a/p" in codes else at.hour
    figures = {"m": at.month, "d": at.day, "h": hour, "n": at.minute, "s": at.second}
    parts, decimals = [], iter(f"{at.microsecond:06}")
    for code, token in zip(codes, section.tokens, strict=True):
        if code.startswith(("mmm", "ddd")):
            text = format_date(at, {"m": "L", "d": "c"}[code[0]] * min(len(code), 4), language)
        elif code.startswith("y"):
            text = str(at.year)[-2 if len(code) < 3 else 0 :]
        elif code.startswith("["):  # time that has passed, which does not wrap round
            passed = round(abs(serial) * 86_400) // {"h": 3_600, "m": 60, "s": 1}[code[1]]
            text = str(passed).zfill(len(code) - 2)
        elif code in ("am/pm", "a/p"):
            text = token.text.split("/")[at.hour >= 12]
        elif code[:1] in figures:
            text = str(figures[code[0]]).zfill(min(len(code), 2))
        else:
            text = next(decimals, "0") if code == "0" else token.text
        parts.append(text)
    return "".join(parts).strip()
