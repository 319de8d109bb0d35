"""What a ban rules out among fragments. An id stands for its wording, by whatever tree that comes about."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from dnlg.bans import is_banned
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.fragments.encoding import wording_of
from dnlg.data_to_text.fragments.index import Index
from dnlg.data_to_text.sources import fragment_id, is_fragment_id
from dnlg.data_to_text.tokens import Tokens, is_slot, words_of


class Banned:
    def __init__(self, index: Index, ban: Sequence[str]) -> None:
        self._index = index
        self._ids = {each for each in ban if is_fragment_id(each)}
        self._phrases = [each for each in ban if each not in self._ids]

    def allows(self, draft: Draft) -> bool:
        if not self._ids:
            return True
        learned = (token for position, token in enumerate(draft.tokens) if position not in draft.plain)
        return self._ids.isdisjoint(draft.fragments) and not self._pattern.search(_line(words_of(learned)))

    def rest(self) -> Index:
        """The index without the fragments that hold anything banned."""
        lines = ((wording, " … ".join(map(_line, wording))) for wording in self._wordings())
        spoilt = [
            fragment_id(*wording) in self._ids or self._pattern.search(line) or self._has_phrase(line)
            for wording, line in lines
        ]
        return self._index.without(list(map(bool, spoilt)))

    def _wordings(self) -> Iterator[tuple[Tokens, ...]]:
        return (wording_of(self._index.frame(fragment).pieces) for fragment in range(len(self._index)))

    def _has_phrase(self, line: str) -> bool:
        return is_banned(re.sub("⟦[^⟧]*⟧", "…", line), self._phrases)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Matches each banned wording, with anything in its gaps but the end of a sentence."""
        found = {w for w in self._wordings() if fragment_id(*w) in self._ids} if self._ids else set()
        # A bare value has no wording to avoid.
        worded = (w for w in sorted(found) if not all(is_slot(word) for words in w for word in words))
        return re.compile("|".join("[^.!?]*".join(re.escape(_line(p)) for p in w) for w in worded) or "(?!)")


def _line(words: Sequence[str]) -> str:
    return "".join(f" {word} " for word in words)
