"""Tags the words of a user's own sentence that agree with its values. No parser is at hand."""

from collections.abc import Iterator, Sequence

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.inflection.tags import AHEAD, BEHIND, SUBJECT, agreeing, asking, tag_of
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, tokens_of
from dnlg.languages.inflection import DEFINITE, GENDERS, INDEFINITE, OWNER, PRONOUN, VERB, Cell, Row
from dnlg.wording.entries import field_in


def agreed_with(say: str, survey: Survey) -> Iterator[str]:
    """The slots whose genders a sentence may need."""
    tokens = with_tags(tokens_of(say, survey.language), survey)
    if any((tag := tag_of(token)) and tag.controller in (AHEAD, BEHIND) for token in tokens):
        yield from filter(None, map(label_of, tokens))


def with_tags(tokens: Tokens, survey: Survey) -> Tokens:
    """Each slot has a field's name."""
    if not survey.language.inflects:
        return tokens
    tagged = _Saying(tokens, survey)
    return tuple(token for at in range(len(tokens)) for token in tagged.tokens_at(at))


class _Saying:
    def __init__(self, tokens: Tokens, survey: Survey) -> None:
        self._tokens, self._survey, self._language = tokens, survey, survey.language
        self._words = [*(token.strip().lower().replace("’", "'") for token in tokens), ""]
        self._words = [{"l'": "le"}.get(word, word) for word in self._words]

    def tokens_at(self, at: int) -> Sequence[str]:
        token, word = self._tokens[at], self._words[at]
        noun, rows = self._noun_after(at), self._rows(at)
        determiner = self._determiner(at if noun is None else noun)
        case, after = (determiner.case, determiner.kind) if determiner else ("", "")
        if is_slot(token):
            token = (
                f" {token.lstrip()}"
                if self._tokens[at - 1].endswith(("'", "’")) and self._rows(at - 1)
                else token
            )
            return (f" {tag}", token) if (tag := self._asked(at, noun, case, after)) else (token,)
        if noun is not None and is_slot(self._tokens[noun]) and rows:
            rows = [row for row in rows if row.kind not in (PRONOUN, OWNER, VERB)]
            fitting = [
                row for row in rows if row.case == case and (row is determiner or row.kind in ("", after))
            ]
            preposition, _ = self._language.split.get(word, ("", ""))
            made = [f" {agreeing(word, AHEAD, row.forms)}" for row in fitting[:1]]
            return [f" {preposition}", *made] if preposition and made else made or (token,)
        learned = tag_of(self._survey.inflections.words.get(word, ""))
        if (
            at
            and self._is_noun(at - 1)
            and self._language.head_first
            and (learned or rows)
            and not self._closed(word)
        ):
            return (f" {agreeing(word, BEHIND, learned.forms if learned else rows[0].forms)}",)
        if not self._survey.inflections.subject or (
            noun is not None and not any(r.kind == OWNER for r in rows)
        ):
            return (token,)
        if learned and learned.controller == SUBJECT:
            return (f" {agreeing(word, SUBJECT, learned.forms)}",)
        is_about = self._words[0] == "⟦subject⟧" or self._opens_with_pronoun()
        rows = [
            r
            for r in rows
            if r.kind == OWNER
            or (r.kind == PRONOUN and not at)
            or (is_about and at < 4 and not r.kind and not r.case and self._language.head_first)
        ]
        return (f" {agreeing(word, SUBJECT, rows[0].forms)}",) if rows else (token,)

    def _opens_with_pronoun(self) -> bool:
        return any(row.kind == PRONOUN for row in self._closed(self._words[0]))

    def _asked(self, at: int, noun: int | None, case: str, after: str) -> str:
        """An adjective agrees with the noun beside it."""
        if not self._is_adjective(at):
            return asking(Cell(case=case)) if case and self._column_cells(at) else ""
        if noun is None:
            is_free = not self._language.head_first or self._words[at - 1] in self._survey.inflections.cases
            return "" if is_free else asking(Cell(), BEHIND if self._is_noun(at - 1) else SUBJECT)
        after = after if any(row.kind for row in self._language.adjective_rows("x")) else ""
        if is_slot(self._tokens[noun]):
            return asking(Cell("", case, after), AHEAD)
        determiner, word = self._determiner(noun), self._words[at - 1]
        genders = [
            g
            for g, form in zip(GENDERS, determiner.forms if determiner else (), strict=False)
            if form == word
        ]
        return asking(Cell(genders[0] if len(genders) == 1 or after == DEFINITE else "?", case, after))

    def _column_cells(self, at: int) -> bool:
        column = self._survey.inflections.columns.get(self._field(at))
        return bool(column and column.cells)

    def _field(self, at: int) -> str:
        return self._survey.field(field_in(label_of(self._tokens[at]))).name

    def _is_adjective(self, at: int) -> bool:
        column = self._survey.inflections.columns.get(self._field(at)) if is_slot(self._tokens[at]) else None
        return bool(column and column.adjectival)

    def _is_noun(self, at: int) -> bool:
        """A value that is one."""
        if not is_slot(self._tokens[at]) or self._is_adjective(at):
            return False
        return (
            self._survey.field(self._field(at)).form in ("", "name", "phrase")
            and label_of(self._tokens[at]) != "subject"
        )

    def _closed(self, word: str) -> list[Row]:
        word = self._language.split.get(word, ("", word))[1]
        return [row for row in self._language.rows if word in row.forms]

    def _rows(self, at: int) -> list[Row]:
        """Those that have it in the masculine come first."""
        word, language = self._words[at], self._language
        regular = (row for stem in language.stems(word) for row in language.adjective_rows(stem))
        rows = self._closed(word) or [
            row for row in regular if word in row.forms and self._tokens[at].islower()
        ]
        return sorted(rows, key=lambda row: row.forms[0] != language.split.get(word, ("", word))[1])

    def _noun_after(self, at: int) -> int | None:
        """That this word or value stands before, with nothing between but adjectives."""
        if self._is_noun(at) or (
            self._language.head_first and at and self._is_noun(at - 1) and not self._closed(self._words[at])
        ):
            return None
        for place in range(at + 1, len(self._tokens)):
            if self._is_noun(place) or (
                self._tokens[place].strip().istitle() and not is_slot(self._tokens[place])
            ):
                return place
            if self._closed(self._words[place]) or not (self._is_adjective(place) or self._rows(place)):
                break
        return None

    def _determiner(self, noun: int) -> Row | None:
        """In the case that a preposition before it governs, if it has that."""
        for at in range(noun - 1, max(noun - 4, -1), -1):
            rows = [row for row in self._rows(at) if row.kind in (DEFINITE, INDEFINITE)]
            if rows and self._closed(self._words[at]) and self._noun_after(at) == noun:
                governed = self._survey.inflections.cases.get(self._words[at - 1])
                return next((row for row in rows if row.case == governed), rows[0])
        return None
