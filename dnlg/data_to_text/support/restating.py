"""A parsed text as later stages learn from it, once the corpus has shown what its wording varies with."""

from collections.abc import Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import Label, keys_of
from dnlg.data_to_text.support.learn_number import in_singular, with_head
from dnlg.data_to_text.support.learn_statements import with_statements
from dnlg.data_to_text.support.learn_subject import find_subject
from dnlg.data_to_text.support.sorts import with_sort, with_sorts


def learn_variation(corpus: Sequence[Parsed], ontology: Ontology) -> Ontology:
    subject = "" if ontology.rules.trimmings else find_subject(corpus, ontology)
    ontology = with_sorts(corpus, with_head(corpus, replace(ontology, subject=subject)))
    if ontology.head:
        ontology = replace(
            ontology,
            fields=ontology.fields | {ontology.head: replace(ontology.field(ontology.head), classing=True)},
        )
    ontology = with_statements([in_singular(text, ontology) for text in corpus], ontology)
    # A number that statements word by its range needs no wording for each value.
    ranged = {
        s.condition.field for s in ontology.statements if s.condition.is_numeric and not s.condition.against
    }
    fields = {name: replace(f, worded=()) if name in ranged else f for name, f in ontology.fields.items()}
    return replace(ontology, fields=fields)


def is_restated(ontology: Ontology) -> bool:
    return bool(ontology.statements or ontology.head or any(field.sort for field in ontology.fields.values()))


def restated(text: Parsed, ontology: Ontology) -> Parsed:
    if not (text.labels and is_restated(ontology)):
        return text
    labels = tuple(with_sort(_as_worded(label, ontology), ontology) for label in text.labels)
    stated = (
        ontology.stated(keys_of(labels, ontology.language, ontology.written_on), labels[0].entity)
        if ontology.statements
        else ()
    )
    return in_singular(replace(text, labels=ontology.marked(labels + stated)), ontology)


def _as_worded(label: Label, ontology: Ontology) -> Label:
    is_ranged = label.worded and label.key[-1:].isdigit() and not ontology.field(label.field).worded
    return replace(label, name=label.name.partition("=")[0]) if is_ranged else label
