"""Puts one record's names into a draft, each with the article and the capital that its place calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.realisation.fill import Filled, fill
from dnlg.data_to_text.tokens import STOPS, is_slot, slot
from dnlg.data_to_text.triples.explaining import Origin
from dnlg.data_to_text.triples.names import Name
from dnlg.data_to_text.triples.phrases import is_bare, node_of
from dnlg.data_to_text.triples.plain import Plain
from dnlg.languages import Grammar


def with_lists(
    draft: Draft, origins: Sequence[Origin], lists: Mapping[int, Sequence[int]], plain: Plain
) -> tuple[Draft, Sequence[Origin]]:
    """Put its members in the place of each node that stands for a list."""
    if not lists:
        return draft, origins
    made = [
        plain.listed(lists[node_of(t)], is_bare(t)) if node_of(t) in lists else (t,) for t in draft.tokens
    ]
    places = [place for place, tokens in enumerate(made) for _ in tokens]
    unlearned = set(draft.plain)
    listed = replace(
        draft,
        tokens=tuple(token for tokens in made for token in tokens),
        plain=tuple(new for new, old in enumerate(places) if old in unlearned),
    )
    return listed, [origins[place] for place in places]


def with_names(
    draft: Draft,
    origins: Sequence[Origin],
    names: Sequence[Name],
    fields: Sequence[str],
    survey: Survey,
    grammar: Grammar,
    explain: bool,
) -> Filled:
    """`fields` are the properties that spans give for the names, where `origins` have none."""
    tokens: list[str] = []
    plain: list[int] = []
    tags: list[str] = []
    labels: dict[str, Label] = {}
    unlearned = set(draft.plain)
    for place, (token, origin) in enumerate(zip(draft.tokens, origins, strict=True)):
        made, field = [token], origin.field
        if is_slot(token):
            name, key, field = names[node_of(token)], str(place), field or fields[node_of(token)]
            article = [f" {grammar.article}"] * (name.article and not is_bare(token))
            opens = not article and survey.style.capitals and (not tokens or tokens[-1].strip() in STOPS)
            labels[key] = Label(key, field, "", name.opening if opens else name.text)
            made = [*article, slot(key, " " * (token[0] == " "))]
        plain += range(len(tokens), len(tokens) + len(made) * (place in unlearned))
        tokens += made
        tags += [origin.fragment or field] * len(made)
    named = replace(draft, tokens=tuple(tokens), plain=tuple(plain), fragments=tuple(tags))
    return fill(named, labels, survey, explain)
