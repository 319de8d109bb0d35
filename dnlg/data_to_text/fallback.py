"""The last resort: plain wording made from a field's name, so that every fact can be said."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.names import spell_out
from dnlg.data_to_text.survey import Survey
from dnlg.data_to_text.tokens import Tokens, mark, slot, tokenise


@dataclass(frozen=True)
class Fallback:
    survey: Survey
    vocabulary: Collection[str] = ()

    def facts(self, labels: Sequence[Label]) -> Draft:
        return _draft(tuple(token for label in labels for token in self._sentence(label)))

    def act(self, act: str) -> Draft:
        """An act with no learned wording is named, since the same facts may mean the opposite under it."""
        words = tokenise(f" {self._words(act)}", self.survey.language)
        return _draft((*words, self.survey.style.punctuation(".")))

    def _words(self, name: str) -> str:
        return spell_out(name, self.vocabulary, self.survey.language.endings) or name

    def _sentence(self, label: Label) -> Tokens:
        language = self.survey.language
        code = label.key if label.worded and label.key in language.codes else None
        words = language.plain(self._words(label.field), code)
        stop = self.survey.style.punctuation("?" if code == "" else ".")
        return (
            *tokenise(f" {words}", language),
            slot(label.name) if code is None else mark(label.name),
            stop,
        )


def _draft(tokens: Tokens) -> Draft:
    return Draft(tokens, 0.0, "fallback", plain=tuple(range(len(tokens))))
