"""The words that a model may write, each with the supports that it had in training."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.inflection.tags import gender_in, settle
from dnlg.data_to_text.mr.conditions import ABSENT, Condition
from dnlg.data_to_text.mr.labels import TOPIC, Shape
from dnlg.data_to_text.support.kinds import (
    COMMON,
    CONDITION,
    CONSTANT,
    GRAMMAR,
    OF_ACT,
    STRONGEST_FIRST,
    VALUE,
    WORDING,
    Support,
)
from dnlg.data_to_text.support.lexicon import Lexicon, entry
from dnlg.data_to_text.support.subject import with_next
from dnlg.data_to_text.tokens import Tokens, field_of, label_of, labels_in, sentences_of, word_of

SENTENCES_KEPT = 50_000


@lru_cache(maxsize=1 << 15)
def encode_support(word: str, support: Support) -> str:
    return json.dumps([word, *support], ensure_ascii=False)


@dataclass(frozen=True, eq=False)  # by identity, which is quick to look up
class _Context:
    fields: frozenset[str]  # that a sentence says
    act: str
    holds: tuple[Condition, ...]


class Vocabulary:
    def __init__(self, granted: Iterable[str], lexicon: Lexicon, ontology: Ontology) -> None:
        """`granted` come from `encode_support`."""
        self._lexicon, self._cases, language = lexicon, ontology.inflections.cases, ontology.language
        self._inflects = language.inflects
        self._granted: dict[str, list[Support]] = defaultdict(list)
        for word, kind, about in sorted(
            map(json.loads, granted), key=lambda s: (STRONGEST_FIRST.index(s[1]), s)
        ):
            self._granted[word].append(Support(kind, about))
        self._closed = {language.conjunction, language.article, language.genitive, language.pointer}
        self._closed.update(language.relatives.values())
        self._closed.update(language.auxiliaries, language.prepositions, language.determiners)
        self._pronouns = {
            form: pronoun
            for pronoun in (*language.possessives, *lexicon.reference.pronouns)
            for form in (pronoun, language.possessives.get(pronoun), language.objects.get(pronoun))
        }
        self._tenses = frozenset(lexicon.tense.only_present), frozenset(lexicon.tense.only_past)
        self._context = lru_cache(SENTENCES_KEPT)(_Context)
        self._word_support = lru_cache(4 * SENTENCES_KEPT)(self._find_support)
        self._supports = lru_cache(SENTENCES_KEPT)(self._find_supports)

    def words_for(self, fields: Collection[str]) -> set[str]:
        """The words that some text of these fields could have."""
        return {w for w, found in self._granted.items() if any(k != WORDING or a in fields for k, a in found)}

    def are_supported(self, tokens: Tokens, shape: Shape, plain: Collection[int] = ()) -> bool:
        return all(self.supports(tokens, shape, plain))

    def supports(self, tokens: Tokens, shape: Shape, plain: Collection[int] = ()) -> list[Support | None]:
        """One for each token. Those at `plain` were made from a field's name, and need no other."""
        fields = {u.name: (u.field, *(name for _, name in u.owners)) for u in shape.labels}
        found: list[Support | None] = []
        for sentence in sentences_of(tuple(map(word_of, tokens))):
            said = frozenset(field for label in labels_in(sentence) for field in fields.get(label, ()))
            found += self._supports(sentence, said, shape.act, shape.holds)
        if self._inflects:
            settled = settle(tokens, {u.name: u for u in shape.labels}, gender_in(shape.holds), self._cases)
            for place in (place for place, form in settled if not form):
                found[place] = None
        for place in plain:
            if not found[place] or found[place].kind in (COMMON, OF_ACT, CONSTANT):  # type: ignore[union-attr]
                found[place] = Support(WORDING)
        return found

    def _find_supports(
        self, words: Tokens, fields: frozenset[str], act: str, holds: tuple[Condition, ...]
    ) -> list[Support | None]:
        context = self._context(fields, act, holds)
        return [self._word_support(word, following, context) for word, following in pairwise((*words, "."))]

    def _find_support(self, word: str, following: str, context: _Context) -> Support | None:
        if label := label_of(word):
            return Support(VALUE, field_of(label))
        fields, act, holds, tense = context.fields, context.act, context.holds, self._lexicon.tense
        present, past = self._tenses
        fitting, unfit = (past, present) if tense.is_past(holds) else (present, past)
        verb = with_next(word, following)
        timed = self._timed(verb, fields) if self._lexicon.times else []
        if any(c not in holds for c in timed):
            return None
        if (sure := [c for c in timed if ABSENT not in c.values]) and self._support(word, fields, act, holds):
            return Support(CONDITION, str(sure[0]))
        if tense.ended and verb in unfit:
            return None
        if tense.ended and verb in fitting and word in self._closed:
            because = [c for c in tense.ended if c in holds] or [Condition(tense.ended[0].field, (ABSENT,))]
            return Support(CONDITION, str(because[0]))
        return self._support(word, fields, act, holds)

    def _timed(self, verb: str, fields: frozenset[str]) -> list[Condition]:
        return list(
            filter(None, (self._lexicon.times.get(entry(field, verb)) for field in ("", *sorted(fields))))
        )

    def _support(
        self, word: str, fields: frozenset[str], act: str, holds: tuple[Condition, ...]
    ) -> Support | None:
        if pronoun := self._pronouns.get(word):
            if not (condition := self._lexicon.reference.pronouns.get(pronoun)):
                return Support(GRAMMAR)
            return Support(CONDITION, str(condition)) if condition in holds or TOPIC in fields else None
        found = (self._lexicon.conditions.get(entry(field, word)) for field in sorted(fields))
        numeric = [condition for condition in found if condition and condition.is_numeric]
        if any(condition not in holds for condition in numeric):  # whichever fact it is the wording of
            return None
        if word in self._closed or not any(map(str.isalnum, word)):
            return Support(CONDITION, str(numeric[0])) if numeric else Support(GRAMMAR)
        # The planner may have put a verb in the plural.
        for kind, about in self._granted.get(word) or self._granted.get(f"{word}s", []):
            if kind == WORDING and about in fields:
                condition = self._lexicon.conditions.get(entry(about, word))
                if not condition or condition in holds:
                    return Support(CONDITION, str(condition)) if condition else Support(kind, about)
            elif numeric and kind in (GRAMMAR, COMMON):
                return Support(CONDITION, str(numeric[0]))
            elif kind in (CONSTANT, GRAMMAR, COMMON) or (kind == OF_ACT and about == act):
                return Support(kind, about)
        return None
