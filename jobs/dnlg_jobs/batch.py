"""The batch commands: from a configuration to the jobs, and from their results to the terminal."""

import logging
from pathlib import Path

from dnlg.errors import UsageError
from dnlg.formats import ReadOptions, find_files
from dnlg.parsers.store import home
from dnlg_jobs import summaries
from dnlg_jobs.config import Config
from dnlg_pipelines import progress, publishing
from dnlg_pipelines.stages import Engine

_log = logging.getLogger(__name__)


def open_engine(config: Config) -> Engine:
    if config.engine == "spark":
        raise UsageError("This version has no Spark engine. Leave out --engine, which runs the job on Beam.")
    cache = config.cache or home() / "stages"
    try:
        cache.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"Cannot keep stage results in {cache}: {error.strerror}. Give --cache another folder."
        ) from None

    from dnlg_pipelines.beam_engine import BeamEngine

    return BeamEngine(cache, config.workers, config.beam_options, progress.for_stderr())


def train(engine: Engine, config: Config) -> str:
    from dnlg.data_to_text.settings import Settings
    from dnlg_pipelines.train import train

    model = _needed(config.model, "model")
    manifest = train(
        engine,
        config.data,
        model,
        dev=config.dev,
        options=_read_options(config),
        settings=Settings(method=config.method, lang=config.lang, require=config.require),
        parser=config.parser,
        parser_model=config.parser_model,
        limit=config.limit,
        max_rejected=config.max_rejected,
    )
    return summaries.of_model(model, manifest)


def generate(engine: Engine, config: Config) -> str:
    from dnlg_pipelines.generate import Choices, generate

    out = _needed(config.out, "out")
    manifest = generate(
        engine,
        config.input,
        _needed(config.model, "model"),
        out,
        options=_read_options(config),
        choices=Choices(config.top, config.beam, config.require, config.explain),
        limit=config.limit,
        max_rejected=config.max_rejected,
    )
    return summaries.of_output(out, manifest)


def evaluate(engine: Engine, config: Config) -> str:
    from dnlg_pipelines.evaluate import evaluate

    scores = evaluate(
        engine,
        _needed(config.out, "out"),
        config.references,
        protocol=config.protocol,
        options=_read_options(config),
        max_rejected=config.max_rejected,
    )
    return summaries.of_scores(scores, config.as_json)


def run(config: Config) -> None:
    """Do the steps that the configuration has inputs for. Each skips its work if its result is up to date."""
    config = config.model_copy(update={"input": config.input or config.references})
    _check_later_steps(config)
    engine = open_engine(config)
    report = _log.info if config.as_json else print  # with --json, stdout holds only the scores
    if config.data:
        report(train(engine, config.model_copy(update={"limit": None} if config.input else {})))
        # The model remembers these, and unlike flags it does not insist that other files have the columns.
        config = config.model_copy(
            update={"ignore": (), "require": (), "text_column": None, "id_column": None}
        )
    if config.input:
        report(generate(engine, config))
    if config.references:
        print(evaluate(engine, config))


def _check_later_steps(config: Config) -> None:
    """Find the mistakes that would otherwise show only after training."""
    if not config.data and not config.input:
        raise UsageError("There is nothing to do. Set `data` to train, `input` to generate, or both.")
    model = _needed(config.model, "model")
    if config.input:
        out = _needed(config.out, "out")
        files = [
            path
            for names in (config.data, config.dev, config.input, config.references)
            if names
            for path in find_files(names)
        ]
        publishing.check_target(out, "texts", [*files, model])
        if out.resolve().is_relative_to(model.resolve()):
            raise UsageError(f"{out} is inside {model}, which dnlg replaces as a whole. Put it elsewhere.")
    if config.references and config.protocol:
        from dnlg.metrics import open_protocol

        open_protocol(config.protocol, find_files(config.references)[0])


def _needed(folder: Path | None, key: str) -> Path:
    if folder is None:
        raise UsageError(f"The configuration has no `{key}`. Add a line such as `{key}: runs/{key}`.")
    return folder


def _read_options(config: Config) -> ReadOptions:
    return ReadOptions(config.format, config.text_column, config.id_column, config.ignore, config.keep)
