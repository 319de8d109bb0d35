"""The generation step as a function over a Spark DataFrame, for users' own jobs."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack
from uuid import uuid4

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from dnlg.errors import UsageError
from dnlg_pipelines.transforms.batches import answer_batch
from dnlg_pipelines.transforms.shipping import Location, read_model, shipped
from dnlg_pipelines.transforms.step import StepOptions, check_columns, plan_step


def generate_texts(frame: DataFrame, model: Location, **options: Unpack[StepOptions]) -> DataFrame:
    """One row for each of `frame`'s: the columns of `texts`, then `raw`, `stage`, `code` and `message`.

    A rejected row has a `code` and no `text`. Two frames would make Spark generate everything twice.
    """
    if not hasattr(frame, "mapInArrow"):  # before Spark 4, Connect's frames are of another class
        raise UsageError("`generate_texts` takes a Spark DataFrame. Make one with `spark.createDataFrame`.")
    loaded, packed = read_model(model)
    step, names = plan_step(loaded, "spark", options), frame.columns
    check_columns(step, loaded, names)
    schema = pa.unify_schemas([step.texts_schema, step.rejected_schema])
    held = shipped(step.digest, _sent(packed, frame.sparkSession))

    def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from answer_batch(batch.rename_columns(names), step, held, schema).to_batches()

    # Spark would read a dot in a column's name as a path into a struct.
    numbered = frame.toDF(*(f"c{number}" for number in range(len(names))))
    return numbered.mapInArrow(write, from_arrow_schema(schema))


def _sent(packed: bytes, session: SparkSession) -> Callable[[], bytes]:
    """What a worker calls to get these bytes. Spark Connect has artifacts in place of broadcast variables."""
    if not type(session).__module__.startswith("pyspark.sql.connect"):
        shared = session.sparkContext.broadcast(packed)
        return lambda: shared.value
    name = f"dnlg-model-{uuid4().hex}"
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(packed)
        session.addArtifacts(str(Path(folder, name)), file=True)
    return partial(_artifact, name)


def _artifact(name: str) -> bytes:
    from pyspark import SparkFiles  # which a client of Connect alone lacks

    return Path(SparkFiles.get(name)).read_bytes()
