"""One table as the search sees it: what may be said of it, what must be, and what its neighbours say."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache

from dnlg.data_to_text.bans import NO_BANS, Bans
from dnlg.data_to_text.mr.cells import Cell, is_first, is_name, is_range, split_slot
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.ranking.mbr import ExpectedBleu
from dnlg.data_to_text.search.neighbours.editing import Line
from dnlg.data_to_text.search.neighbours.features import features_of
from dnlg.data_to_text.search.neighbours.meanings import RARE
from dnlg.data_to_text.search.neighbours.store import FamilyModel
from dnlg.data_to_text.search.neighbours.template_index import TemplateIndex, TrainingText, spaced
from dnlg.data_to_text.support.kinds import CONDITION, WORDING, Support
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, word_of
from dnlg.languages.numerals import DIGITS

# These are set by hand, not fitted: they bound the candidates, and `trials.py` fits the weights that rank.
USUALLY = 0.7  # a value that this share of texts say must be said,
NEARBY = 0.65  # unless fewer than this share of the neighbours that have its cell do so
NEARLY_ALWAYS = 0.85  # the same for a value in other words, whose cues may be chance
DOUBT = 0.02  # the weight of neighbours that it takes to overrule the whole corpus
UNANIMOUS = 0.9  # any value is sought if this share of the neighbours quote it
VOUCHED = 0.3  # a word is also licensed if this share of the neighbours use it
WORDED = 0.5  # a field is said in other words if this share of its values have cues
# A neighbour's weight is scaled for each usually said cell that it lacks, and each slot that this table does.
PER_LACK, PER_EXTRA = 0.5, 0.6


class ContentSelection:
    def __init__(
        self,
        table: Mapping[str, Cell],
        model: FamilyModel,
        templates: TemplateIndex,
        neighbours: int,
        forced: Collection[str],
        bans: Bans = NO_BANS,
        but: int = -1,
    ) -> None:
        """A training table is tried without its own text, whose number is `but`."""
        self.table, self.model, self.templates, self.bans = table, model, templates, bans
        [numbers] = model.columns.matrix([features_of(table)])
        self._licensed = model.licences.words(numbers)
        self.value = cache(self._value)
        self.printed = cache(self._printed)
        self.line = cache(self._line)
        self.habits = {label: model.licences.meanings.habit(cell) for label, cell in table.items()}
        self.neighbours = self._weighed(model.forest.neighbours(numbers, neighbours, but))
        shares: dict[str, float] = defaultdict(float)
        for text, weight in self.neighbours:
            for word in text.words.difference(self._licensed):
                shares[word] += weight
        self._licensed |= {word for word, share in shares.items() if share >= VOUCHED}
        self.supports = self._supports(model.licences.holding(numbers, model.conditions))
        self._doubted: frozenset[str] = frozenset()  # likely of this table, but with no support
        self._is_strict = model.cell_style.settings.support == "strict"
        if self._is_strict:
            topics = {cell.topic for cell in table.values()}
            self._doubted = self._licensed.difference(self.supports, templates.vocabulary.words_for(topics))
            self._licensed -= self._doubted
        self.forced = {*forced, *self._withhold_rival_cues()}
        self.due = {label for label in table if label in self.forced or self._is_usual(label)}
        # The search looks for these too, but they are not worth plain wording.
        sought = self.due | self._always_quoted()
        self.required = [label for label in table if label in sought]
        references: dict[Tokens, float] = defaultdict(float)
        for text, weight in self.neighbours:
            references[self._reference(text)] += weight
        self.mbr = ExpectedBleu(references)

    def _supports(self, holding: Collection[str]) -> dict[str, Support]:
        """The words that name a type of the table's records, and those whose condition it meets."""
        kinds = sorted({cell.kind for cell in self.table.values()}, reverse=True)
        subjects = self.model.licences.meanings.subjects
        names = {word.lower(): Support(WORDING, kind) for kind in kinds for word in name_words(kind)}
        met = {word: Support(CONDITION, ", ".join(subjects[word][:1])) for word in holding}
        # To leave a word ungraded says as much as to grade it, so that choice is left to the neighbours.
        return names | {word: met[head] for word, head in self.templates.qualifiers if head in met} | met

    def _withhold_rival_cues(self) -> list[str]:
        """Keep a new value from taking the words for its field's others. Returns those to state plainly."""
        own = {cue for habit in self.habits.values() for cue in habit.cues}
        plain = []
        for label, cell in self.table.items():
            if is_name(cell) and not is_range(cell.value) and cell.value not in self.templates.values:
                habits = self.model.licences.meanings.habits.get(cell.topic, {})
                rivals = [habit for value, habit in habits.items() if value != RARE]
                if len(rivals) > 1 and sum(bool(habit.cues) for habit in rivals) >= WORDED * len(rivals):
                    self._licensed -= {cue for habit in rivals for cue in habit.cues} - own
                    if self.habits[label].said >= NEARLY_ALWAYS:
                        plain.append(label)
        return plain

    def _weighed(self, found: list[tuple[int, float]]) -> list[tuple[TrainingText, float]]:
        usual = {label for label, habit in self.habits.items() if habit.said >= USUALLY}
        weighed = []
        for number, weight in found:
            text = self.templates.text(number)
            lacks, extras = len(usual.difference(text.table)), len(text.slots.difference(self.table))
            weighed.append((text, weight * PER_LACK**lacks * PER_EXTRA**extras))
        weighed.sort(key=lambda pair: -pair[1])
        total = sum(weight for _, weight in weighed)
        return [(text, weight / total) for text, weight in weighed]

    def _value(self, slot: str) -> str | None:
        """What fills a slot, if this table can."""
        label, form = split_slot(label_of(slot))
        return self.model.cell_style.write(self.table[label], form) if label in self.table else None

    def _printed(self, token: str) -> str:
        """What a token prints, in lower case and with its space; nothing if this table does not allow it."""
        if is_slot(token):
            return f" {value.lower()}" if (value := self.value(token)) else ""
        return spaced(token) if word_of(token) in self._licensed else ""

    def _line(self, number: int) -> Line | None:
        """A training sentence, trimmed to this table."""
        number = self.templates.commonest_alike(number)
        pattern, words = self.templates.patterns[number], self.templates.words[number]
        unusable = {at for at, token in enumerate(pattern.tokens) if not self.printed(token)}
        unsupported = self.unsupported(pattern.tokens)
        doubted = {at for at in unsupported if at not in unusable or words[at] in self._doubted}
        unusable |= doubted
        # A qualifier that may be true cannot go while its word stays: `partly cloudy` is not `cloudy`.
        if any(pattern.qualifies(at) and at + 1 not in unusable for at in doubted):
            return None
        line = self.templates.line(number, tuple(sorted(unusable.union(self.bans.places(pattern.tokens)))))
        # A sentence that only gave an amount which no cell has is a stump without it.
        if line and self._is_strict and not any(map(is_slot, line.tokens)) and pattern.has_loose_amount:
            return None
        return line

    def unsupported(self, tokens: Tokens) -> list[int]:
        """The places of a sentence's words that the final check would refuse."""
        if not self._is_strict:
            return []
        found = self.templates.supports(tokens)
        return [
            at for at, token in enumerate(tokens) if not found[at] and word_of(token) not in self.supports
        ]

    def closed(self, words: Tokens) -> Tokens:
        return words if self.model.cell_style.style.final_stop else words[:-1]

    def _always_quoted(self) -> set[str]:
        """The cells that nearly all the neighbours quote, whatever other tables' texts do."""
        shares: dict[str, float] = defaultdict(float)
        for text, weight in self.neighbours:
            for label in text.slots:
                shares[label] += weight
        return {
            label for label, c in self.table.items() if c.value and not c.part and shares[label] >= UNANIMOUS
        }

    def _is_usual(self, label: str) -> bool:
        """Whether texts usually say this cell, and the neighbours that have it bear that out."""
        cell, habit = self.table[label], self.habits[label]
        if habit.said < (NEARLY_ALWAYS if habit.cues else USUALLY) or not cell.value:
            return False
        given, said = DOUBT, DOUBT if is_first(label) else 0.0
        for text, weight in self.neighbours:
            if label in text.table and (text.table[label] == cell.value or not habit.cues):
                given += weight
                if label in text.slots or not text.words.isdisjoint(habit.cues):
                    said += weight
        return said >= NEARBY * given

    def _reference(self, text: TrainingText) -> Tokens:
        """A neighbour's text as it would be for this table; its numbers just as far off as they were."""
        pieces = [text.between[0]]
        for (slot, written, value, error), words in zip(text.said, text.between[1:], strict=True):
            label, form = split_slot(label_of(slot))
            cell = self.table.get(label)
            if cell and cell.value == value:
                pieces.append(f" {written}")
            elif cell and not error:
                pieces.append(self.printed(slot))
            elif cell and form == DIGITS and cell.number is not None:
                pieces.append(f" {cell.number + error:g}")
            else:
                pieces.append(" ?")
            pieces.append(words)
        return self.closed(tuple("".join(pieces).split()))
