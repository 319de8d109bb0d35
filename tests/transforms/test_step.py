"""The generation step that users' Beam and Spark pipelines share."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pyarrow as pa
import pytest
from embedding import MR, answers, mixed_rows

import dnlg
from dnlg.errors import DataError, UsageError
from dnlg.models.record_model import Columns
from dnlg_pipelines import GenerateTexts
from dnlg_pipelines.dataflow import stages
from dnlg_pipelines.transforms.batches import answer_all, answer_batch
from dnlg_pipelines.transforms.rows import answer
from dnlg_pipelines.transforms.step import plan_step


@pytest.mark.parametrize(
    ("name", "absent"),
    [
        ("dataflow", {"apache_beam", "pyspark"}),
        ("GenerateTexts", {"pyspark"}),
        ("generate_texts", {"apache_beam"}),
    ],
)
def test_each_name_imports_only_its_own_engine(name, absent):
    if name == "generate_texts":
        pytest.importorskip("pyspark")
    code = f"import sys; from dnlg_pipelines import {name}; assert not {absent} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_wrong_model_is_refused_at_once_by_its_own_name(model, tmp_path):
    with pytest.raises(UsageError, match="There is no model at"):
        GenerateTexts(tmp_path / "missing")
    with pytest.raises(UsageError, match="not a finished dnlg model"):
        GenerateTexts(tmp_path)
    broken = shutil.copytree(model, tmp_path / "broken")
    for file in broken.rglob("*.parquet"):
        file.write_bytes(b"")
    with pytest.raises(DataError, match="broken is damaged"):
        GenerateTexts(broken)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "whole numbers"),
        ({"tpo": 2}, "no option `tpo`"),
        ({"baseline": True}, "does not apply"),
        ({"keep": "Text"}, "has a column of that name"),
        ({"keep": "code"}, "has a column of that name"),
    ],
)
def test_wrong_options_are_refused_at_once(model, options, message):
    with pytest.raises(UsageError, match=message):
        GenerateTexts(model, **options)


def test_the_columns_that_the_model_remembers_apply(model, products):
    loaded = replace(dnlg.load(model), columns=Columns("blurb", "sku", ("colour",)))
    plain = {name: value for name, value in products[0].items() if name not in ("id", "colour")}
    full = plain | {"SKU": 7, "Blurb": "An old text.", "colour": "blue"}
    with_them, without = answers(loaded, [full, plain])
    assert with_them == without | {"id": "7"}


def test_a_row_with_no_id_is_named_by_all_of_its_content(model):
    row = {"mr": MR, "shop": 1}
    elements = [row, dict(reversed(row.items())), row | {"shop": 2}, MR, 3, 4, "\ud800", "\ud801"]
    first, again, *others = (found["id"] for found in answers(dnlg.load(model), elements))
    assert first == again
    assert len({first, *others}) == len(elements) - 1


def test_values_that_no_file_could_hold_reject_only_their_rows(model):
    loop = []
    loop.append(loop)
    values = [{(1, 2): 3}, 10**5000, loop, object(), {"a", "b"}, "\ud800"]
    elements = [{"id": id, "mr": MR, "shop": value} for id, value in enumerate(values)]
    found = answers(dnlg.load(model), elements, keep="shop")
    assert [row["id"] for row in found if row["code"]] == list("012345")
    pa.Table.from_pylist(found).validate(full=True)


def test_a_batch_gives_each_element_its_own_answer(model, products):
    loaded, rows = dnlg.load(model), mixed_rows(products)
    step = plan_step(loaded, "test", {"top": 2, "keep": "warehouse"})
    held, schema = stages.Broadcast.of(loaded), pa.unify_schemas([step.texts_schema, step.rejected_schema])
    elements = [*rows, MR, None, {1: 2}, *[{"name": {"a"}}] * 20, *map(json.dumps, rows[:30])]
    alone = [answer(element, step, held) for element in elements]
    assert answer_all(elements, step, held) == alone
    table = answer_batch(pa.RecordBatch.from_pylist(rows), step, held, schema)
    assert table == pa.Table.from_pylist([found.columns for found in alone[: len(rows)]], schema)
