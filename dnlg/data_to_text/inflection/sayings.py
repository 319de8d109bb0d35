"""Tags the words of a user's own sentence that agree with its values. No parser is at hand.

A word before a slot may be written in any gender. One that agrees with the subject must be in the masculine,
as listed phrases are: a German `Sie` or `Es` may be no mention of it.
"""

from collections.abc import Iterator, Sequence

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.inflection.learned import Column
from dnlg.data_to_text.inflection.tags import AHEAD, BEHIND, SUBJECT, agreeing, asking, tag_of
from dnlg.data_to_text.tokens import Tokens, is_slot, is_tagged, label_of, tokens_of
from dnlg.languages.inflection import DEFINITE, GENDERS, INDEFINITE, OWNER, PRONOUN, VERB, Cell, Row
from dnlg.languages.relations import NAME, PHRASE
from dnlg.wording import entries

DETERMINER_REACH = 3  # words before its noun, which leaves room for two adjectives


def slots_of(say: str, ontology: Ontology) -> Iterator[str]:
    """The fields whose genders or cases a sentence may need."""
    tokens = tokens_of(say, ontology.language)
    saying = _Saying(tokens, ontology)
    for at in filter(saying.is_noun, range(len(tokens))):
        is_followed = at + 1 < len(tokens) and saying.tokens_at(at + 1) != (tokens[at + 1],)
        if is_followed or saying.determiner(at) or saying.words[at - 1] in ontology.inflections.cases:
            yield saying.field(at)


def with_tags(tokens: Tokens, ontology: Ontology) -> Tokens:
    """Each slot has a field's name."""
    if not ontology.language.inflects:
        return tokens
    saying = _Saying(tokens, ontology)
    return tuple(token for at in range(len(tokens)) for token in saying.tokens_at(at))


