"""Writes a passage from left to right: a beam search over phrases and the ways to join them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from dnlg.data_to_text.grammar.roles import NOBODY, SEQUEL
from dnlg.data_to_text.mr.conditions import PRESENT
from dnlg.data_to_text.mr.graph import nodes_of, roots
from dnlg.data_to_text.search.planner.joins import (
    ASIDE,
    MODIFIER,
    PREDICATE,
    RESUMED,
    SECOND_CLAUSE,
    SENTENCE,
    Context,
    Joiner,
    Step,
)
from dnlg.data_to_text.search.planner.order import Ordering, link_kind
from dnlg.data_to_text.search.planner.passage import Option
from dnlg.data_to_text.tokens import is_slot

LONG_SENTENCE = 3  # triples, after which joining more on costs extra
PER_BEAM = 4  # finished texts for each unit of beam width

# What the search adds up, step by step. The reranker weighs the sum.
STEP_WEIGHTS = {
    SENTENCE: -0.75,
    PREDICATE: 0.3,
    SECOND_CLAUSE: -1.7,
    MODIFIER: -0.2,
    ASIDE: -1.8,
    RESUMED: -1.0,
    "share": 0.55,
    "agreement": 1.8,
    "plain": 0.7,
    "pronoun": 0.65,
    "order": 1.15,
    "breaks": 0.65,
    "names repeated": -1.7,
    "words repeated": -1.35,
    "long sentence": -1.5,
    "after a list": -1.5,
    "after the end": -4.0,  # `died in 1950 and was a painter`
    "opens with its kind": 8.0,
    "pronoun for nothing": -7.0,
    "plain sequel alone": -0.7,
    "sequel about a person": -2.0,
    "sequel about a row's person": -7.0,
    "sequel after a predicate": -0.8,
}

Features = list[tuple[str, float]]


class State(NamedTuple):
    said: int = 0  # a bit for each triple
    last: int = NOBODY  # the place of the triple said last
    length: int = 0  # of the sentence so far, in triples
    context: Context = Context()
    heavy: bool = False  # the last phrase is


class Path(NamedTuple):
    score: float
    state: State
    steps: tuple[Step, ...]
    words: frozenset[str]  # the content words so far


_Wording = tuple[float, Option, frozenset[str]]  # an option with its own score and content words
_Move = tuple[float, Step, State, list[_Wording]]  # the step is that of the first of some options alike
_Entry = tuple[float, Path, _Move, _Wording]


class Beam:
    def __init__(self, joiner: Joiner, planner: Ordering, options: Sequence[Option], beam: int) -> None:
        self.joiner, self.planner, self.beam = joiner, planner, beam
        self.triples = joiner.passage.triples
        self.root, passage = roots(self.triples)[0], joiner.passage
        self._given = {passage.hub} if passage.continued else set()
        self._is_personal_row = not passage.referents[0].label.entity and joiner.is_person(passage.hub)
        ended = {condition.field for condition in passage.holds if condition.values == (PRESENT,)}
        self._ends = (
            sum(1 << at for at, (_, name, _) in enumerate(self.triples) if name in ended)
            * self._is_personal_row
        )
        self.kinds = self._kinds(options, max(2, beam // 5) * (3 if len(self.triples) < 3 else 1))
        self._named, self._choices = cache(self._named_by), cache(self._choices_after)
        self._plan, self._moves = cache(self._planned), cache(self._moves_from)

    def best(self) -> list[Path]:
        stacks: list[list[_Entry]] = [[] for _ in range(len(self.triples) + 1)]
        paths = [Path(0.0, State(context=self.joiner.start()), (), frozenset())]
        repeated = STEP_WEIGHTS["words repeated"]
        for size in range(1, len(self.triples) + 1):
            for path in paths:
                for move in self._moves(path.state):
                    base = path.score + move[0]
                    stacks[move[2].said.bit_count()] += [
                        (base + wording[0] + repeated * len(wording[2] & path.words), path, move, wording)
                        for wording in move[3]
                    ]
            paths = _survivors(stacks[size], self.beam * (PER_BEAM if size == len(self.triples) else 1))
        return paths

    def _kinds(self, options: Iterable[Option], most: int) -> list[list[_Wording]]:
        """The best few options for each set of triples and site, grouped so that a group joins alike."""
        language = self.joiner.language
        taken: dict[tuple[object, ...], int] = defaultdict(int)
        kinds: dict[tuple[object, ...], list[_Wording]] = defaultdict(list)
        for score, option in sorted(
            ((_score(_own_features(o)), o) for o in options), key=lambda pair: -pair[0]
        ):
            taken[option.mask, option.site, option.anchor] += 1
            if taken[option.mask, option.site, option.anchor] <= most:
                words = {token.strip() for token in option.tokens if len(token) > 4 and not is_slot(token)}
                content = frozenset(words - language.auxiliaries - language.prepositions)
                kinds[self.joiner.kind(option)].append((score, option, content))
        return list(kinds.values())

    def _moves_from(self, state: State) -> list[_Move]:
        moves = []
        for wordings in self.kinds:
            option = wordings[0][1]
            for step, after in self._following(state, option) if not option.mask & state.said else ():
                moves.append((_score(self._joint_features(state, step)), step, after, wordings))
        return moves

    def _following(self, state: State, option: Option) -> Iterator[tuple[Step, State]]:
        said = state.said | option.mask
        for step, context in self.joiner.steps(state.context, option):
            if not (context.waiting and said.bit_count() == len(self.triples)):
                length = len(option.order) + (0 if step.join in (SENTENCE, ASIDE) else state.length)
                yield step, State(said, option.order[-1], length, context, self.joiner.is_heavy(option))

    def _joint_features(self, state: State, step: Step) -> Features:
        option, named = step.option, self._named(state.said) | self._given
        order, breaks = self._plan(*state[:3], option.order, step.join in (SENTENCE, ASIDE))
        repeats = len(option.named & named) - bool(step.pronoun or step.join in (PREDICATE, RESUMED))
        is_loose = option.site == SEQUEL and (step.join == SENTENCE or state.context.opener != NOBODY)
        return [
            (step.join, 1),
            ("pronoun", bool(step.pronoun)),
            ("order", order),
            ("breaks", breaks),
            ("names repeated", repeats + (step.join == ASIDE and option.anchor in named)),
            ("long sentence", step.join not in (SENTENCE, ASIDE) and state.length >= LONG_SENTENCE),
            ("after a list", state.heavy and step.join in (PREDICATE, SECOND_CLAUSE)),
            ("after the end", bool(state.said & self._ends and option.mask & ~self._ends)),
            ("opens with its kind", not state.said and self.joiner.introduces(option)),
            ("pronoun for nothing", bool(step.pronoun) and self.joiner.passage.is_vague),
            ("plain sequel alone", option.site == SEQUEL and option.plain and step.join == SENTENCE),
            ("sequel about a person", is_loose and self.joiner.is_person(option.anchor)),
            (
                "sequel about a row's person",
                option.site == SEQUEL and self._is_personal_row and not self.joiner.is_remark(option),
            ),
            ("sequel after a predicate", option.site == SEQUEL and state.context.opener != NOBODY),
        ]

    def _planned(
        self, said: int, last: int, length: int, places: tuple[int, ...], ends: bool
    ) -> tuple[float, float]:
        """The log probabilities of saying these triples in this order, and of where the sentences end."""
        order = breaks = 0.0
        for place in places:
            order += self._choices(said, last)[place]
            if last != NOBODY:
                pair = self.triples[last], self.triples[place]
                breaks += self.planner.ending(*pair, link_kind(*pair, self._named(said), self.root), length)[
                    ends
                ]
            said, last, length, ends = said | 1 << place, place, 1 if ends else length + 1, False
        return order, breaks

    def _named_by(self, said: int) -> set[int]:
        return nodes_of(triple for place, triple in enumerate(self.triples) if said >> place & 1)

    def _choices_after(self, said: int, last: int) -> dict[int, float]:
        left = {place: triple for place, triple in enumerate(self.triples) if not said >> place & 1}
        before = self.triples[last] if last != NOBODY else None
        scores = self.planner.choices(before, list(left.values()), self._named(said), self.root)
        return dict(zip(left, scores, strict=True))


def _own_features(option: Option) -> Features:
    size = len(option.order)
    return [
        ("share", option.share),
        ("agreement", (option.agreement - 1) * size),
        ("plain", option.plain * size),
    ]


def _score(features: Features) -> float:
    return sum([STEP_WEIGHTS[name] * value for name, value in features])


def _survivors(stack: list[_Entry], most: int) -> list[Path]:
    best = nlargest(most, stack, key=itemgetter(0))
    # A path that waits for a predicate may find none, so one that does not wait is always kept.
    if all(move[2].context.waiting for _, _, move, _ in best):
        best += nlargest(1, (entry for entry in stack if not entry[2][2].context.waiting), key=itemgetter(0))
    return [
        Path(score, state, (*path.steps, Step(step.join, option, step.pronoun)), path.words | words)
        for score, path, (_, step, state, _), (_, option, words) in best
    ]
