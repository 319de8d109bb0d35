"""Finds the wording that depends on values. It is kept only where its condition holds on held-out texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.syntax import SUBJECTS, lineage
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.support.columns import STRAY, Columns, Fit, Mask
from dnlg.data_to_text.support.government import link
from dnlg.data_to_text.support.lexicon import entry, is_named_by
from dnlg.languages.relations import NUMBER

if TYPE_CHECKING:
    from dnlg.data_to_text.support.learn_lexicon import Said

NARROW = 0.8  # the most of the texts that may meet a condition, unless it is sharp
SUSPECT, SURE = 7.5, 10.0  # the evidence from which a word may depend on values, and is known to
HELD_OUT = 0.7  # of its held-out uses, those that must meet it; a fitted range leaves out its two ends
WELL_SEEN = 12  # beside a word that depends on values, one with fewer uses may do so unseen
MIXED = 0.25  # a word suits only some values if the others have it less often than this, by comparison
SWAPPED = 0.2  # a word's two fields come in either order if one has this part of the other's uses
SMALLEST_SIDE = 0.1  # of the texts, on each side of a comparison between kinds of value
LEAST, POOLED_FROM = 5, 3  # uses of a word, for it to be tested by itself and with its synonyms
NEAR = 2  # words between a number and a preposition that bears on it
MARKER = "marker"  # the kind of such a preposition


def learn_conditions(
    said: Sequence["Said"],
    wording: Mapping[str, set[str]],
    columns: Columns,
    ontology: Ontology,
    closed: bool,
) -> tuple[dict[str, Condition], dict[str, set[str]]]:
    """The conditions by topic and word; and by topic, the words whose condition is not known."""
    facts: dict[str, list[Said]] = defaultdict(list)
    for one in said:
        facts[one.fact.topics[0]].append(one)
    conditions, swapping, unknown = dict[str, Condition](), _swapping(said), defaultdict[str, set[str]](set)
    rules = ontology.rules
    unsigned = {formula.name for formula in rules.formulas if formula.absolute}
    presupposed = [each for each in columns.presupposed() if _are_said_together(each, facts)]
    for topic, own in sorted(facts.items()):
        words = _Words(topic, own, wording.get(topic, set()), columns)
        found, doubted = words.dependent()
        found = (
            words.by_hidden_test(rules.hidden_tests.get(topic, ()), topic in unsigned)
            | words.pooled(found)
            | found
        )
        doubted |= (swapping[topic] | (set() if closed else words.mixed())) & words.used.keys()
        # Beside a word that depends on values, one with few uses may do so unseen.
        suspect = {words.kinds[w] for w in (*doubted, *(w for w in found if found[w].is_numeric))}
        doubted |= {
            w for w, used in words.used.items() if used.sum() < WELL_SEEN and words.kinds[w] in suspect
        }
        own_tests = [test for test in presupposed if topic in (test.field, test.against)]
        granted = words.taken_for_granted(ontology.occasions.get(topic) or next(iter(own_tests), None))
        found = {word: granted[word] for word in granted if word not in doubted} | found
        unknown[topic] = {word for word in doubted - found.keys() if words.kinds[word] != MARKER}
        conditions |= {entry(topic, word): condition for word, condition in found.items()}
    return conditions, unknown


def _are_said_together(comparison: Condition, facts: Mapping[str, Sequence["Said"]]) -> bool:
    """Only wording that joins two numbers can presuppose their order. Dates have their order by nature."""
    one, other = (
        {id(s.sentence) for s in facts.get(f, ()) if s.fact.label.form == NUMBER}
        for f in (comparison.field, comparison.against)
    )
    return 2 * len(one & other) > len(one | other)


class _Words:
    """A topic's wording, and the prepositions beside its numbers, which can turn them round: `5 below`."""

    def __init__(self, topic: str, said: Sequence["Said"], wording: set[str], columns: Columns) -> None:
        self._topic, self._said, self._columns = topic, said, columns
        self._among, self.kinds = columns.mask(one.text for one in said), dict[str, str]()
        texts: dict[str, list[int]] = defaultdict(list)
        for one in said:
            uses = [(use.word, use.kind) for use in one.fact.uses if use.word in wording]
            for word, kind in (*uses, *((word, MARKER) for word in _markers(one))):
                texts[word].append(one.text)
                self.kinds[word] = kind
        self.used = {word: columns.mask(found) for word, found in sorted(texts.items())}

    def _is_named(self, word: str) -> bool:
        return is_named_by(word, self._topic, self._said[0].sentence.language)

    def dependent(self) -> tuple[dict[str, Condition], set[str]]:
        """The words whose own uses show their condition, and those whose uses only hint at one."""
        found, doubted = {}, set()
        for word, used in ((word, used) for word, used in self.used.items() if used.sum() >= LEAST):
            if not (fit := _suspected(used, self._among, self._columns)):
                continue
            is_free = not self._is_named(word) and self.kinds[word] != MARKER
            if _is_sure(fit, used, self._among, self._columns) and (is_free or fit.condition.is_numeric):
                found[word] = fit.condition
            elif is_free:
                doubted.add(word)
        return found, doubted

    def taken_for_granted(self, condition: Condition | None) -> dict[str, Condition]:
        """Every text of the topic met it, so its words may need it: `reduced from A to B`, `only A left`."""
        return {word: condition for word in self.used if condition and not self._is_named(word)}

    def pooled(self, known: Mapping[str, Condition]) -> dict[str, Condition]:
        """Synonyms that each keep to one side of a comparison are evidence together: `rose`, `climbed`."""
        found: dict[str, Condition] = {}
        for kind in sorted(set(self.kinds.values())):
            alike = {w: u for w, u in self.used.items() if self.kinds[w] == kind and u.sum() >= POOLED_FROM}
            for word, condition in self._columns.sides(alike, self._among, SURE).items():
                side = self._among & self._columns.meeting(condition)
                narrower = self._columns.best_fit(alike[word], side)  # `soared` is for the greatest gains
                is_narrow = narrower and narrower.evidence > 0 and narrower.condition.is_numeric
                if word not in known and not self._is_named(word) and not is_narrow:
                    found[word] = condition
        return found

    def by_hidden_test(self, tests: Sequence[Condition], with_markers: bool) -> dict[str, Condition]:
        """Where a rule hides a sign or a side, a word that met only one outcome keeps to it."""
        meeting = {test: self._columns.meeting(test) for test in tests}
        kept = ((w, test) for w, used in self.used.items() for test in tests if meeting[test][used].all())
        return {
            w: test for w, test in kept if not self._is_named(w) and (with_markers or self.kinds[w] != MARKER)
        }

    def mixed(self) -> set[str]:
        inside: dict[str, set[int]] = defaultdict(set)  # the values' own words
        for one in self._said:
            for word in re.findall(r"[^\W\d]{2,}", one.fact.label.key):
                inside[word].add(one.text)
        texts = {one.text for one in self._said}
        return {
            word
            for word, used in self.used.items()
            if used.sum() >= LEAST and not self._is_named(word)
            if _follows_its_value(set(used.nonzero()[0].tolist()), texts, inside.values())
        }


