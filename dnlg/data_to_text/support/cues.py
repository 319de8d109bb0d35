"""Which words carry meaning: `rating` goes with one field, `not` with a value, `sorry` with an act."""

from dataclasses import dataclass, field
from functools import cached_property

from dnlg.data_to_text.mr.labels import Label

# A cause is what can make a word appear, written as one of these kinds and what it is about.
SLOT = "slot"  # a field's value is copied in the same sentence
FACT = "fact"  # the record has the field, and its value is not copied
KEYED = "value"  # the record has this value of the field
CODED = "code"  # the record has this worded value, of any field
ACT = "act"

JUDGED = 10  # a word in fewer texts may be a cue that the counts are too small to show


@dataclass(frozen=True)
class Cues:
    causes: dict[str, dict[str, float]]  # for a cue word, how likely each of its causes makes it
    anchors: dict[str, tuple[str, ...]]  # for a field, the cue words that point to it alone
    names: tuple[str, ...]  # the cue words that are part of a field's name
    texts: dict[str, int]  # for a word that is not rare, how many texts hold it
    stock: dict[str, tuple[str, ...]]  # for an act, the words common enough to be its style and not a claim
    signed: tuple[str, ...]  # the labels that say nothing bare, as `high` without `price` or `rating`
    markers: dict[str, tuple[str, ...]]  # for an act that seldom goes without one, words that only it has
    negated: tuple[str, ...]  # the cue words that nearly always follow a negator, as `care` does
    continued: tuple[str, ...]  # the acts whose texts often spread their values over several sentences
    bound: tuple[str, ...]  # the words that go only with some values of an open field, as `bargain` does
    constants: dict[str, str]  # for a field, the number that belongs to its wording, as in `out of 5`
    denying: tuple[str, ...]  # the acts whose texts nearly all hold a negator
    values: tuple[str, ...]  # the values that state a fact wherever they stand, as words
    named: bool  # nearly every record has the subject field
    verbs: bool  # the corpus is written in complete sentences
    catalogue: bool = False  # most texts have a subject of their own, and may know more of it than their row
    usual_act: str = ""
    closed: bool = True  # its texts were written to say their data, and say little else
    sources: tuple[str, ...] = ()  # of formulas, whose texts may name these fields without saying them
    stated: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by statement, its words

    def is_statement(self, act: str) -> bool:
        """Whether a text of this act can go on with more facts. After a denial or a question it cannot."""
        return act not in self.denying and (act == self.usual_act or act in self.continued)

    @cached_property
    def values_by_first_word(self) -> dict[str, dict[int, set[tuple[str, ...]]]]:
        """And then by length."""
        index: dict[str, dict[int, set[tuple[str, ...]]]] = {}
        for words in (tuple(value.split(" ")) for value in self.values):
            index.setdefault(words[0], {}).setdefault(len(words), set()).add(words)
        return index


def cause(*parts: str) -> str:
    return "\t".join(parts)


def causes_of(label: Label, copied: bool) -> list[str]:
    """The causes that a fact brings to a sentence."""
    causes = [cause(SLOT if copied else FACT, label.field), cause(KEYED, label.field, label.key)]
    return [*causes, cause(CODED, label.key)] if label.worded else causes


NO_CUES = Cues({}, {}, (), {}, {"": ()}, (), {}, (), (), (), {}, (), (), named=False, verbs=True)
