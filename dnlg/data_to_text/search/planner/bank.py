"""The counted clauses, weighed for a record by how like its entities theirs were."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.data_to_text.grammar.clauses import Cut
from dnlg.data_to_text.grammar.fragment import Fragment, decode_fragment, encode_fragment
from dnlg.data_to_text.grammar.roles import BARE, CLAUSE, TAIL
from dnlg.data_to_text.mr.graph import Graph, Pattern, untyped
from dnlg.data_to_text.referring.expressions import ANIMACY, Entity
from dnlg.data_to_text.referring.referents import EVIDENCE, Referent, share_of
from dnlg.data_to_text.tokens import Tokens, words_of
from dnlg.languages.relations import THING
from dnlg.utils.ragged import Floats, Ints, Ragged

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
WRITERS = 3  # any of whom may use an n-gram
KEPT = 12  # phrases for each pattern and site

USUAL, USUAL_FROM = 0.04, 3  # the share of its rarest field's mentions, and the count, of a usual clause
FEW_MENTIONS = 30  # of a field, below which a clause needs one use fewer
PER_DROPPED = 0.5  # what a clause counts for, for each fact that pruning took from it


@dataclass(frozen=True)
class _Uses:
    """A pattern's phrases, and each time that the corpus had one."""

    phrases: list[Fragment]
    phrase_of: Ints
    weights: Floats
    names: list[tuple[list[str], Ints]]  # for each role, its distinct entities, and which each use had
    grams: Ragged  # each phrase's n-grams, as numbers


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
        self._likenesses = lru_cache(50_000)(self._compare_all)
        self._for_people = lru_cache(10_000)(self._suit_people)
        self.weighed = lru_cache(50_000)(self._weigh)

    def says_alone(self, name: str) -> bool:
        """Whether some whole clause says just this property."""
        patterns = (p for p in self._places if len(p) == 1 and untyped(p[0][1]) == name)
        return any(clause.site != TAIL for pattern in patterns for clause in self._uses(pattern).phrases)

    def _read_uses(self, pattern: Pattern) -> _Uses:
        uses = self._table.slice(*self._places.get(pattern, (0, 0))).to_pydict()
        clauses, phrase_of = _numbered(uses["clause"])
        phrases = list(map(decode_fragment, clauses))
        grams, numbers = (_ngrams(phrase.tokens) for phrase in phrases), dict[Tokens, int]()
        return _Uses(
            phrases,
            phrase_of,
            np.array(uses["weight"]),
            list(map(_numbered, zip(*uses["entities"], strict=True))),
            Ragged.of([[numbers.setdefault(gram, len(numbers)) for gram in own] for own in grams]),
        )

    def _compare_all(
        self, pattern: Pattern, role: int, known: str, features: frozenset[str], form: str
    ) -> Floats:
        """For each use, how like the entity that it had in this role is."""

        def likeness(name: str) -> float:
            if not name or known == name:  # a row's values are all alike
                return 1.0
            if not (features and (other := self._known.get(name))):
                return STRANGER + ALIKE
            shared = len(features.intersection(other.features))
            overlap = shared / len(features) * (shared / len(other.features)) ** 0.5 if shared else 0.0
            return float(STRANGER + ALIKE * overlap) * (1 if form == other.term.form else OTHER_FORM)

        names, which = self._uses(pattern).names[role]
        return np.array(list(map(likeness, names)))[which]

    def _fitting(self, pattern: Pattern, referents: tuple[Referent, ...]) -> NDArray[np.bool_]:
        """A firm's `parent` owns it, but a person's does not."""
        fits, roles = np.ones(len(self._uses(pattern).phrases), np.bool_), tuple[int, ...]()
        for role, name, _ in pattern:
            entity = self._known.get(referents[role].known)
            if referents[role].may_be_person and not (entity and f">{untyped(name)}" in entity.features):
                roles += (role,)
        return self._for_people(pattern, roles) if roles else fits

    def _suit_people(self, pattern: Pattern, roles: tuple[int, ...]) -> NDArray[np.bool_]:
        uses = self._uses(pattern)
        fits = np.ones(len(uses.phrases), np.bool_)
        for role in roles:
            names, which = uses.names[role]
            had: list[set[str]] = [set() for _ in uses.phrases]
            for phrase, name in zip(uses.phrase_of.tolist(), which.tolist(), strict=True):
                had[phrase].add(names[name])
            if self._are_things(set().union(*compress(had, fits))):
                return fits & False
            fits &= ~np.array(list(map(self._are_things, had)))
        return fits

    def _are_things(self, names: set[str]) -> bool:
        """Whether several are, and none is a person."""
        votes = [self._known[name].votes.get(ANIMACY, {}) for name in names if name in self._known]
        shares = [share_of(found, THING) for found in votes if found]
        return len(shares) >= EVIDENCE and min(shares) > 0.5

    def _weigh(self, pattern: Pattern, referents: tuple[Referent, ...]) -> list[Weighed]:
        """The best phrases for a pattern whose roles these referents fill."""
        if pattern not in self._places:
            return []
        uses, fits = self._uses(pattern), self._fitting(pattern, referents)
        likeness = prod(
            self._likenesses(pattern, at, r.known, r.features, r.form) for at, r in enumerate(referents)
        )
        weights: Any = np.bincount(uses.phrase_of, uses.weights * likeness ** (2 / len(referents))) * fits
        agreements = _agreements(uses.grams, weights).tolist()
        sites: dict[str, list[tuple[float, Fragment, float]]] = defaultdict(list)
        for weight, phrase, agreement in compress(
            zip(weights.tolist(), uses.phrases, agreements, strict=True), fits
        ):
            sites[phrase.site].append((weight, phrase, agreement))
        best = []
        for site, phrases in sites.items():
            total = sum([weight for weight, _, _ in phrases]) + DOUBT + PER_TRIPLE * (len(pattern) - 1)
            suited = [
                Weighed(phrase, weight / total, weight, agreement)
                for weight, phrase, agreement in _heaviest(phrases)
                if all(referents[n].meets(need) for n, need in phrase.needs)
            ]
            suited.sort(key=lambda found: -found.share * found.agreement**2)
            best += suited[: KEPT if site == CLAUSE else KEPT // 2]
        return best


def _numbered(names: Iterable[str]) -> tuple[list[str], Ints]:
    numbers: dict[str, int] = {}
    which = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)
    return list(numbers), which


def _heaviest(phrases: list[tuple[float, Fragment, float]]) -> Iterator[tuple[float, Fragment, float]]:
    """`A built in B` is left out if `A was built in B` weighs more: a parser took it for a clause."""
    clipped = set()
    for weight, phrase, agreement in sorted(phrases, key=lambda found: -found[0])[: 5 * KEPT]:
        if phrase.site != CLAUSE or phrase.tokens not in clipped:
            yield weight, phrase, agreement
        clipped.add((phrase.tokens[0], *phrase.tokens[2:]))


def _ngrams(tokens: Tokens) -> tuple[Tokens, ...]:
    words = tuple(word.replace(BARE, "") for word in words_of(tokens))
    return tuple(dict.fromkeys(words[i : i + n] for n in (1, 2, 3) for i in range(len(words) - n + 1)))


def _agreements(grams: Ragged, weights: Floats) -> Floats:
    lengths = grams.lengths
    chances = np.bincount(grams.values, (weights / (weights.sum() + DOUBT)).repeat(lengths))
    used = 1 - (1 - np.minimum(chances, 1.0)) ** WRITERS
    return np.asarray(np.add.reduceat(used[grams.values], grams.starts[:-1]) / lengths)
