"""Makes one candidate of a search's steps: their conjunctions, commas, stops and shared verbs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.grammar.roles import CLAUSE, NOBODY, is_bare, node_of, node_slot
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.search.planner.aggregation import is_possession
from dnlg.data_to_text.search.planner.joins import (
    ASIDE,
    MODIFIER,
    PREDICATE,
    RESUMED,
    SECOND_CLAUSE,
    SENTENCE,
    Step,
    introduces,
)
from dnlg.data_to_text.search.planner.passage import Option, Passage
from dnlg.data_to_text.search.planner.phrasing import phrases_of
from dnlg.data_to_text.tokens import STOPS, Tokens, is_mark, is_slot, mark, shown, slot
from dnlg.languages import Language
from dnlg.languages.relations import CODE, NAME, PHRASE, YEAR
from dnlg.texts import Branch, Status

_SHARED_VERB, _SAME_EVENT = "shared verb", "same event"  # has A and B; was born in A on B


class _Part(NamedTuple):
    join: str
    words: Tokens
    ends_in_list: bool


def candidates_of(
    paths: Iterable[Sequence[Step]], passage: Passage, language: Language, style: Style
) -> list[Candidate]:
    """With the passage's labels in their slots. A search's paths have most of their steps in common."""
    candidates, parts = [], cache(partial(_part, passage=passage, language=language, style=style))
    words_of = cache(partial(labelled, passage=passage, language=language, style=style))
    for steps in paths:
        tokens: Tokens = ()
        plain: list[int] = []
        for step, piece in zip(steps, _pieces(steps, parts, passage, language, style), strict=True):
            start, tokens = len(tokens), tokens + words_of(piece, step.option)
            plain += range(start, len(tokens)) if step.option.plain else ()
        status: Status = "fallback" if plain else "learned" if len(steps) == 1 else "composed"
        candidates.append(Candidate(tokens, 0.0, status, plain=tuple(plain)))
    return candidates


def traced(
    candidate: Candidate, steps: Sequence[Step], passage: Passage, language: Language, style: Style
) -> Candidate:
    origins: list[str] = []
    phrases: list[Phrase] = []
    parts = partial(_part, passage=passage, language=language, style=style)
    for step, piece in zip(steps, _pieces(steps, parts, passage, language, style), strict=True):
        option = step.option
        words = labelled(piece, option, passage, language, style)
        phrases += phrases_of(option, passage, _own_place(step, words, len(origins)))
        origins += [option.fragment or passage.triples[option.order[0]][1]] * len(words)
    tree = _tree(steps, passage, language, style)
    return replace(candidate, fragments=tuple(origins), tree=tree, phrases=tuple(phrases))


def _own_place(step: Step, words: Tokens, start: int) -> range:
    """Without the name that an aside follows, and what closes it or the sentence."""
    first = next(at for at, token in enumerate(words) if is_slot(token)) + 1 if step.join == ASIDE else 0
    printed = [at for at, token in enumerate(words) if not is_mark(token)]
    is_closed = step.join == ASIDE or words[-1].strip() in STOPS
    return range(start + first, start + printed[-1 - is_closed] + 1)


def labelled(tokens: Tokens, option: Option, passage: Passage, language: Language, style: Style) -> Tokens:
    """Each node as its label, after its article; and a mark for each fact that has no slot."""
    made: list[str] = []
    for token in tokens:
        if (node := node_of(token)) == NOBODY:
            made.append(token)
            continue
        referent = passage.referents[node]
        for place, label in enumerate(referent.members or (referent.label,), 1):
            is_last = place == len(referent.members) and language.conjunction
            if place > 1:
                made.append(f" {language.conjunction}" if is_last else style.punctuation(","))
            made += [f" {label.article}"] if label.article and not is_bare(token) and token[0] == " " else []
            made.append(slot(label.name, " " * (token[0] == " " or place > 1)))
    unsaid = (passage.triples[place][2] for place in option.order)
    marks = [passage.referents[node].label for node in unsaid if node not in option.named]
    end = len(made) - (made[-1].strip() in STOPS)
    return (*made[:end], *(mark(label.name) for label in marks if label.worded), *made[end:])


def _tree(steps: Sequence[Step], passage: Passage, language: Language, style: Style) -> tuple[Branch, ...]:
    """A branch for each step. The first clause of a sentence is its root."""
    grown: list[Branch] = []

    def add(step: Step, parent: int = -1) -> int:
        words = list(labelled(step.option.tokens, step.option, passage, language, style))
        if step.join == RESUMED:
            words.insert(1, " …")
        if parent >= 0 and step.join != ASIDE and not grown[parent].words.endswith("…"):
            grown[parent] = replace(grown[parent], words=f"{grown[parent].words} …")
        said = shown(words).replace("[]", f"[{TOPIC}]")
        grown.append(Branch(step.option.fragment, said, parent, step.join * (parent >= 0)))
        return len(grown) - 1

    last = clause = -1
    for place, step in enumerate(steps):
        if step.join in (SENTENCE, RESUMED):
            last = clause = add(step)
            if step.join == RESUMED:
                add(steps[place - 1], clause)
        elif step.join != ASIDE:
            last = add(step, last if step.join == MODIFIER else clause)
    return tuple(grown)


def _pieces(
    steps: Sequence[Step],
    part_of: Callable[[Step, Option | None], _Part],
    passage: Passage,
    language: Language,
    style: Style,
) -> list[Tokens]:
    """Each step's tokens, with the words that join it on, and the stop if it ends a sentence."""
    parts = [
        part_of(step, steps[at - 1].option if at and step.join == PREDICATE else None)
        for at, step in enumerate(steps)
    ]
    pronouns = {step.pronoun for step in steps}
    if steps[0].pronoun == language.thing_pronoun and introduces(steps[0].option, passage, language):
        parts[0] = parts[0]._replace(words=(f" {language.pointer}", *parts[0].words[1:]))
    if language.plural_pronoun in pronouns - {""}:
        parts = list(_in_plural(steps, parts, language))
    pieces = []
    for place, part in enumerate(parts):
        piece = part.words if part.join == SENTENCE else _joint(parts, place, language, style) + part.words
        if place + 1 == len(parts) or parts[place + 1].join in (SENTENCE, ASIDE):
            piece += (style.punctuation("?" if _asks(steps[place].option, passage) else "."),)
        pieces.append(piece)
    return pieces


