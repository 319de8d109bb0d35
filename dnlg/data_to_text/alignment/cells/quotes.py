"""Finds what in a text could quote a cell: numerals, and the values of its own table or of any other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.mentions import neighbours
from dnlg.data_to_text.mr.cells import NAME, WORD, Cell, is_name, key_of
from dnlg.languages import language
from dnlg.languages.numerals import CLOCK, DAY, FRACTION, numerals

LONGEST_KNOWN = 40  # letters in a name from another table
NEAR = 0.1  # a number this far off, as a share of itself, is half as close as an equal one
NEAR_MINUTES = 90  # the same for a time


@dataclass(frozen=True)
class Quote:
    start: int
    end: int
    form: str
    key: str = ""  # of a name, the key of the value
    number: float = 0.0
    around: tuple[str, ...] = ()  # two words before it, and two after

    @property
    def contexts(self) -> tuple[str, ...]:
        """What it is known by, the most telling first."""
        far_left, left, right, far_right = self.around
        return tuple(
            " ".join((self.form, *words))
            for words in ((left, right), (left,), (right,), (), (far_left,), (far_right,))
        )

    def error(self, cell: Cell) -> float | None:
        """How far it is from the cell's value; None if it could not be that cell's at all."""
        if self.form == NAME:
            return float(self.key != key_of(cell.value)) if is_name(cell) else None
        if self.form == CLOCK:
            return None if cell.minutes is None else (self.number - cell.minutes + DAY / 2) % DAY - DAY / 2
        return None if cell.number is None or self.form == FRACTION else self.number - cell.number

    def closeness(self, error: float) -> float:
        if self.form == NAME or not error:
            return float(not error)
        step = 1.0 if self.number.is_integer() else 0.1
        return 1 / (
            1 + (error / (NEAR_MINUTES if self.form == CLOCK else max(step, NEAR * self.number))) ** 2
        )


def find_quotes(
    text: str, cells: Sequence[Cell], spellings: Mapping[str, str], known: Mapping[str, str], lang: str
) -> list[Quote]:
    """The quotes of a text in lower case. `known` gives the value's key for the key of each known name."""
    own = {key_of(cell.value): key_of(cell.value) for cell in cells if is_name(cell)}
    own |= {key_of(spellings[key]): key for key in sorted(own) if key in spellings}
    # A code that has a spelling may also be an ordinary word, as `IS` is.
    own = {key: value for key, value in own.items() if key not in spellings or key in known}
    names = list(_names(text, own, known, language(lang).endings))
    numbers = [Quote(n.start, n.end, n.form, number=float(n.number)) for n in numerals(lang).find(text)]
    quotes: list[Quote] = []
    # The longest wins; then the table's own name, since `first` may be a class and not a number.
    ranks = {name: 0 if name.key in own.values() else 2 for name in names}
    for quote in sorted([*names, *numbers], key=lambda q: (q.start - q.end, ranks.get(q, 1), q.start)):
        if all(quote.end <= other.start or other.end <= quote.start for other in quotes):
            quotes.append(quote)
    blank = text
    for quote in quotes:
        blank = blank[: quote.start] + "_" * (quote.end - quote.start) + blank[quote.end :]
    return [
        Quote(q.start, q.end, q.form, q.key, q.number, _around(blank, q))
        for q in sorted(quotes, key=lambda quote: quote.start)
    ]


def _around(blank: str, quote: Quote) -> tuple[str, ...]:
    words = neighbours(blank, (quote.start, quote.end))[:4]
    return tuple(f"{word[:3]}_" if word[3:4] == "_" else word for word in words)


def _names(
    text: str, own: Mapping[str, str], known: Mapping[str, str], endings: Sequence[str]
) -> Iterator[Quote]:
    words = list(WORD.finditer(text))
    longest = max([LONGEST_KNOWN, *map(len, own)])
    for index, first in enumerate(words):
        if text[first.start() - 1 : first.start()] in ("'", "’") and text[first.start() - 2].isalpha():
            continue  # the end of a contraction
        key = ""
        for word in words[index:]:
            key += " " * (key[-1:].isdigit() and word[0][0].isdigit()) + word[0]
            if len(key) > longest + 2:
                break
            if value := own.get(key) or known.get(key):
                yield Quote(first.start(), word.end(), NAME, value)
            elif key.endswith(tuple(endings)):
                for ending in endings:
                    stem = key.removesuffix(ending)
                    if len(word[0]) > len(ending) + 2 and (value := own.get(stem) or known.get(stem)):
                        yield Quote(first.start(), word.end() - len(ending), NAME, value)
