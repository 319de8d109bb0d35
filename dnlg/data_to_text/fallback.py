"""The last resort: plain wording made from a field's name, so that every fact can be said."""

from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.data_to_text.cues import Cues
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.names import spell_out
from dnlg.data_to_text.survey import Survey
from dnlg.data_to_text.tokens import Tokens, mark, slot, tokenise
from dnlg.languages.neutral import ANY, UNKNOWN


@dataclass(frozen=True)
class Fallback:
    survey: Survey
    cues: Cues | None = None

    def facts(self, labels: Sequence[Label]) -> Draft:
        return _draft(tuple(token for label in labels for token in (*self._clause(label), self._stop(label))))

    def conditions(self, sentence: Draft, labels: Sequence[Label]) -> Draft:
        """Add facts inside a denial or a question, since a sentence of their own would assert them."""
        inside = [label for label in labels if not (label.worded and label.key in (ANY, UNKNOWN, ""))]
        language = self.survey.language
        words: list[str] = []
        for label in inside:
            words += [
                *tokenise(language.last_item.rstrip() if words else language.where, language),
                *self._clause(label),
            ]
        if words:
            sentence = Draft(sentence.tokens[:-1], sentence.score).then(_draft((*words, sentence.tokens[-1])))
        return sentence.then(self.facts([label for label in labels if label not in inside]))

    def act(self, act: str) -> Draft:
        """An act with no learned wording is named, since the same facts may mean the opposite under it."""
        words = tokenise(f" {self._words(act)}", self.survey.language)
        return _draft((*words, self.survey.style.punctuation(".")))

    def _words(self, name: str) -> str:
        return spell_out(name, self.cues.texts if self.cues else (), self.survey.language.endings) or name

    def _stop(self, label: Label) -> str:
        return self.survey.style.punctuation("." if label.value or not label.worded else "?")

    def _clause(self, label: Label) -> Tokens:
        language = self.survey.language
        code = label.key if label.worded and label.key in language.codes else None
        name = self._words(label.field)
        words = tokenise(f" {language.plain(name, code)}", language)
        return (*words, *(self._value(label, name) if code is None else [mark(label.name)]))

    def _value(self, label: Label, name: str) -> Tokens:
        field = self.survey.fields.get(label.field)
        symbol, unit = field.unit if field else ("", "")
        # The usual next word is a unit only if it touches the number or belongs to the field.
        anchors = self.cues.anchors.get(label.field, ()) if self.cues else ()
        word = unit.strip().lower().partition("/")[0]
        after = (
            tokenise(unit, self.survey.language)
            if unit[:1] != " " or (word in anchors and word not in name)
            else []
        )
        return (f" {symbol}", slot(label.name, ""), *after) if symbol else (slot(label.name), *after)


def _draft(tokens: Tokens) -> Draft:
    return Draft(tokens, 0.0, "fallback", plain=tuple(range(len(tokens))))
