"""The training stages that fit something: cue words, the reader's classifiers and the ranker's weights.

Each fit is one task, on a sample of bounded size that is drawn by content.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Shape
from dnlg.data_to_text.fields_writer import FieldsWriter
from dnlg.data_to_text.fragment_writer import FragmentWriter
from dnlg.data_to_text.generator import BEAM
from dnlg.data_to_text.labelled import Parsed
from dnlg.data_to_text.meaning.cues import Cues
from dnlg.data_to_text.meaning.learn_cues import learn_cues
from dnlg.data_to_text.meaning.learn_reader import Lesson, fit_classifier, lessons
from dnlg.data_to_text.meaning.reader import Classifier, Reader
from dnlg.data_to_text.ranking.rank import DEFAULT_WEIGHTS
from dnlg.data_to_text.ranking.tune import Trial, fit_weights, try_shape
from dnlg.errors import DataError
from dnlg.hashing import bucket, digest, is_sampled
from dnlg_pipelines.dataflow.dataset import Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.training.learn_counts import is_held_out

SAMPLE_ROWS = 25_000
TRIAL_SHARDS, TRIALS_PER_SHARD = 8, 75


def learn_reader(engine: Engine, parsed: Dataset, survey: Survey) -> Reader:
    if not parsed.rows:
        raise DataError("No text has a sentence to learn from. Name the column of texts with --text-column.")
    sample = parsed
    if parsed.rows > SAMPLE_ROWS:
        sample = engine.run(Map("sample", _sample, Parsed, Broadcast.of(SAMPLE_ROWS / parsed.rows)), parsed)
    whole = engine.create("sample", [sample.parts], weight=sample.rows)
    [cues] = engine.run(Map("learn cue words", _cues, Cues, Broadcast.of(survey), heavy=True), whole).read()
    state = Broadcast.of((survey, cues))
    stage = ByKey("fit the reader", _lessons, _classifier, Classifier, state, item=Lesson, slow=True)
    classifiers = sorted(engine.run(stage, sample).read(), key=lambda classifier: classifier.question)
    return Reader({classifier.question: classifier for classifier in classifiers}, cues, survey.language)


def _sample(texts: list[Parsed], share: float) -> list[Parsed]:
    return [text for text in texts if is_sampled(share, text)]


def _cues(parts: list[Part], survey: Survey) -> list[Cues]:
    return [learn_cues([text for part in parts for text in part.read()], survey)]


def _lessons(texts: list[Parsed], state: tuple[Survey, Cues]) -> list[tuple[str, Lesson]]:
    return [lesson for text in texts for lesson in lessons(text, *state)]


def _classifier(question: str, examples: list[Lesson], state: object) -> list[Classifier]:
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


def _trial_model(folder: Path, share: float) -> tuple[FieldsWriter, float]:
    return FieldsWriter(folder), share


def _shape(text: Parsed, fields: FieldsWriter) -> Shape:
    return Shape.of(text.act, fields.selection.select(text.labels, ()))


def _key(shape: Shape) -> str:
    return digest(shape.act, shape.names)


def _held_out(texts: list[Parsed], state: tuple[FieldsWriter, float]) -> Iterator[tuple[str, Parsed]]:
    fields, share = state
    for text in texts:
        if is_held_out(text, share):
            yield str(bucket(TRIAL_SHARDS, _key(_shape(text, fields)))), text


def _trials(shard: str, texts: list[Parsed], state: tuple[FieldsWriter, float]) -> Iterator[Trial]:
    fields, _ = state
    writer = fields.writer(BEAM)
    assert isinstance(writer, FragmentWriter)  # the paper's method has no ranker to tune
    shapes: dict[str, list[Parsed]] = defaultdict(list)
    for text in sorted(texts, key=digest):
        shapes[_key(_shape(text, fields))].append(text)
    for _, alike in sorted(shapes.items())[:TRIALS_PER_SHARD]:
        if trial := try_shape(_shape(alike[0], fields), alike, writer):
            yield trial


def _together(trials: list[Trial], state: None) -> list[tuple[str, Trial]]:
    return [("all", trial) for trial in trials]


def _weights(key: str, trials: list[Trial], state: None) -> list[dict[str, float]]:
    return [fit_weights(trials)]
