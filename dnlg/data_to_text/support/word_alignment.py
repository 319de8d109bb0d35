"""Word-to-fact alignment by cue words: where a text words each fact, its act, and what its record lacks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from dnlg.data_to_text.alignment.agreement import ONE
from dnlg.data_to_text.grammar.parsed import Parsed, Sentence, words_in
from dnlg.data_to_text.grammar.syntax import (
    PREMODIFIERS,
    is_complete,
    is_content,
    is_loose_item,
    lineage,
    relation,
    tidy,
    without_stop,
)
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import is_derived
from dnlg.data_to_text.support.cues import ACT, CODED, FACT, JUDGED, KEYED, SLOT, cause
from dnlg.data_to_text.support.reader import Reader
from dnlg.languages.neutral import NO, UNKNOWN, YES
from dnlg.languages.relations import CODE, NOTHING, TRUTH

TYPICAL = 0.1  # an adjective belongs to a field's wording if it goes with this share of its values
REACH = 3  # words after a value that may still belong to it: `4 out of 5`
_TIE_BREAK = 0.25  # less than half a word, so that only a tie goes to the fact that follows
_BACKWARD = 3  # negation mostly looks forward, so a word behind it counts as this many times as far
_GRAMMATICAL = ("DET", "ADP", "PRON", "AUX", "CCONJ", "PART")  # `a` is no claim, though `A` may be a grade


@dataclass
class Wording:
    """A sentence, with its words' indexes sorted by what they do."""

    sentence: Sentence
    sound: bool  # false if nothing in the sentence is fit to reuse
    facts: dict[str, list[int]] = field(default_factory=dict)  # by label: its slot and its cue words
    act: set[int] = field(default_factory=set)  # words that perform the dialogue act
    claims: set[int] = field(default_factory=set)  # words that say what the record does not
    asides: set[int] = field(default_factory=set)  # uncommon words, to leave out where the grammar allows
    rare: set[int] = field(default_factory=set)  # words that may be cues, for all the counts can show
    doubted: set[int] = field(default_factory=set)  # claims, unless they prove to be some fact's wording
    tied: set[int] = field(default_factory=set)  # numbers that are part of a field's wording: `out of 5`


def find_wording(text: Parsed, reader: Reader, subject: str) -> list[Wording]:
    sorter = _Sorter(text, reader, subject)
    return [sorter.sort(tidy(without_stop(sentence))) for sentence in text.sentences]


