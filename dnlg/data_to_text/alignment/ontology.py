"""The slot types by which texts are delexicalised, with the style and the rules of their corpus."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.deriving.rules import NO_RULES, Rules
from dnlg.data_to_text.inflection.learned import NO_INFLECTIONS, Inflections
from dnlg.data_to_text.kinds import as_row, row_type
from dnlg.data_to_text.mr.conditions import Condition, Statement
from dnlg.data_to_text.mr.fields import (
    Field,
    is_graph,
    is_whole_date,
    label_graph,
    label_name,
    label_record,
    label_term,
    look_up,
)
from dnlg.data_to_text.mr.labels import TOPIC, Label
from dnlg.data_to_text.mr.names import is_derived, respelled
from dnlg.data_to_text.mr.terms import Term
from dnlg.data_to_text.mr.triples import Node, nodes_in
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.tokens import Tokens, slot
from dnlg.formats.records.columns import fold
from dnlg.languages import Language, language
from dnlg.languages.neutral import YES
from dnlg.languages.relations import DATE, TRUTH
from dnlg.records import Record


@dataclass(frozen=True)
class Ontology:
    settings: Settings
    style: Style
    fields: dict[str, Field]
    subject: str = ""  # the field that rows' texts are about, such as a name; they may have none
    row_types: tuple[str, ...] = ()  # the types of record that are learned as rows
    rules: Rules = NO_RULES
    statements: tuple[Statement, ...] = ()
    head: str = ""  # the field whose value is the subject's noun, so that its number is the subject's
    verbs: tuple[str, ...] = ()  # those in the singular, which then need a plural
    roles: tuple[str, ...] = ()  # the nouns that tell what a person is
    nationalities: tuple[str, ...] = ()  # their first words
    # By field, the condition under which texts quote it, where they do so just then.
    occasions: dict[str, Condition] = dataclasses.field(default_factory=dict)
    written_on: str = ""  # a day between the texts' past dates and their coming ones, if they have both
    inflections: Inflections = NO_INFLECTIONS

    @cached_property
    def language(self) -> Language:
        return self.inflections.added_to(language(self.settings.lang))

    @cached_property
    def _lookup(self) -> dict[str, Field]:
        others = {spell(name): field for name, field in self.fields.items() for spell in (respelled, fold)}
        return others | self.fields

    @cached_property
    def _usual(self) -> dict[str, str]:
        """By form, the notation for a property that shows none."""
        found = Counter(field.notation for field in self.fields.values() if is_whole_date(field.notation))
        return {DATE: max(sorted(found), key=found.__getitem__, default=self.language.date_notation)}

    @cached_property
    def role_set(self) -> frozenset[str]:
        return frozenset(self.roles)

    def field(self, name: str) -> Field:
        return look_up(name, self._lookup)

    def as_learned(self, record: Record) -> Record:
        """With the facts that follow from its own."""
        return self.rules.apply(as_row(record) if row_type(record, self.row_types) else record, self.language)

    @cached_property
    def replaced(self) -> dict[str, tuple[str, ...]]:
        """By derived field, the fields in whose place it is said."""
        stated = {s.name: (s.condition.field,) if s.replaces else () for s in self.statements}
        return self.rules.replaced | stated

    def superseded(self, fields: Iterable[str]) -> set[str]:
        return (
            {source for field in fields for source in self.replaced.get(field, ())}
            if self.replaced
            else set()
        )

    def marked(self, labels: Sequence[Label]) -> tuple[Label, ...]:
        unsaid = self.superseded(label.field for label in labels)
        return tuple(replace(label, superseded=True) if label.field in unsaid else label for label in labels)

    @cached_property
    def columns(self) -> set[str]:
        """The fields as the training records had them."""
        made = {name for each in self.rules.unpackings for _, name in each.keys}
        made |= {each.kind for each in self.rules.trimmings}
        packed = {each.field for each in self.rules.unpackings}
        return {name for name in self.fields if not is_derived(name)} - made | packed

    def stated(self, keys: Mapping[str, str], in_graph: bool) -> tuple[Label, ...]:
        """A worded fact for each statement whose condition holds."""
        names = (statement.name for statement in self.statements if statement.condition.holds(keys))
        labels = (Label(f"{label_name(name, 0, 1)}={YES}", name, YES, YES, form=TRUTH) for name in names)
        return tuple(replace(u, entity=True, owners=((TOPIC, u.field),)) if in_graph else u for u in labels)

    def labels(self, record: Record) -> tuple[Label, ...]:
        return self.label(self.as_learned(record))

    def label(self, record: Record) -> tuple[Label, ...]:
        """For a record that `as_learned` gave, or a part of one."""
        if is_graph(record):
            return self.label_nodes(nodes_in(record, self.language))
        return label_record(record, self._lookup, self.subject, self.language)

    def label_nodes(self, nodes: Sequence[Node]) -> tuple[Label, ...]:
        return label_graph(nodes, self._lookup, self._usual, self.language)

    def label_term(self, term: Term, field: Field, is_object: bool) -> Label:
        """As `label` would in any graph, but for its name and its owners."""
        return label_term("", term, field, is_object, self._usual, self.language)

    @cached_property
    def granted(self) -> list[str]:
        """The values that every record of the corpus had."""
        return [field.only for field in self.fields.values() if field.only]

    def doubtful(self, labels: Sequence[Label]) -> list[str]:
        """What the corpus takes for granted, if this record shows that it is of another domain."""
        if not self.granted:
            return []
        known = [self.fields.get(label.field) for label in labels]
        if all(field and field.only in ("", label.key) for field, label in zip(known, labels, strict=True)):
            return []
        given = {label.key for label in labels}
        return [only for only in self.granted if only not in given]

    def at_full_length(self, words: Tokens, labels: Sequence[Label]) -> Tokens:
        """Repeat each slot for as many words as its values have, so that n-grams span what they will."""
        sizes = {
            slot(label.name, ""): len(label.name.partition("~")[2].split()) or self.fields[label.field].words
            for label in labels
            if label.field in self.fields
        }
        return tuple(word for word in words for _ in range(sizes.get(word, 1)))


def likeliest_subject(fields: Iterable[Field], language: Language) -> str:
    """A first guess, from before there are parses."""
    named = (
        field for field in fields if not field.entity and (field.prominence or is_title(field, language))
    )
    return max(named, key=lambda f: (is_title(f, language), f.prominence, f.name), default=Field("")).name


def is_title(field: Field, language: Language) -> bool:
    return field.name.lower() in language.titles
