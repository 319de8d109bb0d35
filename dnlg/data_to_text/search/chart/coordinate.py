"""Aggregation: where two sentences differ only in how they end, one sentence can hold both endings."""

from collections.abc import Callable
from itertools import permutations, product, takewhile
from operator import eq

from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.tokens import STOPS, Tokens, is_ending, labels_in, tokenise
from dnlg.languages import Language
from dnlg.languages.neutral import YES

MOST_LABELS = 6  # every pair of them is tried


def coordinate(
    shape: Shape, sentences: Callable[[Shape], list[Candidate]], language: Language
) -> list[Candidate]:
    """Join two candidates that each lack one of the shape's facts. `sentences` gives those."""
    if len(shape.labels) > MOST_LABELS or any(label.group for label in shape.labels):
        return []
    lacking = {
        label: sentences(shape.only([name for name in shape.names if name != label.name]))
        for label in shape.labels
    }
    found = {}
    for first, second in permutations(shape.labels, 2):
        # Two facts that are denied alike fall under one negator.
        denied = first.worded and second.worded and first.key == second.key != YES
        link = tokenise((language.last_choice if denied else language.last_item).rstrip(), language)
        for left, right in product(lacking[second], lacking[first]):
            shared = sum(takewhile(bool, map(eq, left.tokens, right.tokens)))
            if _says_only(left.tokens, shared, first) and _says_only(right.tokens, shared, second):
                ending = right.cut(shared)
                joint = Candidate(tuple(link), 0.0, fragments=ending.origins[:1] * len(link))
                joined = left.cut(0, -1).then(joint).then(ending)
                found[joined.tokens] = joined
    return list(found.values())


def _says_only(tokens: Tokens, start: int, label: Label) -> bool:
    """Whether what follows a shared opening is one phrase, about this fact alone."""
    rest = tokens[start:-1]
    return (
        start > 1
        and labels_in(rest) == [label.name]
        and not is_ending(rest[0], tokens[start - 1])
        and not any(token.strip() in (*STOPS, ",", ";") for token in rest)
    )
