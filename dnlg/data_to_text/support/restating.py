"""A parsed text as later stages learn from it, once the corpus has shown what its wording varies with."""

from collections.abc import Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import Label, keys_of
from dnlg.data_to_text.support.learn_number import in_singular, with_head
from dnlg.data_to_text.support.learn_statements import with_statements
from dnlg.data_to_text.support.learn_subject import find_subject
from dnlg.data_to_text.support.sorts import with_sort, with_sorts


def learn_variation(corpus: Sequence[Parsed], survey: Survey) -> Survey:
    subject = "" if survey.rules.trimmings else find_subject(corpus, survey)
    survey = with_sorts(corpus, with_head(corpus, replace(survey, subject=subject)))
    if survey.head:
        survey = replace(
            survey, fields=survey.fields | {survey.head: replace(survey.field(survey.head), classing=True)}
        )
    survey = with_statements([in_singular(text, survey) for text in corpus], survey)
    # A number that statements word by its range needs no wording for each value.
    ranged = {
        s.condition.field for s in survey.statements if s.condition.is_numeric and not s.condition.against
    }
    fields = {name: replace(f, worded=()) if name in ranged else f for name, f in survey.fields.items()}
    return replace(survey, fields=fields)


def is_restated(survey: Survey) -> bool:
    return bool(survey.statements or survey.head or any(field.sort for field in survey.fields.values()))


def restated(text: Parsed, survey: Survey) -> Parsed:
    if not (text.labels and is_restated(survey)):
        return text
    labels = tuple(with_sort(_as_worded(label, survey), survey) for label in text.labels)
    stated = (
        survey.stated(keys_of(labels, survey.language, survey.written_on), labels[0].entity)
        if survey.statements
        else ()
    )
    return in_singular(replace(text, labels=survey.marked(labels + stated)), survey)


def _as_worded(label: Label, survey: Survey) -> Label:
    is_ranged = label.worded and label.key[-1:].isdigit() and not survey.field(label.field).worded
    return replace(label, name=label.name.partition("=")[0]) if is_ranged else label