class _Sorter:
    """Goes through one text, sentence by sentence."""

    def __init__(self, text: Parsed, reader: Reader, subject: str) -> None:
        self.subjects = {label.name for label in text.labels if label.field == subject}
        self.named = self.subjects | {label.name for label in text.labels if label.entity}
        self.text, self.cues, self.language = text, reader.cues, reader.language
        self.classifiers = reader.classifiers
        self.negators = reader.language.negators
        self.labels = {label.name: label for label in text.labels}
        copied, words = text.copied, text.words
        unplaced = [
            u for u in text.labels if u.name not in copied and (u.worded or not u.entity) and not u.superseded
        ]
        self.unplaced = [
            label
            for label in unplaced
            if label.field not in self.cues.stated and (label.worded or label.field not in self.cues.sources)
        ]
        self.statements = [label for label in unplaced if label.field in self.cues.stated]
        # The worded facts that the reader finds in the text, until a sentence has said them.
        self.awaited = {
            label.name
            for label in self.unplaced
            if label.worded and reader.confirms(label.field, words, text.labels)
        }
        # A choice between yes and no is worded, both at once, by the plain question: `do you want a garden`.
        keys, fields = {u.key for u in text.labels}, {u.field for u in text.labels}
        self.choice = keys == {YES, NO} and len(fields) == 1
        self.denial_awaited = text.act in self.cues.denying
        self.group = 0  # each word is about the item whose value came last

    def sort(self, sentence: Sentence) -> Wording:
        self.wording = wording = Wording(sentence, sound=not self.cues.verbs or is_complete(sentence))
        self.words = words_in(sentence)
        self.causes = [self.cues.causes.get(word, {}) for word in self.words]
        self.groups = [self._place_slot(index) for index in range(len(sentence))]
        stated = self._place_statements()
        plain = [
            i
            for i, node in enumerate(sentence)
            if not node.label and self.words[i] not in self.negators and i not in stated
        ]
        owners = {index: self._owners(index) for index in plain if self.causes[index]}
        # Words that can have only one meaning show where each fact is; the others then go to the nearest.
        for index in sorted(owners, key=lambda index: len({label.field for label in owners[index]})):
            self._place_cue(index, owners[index])
        for index in plain:
            self._judge(index)
        for index, word in enumerate(self.words):
            if word in self.negators and index not in stated:
                self._place_negator(index)
        if self.choice and wording.facts:
            both = sorted({index for places in wording.facts.values() for index in places})
            wording.facts = dict.fromkeys(self.labels, both)
        wording.doubted.update(index for index in self._loose_values() if not self._is_worded(index))
        explaining = {
            top for at, n in enumerate(sentence) if is_derived(n.label) for top in lineage(sentence, at)
        }
        for index, node in enumerate(sentence):
            # The subject may have a true apposition, `Elm House, a cottage`, and a score `a margin of 11`.
            if (
                is_loose_item(sentence, index)
                and index not in explaining
                and self.named.isdisjoint((node.label, sentence[node.head].label))
            ):
                wording.claims.add(index)
        wording.claims.update(self._singulars())
        if self.cues.catalogue:
            wording.doubted.update(index for index in wording.asides if not self._serves_a_fact(index))
        for name, places in wording.facts.items():
            if name in self.cues.signed and not any(self.causes[at] for at in set(places) - wording.asides):
                wording.claims.update(places)
        for label in self.unplaced:
            # A paraphrase, a contradiction or a repeat keeps its place in the plan, but its words go unused.
            if label.name in wording.facts and not (label.name in self.awaited and self._has_polarity(label)):
                wording.claims.update(wording.facts[label.name])
        self.awaited -= wording.facts.keys()
        return wording

    def _place_slot(self, index: int) -> int:
        name = self.wording.sentence[index].label
        if name in self.wording.facts:
            if not self.labels[name].entity:
                self.wording.claims.add(index)
        elif name:
            self.wording.facts[name] = [index]
            self.group = self.labels[name].group
        return self.group

    def _place_statements(self) -> set[int]:
        """The places of statements' words. Where its condition fails, such a word is a claim."""
        for label in list(self.statements):
            if set(own := self.cues.stated[label.field]).issubset(self.words):
                self.wording.facts[label.name] = [at for at, word in enumerate(self.words) if word in own]
                self.statements.remove(label)
        words = {word for own in self.cues.stated.values() for word in own}
        places = {at for at, word in enumerate(self.words) if word in words}
        self.wording.claims.update(places.difference(*self.wording.facts.values()))
        return places

    def _owners(self, index: int) -> list[Label]:
        """The facts that could have brought this word about."""
        causes = self.causes[index]
        slots = (self.labels[name] for name in self.wording.facts)
        owners = [label for label in slots if cause(SLOT, label.field) in causes]
        for label in self.unplaced:
            named = cause(SLOT, label.field), cause(FACT, label.field), cause(KEYED, label.field, label.key)
            if any(name in causes for name in named):
                owners.append(label)
        if any(self.groups):
            return [label for label in owners if label.group == self.groups[index]] or owners
        return owners

    def _place_cue(self, index: int, owners: list[Label]) -> None:
        if placed := [label for label in owners if label.name in self.wording.facts]:
            owner = min(placed, key=lambda label: self._distance(index, label.name))
        elif len({label.field for label in owners}) == 1:
            owner = owners[0]
        else:
            return
        for label in owners:  # `with or without` words two values of a field at once
            if label is owner or (label.field == owner.field and label.worded and owner.worded):
                self.wording.facts.setdefault(label.name, []).append(index)

    def _distance(self, index: int, name: str) -> float:
        return min(abs(index - other + _TIE_BREAK) for other in self.wording.facts[name])

    def _is_worded(self, index: int) -> bool:
        return any(
            index in places and self.labels[name].worded for name, places in self.wording.facts.items()
        )

    def _place_shared_cue(self, index: int) -> None:
        wording, causes = self.wording, self.causes[index]
        for label in self.unplaced:  # `care` serves every field that does not matter
            if label.name in wording.facts and label.worded and cause(CODED, label.key) in causes:
                wording.facts[label.name].append(index)
        # `care` words a code in whatever act it stands. `are` goes with a code too, but more with its act.
        as_code = max((rate for name, rate in causes.items() if name.startswith(CODED)), default=0.0)
        if causes.get(cause(ACT, self.text.act), 0.0) > as_code and self.words[index] not in self.cues.names:
            wording.act.add(index)

    def _judge(self, index: int) -> None:
        wording, word, causes = self.wording, self.words[index], self.causes[index]
        node = wording.sentence[index]
        if causes:
            self._place_shared_cue(index)
        slip = word in self.cues.negated and not self.language.is_negated(self.words, index)
        if slip or "_" in word:  # a writer dropped a `not`, or pasted in a field's name
            wording.claims.add(index)
        if word[0].isdigit():
            (wording.tied if self._is_tied_number(index) else wording.claims).add(index)
        if not (causes or is_content(node)) or self._is_worded(index):
            return
        owners = [self.labels[name] for name, places in wording.facts.items() if index in places]
        typical = any(causes.get(cause(SLOT, label.field), 0) >= TYPICAL for label in owners)
        is_style = not self.text.labels or word in self.cues.stock.get(self.text.act, ())
        if (
            (causes and not owners and index not in wording.act)
            or (word not in self.cues.texts and self.text.labels)
            or (
                word in self.cues.bound
                and word not in self.language.auxiliaries
                and index not in wording.act
                and not any(u.framed for u in owners)
            )
        ):
            wording.doubted.add(index)
        elif not (is_style or typical or index in wording.act):
            (wording.doubted if node.upos == "ADJ" else wording.asides).add(index)
        if self.cues.texts.get(word, 0) < JUDGED and index not in wording.claims | wording.doubted:
            wording.rare.add(index)
            if wording.facts and not owners:
                wording.facts[min(wording.facts, key=lambda name: self._distance(index, name))].append(index)

    def _is_tied_number(self, index: int) -> bool:
        """A number must be part of a field's wording, or what one worded value is always written as."""
        word = self.words[index]
        before = [
            self.labels[node.label]
            for node in self.wording.sentence[max(0, index - REACH) : index]
            if node.label
        ]
        return any(self.cues.constants.get(label.field) == word for label in before) or any(
            label.worded and list(self.causes[index]) == [cause(KEYED, label.field, label.key)]
            for label in self.unplaced
        )

    def _place_negator(self, index: int) -> None:
        """A negator belongs to the act or to the worded facts that it governs; otherwise it is a claim."""
        facts = self.wording.facts
        negative = [u for u in self.unplaced if u.worded and u.key != YES and u.name in facts]
        of_act = cause(ACT, self.text.act) in self.causes[index]
        if self.denial_awaited or (of_act and not negative and self.text.act not in self.cues.denying):
            self.denial_awaited = False
            self.wording.act.add(index)
        elif negative:
            owner = min(
                negative, key=lambda u: min(max(at - index, _BACKWARD * (index - at)) for at in facts[u.name])
            )
            for label in negative:
                if label is owner or (label.key == owner.key and max(facts[label.name]) > index):
                    facts[label.name].append(index)
        elif self.text.labels:
            self.wording.claims.add(index)

    def _has_polarity(self, label: Label) -> bool:
        """A value needs a word that it brings about, and a `no` may have a negator of its own instead.

        Writers often let the `no` of `there are no ...` do for the fact too, and a reader would learn that.
        They also take `none` for `no`, so in a field that has both, `none` needs a word of its own.
        """
        if (
            label.key == UNKNOWN
            and (known := self.classifiers.get(label.field))
            and f"={NO}" in known.answers
        ):
            places = (at for at in self.wording.facts[label.name] if self.words[at] not in self.negators)
            return any(cause(CODED, UNKNOWN) in self.causes[at] for at in places)
        if label.form not in (TRUTH, CODE, NOTHING):  # the field's name does not tell which value it has
            own = cause(KEYED, label.field, label.key)
            return any(own in self.causes[at] for at in self.wording.facts[label.name])
        if label.key != NO or self.choice or not self.negators:
            return True
        return any(
            self.words[index] in self.negators
            or self.words[index].partition("-")[0] in self.negators
            or {cause(KEYED, label.field, NO), cause(CODED, NO)} >= self.causes[index].keys() > set()
            for index in self.wording.facts[label.name]
        )

    def _serves_a_fact(self, index: int) -> bool:
        """Whether an uncommon word only leads up to a value, as `covers` does and `won an award` not."""
        sentence = self.wording.sentence
        if self.causes[index] or sentence[index].upos not in ("NOUN", "PROPN", "VERB"):
            return True
        values = [places[0] for name, places in self.wording.facts.items() if name not in self.subjects]
        if sentence[index].upos != "VERB":
            return any(sentence[at].head == index > at for at in values)  # `a 64 GB card`
        paths = (list(takewhile(index.__ne__, lineage(sentence, at))) for at in values)
        under = [path for path in paths if path and sentence[path[-1]].head == index]
        return any(relation(sentence[path[-1]]) not in ("conj", "advcl", "parataxis") for path in under)

    def _singulars(self) -> Iterator[int]:
        """The noun of `1 port` would not suit other numbers. That of `a 1 year warranty` would."""
        sentence = self.wording.sentence
        for index, node in enumerate(sentence):
            label = self.labels.get(node.label)
            if label and label.key == ONE and not label.framed:
                for at in range(index + 1, min(index + 1 + REACH, len(sentence))):
                    plurals = (self.words[at] + ending for ending in ("s", "es", "x"))
                    attributive = sentence[at].head > at and relation(sentence[at]) in PREMODIFIERS
                    if not attributive and any(plural in self.cues.texts for plural in plurals):
                        yield at

    def _loose_values(self) -> Iterator[int]:
        for index, word in enumerate(self.words):
            for size, values in self.cues.values_by_first_word.get(word, {}).items():
                grammatical = size == 1 and self.wording.sentence[index].upos in _GRAMMATICAL
                if self.words[index : index + size] in values and not grammatical:
                    yield from range(index, index + size)
