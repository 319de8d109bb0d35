"""The training job around `learn`: read the corpus, and publish the model that comes of it."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import chain, islice
from typing import Any

from dnlg import storage
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.training import model as files
from dnlg.data_to_text.training import texts
from dnlg.errors import DataError, DnlgError, UsageError
from dnlg.formats import Piece, ReadOptions, holds_trees, plan_pieces
from dnlg.formats.cells.column_types import describe_types, learned_types, pooled_types
from dnlg.languages import language
from dnlg.lm import user
from dnlg.models import integrity
from dnlg.models.loading import DATA_TO_TEXT, FORMAT_VERSIONS, check_digest, load_model
from dnlg.models.record_model import RecordModel
from dnlg.parsers import ParserChoice, ParserSpec, choose_parser
from dnlg.records import NO_TEXT, Record, Row
from dnlg.storage import Place
from dnlg.utils.hashing import digest, is_sampled
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Dataset
from dnlg_pipelines.inputs import reading
from dnlg_pipelines.results import publishing, rejections
from dnlg_pipelines.training import former_bans
from dnlg_pipelines.training.learn import blank_ontology, learn, pairs_of
from dnlg_pipelines.training.stages import each
from dnlg_pipelines.versions import code_version

KIND = DATA_TO_TEXT


def train(
    engine: Engine,
    data: Sequence[str],
    model: Place,
    *,
    dev: Sequence[str] = (),
    options: ReadOptions | None = None,
    settings: Settings | None = None,
    parser: ParserChoice,
    lm: Place | None = None,
    morphology: Place | None = None,
    limit: int | None = None,
    max_rejected: float = rejections.MAX_REJECTED,
    approve: publishing.Approve | None = None,
) -> publishing.Manifest:
    """Train a model into the folder `model`, unless it already holds this very one. Returns its manifest."""
    start, done = time.monotonic(), len(engine.work)
    settings = settings or Settings()
    options = replace(options or ReadOptions(), keep=(), texts=True)
    pieces = plan_pieces(data, replace(options, needs_texts=False), reading.scanning(engine))
    if not all(piece.text_column for piece in pieces) and any(piece.text_column for piece in pieces):
        plan_pieces(data, options)  # which names the file that lacks its texts
    dev_pieces = plan_pieces(dev, replace(options, ignore=(), types=pooled_types(pieces))) if dev else []
    if holds_trees(pieces + dev_pieces):
        raise UsageError(f"{reading.describe(pieces)} holds trees, which `train_trees.train` learns from.")
    dev_pieces = reading.with_known_columns(dev_pieces, options.id_column, options.ignore)
    settings = replace(settings, require=reading.resolve_required(pieces, settings.require))
    publishing.check_target(
        model, KIND, [*reading.paths(pieces + dev_pieces), engine.cache, *filter(None, [lm, morphology])]
    )
    if lm and settings.method == "paper":
        raise UsageError("--lm is a feature of the reranker, and --method paper has none. Leave one out.")
    lm_checksum = lm and user.checksum(lm)
    inflector = (morphology, _checked_morphology(morphology, settings)) if morphology else None

    has_texts = _has_texts(pieces, limit)
    if not has_texts and (dev or lm or morphology or settings.method == "paper"):
        raise DataError(
            f"{reading.describe(pieces)} has no text to learn from, and --dev, --lm, --morphology and "
            "--method paper need some. Write texts for some rows, or name their column with --text-column."
        )
    spec = choose_parser(parser.name, parser.lang, parser.model) if has_texts else None
    fingerprint = digest(
        pieces,
        dev_pieces,
        spec,
        settings,
        lm_checksum,
        inflector and inflector[1],
        limit,
        max_rejected,
        code_version(),
    )

    def build(staging: Place) -> publishing.Manifest:
        wanted = pieces if has_texts else [replace(piece, texts=False) for piece in pieces]
        corpus, counts = _read_examples(engine, "read", wanted, limit, max_rejected)
        sample = [] if has_texts else _sample(engine, corpus)
        records = sample or (row.record for row in corpus.read())
        held_out, dev_counts = (
            _read_examples(engine, "read dev", dev_pieces, None, max_rejected) if dev else (None, None)
        )
        read_at = time.monotonic()
        columns = {
            "text": reading.commonest([piece.text_column for piece in pieces]),
            "id": reading.commonest([piece.id_column for piece in pieces]),
            "ignore": sorted(set(options.ignore)),
            "types": describe_types(learned_types(records, pieces)),
        }
        if lm and not pairs_of(engine, corpus, "fields", blank_ontology(engine, corpus, settings)):
            raise UsageError(
                "--lm ranks the texts of rows, dialogue acts and triples, and the data has none. "
                "Leave it out."
            )
        own_lm = (lm, lm_checksum) if lm and lm_checksum else None
        learned = learn_into(
            staging,
            engine,
            corpus,
            held_out,
            spec,
            settings,
            columns,
            replaced=model,
            lm=own_lm,
            morphology=inflector,
            sample=sample,
        )
        rejected = chain(corpus.read_rejected(), held_out.read_rejected() if held_out else ())
        return {
            **learned,
            "settings": {**asdict(settings), "limit": limit, "max_rejected": max_rejected},
            "inputs": reading.list_inputs(pieces),
            "dev": held_out and {"inputs": reading.list_inputs(dev_pieces), "counts": dev_counts},
            "counts": counts,
            "reasons": rejections.write_rejected(staging / "rejected", rejected),
            "work": [asdict(work) for work in engine.work[done:]],
            "timings": {"read": round(read_at - start, 2), "learn": round(time.monotonic() - read_at, 2)},
        }

    return publishing.produce(model, KIND, fingerprint, build, approve)


def learn_into(
    staging: Place,
    engine: Engine,
    corpus: Dataset,
    dev: Dataset | None,
    spec: ParserSpec | None,
    settings: Settings,
    columns: dict[str, Any],
    *,
    replaced: Place,
    lm: tuple[Place, str] | None = None,
    morphology: tuple[Place, str] | None = None,
    sample: Sequence[Record] = (),
) -> publishing.Manifest:
    """Write a model's files, from rows that have been read. Returns what its manifest says of them.

    `replaced` is where the model that this one follows may be, and `lm` and `morphology` come with their
    checksums. Rows with no texts have no parser, and only a `sample` of them is learned from.
    """
    with storage.filling(staging) as folder:
        if lm and user.adopt(lm[0], folder) != lm[1]:
            raise DnlgError(f"{lm[0]} changed while it was being read. Run the command again.")
        if morphology:
            with storage.local_copy(morphology[0]) as deep:
                files.write_morphology(folder, deep)
            check_digest(*morphology)
        former_bans.inherit(replaced, folder)
        if spec:
            statistics = learn(engine, corpus, dev, spec, settings, folder)
        else:
            statistics = files.write_untaught(folder, sample, texts.blank_ontology(settings))
        learned = integrity.hash_files(folder, (folder / name for name in storage.listing(folder)))
        # After the digest, which must not depend on the rows' order or ids.
        files.write_training_rows(folder, corpus.read() if spec else ())
        return {
            "format_version": FORMAT_VERSIONS[KIND],
            "digest": digest(learned, columns),
            "checksums": integrity.checksums(folder),
            "parser": spec and spec.described(),
            "lm": lm and {"path": str(lm[0]), "sha256": lm[1]},
            "morphology": morphology and {"path": str(morphology[0]), "digest": morphology[1]},
            "columns": columns,
            "statistics": statistics,
        }


def _checked_morphology(folder: Place, settings: Settings) -> str:
    """Its digest."""
    if not language(settings.lang).inflects or settings.method == "paper":
        raise UsageError(
            "--morphology is for a --lang other than English, and not for --method paper. Leave it out."
        )
    if isinstance(model := load_model(folder), RecordModel):
        raise UsageError(
            f"--morphology takes a deep generator, and {folder} learned from records. "
            "Make one with `dnlg train TREEBANK --model DIR`."
        )
    return model.digest


def _has_texts(pieces: Sequence[Piece], limit: int | None) -> bool:
    """Most corpora show it in their first row."""
    rows = islice(reading.stream([piece for piece in pieces if piece.text_column]), limit)
    codes = Counter[str]()
    for row in rows:
        if isinstance(row, Row):
            return True
        codes[row.code] += 1
    return 2 * codes[NO_TEXT] < codes.total()  # then its rows are refused for something else


def _sample(engine: Engine, rows: Dataset) -> list[Record]:
    """By content, so that the order of the rows changes nothing."""
    return sorted(each(engine, "sample", _sampled, rows, files.UNTAUGHT_ROWS / rows.rows).read())


def _sampled(rows: list[Row], share: float) -> Iterator[Record]:
    return (row.record for row in rows if is_sampled(share, row.record, row.own_id))


def _read_examples(
    engine: Engine, name: str, pieces: list[Piece], limit: int | None, most: float
) -> tuple[Dataset, dict[str, int]]:
    """The rows that have a text, and the counts. Most tables also have rows that still need one."""
    read = reading.read(engine, pieces, limit, name)
    rows = rejections.without(read, NO_TEXT)
    without_text = read.rejected - rows.rejected
    if not rows.rows and not rows.rejected:
        column = reading.commonest([piece.text_column for piece in pieces])
        raise DataError(
            f"{reading.describe(pieces)} has no text to learn from: {column!r} is empty in all "
            f"{without_text:,} rows read. Write texts for some, or name their column with --text-column."
        )
    rejections.check_rejected(pieces, most, rows, need_rows=True)
    rejections.warn_rejected(pieces, rows)
    counts = {"read": read.rows + read.rejected, "used": rows.rows, "rejected": rows.rejected}
    return rows, counts | ({"without_text": without_text} if without_text else {})
