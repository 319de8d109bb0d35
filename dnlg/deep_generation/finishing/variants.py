"""Chooses among forms that the features leave open and the neighbours settle, as with `a` and `an`."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from dnlg.deep_generation.finishing.paradigms import (
    APOSTROPHES,
    Paradigms,
    Slot,
    distance,
    feature_set,
    slot_of,
)
from dnlg.deep_generation.finishing.scripts import label_of, script_between
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Example, example
from dnlg.treebank import Node, Nodes

STEP = "variant"
_OWN_CLASSIFIER = 30  # occurrences of a lemma; rarer ones learn together, as `lorsqu'` and `puisqu'` can
_EDGE = Node("", "", 0, "")


def choose_variants(
    nodes: Nodes, usual: Sequence[str], paradigms: Paradigms, classifiers: Classifiers
) -> list[str]:
    """Goes from right to left, since a form mostly depends on how the next word is written."""
    forms = list(usual)
    for index in reversed(range(len(nodes))):
        lemma = nodes[index].lemma.lower()
        options, slot = _options(lemma, slot_of(nodes[index]), paradigms)
        if len(options) > 1:
            by_label = {label_of(script_between(lemma, form)): form for form in options}
            features = _features(nodes, forms, index, slot)
            answers = classifiers.ask(STEP, _category(lemma, paradigms), features)
            forms[index] = by_label.get(answers.first(0, by_label.__contains__) or (), forms[index])
    return forms


def variant_examples(nodes: Nodes, paradigms: Paradigms) -> Iterator[Example]:
    forms = [node.form.lower() for node in nodes]
    for index, node in enumerate(nodes):
        lemma = node.lemma.lower()
        options, slot = _options(lemma, slot_of(node), paradigms)
        # A pronoun's case is certain here, but may be missing from an input.
        if forms[index] in options and (len(options) > 1 or (node.upos == "PRON" and "Case=" in node.feats)):
            label = label_of(script_between(lemma, forms[index]))
            yield example(STEP, _category(lemma, paradigms), _features(nodes, forms, index, slot), label)


@lru_cache(maxsize=1 << 14)
def _options(lemma: str, slot: Slot, paradigms: Paradigms) -> tuple[tuple[str, ...], Slot]:
    """The forms to choose from, and the slot that the classifier may see.

    Treebanks leave out the features that elision hides, such as the gender of `l'`. That gives the
    answer away in training, and an input need not follow it, so the fuller slots share the elided one.
    """
    forms = paradigms.known_forms(lemma, slot)
    if lemma not in paradigms.eliding:
        return forms, slot
    alike = sorted(other for other in paradigms.by_lemma[lemma] if other.upos == slot.upos)
    alike = [other for other in alike if not distance(slot, other)[0]]
    for elided in alike:
        short = paradigms.known_forms(lemma, elided)
        shown = feature_set(elided.feats)
        if short and all(form.endswith(APOSTROPHES) for form in short):
            fuller = [other for other in alike if shown < feature_set(other.feats)]
            full = [form for other in fuller for form in paradigms.known_forms(lemma, other)[:1]] or [lemma]
            return tuple(dict.fromkeys([*forms, *short, *full])), elided
    return forms, slot


@lru_cache(maxsize=1 << 10)
def _category(lemma: str, paradigms: Paradigms) -> str:
    count = sum(sum(forms.values()) for forms in paradigms.by_lemma[lemma].values())
    return f"of {lemma}" if count >= _OWN_CLASSIFIER else "rare"


def _features(nodes: Nodes, forms: Sequence[str], index: int, slot: Slot) -> list[str]:
    def at(place: int) -> Node:
        return nodes[place] if 0 <= place < len(nodes) else _EDGE

    node, before, after, head = nodes[index], at(index - 1), at(index + 1), at(nodes[index].head - 1)
    left = forms[index - 1] if index else ""
    right = forms[index + 1] if index + 1 < len(nodes) else ""
    sound = unicodedata.normalize("NFD", right)[:1]
    spelled = after.lemma[:2].isupper() and len(after.lemma) < 5  # read letter by letter
    role = f"{node.relation} {node.head > index}"
    return [
        f"lemma {node.lemma.lower()}",
        f"slot {slot.upos} {slot.feats}",
        f"role {role}",
        f"head {head.upos} {head.feats}",
        f"head lemma {head.lemma.lower()}",
        f"sound {sound}",
        f"sound {sound} {spelled}",
        f"sound {sound} {slot.feats}",
        *(f"right {size} {right[:size]}" for size in (2, 3)),
        f"right {right}",
        f"right {after.upos} {after.relation}",
        f"second right {at(index + 2).lemma.lower()}",
        f"left end {left[-1:]}",
        f"left end {left[-1:]} {before.feats}",
        f"left {before.lemma.lower()}",
        f"left {before.lemma.lower()} {before.feats}",
        f"left {before.upos} {role}",
        f"second left {at(index - 2).lemma.lower()}",
        f"both {before.lemma.lower()} {right}",
        f"last {nodes[-1].lemma}",
        # Who is speaking to whom shows the register, and sometimes a possessor.
        *sorted({f"with {each.lemma.lower()} {each.feats}" for each in nodes if each.upos == "PRON"}),
    ]
