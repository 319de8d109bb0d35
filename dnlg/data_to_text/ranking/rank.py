"""Scores candidates by a weighted sum of MBR, tree, plan and language-model features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.content_plan import ContentPlanner
from dnlg.data_to_text.mr.labels import Label, Shape, role_of
from dnlg.data_to_text.ranking.features import FEATURES, as_vector, default_weights, summed
from dnlg.data_to_text.ranking.mbr import MbrScorer
from dnlg.data_to_text.ranking.ngrams import ORDERS, ngram_counts
from dnlg.data_to_text.tokens import STOPS, field_of, is_mark, is_slot, label_of, word_of
from dnlg.lm.batches import BatchModel
from dnlg.lm.user import GAP, SILENT, UserModel
from dnlg.utils.compiling import compiled
from dnlg.utils.ragged import Floats, Ints, Ragged

DEFAULT_WEIGHTS = default_weights(FEATURES)
USER_LM_WEIGHT = 5.0  # not tuned, since the user chose that model to pull away from the corpus


# What the ranker knows of a token, by column. A token's size is the number of words that it prints.
_MBR, _LM, _SIZE, _ROLE, _STOP, _CONJUNCTION, _USER_LM = range(7)


@dataclass(frozen=True)
class Scope:
    """What the candidates are, as far as that bears on the corpus's say in them."""

    planned: bool = False  # by the sentence planner, whose scores are on a scale of their own
    trust: float = 1.0  # it fades with fields that the corpus lacks
    is_part: bool = False  # of a text, so that no text's length is a guide


WHOLE_TREES = Scope()
_OF_LENGTH = np.array([name.endswith(("in length", "matches")) or name == "n-grams" for name in FEATURES])
_OWN = np.array([name in ("repeated conjunctions", "sentence plan") for name in FEATURES])
_IN_PLAN = np.array([name in ("tree", "plan", "sentences", "composed") for name in FEATURES])


class Batch(NamedTuple):
    """Candidates as numbers."""

    tokens: Ragged
    lexicon: Ints  # from `Ranker.lexicon`, for the vocabulary by which the tokens are numbered
    scores: Floats
    whole: Floats
    composed: Floats


