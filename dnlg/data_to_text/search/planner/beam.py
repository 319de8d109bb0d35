"""Writes a passage from left to right: a beam search over phrases and the ways to join them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from math import inf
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
    introduces,
)
from dnlg.data_to_text.search.planner.order import Ordering, link_kind
from dnlg.data_to_text.search.planner.passage import Option
from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.languages import Language

PER_RIVAL = 5  # units of beam width, for each option kept for the same triples and site
SHORT_PASSAGE, MORE_RIVALS = 2, 3  # one of so few triples has little else to choose, so it keeps more of them
SHORT_WORD = 3  # letters; to repeat such a word is no fault
LONG_SENTENCE = 3  # triples, after which joining more on costs extra

# What the search adds up, step by step. They were set by hand, on WebNLG's development set.
# `ranking/tune.py` fits the weight of their sum to each corpus.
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
        rivals = max(2, beam // PER_RIVAL) * (MORE_RIVALS if len(self.triples) <= SHORT_PASSAGE else 1)
        self.kinds = self._kinds(options, rivals)
        self._heavy = [joiner.is_heavy(wordings[0][1]) for wordings in self.kinds]
        self._named, self._choices = cache(self._named_by), cache(self._choices_after)
        self._plan, self._moves = cache(self._planned), cache(self._moves_from)
        self._joins, self._free = cache(self._joins_after), cache(self._kinds_beside)

    def best(self, finished: int) -> list[Path]:
        stacks: list[list[_Entry]] = [[] for _ in range(len(self.triples) + 1)]
        paths = [Path(0.0, State(context=self.joiner.start()), (), frozenset())]
        floors = [-inf] * len(stacks)  # an entry that scores less cannot survive
        repeated = STEP_WEIGHTS["words repeated"]
        for size in range(1, len(self.triples) + 1):
            most = finished if size == len(self.triples) else self.beam
            for path in paths:
                score, said = path.score, path.words
                for move in self._moves(path.state):
                    count = move[2].said.bit_count()
                    base, stack = score + move[0], stacks[count]
                    for wording in move[3]:  # the best first
                        if (most_gained := base + wording[0]) < floors[count]:
                            break
                        stack.append((most_gained + repeated * len(wording[2] & said), path, move, wording))
                if len(stacks[size]) > 3 * most:
                    floors[size] = _floor(stacks[size], most)
            paths = _survivors(stacks[size], most)
        return paths

    def _kinds(self, options: Iterable[Option], most: int) -> list[list[_Wording]]:
        """The best few options for each set of triples and site, grouped so that a group joins alike."""
        language = self.joiner.language
        taken: dict[tuple[object, ...], int] = defaultdict(int)
        kinds: dict[tuple[object, ...], list[_Wording]] = defaultdict(list)
        for score, option in sorted(((_own_score(o), o) for o in options), key=lambda pair: -pair[0]):
            taken[rivals := (option.mask, option.site, option.anchor)] += 1
            if taken[rivals] <= most:
                kinds[self.joiner.kind(option)].append((score, option, _content(option.tokens, language)))
        return list(kinds.values())

    def _kinds_beside(self, said: int) -> list[int]:
        return [kind for kind, wordings in enumerate(self.kinds) if not wordings[0][1].mask & said]

    def _moves_from(self, state: State) -> list[_Move]:
        said, last, length, context, heavy = state
        moves, named, everything = [], self._named(said) | self._given, (1 << len(self.triples)) - 1
        weights = STEP_WEIGHTS
        for kind in self._free(said):
            wordings = self.kinds[kind]
            option = wordings[0][1]
            for step, after, score, is_new in self._joins(context, kind):
                if after.waiting and said | option.mask == everything:
                    continue
                repeats = len(option.named & named) + (step.join == ASIDE and option.anchor in named)
                score += self._plan(said, last, length, option.order, is_new)
                score += weights["names repeated"] * repeats
                if length >= LONG_SENTENCE and not is_new:
                    score += weights["long sentence"]
                if heavy and step.join in (PREDICATE, SECOND_CLAUSE):
                    score += weights["after a list"]
                if said & self._ends and option.mask & ~self._ends:
                    score += weights["after the end"]
                if not said and introduces(option, self.joiner.passage, self.joiner.language):
                    score += weights["opens with its kind"]
                size = len(option.order) + (0 if is_new else length)
                reached = State(said | option.mask, option.order[-1], size, after, self._heavy[kind])
                moves.append((score, step, reached, wordings))
        return moves

    def _joins_after(self, context: Context, kind: int) -> list[tuple[Step, Context, float, bool]]:
        """Each step with its score so far, and whether it starts a sentence."""
        return [
            (step, after, self._join_score(context, step), step.join in (SENTENCE, ASIDE))
            for step, after in self.joiner.steps(context, self.kinds[kind][0][1])
        ]

    def _join_score(self, context: Context, step: Step) -> float:
        (join, option, pronoun), weights = step, STEP_WEIGHTS
        score = weights[join]
        if pronoun:
            score += weights["pronoun"]
            score += weights["pronoun for nothing"] * self.joiner.passage.is_vague
        if pronoun or join in (PREDICATE, RESUMED):
            score -= weights["names repeated"]
        if option.site == SEQUEL:
            follows_predicate = context.opener != NOBODY
            if option.plain and join == SENTENCE:
                score += weights["plain sequel alone"]
            if (join == SENTENCE or follows_predicate) and self.joiner.is_person(option.anchor):
                score += weights["sequel about a person"]
            if self._is_personal_row and not self.joiner.is_remark(option):
                score += weights["sequel about a row's person"]
            if follows_predicate:
                score += weights["sequel after a predicate"]
        return score

    def _planned(self, said: int, last: int, length: int, places: tuple[int, ...], ends: bool) -> float:
        """From the log probabilities of saying these triples in this order, and of where sentences end."""
        order = breaks = 0.0
        for place in places:
            order += self._choices(said, last)[place]
            if last != NOBODY:
                before, triple = self.triples[last], self.triples[place]
                kind = link_kind(before, triple, self._named(said), self.root)
                breaks += self.planner.ending(before[1], triple[1], kind, length)[ends]
            said, last, length, ends = said | 1 << place, place, 1 if ends else length + 1, False
        return STEP_WEIGHTS["order"] * order + STEP_WEIGHTS["breaks"] * breaks

    def _named_by(self, said: int) -> set[int]:
        return nodes_of(triple for place, triple in enumerate(self.triples) if said >> place & 1)

    def _choices_after(self, said: int, last: int) -> dict[int, float]:
        left = {place: triple for place, triple in enumerate(self.triples) if not said >> place & 1}
        before = self.triples[last] if last != NOBODY else None
        scores = self.planner.choices(before, list(left.values()), self._named(said), self.root)
        return dict(zip(left, scores, strict=True))


@lru_cache(maxsize=1 << 16)
def _content(tokens: Tokens, language: Language) -> frozenset[str]:
    words = {token.strip() for token in tokens if len(token) - 1 > SHORT_WORD and not is_slot(token)}
    return frozenset(words - language.auxiliaries - language.prepositions)


def _own_score(option: Option) -> float:
    size, weights = len(option.order), STEP_WEIGHTS
    learned = weights["share"] * option.share + weights["agreement"] * ((option.agreement - 1) * size)
    return learned + weights["plain"] * (option.plain * size)


def _floor(stack: list[_Entry], most: int) -> float:
    """It also drops the entries that are below it."""
    stack.sort(key=itemgetter(0), reverse=True)
    free = next((at for at, entry in enumerate(stack) if not entry[2][2].context.waiting), len(stack))
    del stack[max(most, free + 1) :]
    return stack[-1][0] if free < len(stack) else -inf


def _survivors(stack: list[_Entry], most: int) -> list[Path]:
    best = sorted(stack, key=itemgetter(0), reverse=True)[:most]
    # A path that waits for a predicate may find none, so one that does not wait is always kept.
    if all(move[2].context.waiting for _, _, move, _ in best):
        best += nlargest(1, (entry for entry in stack if not entry[2][2].context.waiting), key=itemgetter(0))
    return [
        Path(score, state, (*path.steps, Step(step.join, option, step.pronoun)), path.words | words)
        for score, path, (_, step, state, _), (_, option, words) in best
    ]
