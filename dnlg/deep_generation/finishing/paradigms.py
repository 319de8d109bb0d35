"""The forms that a corpus gives each lemma, in lower case, and the slots that they fill."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from dnlg.deep_generation.finishing.scripts import Script, script_between
from dnlg.treebank import Node

_EVEN = 0.4  # the share of a sign's second form, if it is one of a pair
APOSTROPHES = ("'", "’")
_TYPO = "Typo=Yes"
_USUAL = 3  # lemmas in a slot; a rarer slot is probably incomplete, or a slip of annotation
_INVARIANT = 0.97  # the share of a slot's lemmas that must be their own form
_RARE_VARIANT = 0.02


class Slot(NamedTuple):
    """A cell of a paradigm."""

    upos: str
    tag: str
    feats: str


Paradigm = dict[Slot, dict[str, int]]


shared_slot = lru_cache(maxsize=1 << 12)(Slot)  # there are few, and finding one is quicker than making it


def slot_of(node: Node) -> Slot:
    return shared_slot(node.upos, node.tag, node.feats)


@lru_cache(maxsize=1 << 12)
def feature_set(feats: str) -> frozenset[str]:
    return frozenset(feats.split("|")) - {""}


class Paradigms:
    def __init__(self, rows: Iterable[tuple[str, Slot, str, int]]) -> None:
        self.by_lemma: dict[str, Paradigm] = {}
        self.by_slot: dict[Slot, dict[str, dict[str, int]]] = {}
        self.eliding: set[str] = set()  # lemmas with a form such as `l'`
        self._words: dict[Slot, int] = defaultdict(int)
        for lemma, slot, form, count in rows:
            forms = self.by_lemma.setdefault(lemma, {}).setdefault(slot, {})
            forms[form] = forms.get(form, 0) + count
            self.by_slot.setdefault(slot, {})[lemma] = forms
            self._words[slot] += count
            if form.endswith(APOSTROPHES) and form[0].isalpha():
                self.eliding.add(lemma)
        self._nearest: dict[Slot, Slot] = {}
        self._invariant: dict[Slot, bool] = {}
        self._known: dict[tuple[str, Slot], tuple[str, ...]] = {}

    def known_forms(self, lemma: str, slot: Slot) -> tuple[str, ...]:
        """The forms that are fit to write, commonest first; none if the corpus does not settle it."""
        if lemma not in self.by_lemma:
            return ()
        if (lemma, slot) not in self._known:
            self._known[lemma, slot] = self._look_up(lemma, slot)
        return self._known[lemma, slot]

    def nearest(self, slot: Slot) -> Slot:
        """The well-attested slot that an incomplete or unseen one most likely means."""
        if slot not in self._nearest:
            self._nearest[slot] = self._find_nearest(slot)
        return self._nearest[slot]

    def is_invariant(self, slot: Slot) -> bool:
        """Whether words in this slot are written as their lemma."""
        if slot not in self._invariant:
            lemmas = self.by_slot.get(slot, {})
            same = sum(lemma in forms for lemma, forms in lemmas.items())
            self._invariant[slot] = same >= _INVARIANT * len(lemmas)
        return self._invariant[slot]

    @cached_property
    def script_counts(self) -> Counter[Script]:
        """How many lemmas use each script. Only training needs it."""
        return Counter(
            script_between(lemma, form)
            for lemma, paradigm in self.by_lemma.items()
            for form in {form for forms in paradigm.values() for form in forms}
        )

    def _look_up(self, lemma: str, slot: Slot) -> tuple[str, ...]:
        paradigm = self.by_lemma[lemma]
        given, nearest = feature_set(slot.feats), self.nearest(slot)
        alike = [
            other
            for other in paradigm
            if other.upos == slot.upos
            and (other.tag == slot.tag or not slot.tag or not other.tag)
            and (_TYPO in given or _TYPO not in other.feats)
        ]
        found = [other for other in alike if other.feats == slot.feats]
        if not found and nearest.feats != slot.feats:
            # The features are incomplete or odd. Pronouns and the like have slots of their own.
            fuller = [other for other in alike if given - {_TYPO} <= feature_set(other.feats)]
            found = [other for other in alike if other.feats == nearest.feats] or fuller
            if slot.upos == "PRON":
                found = fuller or found
        if not found and slot.upos in ("PRON", "DET", "AUX") and alike:
            closest = min(distance(slot, other) for other in alike)
            if closest[0] == 0 or slot.upos != "AUX":
                found = [other for other in alike if distance(slot, other) == closest]
            else:  # an auxiliary's other forms are derived, unless it shows no agreement in this tense
                tensed = [
                    other for other in alike if _apart_from_agreement(other) == _apart_from_agreement(slot)
                ]
                usual = {_fit_to_write(lemma, paradigm[other])[0] for other in tensed}
                found = tensed if len(tensed) > 1 and len(usual) == 1 else []
        counts: dict[str, int] = defaultdict(int)
        for other in found:
            for form, count in paradigm[other].items():
                counts[form] += count
        if sum(counts.values()) == 1 and self.is_invariant(found[0]):
            return () if lemma[:1].isdigit() else (lemma,)  # anything else was a misspelling
        return _fit_to_write(lemma, counts)

    def _find_nearest(self, slot: Slot) -> Slot:
        if len(self.by_slot.get(slot, ())) >= _USUAL and _TYPO not in slot.feats:
            return slot
        others = [other for other in self.by_slot if other.upos == slot.upos and _TYPO not in other.feats]

        def rank(other: Slot) -> tuple[object, ...]:
            conflicts, lost, added = distance(slot, other)
            return conflicts, lost, len(self.by_slot[other]) < _USUAL, added, -self._words[other], other

        return min(others, key=rank, default=slot)


@lru_cache(maxsize=1 << 14)
def distance(given: Slot, other: Slot) -> tuple[int, int, int]:
    """How many of the given values the other slot contradicts, how many it lacks, and how many it adds."""
    ours, theirs = feature_set(given.feats) - {_TYPO}, feature_set(other.feats)
    names = {feat.partition("=")[0] for feat in theirs}
    conflicts = sum(feat.partition("=")[0] in names for feat in ours - theirs)
    wrong_tag = bool(given.tag and other.tag and given.tag != other.tag)
    return conflicts + wrong_tag, len(ours - theirs), len(theirs - ours)


def _apart_from_agreement(slot: Slot) -> set[str]:
    return {feat for feat in feature_set(slot.feats) if not feat.startswith(("Number=", "Person="))}


def _fit_to_write(lemma: str, counts: Mapping[str, int]) -> tuple[str, ...]:
    """Drops forms that are very rare, or are a commoner one with other accents or apostrophes."""
    forms = sorted(counts, key=lambda form: (-counts[form], form != lemma, form))
    total = sum(counts.values())
    # A sign's forms are a matter of typography, unless they are as even as opening and closing quotes.
    if len(forms) < 2 or (not any(map(str.isalpha, lemma)) and counts[forms[1]] < _EVEN * total):
        return tuple(forms[:1])
    kept = {_skeleton(forms[0]): forms[0]}
    for form in forms[1:]:
        if counts[form] >= _RARE_VARIANT * total and (counts[form] > 1 or form.endswith(APOSTROPHES)):
            kept.setdefault(_skeleton(form), form)
    return tuple(kept.values())


def _skeleton(form: str) -> str:
    letters = unicodedata.normalize("NFD", re.sub("[’`´]", "'", form))
    return re.sub("[\u0300-\u036f]|'(?=.)", "", letters)