class Ranker:
    def __init__(
        self,
        mbr: MbrScorer,
        planner: ContentPlanner,
        lm: BatchModel,
        ontology: Ontology,
        weights: dict[str, float],
        user_lm: UserModel | None = None,
        closed: bool = True,
    ) -> None:
        self._user_lm = user_lm
        self._closed = closed  # or else the corpus's texts are longer than their data warrant
        self.mbr, self.planner, self.lm, self.ontology = mbr, planner, lm, ontology
        self._weights = as_vector(weights, FEATURES)
        self._roles, transitions = planner.transitions()
        self._steps = np.log(transitions + 1e-3)
        self._entry = lru_cache(1 << 16)(self._describe)

    def lexicon(self, vocabulary: Sequence[str]) -> Ints:
        return np.array(list(map(self._entry, vocabulary)), np.int32).reshape(-1, _USER_LM + 1)

    def batch(self, candidates: Sequence[Candidate]) -> Batch:
        vocabulary = list(dict.fromkeys(chain.from_iterable(candidate.tokens for candidate in candidates)))
        numbers = {token: number for number, token in enumerate(vocabulary)}
        tokens = Ragged.of([[numbers[token] for token in candidate.tokens] for candidate in candidates])
        own = np.array(
            [(candidate.score, candidate.whole, candidate.status != "learned") for candidate in candidates]
        )
        return Batch(tokens, self.lexicon(vocabulary), *own.reshape(-1, 3).T)

    def features(self, shape: Shape, batch: Batch, scope: Scope = WHOLE_TREES) -> Floats:
        """A row for each candidate, with the columns of `FEATURES`."""
        words, full, own = _read(batch.tokens, batch.lexicon, self._steps, self.ontology.style.final_stop)
        agreement = self.mbr.measure(shape, full)
        ngrams = ngram_counts(full)
        matches = (agreement[:, 1 : 2 * ORDERS : 2] * ngrams).sum(1)
        tree, form = (batch.scores, own[:, 0]), (own[:, 1:], batch.whole, batch.composed)
        columns = [agreement, *tree, self.lm.measure(words), *form, matches, ngrams.sum(1), batch.scores]
        scales = np.where(_OWN, 1.0, scope.trust) * ~(_OF_LENGTH & (scope.is_part or not self._closed))
        scales *= ~_IN_PLAN if scope.planned else np.arange(len(FEATURES)) < len(FEATURES) - 1
        return np.asarray(np.column_stack(columns) * scales)

    def scores(self, shape: Shape, batch: Batch, scope: Scope = WHOLE_TREES) -> Floats:
        weighted = self.features(shape, batch, scope) * self._weights
        if self._user_lm:
            words = Ragged(batch.tokens.starts, batch.lexicon[batch.tokens.values, _USER_LM])
            weighted = np.column_stack([weighted, USER_LM_WEIGHT * self._user_lm.measure(words)])
        return summed(weighted)

    def ranked(
        self, shape: Shape, candidates: Sequence[Candidate], scope: Scope = WHOLE_TREES
    ) -> list[Candidate]:
        """The candidates with their scores, best first."""
        scores = self.scores(shape, self.batch(candidates), scope).tolist() if candidates else []
        scored = [
            replace(candidate, score=score) for candidate, score in zip(candidates, scores, strict=True)
        ]
        return sorted(scored, key=lambda candidate: -candidate.score)

    def _describe(self, token: str) -> tuple[int, ...]:
        word, name = word_of(token), label_of(token)
        labels = [Label(name, field_of(name), "", "")] if is_slot(token) else []
        size = 0 if is_mark(token) else len(self.ontology.at_full_length((word,), labels))
        role = self._roles.get(role_of(name), len(self._roles)) if name else -1
        joins = word == self.ontology.language.last_item.strip() != ","
        user = self._user_lm.number(word) if self._user_lm and not name else GAP if labels else SILENT
        return self.mbr.number(word), self.lm.number(word), size, role, word in STOPS, joins, user


@compiled
def _read(
    candidates: Ragged, lexicon: Ints, steps: Floats, final_stop: bool
) -> tuple[Ragged, Ragged, Floats]:
    """The candidates' words for the language model and for MBR; and their plan, conjunctions and stops."""
    starts, tokens = candidates
    most = 0
    for token in tokens:
        most += lexicon[token, _SIZE]
    word_starts, full_starts = np.zeros(len(starts), np.int32), np.zeros(len(starts), np.int32)
    words, full = np.empty(most, np.int32), np.empty(most, np.int32)
    own = np.zeros((len(starts) - 1, 3))
    said = spanned = 0
    for candidate in range(len(own)):
        role, moves, joined = -1, 0, False
        for place in range(starts[candidate], starts[candidate + 1]):
            token = tokens[place]
            is_stop, joins = lexicon[token, _STOP] > 0, lexicon[token, _CONJUNCTION] > 0
            if lexicon[token, _ROLE] >= 0:
                if role >= 0:
                    own[candidate, 0] += steps[role, lexicon[token, _ROLE]]
                    moves += 1
                role = lexicon[token, _ROLE]
            own[candidate, 1] += joined and joins
            own[candidate, 2] += is_stop
            joined = joins or (joined and not is_stop)
            if lexicon[token, _SIZE] and (final_stop or not is_stop or place + 1 < starts[candidate + 1]):
                words[said] = lexicon[token, _LM]
                said += 1
                for _ in range(lexicon[token, _SIZE]):
                    full[spanned] = lexicon[token, _MBR]
                    spanned += 1
        own[candidate, 0] /= max(moves, 1)
        word_starts[candidate + 1], full_starts[candidate + 1] = said, spanned
    return Ragged(word_starts, words[:said]), Ragged(full_starts, full[:spanned]), own
