"""The batch commands: from a configuration to the jobs, and from their results to the terminal."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from dnlg.errors import UsageError
from dnlg.formats import names_trees
from dnlg.storage import Place
from dnlg.storage.retries import NO_ROOM
from dnlg.utils.installing import default_cache, make_default_cache
from dnlg_jobs import inputs, summaries
from dnlg_jobs.config import Config
from dnlg_pipelines.dataflow import progress
from dnlg_pipelines.dataflow.engine import DryRunOver, Engine
from dnlg_pipelines.engines import engine_named
from dnlg_pipelines.results.gates import Gates
from dnlg_pipelines.results.publishing import Approve, Manifest, read_manifest

_log = logging.getLogger(__name__)


def cache_of(config: Config) -> Place:
    return config.cache or default_cache()


def make_cache(config: Config) -> Place:
    cache = cache_of(config)
    try:
        (config.cache or make_default_cache()).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        if error.errno in NO_ROOM:  # which is no mistake of usage, and worth retrying
            raise
        raise UsageError(
            f"Cannot keep stage results in {cache}: {error.strerror}. Give --cache another folder."
        ) from None
    return cache


def open_engine(config: Config) -> Engine:
    cache = make_cache(config)
    engine = engine_named(config.engine)(cache, config.workers, config.engine_options, progress.for_stderr())
    engine.dry_run = config.dry_run
    return engine


def train(engine: Engine, config: Config, approve: Approve | None = None) -> str:
    model, config = needed(config.model, "model"), inputs.with_format_for(config.data, config)
    job = _train_on_trees if names_trees(config.data, config.format) else _train_on_records
    return _publishing(
        engine, model, lambda approve: summaries.of_model(model, job(engine, config, model, approve)), approve
    )


def _train_on_records(engine: Engine, config: Config, model: Place, approve: Approve | None) -> Manifest:
    from dnlg.data_to_text.settings import Settings
    from dnlg_pipelines.training.train import train

    if config.deep or config.scheme:
        raise UsageError(
            "--deep and --scheme are for a treebank, and the data holds records. Leave them out."
        )
    return train(
        engine,
        config.data,
        model,
        dev=config.dev,
        options=inputs.for_training(config),
        settings=Settings(
            method=config.method, lang=config.lang, require=config.require, support=config.support
        ),
        parser=config.parser_choice,
        lm=config.lm,
        morphology=config.morphology,
        limit=config.limit,
        max_rejected=config.max_rejected,
        approve=approve,
    )


def _train_on_trees(engine: Engine, config: Config, model: Place, approve: Approve | None) -> Manifest:
    from dnlg_pipelines.inputs.reading_trees import refuse_columns
    from dnlg_pipelines.training.train_trees import train

    refuse_columns(inputs.for_training(config), config.require)
    if config.method != "fragments":
        raise UsageError(f"--method {config.method} is for records, and the data holds trees. Leave it out.")
    if config.lm or config.morphology:
        flag = "--lm" if config.lm else "--morphology"
        raise UsageError(f"{flag} is for records, and the data holds trees. Leave it out.")
    if config.support != "strict":
        raise UsageError(
            f"--support {config.support} is for records, and the data holds trees. Leave it out."
        )
    if config.deep and config.scheme:
        _log.warning("--deep gives the deep trees, so none are derived and --scheme has no effect.")
    scheme = config.scheme or "dsynt"
    return train(
        engine,
        config.data,
        model,
        deep=config.deep,
        dev=config.dev,
        scheme=scheme,
        approve=approve,
        **_tree_keys(config),
    )


def deepen(engine: Engine, config: Config) -> str:
    from dnlg_pipelines.training.deepen import deepen

    out, keys = (
        needed(config.out, "out"),
        {"scheme": config.scheme, "model": config.model, **_tree_keys(config)},
    )
    return summaries.of_deep_trees(out, deepen(engine, config.data, out, **keys))


def _tree_keys(config: Config) -> dict[str, Any]:
    return {"parser": config.parser_choice, **config.model_dump(include={"format", "limit", "max_rejected"})}


def generate(
    engine: Engine, config: Config, approve: Approve | None = None, staging: Place | None = None
) -> str:
    """`staging` is a model that will be published as `config.model` if its texts pass."""
    from dnlg_pipelines.generation.generate import generate

    out, model = needed(config.out, "out"), needed(config.model, "model")

    def check(texts: Place) -> None:
        gates_of(config).check_statuses(read_manifest(texts), out)
        if approve:
            approve(texts)

    def job(approve: Approve | None) -> str:
        manifest = generate(
            engine,
            config.input,
            staging or model,
            out,
            options=inputs.read_options(inputs.with_format_for(config.input, config)),
            choices=config.choices,
            limit=config.limit,
            max_rejected=config.max_rejected,
            previous=config.previous,
            approve=approve,
            model_name=model,
        )
        gates_of(config).check_statuses(manifest, out)  # an output that is up to date was never staged
        return summaries.of_output(out, manifest)

    return _publishing(engine, out, job, check)


def score(engine: Engine, config: Config, output: Place, known: inputs.Known | None = None) -> dict[str, Any]:
    from dnlg_pipelines.evaluation.evaluate import evaluate

    known = known or inputs.known_texts(config)
    config = inputs.with_format_for(config.references, config)
    steps = _evaluate_steps(engine, config) if config.model or config.deep else {}
    scores = evaluate(
        engine,
        output,
        config.references,
        protocol=config.protocol,
        options=inputs.for_references(config),
        max_rejected=config.max_rejected,
        meteor=config.meteor,
        training=known.names,
        training_options=known.options,
    )
    signature = scores.pop("signature")
    return {**scores, **steps, "signature": signature}


def evaluate(engine: Engine, config: Config, known: inputs.Known | None = None) -> None:
    """Print the scores, and then hold them to the gates."""
    out = needed(config.out, "out")
    scores = score(engine, config, out, known)
    print(summaries.of_scores(scores, config.as_json))
    gates_of(config).check_scores(scores, out)


def _evaluate_steps(engine: Engine, config: Config) -> dict[str, float | int]:
    from dnlg_pipelines.evaluation.evaluate_steps import evaluate_steps

    if not config.model:
        raise UsageError("--deep gives the gold trees for a model's steps. Name the model with --model.")
    keys = config.model_dump(include={"deep", "format", "max_rejected"})
    return evaluate_steps(engine, config.model, config.references, **keys)


def prune(config: Config, days: float) -> str:
    from dnlg_pipelines.dataflow.cache import prune

    cache = cache_of(config)
    return summaries.of_pruning(cache, *prune(cache, days, config.dry_run), config.dry_run)


def gates_of(config: Config) -> Gates:
    return Gates(config.max_fallback, config.min_score, config.max_score)


@contextmanager
def dry_running() -> Iterator[None]:
    """A dry run ends at the first result that would change, since all that follows depends on it."""
    try:
        yield
    except DryRunOver as findings:
        print(findings)


def _publishing(
    engine: Engine, folder: Place, job: Callable[[Approve | None], str], approve: Approve | None
) -> str:
    """Run a job that publishes `folder`, or in a dry run say how far the cache would carry it."""
    if not engine.dry_run:
        return job(approve)
    done = len(engine.work)

    def stop(staging: Place) -> None:
        raise DryRunOver

    try:
        job(stop)
    except DryRunOver:
        raise DryRunOver(summaries.of_work(folder, engine.work[done:])) from None
    return f"{folder} is up to date, so nothing would be redone."


def needed(folder: Place | None, key: str) -> Place:
    if folder is None:
        raise UsageError(f"The configuration has no `{key}`. Add a line such as `{key}: runs/{key}`.")
    return folder
