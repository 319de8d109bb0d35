"""Options that word a property from its name. Every triple has some, so every graph has a text."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import log

from dnlg.data_to_text.alignment.style import Style
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.grammar.roles import CLAUSE, NOBODY, SEQUEL, TAIL, node_of, node_slot
from dnlg.data_to_text.mr.fields import SYNONYMS, Field
from dnlg.data_to_text.mr.graph import UNNAMED, roots
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import is_derived, name_words, spell_out
from dnlg.data_to_text.search.planner.passage import Option, Passage, Source
from dnlg.data_to_text.support.lexicon import Lexicon, entry, is_named_by
from dnlg.data_to_text.tokens import Tokens, slot, tokenise
from dnlg.languages import Language
from dnlg.languages.compounds import split_compound
from dnlg.languages.neutral import NO, UNKNOWN, YES
from dnlg.languages.relations import (
    BARE_OBJECT,
    CODE,
    NOTHING,
    NUMBER,
    OBJECT,
    PERSON,
    PLURAL,
    SUBJECT,
    THING,
    TRUTH,
    Relation,
    Wordings,
)

SHORT_PIECE, MOST_INITIALS = 3, 4  # letters: such a piece is in many words by chance; `ISBN` is initials
WEIGHT = 0.1  # beside learned phrases, plain wording counts as if it had been seen this often
NEXT_BEST = 0.5  # each further wording's share, against the one before
STILTED = 0.02
AGREEMENT = 0.5
_KEPT = 10_000


@dataclass(frozen=True)
class Plain:
    language: Language
    style: Style
    lexicon: Lexicon
    known: Collection[str]  # the corpus's words
    fields: Mapping[str, Field]
    has_acts: bool

    def options(
        self, passage: Passage, places: tuple[int, ...], learned: Sequence[Option]
    ) -> Iterator[Option]:
        """For one triple, or for several that differ only in their objects."""
        subject, name, _ = passage.triples[places[0]]
        if is_derived(name):
            return
        values = [passage.triples[place][2] for place in places]
        relation = self._relation(passage, places)
        wordings = self._wordings(relation)
        is_past = self.is_past(passage) and subject == roots(passage.triples)[0]
        slots = {SUBJECT: self.listed([subject]), OBJECT: self.listed(values)}
        slots[BARE_OBJECT] = self.listed(values, bare=True)
        if len(values) == 1 and passage.referents[values[0]].form == NUMBER:
            slots |= dict.fromkeys((OBJECT, BARE_OBJECT), self._with_unit(node_slot(values[0]), name))
        single = (
            slots
            if len(values) == 1
            else slots | dict.fromkeys((OBJECT, BARE_OBJECT), (node_slot(values[0]),))
        )
        share = WEIGHT / (WEIGHT + sum(option.weight for option in learned))
        # A row has more ways to go on.
        stilted = STILTED if passage.referents[subject].label.entity else STILTED**3
        clauses = (*self._attested(wordings.guesses), *wordings.clauses)
        if not clauses or relation.animacy != PERSON or passage.referents[subject].label.entity:
            clauses += wordings.stilted
        elif passage.referents[subject].pronoun:  # `her team`, and never `the team of Ann Hall`
            clauses = tuple(text for text in clauses if text.startswith(SUBJECT)) or clauses
        for site, texts in ((CLAUSE, clauses), (TAIL, wordings.tails), (SEQUEL, wordings.sequels)):
            for rank, text in enumerate(texts):
                words = [self.language.in_past(word) if is_past else word for word in text.split()]
                tokens = tuple(token for word in words for token in slots.get(word) or self._token(word))
                is_predicate = words[0] == SUBJECT and words[1] not in (",", self.language.genitive)
                anchor = subject if is_predicate or site != CLAUSE else NOBODY
                end = NOBODY if relation.many else node_of(tokens[-1])
                own = share * NEXT_BEST**rank * (stilted if text in wordings.stilted else 1)
                listed = tuple(
                    token for word in text.split() for token in single.get(word) or self._token(word)
                )
                source = Source(listed, places, site, True)
                yield Option(
                    site, tokens, anchor, places, end, log(own), AGREEMENT * share, True, sources=(source,)
                )

    def is_past(self, passage: Passage) -> bool:
        return self.lexicon.tense.is_past(passage.holds)

    def line(self, labels: Sequence[Label], joint: str) -> list[Candidate]:
        """`Width: 45 cm`, for a field's values where the layout has a line for them."""
        name = labels[0].field
        values = [
            self._with_unit(slot(u.name), name) if u.form == NUMBER else (slot(u.name),) for u in labels
        ]
        tokens = (
            *(f" {word}" for word in self.words(name)),
            *(self._token(joint) if joint else ()),
            *self.conjoined(values),
        )
        return [] if is_derived(name) else [Candidate.plainly(tokens, name)]

    def listed(self, nodes: Sequence[int], bare: bool = False) -> Tokens:
        return self.conjoined([(node_slot(node, bare),) for node in nodes])

    def conjoined(self, items: Sequence[Tokens]) -> Tokens:
        joints: list[Tokens] = [(), *[(self.style.punctuation(","),)] * (len(items) - 1)]
        if len(items) > 1 and self.language.conjunction:
            joints[-1] = (f" {self.language.conjunction}",)
        return tuple(token for joint, item in zip(joints, items, strict=True) for token in (*joint, *item))

    def _attested(self, guesses: Sequence[str]) -> list[str]:
        """The first of these clauses whose verb the corpus has with that preposition, if any."""
        verbs = (guess.split()[-3:-1] for guess in guesses)
        return [
            guess
            for guess, (verb, marker) in zip(guesses, verbs, strict=True)
            if marker in self._markers[verb]
        ][:1]

    @cached_property
    def _markers(self) -> dict[str, set[str]]:
        markers: dict[str, set[str]] = defaultdict(set)
        for verb, *found in map(str.split, self.lexicon.frames):
            markers[verb].update(found)
        return markers

    def _with_unit(self, value: str, name: str) -> Tokens:
        """The usual next word is a unit only if it touches the number or is the field's own wording."""
        symbol, unit = self.fields[name].unit if name in self.fields else ("", "")
        word = unit.strip().lower().partition("/")[0]
        is_own = word in self.lexicon.wording.get(name, ()) and not is_named_by(word, name, self.language)
        is_own &= entry(name, word) not in self.lexicon.conditions
        after = tokenise(unit, self.language) if is_own or unit[:1] != " " or not word.isalpha() else []
        return (f" {symbol}", value.lstrip(), *after) if symbol else (value, *after)

    @cached_property
    def words(self) -> Callable[[str], list[str]]:
        return lru_cache(_KEPT)(self._find_words)

    @cached_property
    def _wordings(self) -> Callable[[Relation], Wordings]:
        return lru_cache(_KEPT)(
            lambda relation: self.language.wordings(relation, [*self.words(relation.name)])
        )

    def _find_words(self, name: str) -> list[str]:
        """A name's words, also where it runs them together as `maxload` does."""
        spelled = (
            word if not word.islower() else spell_out(word, self.known, self.language.endings) or word
            for word in _words(name, self.language)
        )
        return [piece for word in " ".join(spelled).split() for piece in self._pieces(word)]

    def _pieces(self, word: str) -> Sequence[str]:
        """The corpus may have a word only because its writers pasted the name in."""
        pieces = split_compound(word, self.language.code)
        are_words = all(len(piece) > SHORT_PIECE and piece in self.known for piece in pieces)
        is_whole = word in self.known and not are_words
        return [word] if is_whole else pieces

    def _relation(self, passage: Passage, places: Sequence[int]) -> Relation:
        subject, name, value = passage.triples[places[0]]
        owner, first = passage.referents[subject], passage.referents[value]
        is_many = len(places) > 1 or first.is_list
        form, code = first.form, "" if is_many else first.value
        if form == TRUTH:
            code = YES if code in SYNONYMS[0] else NO
        if form == NOTHING and code == UNKNOWN and self.has_acts:  # there, it stands for a value not known
            form = CODE
        is_row = not (owner.label.entity or owner.label == UNNAMED)
        is_adjective = name in self.lexicon.attributive and not first.label.entity
        animacy, is_timeless = (
            owner.animacy or THING * is_row,
            not self.lexicon.may_be_over(name, passage.holds),
        )
        return Relation(
            name,
            form,
            code,
            is_many,
            owner.number == PLURAL,
            animacy,
            is_adjective,
            is_timeless,
            name in self.fields and self.fields[name].classing,
        )

    def _token(self, word: str) -> Tokens:
        if word in (",", ":"):
            return (f" {word}" if word in self.language.spaced else self.style.punctuation(word),)
        return (word if word == self.language.genitive else f" {word}",)


