"""Learns how the corpus treats each entity, and what the form of a name and its properties predict."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.syntax import relation
from dnlg.data_to_text.mr.graph import features
from dnlg.data_to_text.mr.terms import UNQUALIFIED, WITHOUT_SUFFIX, Term, bare_key, spellings
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import NAME, PERSON, THING

# The questions that texts answer about an entity.
WAY, ARTICLE, LOWER = "way", "article", "lower"
ANIMACY, AGREEMENT, PRONOUN, FEATURE = "animacy", "agreement", "pronoun", "feature"
COUNTED = "counted"  # asked of a common noun: whether it takes an indefinite article where it has no other

Vote = tuple[Term, str, str]  # an entity, a question and an answer
Votes = dict[str, dict[str, int]]  # by question, then answer


@dataclass(frozen=True)
class Entity:
    term: Term
    features: tuple[str, ...]
    votes: Votes


def votes(text: Parsed, sentences: Sequence[Resolved], with_nouns: bool) -> Iterator[Vote]:
    """A row's values vote only on their articles."""
    graph = sentences[0].graph
    terms = [Term(label.value, label.form) for label in graph.labels]
    voting = {node for node, label in enumerate(graph.labels) if label.entity and label.form == NAME}
    for each in sentences:
        for node, need in each.needs(range(len(each.sentence))):
            if node in voting:
                yield terms[node], ANIMACY if need in (PERSON, THING) else AGREEMENT, need
        for place, pronoun in each.pronouns.items():
            if pronoun and each.nodes[place] in voting:
                yield terms[each.nodes[place]], PRONOUN, pronoun
                if pronoun in each.language.animacy:
                    yield terms[each.nodes[place]], ANIMACY, each.language.animacy[pronoun]
    yield from _spelling_votes(text, sentences)
    articled = set()
    for each in sentences if sentences[0].language.article else ():
        for place, node in each.nodes.items():
            label = graph.labels[node]
            is_name = label.form == NAME and not label.items and each.sentence[place].label
            if is_name and not each.is_bare(place) and label.key.split()[0] not in each.language.determiners:
                articled.add(node)
                article = each.words[place - 1] if place - 1 in each.silent else ""
                yield terms[node], ARTICLE, YES if article == each.language.article else NO
                if not label.entity and article != each.language.article:
                    for noun in filter(None, (f"<{label.field}", each.language.head_of(label.value))):
                        yield Term(noun, NAME), COUNTED, YES if article else NO
        if with_nouns:
            yield from _noun_votes(each)
    for node, own in enumerate(features(graph)):
        if node in voting or node in articled:
            found = own if node in voting else [f"<{graph.labels[node].field}"]
            yield from ((terms[node], FEATURE, feature) for feature in found)


def _noun_votes(each: Resolved) -> Iterator[Vote]:
    for place, word in enumerate(each.sentence):
        if word.tag == "NN" and not word.label and relation(word) in ("dobj", "obj", "pobj", "obl", "attr"):
            determiners = [each.words[at] for at in each.with_relation(place, ("det", "poss", "nummod"))]
            if determiners in ([], [each.language.indefinite]):
                yield Term(each.words[place], NAME), COUNTED, YES if determiners else NO


def _spelling_votes(text: Parsed, sentences: Sequence[Resolved]) -> Iterator[Vote]:
    labels = {label.name: label for label in text.labels}
    openers = {each.sentence[0].label for each in sentences}
    for name, written in dict(reversed(text.spellings)).items():
        label = labels[name]
        if label.form == NAME:
            term, ways = Term(label.value, NAME), spellings(label.value)
            if way := next((way for way, form in ways.items() if bare_key(form) == bare_key(written)), ""):
                yield term, WAY, way
                if name not in openers and label.value[0].isupper():
                    yield term, LOWER, YES if written[0].islower() else NO


def encode_vote(vote: Vote) -> str:
    return json.dumps([vote[0].text, *vote[1:]], ensure_ascii=False)


def entities(counts: Mapping[str, int]) -> list[Entity]:
    """From the counts of encoded votes."""
    found: dict[str, Votes] = defaultdict(lambda: defaultdict(dict))
    for key, count in sorted(counts.items()):
        name, question, answer = json.loads(key)
        found[name][question][answer] = count
    return [Entity(Term(name, NAME), tuple(own.pop(FEATURE, ())), dict(own)) for name, own in found.items()]


def cues(question: str, term: Term, own: Iterable[str], language: Language) -> list[list[str]]:
    """What may predict an answer for a new entity: groups of cues, the most telling group first."""
    own = sorted(own)
    ways = spellings(term.text)
    if question == WAY:
        choice = ", ".join(ways)
        return [[f"{choice} {feature}" for feature in own], [choice]]
    words = (ways.get(WITHOUT_SUFFIX) or ways.get(UNQUALIFIED) or term.text).split()
    link = next((i for i, word in enumerate(words) if i and word in language.prepositions), 0)
    head = [f"head {words[link - 1].lower()}"] if len(words) > 1 else []
    if question == ARTICLE:
        size = "one word" if len(words) == 1 else "linked" if link else "words"
        head = [f"{cue} linked" for cue in head] if link else head  # `the Bank of Cork`, but `Cork Bank`
        objects = [feature for feature in own if feature[0] == "<"]
        return [head, [f"{size} {feature}" for feature in objects if not link], [size], objects]
    return [head, own]


def generalise(known: Iterable[Entity], language: Language) -> dict[str, dict[str, float]]:
    """For each question and cue, the answers of the entities that have the cue. Each entity has one vote."""
    found: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for entity in sorted(known, key=lambda entity: entity.term):
        for question, answers in sorted(entity.votes.items()):
            if question not in (PRONOUN, COUNTED):  # gender is never guessed
                for group in cues(question, entity.term, entity.features, language):
                    for cue in group:
                        for answer, count in answers.items():
                            found[f"{question} {cue}"][answer] += count / sum(answers.values())
    return {cue: {answer: round(n, 3) for answer, n in answers.items()} for cue, answers in found.items()}
