"""The last resort: plain wording made from a field's name, so that every fact can be said."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.meaning.cues import SLOT, Cues, cause
from dnlg.data_to_text.names import spell_out
from dnlg.data_to_text.tokens import Tokens, mark, shown, slot, tokenise
from dnlg.languages.compounds import split_compound
from dnlg.languages.neutral import ANY, UNKNOWN
from dnlg.texts import Branch


@dataclass(frozen=True)
class Fallback:
    survey: Survey
    cues: Cues | None = None

    def drafts(self, shape: Shape, most: int) -> list[Draft]:
        """The one draft for a shape whose act was never learned."""
        named = self.act(shape.act) if shape.act else Draft((), 0.0)
        return [named.then(self.facts(shape.labels))]

    def facts(self, labels: Sequence[Label]) -> Draft:
        tokens: list[str] = []
        fields: list[str] = []
        for same in clauses(labels):
            first, *others = same
            tokens += self._clause(first)
            for item in others:  # the rest of a list
                link = self.survey.language.last_item.rstrip() if item is others[-1] else ","
                tokens += [link, slot(item.name)]
            tokens.append(self._stop(first))
            fields += [first.field] * (len(tokens) - len(fields))
        return _draft(tuple(tokens), tuple(fields))

    def conditions(self, sentence: Draft, labels: Sequence[Label]) -> Draft:
        """Add facts inside a denial or a question, since a sentence of their own would assert them."""
        inside = [label for label in labels if not (label.worded and label.key in (ANY, UNKNOWN, ""))]
        language = self.survey.language
        words: list[str] = []
        fields: list[str] = []
        for label in inside:
            words += [
                *tokenise(language.last_item.rstrip() if words else language.where, language),
                *self._clause(label),
            ]
            fields += [label.field] * (len(words) - len(fields))
        if words:
            sentence = sentence.cut(0, -1).then(_draft((*words, sentence.tokens[-1]), (*fields, fields[-1])))
        return sentence.then(self.facts([label for label in labels if label not in inside]))

    def act(self, act: str) -> Draft:
        """An act with no learned wording is named, since the same facts may mean the opposite under it."""
        words = tokenise(f" {self._words(act)}", self.survey.language)
        return _draft((*words, self.survey.style.punctuation(".")))

    def _words(self, name: str) -> str:
        known, lang = self.cues.texts if self.cues else (), self.survey.settings.lang
        words = spell_out(name, known, self.survey.language.endings).split()
        pieces = (
            piece for word in words for piece in ([word] if word in known else split_compound(word, lang))
        )
        return " ".join(pieces) or name

    def _stop(self, label: Label) -> str:
        return self.survey.style.punctuation("." if label.value or not label.worded else "?")

    def _clause(self, label: Label) -> Tokens:
        language = self.survey.language
        code = label.key if label.worded and label.key in language.codes else None
        if code == UNKNOWN and not (self.cues and any(self.cues.stock)):
            code = None  # only in dialogue acts does `none` stand for a value that is not known
        name = self._words(label.field)
        words = tokenise(f" {language.plain(name, code)}", language)
        return (*words, *(self._value(label, name) if code is None else [mark(label.name)]))

    def _value(self, label: Label, name: str) -> Tokens:
        field = self.survey.fields.get(label.field)
        symbol, unit = field.unit if field and not (label.odd or label.worded) else ("", "")
        # The usual next word is a unit only if it touches the number or belongs to the field.
        word = unit.strip().lower().partition("/")[0]
        belongs = (
            self.cues and cause(SLOT, label.field) in self.cues.causes.get(word, ()) and word not in name
        )
        after = (
            tokenise(unit, self.survey.language) if belongs or unit[:1] != " " or not word.isalpha() else []
        )
        return (f" {symbol}", slot(label.name, ""), *after) if symbol else (slot(label.name), *after)


def _draft(tokens: Tokens, fields: tuple[str, ...] = ()) -> Draft:
    tree = (Branch("", shown(tokens)),) if tokens else ()
    return Draft(tokens, 0.0, "fallback", plain=tuple(range(len(tokens))), fragments=fields, tree=tree)


def clauses(labels: Iterable[Label]) -> Iterator[list[Label]]:
    """The labels that plain wording says together: a list's items, or else one alone."""
    runs = groupby(labels, key=lambda label: (label.group, label.field, label.worded and label.name))
    return (list(run) for _, run in runs)
