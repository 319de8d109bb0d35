"""Fits the ranker's weights to held-out texts, by maximising their expected BLEU."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from scipy.optimize import minimize

from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.ranking.ngrams import ORDERS, clipped_matches, corpus_of
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS, FEATURES
from dnlg.data_to_text.search.drafter import Drafter
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, words_of
from dnlg.ragged import Floats, Ragged

MIN_TRIALS = 40  # fewer would fit noise
PER_MATCH = 1.0
PRIOR = 0.005  # the pull toward the default weights; it fades as trials accumulate


@dataclass(frozen=True, order=True)
class Trial:
    """One held-out shape: each faithful draft's features and BLEU counts."""

    features: tuple[tuple[float, ...], ...]
    counts: tuple[tuple[int, ...], ...]  # matches and totals for each order, then the reference length
    records: int
    texts: int = 1


def try_shape(shape: Shape, texts: Sequence[Parsed], writer: Drafter) -> Trial | None:
    """Generate for held-out texts of one shape, which are each other's references."""
    drafts, features = writer.candidates(shape)
    if len(drafts) < 2:
        return None
    sizes = {label.name: len(label.value.split()) for label in texts[0].labels}
    numbers: dict[str, int] = {}

    @cache
    def spread(word: str) -> list[int]:
        """A slot counts as many words as its value has."""
        size = sizes.get(label_of(word), 1) if is_slot(word) else 1
        return [numbers.setdefault(f"{word} {place}", len(numbers)) for place in range(size)]

    def counted(texts: Iterable[Tokens]) -> Ragged:
        words = (words_of(writer.model.survey.style.join([tokens])) for tokens in texts)
        return Ragged.of([list(chain.from_iterable(map(spread, each))) for each in words])

    references = counted(tuple(node.word for s in text.sentences for node in s) for text in texts)
    written = counted(draft.tokens for draft in drafts)
    lengths, usual = written.lengths[:, None], np.sort(references.lengths)
    counts = np.column_stack(
        [
            clipped_matches(corpus_of(references, len(numbers)), written),
            np.maximum(lengths - np.arange(ORDERS), 0),
            usual[abs(lengths - usual).argmin(1)],
        ]
    ).tolist()
    records = len({text.labels for text in texts})
    return Trial(
        tuple(map(tuple, features.round(5).tolist())), tuple(map(tuple, counts)), records, len(texts)
    )


def fit_weights(trials: Sequence[Trial]) -> dict[str, float]:
    if len(trials) < MIN_TRIALS:
        return dict(DEFAULT_WEIGHTS)
    trials = sorted(trials)
    features = np.concatenate([trial.features for trial in trials])
    counts = np.concatenate([np.array(trial.counts) * trial.records**0.5 for trial in trials])
    owner = np.repeat(np.arange(len(trials)), [len(trial.counts) for trial in trials])
    starts = np.searchsorted(owner, np.arange(len(trials)))
    default = _starting_weights(trials)
    spread = np.sqrt(
        ((features - (np.add.reduceat(features, starts) / np.bincount(owner)[:, None])[owner]) ** 2).mean(0)
    )
    stiffness = PRIOR * 100 / len(trials) * (spread + 1e-3) ** 2

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner])
        chances = odds / np.bincount(owner, odds)[owner]
        bleu, slope = _log_bleu(chances @ counts)
        gains = counts @ slope
        gradient = (chances * (gains - np.bincount(owner, chances * gains)[owner])) @ features
        return stiffness @ (weights - default) ** 2 - bleu, 2 * stiffness * (weights - default) - gradient

    fitted = minimize(loss, default, jac=True, method="L-BFGS-B", bounds=[f[1:] for f in FEATURES.values()])
    return dict(zip(FEATURES, fitted.x.round(3).tolist(), strict=True))


def _starting_weights(trials: Sequence[Trial]) -> Floats:
    """Corpus BLEU gains from a text's n-grams as far as they match more often than those of other texts."""
    default = np.array(list(DEFAULT_WEIGHTS.values()))
    best = sum(np.array(max(trial.features, key=default.dot)) * trial.texts for trial in trials)
    typical = dict(zip(FEATURES, np.asarray(best), strict=True))
    per_ngram = -PER_MATCH * typical["expected matches"] / max(typical["n-grams"], 1)
    return np.array(list((DEFAULT_WEIGHTS | {"expected matches": PER_MATCH, "n-grams": per_ngram}).values()))


def _log_bleu(totals: Floats) -> tuple[float, Floats]:
    """Log BLEU of summed counts, and its gradient. The brevity penalty's corner is rounded off."""
    matches, sizes, reference = totals[:ORDERS] + 1, totals[ORDERS:-1] + 1, totals[-1]
    shortfall = 50 * (reference / sizes[0] - 1)
    pull = 1 / (1 + np.exp(-shortfall))
    slope = np.concatenate([1 / matches / ORDERS, -1 / sizes / ORDERS, [-pull / sizes[0]]])
    slope[ORDERS] += pull * reference / sizes[0] ** 2
    return float(np.log(matches / sizes).mean() - np.logaddexp(0, shortfall) / 50), slope
