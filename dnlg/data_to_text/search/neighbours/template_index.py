"""The training sentences and their phrases, without what no table accounts for, by what they say."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.data_to_text.mr.cells import LOOSE, is_end, split_slot, topic_of
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.search.neighbours.aggregation import AggregationConstraints
from dnlg.data_to_text.search.neighbours.editing import Insert, Line, line_of, splices, stands_apart, trimmed
from dnlg.data_to_text.search.neighbours.meanings import sides_of
from dnlg.data_to_text.search.neighbours.patterns import Pattern
from dnlg.data_to_text.search.neighbours.store import FamilyModel
from dnlg.data_to_text.search.neighbours.usage import Opening, Usage, blank, opening_of
from dnlg.data_to_text.support.kinds import Support
from dnlg.data_to_text.support.lexicon import NO_LEXICON
from dnlg.data_to_text.support.vocabulary import Vocabulary
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, word_of

LONGEST_PHRASE = 12  # tokens; a longer one seldom suits another sentence
USUAL = 0.1  # the least share for a phrase's place, a sentence's filling or a word's qualifier to be usual


@dataclass(frozen=True)
class TrainingText:
    """A training text: its sentences, and what stood in each slot."""

    patterns: list[int]
    between: list[str]  # the words before, between and after its slots
    said: list[tuple[str, str, str, float]]  # each slot, and then as in `Said`
    slots: frozenset[str]
    words: frozenset[str]  # those that are not too rare to use
    table: dict[str, str]  # by label, the values that are not numbers


@dataclass(frozen=True)
class Sentence:
    """What can be told of a candidate's sentence without a table."""

    places: dict[int, str]  # of its slots, with their labels
    sides: list[tuple[str, str]]  # each label with a word beside its slot
    words: frozenset[str]
    opening: Opening
    unseen: tuple[int, int]
    strange_frames: int
    echoes: int


