"""Cuts a sentence's tree into whole clauses and tails, each of which says a small graph and nothing else."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.grammar.fragment import Fragment
from dnlg.data_to_text.grammar.pruning import Pruner, Variant
from dnlg.data_to_text.grammar.punctuating import tokens_of, trimmed
from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.roles import (
    CLAUSE,
    FIGURE,
    NOBODY,
    ONE_ITEM,
    SEQUEL,
    SEVERAL,
    TAIL,
    is_bare,
    node_slot,
    renumbered,
)
from dnlg.data_to_text.grammar.soundness import is_sound
from dnlg.data_to_text.grammar.syntax import (
    HELPERS,
    NOUNS,
    SUBJECTS,
    conjuncts_before,
    finite_verb,
    is_connector,
    is_relative,
    relation,
)
from dnlg.data_to_text.mr.graph import Triple, is_connected, nodes_of, pattern_of, typed
from dnlg.data_to_text.support.judging import Judged
from dnlg.data_to_text.support.lexicon import Lexicon

MOST_TRIPLES = 7  # in one clause; a larger pattern hardly ever recurs

_TAILS = frozenset({"relcl", "acl", "advcl", "appos"})


@dataclass(frozen=True)
class Cut:
    fragment: Fragment
    nodes: tuple[int, ...]  # the graph's node in each of the pattern's roles
    dropped: int  # the facts that the text said in it, and that it does without


def cut_clauses(judged: Judged, lexicon: Lexicon, lists: Collection[str]) -> list[Cut]:
    """`lists` are the fields whose cells may hold several items."""
    if not judged.resolved.said:
        return []
    found: dict[Fragment, Cut] = {}
    for cut in sorted(_Cutter(judged, lexicon, lists).cuts(), key=lambda cut: cut.dropped):
        found.setdefault(cut.fragment, cut)
    return list(found.values())


class _Cutter:
    def __init__(self, judged: Judged, lexicon: Lexicon, lists: Collection[str]) -> None:
        self.judged, self.each, self.lists = judged, judged.resolved, lists
        self.sentence, self.pruner = self.each.sentence, Pruner(judged, lexicon.frame_set)

    def cuts(self) -> Iterator[Cut]:
        for head, word in enumerate(self.sentence):
            if not self.pruner.facts.isdisjoint(self.pruner.spans[head]) and relation(word) not in HELPERS:
                yield from self._clauses(head)
                yield from self._tails(head)

    def _clauses(self, head: int) -> Iterator[Cut]:
        each, word = self.each, self.sentence[head]
        verb, own = finite_verb(self.sentence, head), each.with_relation(head, SUBJECTS)
        first = [head, *conjuncts_before(self.sentence, head)][-1]
        top = self.sentence[first]
        is_main = (
            top.head < 0 or relation(top) == "parataxis" or (relation(top) == "ccomp" and first < top.head)
        )
        helpers = []
        if verb is None and first != head and word.tag == top.tag == "VBN":  # `was born in A and raised in B`
            helpers = [at for at in each.with_relation(first, HELPERS) if at < first]
        if verb is None and not helpers:
            return
        if own and not is_relative(self.sentence[own[0]]):
            for variant in self.pruner.phrase(head) if is_main else ():
                yield from self._made(CLAUSE, variant, NOBODY, verb)
        elif (anchor := self._subject(head)) is not None and (is_main or relation(top) in ("relcl", "acl")):
            for dropped, places in self.pruner.phrase(head):
                rest = places.difference(own).union(helpers)
                if min(at for at in rest if not is_connector(self.sentence[at])) == (
                    helpers[0] if helpers else verb
                ):
                    yield from self._made(CLAUSE, Variant(dropped, rest), anchor, None)

    def _subject(self, head: int) -> int | None:
        """The node that a predicate is about. In `A is a town that lies on B`, that is A."""
        if (place := self.each.subject(head)) is None:
            return None
        node = self.each.classified(place)
        return self.each.nodes.get(place) if node is None else node

    def _tails(self, head: int) -> Iterator[Cut]:
        """A clause or an apposition is about the name before it; a prepositional phrase may be the verb's."""
        word, before = self.sentence[head], self.pruner.spans[head][0] - 1
        if before < 0 or not self.sentence[before].label or word.head < 0 or word.head > before:
            return
        if relation(word) in _TAILS or (relation(word) in ("prep", "nmod") and word.head == before):
            for variant in self.pruner.coordination(head):
                if head in variant.places:
                    yield from self._made(TAIL, variant, self.each.nodes[before], None)

    def _made(self, site: str, variant: Variant, anchor: int, verb: int | None) -> Iterator[Cut]:
        """With an `anchor`, the words lack their subject. Otherwise `verb` is their finite one."""
        each = self.each
        named = {node for place, node in (each.nodes | each.marks).items() if place in variant.places}
        triples = _said_by(each, named, anchor)
        understood = nodes_of(triples) - named - {anchor}
        if not (0 < len(triples) <= MOST_TRIPLES and is_connected(triples)) or len(understood) > (
            anchor == NOBODY
        ):
            return
        if not {*named, anchor} - {NOBODY} <= nodes_of(triples):
            return
        places = trimmed(each, variant.places, site == TAIL)
        if not (self.pruner.is_whole(variant.places, nodes_of(triples)) and is_sound(each, places, triples)):
            return
        tokens = tokens_of(self.pruner, places)
        if site == CLAUSE and anchor != NOBODY:
            tokens = (node_slot(anchor), *tokens)
        elif understood:
            site, anchor = SEQUEL, understood.pop()
        elif (
            verb is not None
            and len(before := [at for at in places if at < verb and at not in each.silent]) == 1
        ):
            anchor = each.nodes.get(before[0], NOBODY)
        if len(tokens) < 2 - (site == TAIL) or (site != TAIL and is_bare(tokens[0])):  # `A owner is B`
            return
        pattern, nodes = pattern_of(tuple(typed(triples, [label.sort for label in each.graph.labels])))
        role = {node: number for number, node in enumerate(nodes)} | {NOBODY: NOBODY}
        assumed = (
            *each.needs(places),
            *((node, FIGURE) for node in each.figures(places)),
            *self._sizes(places),
        )
        needs = tuple(sorted({(role[node], need) for node, need in assumed if node in role}))
        yield Cut(
            Fragment(site, "", renumbered(tokens, role), False, pattern, role[anchor], needs),
            nodes,
            variant.dropped,
        )

    def _sizes(self, places: Sequence[int]) -> Iterator[tuple[int, str]]:
        """A noun that names a list's items has their number. One that they only modify does not."""
        each = self.each
        slots = {node: place for place, node in each.nodes.items()}
        for place in (at for at in places if self.sentence[at].upos in NOUNS):
            for node in self.judged.owners.get(place, ()):
                label = each.graph.labels[node]
                if label.field in self.lists and slots.get(node, 0) > place:
                    yield node, SEVERAL if label.items else ONE_ITEM


def _said_by(each: Resolved, named: set[int], anchor: int) -> list[Triple]:
    said = [triple for _, triple in each.said]
    both = [t for t in said if {t[0], t[2]} <= {*named, anchor} and not named.isdisjoint(t[::2])]
    return both + [t for t in said if t[2] in named and t[2] not in nodes_of(both)]