class _Saying:
    def __init__(self, tokens: Tokens, ontology: Ontology) -> None:
        self._ontology, self._language, self._learned = ontology, ontology.language, ontology.inflections
        self.words = [*(ontology.language.unelided(token.strip().lower()) for token in tokens), ""]
        elided = (
            bool(at) and self.words[at - 1] != tokens[at - 1].strip().lower() for at in range(len(tokens))
        )
        self._tokens = [f" {t}" if was and is_slot(t) else t for t, was in zip(tokens, elided, strict=True)]

    def tokens_at(self, at: int) -> Sequence[str]:
        token, word = self._tokens[at], self.words[at]
        if is_slot(token):
            return (f" {tag}", token) if (tag := self._asked(at)) else (token,)
        noun, rows = self._noun_after(at), self._rows(at)
        if noun is not None and is_slot(self._tokens[noun]):
            own = self.determiner(noun) or Row("", "", "", ())
            fitting = (r for r in rows if r == own or (r.case == own.case and r.kind in ("", own.kind)))
            if row := next(fitting, None):
                preposition = self._language.split.get(word, ())[:1]
                return *(f" {each}" for each in preposition), f" {agreeing(word, AHEAD, row.forms)}"
        if tagged := not is_tagged(token) and self._following(at, noun, rows):
            return (f" {tagged}",)
        return (f" {word}",) if self._tokens[at + 1 : at + 2] and self._is_elided(at) else (token,)

    def _is_elided(self, at: int) -> bool:
        return is_slot(self._tokens[at + 1]) and self.words[at] != self._tokens[at].strip().lower()

    def _following(self, at: int, noun: int | None, rows: Sequence[Row]) -> str:
        """A word that agrees with something earlier."""
        word, learned = self.words[at], tag_of(self._learned.words.get(self.words[at], ""))
        is_adjective = self._language.head_first and not self._closed(at)
        forms = learned.forms if learned else rows[0].forms if rows else ()
        if is_adjective and forms and at and self.is_noun(at - 1):
            return agreeing(word, BEHIND, forms)
        if not self._learned.subject or " ".join(self.words[at : at + 2]) in self._language.impersonal:
            return ""
        for row in (row for row in rows if row.forms[0] == word):
            if row.kind == OWNER or (row.kind == PRONOUN and not row.case and noun is None):
                return agreeing(word, SUBJECT, row.forms)
        is_predicate = learned.controller == SUBJECT if learned else is_adjective
        is_said = is_predicate and forms[:1] == (word,) and noun is None and self._is_about_subject()
        return agreeing(word, SUBJECT, forms) if is_said else ""

    def _is_about_subject(self) -> bool:
        """Whether no other noun opens the sentence."""
        return not any(row.kind in (DEFINITE, INDEFINITE) for row in self._closed(0)) or self.is_noun(1)

    def _asked(self, at: int) -> str:
        """An adjective agrees with the noun beside it, and a noun has its determiner's case."""
        column, noun = self._column(at), self._noun_after(at)
        if not column.adjectival:
            own = self.determiner(at)
            return asking(Cell(case=own.case)) if own and own.case and column.cells else ""
        if noun is None and (not self._language.head_first or self.words[at - 1] in self._learned.cases):
            return ""
        own = self.determiner(at if noun is None else noun)
        cell = Cell("", own.case, own.kind * self._language.declines_by_determiner) if own else Cell()
        if noun is not None and is_slot(self._tokens[noun]):
            return asking(cell, AHEAD)
        place = at - 1 if noun is not None else at - 2  # of the determiner of the user's own noun
        if self.is_noun(at - 1) or not (rows := self._closed(place) if place >= 0 else []):
            return asking(cell, BEHIND if self.is_noun(at - 1) else SUBJECT)
        if rows[0].kind not in (DEFINITE, INDEFINITE):
            return asking(cell, SUBJECT)
        forms = zip(GENDERS, (own or rows[0]).forms, strict=True)
        genders = [gender for gender, form in forms if form == self._plain(place)]
        return asking(
            cell._replace(gender=genders[0] if len(genders) == 1 or cell.after == DEFINITE else "?")
        )

    def field(self, at: int) -> str:
        return self._ontology.field(entries.field_in(label_of(self._tokens[at]))).name

    def _column(self, at: int) -> Column:
        return self._learned.columns.get(self.field(at), Column()) if is_slot(self._tokens[at]) else Column()

    def is_noun(self, at: int) -> bool:
        """A value that is one."""
        if not 0 <= at < len(self._tokens) or label_of(self._tokens[at]) in ("", entries.SUBJECT):
            return False
        return (
            self._ontology.field(self.field(at)).form in ("", NAME, PHRASE)
            and not self._column(at).adjectival
        )

    def _plain(self, at: int) -> str:
        """Of a contraction, its article."""
        return self._language.split.get(self.words[at], ("", self.words[at]))[1]

    def _closed(self, at: int) -> list[Row]:
        word, before = self._plain(at).replace("’", "'"), self._language.before
        return [
            row for row in self._language.rows if word in (*row.forms, before(row.forms[0], "a")) and word
        ]

    def _rows(self, at: int) -> list[Row]:
        """Those that have it in the masculine come first."""
        word, language = self.words[at], self._language
        regular = (row for stem in language.stems(word) for row in language.adjective_rows(stem))
        rows = self._closed(at) or [
            row for row in regular if word in row.forms and self._tokens[at].islower()
        ]
        if (
            not rows
            and (learned := tag_of(self._learned.words.get(word, "")))
            and learned.controller == AHEAD
        ):
            rows = [Row(word, "", "", learned.forms)]
        return sorted((r for r in rows if r.kind != VERB), key=lambda row: row.forms[0] != self._plain(at))

    def _noun_after(self, at: int) -> int | None:
        """That a word or a value stands before, with nothing between but adjectives."""
        is_modifier = self._column(at).adjectival or any(row.kind != PRONOUN for row in self._rows(at))
        if not is_modifier or (self._language.head_first and self.is_noun(at - 1) and not self._closed(at)):
            return None
        for place in range(at + 1, len(self._tokens)):
            if self.is_noun(place) or (
                self._language.capital_nouns and self._tokens[place].strip()[0].isupper()
            ):
                return place
            if self._closed(place) or not (self._column(place).adjectival or self._rows(place)):
                break
        return None

    def determiner(self, noun: int) -> Row | None:
        """In the case that a preposition before it governs, if it has that."""
        for at in range(noun - 1, max(noun - 1 - DETERMINER_REACH, -1), -1):
            rows = [row for row in self._rows(at) if row.kind in (DEFINITE, INDEFINITE)]
            if rows and self._closed(at) and self._noun_after(at) == noun:
                governed = self._learned.cases.get(self.words[at - 1])
                return next((row for row in rows if row.case == governed), rows[0])
        return None
