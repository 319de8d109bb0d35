"""The generation step as a function over a Spark DataFrame, for users' own jobs."""

from collections.abc import Iterator
from typing import Unpack

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from dnlg.errors import UsageError
from dnlg_pipelines.embedding.batches import answer_batch
from dnlg_pipelines.embedding.shipping import Location, read_model, shipped
from dnlg_pipelines.embedding.step import StepOptions, check_columns, plan_step


def generate_texts(frame: DataFrame, model: Location, **options: Unpack[StepOptions]) -> DataFrame:
    """One row for each of `frame`'s: the columns of `texts`, then `raw`, `stage`, `code` and `message`.

    A rejected row has a `code` and no `text`. Two frames would make Spark generate everything twice.
    """
    if not isinstance(frame, DataFrame):
        raise UsageError("`generate_texts` takes a Spark DataFrame. Make one with `spark.createDataFrame`.")
    loaded, packed = read_model(model)
    step, names = plan_step(loaded, "spark", options), frame.columns
    check_columns(step, loaded, names)
    schema = pa.unify_schemas([step.texts_schema, step.rejected_schema])
    shared = frame.sparkSession.sparkContext.broadcast(packed)
    held = shipped(step.digest, lambda: shared.value)

    def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from answer_batch(batch.rename_columns(names), step, held, schema).to_batches()

    # Spark would read a dot in a column's name as a path into a struct.
    numbered = frame.toDF(*(f"c{number}" for number in range(len(names))))
    return numbered.mapInArrow(write, from_arrow_schema(schema))
