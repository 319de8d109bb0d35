"""Learns how the corpus treats each entity, and what the form of a name and its properties foretell."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dnlg.data_to_text.triples.align import LOOSE, PRONOUN
from dnlg.data_to_text.triples.examples import Example
from dnlg.data_to_text.triples.graph import features
from dnlg.data_to_text.triples.observations import Observed
from dnlg.data_to_text.triples.terms import FULL, UNQUALIFIED, WITHOUT_SUFFIX, Term, spellings
from dnlg.languages import Grammar
from dnlg.languages.grammar import NAME, PERSON, THING

# The questions that texts answer about an entity.
WAY, ARTICLE, LOWER, ANIMACY, AGREEMENT, FEATURE = (
    "way",
    "article",
    "lower",
    "animacy",
    "agreement",
    "feature",
)
YES, NO = "yes", "no"

Vote = tuple[Term, str, str]  # an entity, a question and an answer
Votes = dict[str, dict[str, int]]  # by question, then answer


@dataclass(frozen=True)
class Entity:
    term: Term
    features: tuple[str, ...]
    votes: Votes


def votes(example: Example, grammar: Grammar) -> Iterator[Vote]:
    terms = example.graph.terms
    for term, own in zip(terms, features(example.graph), strict=True):
        yield from ((term, FEATURE, feature) for feature in own)
    named: set[int] = set()
    for sentence in example.sentences:
        observed = Observed(example, sentence, grammar)
        for node, need in observed.needs(range(len(sentence))):
            yield terms[node], ANIMACY if need in (PERSON, THING) else AGREEMENT, need
        for place, node in observed.nodes.items():
            term, mention = terms[node], example.mentions[int(sentence[place].label)]
            if mention.way == PRONOUN and mention.written:
                yield term, PRONOUN, mention.written
                if mention.written in grammar.animacy:
                    yield term, ANIMACY, grammar.animacy[mention.written]
            elif mention.way not in (PRONOUN, LOOSE):
                yield from [(term, WAY, mention.way)] * (node not in named)
                # In `the Cork city`, the article is the qualifier's.
                is_qualified = (
                    mention.way == FULL
                    and UNQUALIFIED in spellings(term, grammar)
                    and "(" not in mention.written
                )
                if term.form == NAME and not (is_qualified or observed.is_bare(place)):
                    yield term, ARTICLE, YES if place - 1 in observed.articles else NO
                if term.form == NAME and place and term.text[0].isupper():
                    yield term, LOWER, YES if mention.written[0].islower() else NO
            named.add(node)


def entities(counts: Counter[Vote]) -> list[Entity]:
    found: dict[Term, Votes] = defaultdict(lambda: defaultdict(dict))
    for (term, question, answer), count in sorted(counts.items()):
        found[term][question][answer] = count
    return [Entity(term, tuple(own.pop(FEATURE)), dict(own)) for term, own in found.items()]


def cues(question: str, term: Term, own: Iterable[str], grammar: Grammar) -> list[list[str]]:
    """What may foretell an answer for a new entity: groups of cues, the most telling group first."""
    own = sorted(own)
    ways = spellings(term, grammar)
    if question == WAY:
        choice = f"{term.form}: {', '.join(ways)}"
        return [[f"{choice} {feature}" for feature in own], [choice]]
    words = (ways.get(WITHOUT_SUFFIX) or ways.get(UNQUALIFIED) or term.text).split()
    link = next((i for i, word in enumerate(words) if i and word in grammar.prepositions), 0)
    head = [f"head {words[link - 1].lower()}"] if len(words) > 1 else []
    if question == ARTICLE:
        size = "one word" if len(words) == 1 else "linked" if link else "words"
        head = [f"{cue} linked" for cue in head] if link else head  # `the Bank of Cork`, but `Cork Bank`
        return [head, [f"{size} {feature}" for feature in own if feature[0] == "<" and not link], [size]]
    return [head, own]


def generalise(known: Iterable[Entity], grammar: Grammar) -> dict[str, dict[str, float]]:
    """For each question and cue, the answers of the entities that have the cue. Each entity has one vote."""
    found: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for entity in sorted(known, key=lambda entity: entity.term):
        for question, answers in sorted(entity.votes.items()):
            if question != PRONOUN:  # gender is never guessed
                for group in cues(question, entity.term, entity.features, grammar):
                    for cue in group:
                        for answer, count in answers.items():
                            found[f"{question} {cue}"][answer] += count / sum(answers.values())
    return {cue: {answer: round(n, 3) for answer, n in answers.items()} for cue, answers in found.items()}
