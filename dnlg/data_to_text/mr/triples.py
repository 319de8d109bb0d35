"""A set of triples as nodes: each entity once, under the property that first leads to it."""

from collections import defaultdict
from dataclasses import dataclass

from dnlg.data_to_text.mr.graph import Triple, walk
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.mr.terms import Term, namespace_of, read_property, read_term
from dnlg.languages import Language
from dnlg.languages.relations import NAME, PHRASE
from dnlg.records import Record


@dataclass(frozen=True)
class Node:
    term: Term
    field: str
    owners: tuple[tuple[int, str], ...]  # the subject's number and the property of each triple that ends here


def nodes_in(record: Record, language: Language) -> list[Node]:
    """Repeated triples count once. A literal, or the object of a loop, is a node of its own."""
    subjects = {fact.subject for fact in record.facts}
    terms = _apart(
        {raw: read_term(raw, language, raw in subjects) for f in record.facts for raw in (f.subject, f.value)}
    )
    numbers: dict[tuple[Term, str], int] = {}
    triples: dict[Triple, None] = {}
    for fact in record.facts:
        subject, value, name = terms[fact.subject], terms[fact.value], read_property(fact.field)
        is_shared = value != subject and (fact.value in subjects or _may_be_entity(value, language))
        start = numbers.setdefault((subject, ""), len(numbers))
        end = numbers.setdefault((value, "" if is_shared else f"{start} {name}"), len(numbers))
        triples[start, name, end] = None
    order = walk(list(triples))
    fields: dict[int, str] = {}
    for start, name, end in order:
        fields.setdefault(start, TOPIC)
        fields.setdefault(end, name)
    places = {node: place for place, node in enumerate(fields)}
    owners = defaultdict(list)
    for start, name, end in order:
        owners[end].append((places[start], name))
    found = [term for term, _ in numbers]
    return [Node(found[node], field, tuple(owners[node])) for node, field in fields.items()]


def _may_be_entity(term: Term, language: Language) -> bool:
    return term.form in (NAME, PHRASE) and term.text.lower() not in language.codes


def _apart(terms: dict[str, Term]) -> dict[str, Term]:
    """Identifiers with one local name in several namespaces each get the part that differs: `Paris (geo)`."""
    spaces: dict[Term, set[tuple[str, ...]]] = defaultdict(set)
    for raw, term in terms.items():
        if space := namespace_of(raw):
            spaces[term].add(space)
    apart = {}
    for raw, term in terms.items():
        own = namespace_of(raw)
        if own and term.form == NAME and (others := spaces[term] - {own}):
            telling = [part for part in own if not any(part in other for other in others)] or ["/".join(own)]
            apart[raw] = Term(f"{term.text} ({telling[-1]})", NAME)
    return terms | apart
