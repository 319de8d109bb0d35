"""Which lemmas the cascade may insert, and the few deep lexemes that are said otherwise or not at all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dnlg.deep_generation.pairs import Pair
from dnlg.treebank import Nodes

_TABLE, _INSERTED = "lexemes", "inserted"
_FEWEST, _SHARE = 3, 0.8  # a slip in the correspondences must not make a content word vanish
_INSERTED_SHARE = 0.1  # nor appear from nowhere


def count_lexemes(pair: Pair) -> Iterator[tuple[str, ...]]:
    for node in pair.deep:
        yield _TABLE, node.lemma, node.upos, pair.surface[node.links[0] - 1].lemma if node.links else ""
        yield from ((_INSERTED, pair.surface[word - 1].lemma) for word in node.links[1:])


@dataclass(frozen=True)
class Lexemes:
    said_as: Mapping[tuple[str, str], str]  # empty for a silent one
    function_words: frozenset[str]

    @staticmethod
    def of(counts: Mapping[tuple[str, ...], int]) -> "Lexemes":
        changed: dict[tuple[str, str, str], int] = {}
        uses: dict[tuple[str, str], int] = defaultdict(int)
        inserted: dict[str, int] = defaultdict(int)
        given: dict[str, int] = defaultdict(int)
        for event, count in counts.items():
            if event[0] == _TABLE:
                _, lexeme, upos, lemma = event
                uses[lexeme, upos] += count
                given[lemma] += count
                if lemma != lexeme:
                    changed[lexeme, upos, lemma] = count
            elif event[0] == _INSERTED:
                inserted[event[1]] += count
        said_as = {
            (lexeme, upos): lemma
            for (lexeme, upos, lemma), count in changed.items()
            if count >= max(_FEWEST, _SHARE * uses[lexeme, upos])
        }
        usual = (
            lemma for lemma, count in inserted.items() if count >= _INSERTED_SHARE * (count + given[lemma])
        )
        return Lexemes(said_as, frozenset(usual))

    def surface_lemmas(self, deep: Nodes) -> list[str]:
        """Empty for a silent node. A tree cannot be silent altogether."""
        lemmas = [self.said_as.get((node.lemma, node.upos), node.lemma) for node in deep]
        return lemmas if any(lemmas) else [node.lemma or "_" for node in deep]
