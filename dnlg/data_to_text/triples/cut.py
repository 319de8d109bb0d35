"""Cuts a sentence's tree into phrases: its clauses, conjoined predicates, and the modifiers of its entities.

A cut is made only where the tree and the graph agree: the words on its left do not depend on those on its
right, and each side names the ends of its own triples.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from dnlg.data_to_text.labelled import Sentence
from dnlg.data_to_text.syntax import SUBJECTS, VERBS, children, is_connector, relation, root_of, subtrees
from dnlg.data_to_text.triples.align import PRONOUN
from dnlg.data_to_text.triples.examples import Example
from dnlg.data_to_text.triples.graph import Triple, is_connected, nodes_of, pattern_of, typed
from dnlg.data_to_text.triples.observations import Observed, finite_verb, is_relative
from dnlg.data_to_text.triples.phrases import (
    CLAUSE,
    FIGURE,
    NOBODY,
    SEQUEL,
    TAIL,
    Phrase,
    is_bare,
    node_slot,
    renumbered,
)
from dnlg.data_to_text.triples.soundness import is_sound
from dnlg.languages import Grammar

MOST_TRIPLES = 7


@dataclass(frozen=True)
class Cut:
    phrase: Phrase
    nodes: tuple[int, ...]  # the graph's node in each of the pattern's roles
    words: tuple[tuple[str, str], ...]  # with their parts of speech; a slot has no word, and its term's form


def cuts(example: Example, grammar: Grammar, most: int = MOST_TRIPLES) -> Iterator[Cut]:
    """The phrases that say up to `most` triples."""
    said = [example.said(sentence) for sentence in example.sentences]
    times = Counter(triple for triples in said for _, triple in triples)
    for sentence, triples in zip(example.sentences, said, strict=True):
        # Where two sentences name both ends of a triple, there is no telling which of them says it.
        if triples and all(times[triple] == 1 for _, triple in triples):
            yield from _Cutter(Observed(example, sentence, grammar), triples, most).cuts()


class _Cutter:
    def __init__(self, observed: Observed, said: Sequence[tuple[int, Triple]], most: int) -> None:
        self.observed, self.said, self.most = observed, said, most
        self.sentence: Sentence = observed.sentence
        self.nodes = observed.nodes
        self.spans = subtrees(self.sentence, range(len(self.sentence)))
        self.root = root_of(self.sentence)

    def cuts(self) -> Iterator[Cut]:
        size = len(self.sentence)
        points = [0, *(place for place in range(1, size) if self._is_joint(place)), size]
        ends = {size, *filter(self._can_end, points[1:-1])}
        for start, end in combinations(points, 2):
            if end in ends:
                yield from self._phrases(start, end)

    def _is_joint(self, place: int) -> bool:
        """Whether a modifier or a conjunct starts here."""
        word = self.sentence[place]
        opens = is_connector(word) or is_relative(word) or word.upos == "ADP" or word.tag == "VBN"
        follows = place - 1 in self.nodes or (
            is_connector(word) and not is_connector(self.sentence[place - 1])
        )
        if not (opens and follows) or (top := self._top(place)) is None:
            return False
        # With no entity of its own, it may finish the wording before it: `has A to its west`.
        named = [self.sentence[i].label for i in self.spans[top] if i in self.nodes]
        mentions = self.observed.example.mentions
        return is_connector(word) or any(mentions[int(label)].way != PRONOUN for label in named[:1])

    def _top(self, place: int) -> int | None:
        """The head of the largest phrase that starts here, if that hangs from something before it."""
        tops = (
            i for i, span in enumerate(self.spans) if span[0] == place and 0 <= self.sentence[i].head < place
        )
        return next(tops, None)

    def _can_end(self, end: int) -> bool:
        before, after = ([t for place, t in self.said if (place < end) == side] for side in (True, False))
        shortens_list = not {t[:2] for t in before}.isdisjoint(t[:2] for t in after)
        return not shortens_list and all(word.head < end for word in self.sentence[:end])

    def _phrases(self, start: int, end: int) -> Iterator[Cut]:
        while end > start and is_connector(self.sentence[end - 1]):
            end -= 1
        triples = [triple for place, triple in self.said if start <= place < end]
        if not triples or len(triples) > self.most or not is_connected(triples):
            return
        first = next(place for place in range(start, end) if not is_connector(self.sentence[place]))
        top = self._top(start) if start else self.root
        if top is None or top >= end:
            return
        if start and any(word.head < start for word in self.sentence[top + 1 : end]):
            return  # two phrases side by side, which may have different heads
        places = list(range(first, end))
        is_conjunct = relation(self.sentence[top]) in ("conj", "parataxis")
        has_subject = any(relation(word) in SUBJECTS for word in children(self.sentence, top))
        verb = finite_verb(self.sentence, top)
        if not start or (is_conjunct and has_subject):
            if has_subject and verb is not None and verb < end:
                yield from self._clause(places, triples, verb)
        elif is_conjunct:
            subject = self.observed.subject(top)
            if verb == first and subject in self.nodes:
                yield from self._made(CLAUSE, places, triples, self.nodes[subject], True)
        elif start - 1 in self.nodes and self._is_aside(start, top):
            anchor = self.nodes[start - 1]
            yield from self._made(TAIL, list(range(start, end)), triples, anchor)
            if is_relative(self.sentence[first]) and verb == first + 1:
                yield from self._made(CLAUSE, places[1:], triples, anchor, True)

    def _is_aside(self, start: int, top: int) -> bool:
        """A clause or an apposition is about the name before it; a prepositional phrase may be the verb's."""
        if any(relation(word) == "cc" for word in self.sentence[start : start + 2]):
            return False
        mention = self.observed.example.mentions[int(self.sentence[start - 1].label)]
        is_clause = self.sentence[top].upos in VERBS or is_connector(self.sentence[start])
        return mention.way != PRONOUN and (is_clause or self.sentence[top].head == start - 1)

    def _clause(self, places: list[int], triples: list[Triple], verb: int) -> Iterator[Cut]:
        understood = nodes_of(triples) - {self.nodes[place] for place in places if place in self.nodes}
        before = [place for place in places if place < verb and place not in self.observed.articles]
        if not understood:
            opener = self.nodes.get(before[0], NOBODY) if len(before) == 1 else NOBODY
            yield from self._made(CLAUSE, places, triples, opener)
        elif len(understood) == 1:
            yield from self._made(SEQUEL, places, triples, understood.pop())

    def _made(
        self, site: str, places: list[int], triples: list[Triple], anchor: int, lacks_subject: bool = False
    ) -> Iterator[Cut]:
        observed = self.observed
        named = [self.nodes[place] for place in places if place in self.nodes]
        if {*named, anchor} - {NOBODY} != nodes_of(triples) or not is_sound(observed, places, triples):
            return
        places = [place for place in places if place not in observed.articles]
        tokens = (*[node_slot(anchor)] * lacks_subject, *map(observed.token, places))
        pattern, nodes = pattern_of(
            tuple(typed(triples, [term.form for term in observed.example.graph.terms]))
        )
        role = {node: number for number, node in enumerate(nodes)} | {NOBODY: NOBODY}
        assumed = (*observed.needs(places), *((node, FIGURE) for node in observed.figures(places)))
        needs = sorted({(role[node], need) for node, need in assumed if node in role})
        phrase = Phrase(pattern, site, renumbered(tokens, role), role[anchor], tuple(needs))
        lacks_genitive = site != TAIL and is_bare(tokens[0])  # `A owner is B`
        if len(tokens) > 1 and not lacks_genitive:
            yield Cut(phrase, nodes, tuple(word for place in places for word in observed.classed(place)))
