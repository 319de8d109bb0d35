"""Word order (section 3.4): each head with its dependents, by a 3-gram model over words and tags."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dnlg.data_to_text.grammar.parsed import Sentence
from dnlg.data_to_text.paper.lexicalise import Worded
from dnlg.lm import LanguageModel

BREAK = "<break>"  # stands on both sides of each sentence, so that one can be ordered without its neighbours
WIDTH = 12  # the partial permutations kept, in place of all n!
ORDERS = 3  # the orders of a phrase offered to its head, since the best depends on the words around it


class Phrase(NamedTuple):
    """Words in order. Phrases sort likeliest first, and then by content."""

    cost: float  # the negated log probability of the tokens
    tokens: tuple[str, ...]
    words: tuple[str, ...]


def tagged(text: Sequence[Sentence]) -> list[str]:
    """A text as the 3-gram model's tokens."""
    return _with_breaks([_token(node.word, node.tag) for node in sentence] for sentence in text)


class Orderer:
    """Turns trees into sequences of words, from the leaves up."""

    def __init__(self, lm: LanguageModel) -> None:
        self._lm = lm
        self._phrases = lru_cache(maxsize=1 << 14)(self._subtree)
        self._seam = lru_cache(maxsize=1 << 17)(self._seam_cost)
        self.order = lru_cache(maxsize=1 << 10)(self._sentence)

    def score(self, sentences: Iterable[Phrase]) -> float:
        """The log probability of a whole text."""
        return self._lm.score(_with_breaks(sentence.tokens for sentence in sentences))

    def _sentence(self, root: Worded) -> Phrase:
        orders = self._permute(root, Phrase(0.0, (BREAK,), ()))
        best = min(self._join(phrase, Phrase(0.0, (BREAK,), ())) for phrase in orders)
        return best._replace(tokens=best.tokens[1:-1])

    def _subtree(self, head: Worded) -> list[Phrase]:
        return self._permute(head, Phrase(0.0, (), ()))[:ORDERS]

    def _permute(self, head: Worded, start: Phrase) -> list[Phrase]:
        """The likeliest permutations of a head and its dependents' phrases, built from left to right."""
        token = (_token(head.word, head.tag),)
        parts = [[Phrase(self._cost(token), token, (head.word,))], *map(self._phrases, head.children)]
        partials = [(start, 0)]  # each with a bit set of the parts it has used
        for _ in parts:
            # A part's own cost is the same wherever it goes, and would favour placing cheap parts first.
            steps = sorted(
                (
                    left.cost + right.cost - part[0].cost + self._seam(left.tokens[-2:], right.tokens[:2]),
                    left,
                    right,
                    used | 1 << i,
                )
                for left, used in partials
                for i, part in enumerate(parts)
                if not used >> i & 1
                for right in part
            )
            # A 3-gram model sees two tokens at each end, so one permutation for each pair of ends will do.
            kept: dict[object, tuple[Phrase, int]] = {}
            for cost, left, right, used in steps:
                tokens = left.tokens + right.tokens
                phrase = Phrase(cost, tokens, left.words + right.words)
                kept.setdefault((used, tokens[:2], tokens[-2:]), (phrase, used))
                if len(kept) == WIDTH:
                    break
            partials = list(kept.values())
        own = sum(part[0].cost for part in parts)
        return [phrase._replace(cost=phrase.cost + own) for phrase, _ in partials]

    def _join(self, left: Phrase, right: Phrase) -> Phrase:
        cost = left.cost + right.cost + self._seam(left.tokens[-2:], right.tokens[:2])
        return Phrase(cost, left.tokens + right.tokens, left.words + right.words)

    def _seam_cost(self, left: tuple[str, ...], right: tuple[str, ...]) -> float:
        """How the cost of two phrases changes when one follows the other."""
        return self._cost(left + right) - self._cost(left) - self._cost(right) if left else 0.0

    def _cost(self, tokens: Sequence[str]) -> float:
        return -self._lm.score(tokens, begin=False, end=False)


def _token(word: str, tag: str) -> str:
    # The leading space stays, as a mark: a word that touched the one before must do so again.
    return re.sub(r"\s", "_", f"{word}/{tag}")


def _with_breaks(sentences: Iterable[Sequence[str]]) -> list[str]:
    return [BREAK, *(token for sentence in sentences for token in (*sentence, BREAK))]
