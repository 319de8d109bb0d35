"""Puts spans in the record's own terms: its spelling of a field, and the reason behind a derived one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.conditions import LESS, MORE, Condition
from dnlg.data_to_text.mr.labels import Label, keys_of
from dnlg.data_to_text.mr.names import described
from dnlg.data_to_text.review.binding import worked_name
from dnlg.data_to_text.support.kinds import COMPUTED, CONDITION, OF_USER, VALUE, WORDING
from dnlg.texts import Span, Text
from dnlg.wording.entries import Wording


def explained(
    text: Text,
    labels: Sequence[Label],
    ontology: Ontology,
    wording: Wording | None,
    names: Iterable[str] = (),
) -> Text:
    """`names` are a graph's properties, as it spells them."""
    spelled = {ontology.field(name).name: name for name in names}
    reasons = {statement.name: statement.condition for statement in ontology.statements}
    keys, columns = keys_of(labels, ontology.language), [label.field for label in labels]
    for ranking in ontology.rules.rankings:
        for test, twins in zip(ranking.tests, (ranking.twins, ranking.twins[::-1]), strict=True):
            if test.holds(keys):
                is_turned = test.is_numeric and columns.index(test.field) > columns.index(test.against)
                turned = Condition(test.against, (LESS if MORE in test.values else MORE,), test.field)
                reasons |= dict.fromkeys(ranking.names, turned if is_turned else test)
                spelled |= zip(ranking.names, twins, strict=True)
    for epithet in ontology.rules.epithets:
        reasons |= zip(epithet.names, epithet.tests, strict=True)
        spelled |= dict.fromkeys(epithet.names, "")
    formulas = {formula.name for formula in ontology.rules.formulas}

    derived = {worked_name(name): each.sql for name, each in wording.derive.items()} if wording else {}
    whens = {entry.id: entry.when.sql for entry in wording.entries if entry.when} if wording else {}

    def own(span: Span) -> Span:
        if span.field in derived:
            return replace(span, field=described(span.field), support=f"{COMPUTED}: {derived[span.field]}")
        if span.support == OF_USER and span.fragment in whens:
            return replace(span, support=f"{OF_USER}: because {whens[span.fragment]}")
        about = span.field if span.support == VALUE else span.support.removeprefix(f"{WORDING}: ")
        support = span.support
        if about in reasons:
            support = f"{VALUE if support == VALUE else CONDITION}: because {reasons[about]}"
        elif about in formulas and support == VALUE:
            return replace(span, field="", support=described(f"{COMPUTED}: {about}"))
        return replace(span, field=described(spelled.get(span.field, span.field)), support=described(support))

    tree = tuple(replace(branch, words=described(branch.words)) for branch in text.tree)
    return replace(text, spans=tuple(map(own, text.spans)), tree=tree)
