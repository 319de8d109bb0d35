"""Makes one draft of a search's steps: their conjunctions, commas, stops and shared verbs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.tokens import STOPS, Tokens, is_slot
from dnlg.data_to_text.triples.joins import ASIDE, MODIFIER, PREDICATE, RESUMED, SECOND_CLAUSE, SENTENCE, Step
from dnlg.data_to_text.triples.phrases import CLAUSE, NOBODY, node_slot
from dnlg.languages import Grammar
from dnlg.texts import Status

_SHARED_VERB, _SAME_EVENT = "shared verb", "same event"  # has A and B; was born in A on B


@dataclass
class _Part:
    join: str
    words: Tokens


def draft_of(steps: Sequence[Step], grammar: Grammar, style: Style) -> Draft:
    tokens: list[str] = []
    plain: list[int] = []
    for step, words in zip(steps, pieces_of(steps, grammar, style), strict=True):
        plain += range(len(tokens), len(tokens) + len(words) * step.option.plain)
        tokens += words
    status: Status = "fallback" if plain else "learned" if len(steps) == 1 else "composed"
    return Draft(tuple(tokens), 0.0, status, plain=tuple(plain))


def pieces_of(steps: Sequence[Step], grammar: Grammar, style: Style) -> list[Tokens]:
    """Each step's tokens, with the words that join it on, and the stop if it ends a sentence."""
    parts = [_part(step, before, grammar, style) for step, before in zip(steps, (None, *steps), strict=False)]
    stops = [part.join in (SENTENCE, ASIDE) for part in parts[1:]] + [True]
    return [
        (*_joint(parts, place, grammar, style), *part.words, *[style.punctuation(".")] * stops[place])
        for place, part in enumerate(parts)
    ]


def _part(step: Step, before: Step | None, grammar: Grammar, style: Style) -> _Part:
    join, words = step.join, step.option.tokens
    if step.pronoun:
        words = (f" {step.pronoun}", *words[1 + (words[1] == grammar.genitive) :])
    if join == ASIDE:
        words = (node_slot(step.option.anchor), *words, style.punctuation(","))
    elif join in (RESUMED, PREDICATE):
        words = words[1:]
    if join == PREDICATE and before and before.option.site == CLAUSE and before.option.anchor != NOBODY:
        earlier = before.option.tokens[1:]
        if _is_possession(earlier, grammar) and _is_possession(words, grammar):
            join, words = _SHARED_VERB, words[1:]
        elif _is_same_event(earlier, words, grammar):
            join, words = _SAME_EVENT, words[-2:]
    return _Part(join, words)


def _is_possession(words: Tokens, grammar: Grammar) -> bool:
    """`has a ...` or `has 12 ...`, with no other predicate after it."""
    has_object = len(words) > 1 and (is_slot(words[1]) or grammar.is_determiner(words[1].strip()))
    return has_object and words[0].strip() in grammar.have and sum(map(is_slot, words)) == 1


def _is_same_event(one: Tokens, other: Tokens, grammar: Grammar) -> bool:
    if len(one) < 3 or one[:-2] != other[:-2] or not (is_slot(one[-1]) and is_slot(other[-1])):
        return False
    prepositions = {one[-2].strip(), other[-2].strip()}
    has_verb = one[-3].strip() not in grammar.auxiliaries
    return has_verb and len(prepositions) == 2 and prepositions <= grammar.prepositions


def _joint(parts: Sequence[_Part], place: int, grammar: Grammar, style: Style) -> Tokens:
    join, comma, conjunction = parts[place].join, style.punctuation(","), f" {grammar.conjunction}"
    if join in (SENTENCE, ASIDE, MODIFIER, RESUMED, _SAME_EVENT):
        return ()
    inner = (_SAME_EVENT, _SHARED_VERB) if join == PREDICATE else ()
    following = next((part.join for part in parts[place + 1 :] if part.join not in inner), "")
    if join != SECOND_CLAUSE and following == join:
        return (comma,)
    before = parts[place - 1]
    is_nested = conjunction in before.words or (before.join == _SHARED_VERB and join != _SHARED_VERB)
    return (
        (comma, conjunction)
        if is_nested or (join == SECOND_CLAUSE and before.join == PREDICATE)
        else (conjunction,)
    )


def chained(tokens: Tokens, grammar: Grammar) -> int:
    """How many conjunctions follow another in the same sentence."""
    joints = [word for token in tokens if (word := token.strip()) == grammar.conjunction or word in STOPS]
    return sum(one == two == grammar.conjunction for one, two in pairwise(joints))
