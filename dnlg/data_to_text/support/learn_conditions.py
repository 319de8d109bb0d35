"""Finds the wording that depends on values. It is kept only where a category gives it a sure condition."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import TYPE_CHECKING

import numpy as np

from dnlg.data_to_text.grammar.syntax import SUBJECTS, lineage
from dnlg.data_to_text.mr.labels import Condition
from dnlg.data_to_text.support.columns import Columns, Mask
from dnlg.data_to_text.support.government import link
from dnlg.data_to_text.support.lexicon import entry, is_named_by

if TYPE_CHECKING:
    from dnlg.data_to_text.support.learn_lexicon import Said

NEARLY_ALL = 0.85  # of a word's uses, that must meet its condition
STRAY = 0.03  # of its uses, at each end of a range
NARROW = 0.75  # the most of the texts that may, for it to be a condition at all
SURPRISE = 7.0  # chance must explain that less than once in e to this, for each column tried
GIVEN_IN = 0.8  # a column must be in this share of the texts that it is to explain
WELL_SEEN = 12  # beside a word that depends on values, one with fewer uses may do so unseen
MIXED = 0.25  # a word suits only some values if the others have it less often than this, by comparison
SWAPPED = 0.2


def learn_conditions(
    said: Sequence["Said"], wording: Mapping[str, set[str]], columns: Columns, closed: bool
) -> tuple[dict[str, Condition], dict[str, set[str]]]:
    """The conditions by topic and word; and by topic, the words whose condition is not known."""
    texts: dict[str, set[int]] = defaultdict(set)
    hits: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    inside: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))  # the values' own words
    kinds: dict[tuple[str, str], str] = {}
    for one in said:
        topic = one.fact.topics[0]
        texts[topic].add(one.text)
        for word in set(re.findall(r"[^\W\d]{2,}", one.fact.label.key)) if not closed else ():
            inside[topic][word].add(one.text)
        for use in (use for use in one.fact.uses if use.word in wording.get(topic, ())):
            hits[topic][use.word].add(one.text)
            kinds[topic, use.word] = use.kind
    conditions, unknown = {}, _swapping(said)
    for topic, words in sorted(hits.items()):
        among = columns.mask(texts[topic])
        for word, found in sorted(words.items()):
            used = columns.mask(found)
            if len(found) < 5 or is_named_by(word, topic, said[0].sentence.language):
                continue
            if _follows_a_number(used, among, columns):
                unknown[topic].add(word)
            elif condition := _category(used, among, columns):
                conditions[entry(topic, word)] = condition
            elif _follows_its_value(found, texts[topic], inside[topic].values()):
                unknown[topic].add(word)
        suspect = {kinds[topic, word] for word in unknown[topic] if word in words}
        unknown[topic] |= {w for w, n in words.items() if len(n) < WELL_SEEN and kinds[topic, w] in suspect}
    return conditions, unknown


def _follows_a_number(used: Mask, among: Mask, columns: Columns) -> bool:
    """Whether a word keeps to a range of some number, or to one outcome of a comparison."""
    for numbers in columns.numbers.values():
        given = among & ~np.isnan(numbers)
        if given.sum() >= GIVEN_IN * among.sum() and (met := numbers[used & given]).size >= 5:
            low, high = np.sort(met)[[spare := int(STRAY * met.size), -1 - spare]]
            inside = (numbers >= low) & (numbers <= high)
            if _is_telling(used & given, given, inside, columns, len(columns.numbers)):
                return True
    return False


def _follows_its_value(used: set[int], among: set[int], groups: Iterable[set[int]]) -> bool:
    """In a column of mixed things a verb suits only some: one attends a school, but not a degree."""
    for group in (group for group in groups if 0.1 * len(among) <= len(group) <= 0.9 * len(among)):
        counts = [(len(used & side), len(side)) for side in (group, among - group)]
        (few, of_few), (many, of_many) = sorted(counts, key=lambda pair: pair[0] / pair[1])
        expected = many / of_many * of_few
        if few < MIXED * expected and (expected - few) ** 2 / expected >= 2 * SURPRISE:
            return True
    return False


def _category(used: Mask, among: Mask, columns: Columns) -> Condition | None:
    found = []
    for field, values in columns.categories.items():
        given = among & columns.present[field]
        if given.sum() >= GIVEN_IN * among.sum():
            rates = {value: (used & has).sum() / ((given & has).sum() + 2) for value, has in values.items()}
            usual = sorted(value for value, rate in rates.items() if rate >= 0.4 * max(rates.values()))
            inside = np.logical_or.reduce([values[value] for value in usual])
            if _is_telling(used & given, given, inside, columns, len(columns.categories), len(usual)):
                found.append(((inside & given).sum() / given.sum(), Condition(field, tuple(usual))))
    return min(found)[1] if found else None


def _is_telling(used: Mask, among: Mask, inside: Mask, columns: Columns, tried: int, fitted: int = 2) -> bool:
    """`fitted` uses were spent on choosing what is inside."""
    share = (inside & among).sum() / among.sum()
    if not 0 < share <= NARROW or (used & inside).sum() < NEARLY_ALL * used.sum():
        return False
    return bool(-(columns.distinct(used & inside) - fitted) * log(share) >= SURPRISE + log(tried))


def _swapping(said: Sequence["Said"]) -> dict[str, set[str]]:
    """The verbs that take two fields either way round, as `beat` does: the values decide which."""
    orders: Counter[tuple[str, str, str]] = Counter()
    for each in {id(one.sentence): one.sentence for one in said}.values():
        for place, node in each.nodes.items():
            marker, governor = link(each, place)
            verb = next((at for at in lineage(each.sentence, place) if each.words[at] == governor), None)
            if verb is None or marker in SUBJECTS or each.sentence[verb].upos != "VERB":
                continue
            for subject in each.with_relation(verb, ("nsubj",)):
                if each.sentence[subject].label and not each.graph.labels[node].entity:
                    actor = each.graph.labels[each.nodes[subject]].field
                    orders[governor, actor, each.graph.labels[node].field] += 1
    found: dict[str, set[str]] = defaultdict(set)
    for (word, one, other), count in orders.items():
        if one != other and SWAPPED * count <= orders[word, other, one]:
            found[one].add(word)
            found[other].add(word)
    return found
