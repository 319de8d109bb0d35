"""The counted clauses, weighed for a record by how like its entities theirs were."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa

from dnlg.data_to_text.grammar.clauses import Cut
from dnlg.data_to_text.grammar.fragment import Fragment, decode_fragment, encode_fragment
from dnlg.data_to_text.grammar.roles import BARE, CLAUSE, TAIL
from dnlg.data_to_text.mr.graph import Graph, Pattern, untyped
from dnlg.data_to_text.referring.habits import ANIMACY, Entity
from dnlg.data_to_text.referring.referents import EVIDENCE, Referent, share_of
from dnlg.data_to_text.tokens import Tokens, words_of
from dnlg.languages.relations import THING

SCHEMA = pa.schema(
    [
        ("pattern", pa.string()),
        ("clause", pa.string()),
        ("entities", pa.list_(pa.string())),
        ("weight", pa.float64()),
    ]
)
STRANGER = 0.05  # the likeness of two entities that have nothing in common,
ALIKE = 0.25  # and what having the same properties adds; an entity's likeness to itself is 1
OTHER_FORM = 0.1
DOUBT = 0.3  # added to a pattern's weight, so that a phrase seen once is not certain
PER_TRIPLE = 3.0  # more for each further triple, since a long phrase has more room to be wrong
KEPT = 12  # phrases for each pattern and site

USUAL, USUAL_FROM = 0.04, 3  # the share of its rarest field's mentions, and the count, of a usual clause
FEW_MENTIONS = 30  # of a field, below which a clause needs one use fewer
PER_DROPPED = 0.5  # what a clause counts for, for each fact that pruning took from it

_Uses = list[tuple[list[str], float]]  # the entity in each role, and a weight


@dataclass(frozen=True)
class Weighed:
    phrase: Fragment
    share: float  # of the weight of its pattern's phrases at its site
    weight: float
    agreement: float  # the chance that another writer would use one of its n-grams


def encode_cut(cut: Cut, graph: Graph) -> str:
    names = [label.value * label.entity for label in map(graph.labels.__getitem__, cut.nodes)]
    return json.dumps([encode_fragment(cut.fragment), names, cut.dropped], ensure_ascii=False)


def clause_of(key: str) -> Fragment:
    return decode_fragment(json.loads(key)[0])


def clauses_table(counts: Mapping[str, int], said: Mapping[str, int] | None = None) -> pa.Table:
    """From the counts of encoded cuts. With how often each field was `said`, only the usual are kept."""
    weights: dict[tuple[str, tuple[str, ...]], float] = defaultdict(float)
    seen, totals = Counter[str](), dict[str, float]()
    for key, count in sorted(counts.items()):
        clause, names, dropped = json.loads(key)
        weights[clause, tuple(names)] += count * PER_DROPPED**dropped
        totals[clause] = totals.get(clause, 0.0) + count * PER_DROPPED**dropped
        seen[clause] += count

    def is_usual(clause: str) -> bool:
        rarest = (
            min(said.get(untyped(name), 0) for _, name, _ in decode_fragment(clause).pattern) if said else 0
        )
        least = USUAL_FROM - (rarest < FEW_MENTIONS)
        return not said or (seen[clause] >= least and totals[clause] >= USUAL * rarest)

    kept = set(filter(is_usual, seen))
    rows = sorted(
        (json.dumps(decode_fragment(clause).pattern, ensure_ascii=False), clause, names, weight)
        for (clause, names), weight in weights.items()
        if clause in kept
    )
    return pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in rows], SCHEMA)


class Bank:
    def __init__(self, table: pa.Table, known: Mapping[str, Entity]) -> None:
        self._table, self._known = table.combine_chunks(), known
        places: dict[str, list[int]] = defaultdict(list)
        for place, pattern in enumerate(table["pattern"].to_pylist()):
            places[pattern].append(place)
        self._places = {tuple(map(tuple, json.loads(key))): (p[0], len(p)) for key, p in places.items()}
        self.properties = {untyped(name) for pattern in self._places for _, name, _ in pattern}
        self.combinations = {tuple(sorted(name for _, name, _ in pattern)) for pattern in self._places}
        self._uses = lru_cache(10_000)(self._read_uses)
        self._likeness = lru_cache(500_000)(self._compare)
        self.weighed = lru_cache(50_000)(self._weigh)

    def says_alone(self, name: str) -> bool:
        """Whether some whole clause says just this property."""
        patterns = (p for p in self._places if len(p) == 1 and untyped(p[0][1]) == name)
        return any(clause.site != TAIL for pattern in patterns for clause, _ in self._uses(pattern))

    def _read_uses(self, pattern: Pattern) -> list[tuple[Fragment, _Uses]]:
        uses = defaultdict(list)
        for row in self._table.slice(*self._places.get(pattern, (0, 0))).to_pylist():
            uses[row["clause"]].append((row["entities"], row["weight"]))
        return [(decode_fragment(phrase), found) for phrase, found in uses.items()]

    def _compare(self, referent: Referent, name: str) -> float:
        if not name or referent.known == name:  # a row's values are all alike
            return 1.0
        if not (referent.features and (other := self._known.get(name))):
            return STRANGER + ALIKE
        shared = len(referent.features.intersection(other.features))
        overlap = shared / len(referent.features) * (shared / len(other.features)) ** 0.5
        return (STRANGER + ALIKE * overlap) * (1 if referent.form == other.term.form else OTHER_FORM)

    def _fitting(self, pattern: Pattern, referents: tuple[Referent, ...]) -> list[tuple[Fragment, _Uses]]:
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
        known = self._known.keys() & {names[role] for names, _ in uses}
        votes = [self._known[name].votes.get(ANIMACY, {}) for name in known]
        shares = [share_of(found, THING) for found in votes if found]
        return len(shares) >= EVIDENCE and min(shares) > 0.5

    def _weigh(self, pattern: Pattern, referents: tuple[Referent, ...]) -> list[Weighed]:
        """The best phrases for a pattern whose roles these referents fill."""
        sites: dict[str, list[tuple[float, Fragment]]] = defaultdict(list)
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


def _heaviest(phrases: list[tuple[float, Fragment]]) -> Iterator[tuple[float, Fragment]]:
    """`A built in B` is left out if `A was built in B` weighs more: a parser took it for a clause."""
    clipped = set()
    for weight, phrase in sorted(phrases, key=lambda found: -found[0])[: 5 * KEPT]:
        if phrase.site != CLAUSE or phrase.tokens not in clipped:
            yield weight, phrase
        clipped.add((phrase.tokens[0], *phrase.tokens[2:]))


@lru_cache(maxsize=1 << 16)
def _ngrams(tokens: Tokens) -> tuple[Tokens, ...]:
    words = tuple(word.replace(BARE, "") for word in words_of(tokens))
    return tuple(dict.fromkeys(words[i : i + n] for n in (1, 2, 3) for i in range(len(words) - n + 1)))


def _chances(phrases: list[tuple[float, Fragment]]) -> dict[Tokens, float]:
    total = sum(weight for weight, _ in phrases) + DOUBT
    chances: dict[Tokens, float] = defaultdict(float)
    for weight, phrase in phrases:
        for gram in _ngrams(phrase.tokens):
            chances[gram] += weight / total
    return chances


def _agreement(phrase: Fragment, chances: Mapping[Tokens, float]) -> float:
    grams = _ngrams(phrase.tokens)
    return sum(1 - (1 - min(1.0, chances[gram])) ** 3 for gram in grams) / len(grams)
