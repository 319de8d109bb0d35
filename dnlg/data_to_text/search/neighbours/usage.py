"""Which words have stood side by side in the corpus, and which sentences have shared a text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

from dnlg.data_to_text.mr.cells import topic_of
from dnlg.data_to_text.tokens import Tokens, is_slot, word_of

EDGE = "."
RIVALS = 0.1  # two kinds of sentence exclude each other if they meet this seldom, against chance
BOUND, BOUND_USES = 0.95, 20  # a word needs the next if that follows it in this share of so many sentences

Opening = tuple[str, ...]  # a sentence's first words, which stand for its kind


@lru_cache(maxsize=1 << 16)
def general(token: str) -> str:
    """A word without its case, or a slot without its record and form."""
    return topic_of(word_of(token))


def opening_of(tokens: Tokens) -> Opening:
    return tuple(map(general, tokens[:2]))


def blank(token: str) -> str:
    return "_" if is_slot(token) else word_of(token)


def _triples(words: Tokens) -> Iterator[Tokens]:
    return zip(words, words[1:], words[2:], strict=False)


def _frames(tokens: Tokens) -> list[Tokens]:
    """Each slot with the word on either side of it."""
    return [three for three in _triples((EDGE, *map(blank, tokens))) if three[1] == "_"]


def _repeated(tokens: Tokens) -> set[str]:
    counts = Counter(word_of(token) for token in tokens if not is_slot(token))
    return {word for word, count in counts.items() if count > 1}


class Usage:
    def __init__(self, sentences: Sequence[Tokens], texts: Iterable[Sequence[int]]) -> None:
        self._grams: set[Tokens] = set()
        after: dict[str, Counter[str]] = defaultdict(Counter)
        self._repeatable: set[str] = set()
        for tokens in sentences:
            self._repeatable.update(_repeated(tokens))
            words = (EDGE, *map(general, tokens))
            self._grams.update(pairwise(words), _triples(words))
            blanks = (EDGE, *map(blank, tokens))
            self._grams.update(pairwise(blanks), _frames(tokens))
            for word, following in pairwise(blanks):
                after[word][following] += 1
        self._bound = {
            (word, following)
            for word, counts in after.items()
            for following, count in counts.items()
            if count >= max(BOUND_USES, BOUND * counts.total())
        }
        openings = list(map(opening_of, sentences))
        self.strangers = lru_cache(1 << 16)(self._strangers)
        self._texts = 0
        self._alone: Counter[Opening] = Counter()
        self._ordered: Counter[tuple[Opening, Opening]] = Counter()
        self._adjacent: Counter[tuple[Opening, Opening]] = Counter()
        for numbers, count in Counter(map(tuple, texts)).items():
            self._texts += count
            for number in numbers:
                self._alone[openings[number]] += count
            for pair in pairwise([(), *(openings[number] for number in numbers)]):
                self._adjacent[pair] += count
            for one, other in combinations(numbers, 2):
                self._ordered[openings[one], openings[other]] += count

    def unseen(self, tokens: Tokens) -> tuple[int, int]:
        """How many of a sentence's pairs and triples of words the corpus lacks."""
        words = (EDGE, *map(general, tokens))
        pairs = sum(pair not in self._grams for pair in pairwise(words))
        return pairs, sum(three not in self._grams for three in _triples(words))

    def strange_frames(self, tokens: Tokens) -> int:
        """How many slots stand between two words that have had no value between them: `around 5 and`."""
        return sum(frame not in self._grams for frame in _frames(tokens))

    def echoes(self, tokens: Tokens) -> int:
        """How many words a sentence repeats that no sentence of the corpus does."""
        return len(_repeated(tokens) - self._repeatable)

    def flows(self, left: Tokens, right: Tokens) -> bool:
        """Whether the corpus has the two words on each side of a joint, three at a time."""
        words = (EDGE, *map(general, left[-2:]))[-2:] + tuple(map(general, right[:2]))
        triples = list(_triples(words))
        return bool(triples) and self._grams.issuperset(triples)

    def touches(self, left: str, right: str) -> bool:
        return (blank(left), blank(right)) in self._grams

    def needs(self, left: str, right: str) -> bool:
        """Whether the first word hardly ever comes without the second, as `chance` without `of`."""
        return (blank(left), blank(right)) in self._bound

    def precedes(self, one: Opening, other: Opening) -> int:
        """How often the first kind of sentence comes before the second, less how often after."""
        return self._ordered[one, other] - self._ordered[other, one]

    def _strangers(self, openings: tuple[Opening, ...]) -> int:
        """How many of a text's sentences are of a kind that has never come straight after the one before."""
        return sum(not self._adjacent[pair] for pair in pairwise([(), *openings]))

    def go_together(self, one: Opening, other: Opening) -> bool:
        met = self._ordered[one, other] + self._ordered[other, one]
        return one != other and met > RIVALS * self._alone[one] * self._alone[other] / self._texts