class TemplateIndex:
    def __init__(self, model: FamilyModel) -> None:
        self.patterns, self._examples = model.patterns, model.examples
        self.vocabulary = Vocabulary(model.supports, NO_LEXICON, model.cell_style.ontology)
        self._explained = set(model.licences.meanings.explained)
        self._known = frozenset(model.licences.meanings.words)
        self._grounded = set(model.licences.meanings.grounded)
        texts = model.examples["patterns"].to_pylist()
        self.usage = Usage([pattern.tokens for pattern in self.patterns], texts)
        self.constraints = AggregationConstraints([pattern.tokens for pattern in self.patterns], texts)
        self.values = frozenset(
            value
            for chunk in model.examples["values"].chunks
            for value in chunk.flatten().unique().to_pylist()
        )
        self.words = [["" if is_slot(token) else word_of(token) for token in p.tokens] for p in self.patterns]
        self.supports = lru_cache(50_000)(self._supports)
        self._split = lru_cache(100_000)(self._split_pattern)
        self.sentence = lru_cache(100_000)(self._sentence)
        self._splices = lru_cache(200_000)(lambda one, other, *_: [*splices(one, other, self.usage)])
        self.text = lru_cache(50_000)(self._text)
        self.line = lru_cache(100_000)(self._line)

        counts = Counter(number for text in texts for number in text)
        self.qualifiers = self._qualifiers(counts)
        habits = model.licences.meanings.habits.values()
        cues = {cue for by_value in habits for habit in by_value.values() for cue in habit.cues}
        # By a label or a cue word, the commonest first.
        self.sentences: dict[str, list[int]] = {}
        self.phrases: dict[str, list[Insert]] = {}
        self.alike: dict[Tokens, list[int]] = {}  # the common sentences that differ only in their slots
        for number, count in counts.most_common():
            tokens = self.patterns[number].tokens
            alike = self.alike.setdefault(tuple(map(blank, tokens)), [])
            if not alike or count >= USUAL * counts[alike[0]]:
                alike.append(number)
            for key in _keys(tokens, cues):
                self.sentences.setdefault(key, []).append(number)
        for phrase in _inserts(self.patterns, counts):
            for key in _keys(phrase.tokens, cues):
                self.phrases.setdefault(key, []).append(phrase)

    def _qualifiers(self, counts: Counter[int]) -> list[tuple[str, str]]:
        """The words that tables predict and that usually grade another, each with that other."""
        uses: Counter[str] = Counter()
        pairs: Counter[tuple[str, str]] = Counter()
        for number, count in counts.items():
            pattern, words = self.patterns[number], self.words[number]
            for at in pattern.content:
                uses[words[at]] += count
                if at and words[at - 1] in self._explained and pattern.qualifies(at - 1):
                    pairs[words[at - 1], words[at]] += count
        return sorted(pair for pair, count in pairs.items() if count >= USUAL * uses[pair[1]])

    def commonest_alike(self, number: int) -> int:
        """For a sentence with a loose quote, the commonest with the same words, whose quotes may be tied."""
        tokens = self.patterns[number].tokens
        return self.alike[tuple(map(blank, tokens))][0] if LOOSE in "".join(tokens) else number

    def _supports(self, tokens: Tokens) -> list[Support | None]:
        """Those that a sentence's words have from its own slots, whatever the table."""
        labels = (Label(name, topic_of(name), "", "") for name in map(label_of, filter(is_slot, tokens)))
        return self.vocabulary.supports(tokens, Shape("", tuple(labels)))

    def splices(self, one: Line, other: Line) -> list[Line]:
        return self._splices(one, other, one.origins, other.origins)  # equal lines may differ in those

    def _sentence(self, tokens: Tokens) -> Sentence:
        places = {at: split_slot(label_of(token))[0] for at, token in enumerate(tokens) if is_slot(token)}
        sides = [(label, side) for at, label in places.items() for side in sides_of(tokens, at)]
        usage, words = self.usage, frozenset(map(word_of, tokens))
        faults = usage.unseen(tokens), usage.strange_frames(tokens), usage.echoes(tokens)
        return Sentence(places, sides, words, opening_of(tokens), *faults)

    def _split_pattern(self, number: int) -> tuple[list[str], list[str], frozenset[str]]:
        """Its slots; the words before, between and after them; and those words that are not too rare."""
        slots, between = [], [""]
        for token in self.patterns[number].tokens:
            if is_slot(token):
                slots.append(token)
                between.append("")
            else:
                between[-1] += spaced(token)
        return slots, between, self._known.intersection(self.words[number])

    def _text(self, number: int) -> TrainingText:
        (row,) = self._examples.slice(number, 1).to_pylist()
        slots, between = list[str](), [""]
        for own, (first, *others), _ in map(self._split, row["patterns"]):
            between[-1] += first
            slots, between = slots + own, between + others
        said = list(zip(slots, row["text"], row["value"], row["error"], strict=True))
        words = frozenset().union(*(self._split(at)[2] for at in row["patterns"]))
        labels = frozenset(split_slot(label_of(slot))[0] for slot in slots) - {LOOSE}
        table = dict(zip(row["labels"], row["values"], strict=True))
        return TrainingText(row["patterns"], between, said, labels, words, table)

    def _line(self, number: int, unusable: tuple[int, ...]) -> Line | None:
        """A sentence without these words and its asides; None unless what remains is about the table."""
        pattern = self.patterns[number]
        asides = self._asides(pattern)
        words = self.words[number]
        kept = trimmed(pattern, unusable, asides, self.usage)
        # The end of a range shows when, but not what. With no other slot, the words must show it.
        if kept and all(is_end(topic_of(label_of(pattern.tokens[at]))) for at in kept if not words[at]):
            baseless = [at for at in pattern.nouns if words[at] not in self._grounded]
            shorter = trimmed(pattern, {*unusable, *baseless}, asides, self.usage)
            kept = shorter or kept
            shown = [words[at] in self._grounded for at in kept if at in pattern.content]
            if sum(shown) <= (0 if shorter else len(shown) / 2):
                return None
        return line_of(number, pattern, kept) if kept else None

    def _asides(self, pattern: Pattern) -> set[int]:
        return {at for at in pattern.content if word_of(pattern.tokens[at]) not in self._explained}


def _inserts(patterns: Sequence[Pattern], counts: Counter[int]) -> Iterator[Insert]:
    """The sentences' phrases, the commonest first."""
    # By phrase: whether it led its head, and the word beside it on the head's side.
    places: dict[Tokens, Counter[tuple[bool, str]]] = defaultdict(Counter)
    origins: dict[Tokens, tuple[int, int]] = {}
    for number, count in counts.most_common():
        tokens = patterns[number].tokens
        for phrase in patterns[number].phrases:
            beside = tokens[phrase.end if phrase.leads else phrase.start - 1]
            places[tokens[phrase.start : phrase.end]][phrase.leads, blank(beside)] += count
            origins.setdefault(tokens[phrase.start : phrase.end], (number, phrase.start))
    for tokens, seen in sorted(places.items(), key=lambda item: -item[1].total()):
        if len(tokens) <= LONGEST_PHRASE and stands_apart(tokens[0]):
            usual = [place for place, count in seen.items() if count >= USUAL * seen.total()]
            after, before = (frozenset(w for leads, w in usual if leads == side) for side in (False, True))
            yield Insert(tokens, seen.total(), after, before, origins[tokens])


def _keys(tokens: Tokens, cues: set[str]) -> list[str]:
    keys = (split_slot(label_of(token))[0] if is_slot(token) else word_of(token) for token in tokens)
    return list(dict.fromkeys(key for key in keys if key[-1] == "]" or key in cues))


def spaced(token: str) -> str:
    """A word in lower case, with a space before it unless it continues the last."""
    return f" {word_of(token)}" if stands_apart(token) else word_of(token)
