"""The training job around `learn_trees`: read a treebank or raw text, and publish the deep generator."""

import logging
import time
from collections.abc import Sequence
from dataclasses import asdict

from dnlg import storage
from dnlg.deep_generation.training.pairs import Scheme
from dnlg.models import integrity
from dnlg.models.loading import DEEP_GENERATION as KIND
from dnlg.models.loading import FORMAT_VERSIONS
from dnlg.parsers import ParserChoice
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.evaluation.evaluate_steps import measure_steps
from dnlg_pipelines.inputs import reading, reading_trees, tree_pairs
from dnlg_pipelines.results import publishing, rejections
from dnlg_pipelines.training.learn_trees import learn
from dnlg_pipelines.versions import code_version

_log = logging.getLogger(__name__)


def train(
    engine: Engine,
    data: Sequence[str],
    model: Place,
    *,
    deep: Sequence[str] = (),
    dev: Sequence[str] = (),
    scheme: Scheme = "dsynt",
    format: str | None = None,
    parser: ParserChoice,
    limit: int | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
    approve: publishing.Approve | None = None,
) -> publishing.Manifest:
    """Train a model into the folder `model`, unless it already holds this very one. Returns its manifest.

    With `deep`, the deep trees are those files'; otherwise they are derived in `scheme`.
    """
    start, done = time.monotonic(), len(engine.work)
    pieces = tree_pairs.plan_trees(data, format, "`train`")
    deep_pieces = tree_pairs.plan_trees(deep, format, "--deep") if deep else []
    dev_pieces = tree_pairs.plan_trees(dev, None, "--dev") if dev else []
    publishing.check_target(model, KIND, [*reading.paths(pieces + deep_pieces + dev_pieces), engine.cache])
    if deep and dev:
        _log.warning("--dev has no deep trees of your own, so it is not used. See `dnlg evaluate --deep`.")
        dev_pieces = []

    spec = None if deep else reading_trees.choose_text_parser(pieces + dev_pieces, parser)
    settings = {"scheme": None if deep else scheme, "limit": limit, "max_rejected": max_rejected}
    fingerprint = digest(pieces, deep_pieces, dev_pieces, spec, settings, code_version())

    def build(staging: Place) -> publishing.Manifest:
        government = None
        if deep:
            results = [tree_pairs.read_aligned(engine, pieces, deep_pieces, limit)]
        else:
            rows = reading_trees.read(engine, pieces, limit, parser=spec)
            government = tree_pairs.learn_government(engine, rows)
            results = [
                rows,
                tree_pairs.derive(engine, rows, tree_pairs.counted_government(government), scheme),
            ]
        rejections.check_rejected(pieces + deep_pieces, max_rejected, *results, need_rows=True)
        rejections.warn_rejected(pieces + deep_pieces, *results)
        held_out = (
            reading_trees.read(engine, dev_pieces, name="read dev", parser=spec) if dev_pieces else None
        )
        read_at = time.monotonic()

        with storage.filling(staging) as folder:
            statistics = learn(engine, results[-1], government, folder)
            content = digest(integrity.hash_files(folder, folder.iterdir()), settings["scheme"])
            checksums = integrity.checksums(folder)
            if held_out and government:
                gold = tree_pairs.derive(engine, held_out, tree_pairs.counted_government(government), scheme)
                rejections.warn_rejected(dev_pieces, held_out, gold)
                statistics["dev"] = measure_steps(engine, gold, folder, content)
        if "hypernode" not in statistics["classifiers"]:
            _log.warning(
                "The tags of %s are not Universal Dependencies' UPOS, so no deep trees were derived, and "
                "the model takes surface trees only. Give its deep trees with --deep.",
                reading.describe(pieces),
            )
        rejected = rejections.in_input_order(pieces + deep_pieces, *results)
        read, used = results[0].rows + results[0].rejected, results[-1].rows
        return {
            "format_version": FORMAT_VERSIONS[KIND],
            "digest": content,
            "checksums": checksums,
            "parser": spec and spec.described(),
            "settings": settings,
            "inputs": reading.list_inputs(pieces),
            "deep": reading.list_inputs(deep_pieces),
            "dev": {"inputs": reading.list_inputs(dev_pieces)} if dev_pieces else None,
            "counts": {"read": read, "used": used, "rejected": read - used},
            "reasons": rejections.write_rejected(staging / "rejected", rejected),
            "statistics": statistics,
            "work": [asdict(work) for work in engine.work[done:]],
            "timings": {"read": round(read_at - start, 2), "learn": round(time.monotonic() - read_at, 2)},
        }

    return publishing.produce(model, KIND, fingerprint, build, approve)
