"""The last resort: plain wording made from a field's name, so that every fact can be said."""

from collections.abc import Sequence

from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.labels import Label, name_words
from dnlg.data_to_text.survey import Survey
from dnlg.data_to_text.tokens import Tokens, mark, slot, tokenise


def plain_wording(labels: Sequence[Label], survey: Survey) -> Draft:
    return _draft(tuple(token for label in labels for token in _sentence(label, survey)))


def plain_act(act: str, survey: Survey) -> Draft:
    """An act that the corpus never performs is named, since the same facts may mean the opposite under it."""
    words = " ".join(name_words(act)) or "-"
    return _draft((*tokenise(f" {words}", survey.language), survey.style.punctuation(".")))


def _sentence(label: Label, survey: Survey) -> Tokens:
    code = label.key if label.worded and label.key in survey.language.codes else None
    pattern = survey.language.plain(" ".join(name_words(label.field)) or "value", code)
    stop = survey.style.punctuation("?" if pattern.endswith("?") else ".")
    words = tokenise(" " + pattern.removesuffix("?").replace(" {}", ""), survey.language)
    return (*words, slot(label.name) if code is None else mark(label.name), stop)


def _draft(tokens: Tokens) -> Draft:
    return Draft(tokens, 0.0, "fallback", plain=tuple(range(len(tokens))))
