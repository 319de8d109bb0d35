"""Each word's form in lower case: from the lexicon, or else by analogy, or else by a classified script."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from dnlg.deep_generation.finishing.analogy import Analogies
from dnlg.deep_generation.finishing.numerals import number_patterns, write_number
from dnlg.deep_generation.finishing.paradigms import Paradigms, Slot, feature_set, shared_slot, slot_of
from dnlg.deep_generation.finishing.scripts import apply_script, label_of, script_between, script_of
from dnlg.deep_generation.finishing.variants import choose_variants
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Example, example
from dnlg.treebank import Nodes

STEP = "inflection"
BLANK = "_"  # the form of a node with no lemma
_ADDRESS = re.compile(r"://|@|^www\.|\w\.\w\w")  # addresses and file names
_RARE = 8  # occurrences; unseen words behave like rare ones, while frequent ones are often irregular
_SMALL_LEXICON = 500  # lemmas; among so few, no example can be spared


@dataclass(frozen=True, eq=False)
class Morphology:
    paradigms: Paradigms
    analogies: Analogies
    numbers: Mapping[str, str]

    @staticmethod
    def of(paradigms: Paradigms) -> "Morphology":
        return Morphology(paradigms, Analogies(paradigms), number_patterns(paradigms))


def inflect(nodes: Nodes, morphology: Morphology, classifiers: Classifiers) -> list[str]:
    forms = [form_of(node.lemma, node.upos, node.tag, node.feats, morphology, classifiers) for node in nodes]
    return choose_variants(nodes, forms, morphology.paradigms, classifiers)


def inflection_examples(nodes: Nodes, paradigms: Paradigms) -> Iterator[Example]:
    is_small = len(paradigms.by_lemma) <= _SMALL_LEXICON
    for node in nodes:
        lemma, form, slot = node.lemma.lower(), node.form.lower(), slot_of(node)
        if paradigms.is_invariant(slot) or "Typo=Yes" in slot.feats or is_verbatim(lemma):
            continue
        script = script_between(lemma, form)
        count = paradigms.by_slot.get(slot, {}).get(lemma, {}).get(form, 0)
        typical = count <= _RARE and paradigms.script_counts[script] > 1
        if (typical or is_small) and apply_script(script, lemma):
            yield example(STEP, slot.upos, _features(node.lemma, slot), label_of(script))


def is_verbatim(lemma: str) -> bool:
    """Whether this is a number, a sign or an address, which no script may touch."""
    return not lemma or unicodedata.category(lemma[-1])[0] not in "LM" or bool(_ADDRESS.search(lemma))


@lru_cache(maxsize=1 << 16)
def form_of(
    written: str, upos: str, tag: str, feats: str, morphology: Morphology, classifiers: Classifiers
) -> str:
    lemma, paradigms, slot = written.lower(), morphology.paradigms, shared_slot(upos, tag, feats)
    if known := paradigms.known_forms(lemma, slot):
        return known[0]
    slot = paradigms.nearest(slot)
    if paradigms.is_invariant(slot) or is_verbatim(lemma):
        return write_number(lemma, morphology.numbers) or BLANK
    if form := morphology.analogies.form(lemma, slot):
        return form
    for _, label in classifiers.ask(STEP, slot.upos, _features(written, slot)).ranked(0):
        if form := apply_script(script_of(label), lemma):
            return form
    return lemma


def _features(lemma: str, slot: Slot) -> list[str]:
    word, cell = lemma.lower(), f"{slot.tag} {slot.feats}"
    endings = [word[-size:] for size in range(1, min(len(word), 5) + 1)]
    features = [f"slot {cell}", f"lemma {word}", f"capital {lemma[0].isupper()} {cell}"]
    features += [f"length {min(len(word), 7)} {word[-1]} {cell}"]
    features += [f"end {ending}" for ending in endings]
    features += [f"end {ending} {cell}" for ending in endings]
    features += [f"start {word[:size]} {cell}" for size in (1, 2, 3)]
    for feat in sorted(feature_set(slot.feats)):
        features += [feat, *(f"{feat} {ending}" for ending in endings[:3])]
    return features
