"""Trees as flat lists of items, parents first, with `NONE` for an empty gap: a variant is then a splice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dnlg.data_to_text.search.chart.chart import NONE, Chart, Records
from dnlg.data_to_text.search.chart.layout import AT_SENTENCE, GAP, Fragments
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import MIXER, Floats, Ints, Ragged

Hashes = NDArray[np.uint64]


class Trees(NamedTuple):
    derivations: Ragged
    tokens: Ragged
    scores: Floats
    hashes: Hashes  # of their tokens


@compiled
def derive(chart: Chart, forest: int, most: int) -> Ragged:
    """The first trees that a forest has grown."""
    starts, nodes, tree = [np.int32(0)], [np.int32(0)][:0], chart.forests[forest]["first"]
    while tree != NONE and len(starts) <= most:
        _flatten(chart.items, chart.slots, tree, nodes)
        starts.append(np.int32(len(nodes)))
        tree = chart.items[tree]["next"]
    return Ragged(_array(starts), _array(nodes))


@compiled
def revise(chart: Chart, trees: Ragged, width: int) -> Ragged:
    """The trees that differ from these in one subtree, which is one of the first `width` of its forest."""
    items, (old_starts, old) = chart.items, trees
    starts, nodes = [np.int32(0)], [np.int32(0)][:0]
    for tree in range(len(old_starts) - 1):
        for start in range(old_starts[tree] + 1, old_starts[tree + 1]):
            if old[start] == NONE:
                continue
            stop, unread = start, 1
            while unread:
                unread += items[old[stop]]["slots"] - 1
                stop += 1
            other = chart.forests[items[old[start]]["forest"]]["first"]
            for _ in range(width):
                if other == NONE:
                    break
                for place in range(old_starts[tree], start):
                    nodes.append(old[place])
                _flatten(items, chart.slots, other, nodes)
                for place in range(stop, old_starts[tree + 1]):
                    nodes.append(old[place])
                starts.append(np.int32(len(nodes)))
                other = items[other]["next"]
    return Ragged(_array(starts), _array(nodes))


@compiled
def spell(index: Fragments, items: Records, trees: Ragged, known: Hashes) -> Trees:
    """The trees with their tokens, but for those that read like an earlier one or a `known` one."""
    (starts, nodes), (first_parts, parts) = trees, index.parts
    fragments, most = np.zeros(len(nodes), np.int32), 0
    for at in range(len(nodes)):
        fragments[at] = items[nodes[at]]["fragment"]
        most += first_parts[fragments[at] + 1] - first_parts[fragments[at]]
    seen = np.zeros(4 * (len(known) + len(starts)), np.uint64)
    for hashed in known:
        _is_new(seen, hashed)
    kept = Ragged(np.zeros(len(starts), np.int32), np.empty(len(nodes), np.int32))
    tokens = Ragged(np.zeros(len(starts), np.int32), np.empty(most, np.int32))
    scores, hashes, size = np.empty(len(starts)), np.empty(len(starts), np.uint64), 0
    open_nodes = np.empty((len(nodes), 3), np.int32)  # for each: its next part, its last, and its next gap

    for tree in range(len(starts) - 1):
        at, depth, end, score, hashed = starts[tree], 0, tokens.starts[size], 0.0, np.uint64(0)
        while depth or at == starts[tree]:
            if depth:
                part = open_nodes[depth - 1, 0]
                if part >= open_nodes[depth - 1, 1]:
                    depth -= 1
                    continue
                open_nodes[depth - 1, 0] += 1
                if parts[part] != GAP:
                    tokens.values[end], end = parts[part], end + 1
                    hashed = hashed * MIXER + np.uint64(parts[part] + 1)
                    continue
                site = index.gap_sites[open_nodes[depth - 1, 2]]
                open_nodes[depth - 1, 2] += 1
                if nodes[at] == NONE:  # a sentence that is left out takes its stop with it
                    open_nodes[depth - 1, 0] += index.kinds[site] == AT_SENTENCE
                    at += 1
                    continue
            fragment = fragments[at]
            open_nodes[depth, 0], open_nodes[depth, 1] = first_parts[fragment], first_parts[fragment + 1]
            open_nodes[depth, 2] = index.first_gaps[fragment]
            at, depth, score = at + 1, depth + 1, score + items[nodes[at]]["own"]
        if _is_new(seen, hashed):
            for place in range(at - starts[tree]):
                kept.values[kept.starts[size] + place] = nodes[starts[tree] + place]
            kept.starts[size + 1], tokens.starts[size + 1] = kept.starts[size] + at - starts[tree], end
            scores[size], hashes[size], size = score, hashed, size + 1
    return Trees(_first(kept, size), _first(tokens, size), scores[:size], hashes[:size])


@compiled
def _flatten(items: Records, slots: Records, tree: np.int32, nodes: list[np.int32]) -> None:
    # What is still to visit waits at the end of the list itself.
    done = len(nodes)
    nodes.append(tree)
    while done < len(nodes):
        item = items[nodes[done]]
        done += 1
        for gap in range(item["slots"]):
            nodes.insert(done + gap, slots[item["first_slot"] + gap]["tree"])


@compiled
def _is_new(seen: Hashes, hashed: np.uint64) -> bool:
    """Add a hash to a table in which 0 marks a free place."""
    place = np.int64((hashed * MIXER >> np.uint64(32)) % np.uint64(len(seen)))
    while seen[place] and seen[place] != hashed:
        place = (place + 1) % len(seen)
    is_new = not seen[place]
    seen[place] = hashed
    return is_new


@compiled
def _first(lists: Ragged, size: int) -> Ragged:
    return Ragged(lists.starts[: size + 1], lists.values[: lists.starts[size]])


@compiled
def _array(numbers: list[np.int32]) -> Ints:
    array = np.empty(len(numbers), np.int32)
    for place, number in enumerate(numbers):
        array[place] = number
    return array
