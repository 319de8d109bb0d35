"""Fits the ranker's weights to held-out texts, by maximising their expected BLEU.

This is minimum risk training (Smith and Eisner, 2006), with no annealing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from scipy.optimize import minimize

from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.ranking.features import FEATURES, Features, as_vector, default_weights
from dnlg.data_to_text.ranking.ngrams import ORDERS, clipped_matches, corpus_of, ngram_counts
from dnlg.data_to_text.search.proposer import Proposer
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, words_of
from dnlg.utils.ragged import Floats, Ragged

MIN_TRIALS = 40  # fewer would fit noise
PER_MATCH = 1.0  # the starting weight of an expected match, which sets the scale of the others
PRIOR, PRIOR_AT = 0.005, 100  # the pull toward the default weights at so many trials; it fades with more
LEAST_SPREAD = 1e-3  # so that a feature that never varies is still held to its default
CORNER = 50  # how sharp the brevity penalty's corner is, since the solver needs a smooth one


@dataclass(frozen=True, order=True)
class Trial:
    """One held-out shape or table: each faithful candidate's features and BLEU counts."""

    features: tuple[tuple[float, ...], ...]
    counts: tuple[tuple[int, ...], ...]  # matches and totals for each order, then the reference length
    records: int
    texts: int = 1


def try_shape(shape: Shape, texts: Sequence[Parsed], writer: Proposer) -> Trial | None:
    """Generate for held-out texts of one shape, which are each other's references."""
    candidates, features = writer.for_tuning(shape)
    if len(candidates) < 2:
        return None
    sizes = {label.name: len(label.value.split()) for label in texts[0].labels}

    @cache
    def places(word: str) -> Tokens:
        """A slot counts as many words as its value has."""
        return tuple(f"{word} {at}" for at in range(sizes.get(label_of(word), 1) if is_slot(word) else 1))

    def spread(tokens: Tokens) -> Tokens:
        return tuple(chain.from_iterable(map(places, words_of(writer.model.ontology.style.join([tokens])))))

    references = [spread(tuple(node.word for s in text.sentences for node in s)) for text in texts]
    records = len({text.labels for text in texts})
    return trial_of([spread(candidate.tokens) for candidate in candidates], features, references, records)


def trial_of(
    candidates: Sequence[Tokens], features: Floats, references: Sequence[Tokens], records: int = 1
) -> Trial:
    """Count the words of each candidate against those of the held-out texts."""
    numbers = {word: n for n, word in enumerate(dict.fromkeys(chain(*references, *candidates)))}
    given, written = (
        Ragged.of([[numbers[w] for w in text] for text in ts]) for ts in (references, candidates)
    )
    usual = np.sort(given.lengths)
    counts = np.column_stack(
        [
            clipped_matches(corpus_of(given, len(numbers)), written),
            ngram_counts(written),
            usual[abs(written.lengths[:, None] - usual).argmin(1)],
        ]
    ).tolist()
    return Trial(
        tuple(map(tuple, features.round(5).tolist())), tuple(map(tuple, counts)), records, len(references)
    )


def fit_weights(trials: Sequence[Trial], names: Features = FEATURES) -> dict[str, float]:
    """`names` are those of the trials' features."""
    if len(trials) < MIN_TRIALS:
        return default_weights(names)
    trials = sorted(trials)
    features = np.concatenate([trial.features for trial in trials])
    counts = np.concatenate([np.array(trial.counts) * trial.records**0.5 for trial in trials])
    owner = np.repeat(np.arange(len(trials)), [len(trial.counts) for trial in trials])
    starts = np.searchsorted(owner, np.arange(len(trials)))
    default = _starting_weights(trials, names)
    spread = np.sqrt(
        ((features - (np.add.reduceat(features, starts) / np.bincount(owner)[:, None])[owner]) ** 2).mean(0)
    )
    stiffness = PRIOR * PRIOR_AT / len(trials) * (spread + LEAST_SPREAD) ** 2

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        chances = odds / np.bincount(owner, odds)[owner]
        bleu, slope = _log_bleu(chances @ counts)
        gains = counts @ slope
        gradient = (chances * (gains - np.bincount(owner, chances * gains)[owner])) @ features
        return stiffness @ (weights - default) ** 2 - bleu, 2 * stiffness * (weights - default) - gradient

    fitted = minimize(loss, default, jac=True, method="L-BFGS-B", bounds=[f[1:] for f in names.values()])
    return dict(zip(names, fitted.x.round(3).tolist(), strict=True))


def _starting_weights(trials: Sequence[Trial], names: Features) -> Floats:
    """Corpus BLEU gains from a text's n-grams as far as they match more often than those of other texts."""
    default = as_vector(default_weights(names), names)
    if "expected matches" not in names:
        return default
    best = sum(np.array(max(trial.features, key=default.dot)) * trial.texts for trial in trials)
    typical = dict(zip(names, np.asarray(best), strict=True))
    per_ngram = -PER_MATCH * typical["expected matches"] / max(typical["n-grams"], 1)
    return as_vector(default_weights(names) | {"expected matches": PER_MATCH, "n-grams": per_ngram}, names)


def _log_bleu(totals: Floats) -> tuple[float, Floats]:
    """Log BLEU of summed counts, and its gradient. The brevity penalty's corner is rounded off."""
    matches, sizes, reference = totals[:ORDERS] + 1, totals[ORDERS:-1] + 1, totals[-1]
    shortfall = CORNER * (reference / sizes[0] - 1)
    pull = 1 / (1 + np.exp(-shortfall))
    slope = np.concatenate([1 / matches / ORDERS, -1 / sizes / ORDERS, [-pull / sizes[0]]])
    slope[ORDERS] += pull * reference / sizes[0] ** 2
    return float(np.log(matches / sizes).mean() - np.logaddexp(0, shortfall) / CORNER), slope
