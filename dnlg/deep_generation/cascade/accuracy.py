"""Each step's accuracy when the steps before it are right, as in the paper's tables 1 and 2."""

from collections import Counter
from collections.abc import Mapping, Sequence

from dnlg.deep_generation.cascade.hypernodes import TOP
from dnlg.deep_generation.cascade.lexemes import Lexemes
from dnlg.deep_generation.cascade.steps import INNER, LEMMA, OUTER, SHAPE, STEPS, gold_sites, gold_slots
from dnlg.deep_generation.cascade.transduce import attach, choose_arcs, choose_lemmas, choose_shapes
from dnlg.deep_generation.pairs import Pair, trimmed
from dnlg.deep_generation.svm.classifiers import Classifiers


def count_steps(pairs: Sequence[Pair], classifiers: Classifiers, lexemes: Lexemes) -> Counter[str]:
    """Shapes count by deep node, lemmas by inserted word, and dependencies by labelled arc."""
    counts: Counter[str] = Counter()

    def count(step: str, right: bool) -> None:
        counts.update({f"{step}_right": int(right), f"{step}_total": 1})

    sites, attachments = gold_sites([*map(trimmed, pairs)])
    lemmas = (lemma for deep in sites.forest.trees for lemma in lexemes.surface_lemmas(deep))
    for site, lemma, tags in zip(
        sites.all, lemmas, choose_shapes(sites, sites.all, classifiers), strict=True
    ):
        count(SHAPE, site.hypernode.tags == (tags if lemma else ()))
    slots = gold_slots(sites.all)
    for (site, _, before), word in zip(slots, choose_lemmas(sites, slots, classifiers, lexemes), strict=True):
        count(LEMMA, word == site.hypernode.lemmas[len(before)])
    several = [site for site in sites.all if len(site.hypernode.tags) > 1]
    for site, arcs in zip(several, choose_arcs(sites, several, classifiers), strict=True):
        for right, chosen in zip(site.hypernode.arcs, arcs, strict=True):
            if right[0] != TOP:
                count(INNER, chosen == right)
    for gold, made in zip(attachments, attach(sites, classifiers), strict=True):
        for position, attachment in gold.items():
            if attachment.node:
                count(OUTER, made[position] == attachment)
    return counts


def step_scores(counts: Mapping[str, int]) -> dict[str, float | int]:
    """A step that had nothing to decide has no accuracy."""
    scores: dict[str, float | int] = {}
    for step in STEPS:
        if total := counts.get(f"{step}_total", 0):
            scores[f"{step}_accuracy"] = 100 * counts.get(f"{step}_right", 0) / total
        scores[f"{step}_decisions"] = total
    return scores
