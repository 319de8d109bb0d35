"""Which lemmas the cascade may or must insert, and the few lexemes that are said otherwise or not at all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from dnlg.deep_generation.pairs import Pair
from dnlg.treebank import Node, Nodes, parse_feats

_TABLE, _INSERTED, _AUXILIARIES = "lexemes", "inserted", "auxiliaries"
AUX = "AUX"
_FEWEST, _SHARE = 3, 0.8  # a slip in the correspondences must not make a content word vanish
_INSERTED_SHARE = 0.1  # nor appear from nowhere


def count_lexemes(pair: Pair) -> Iterator[tuple[str, ...]]:
    for node in pair.deep:
        yield _TABLE, node.lemma, node.upos, pair.surface[node.links[0] - 1].lemma if node.links else ""
        yield from ((_INSERTED, pair.surface[word - 1].lemma) for word in node.links[1:])
        inserted = (pair.surface[word - 1] for word in node.links[1:])
        auxiliaries = sorted({word.lemma for word in inserted if word.upos == AUX})
        yield from ((_AUXILIARIES, category, *auxiliaries) for category in _categories(node.feats))


@lru_cache(maxsize=1 << 12)
def _categories(feats: str) -> tuple[str, ...]:
    """The features that an auxiliary may stand for, each with the verb's form."""
    given = parse_feats(feats)
    names = (name for name in ("Tense", "Mood", "Aspect", "Voice") if name in given)
    return tuple(f"{given.get('VerbForm', '')} {name}={given[name]}" for name in names)


@dataclass(frozen=True)
class Lexemes:
    said_as: Mapping[tuple[str, str], str]  # empty for a silent one
    function_words: frozenset[str]
    auxiliaries: Mapping[str, frozenset[str]]  # by category, those that it had every time, and twice at least

    @staticmethod
    def of(counts: Mapping[tuple[str, ...], int]) -> "Lexemes":
        changed: dict[tuple[str, str, str], int] = {}
        uses: dict[tuple[str, str], int] = defaultdict(int)
        inserted: dict[str, int] = defaultdict(int)
        given: dict[str, int] = defaultdict(int)
        always: dict[str, frozenset[str]] = {}
        met: dict[str, int] = defaultdict(int)
        for event, count in counts.items():
            if event[0] == _TABLE:
                _, lexeme, upos, lemma = event
                uses[lexeme, upos] += count
                given[lemma] += count
                if lemma != lexeme:
                    changed[lexeme, upos, lemma] = count
            elif event[0] == _INSERTED:
                inserted[event[1]] += count
            elif event[0] == _AUXILIARIES:
                had = frozenset(event[2:])
                always[event[1]] = always.get(event[1], had) & had
                met[event[1]] += count
        said_as = {
            (lexeme, upos): lemma
            for (lexeme, upos, lemma), count in changed.items()
            if count >= max(_FEWEST, _SHARE * uses[lexeme, upos])
        }
        usual = (
            lemma for lemma, count in inserted.items() if count >= _INSERTED_SHARE * (count + given[lemma])
        )
        return Lexemes(said_as, frozenset(usual), {key: had for key, had in always.items() if met[key] > 1})

    @cached_property
    def modals(self) -> set[str]:
        """The auxiliaries of a tense or a mood, of which a verb has one."""
        pairs = self.auxiliaries.items()
        return {lemma for key, lemmas in pairs if "Tense=" in key or "Mood=" in key for lemma in lemmas}

    def required(self, node: Node) -> set[str]:
        """The auxiliaries without which one of the node's features would go unsaid."""
        return {lemma for category in _categories(node.feats) for lemma in self.auxiliaries.get(category, ())}

    def surface_lemmas(self, deep: Nodes) -> list[str]:
        """Empty for a silent node. A tree cannot be silent altogether."""
        lemmas = [self.said_as.get((node.lemma, node.upos), node.lemma) for node in deep]
        return lemmas if any(lemmas) else [node.lemma or "_" for node in deep]
