"""Scores each step of a model's cascade on gold input."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dnlg import storage
from dnlg.deep_generation.batch.forest import batches
from dnlg.deep_generation.cascade.accuracy import count_steps, step_scores
from dnlg.deep_generation.generator import Generator, load_generator
from dnlg.deep_generation.pairs import Pair
from dnlg.errors import UsageError
from dnlg.models.loading import check_digest
from dnlg.models.tree_model import load_tree_model
from dnlg.storage import Place
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.evaluation.matching import sum_counts
from dnlg_pipelines.inputs import reading_trees, tree_pairs
from dnlg_pipelines.results import rejections


def evaluate_steps(
    engine: Engine,
    model: Place,
    references: Sequence[str],
    *,
    deep: Sequence[str] = (),
    format: str | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
) -> dict[str, float | int]:
    """The gold deep trees are `deep`'s, or else derived from `references` as the model's own were."""
    loaded = load_tree_model(model, "--model measures the steps of a deep generator")
    pieces = tree_pairs.plan_trees(references, format, "--references")
    if deep:
        deep_pieces = tree_pairs.plan_trees(deep, format, "--deep")
        gold = tree_pairs.read_aligned(engine, pieces, deep_pieces, None)
        rejections.check_rejected(pieces + deep_pieces, max_rejected, gold, need_rows=True)
        rejections.warn_rejected(pieces + deep_pieces, gold)
    elif loaded.scheme:
        rows = reading_trees.read(engine, pieces)
        gold = tree_pairs.derive(
            engine, rows, tree_pairs.stored_government(engine, model, loaded.digest), loaded.scheme
        )
        rejections.check_rejected(pieces, max_rejected, rows, gold, need_rows=True)
        rejections.warn_rejected(pieces, gold)
    else:
        raise UsageError(
            f"{model} learned from deep trees of your own, so its steps can only be measured on such trees. "
            "Give --deep those that are aligned with the references."
        )
    return measure_steps(engine, gold, model, loaded.digest)


def measure_steps(engine: Engine, gold: Dataset, folder: Place, digest: str) -> dict[str, float | int]:
    generator = engine.share(Broadcast(_load, (folder.absolute(), digest), digest))
    return step_scores(
        sum_counts(engine.run(Map("score steps", _count, dict[str, int], generator, heavy=True), gold))
    )


def _load(model: Place, digest: str) -> Generator:
    with storage.local_copy(model) as folder:
        generator = load_generator(folder)
        check_digest(folder, digest)
    return generator


def _count(rows: list[tree_pairs.TreePairRow], generator: Generator) -> Iterator[dict[str, int]]:
    total: Counter[str] = Counter()
    pairs = (Pair(row.pair.deep, row.pair.sentence.nodes) for row in rows if row.pair.deep)
    for batch in batches(pairs, lambda pair: len(pair.deep)):
        total.update(count_steps(batch, generator.classifiers, generator.lexemes))
    yield dict(total)
