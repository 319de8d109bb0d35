"""Tries the search on held-out records, with a model that has not seen them, and fits the ranker to that."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dnlg.data_to_text import store
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import Shape, keys_of
from dnlg.data_to_text.ranking.tune import Trial, fit_weights, try_shape
from dnlg.data_to_text.training.counts import is_held_out
from dnlg.data_to_text.writer import Writer
from dnlg.utils.hashing import bucket, digest

SHARDS, TRIALS_PER_SHARD = 8, 75  # plenty for a few dozen weights, and each trial is a whole search

_Tuning = tuple[Writer, float]  # the trial model, and the share of the texts that are held out


def load(folder: Path, share: float) -> _Tuning:
    return Writer(store.read(folder)), share


def held_out(texts: list[Parsed], tuning: _Tuning) -> Iterator[tuple[str, Parsed]]:
    """By shard. The texts of one shape stay together, since they are each other's references."""
    writer, share = tuning
    for text in texts:
        if is_held_out(text, share):
            yield str(bucket(SHARDS, _key(_shape(text, writer)))), text


def tried(_shard: str, texts: list[Parsed], tuning: _Tuning) -> Iterator[Trial]:
    writer, _ = tuning
    shapes: dict[str, list[Parsed]] = defaultdict(list)
    for text in sorted(texts, key=digest):
        shapes[_key(_shape(text, writer))].append(text)
    for _, alike in sorted(shapes.items())[:TRIALS_PER_SHARD]:
        if trial := try_shape(_shape(alike[0], writer), alike, writer.proposer):
            yield trial


def fit_ranker(trials: list[Trial], _: None) -> dict[str, float]:
    return fit_weights(trials)


def _shape(text: Parsed, writer: Writer) -> Shape:
    labels, gender = writer.selector.inflected(text.labels)
    said = labels if labels[0].entity else writer.selection.select(labels, ())
    holds = writer.model.lexicon.holding(keys_of(labels, writer.ontology.language))
    return Shape.of(text.act, said, holds + gender)


def _key(shape: Shape) -> str:
    return digest(shape.act, shape.names, *shape.holds, *(u.key for u in shape.labels if u.entity))
