"""The training stages that fit something: cue words, the reader's classifiers and the ranker's weights.

Each fit is one task, on a sample of bounded size that is drawn by content.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.counting import Teacher
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.labels import Shape, keys_of
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS
from dnlg.data_to_text.ranking.tune import Trial, fit_weights, try_shape
from dnlg.data_to_text.support.cues import Cues
from dnlg.data_to_text.support.judging import judge
from dnlg.data_to_text.support.learn_cues import learn_cues
from dnlg.data_to_text.support.learn_lexicon import learn_lexicon
from dnlg.data_to_text.support.learn_reader import Example, examples_of, fit_classifier
from dnlg.data_to_text.support.lexicon import Lexicon
from dnlg.data_to_text.support.reader import Classifier, Reader
from dnlg.data_to_text.support.unexplained import Explained, explain_corpus
from dnlg.data_to_text.writer import Writer
from dnlg.utils.hashing import bucket, digest, is_sampled
from dnlg_pipelines.dataflow.dataset import Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.training.learn_counts import is_held_out
from dnlg_pipelines.training.learn_values import as_one, sampled

SAMPLE_ROWS = 25_000
WORDING_ROWS, ROWS_PER_FIELD = 4_000, 60  # that show a corpus's wording well enough
EXPLAINED_ROWS = 1_000
TRIAL_SHARDS, TRIALS_PER_SHARD = 8, 75


def learn_support(engine: Engine, parsed: Dataset, ontology: Ontology) -> tuple[Teacher, Explained]:
    sample = sampled(engine, parsed, Parsed, SAMPLE_ROWS)
    whole = as_one(engine, sample)
    [cues] = engine.run(Map("learn cue words", _cues, Cues, Broadcast.of(ontology), heavy=True), whole).read()
    state = Broadcast.of((ontology, cues))
    fit = ByKey("fit the reader", _examples, _classifier, Classifier, state, item=Example, slow=True)
    classifiers = sorted(engine.run(fit, sample).read(), key=lambda classifier: classifier.question)
    reader = Reader({classifier.question: classifier for classifier in classifiers}, cues, ontology.language)
    rows = max(WORDING_ROWS, ROWS_PER_FIELD * len(ontology.fields))
    state = Broadcast.of((ontology, reader, rows / sample.rows))
    stage = Map("learn support", _lexicon, tuple[Lexicon, Explained], state, heavy=True)
    [(lexicon, explained)] = engine.run(stage, whole).read()
    return Teacher(
        ontology, reader, lexicon, min(1.0, (rows if cues.closed else SAMPLE_ROWS) / parsed.rows)
    ), explained


def _cues(parts: list[Part], ontology: Ontology) -> list[Cues]:
    return [learn_cues([text for part in parts for text in part.read()], ontology)]


def _lexicon(parts: list[Part], state: tuple[Ontology, Reader, float]) -> list[tuple[Lexicon, Explained]]:
    ontology, reader, share = state
    corpus = [text for part in parts for text in part.read() if is_sampled(share, text.example)]
    lexicon = learn_lexicon(corpus, ontology, reader)
    judged = [judge(text, ontology, reader, lexicon) for text in corpus[:EXPLAINED_ROWS]]
    return [(lexicon, explain_corpus(judged))]


def _examples(texts: list[Parsed], state: tuple[Ontology, Cues]) -> list[tuple[str, Example]]:
    return [pair for text in texts for pair in examples_of(text, *state)]


def _classifier(question: str, examples: list[Example], state: object) -> list[Classifier]:
    return [fit_classifier(question, examples)]


def tune_weights(
    engine: Engine, judges: Dataset, share: float, model: Path, fingerprint: str
) -> dict[str, float]:
    state = engine.share(Broadcast(_trial_model, (model, share), digest(fingerprint, share)))
    trials = engine.run(
        ByKey("try held-out records", _held_out, _trials, Trial, state, True, item=Parsed), judges
    )
    fitted = engine.run(ByKey("fit the ranker", _together, _weights, dict[str, float], item=Trial), trials)
    return next(fitted.read(), DEFAULT_WEIGHTS)


def _trial_model(folder: Path, share: float) -> tuple[Writer, float]:
    return Writer(store.read(folder)), share


def _shape(text: Parsed, writer: Writer) -> Shape:
    labels, gender = writer.selector.inflected(text.labels)
    said = labels if labels[0].entity else writer.selection.select(labels, ())
    return Shape.of(
        text.act, said, writer.model.lexicon.holding(keys_of(labels, writer.ontology.language)) + gender
    )


def _key(shape: Shape) -> str:
    return digest(shape.act, shape.names, *shape.holds, *(u.key for u in shape.labels if u.entity))


def _held_out(texts: list[Parsed], state: tuple[Writer, float]) -> Iterator[tuple[str, Parsed]]:
    fields, share = state
    for text in texts:
        if is_held_out(text, share):
            yield str(bucket(TRIAL_SHARDS, _key(_shape(text, fields)))), text


def _trials(shard: str, texts: list[Parsed], state: tuple[Writer, float]) -> Iterator[Trial]:
    fields, _ = state
    shapes: dict[str, list[Parsed]] = defaultdict(list)
    for text in sorted(texts, key=digest):
        shapes[_key(_shape(text, fields))].append(text)
    for _, alike in sorted(shapes.items())[:TRIALS_PER_SHARD]:
        if trial := try_shape(_shape(alike[0], fields), alike, fields.proposer):
            yield trial


def _together(trials: list[Trial], state: None) -> list[tuple[str, Trial]]:
    return [("all", trial) for trial in trials]


def _weights(key: str, trials: list[Trial], state: None) -> list[dict[str, float]]:
    return [fit_weights(trials)]
