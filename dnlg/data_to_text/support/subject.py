"""What a corpus shows of its subjects: their pronouns, and whether they are spoken of in the past."""

from collections.abc import Collection
from dataclasses import dataclass

from dnlg.data_to_text.inflection.tags import form_for, gender_in
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.tokens import is_slot


@dataclass(frozen=True)
class Reference:
    pronouns: dict[str, Condition | None]  # each that may stand for a subject, with when it may
    animacy: str  # of a row's subject; empty when unsure

    def pronoun(self, holds: Collection[Condition], is_row: bool = True) -> str:
        fitting = (word for word, when in self.pronouns.items() if (when in holds if when else is_row))
        return next((word for word in fitting if form_for(word, gender_in(holds))), "")


@dataclass(frozen=True)
class Tense:
    """Where a column, such as a date of death, puts the subject in the past."""

    ended: tuple[Condition, ...] = ()  # any one of them does
    only_present: tuple[str, ...] = ()  # verbs, each with the word after it: `is a`
    only_past: tuple[str, ...] = ()

    def is_past(self, holds: Collection[Condition]) -> bool:
        return any(condition in holds for condition in self.ended)


def with_next(verb: str, following: str) -> str:
    return f"{verb} {'_' if is_slot(following) else following}"
