"""Tags, by which a candidate leaves its inflection open until it has its values.

A word that agrees is learned in the masculine, with what it agrees with and its other forms:
`ein⟬>ein|eine|…⟭`. A tag that stands alone before a slot prints nothing, and asks for a cell of the value:
`⟬=/genitive/⟭`. A slot with no tag has the case of the preposition before it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import derived_name
from dnlg.data_to_text.tokens import STOPS, is_mark, is_tagged, label_of
from dnlg.languages.inflection import GENDERS, NOTHING, Cell
from dnlg.languages.relations import NUMBER

# What a word agrees with: the next noun that is a value, the last, the subject, or nothing that varies.
AHEAD, BEHIND, SUBJECT, FIXED = "><^="
NO_PRONOUN = "⟬=⟭"  # a subject that the verb's ending is enough for

_GENDER = derived_name("the subject's gender")


class Tag(NamedTuple):
    word: str  # empty if it stands alone
    controller: str
    forms: tuple[str, ...]  # by gender; or the one cell that is asked for


def agreeing(word: str, controller: str, forms: Sequence[str]) -> str:
    """With no forms, it can never be written."""
    base = next((form for form in forms if form not in ("", NOTHING)), word)
    return f"{base}⟬{controller}{'|'.join(forms or [''] * len(GENDERS))}⟭"


def asking(cell: Cell, controller: str = FIXED) -> str:
    """An adjective's controller gives the cell its gender."""
    return f"⟬{controller}{cell.name}⟭"


@lru_cache(maxsize=1 << 14)
def tag_of(token: str) -> Tag | None:
    if not is_tagged(token):
        return None
    word, _, rest = token[:-1].strip().partition("⟬")
    return Tag(word, rest[0], tuple(rest[1:].split("|")))


def holding(gender: str) -> tuple[Condition, ...]:
    """The subject's gender, as a shape has it."""
    return (Condition(_GENDER, (gender,)),) if gender else ()


def gender_in(holds: Collection[Condition]) -> str:
    return next((condition.values[0] for condition in holds if condition.field == _GENDER), "")


def form_for(token: str, gender: str) -> str:
    """Empty if it is not known."""
    if not (tag := tag_of(token)) or not tag.word:
        return token
    return tag.forms[GENDERS.index(gender)] if gender else ""


def settle(
    tokens: Sequence[str], labels: Mapping[str, Label], subject: str, cases: Mapping[str, str]
) -> Iterator[tuple[int, str]]:
    """By position, each agreeing word's form and each slot's cell; empty where that is not known."""
    places = [at for at, token in enumerate(tokens) if not is_mark(token)]
    words = [tokens[at] for at in places]
    slots = {at: labels[name] for at, word in enumerate(words) if (name := label_of(word)) in labels}
    asked = {
        at: tag for at in slots if at and (tag := tag_of(words[at - 1])) and not tag.word and tag.forms[0]
    }
    adjectives = {at for at, tag in asked.items() if tag.controller != FIXED or _is_adjective(tag)}

    def gender(at: int, controller: str) -> str:
        if controller == SUBJECT:
            return subject
        for place in range(at + 1, len(words)) if controller == AHEAD else range(at - 1, -1, -1):
            if place in slots and place not in adjectives and slots[place].form != NUMBER:
                return lexeme.gender if (lexeme := slots[place].lexeme) else ""
            if words[place].strip() in STOPS:
                break
        return ""

    cells: dict[int, Cell] = {}
    for at, word in enumerate(words):
        if (tag := tag_of(word)) and tag.word:
            yield places[at], form_for(word, gender(at, tag.controller))
        elif at in slots and (lexeme := slots[at].lexeme):
            before = words[at - 1].strip().lower() if at else ""
            if tag := asked.get(at):
                cell = Cell.named(tag.forms[0])
                cell = (
                    cell
                    if tag.controller == FIXED
                    else cell._replace(gender=gender(at, tag.controller) or "?")
                )
            elif before not in cases and at - 2 in cells and slots[at - 2].field == slots[at].field:
                cell = cells[at - 2]  # a later item of a list
            else:
                cell = Cell(case=cases.get(before, ""))
            is_known = cell.name in dict(lexeme.forms) if tag and any(cell) else cell.name not in lexeme.lacks
            cells[at] = cell
            yield places[at], cell.name * (is_known and before not in lexeme.lacks)


def _is_adjective(tag: Tag) -> bool:
    return Cell.named(tag.forms[0]).gender in GENDERS
