"""A parsed text as later stages learn from it, once the corpus has shown what its wording varies with."""

from collections.abc import Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import keys_of
from dnlg.data_to_text.support.learn_number import in_singular, with_head
from dnlg.data_to_text.support.learn_statements import learn_statements
from dnlg.data_to_text.support.learn_subject import find_subject


def learn_variation(corpus: Sequence[Parsed], survey: Survey) -> Survey:
    survey = with_head(corpus, replace(survey, subject=find_subject(corpus, survey)))
    statements = learn_statements([in_singular(text, survey) for text in corpus], survey)
    # A number that statements word by its range needs no wording for each value.
    ranged = {s.condition.field for s in statements if s.condition.is_numeric and not s.condition.against}
    fields = {
        name: replace(field, worded=()) if name in ranged else field for name, field in survey.fields.items()
    }
    return replace(survey, statements=statements, fields=fields)


def restated(text: Parsed, survey: Survey) -> Parsed:
    if survey.statements and text.labels:
        labels = tuple(
            replace(u, name=u.name.partition("=")[0])
            if u.key[-1:].isdigit() and not survey.field(u.field).worded
            else u
            for u in text.labels
        )
        text = replace(
            text, labels=labels + survey.stated(keys_of(labels, survey.language), labels[0].entity)
        )
    return in_singular(text, survey) if survey.head else text