def _in_plural(steps: Sequence[Step], parts: Sequence[_Part], language: Language) -> Iterator[_Part]:
    """With the verbs that follow a plural pronoun."""
    is_plural = False
    for step, part in zip(steps, parts, strict=True):
        if step.join in (SENTENCE, SECOND_CLAUSE, ASIDE, MODIFIER):
            is_plural = step.pronoun == language.plural_pronoun
        at, words = part.join != PREDICATE, part.words
        if is_plural and part.join in (SENTENCE, SECOND_CLAUSE, PREDICATE) and not is_slot(words[at]):
            words = (*words[:at], f" {language.in_plural(words[at].strip())}", *words[at + 1 :])
        yield part._replace(words=words)


def _asks(option: Option, passage: Passage) -> bool:
    referent = passage.referents[passage.triples[option.order[-1]][2]]
    return referent.form == CODE and not referent.value


def _part(step: Step, before: Option | None, passage: Passage, language: Language, style: Style) -> _Part:
    """`before` is the option that a conjoined predicate follows."""
    join, words = step.join, step.option.tokens
    if step.pronoun:
        words = (f" {step.pronoun}", *words[1 + (words[1] == language.genitive) :])
    if join == ASIDE:
        words = (node_slot(step.option.anchor), *words, style.punctuation(","))
    elif join in (RESUMED, PREDICATE):
        words = words[1:]
    if before and before.site == CLAUSE and before.anchor != NOBODY:
        earlier = before.tokens[1:]
        if is_possession(earlier, language) and is_possession(words, language) and earlier[0] == words[0]:
            join, words = _SHARED_VERB, words[1:]
        elif earlier[:-1] == words[:-1] and _are_alike((earlier[-1], words[-1]), passage):
            join, words = _SHARED_VERB, words[-1:]  # two columns have one wording: `worked for A and B`
        elif _is_same_event(earlier, words, passage, language):
            join, words = _SAME_EVENT, words[-2:]
    last = node_of(words[-1])
    return _Part(join, words, last != NOBODY and passage.referents[last].is_list)


def _are_alike(tokens: Tokens, passage: Passage) -> bool:
    values = [passage.referents[node_of(token)] for token in tokens if is_slot(token)]
    return len(values) == 2 and all(v.form in (NAME, PHRASE) and not v.label.entity for v in values)


def _is_same_event(one: Tokens, other: Tokens, passage: Passage, language: Language) -> bool:
    if len(one) < 3 or one[:-2] != other[:-2] or not (is_slot(one[-1]) and is_slot(other[-1])):
        return False
    prepositions = {one[-2].strip(), other[-2].strip()}
    has_verb = one[-3].strip() not in language.auxiliaries
    years = [passage.referents[node_of(each[-1])].form == YEAR for each in (one, other)]
    is_dated = sum(years) == 1 and not passage.referents[0].label.entity  # `in 1950 in A`
    return has_verb and len(prepositions) + is_dated >= 2 and prepositions <= language.prepositions


def _joint(parts: Sequence[_Part], place: int, language: Language, style: Style) -> Tokens:
    join, comma, conjunction = parts[place].join, style.punctuation(","), f" {language.conjunction}"
    if join in (SENTENCE, ASIDE, MODIFIER, RESUMED, _SAME_EVENT):
        return ()
    inner = (_SAME_EVENT, _SHARED_VERB) if join == PREDICATE else ()
    following = next((part.join for part in parts[place + 1 :] if part.join not in inner), "")
    if join != SECOND_CLAUSE and following == join:
        return (comma,)
    before = parts[place - 1]
    is_nested = (
        before.ends_in_list
        or conjunction in before.words
        or (before.join == _SHARED_VERB and join != _SHARED_VERB)
    )
    return (
        (comma, conjunction)
        if is_nested or (join == SECOND_CLAUSE and before.join == PREDICATE)
        else (conjunction,)
    )
