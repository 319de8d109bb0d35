"""What candidates are scored by. A score is a weighted sum of features, and `tune.py` fits the weights."""

from collections.abc import Mapping

import numpy as np

from dnlg.utils.ragged import Floats

# Each feature's weight before tuning, and the bounds that keep tuning from trading fluency for overlap.
Features = Mapping[str, tuple[float, float | None, float | None]]

# For candidates that still have their slots, from the chart and the sentence planner.
FEATURES: Features = {
    "1-grams, one reference": (0.0, 0, None),
    "1-grams, any reference": (18.0, 0, None),
    "2-grams, one reference": (2.0, 0, None),
    "2-grams, any reference": (30.0, 0, None),
    "3-grams, one reference": (5.0, 0, None),
    "3-grams, any reference": (30.0, 0, None),
    "4-grams, one reference": (5.0, 0, None),
    "4-grams, any reference": (25.0, 0, None),
    "shortfall in length": (11.0, 0, None),
    "excess in length": (-1.0, None, None),
    "tree": (0.15, 0.03, None),
    "plan": (0.4, 0, None),
    "language model": (1.6, 0.2, None),
    "unseen bigrams": (-1.5, None, -0.8),
    "unseen trigrams": (-0.3, None, -0.05),
    "repeated conjunctions": (-1.2, None, -0.4),
    "sentences": (-0.3, None, None),
    "whole": (1.0, 0, None),
    "composed": (-0.4, None, 0),
    "expected matches": (0.0, 0, None),
    "n-grams": (0.0, None, None),
    "sentence plan": (1.0, 0.5, None),
}
# For the neighbours' edited texts, whose values are known. The first five add up to a log of expected BLEU.
# Those are bounded above as well, or tuning could outweigh the faults below by scaling them up.
TABLE_FEATURES: Features = {
    "1-gram precision": (15.0, 0, 25.0),
    "2-gram precision": (15.0, 0, 25.0),
    "3-gram precision": (15.0, 0, 25.0),
    "4-gram precision": (15.0, 0, 25.0),
    "brevity penalty": (-60.0, -100.0, 0),
    "length": (0.0, None, None),
    "unseen bigrams": (-6.0, None, -6.0),
    "unseen trigrams": (-0.4, None, -0.1),
    "misfits": (-8.0, None, -8.0),
    "repeats": (-6.0, None, -6.0),
    "unseen sequels": (-4.0, None, -1.0),
    "missing cells": (-2.0, None, -2.0),  # while a phrase for one may still be found
}


def default_weights(features: Features) -> dict[str, float]:
    return {name: weight for name, (weight, _, _) in features.items()}


def as_vector(weights: Mapping[str, float], features: Features) -> Floats:
    return np.array([weights[name] for name in features])


def summed(weighted: Floats) -> Floats:
    """Each candidate's score. Rounding keeps near ties from depending on how the sum was vectorised."""
    return np.asarray(weighted.sum(1).round(6))
