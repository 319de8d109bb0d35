"""Counts how often each value is said, by which words, and beside which."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import xlogy

from dnlg.data_to_text.mr.cells import Cell, split_slot
from dnlg.data_to_text.search.neighbours.meanings import RARE, Mentions, sides_of
from dnlg.data_to_text.search.neighbours.patterns import Example
from dnlg.data_to_text.tokens import is_slot, label_of

COMMON = 4  # a value needs this many tables to be counted by itself
COPIED = 0.7  # a value with a slot in this share of its texts is said in no other way
MOST_CAUSES = 6  # of one word; further ones would be noise
CUE_LIFT, CUE_SHARE, CUE_G = 3.0, 0.08, 10.0  # how much likelier, how likely, and how surely
EXPECTED = 4.0  # a word is a misfit if it is all but absent where it should have stood this many times
ABSENT = 0.03  # that is, below this part of what was expected
TABLES_PER_COMMON = 100  # a small corpus asks for two tables, and one more for each so many
KIN_WEIGHT = 10 * COMMON  # tables that a field's other values count for, beside a copied value's own
VALUE_FIRST = 1e-3  # breaks a tie, since a field's only value is as good a cause as the field

Value = tuple[str, str]  # with its topic first


def learn_mentions(
    examples: Sequence[Example], tables: Sequence[Mapping[str, Cell]], texts: Sequence[set[str]]
) -> tuple[dict[str, dict[str, Mentions]], dict[str, list[str]]]:
    """Mentions by topic and value; and by word, the topics that bring it about whatever their values."""
    seen = Counter((c.topic, c.value) for table in tables for c in table.values() if c.number is None)
    common = min(COMMON, 2 + len(tables) // TABLES_PER_COMMON)

    def value_of(cell: Cell) -> Value:
        return cell.topic, cell.value if seen[cell.topic, cell.value] >= common else RARE

    cases: dict[Value, list[tuple[int, bool]]] = defaultdict(list)  # each table, and if its text has the slot
    beside: dict[Value, Counter[str]] = defaultdict(Counter)
    pooled: dict[str, Counter[str]] = defaultdict(Counter)
    for number, (example, table) in enumerate(zip(examples, tables, strict=True)):
        slots = [(label, sides) for label, sides in _slots(example) if label in table]
        for label, sides in slots:
            beside[value_of(table[label])].update(sides)
            pooled[table[label].topic].update(sides)
        for label, cell in table.items():
            cases[value_of(cell)].append((number, label in dict(slots)))

    cues = _cues(cases, texts)
    fields: dict[str, list[str]] = defaultdict(list)
    for topic in sorted({topic for topic, _ in cases}):
        for word in sorted(cues.pop((topic, RARE), ())):
            fields[word].append(topic)
    said = {
        v: sum(slot or not cues[v].isdisjoint(texts[n]) for n, slot in found) for v, found in cases.items()
    }
    mentions: dict[str, dict[str, Mentions]] = defaultdict(dict)
    for topic, value in sorted({*cases, *((topic, RARE) for topic, _ in cases)}):
        own = topic, value
        count, total = said.get(own, 0.0), float(len(cases.get(own, ())))
        if value == RARE or not cues[own]:
            # A value that is copied is said much as the field's others are.
            kin = [other for other in cases if other[0] == topic]
            weight = KIN_WEIGHT if count else COMMON
            count += weight * sum(said[other] for other in kin) / sum(len(cases[other]) for other in kin)
            total += weight
        misfits = _misfits(beside[own], pooled[topic] - beside[own])
        mentions[topic][value] = Mentions(round(count / total, 3), tuple(sorted(cues[own])), misfits)
    return dict(mentions), dict(fields)


def _slots(example: Example) -> Iterator[tuple[str, tuple[str, ...]]]:
    for pattern in example.patterns:
        for index, token in enumerate(pattern.tokens):
            if is_slot(token):
                yield split_slot(label_of(token))[0], sides_of(pattern.tokens, index)


def _cues(cases: Mapping[Value, list[tuple[int, bool]]], texts: Sequence[set[str]]) -> dict[Value, set[str]]:
    """Give each word to the value that best explains it, then to the best for the other tables, and so on.

    A field as a whole competes with its values, so that they get only the words that tell them apart.
    """
    holders: dict[Value, set[int]] = defaultdict(set)
    for (topic, value), found in sorted(cases.items()):
        holders[topic, RARE].update(number for number, _ in found)
        if value != RARE and sum(slot for _, slot in found) < COPIED * len(found):
            holders[topic, value].update(number for number, slot in found if not slot)
    values = [value for value in sorted(holders) if holders[value]]
    cells = [(row, number) for row, value in enumerate(values) for number in holders[value]]
    has = csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True))), (len(values), len(texts)))
    is_value = np.array([value != RARE for _, value in values])
    cues: dict[Value, set[str]] = defaultdict(set)
    shared = _shared(holders)
    for word in sorted(set().union(*texts)):
        used, left = np.array([word in text for text in texts], float), np.ones(len(texts))
        for _ in range(MOST_CAUSES):
            scores = _g_tests(has @ (used * left), has @ left, used @ left, left.sum())
            scores += VALUE_FIRST * is_value
            if scores[best := int(scores.argmax())] < CUE_G:
                break
            left[list(holders[values[best]])] = 0
            if values[best] not in shared:
                cues[values[best]].add(word)
    return cues


def _shared(holders: Mapping[Value, set[int]]) -> set[Value]:
    """Values that several fields always have together, such as a period. Their words say none of those."""
    twins: dict[tuple[str, frozenset[int]], list[Value]] = defaultdict(list)
    for (topic, value), tables in holders.items():
        if value != RARE:
            twins[value, frozenset(tables)].append((topic, value))
    return {value for values in twins.values() if len(values) > 1 for value in values}


def _g_tests(
    hits: NDArray[np.float64], sizes: NDArray[np.float64], uses: float, total: float
) -> NDArray[np.float64]:
    """For each group of texts, how surely it uses a word more than the rest do; 0 unless by far."""

    def fit(count: NDArray[np.float64], size: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(xlogy(count, count) + xlogy(size - count, size - count) - xlogy(size, size))

    scores = 2 * (fit(hits, sizes) + fit(uses - hits, total - sizes) - fit(np.array(uses), np.array(total)))
    clear = (hits * (total - sizes) >= CUE_LIFT * (uses - hits) * sizes) & (
        hits >= np.maximum(2, CUE_SHARE * sizes)
    )
    return np.where(clear, scores.round(6), 0.0)


def _misfits(own: Counter[str], others: Counter[str]) -> tuple[str, ...]:
    scale = own.total() / max(others.total(), 1)
    return tuple(
        sorted(side for side, n in others.items() if n * scale >= EXPECTED and own[side] < ABSENT * n * scale)
    )
