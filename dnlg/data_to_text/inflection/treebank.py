"""What the deep generator that `--morphology` named knows of words: their forms, and their genders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from dnlg.deep_generation import store
from dnlg.deep_generation.finishing.analogy import Analogies
from dnlg.deep_generation.finishing.inflection import Morphology, form_of
from dnlg.deep_generation.finishing.paradigms import Slot
from dnlg.deep_generation.finishing.writing import FORM_TABLES, Lexicon
from dnlg.languages.inflection import GENDERS, Cell, case_in, features_of, genders_in
from dnlg.treebank import format_feats, parse_feats

SURE = 0.93  # of the nouns with an ending, and of one more, those that must share a gender
PART = 4  # letters in the last part of a compound
ALIKE = 0.6  # of the words with an ending, and of one more, those that must change alike
LONGEST_ENDING = 6  # letters that may tell a gender, which is enough for a suffix
MAJORITY = Fraction(2, 3)  # of a noun's votes, for it to have one gender

_INHERENT = ("Gender", "Number", "Animacy")


def adopt(model: Path, folder: Path) -> None:
    """Copy into `folder` what a `Treebank` needs of a deep generator."""
    store.copy_forms(model, folder, FORM_TABLES)


def changed(analogies: Analogies, word: str, source: Slot, target: Slot) -> str:
    """By the words that end most like it; empty if those disagree."""
    least = {word[-2:]: ALIKE, word[-1:]: ALIKE, "": (1 + ALIKE) / 2}
    return next((form for _, form in analogies.guesses(word, source, target, least)), "")


class Genders:
    def __init__(self, nouns: Iterable[tuple[str, str]]) -> None:
        """From nouns in lower case, each with one gender."""
        self._nouns = dict(nouns)
        self._endings: dict[str, Counter[str]] = defaultdict(Counter)
        for noun, gender in self._nouns.items():
            for size in range(1, min(len(noun), LONGEST_ENDING + 1)):
                self._endings[noun[-size:]][gender] += 1

    def known(self, noun: str, compounding: bool) -> str:
        parts = (noun[start:] for start in range(2, len(noun) - PART + 1) if compounding)
        return next(filter(None, map(self._nouns.get, (noun, *parts))), "")

    def guess(self, noun: str) -> str:
        """From the longest ending that leaves little doubt, unless a longer one has another gender."""
        others = set[str]()
        for size in range(min(len(noun) - 1, LONGEST_ENDING), 0, -1):
            counts = self._endings.get(noun[-size:], Counter())
            for gender, count in counts.most_common(1):
                if count >= SURE * (counts.total() + 1) and others <= {gender}:
                    return gender
                others.add(gender)
        return ""


class Treebank:
    def __init__(self, folder: Path) -> None:
        self._counts, self._classifiers = store.open_counts(folder), store.read_classifiers(folder)

    @cached_property
    def _morphology(self) -> Morphology:
        """Built for the first word that the corpus lacks, so that a model opens quickly."""
        return Lexicon.of(store.counts_in(self._counts)).morphology

    @cached_property
    def _readings(self) -> dict[str, Counter[tuple[str, Slot]]]:
        """By form, its lemmas and slots."""
        readings: dict[str, Counter[tuple[str, Slot]]] = defaultdict(Counter)
        for lemma, paradigm in self._morphology.paradigms.by_lemma.items():
            for slot, forms in paradigm.items():
                for form, count in forms.items():
                    readings[form][lemma, slot] = count
        return dict(readings)

    @cached_property
    def genders(self) -> Genders:
        """Of each noun as a cell would have it: as its lemma, or in the nominative plural."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for form, readings in self._readings.items():
            for (lemma, slot), count in readings.items():
                feats = parse_feats(slot.feats)
                if slot.upos == "NOUN" and len(found := genders_in(feats)) == 1:
                    if (gender := min(found)) in GENDERS[:3]:
                        votes[lemma if "Case" in feats else form][gender] += 2 * count
                    elif not case_in(feats) or form != lemma:
                        votes[form][gender] += count
        tops = ((noun, *counts.most_common(1)[0], counts.total()) for noun, counts in votes.items())
        return Genders((noun, gender) for noun, gender, count, total in tops if count >= MAJORITY * total)

    def tags(self, word: str) -> Counter[tuple[str, str]]:
        """How often it had each part of speech, with each set of features."""
        counts = Counter[tuple[str, str]]()
        for (_, slot), count in self._readings.get(word, {}).items():
            counts[slot.upos, slot.feats] += count
        return counts

    def form(self, lemma: str, cell: Cell, gender: str) -> str:
        """Of an adjective if the cell has a gender, or else of a noun of this `gender`."""
        upos = "ADJ" if cell.gender in GENDERS else "NOUN"
        feats = features_of(cell.gender if upos == "ADJ" else f"{gender}-{cell.gender}".strip("-"), cell.case)
        return form_of(lemma, upos, "", format_feats(feats), self._morphology, self._classifiers)

    def in_gender(self, word: str, upos: str, feats: Mapping[str, str], own: str, gender: str) -> str:
        """A word that has the gender `own`, and that a parser has tagged so, in another; empty if unsure."""
        paradigms = self._morphology.paradigms
        readings = [
            (lemma, slot)
            for (lemma, slot), _ in self._readings.get(word, Counter()).most_common()
            if own in genders_in(parse_feats(slot.feats)) and slot.upos not in ("NOUN", "PROPN")
        ]
        guess = Slot(upos if upos in ("VERB", "AUX") else "ADJ", "", _with(feats, own))
        lemma, source = readings[0] if readings else ("", paradigms.nearest(guess))
        wanted = _with(parse_feats(source.feats), gender)
        if wanted == _with(parse_feats(source.feats), own):
            return word
        target = paradigms.nearest(Slot(source.upos, "", wanted))
        if gender not in genders_in(parse_feats(target.feats)):
            return ""
        known = paradigms.known_forms(lemma, target)
        return known[0] if known else changed(self._morphology.analogies, word, source, target)

    def singular(self, word: str, following: bool) -> str:
        """Of a plural noun, or of an adjective that is `following` one."""
        upos = "ADJ" if following else "NOUN"
        for (lemma, slot), _ in self._readings.get(word, Counter()).most_common():
            if slot.upos == upos and "Number=Plur" in slot.feats:
                single = Slot(upos, "", slot.feats.replace("Number=Plur", "Number=Sing"))
                return form_of(lemma, *single, self._morphology, self._classifiers)
        return ""


def _with(feats: Mapping[str, str], gender: str) -> str:
    """A finite verb shows only the number."""
    names = ("Number",) if feats.get("VerbForm") == "Fin" else _INHERENT
    own = {name: value for name, value in features_of(gender).items() if name in names}
    return format_feats({name: value for name, value in feats.items() if name not in _INHERENT} | own)
