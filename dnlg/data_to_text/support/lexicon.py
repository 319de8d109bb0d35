"""What the corpus has shown of its words: whose wording each is, and on what condition."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from dnlg.data_to_text.mr.conditions import LESS, Condition
from dnlg.data_to_text.mr.names import is_derived, name_words
from dnlg.data_to_text.support.government import ADJUNCT, CLASS, VERB, Governed, Use
from dnlg.data_to_text.support.subject import Reference, Tense
from dnlg.data_to_text.tokens import untagged
from dnlg.languages import Language

_SHORTEST_PART = 5  # letters; a shorter word may be inside a field's name by chance


@dataclass(frozen=True)
class Lexicon:
    wording: dict[str, tuple[str, ...]]  # by topic, the words that govern its values
    bare: dict[str, tuple[str, ...]]  # by topic, the markers that say it with no such word, as `in` does
    chance: tuple[str, ...]  # links that mostly lead to something else: `directed by` a member of the cast
    attributive: tuple[str, ...]  # the fields whose values are adjectives, and so no nouns
    frames: tuple[str, ...]  # each verb with the prepositions that it has had together
    classes: tuple[str, ...]  # the nouns that tell what a subject is
    constants: tuple[str, ...]  # what nearly every text that could have it has
    conditions: dict[str, Condition]  # by `entry`, for wording that depends on values
    times: dict[str, Condition]  # likewise for a verb and the word after it, whose tense depends on a date
    reference: Reference
    tense: Tense

    @cached_property
    def _words(self) -> dict[str, frozenset[str]]:
        return {topic: frozenset(words) for topic, words in self.wording.items()}

    @cached_property
    def frame_set(self) -> frozenset[str]:
        return frozenset(self.frames)

    @cached_property
    def tests(self) -> tuple[Condition, ...]:
        """Every condition whose outcome belongs to a shape."""
        pronouns = (condition for condition in self.reference.pronouns.values() if condition)
        return tuple(sorted({*self.conditions.values(), *self.times.values(), *pronouns, *self.tense.ended}))

    def holding(self, keys: Mapping[str, str]) -> tuple[Condition, ...]:
        return tuple(condition for condition in self.tests if condition.holds(keys))

    def bearing_on(self, fields: Collection[str]) -> set[Condition]:
        """The tests that can change how these fields are said, but for those that only set the tense."""
        own = (self._bearing.get(field, ()) for field in ("", *fields))
        return {*filter(None, self.reference.pronouns.values()), *chain.from_iterable(own)}

    def holding_for(self, holds: tuple[Condition, ...], fields: frozenset[str]) -> tuple[Condition, ...]:
        """As few of a record's `holds` as give these fields the same wording, for more records to share."""
        if not holds:
            return ()
        bearing = self.bearing_on(fields)
        kept = [each for each in holds if each in bearing or each not in self._test_set]
        spare = (
            [each for each in self.tense.ended if each not in bearing] if self.tense.is_past(holds) else []
        )
        return (*kept, *spare[:1])

    @cached_property
    def _test_set(self) -> frozenset[Condition]:
        return frozenset(self.tests)

    @cached_property
    def _bearing(self) -> dict[str, set[Condition]]:
        found: dict[str, set[Condition]] = defaultdict(set)
        for key, condition in (*self.conditions.items(), *self.times.items()):
            found[key.partition("\t")[0]].add(condition)
        for condition in self.tests:
            found[condition.field].add(condition)
        return found

    def may_be_over(self, field: str, holds: Collection[Condition]) -> bool:
        """Whether a date can have the past tense that plain wording would give it."""
        own = [condition for condition in self.times.values() if condition.field == field]
        return not own or any(LESS in condition.values and condition in holds for condition in own)

    def licenses(self, fact: Governed, use: Use, language: Language) -> bool:
        if is_named_by(use.word, fact.triple[1], language):
            return use.kind != ADJUNCT or use.head not in self.classes
        words = (self._words.get(topic, ()) for topic in fact.topics)
        return use.kind != CLASS and any(use.word in own for own in words)

    def trusts(self, fact: Governed, licensed: Collection[Use]) -> bool:
        """Whether a slot is where its field's values usually are, and so not there by luck."""
        field = fact.triple[1]
        verbs = [use for use in fact.uses if use.kind == VERB]
        if fact.is_conjunct and verbs and not any(use in licensed for use in verbs):
            return False  # `married to A and children B`
        usual = bool(licensed) or fact.marker in self.bare.get(field, ())
        return fact.label.worded or (usual and entry(field, fact.governor, fact.marker) not in self.chance)


def entry(*parts: str) -> str:
    return "\t".join(parts)


@lru_cache(maxsize=1 << 16)
def is_named_by(word: str, field: str, language: Language) -> bool:
    """Whether a word is of the field's own name, which may run its words together."""
    if is_derived(field):
        return False
    parts = [part.lower() for part in name_words(field)]
    pieces = [language.stem(piece) for piece in re.findall(r"\w+", untagged(word))]
    stems, joined = set(map(language.stem, parts)), "".join(parts)
    return bool(pieces) and all(p in stems or (len(p) >= _SHORTEST_PART and p in joined) for p in pieces)


NO_LEXICON = Lexicon({}, {}, (), (), (), (), (), {}, {}, Reference({}, ""), Tense())
