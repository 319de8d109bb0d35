"""The ways in which a phrase can follow what is already written."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from dnlg.data_to_text.grammar.roles import CLAUSE, NOBODY, SEQUEL, TAIL, node_of
from dnlg.data_to_text.inflection.tags import BEHIND, tag_of
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.search.planner.passage import Option, Passage
from dnlg.data_to_text.tokens import is_slot
from dnlg.languages import Language
from dnlg.languages.relations import LABELLED, NAME, PASSIVE, PERSON, PHRASE, REMARK, SORTS, UNSAYABLE

SENTENCE = "new sentence"
PREDICATE = "conjoined predicate"  # A is in B and has C
SECOND_CLAUSE = "conjoined clause"  # A is in B and its owner is C
MODIFIER = "modifier"  # A is in B, whose mayor is C
ASIDE = "aside"  # A, whose owner is C,
RESUMED = "after an aside"  # ... is in B


class Context(NamedTuple):
    """All that decides what may come next. Each field is a node, or `NOBODY`."""

    subject: int = NOBODY  # another predicate would be read as being about this
    end: int = NOBODY  # a modifier would
    topic: int = NOBODY  # the sentence is about nothing else, so it may go unnamed or be `its`
    opener: int = NOBODY  # the topic, if it is also the grammatical subject, so that it may be `it`
    waiting: bool = False  # `subject` has had an aside, and needs a predicate
    closed: bool = True  # the sentence takes no further clause


class Step(NamedTuple):
    join: str
    option: Option
    pronoun: str = ""  # stands for the option's first name


class Joiner:
    def __init__(self, passage: Passage, language: Language) -> None:
        self.passage, self.language = passage, language
        self.is_heavy, self.is_remark = cache(self._is_heavy), cache(self._is_remark)
        self._nodes, self._has_no_rival = cache(self._find_nodes), cache(self._lacks_rival)

    def kind(self, option: Option) -> tuple[object, ...]:
        """All that decides how an option can be joined on, and at what cost."""
        first, second = option.tokens[0].strip(), "".join(option.tokens[1:2]).strip()
        opening = (
            node_of(first),
            first == ",",
            second == self.language.genitive,
            second in self.language.relatives.values(),
        )
        return (
            option.site,
            option.anchor,
            option.order,
            option.end,
            option.named,
            option.plain,
            self.is_heavy(option),
            self._leans_on_name(option),
            *opening,
        )

    def steps(self, context: Context, option: Option) -> Iterator[tuple[Step, Context]]:
        """Each way to go on with this option, in which its words cannot be taken to be about another node."""
        anchor, (about, subject, end) = option.anchor, self._nodes(option)
        is_predicate = option.site == CLAUSE and anchor != NOBODY
        topic, opener = (about, context.opener) if about == context.topic != NOBODY else (NOBODY, NOBODY)
        if context.waiting:
            if is_predicate and anchor == context.subject and not self._leans_on_name(option):
                yield Step(RESUMED, option), Context(subject, end, topic, opener, closed=False)
        elif option.site == TAIL:
            is_relative = "".join(option.tokens[1:2]).strip() in self.language.relatives.values()
            if anchor == context.end:
                shared = anchor if is_relative and about == anchor else NOBODY
                yield Step(MODIFIER, option), Context(shared, end)
            if about == anchor and option.tokens[0].strip() == ",":
                yield Step(ASIDE, option), Context(anchor, NOBODY, anchor, anchor, waiting=True)
        elif option.site == CLAUSE or (anchor == context.topic and self._has_no_rival(option)):
            pronoun = self._pronoun(context, option)
            if self.passage.is_unnamed and not pronoun and node_of(option.tokens[0]) == self.passage.hub:
                return
            yield (
                Step(SENTENCE, option, pronoun),
                Context(subject, end, about, subject, closed=self.is_remark(option)),
            )
            if not self.language.conjunction or self.is_remark(option) or self._leans_on_name(option):
                return
            if is_predicate and anchor == context.subject:
                yield Step(PREDICATE, option), Context(subject, end, topic, opener, closed=context.closed)
            elif not context.closed and (pronoun or option.site == SEQUEL):
                yield Step(SECOND_CLAUSE, option, pronoun), Context(NOBODY, end, topic, opener)

    def _leans_on_name(self, option: Option) -> bool:
        """Whether a word agrees with the name that opens it, so that no other may come between."""
        if not self.language.inflects:
            return False
        words = takewhile(lambda token: not is_slot(token), option.tokens[1:])
        return any((tag := tag_of(token)) and tag.controller == BEHIND for token in words)

    def _is_heavy(self, option: Option) -> bool:
        """Whether more joined to it would read as part of its last value or list."""
        last = node_of(option.tokens[-1])
        is_long = last != NOBODY and (
            self.passage.referents[last].is_list or self.passage.referents[last].form in (PHRASE, *SORTS)
        )
        return is_long or f" {self.language.conjunction}" in option.tokens

    def start(self) -> Context:
        hub = self.passage.hub
        return (
            Context(topic=hub, opener=hub) if self.passage.continued or self.passage.is_unnamed else Context()
        )

    def is_person(self, node: int) -> bool:
        return self.passage.referents[node].animacy == PERSON

    def _is_remark(self, option: Option) -> bool:
        """It is a label, or a predicate of any length, so nothing is joined to it."""
        return (option.plain and self.language.inflects) or any(
            self.passage.referents[node].form in (UNSAYABLE, LABELLED, REMARK, PASSIVE)
            for node in option.named
        )

    def _lacks_rival(self, option: Option) -> bool:
        """A sequel could be about any node that has its property."""
        names = {self.passage.triples[place][1] for place in option.order}
        return all(option.anchor in (s, o) for s, name, o in self.passage.triples if name in names)

    def _find_nodes(self, option: Option) -> tuple[int, int, int]:
        """The node that it is about, the one that may take a further predicate, and the name that ends it."""
        about = self._about(option)
        ends_in_name = option.end != NOBODY and self.passage.referents[option.end].form == NAME
        # `A (born B) is a C` takes a further predicate, though it cannot be one.
        has_bracket = node_of(option.tokens[0]) == about and "".join(option.tokens[1:2]).strip() == "("
        has_subject = option.site == CLAUSE and (about == option.anchor or has_bracket)
        return about, about if has_subject else NOBODY, option.end if ends_in_name else NOBODY

    def _about(self, option: Option) -> int:
        """The node that all of an option's triples have at one end."""
        if not self.passage.referents[0].label.entity:
            return self.passage.hub
        triples = [self.passage.triples[place] for place in option.order]
        node = option.anchor if option.anchor != NOBODY else triples[0][0]
        return node if all(node in triple[::2] for triple in triples) else NOBODY

    def _pronoun(self, context: Context, option: Option) -> str:
        node = node_of(option.tokens[0])
        if node == NOBODY or node != context.topic or not (pronoun := self.passage.referents[node].pronoun):
            return ""
        if option.tokens[1] == self.language.genitive:
            return self.language.possessives.get(pronoun, "")
        is_only = sum(referent.animacy == PERSON for referent in self.passage.referents) == 1
        is_clear = (
            node == context.opener
            or not self.passage.referents[node].label.entity
            or (is_only and self.is_person(node))
        )
        return pronoun if is_clear and option.anchor == node else ""


def introduces(option: Option, passage: Passage, language: Language) -> bool:
    """Whether it tells what a subject with no name is: `this is a cottage`."""
    names = (passage.triples[place][1] for place in option.order[:2])  # an adjective may be first
    is_first = passage.is_unnamed and not passage.continued and option.site == CLAUSE
    return is_first and any(language.classifies(name_words(name) or [name]) for name in names)
