"""Minimum Bayes risk (MBR; Kumar and Byrne, 2004), from expected n-gram counts (DeNero et al., 2009).

The pseudo-references are the training texts of similar records.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dnlg.data_to_text.mr.labels import Shape, role_of
from dnlg.data_to_text.ranking.ngrams import (
    ORDERS,
    Corpus,
    PseudoReferences,
    corpus_of,
    ngram_counts,
    precisions,
    pseudo_references,
)
from dnlg.data_to_text.tokens import Tokens, slot
from dnlg.lm.trie import ABSENT
from dnlg.utils.hashing import bucket, digest
from dnlg.utils.ragged import Floats, Ints, Ragged, as_numpy, numbered

ADDED_MATCHES = 0.1  # so that a candidate with none still has a logarithm
NEIGHBOURS = 500
SUBJECT_LABELS = 512
# Agreement is measured with one reference, and with any of several: the more texts a shape has had, the
# more of its wordings are acceptable. This many references are added for each.
PER_TEXT = 0.33
# A neighbour's weight falls by e to the power of these.
PER_MISSING, PER_EXTRA, PER_OTHER_VALUE, OTHER_ACT = 0.9, 0.7, 0.3, 3.5
REST = 2.0  # a candidate's BLEU is that of one text among this many more of average agreement
SOFT = 0.03  # rounds the corner of the brevity penalty, since the length is only expected
LENGTH = 1.15  # candidates lose what no table says, so they aim a little longer than the references


def encode_example(act: str, labels: Sequence[str], words: Tokens) -> str:
    return json.dumps([act, sorted(labels), words], ensure_ascii=False)


def examples_table(counts: Mapping[str, int]) -> pa.Table:
    keys = sorted(counts, key=digest)  # so that ties among neighbours favour no wording
    rows = [json.loads(key) for key in keys]
    strings = pa.list_(pa.string())
    schema = pa.schema([("act", pa.string()), ("labels", strings), ("words", strings), ("count", pa.int64())])
    return pa.table(
        [*([row[i] for row in rows] for i in range(3)), [counts[key] for key in keys]], schema=schema
    )


class MbrScorer:
    def __init__(self, table: pa.Table) -> None:
        self._counts = as_numpy(table["count"].combine_chunks())
        acts = table["act"].combine_chunks().dictionary_encode()
        self._act_numbers = acts.dictionary.to_pylist()
        self._texts, self._words = numbered(table["words"].combine_chunks())
        labels, self._labels = numbered(table["labels"].combine_chunks())
        self._lengths, self._sizes = self._texts.lengths, labels.lengths
        self._roles = {role: n for n, role in enumerate(dict.fromkeys(map(role_of, self._labels)))}
        roles = np.array([self._roles[role_of(label)] for label in self._labels], np.int32)
        # Texts with the same act and labels are equally far from any shape, so one of them is measured.
        self._kinds, self._examples = _kinds(as_numpy(acts.indices), labels)
        self._acts = as_numpy(acts.indices)[self._examples]
        self._has_label = _holders(labels, len(self._labels), self._kinds)
        self._has_role = _holders(Ragged(labels.starts, roles[labels.values]), len(self._roles), self._kinds)
        self._kind_counts = np.bincount(self._kinds, self._counts)
        spread = self._sizes - self._sizes.mean()
        self._words_per_fact = float(spread @ self._lengths / max(spread @ spread, 1.0))
        self._latest: tuple[Shape, PseudoReferences, float] | None = None

    def number(self, word: str) -> int:
        return self._words.get(word, ABSENT)

    def features(self, shape: Shape, candidates: Sequence[Tokens]) -> Floats:
        return self.measure(shape, Ragged.of([list(map(self.number, words)) for words in candidates]))

    def measure(self, shape: Shape, candidates: Ragged) -> Floats:
        """For each candidate: its expected precision by order and number of references, and its length."""
        if not self._latest or self._latest[0] != shape:
            self._latest = shape, *self._references_for(shape)
        _, references, expected = self._latest
        ratio = np.log(np.maximum(candidates.lengths, 1) / expected)[:, None]
        return np.hstack(
            [precisions(self._corpus, references, candidates), np.minimum(ratio, 0), np.maximum(ratio, 0)]
        )

    @cached_property
    def _corpus(self) -> Corpus:
        return corpus_of(self._texts, len(self._words))

    def _references_for(self, shape: Shape) -> tuple[PseudoReferences, float]:
        """The nearest texts, and the length that they lead one to expect."""
        names = shape.names
        has = self._has_label[[self._labels.get(name, -1) for name in names]]
        distance = self._distances(shape, has)
        texts, weights = _heaviest(self._counts, self._kinds, np.exp(distance.min() - distance), NEIGHBOURS)
        weights /= weights.sum()

        bits = np.uint64(1) << np.arange(len(names), dtype=np.uint64) % 64
        slots = np.zeros(len(self._words) + 1, np.uint64)  # the last is for slots that no text has
        slots[[self.number(slot(name, "")) for name in names]] = bits
        said = np.bitwise_or.reduce(has[:, self._kinds[texts]] * bits[:, None])
        count = 1 + PER_TEXT * int(self._kind_counts[distance == 0].sum())
        references = pseudo_references(self._corpus, texts, weights, said, slots, count)
        lengths = self._lengths[texts] + self._words_per_fact * (len(names) - self._sizes[texts])
        return references, max(float((weights * lengths).sum()), 1.0)

    def _distances(self, shape: Shape, has: NDArray[np.bool_]) -> Floats:
        roles = [self._roles.get(role_of(label.name), -1) for label in shape.labels]
        shared, same = self._has_role[roles].sum(0, np.int16), has.sum(0, np.int16)
        distance = PER_MISSING * (len(roles) - shared) + PER_EXTRA * (self._sizes[self._examples] - shared)
        act = self._act_numbers.index(shape.act) if shape.act in self._act_numbers else -1
        return np.asarray(distance + (PER_OTHER_VALUE * (shared - same) + OTHER_ACT * (self._acts != act)))


class ExpectedBleu:
    """The same, against references that a proposer found itself, and filled with the record's values."""

    def __init__(self, references: Mapping[Tokens, float]) -> None:
        """The references' weights add up to 1."""
        self._words = {word: n for n, word in enumerate(dict.fromkeys(chain.from_iterable(references)))}
        texts, weights = self._numbered(references), np.array(list(references.values()))
        self._corpus = corpus_of(texts, len(self._words))
        no_facts, no_slots = np.zeros(len(weights), np.uint64), np.zeros(len(self._words) + 1, np.uint64)
        self._references = pseudo_references(
            self._corpus, np.arange(len(weights)), weights, no_facts, no_slots, 1.0
        )
        self._length = LENGTH * max(float(weights @ texts.lengths), 1.0)
        self._rest_matches = REST * weights @ self._matches(texts) + ADDED_MATCHES
        self._rest_ngrams = np.maximum(REST * (self._length - np.arange(ORDERS)), 1.0)

    def features(self, candidates: Iterable[Tokens]) -> Floats:
        """For each candidate, the logs of its precision by order, its brevity penalty and its length."""
        texts = self._numbered(candidates)
        precision = (self._matches(texts) + self._rest_matches) / (ngram_counts(texts) + self._rest_ngrams)
        ratio = (texts.lengths + REST * self._length) / ((1 + REST) * self._length)
        brevity = SOFT * np.logaddexp(0, (1 / ratio - 1) / SOFT)
        return np.column_stack([np.log(precision), brevity, np.log(ratio)])

    def _numbered(self, texts: Iterable[Tokens]) -> Ragged:
        return Ragged.of([list(map(self._words.get, words, repeat(ABSENT))) for words in texts])

    def _matches(self, texts: Ragged) -> Floats:
        return precisions(self._corpus, self._references, texts)[:, ::2] * ngram_counts(texts)


