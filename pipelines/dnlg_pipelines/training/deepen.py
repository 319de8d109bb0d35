"""The deepening job: a UD treebank in, aligned deep and surface trees out."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from dnlg import storage
from dnlg.deep_generation.training.pairs import Scheme, as_sentences
from dnlg.errors import UsageError
from dnlg.formats.trees import format_conllu
from dnlg.models.tree_model import load_tree_model
from dnlg.parsers import ParserChoice
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset, Map
from dnlg_pipelines.inputs import reading, reading_trees, tree_pairs
from dnlg_pipelines.results import publishing, rejections
from dnlg_pipelines.versions import code_version

KIND = "deep trees"
FORMAT_VERSION = 1
DEEP, SURFACE = "deep.conllu", "surface.conllu"

_Written = tuple[str, str, int, int]  # a deep and a surface tree, and how many words each has


def deepen(
    engine: Engine,
    data: Sequence[str],
    out: Place,
    *,
    scheme: Scheme | None = None,
    model: Place | None = None,
    format: str | None = None,
    parser: ParserChoice,
    limit: int | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
    approve: publishing.Approve | None = None,
) -> publishing.Manifest:
    """With a `model`, the scheme and the governed prepositions are that model's, as a test of it needs."""
    start = time.monotonic()
    loaded = load_tree_model(model, "--model names the deep generator to derive trees for") if model else None
    if loaded and (not loaded.scheme or scheme not in (None, loaded.scheme)):
        learned = f"{loaded.scheme} trees" if loaded.scheme else "deep trees of your own"
        raise UsageError(f"{model} learned from {learned}, and cannot take these. Leave out --model.")
    chosen: Scheme = scheme or (loaded.scheme if loaded else None) or "dsynt"
    pieces = tree_pairs.plan_trees(data, format, "`deepen`")
    publishing.check_target(out, KIND, [*reading.paths(pieces), engine.cache, *filter(None, [model])])
    spec = reading_trees.choose_text_parser(pieces, parser)
    settings = {
        "scheme": chosen,
        "model": loaded and loaded.digest,
        "limit": limit,
        "max_rejected": max_rejected,
    }
    fingerprint = digest(pieces, spec, settings, code_version())

    def build(staging: Place) -> publishing.Manifest:
        rows = reading_trees.read(engine, pieces, limit, parser=spec)
        if model and loaded:
            government = tree_pairs.stored_government(engine, model, loaded.digest)
        else:
            government = tree_pairs.counted_government(tree_pairs.learn_government(engine, rows))
        derived = tree_pairs.derive(engine, rows, government, chosen, only_universal=True)
        rejections.check_rejected(pieces, max_rejected, rows, derived, need_rows=True)
        rejections.warn_rejected(pieces, rows, derived)
        with storage.filling(staging) as folder:
            nodes = _write(folder, engine.run(Map("write trees", _format, _Written), derived))
        rejected = rows.rejected + derived.rejected
        return {
            "format_version": FORMAT_VERSION,
            "inputs": reading.list_inputs(pieces),
            "settings": settings,
            "counts": {"read": derived.rows + rejected, "written": derived.rows, "rejected": rejected},
            "nodes": nodes,
            "reasons": rejections.write_rejected(
                staging / "rejected", rejections.in_input_order(pieces, rows, derived)
            ),
            "timings": {"deepen": round(time.monotonic() - start, 2)},
        }

    return publishing.produce(out, KIND, fingerprint, build, approve)


def _format(rows: list[tree_pairs.TreePairRow], _: None) -> Iterator[_Written]:
    for row in rows:
        deep, surface = as_sentences(row.pair)
        yield format_conllu(deep), format_conllu(surface), len(deep.nodes), len(surface.nodes)


def _write(folder: Path, written: Dataset) -> dict[str, int]:
    nodes: Counter[str] = Counter()
    with (folder / DEEP).open("wb") as deep_file, (folder / SURFACE).open("wb") as surface_file:
        for deep, surface, deep_size, surface_size in written.read():
            deep_file.write(f"{deep}\n".encode())
            surface_file.write(f"{surface}\n".encode())
            nodes.update(deep=deep_size, surface=surface_size)
    return dict(nodes)
