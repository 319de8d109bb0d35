"""Writes many sets of triples. Those with the same graph, and terms of the same kinds, share a template.

A rule that looks at a term, in labelling or in `referring/`, needs a part in `_Term.kind`.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.sharing import Asked
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.mr.conditions import AS_OF, AS_OF_YEAR, Condition, items_in
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.labels import TOPIC, Label, keys_of
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.mr.terms import FULL, is_figure, read_property, read_term, spellings
from dnlg.data_to_text.mr.triples import nodes_in
from dnlg.data_to_text.realisation.fill import GAP
from dnlg.data_to_text.realisation.printing import printed
from dnlg.data_to_text.realisation.traits import Surroundings, contacts, surroundings, traits
from dnlg.data_to_text.referring.names import free_ways
from dnlg.errors import RowError
from dnlg.languages.relations import NAME
from dnlg.records import Record
from dnlg.texts import Text
from dnlg.wording.bans import is_banned

PLANS_KEPT = TERMS_KEPT = 50_000


class _Term(NamedTuple):
    text: str
    label: Label
    ways: Mapping[str, str]  # to write it
    kind: Hashable  # all that can bear on its wording, but for what filling looks at


class _Slot(NamedTuple):
    term: int
    way: str
    is_lowered: bool
    around: Surroundings


@dataclass(frozen=True)
class _Plan:
    candidate: Candidate
    content: Content  # of the record that it was made for
    slots: dict[str, _Slot]  # by label
    templates: dict[Hashable, Text] = field(default_factory=dict)  # by the slots' traits


class GraphWriter:
    def __init__(self, generator: Generator) -> None:
        self._generator, self._writer, self._ontology = generator, generator.writer, generator.writer.ontology
        self._term, self._property = lru_cache(TERMS_KEPT)(self._read), lru_cache(TERMS_KEPT)(self._look_up)
        self._plans: dict[Hashable, _Plan | None] = {}
        self._choices: Choices | None = None  # that the plans are for
        self._compared = [t for t in self._writer.tests if t.against not in ("", AS_OF, AS_OF_YEAR)]

    def write_each(self, records: Sequence[Record], choices: Choices) -> Iterator[Text | RowError]:
        """Not for `vary`, which needs each row's lot."""
        ontology, asked = self._ontology, Asked.of(self._generator, choices)
        is_plain = asked.most == 1 and not (choices.explain or choices.wording)
        can_share = is_plain and not (ontology.rules.formulas or ontology.language.inflects)
        for record in records:
            with self._generator.searching:
                text = self._shared(record, asked, choices) if can_share else None
            if (
                not text
                or len(text.text) > (choices.max_chars or len(text.text))
                or is_banned(text.text, choices.ban)
            ):
                yield from self._generator.generate_each([record], choices, [None])
            else:
                yield text

    def _shared(self, record: Record, asked: Asked, choices: Choices) -> Text | None:
        numbers: dict[str, int] = {}
        links = [
            (numbers.setdefault(f.subject, len(numbers)), f.field, numbers.setdefault(f.value, len(numbers)))
            for f in record.facts
        ]
        raws, subjects, leading = list(numbers), {link[0] for link in links}, {v: p for _, p, v in links}
        if "" in numbers:
            return None
        terms = [
            self._term(raw, at in subjects, leading.get(at, ""), choices.as_of) for at, raw in enumerate(raws)
        ]
        if len({term.text for term in terms}) < len(terms):
            return None
        key = record.act, *links, *[term.kind for term in terms], *free_ways([term.ways for term in terms])
        if len(self._plans) > PLANS_KEPT or (choices is not self._choices and choices != self._choices):
            self._plans = {}
        self._choices = choices
        if key not in self._plans:
            self._plans[key] = self._plan(record, terms, asked)
        return self._filled(plan, terms, asked) if (plan := self._plans[key]) else None

    def _look_up(self, raw: str) -> tuple[Field, list[str], list[Condition]]:
        """A property's field, its words and its tests."""
        known = self._ontology.field(read_property(raw) if raw else TOPIC)
        tests = [test for test in self._writer.tests if test.field in (known.name, items_in(known.name))]
        return known, name_words(known.name), tests

    def _read(self, raw: str, is_subject: bool, leading: str, as_of: str | None) -> _Term:
        ontology, language = self._ontology, self._ontology.language
        term, (known, words, tests) = read_term(raw, language, is_subject), self._property(leading)
        label = ontology.label_term(term, known, bool(leading))
        value, key = label.value, label.key
        kind: tuple[Hashable, ...] = (
            label.name,
            term.form,
            label.form,
            min(len(label.items), 3),
            key if key in language.codes or key == "1" or key in ontology.granted else "",
            is_figure(value, label.form),
            language.stated_pronoun(words, value),
        )
        if label.form == NAME:
            is_determined = value.split()[0].lower() in language.determiners
            kind += self._writer.model.entities.pattern(value), language.looks_plural(value), is_determined
        if tests:
            keys = keys_of([label], language, as_of or "")
            kind += tuple([test.holds(keys) for test in tests])
        return _Term(term.text, label, spellings(value), kind)

    def _plan(self, record: Record, terms: Sequence[_Term], asked: Asked) -> _Plan | None:
        """None unless each term is one node, which is labelled just as it was by itself."""
        nodes, places = nodes_in(record, self._ontology.language), {t.text: at for at, t in enumerate(terms)}
        labels, own = self._ontology.label_nodes(nodes), [places.get(node.term.text, -1) for node in nodes]
        fields = {name for label in labels for _, name in label.owners}
        if sorted(own) != list(range(len(terms))) or any(
            {t.field, t.against} <= fields for t in self._compared
        ):
            return None
        if not all(self._is_settled(label, terms[at]) for label, at in zip(labels, own, strict=True)):
            return None
        try:
            content = self._writer.selector.content(labels, asked.choices, record.act)
            candidate = next(self._writer.candidates(content, asked.choices, asked.bans), None)
        except RowError:
            return None
        around = surroundings(
            contacts([candidate] if candidate else [], {u.name: u.name for u in content.said}, self._ontology)
        )
        numbers, slots = {label.name: at for label, at in zip(labels, own, strict=True)}, {}
        for label in (label for label in content.said if label.name in around):
            if label.name not in numbers or around[label.name]["next"]:
                return None
            ways = terms[numbers[label.name]].ways
            way = next((way for way, text in ways.items() if text[1:] == label.value[1:]), FULL)
            slots[label.name] = _Slot(numbers[label.name], way, ways[way] != label.value, around[label.name])
        return _Plan(candidate, content, slots) if candidate else None

    def _is_settled(self, label: Label, term: _Term) -> bool:
        """Where several properties lead to a node, whether it matters not which of them labels it."""
        names = {label.field, *(name for _, name in label.owners)}
        found = map(self._property, names if len(names) > 1 else ())
        pronoun = self._ontology.language.stated_pronoun
        return not any(
            f.notations or f.worded or tests or pronoun(words, term.text) for f, words, tests in found
        )

    def _filled(self, plan: _Plan, terms: Sequence[_Term], asked: Asked) -> Text | None:
        ontology, labels, found = self._ontology, {}, []
        for name, (at, way, is_lowered, around) in plan.slots.items():
            label, value = terms[at].label, terms[at].ways[way]
            if is_lowered or way != FULL:
                label = label.but(value=value[0].lower() + value[1:] if is_lowered else value)
            labels[name] = label
            found.append(traits(label, around, ontology))
        if not (template := plan.templates.get(key := tuple(found))):
            said = tuple(
                u.but(value=labels[u.name].value) if u.name in labels else u for u in plan.content.said
            )
            filled = self._writer.filled(
                [plan.candidate], replace(plan.content, said=said), asked.choices, blank=True
            )
            template = plan.templates[key] = next(filled)
        if template.awkward:
            return None
        pieces = template.text.split(GAP)
        pieces[1::3] = [
            printed(labels[name], variant, ontology)
            for variant, name in zip(pieces[1::3], pieces[2::3], strict=True)
        ]
        del pieces[2::3]
        return Text("".join(pieces), (), template.score, template.status, template.omitted)
