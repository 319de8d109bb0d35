"""Finds a forest's trees best first, and only as far as asked: lazy k-best (Huang and Chiang, 2005)."""

from typing import Any

import numpy as np

from dnlg.data_to_text.search.chart.chart import NONE, Chart, Records
from dnlg.data_to_text.search.chart.choices import choices
from dnlg.data_to_text.search.chart.layout import AT_SENTENCE, GAP, Fragments
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import MIXER, Ints

PER_LABEL = -1.0  # a hopeful guess at what saying one more label will cost, to order the work
MAX_STALLS = 3  # fragments in a row that say nothing themselves; more would let the search loop

_wide: Any = np.int64  # numba compiles a function again for each width of integer that it is given


@compiled
def forest_for(chart: Chart, site: int, act: int, labels: Ints, share: int, stalls: int) -> int:
    """The forest for a share of these labels. All shapes use the same one."""
    forests, used = chart.forests, chart.used[0]
    key, size = np.uint64(((site << 24) + act + 1 << 3) + stalls), 0
    for bit in range(len(labels)):
        if share >> bit & 1:
            chart.labels[used["labels"] + size] = labels[bit]
            key = (key ^ key >> np.uint64(29)) * MIXER + np.uint64(labels[bit])
            size += 1
    bucket = (key * MIXER >> np.uint64(32)) % np.uint64(len(chart.buckets))
    number = chart.buckets[bucket]
    while number != NONE and forests[number]["key"] != key:
        number = forests[number]["next"]
    if number == NONE:
        number = used["forests"]
        forest = forests[number]
        forest["key"], forest["next"], chart.buckets[bucket] = key, chart.buckets[bucket], number
        forest["site"], forest["act"], forest["stalls"] = site, act, stalls
        forest["first_label"], forest["labels"], forest["opened"] = used["labels"], size, stalls > MAX_STALLS
        used["forests"], used["labels"] = number + 1, used["labels"] + size
    return int(number)


@compiled
def grow(index: Fragments, chart: Chart, roots: Ints, wanted: int, beam: int, margin: int) -> bool:
    """Find these forests' first trees. Stops, and returns False, if the chart has less room than `margin`."""
    forests, items, slots, used = chart.forests, chart.items, chart.slots, chart.used[0]
    waiting = [(_wide(root), wanted) for root in roots]
    while waiting:
        if max(used["forests"], used["items"], used["slots"], used["labels"]) + margin > len(items):
            return False
        number, size = waiting[-1]
        forest = forests[number]
        if not forest["opened"]:
            _open(index, chart, number, beam)
        if forest["size"] >= size or forest["agenda"] == NONE:
            waiting.pop()
            continue
        first = _wide(forest["agenda"])
        item = items[first]
        if item["settled"]:
            forest["agenda"] = item["next"]
            _offer_next(chart, first)
            _add_tree(index, chart, first)
            continue

        # The item is settled once each gap's subtree is found, and dropped if one never will be.
        score = item["own"]
        for gap in range(item["slots"]):
            slot = slots[item["first_slot"] + gap]
            if not slot["share"]:
                continue
            if slot["forest"] == NONE:
                site = index.gap_sites[index.first_gaps[item["fragment"]] + gap]
                slot["forest"] = _below(chart, number, _wide(site), slot["share"])
            below = forests[slot["forest"]]
            if below["size"] <= slot["rank"]:
                if below["opened"] and below["agenda"] == NONE:
                    forest["agenda"] = item["next"]
                else:
                    waiting.append((_wide(slot["forest"]), slot["rank"] + 1))
                break
            if slot["tree"] == NONE:
                slot["tree"] = below["first"]
                for _ in range(slot["rank"]):
                    slot["tree"] = items[slot["tree"]]["next"]
            score += items[slot["tree"]]["score"]
        else:
            forest["agenda"], item["score"], item["settled"] = item["next"], score, True
            _queue(forests, items, first)
    return True


@compiled
def _below(chart: Chart, number: int, site: int, share: int) -> int:
    forest = chart.forests[number]
    labels = chart.labels[forest["first_label"] : forest["first_label"] + forest["labels"]]
    stalls = forest["stalls"] + 1 if share == (1 << len(labels)) - 1 else 0
    return forest_for(chart, site, _wide(forest["act"]), labels, share, stalls)


