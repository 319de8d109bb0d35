"""What a written number may mean, with a decimal point and with a decimal comma."""

import re
import struct
from decimal import Decimal

POINT, COMMA = "point", "comma"

_PLAIN = str.maketrans("０１２３４５６７８９．，−\u00a0\u202f\u2009’", "0123456789.,-   '")
_NUMERAL = re.compile(r"[-+]?[0-9.,' ]*[0-9](?:[eE][-+][0-9]{1,2})?")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_NOISE = re.compile(r"(0{5,}|9{5,})([0-9]+)$")
_LONG_CODE = re.compile(r"[0-9]{1,3}(?:[ .][0-9]{3}){2,}")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{other} '])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    fraction = rf"(?:[{mark}][0-9]+)?"
    # `1E5` is as likely a code, so an exponent needs its sign.
    return re.compile(rf"[-+]?(?:[0-9]{fraction}[eE][-+][0-9]+|(?:0|[1-9][0-9]*|{grouped}){fraction}|[0-9]+)")


_PATTERNS = {POINT: (".", _pattern(".", ",")), COMMA: (",", _pattern(",", "."))}


def number_readings(value: str) -> dict[str, str]:
    """By decimal mark, the number with a point and no grouping. `007` and `1.50` keep their zeros."""
    if not is_numeral(value):
        return {}
    plain, readings = value.translate(_PLAIN), {}
    for name, (mark, pattern) in _PATTERNS.items():
        if found := pattern.fullmatch(plain):
            number = (plain.replace(found["gap"], "") if found["gap"] else plain).replace(mark, ".")
            readings[name] = _as_typed(number)
    return readings


def _as_typed(number: str) -> str:
    """Undo what programs do to a number, such as `1.2995E+03`."""
    return without_noise(f"{Decimal(number).normalize():f}" if "e" in number.lower() else number)


def without_noise(number: str) -> str:
    """The short decimal that binary arithmetic just missed, as in `89.98999999999999`; or else `number`."""
    if len(number) < 14 or not (places := decimal_places(number)):
        return number
    digits = number.replace(".", "").lstrip("-0")
    if not 13 <= len(digits) <= 19:  # more are no float's, and so are meant
        return number
    noise = _NOISE.search(digits[-places:]) if len(digits) >= 15 else None
    if noise and len(noise[2]) < len(noise[1]):
        return f"{round(Decimal(number), places - len(noise[2]) - 1).normalize():f}"
    # Single precision that was widened: 21.99 comes out as 21.989999771118164.
    short = f"{float(number):.6g}", f"{float(number):.7g}"
    widened = (
        each for each in short if struct.unpack("f", struct.pack("f", float(each)))[0] == float(number)
    )
    return f"{Decimal(found):f}" if (found := next(widened, "")) else number


def decimal_places(number: str) -> int | None:
    """Of a number in its one spelling; None for anything else, such as `007`."""
    found = _DECIMAL.fullmatch(number)
    return len(found[1] or "") if found else None


def is_numeral(value: str) -> bool:
    """Whether it is only digits and separators, as a number is, and `1.2.3` too."""
    return bool(_NUMERAL.fullmatch(value if value.isascii() else value.translate(_PLAIN)))


def may_be_a_code(value: str) -> bool:
    """`612 345 678` is as likely a telephone number."""
    return bool(_LONG_CODE.fullmatch(value))
