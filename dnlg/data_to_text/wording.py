"""Decides which words of a training text say which fact, and which say something the record does not."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dnlg.data_to_text.cues import ACT, CODE, FACT, SLOT, VALUE, Cues, cause
from dnlg.data_to_text.labelled import Parsed, Sentence
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.reader import Reader
from dnlg.data_to_text.syntax import is_complete, is_content, tidy
from dnlg.data_to_text.tokens import Tokens, words_of
from dnlg.languages.neutral import YES

JUDGED = 10  # a word in fewer texts may be a cue that the counts are too small to show
TYPICAL = 0.1  # an adjective or number belongs to a field's wording if it goes with this share of its values


@dataclass
class Wording:
    """A sentence, with its words' indexes sorted by what they do."""

    sentence: Sentence
    facts: dict[str, list[int]] = field(default_factory=dict)  # by label: its slot and its cue words
    act: set[int] = field(default_factory=set)  # words that perform the dialogue act
    claims: set[int] = field(default_factory=set)  # words that say what the record does not
    asides: set[int] = field(default_factory=set)  # uncommon words, to leave out where the grammar allows
    rare: set[int] = field(default_factory=set)  # words that may be cues, for all the counts can show
    sound: bool = True  # false if nothing in the sentence is fit to reuse


def word_text(text: Parsed, reader: Reader) -> list[Wording]:
    words = words_of(node.word for sentence in text.sentences for node in sentence)
    copied = {node.label for sentence in text.sentences for node in sentence}
    unplaced = [label for label in text.labels if label.name not in copied]
    confirmed = {
        u.name for u in unplaced if u.worded and reader.confirms(u.field, words, text.act, text.labels)
    }
    wordings = []
    group = 0
    for sentence in text.sentences:
        wording = Wording(tidy(sentence[:-1] if _stop_is_leaf(sentence) else _without_stop(sentence)))
        group = _Sorter(wording, text, unplaced, reader, group).sort()
        for label in unplaced:
            # A paraphrase, a contradiction or a repeat keeps its place in the plan, but its words are not used.
            if label.name not in confirmed:
                wording.claims.update(wording.facts.get(label.name, ()))
        confirmed -= wording.facts.keys()
        wording.sound = not reader.cues.verbs or is_complete(wording.sentence)
        wordings.append(wording)
    return wordings


def _stop_is_leaf(sentence: Sentence) -> bool:
    return sentence[-1].head >= 0 and all(node.head != len(sentence) - 1 for node in sentence)


def _without_stop(sentence: Sentence) -> Sentence:
    """Mend a parse that hangs words on the stop: the first of them takes its place."""
    stop = len(sentence) - 1
    heir = next(index for index, node in enumerate(sentence) if node.head == stop)
    heads = [
        sentence[stop].head if i == heir else heir if n.head == stop else n.head
        for i, n in enumerate(sentence)
    ]
    return tuple(replace(node, head=head) for node, head in zip(sentence[:-1], heads, strict=False))