def _kinds(acts: Ints, labels: Ragged) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each text's kind, and a text of each kind."""
    marks = np.random.default_rng(0).integers(1 << 62, size=labels.values.max(initial=0) + 1)
    sums = np.append(0, marks[labels.values].cumsum())[labels.starts]  # they wrap round, as a hash may
    _, examples, kinds = np.unique(np.diff(sums) + acts, return_index=True, return_inverse=True)
    return kinds, examples


def _holders(members: Ragged, size: int, kinds: NDArray[np.intp]) -> NDArray[np.bool_]:
    """For each member, the kinds of text that have it. The last row is that of a member never seen."""
    has = np.zeros((size + 1, kinds.max(initial=-1) + 1), bool)
    has[members.values, kinds.repeat(members.lengths)] = True
    return has


def _heaviest(
    counts: Ints, kinds: NDArray[np.intp], nearness: Floats, most: int
) -> tuple[NDArray[np.intp], Floats]:
    """The texts, and their weights. Of equal weights, the first are taken."""
    # Each kind has a text, so none that weighs less than so many kinds is needed.
    least = np.partition(nearness, -most)[-most] if len(nearness) > most else 0.0
    weights = counts * nearness[kinds]
    heavy = np.flatnonzero(weights >= least)
    if len(heavy) > most:
        heavy = heavy[weights[heavy] >= np.partition(weights[heavy], -most)[-most]]
    texts = heavy[np.argsort(-weights[heavy], kind="stable")[:most]]
    return texts, weights[texts]


def subject_label(name: str) -> tuple[str, ...]:
    """Texts about one entity are nearer each other. Names are hashed, to bound the memory that this takes."""
    return (f"subject {bucket(SUBJECT_LABELS, name)}",) if name else ()