def _words(name: str, language: Language) -> list[str]:
    """`size (inner)` reads as `inner size`, and `old make/old model` as `old make or model`."""
    name = re.sub(r"(?<=\w)[ _]*\([^()]*,[^()]*\)$", "", name)  # a list in brackets only gives examples
    if (
        (glossed := re.fullmatch(r"(\w+?)[ _]*\(([a-z]+)\)", name))
        and language.units
        and glossed[2] not in language.units
    ):
        name = f"{glossed[2]}_{glossed[1]}"
    first, *others = [_split(part) for part in name.split("/") if part.strip()] or [["/"]]
    for other in others:
        first += [language.last_choice.strip(", ") or "/", *other[len(other) > 1 and other[0] == first[0] :]]
    return first


def _split(name: str) -> list[str]:
    """Initials keep their capitals, and so does a name that is written out with spaces."""
    if name.isupper() and name.isalnum() and len(name) <= MOST_INITIALS:
        return [name]
    capitals = {word.lower(): word for word in name.split()[1:] if word.istitle() and not name.istitle()}
    # A letter that tells two columns apart is no article: `player A`.
    letters = {word: word.upper() for word in name_words(name)[-1:] if word in ("a", "b")}
    return [(capitals | letters).get(word, word) for word in name_words(name)] or [
        "".join(name.split()).strip("⟦⟧⟪⟫") or "-"
    ]
