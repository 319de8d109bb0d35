"""Finds banned wording in a sentence, so that it is trimmed like a word that the table does not license."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.data_to_text.sources import is_fragment_id
from dnlg.data_to_text.tables.fragments import Runs, fragments_of, wording_of
from dnlg.data_to_text.tables.patterns import Pattern
from dnlg.data_to_text.tokens import Tokens, tokenise
from dnlg.languages import Language


@dataclass(frozen=True)
class Bans:
    wordings: frozenset[Runs] = frozenset()

    def places(self, tokens: Tokens) -> frozenset[int]:
        """Where a sentence or a phrase has banned words."""
        return _places(tokens, self.wordings) if self.wordings else frozenset()


NO_BANS = Bans()


def bans_of(ban: Collection[str], patterns: Sequence[Pattern], language: Language) -> Bans:
    """`ban` holds phrases and fragments' ids."""
    names = set(filter(is_fragment_id, map(str.strip, ban)))
    wordings = {
        f.runs for pattern in (patterns if names else ()) for f in fragments_of(pattern) if f.id in names
    }
    for phrase in (each for each in ban if each.strip() not in names):
        if words := tuple(filter(None, map(wording_of, tokenise(phrase, language)))):
            wordings.add((words,))
    return Bans(frozenset(wordings))


@lru_cache(maxsize=1 << 16)
def _places(tokens: Tokens, wordings: frozenset[Runs]) -> frozenset[int]:
    places = [at for at, token in enumerate(tokens) if wording_of(token)]
    words = tuple(wording_of(tokens[at]) for at in places)
    found = (_match(words, runs, start) for runs in wordings for start in range(len(words)))
    return frozenset(places[at] for match in found for at in match)


def _match(words: Tokens, runs: Runs, start: int) -> list[int]:
    """The places of the runs, if the first is at `start` and the others follow in order."""
    found: list[int] = []
    for run in runs:
        starts = range(found[-1] + 1, len(words)) if found else (start,)
        if (at := next((at for at in starts if words[at : at + len(run)] == run), None)) is None:
            return []
        found += range(at, at + len(run))
    return found
