"""Scores a passage's drafts: the features of their derivations, consensus and the language model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dnlg.data_to_text.drafts import Shape
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.ranking.consensus import Consensus
from dnlg.data_to_text.tokens import Tokens, is_slot, slot, word_of
from dnlg.data_to_text.triples.graph import Triple, roles, roots
from dnlg.data_to_text.triples.passage import Passage
from dnlg.data_to_text.triples.phrases import node_of
from dnlg.hashing import bucket
from dnlg.lm import LanguageModel
from dnlg.ragged import Floats

# What the search adds up, step by step.
STEP_WEIGHTS = {
    "new sentence": -0.75,
    "conjoined predicate": 0.3,
    "conjoined clause": -1.7,
    "modifier": -0.2,
    "aside": -1.8,
    "after an aside": -1.0,
    "share": 0.55,
    "agreement": 1.8,
    "plain": 0.7,
    "pronoun": 0.65,
    "order": 1.15,
    "breaks": 0.65,
    "names repeated": -1.7,
    "words repeated": -1.35,
    "long sentence": -1.5,
    "plain sequel alone": -0.7,
    "sequel about a person": -2.0,
    "sequel after a predicate": -0.8,
}

SUBJECTS = 512  # they are hashed into this many labels, to bound the memory that consensus takes
CHAINED = -1.5  # for each `and` that follows another in a sentence
TEXT_WEIGHTS = {
    "consensus": 7.5,
    "shortfall in length": 2.0,
    "excess in length": -2.0,
    "language model": 0.75,
    "unseen bigrams": -0.4,
}


def labels(triples: Sequence[Triple], names: Sequence[str]) -> list[str]:
    """What makes texts neighbours: their properties, and their main subject if the corpus knows it."""
    subject = names[roots(triples)[0]]
    counts = Counter(name for _, name, _ in triples)
    found = [f"{name}#{n}" if n else name for name, count in sorted(counts.items()) for n in range(count)]
    return [*found, f"subject {bucket(SUBJECTS, subject)}"] if subject else found


def by_role(tokens: Iterable[str], named: Mapping[int, str]) -> Tokens:
    return tuple(slot(named[node_of(token)], "") if is_slot(token) else word_of(token) for token in tokens)


@dataclass(frozen=True)
class Ranker:
    consensus: Consensus
    lm: LanguageModel
    properties: frozenset[str]  # those that have phrases

    def features(self, passage: Passage, drafts: Sequence[Tokens]) -> Floats:
        """A row for each draft, with the columns of `TEXT_WEIGHTS`. They fade with new properties."""
        triples, names = passage.triples, [referent.known for referent in passage.referents]
        known = sum(name in self.properties for _, name, _ in triples) / len(triples)
        if not known:
            return np.zeros((len(drafts), len(TEXT_WEIGHTS)))
        named = roles(triples)
        texts = [by_role(tokens, named) for tokens in drafts]
        shape = Shape("", tuple(Label(name, name, "", "") for name in labels(triples, names)))
        agreed = self.consensus.features(shape, texts)
        matches = [self.lm.matches(words) for words in texts]
        fluency = [sum(score for score, _ in found) / len(found) for found in matches]
        # These are averages over a text, while the search's features grow with it.
        means = np.column_stack([agreed[:, :-2].sum(1), agreed[:, -2:], fluency]) * len(triples) ** 0.5
        return known**2 * np.column_stack([means, [sum(n < 2 for _, n in found) for found in matches]])

    def scores(self, passage: Passage, drafts: Sequence[Tokens]) -> list[float]:
        return list((self.features(passage, drafts) * list(TEXT_WEIGHTS.values())).sum(1).tolist())
