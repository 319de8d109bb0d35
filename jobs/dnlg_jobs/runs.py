"""`dnlg run`: train, generate, evaluate and report, and publish nothing that fails a gate."""

import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from dnlg.errors import UsageError
from dnlg.formats import ReadOptions, find_files, plan_pieces
from dnlg.storage import Place
from dnlg_jobs import batch, databases, inputs, summaries
from dnlg_jobs.batch import needed
from dnlg_jobs.config import INPUT_KEYS, Config
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.generation.previous import check_limit
from dnlg_pipelines.results import publishing

_log = logging.getLogger(__name__)


def run(config: Config) -> None:
    """Do the steps that the configuration has inputs for. Each skips its work if its result is up to date."""
    config = completed(config)
    check(config)
    engine = batch.open_engine(config)
    # With --json, stdout holds only the scores.
    tell: Callable[[str], None] = _log.info if config.as_json else print
    later, known = config, inputs.known_texts(config) if config.references else None
    if config.data:
        # The model remembers these, and unlike flags it does not insist that other files have the columns.
        later = config.model_copy(
            update={"ignore": (), "require": (), "text_column": None, "id_column": None}
        )
        training = config.model_copy(update={"limit": None} if config.input else {})
        gated = config.input and (config.max_fallback is not None or config.min_score or config.max_score)
        # Under gates, a new model stays a staging folder until its texts have passed them.
        approve = partial(_generate, engine, later, known) if gated else None
        tell(batch.train(engine, training, approve))
    if config.input:
        tell(_generate(engine, later, known))
    if config.input and not config.dry_run:
        scores = _evaluate(engine, later, known) if config.references else None
        report(needed(config.out, "out"), scores, tell)
        if config.export:
            out = needed(config.out, "out")
            tell(databases.export(out, config.export, config.table, config.export_column))


def report(out: Place, scores: dict[str, Any] | None, tell: Callable[[str], None] = print) -> None:
    from dnlg_jobs import reporting

    if page := reporting.refresh(out, scores):
        tell(f"The report is {page}")


def _evaluate(engine: Engine, config: Config, known: inputs.Known | None) -> dict[str, Any]:
    out = needed(config.out, "out")
    scores = batch.score(engine, _for_scoring(config, needed(config.model, "model")), out, known)
    print(summaries.of_scores(scores, config.as_json))
    batch.gates_of(config).check_scores(scores, out)
    return scores


def completed(config: Config) -> Config:
    """With the keys that follow from others."""
    keys = {"input": config.input or config.references}
    if not config.data and not config.reference_texts:  # then `texts` can only mean those of the references
        keys["reference_texts"] = config.texts if config.references else ()
    return config.model_copy(update=keys)


def _generate(
    engine: Engine, config: Config, known: inputs.Known | None, staging: Place | None = None
) -> str:
    out = needed(config.out, "out")

    def check_scores(texts: Place) -> None:
        scoring = _for_scoring(config, staging or needed(config.model, "model"))
        batch.gates_of(config).check_scores(batch.score(engine, scoring, texts, known), out)
        if config.previous:  # kept texts say nothing of the model that writes the new ones
            with tempfile.TemporaryDirectory(prefix="dnlg-") as folder:
                afresh = {"input": config.references, "out": Path(folder, "out"), "keep": ()}
                afresh |= dict.fromkeys(("previous", "limit", "max_fallback")) | {"only_missing": False}
                batch.generate(engine, config.model_copy(update=afresh), staging=staging)
                scores = batch.score(engine, scoring, Path(folder, "out"), known)
                batch.gates_of(config).check_scores(scores, out)

    return batch.generate(
        engine, config, check_scores if config.min_score or config.max_score else None, staging
    )


def _for_scoring(config: Config, model: Place) -> Config:
    """`deep` belongs to the training data, so steps are measured only where deep trees can be derived."""
    derives = publishing.read_manifest(model)["settings"].get("scheme")
    return config.model_copy(update={"deep": (), "model": model if derives else None})


def check(config: Config) -> None:
    """Find the mistakes that would otherwise show only after training."""
    if not config.data and not config.input:
        raise UsageError("There is nothing to do. Set `data` to train, `input` to generate, or both.")
    if (config.min_score or config.max_score) and not config.references:
        raise UsageError("min_score and max_score need something to score against. Set `references`.")
    databases.check_export(config)
    model = needed(config.model, "model")
    if config.input:
        out = needed(config.out, "out")
        named = [getattr(config, key) for key in INPUT_KEYS]
        files = [path for names in named if names for path in find_files(names)]
        publishing.check_target(out, "texts", [*files, model])
        check_limit(out, config.previous, config.limit)
        if model.resolve() in out.resolve().parents:
            raise UsageError(f"{out} is inside {model}, which dnlg replaces as a whole. Put it elsewhere.")
        config.choices.check_approval()
    config = inputs.with_format_for(config.references, config)
    inputs.check_reference_texts(config)
    if config.references and config.meteor:
        from dnlg.metrics import meteor_jar

        meteor_jar.jar_digest()  # raises if METEOR is not installed
    if config.references and config.protocol:
        from dnlg_pipelines.evaluation.evaluate import choose_protocol

        options = ReadOptions(config.format, sheets=config.sheet)
        choose_protocol(config.protocol, plan_pieces(config.references, options))