def _markers(one: "Said") -> Iterator[str]:
    each, place = one.sentence, one.fact.place
    for at in (
        range(max(place - NEAR, 0), min(place + NEAR + 1, len(each.words)))
        if one.fact.label.form == NUMBER
        else ()
    ):
        if each.sentence[at].upos in ("ADP", "SCONJ") and not each.sentence[at].label:
            yield each.words[at]


def _suspected(used: Mask, among: Mask, columns: Columns) -> Fit | None:
    if not (fit := columns.best_fit(used, among)) or fit.evidence < SUSPECT:
        return None
    return fit if (fit.inside & among).sum() <= NARROW * among.sum() or _is_sharp(fit, used) else None


def _is_sharp(fit: Fit, used: Mask) -> bool:
    return bool((used & ~fit.inside).sum() <= 2 * STRAY * used.sum())


def _is_sure(fit: Fit, used: Mask, among: Mask, columns: Columns) -> bool:
    """A word that only leans towards some numbers has no condition."""
    if fit.evidence < SURE or (fit.condition.is_numeric and not _is_sharp(fit, used)):
        return False
    return bool((columns.held_out(used, among) & used).sum() >= HELD_OUT * used.sum())


def _follows_its_value(used: set[int], among: set[int], groups: Iterable[set[int]]) -> bool:
    """In a column of mixed things a verb suits only some: one attends a school, but not a degree."""
    for group in (
        group
        for group in groups
        if SMALLEST_SIDE * len(among) <= len(group) <= (1 - SMALLEST_SIDE) * len(among)
    ):
        counts = [(len(used & side), len(side)) for side in (group, among - group)]
        (few, of_few), (many, of_many) = sorted(counts, key=lambda pair: pair[0] / pair[1])
        expected = many / of_many * of_few
        if few < MIXED * expected and (expected - few) ** 2 / expected >= 2 * SUSPECT:
            return True
    return False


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
                # Where word order is free, a parser often takes a later value for the subject.
                if subject < place and each.sentence[subject].label and not each.graph.labels[node].entity:
                    actor = each.graph.labels[each.nodes[subject]].field
                    orders[governor, actor, each.graph.labels[node].field] += 1
    found: dict[str, set[str]] = defaultdict(set)
    for (word, one, other), count in orders.items():
        if one != other and SWAPPED * count <= orders[word, other, one] and not is_derived(one):
            found[one].add(word)
            found[other].add(word)
    return found