class _Sorter:
    """Sorts one sentence's words into its Wording."""

    def __init__(
        self, wording: Wording, text: Parsed, unplaced: list[Label], reader: Reader, group: int
    ) -> None:
        self.wording, self.text, self.unplaced = wording, text, unplaced
        self.cues: Cues = reader.cues
        self.negators = reader.language.negators
        self.words: Tokens = words_of(node.word for node in wording.sentence)
        self.labels = {label.name: label for label in text.labels}
        self.slots: list[Label] = []
        self.groups: list[int] = []  # each word is about the item whose value came last
        for index, node in enumerate(wording.sentence):
            if node.label in wording.facts:
                wording.claims.add(index)
            elif node.label:
                wording.facts[node.label] = [index]
                self.slots.append(self.labels[node.label])
                group = self.labels[node.label].group
            self.groups.append(group)

    def sort(self) -> int:
        """Fill in the wording, and return the group that the sentence ends on."""
        sentence = self.wording.sentence
        plain = [
            i for i, node in enumerate(sentence) if not node.label and self.words[i] not in self.negators
        ]
        owners = {index: self._owners(index) for index in plain}
        # Words that can have only one meaning show where each fact is; the others then go to the nearest.
        for index in sorted(plain, key=lambda index: len({label.field for label in owners[index]})):
            self._place(index, owners[index])
        for index in plain:
            self._judge(index)
        for index, word in enumerate(self.words):
            if word in self.negators:
                self._place_negator(index)
        self.wording.claims.update(index for index in self._loose_values() if not self._is_worded(index))
        return self.groups[-1]

    def _causes(self, index: int) -> dict[str, float]:
        return self.cues.causes.get(self.words[index], {})

    def _owners(self, index: int) -> list[Label]:
        causes = self._causes(index)
        if not causes:
            return []
        owners = [label for label in self.slots if cause(SLOT, label.field) in causes]
        for label in self.unplaced:
            named = cause(SLOT, label.field), cause(FACT, label.field), cause(VALUE, label.field, label.key)
            if any(name in causes for name in named):
                owners.append(label)
        if any(self.groups):
            return [label for label in owners if label.group == self.groups[index]] or owners
        return owners

    def _place(self, index: int, owners: list[Label]) -> None:
        facts = self.wording.facts
        placed = [label for label in owners if label.name in facts]
        if not placed and not (owners and self._is_specific(index, owners)):
            return
        owner = min(placed, key=lambda label: self._distance(index, label)) if placed else owners[0]
        for label in owners:  # `with or without X` words two values of a field at once
            if label is owner or (label.field == owner.field and label.worded and owner.worded):
                facts.setdefault(label.name, []).append(index)

    def _is_specific(self, index: int, owners: list[Label]) -> bool:
        """Whether the word alone shows that one fact is mentioned here."""
        return len({label.field for label in owners}) == 1

    def _distance(self, index: int, label: Label) -> float:
        return min(abs(index - other + 0.25) for other in self.wording.facts[label.name])

    def _is_worded(self, index: int) -> bool:
        return any(
            index in places and self.labels[name].worded for name, places in self.wording.facts.items()
        )

    def _judge(self, index: int) -> None:
        wording, word, causes = self.wording, self.words[index], self._causes(index)
        node = wording.sentence[index]
        for label in self.unplaced:  # `care` serves every field that does not matter
            if label.worded and label.name in wording.facts and cause(CODE, label.key) in causes:
                wording.facts[label.name].append(index)
        if cause(ACT, self.text.act) in causes and word not in self.cues.names:
            wording.act.add(index)
        if self._is_worded(index) or not (is_content(node) or causes or word[0].isdigit()):
            return
        owners = [self.labels[name] for name, places in wording.facts.items() if index in places]
        typical = any(causes.get(cause(SLOT, label.field), 0) >= TYPICAL for label in owners)
        stock = not self.text.labels or word in self.cues.stock.get(self.text.act, ())
        if (
            (causes and not owners and index not in wording.act)
            or (word not in self.cues.texts and self.text.labels)
            or (word[0].isdigit() and not typical)
        ):
            wording.claims.add(index)
        elif not (stock or typical or index in wording.act):
            (wording.claims if node.upos == "ADJ" else wording.asides).add(index)
        if self.cues.texts.get(word, 0) < JUDGED and index not in wording.claims:
            wording.rare.add(index)
            if wording.facts and not owners:
                nearest = min(wording.facts, key=lambda name: self._distance(index, self.labels[name]))
                wording.facts[nearest].append(index)

    def _place_negator(self, index: int) -> None:
        """A negator stays with the worded facts that it may govern, or with the act; otherwise it is a claim."""
        wording = self.wording
        negative = [u for u in self.unplaced if u.worded and u.key != YES and u.name in wording.facts]
        if negative:
            # Negation mostly looks forward.
            owner = min(
                negative,
                key=lambda label: min(
                    at - index if at > index else 3 * (index - at) for at in wording.facts[label.name]
                ),
            )
            for label in negative:
                if label is owner or (label.key == owner.key and max(wording.facts[label.name]) > index):
                    wording.facts[label.name].append(index)
        if self.words[index] in self.cues.stock.get(self.text.act, ()) and cause(
            ACT, self.text.act
        ) in self._causes(index):
            wording.act.add(index)
        elif not negative and self.text.labels:
            wording.claims.add(index)

    def _loose_values(self) -> Iterator[int]:
        for index, word in enumerate(self.words):
            for value in self.cues.values_by_first_word.get(word, ()):
                if list(self.words[index : index + len(value)]) == value:
                    yield from range(index, index + len(value))
