"""Sentence planning: which triple comes next, and whether a new sentence starts with it.

Counts for two properties back off to counts for how their triples are linked, which hold for new properties.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log

from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.mr.graph import Triple, nodes_of, roots

PLANS = "plans"
NEXT, BREAK = "next", "break"
LONG = 4  # triples in a sentence, beyond which its length is not told apart
RIVALS = 7  # of the triples still to come, those that the next is counted against
TRUST = 4.0  # observations that weigh as much as the back-off
_KEPT = 1 << 16

# For a corpus that shows nothing: how readily each kind of link is followed, and a sentence ends after it.
_LINKS = {
    "root": (0.5, 0.0),
    "branch": (0.05, 0.0),
    "repeat": (0.9, 0.1),
    "sibling": (0.4, 0.3),
    "child": (0.5, 0.3),
    "parent": (0.3, 0.4),
    "return": (0.2, 0.8),
    "jump": (0.05, 0.9),
}


def link_kind(last: Triple | None, triple: Triple, named: Collection[int], root: int) -> str:
    if last is None:
        return "root" if triple[0] == root else "branch"
    if triple[0] == last[0]:
        return "repeat" if triple[1] == last[1] else "sibling"
    if triple[0] == last[2]:
        return "child"
    if triple[2] in (last[0], last[2]):
        return "parent"
    return "return" if triple[0] in named else "jump"


def order_events(sentences: Sequence[Resolved]) -> Iterator[str]:
    """Keys to count: a question, its answer, a link, and what else it is asked of."""
    said = [(number, triple) for number, each in enumerate(sentences) for triple in _in_order(each)]
    order, graph = [triple for _, triple in said], sentences[0].graph
    # A row's text may leave facts out, but a graph's that seems to has been aligned badly.
    if len(order) < 2 or (graph.labels[0].entity and sorted(order) != sorted(graph.triples)):
        return
    yield from events_in_order(said, roots(graph.triples)[0])


def events_in_order(said: Sequence[tuple[int, Triple]], root: int) -> Iterator[str]:
    """`said` has each triple with the number of its sentence."""
    order = [triple for _, triple in said]
    for step, (number, chosen) in enumerate(said):
        last, named = order[step - 1] if step else None, nodes_of(order[:step])
        for triple in order[step : step + RIVALS] if step < len(order) - 1 else ():
            for context in ("", f"{last[1] if last else ''}\t{triple[1]}"):
                yield _key(NEXT, triple == chosen, link_kind(last, triple, named, root), context)
        if last:
            length = min(LONG, sum(n == said[step - 1][0] for n, _ in said[:step]))
            for context in ("", str(length), f"{last[1]}\t{chosen[1]}"):
                yield _key(BREAK, number != said[step - 1][0], link_kind(last, chosen, named, root), context)


def _in_order(each: Resolved) -> list[Triple]:
    """A graph's triple is said once both its ends are named."""
    first = {node: place for place, node in sorted(each.nodes.items(), reverse=True)}
    late = ((max(place, first.get(triple[0], 0)), place, triple) for place, triple in each.said)
    return [triple for _, _, triple in sorted(late)]


def _key(question: str, answer: bool, kind: str, context: str) -> str:
    return f"{question}\t{answer:d}\t{kind}\t{context}"


class Ordering:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self.ending, self._next = lru_cache(_KEPT)(self._ending), lru_cache(_KEPT)(self._next_rate)

    def _rate(self, question: str, kind: str, context: str, prior: float) -> float:
        yes, no = (self.counts.get(_key(question, answer, kind, context), 0) for answer in (True, False))
        return (yes + TRUST * prior) / (yes + no + TRUST)

    def choices(
        self, last: Triple | None, left: Sequence[Triple], named: Collection[int], root: int
    ) -> list[float]:
        """The log probability that each of the triples `left` comes next."""
        rates = [self._next(last[1] if last else "", t[1], link_kind(last, t, named, root)) for t in left]
        return [log(rate / sum(rates)) for rate in rates]

    def _next_rate(self, last: str, name: str, kind: str) -> float:
        return self._rate(NEXT, kind, f"{last}\t{name}", self._rate(NEXT, kind, "", _LINKS[kind][0]))

    def _ending(self, last: str, name: str, kind: str, length: int) -> tuple[float, float]:
        """Log probabilities that a sentence of `length` triples goes on to this one, and that it ends."""
        usual = self._rate(BREAK, kind, "", _LINKS[kind][1])
        longer = _odds(usual) * 2.5 ** (min(length, LONG) - 1.5)
        odds = _odds(self._rate(BREAK, kind, str(min(length, LONG)), longer / (1 + longer)))
        odds *= _odds(self._rate(BREAK, kind, f"{last}\t{name}", usual)) / _odds(usual)
        return -log(1 + odds), log(odds / (1 + odds))


def _odds(chance: float) -> float:
    return chance / (1 - chance)
