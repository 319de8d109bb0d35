"""Finds which notations a text uses for a value, and which of them a field's texts use as a rule."""

from collections import Counter
from collections.abc import Mapping, Sequence

from dnlg.data_to_text import notations
from dnlg.data_to_text.alignment.mentions import Mention, find_form
from dnlg.languages import Language

SOMETIMES = 0.05  # a notation used less often than this may be chance, as the `one` of `one of the best`
CONJOINED = 0.04  # cells are lists if this share of texts put `and` in them, though the others just copy


def find_written(
    value: str, text: str, taken: Sequence[Mention], language: Language
) -> tuple[list[Mention], str]:
    """Where a lowered text holds the value in its longest form, and the notations that give that form."""
    forms = notations.forms(value, language)
    for form in sorted(forms, key=lambda form: (form.isalpha(), -len(form))):
        if len(forms) > 1 and (spans := find_form(form, text, taken)):
            return spans, "\n".join(forms[form])
    return [], ""


def usual_notations(votes: Counter[str], language: Language) -> tuple[str, ...]:
    """The fewest that explain the mentions, commonest first. Empty if values are written as given."""
    left = {frozenset(names.split("\n")): count for names, count in votes.items()}
    if all(notations.AS_GIVEN in names for names in left):
        return ()
    chosen: list[str] = []
    if conjoined := _conjoined(left, language):
        chosen.append(conjoined)
        left = {names: count for names, count in left.items() if conjoined not in names}
    while left:
        support = {
            name: sum(n for names, n in left.items() if name in names) for name in notations.every(language)
        }
        best = max(support, key=support.__getitem__)
        if chosen and support[best] < max(2, SOMETIMES * votes.total()):
            break
        chosen.append(best)
        left = {names: count for names, count in left.items() if best not in names}
    return tuple(chosen) if any(chosen) else ()


def _conjoined(votes: Mapping[frozenset[str], int], language: Language) -> str:
    """The commonest notation that gives a list its conjunction, if that is common enough."""
    lists = [
        name for name in notations.every(language) if name.startswith("list ") and not name.endswith(", ")
    ]
    telling = {names: n for names, n in votes.items() if notations.AS_GIVEN not in names and names & {*lists}}
    if sum(telling.values()) < max(1, CONJOINED * sum(votes.values())):
        return ""
    return max(lists, key=lambda name: sum(n for names, n in telling.items() if name in names))
