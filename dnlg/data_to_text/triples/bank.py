"""The counted phrases, weighed for a record by how like its entities theirs were."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pyarrow as pa

from dnlg.data_to_text.names import name_words
from dnlg.data_to_text.tokens import Tokens, words_of
from dnlg.data_to_text.triples.entities import EVIDENCE, Referent, share_of
from dnlg.data_to_text.triples.graph import Pattern, untyped
from dnlg.data_to_text.triples.habits import ANIMACY, Entity
from dnlg.data_to_text.triples.phrases import BARE, CLAUSE, Phrase, decode_phrase
from dnlg.languages.grammar import THING

SCHEMA = pa.schema(
    [
        ("pattern", pa.string()),
        ("phrase", pa.string()),
        ("entities", pa.list_(pa.string())),
        ("count", pa.int64()),
    ]
)
STRANGER = 0.05  # the likeness of two entities that have nothing in common,
ALIKE = 0.25  # and what having the same properties adds; an entity's likeness to itself is 1
OTHER_FORM = 0.1
DOUBT = 0.3  # added to a pattern's weight, so that a phrase seen once is not certain
PER_TRIPLE = 3.0  # more for each further triple, since a long phrase has more room to be wrong
KEPT = 12  # phrases for each pattern and site

Row = tuple[str, str, tuple[str, ...], int]
_Uses = list[tuple[list[str], int]]  # the entity in each role, and a count


@dataclass(frozen=True)
class Weighed:
    phrase: Phrase
    share: float  # of the weight of its pattern's phrases at its site
    weight: float
    agreement: float  # the chance that another writer would use one of its n-grams


def phrases_table(rows: Iterable[Row]) -> pa.Table:
    return pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in sorted(rows)], SCHEMA)


class Bank:
    def __init__(self, table: pa.Table, known: Mapping[str, Entity]) -> None:
        self._table, self._known = table.combine_chunks(), known
        places: dict[str, list[int]] = defaultdict(list)
        for place, pattern in enumerate(table["pattern"].to_pylist()):
            places[pattern].append(place)
        self._places = {tuple(map(tuple, json.loads(key))): (p[0], len(p)) for key, p in places.items()}
        self.properties = {untyped(name) for pattern in self._places for _, name, _ in pattern}
        self.combinations = {tuple(sorted(name for _, name, _ in pattern)) for pattern in self._places}
        self._aliases = {_spelling(name): name for name in sorted(self.properties, reverse=True)}
        self._uses = lru_cache(10_000)(self._read_uses)
        self._likeness = lru_cache(500_000)(self._compare)
        self.weighed = lru_cache(50_000)(self._weigh)

    def alias(self, name: str) -> str:
        """The known property that a name spells in another way: `date_of_sale` for `saleDate`."""
        return name if name in self.properties else self._aliases.get(_spelling(name), name)

    @cached_property
    def wordings(self) -> dict[str, Tokens]:
        """By fragment id. Only a ban needs them."""
        phrases = (phrase for pattern in self._places for phrase, _ in self._read_uses(pattern))
        return {phrase.fragment: phrase.wording for phrase in phrases}

    def _read_uses(self, pattern: Pattern) -> list[tuple[Phrase, _Uses]]:
        uses = defaultdict(list)
        for row in self._table.slice(*self._places.get(pattern, (0, 0))).to_pylist():
            uses[row["phrase"]].append((row["entities"], row["count"]))
        return [(decode_phrase(pattern, phrase), found) for phrase, found in uses.items()]

    def _compare(self, referent: Referent, name: str) -> float:
        if referent.known == name:
            return 1.0
        other = self._known[name]
        shared = len(referent.features.intersection(other.features))
        overlap = shared / len(referent.features) * (shared / len(other.features)) ** 0.5
        return (STRANGER + ALIKE * overlap) * (1 if referent.form == other.term.form else OTHER_FORM)

    def _fitting(self, pattern: Pattern, referents: tuple[Referent, ...]) -> list[tuple[Phrase, _Uses]]:
        """A firm's `parent` owns it, but a person's does not."""
        found = self._uses(pattern)
        for role, name, _ in pattern:
            entity = self._known.get(referents[role].known)
            if referents[role].may_be_person and not (entity and f">{untyped(name)}" in entity.features):
                if self._is_for_things([use for _, uses in found for use in uses], role):
                    return []
                found = [(phrase, uses) for phrase, uses in found if not self._is_for_things(uses, role)]
        return found

    def _is_for_things(self, uses: _Uses, role: int) -> bool:
        """Whether these are uses with several things in this role, and with no person."""
        votes = [self._known[name].votes.get(ANIMACY, {}) for name in {names[role] for names, _ in uses}]
        shares = [share_of(found, THING) for found in votes if found]
        return len(shares) >= EVIDENCE and min(shares) > 0.5

    def _weigh(self, pattern: Pattern, referents: tuple[Referent, ...]) -> list[Weighed]:
        """The best phrases for a pattern whose roles these referents fill."""
        sites: dict[str, list[tuple[float, Phrase]]] = defaultdict(list)
        for phrase, uses in self._fitting(pattern, referents):
            weight = 0.0
            for names, count in uses:
                likeness = 1.0
                for referent, name in zip(referents, names, strict=True):
                    likeness *= self._likeness(referent, name)
                weight += count * likeness ** (2 / len(names))
            sites[phrase.site].append((weight, phrase))
        chances = _chances([found for phrases in sites.values() for found in phrases])
        best = []
        for site, phrases in sites.items():
            total = sum(weight for weight, _ in phrases) + DOUBT + PER_TRIPLE * (len(pattern) - 1)
            suited = [
                Weighed(phrase, weight / total, weight, _agreement(phrase, chances))
                for weight, phrase in _heaviest(phrases)
                if all(referents[n].meets(need) for n, need in phrase.needs)
            ]
            suited.sort(key=lambda found: -found.share * found.agreement**2)
            best += suited[: KEPT if site == CLAUSE else KEPT // 2]
        return best


def _heaviest(phrases: list[tuple[float, Phrase]]) -> Iterator[tuple[float, Phrase]]:
    """`A built in B` is left out if `A was built in B` weighs more: a parser took it for a clause."""
    clipped = set()
    for weight, phrase in sorted(phrases, key=lambda found: -found[0])[: 5 * KEPT]:
        if phrase.site != CLAUSE or phrase.tokens not in clipped:
            yield weight, phrase
        clipped.add((phrase.tokens[0], *phrase.tokens[2:]))


def _spelling(name: str) -> tuple[str, ...]:
    """A last `of` turns a property round, but one inside only orders its words."""
    words = [word.lower() for word in name_words(name)]
    if "of" in words[1:-1]:
        place = words.index("of", 1)
        words = words[place + 1 :] + words[:place]
    return tuple(words)


@lru_cache(maxsize=1 << 16)
def _ngrams(tokens: Tokens) -> tuple[Tokens, ...]:
    words = tuple(word.replace(BARE, "") for word in words_of(tokens))
    return tuple(dict.fromkeys(words[i : i + n] for n in (1, 2, 3) for i in range(len(words) - n + 1)))


def _chances(phrases: list[tuple[float, Phrase]]) -> dict[Tokens, float]:
    total = sum(weight for weight, _ in phrases) + DOUBT
    chances: dict[Tokens, float] = defaultdict(float)
    for weight, phrase in phrases:
        for gram in _ngrams(phrase.tokens):
            chances[gram] += weight / total
    return chances


def _agreement(phrase: Phrase, chances: Mapping[Tokens, float]) -> float:
    grams = _ngrams(phrase.tokens)
    return sum(1 - (1 - min(1.0, chances[gram])) ** 3 for gram in grams) / len(grams)
