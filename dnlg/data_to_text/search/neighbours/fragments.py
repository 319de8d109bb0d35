"""Divides a pattern into fragments: the words of the sentence, and of each subtree, that are its own.

Trimming removes whole subtrees, so the fragments that remain of a sentence are as the corpus has them.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from dnlg.data_to_text.bans import Runs, general
from dnlg.data_to_text.search.neighbours.patterns import Pattern
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import is_slot


@dataclass(frozen=True)
class Fragment:
    id: str
    places: tuple[int, ...]  # of its tokens in the pattern, with punctuation and the slots that hang from it
    runs: Runs  # its wording
    parent: int  # a position among the pattern's fragments, or -1


@lru_cache(maxsize=1 << 14)
def fragments_of(pattern: Pattern) -> tuple[Fragment, ...]:
    """Parents come first. A subtree with no word of its own, such as a lone slot, is left in its parent."""
    words = list(map(general, pattern.tokens))
    whole = range(len(words))
    spans = [*dict.fromkeys(range(phrase.start, phrase.end) for phrase in pattern.phrases), whole]
    smallest = [next(span for span in spans if at in span) for at in whole]
    worded = {smallest[at] for at in whole if words[at] and not is_slot(words[at])} | {whole}
    spans = [span for span in reversed(spans) if span in worded]
    owners = [max(number for number, span in enumerate(spans) if at in span) for at in whole]
    found = []
    for number, span in enumerate(spans):
        runs = _runs([(words[at], smallest[at] == span) for at in span if words[at]])
        places = tuple(at for at in span if owners[at] == number)
        around = (n for n in range(number) if span[0] in spans[n] and span[-1] in spans[n])
        name = fragment_id(*(word for run in runs for word in run))
        found.append(Fragment(name, places, runs, max(around, default=-1)))
    return tuple(found)


def _runs(words: list[tuple[str, bool]]) -> Runs:
    return tuple(tuple(word for word, _ in run) for is_own, run in groupby(words, itemgetter(1)) if is_own)
