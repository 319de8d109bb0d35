"""Describes the phrases of a candidate for someone who is to review them."""

from collections.abc import Callable, Iterator

from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.mr.conditions import ABSENT
from dnlg.data_to_text.mr.names import described
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.store import Learned
from dnlg.data_to_text.support.lexicon import entry
from dnlg.data_to_text.support.subject import with_next
from dnlg.data_to_text.tokens import words_of
from dnlg.languages.relations import SORTS
from dnlg.texts import Use


def uses_in(
    candidate: Candidate, content: Content, model: Learned, fill: Callable[[Candidate], str]
) -> tuple[Use, ...]:
    """`fill` gives the example, which is the sentence that the phrase is in."""
    stops, found = [0, *candidate.stops(model.ontology.language.abbreviations), len(candidate.tokens)], {}
    stops += [each.position for each in candidate.markup if each.opens_block]
    for phrase in (phrase for phrase in candidate.phrases if not phrase.is_bare):
        start = max(stop for stop in stops if stop <= phrase.places[0].start)
        end = min(stop for stop in stops if stop >= phrase.places[-1].stop)
        condition = " and ".join(dict.fromkeys(_conditions(phrase, content, model)))
        found[phrase.id] = Use(
            phrase.id, phrase.say(model.ontology.style.capitals), condition, fill(candidate.cut(start, end))
        )
    return tuple(found.values())


def _conditions(phrase: Phrase, content: Content, model: Learned) -> Iterator[str]:
    """What must hold for a text to have it, besides that the row has its fields."""
    ontology, lexicon, shape = model.ontology, model.lexicon, content.shape
    if phrase.facts and shape.act != model.checker.reader.cues.usual_act:
        yield f"the act is {shape.act}"
    labels = {label.name: label for label in content.said}
    stated = {statement.name: str(statement.condition) for statement in ontology.statements}
    for ranking in ontology.rules.rankings:
        stated[ranking.names[0]] = f"{ranking.twins[0]} is first if {ranking.tests[0]}"
    words = words_of(token for run in phrase.runs for token in run)
    for _, field, name in (fact for fact in phrase.facts if fact[2] in labels):
        label = labels[name]
        if field in stated:
            yield stated[field]
        elif label.worded or (label.framed and not label.odd and not label.borrowed):
            yield f"{described(field)} is {label.key or 'asked for'}"
        elif label.form in SORTS:
            yield f"{described(field)} is of the sort {label.form}"
        timed = (
            lexicon.times.get(entry(field, with_next(*pair)))
            for pair in zip(words, (*words[1:], "."), strict=False)
        )
        found = (*(lexicon.conditions.get(entry(field, word)) for word in words), *timed)
        yield from (str(condition) for condition in found if condition and ABSENT not in condition.values)
