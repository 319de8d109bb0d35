"""What the generator asks of a language, with answers that are safe in any."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

YES, NO, ANY, UNKNOWN = "yes", "no", "dontcare", "none"


@dataclass(frozen=True)
class Language:
    code: str = ""

    # Values that are codes of the data and never words of a text, each under one spelling.
    codes: ClassVar[dict[str, str]] = {
        "": "",
        "yes": YES,
        "true": YES,
        "no": NO,
        "false": NO,
        "dontcare": ANY,
        "dont_care": ANY,
        "none": UNKNOWN,
    }
    clitics: ClassVar[str] = r"\w+['’](?=\w)"  # a pattern for the tokens that an apostrophe splits off
    endings: ClassVar[tuple[str, ...]] = ()  # what may be added to a value without changing what it says
    last_item: ClassVar[str] = ", "  # what comes before the last item of a list
    last_choice: ClassVar[str] = ", "  # and before the last of several choices
    where: ClassVar[str] = ","  # what joins a condition to a sentence
    negators: ClassVar[frozenset[str]] = frozenset()
    abbreviations: ClassVar[frozenset[str]] = frozenset()  # a stop after these ends no sentence
    never_last: ClassVar[frozenset[str]] = frozenset()  # those of them that lead up to another word
    singular_from: ClassVar[int] = (
        5  # mentions of 1 from which its wording is learned, not left to `after_one`
    )
    small_numbers: ClassVar[tuple[str, ...]] = ()  # 0 to 20 as words, where those do not inflect

    @cached_property
    def locale(self) -> str:
        """Babel's name for the language, or for none in particular."""
        from babel.localedata import exists

        return self.code if self.code.isalpha() and exists(self.code) else "root"

    @cached_property
    def joints(self) -> tuple[str, ...]:
        """What may come before the last item of a list: `and`, and `or`."""
        from babel.lists import format_list

        return tuple(format_list(["1", "2"], style, self.locale)[1:-1] for style in ("standard", "or"))

    def is_negated(self, words: Sequence[str], index: int) -> bool:
        return not self.negators.isdisjoint(words[max(0, index - 3) : index])

    def base_form(self, word: str) -> str:
        """Undo what `before` does, so that counts do not depend on the next word."""
        return word

    def before(self, word: str, following: str) -> str:
        """The form that `word` takes in front of `following`."""
        return word

    def unelided(self, word: str) -> str:
        """The full form of a word that was elided before a value, where `before` can restore it."""
        return word

    def clashes(self, word: str, following: str) -> bool:
        """Whether `word` cannot stand in front of this value in any form."""
        return False

    def adapts(self, word: str) -> bool:
        """Whether `before` or `clashes` may have anything to say of this word."""
        return False

    def sound(self, following: str) -> Hashable:
        """All that `before` and `clashes` can tell of a text. Texts of one sound share their wording."""
        return ""

    def settles_sound(self, start: str) -> bool:
        """Whether every text that starts with these two characters has their `sound`."""
        return True

    def gender_of(self, article: str) -> str:
        """Empty if the word shows none."""
        return ""

    def in_gender(self, article: str, gender: str) -> str:
        return article

    def after_one(self, words: Sequence[str]) -> list[str]:
        """The words that follow a number, as they are when the number is one."""
        return list(words)

    def before_one(self, words: Sequence[str]) -> list[str]:
        return list(words)

    def day(self, number: int) -> str:
        """A day of the month as an ordinal."""
        return f"{number}."

    def plain(self, field: str, code: str | None) -> str:
        """A sentence without capital or stop that gives a field's code, or else leads up to its value."""
        return field if code == "" else f"{field}: {code or ''}".rstrip()