@compiled
def _open(index: Fragments, chart: Chart, number: int, beam: int) -> None:
    """Put the forest's choices on its agenda."""
    forest, used = chart.forests[number], chart.used[0]
    labels = chart.labels[forest["first_label"] : forest["first_label"] + forest["labels"]]
    fragments, scores, shares = choices(index, forest["site"], forest["act"], labels, beam)
    for choice, fragment in enumerate(fragments):
        item = chart.items[used["items"]]
        item["forest"], item["fragment"], item["own"] = number, fragment, scores[choice]
        item["first_slot"] = used["slots"]
        item["slots"] = index.first_gaps[fragment + 1] - index.first_gaps[fragment]
        passed_on = 0
        for gap in range(item["slots"]):
            chart.slots[used["slots"] + gap]["share"] = shares[choice, gap]
            for bit in range(len(labels)):
                passed_on += shares[choice, gap] >> bit & 1
        item["score"] = scores[choice] + PER_LABEL * passed_on
        _queue(chart.forests, chart.items, used["items"])
        used["items"], used["slots"] = used["items"] + 1, used["slots"] + item["slots"]
    forest["opened"] = True


@compiled
def _offer_next(chart: Chart, number: int) -> None:
    """Queue the items that take one gap's next subtree. Each combination of ranks has one predecessor."""
    items, slots, used = chart.items, chart.slots, chart.used[0]
    old = items[number]
    for gap in range(old["slots"]):
        if slots[old["first_slot"] + gap]["share"]:
            items[used["items"]] = old
            for other in range(old["slots"]):
                slots[used["slots"] + other] = slots[old["first_slot"] + other]
            item, slot = items[used["items"]], slots[used["slots"] + gap]
            item["score"], item["settled"], item["first_slot"] = np.inf, False, used["slots"]
            slot["rank"], slot["tree"] = slot["rank"] + 1, NONE
            _queue(chart.forests, items, used["items"])
            used["items"], used["slots"] = used["items"] + 1, used["slots"] + old["slots"]
        if slots[old["first_slot"] + gap]["rank"]:
            break


@compiled
def _add_tree(index: Fragments, chart: Chart, number: int) -> None:
    """Add a settled item to its forest's trees, unless one of them reads the same."""
    items, (first_parts, parts) = chart.items, index.parts
    item = items[number]
    hashed, power, gap, skip = np.uint64(0), np.uint64(1), 0, False
    for place in range(first_parts[item["fragment"]], first_parts[item["fragment"] + 1]):
        if parts[place] != GAP:
            if not skip:
                hashed, power = hashed * MIXER + np.uint64(parts[place] + 1), power * MIXER
            skip = False
            continue
        child = chart.slots[item["first_slot"] + gap]["tree"]
        if child != NONE:
            hashed, power = (
                hashed * items[child]["power"] + items[child]["hash"],
                power * items[child]["power"],
            )
        # A sentence that is left out takes its stop with it.
        site = index.gap_sites[index.first_gaps[item["fragment"]] + gap]
        gap, skip = gap + 1, child == NONE and index.kinds[site] == AT_SENTENCE
    item["hash"], item["power"], item["next"] = hashed, power, NONE

    forest = chart.forests[item["forest"]]
    other = forest["first"]
    while other != NONE and items[other]["hash"] != hashed:
        other = items[other]["next"]
    if other == NONE:
        if forest["size"]:
            items[forest["last"]]["next"] = number
        else:
            forest["first"] = number
        forest["last"], forest["size"] = number, forest["size"] + 1


@compiled
def _queue(forests: Records, items: Records, number: int) -> None:
    """Put an item on its forest's agenda, after those that score as well."""
    item = items[number]
    forest = forests[item["forest"]]
    before, after = np.int32(NONE), forest["agenda"]
    while after != NONE and items[after]["score"] >= item["score"]:
        before, after = after, items[after]["next"]
    item["next"] = after
    if before == NONE:
        forest["agenda"] = number
    else:
        items[before]["next"] = number
