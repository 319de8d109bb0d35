"""`GenerateTexts`, on real Beam."""

import json
import shutil
from collections import OrderedDict, namedtuple

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.window import FixedWindows, TimestampedValue
from embedding import MR, OLD_MODEL, OPTIONS, comparable

import dnlg
from dnlg.errors import UsageError
from dnlg_pipelines import GenerateTexts
from dnlg_pipelines.dataflow import stages
from dnlg_pipelines.transforms import in_beam, shipping


def test_beam_writes_what_the_command_writes(on_beam, model, products, by_command):
    transform = GenerateTexts(model, **OPTIONS)
    texts, rejected = on_beam(products, transform)
    assert comparable(texts) == comparable(by_command)
    assert list(texts[0]) == list(by_command[0]) == transform.texts_schema.names
    assert not rejected


def test_beam_realises_trees_as_the_command_does(on_beam, tree_model, trees, result):
    texts, rejected = on_beam([*trees, "# sent_id = bad\n1\tx"], GenerateTexts(tree_model))
    assert comparable(texts) == comparable(result(tree_model.parent / "out").texts)
    assert [(row["id"], row["stage"]) for row in rejected] == [("bad", "read")]


Product = namedtuple("Product", ["id", "mr"])


def test_beam_reads_every_kind_of_element(on_beam, model):
    def kinds(_):
        return [MR, {"mr": MR}, json.dumps({"mr": MR}), beam.Row(id=1, mr=MR), Product(2, MR)]

    texts, _ = on_beam([None], GenerateTexts(model, keep="mr"), beam.FlatMap(kinds))
    assert [(row["text"], row["mr"]) for row in texts] == [(dnlg.load(model).generate(MR).text, MR)] * 5
    assert {"1", "2"} < {row["id"] for row in texts}


def test_beam_rejects_bad_rows_with_what_identifies_them(on_beam, model):
    elements = [
        {"id": "good", "mr": "name[Wren], category[tent]"},
        {"id": "nested", "name": [["x"]], "shop": "Reno"},
        {"id": "twice", "name": "x", "Name": "y"},
        {"id": "empty"},
        {"id": "banned", "mr": MR, "shop": "Leeds"},
        "{not json",
        None,
    ]
    transform = GenerateTexts(model, keep="shop", ban="Kestrel")
    texts, rejected = on_beam(elements, transform)
    assert [row["id"] for row in texts] == ["good"]
    assert {row["code"]: (row["id"] if len(row["id"]) < 32 else None, row["shop"]) for row in rejected} == {
        "bad_value": ("nested", "Reno"),
        "repeated_field": ("twice", None),
        "empty_record": ("empty", None),
        "banned": ("banned", "Leeds"),
        "bad_json": (None, None),
        "not_a_record": (None, None),
    }
    assert all(row["message"] and list(row) == transform.rejected_schema.names for row in rejected)


def test_beam_checks_the_columns_of_a_schema_before_running(model):
    rows = beam.Pipeline(FnApiRunner()) | beam.Create([1]) | beam.Select(mr=lambda _: MR)
    with pytest.raises(UsageError, match="'shop' is not a column"):
        rows | GenerateTexts(model, keep="shop")


def test_beam_keeps_windows_and_timestamps(on_beam, model):
    elements = [{"id": at, "mr": mr} for at, mr in [(5, MR), (7, MR), (65, MR), (130, "")]]
    stamp = beam.Map(lambda row: TimestampedValue(row, row["id"])) | beam.WindowInto(FixedWindows(60))
    texts, rejected = on_beam(elements, GenerateTexts(model), stamp, times=True)
    assert sorted(texts) == [["5", 5, 0], ["65", 65, 60], ["7", 7, 0]]
    assert rejected == [["130", 130, 120]]


def test_beam_carries_the_model_and_loads_it_once(on_beam, model, tmp_path, monkeypatch):
    monkeypatch.setattr(in_beam, "_CHUNK", 10_000)
    copy = shutil.copytree(model, tmp_path / "model")
    transform = GenerateTexts(copy.as_uri())
    shutil.rmtree(copy)
    loads, load = [], shipping.load_model
    monkeypatch.setattr(stages, "_loaded", OrderedDict())
    monkeypatch.setattr(shipping, "load_model", lambda folder: loads.append(folder) or load(folder))
    for _ in range(2):
        assert len(on_beam([MR] * 3, transform)[0]) == 3
    assert len(loads) == 1


@pytest.mark.parametrize("ship", [True, False])
def test_beam_carries_the_copy_of_an_old_model(on_beam, own_home, tmp_path, monkeypatch, ship):
    transform = GenerateTexts(OLD_MODEL, ship=ship)
    expected = dnlg.load(OLD_MODEL).generate(MR).text
    monkeypatch.setattr(stages, "_loaded", OrderedDict())
    hidden = (own_home / "stages").rename(own_home / "hidden")  # as on another machine
    try:
        (text,), _ = on_beam([MR], transform)
        assert not (own_home / "stages").exists()
    finally:
        shutil.copytree(hidden, own_home / "stages", dirs_exist_ok=True)
        shutil.rmtree(hidden)
    assert text["text"] == expected


def test_beam_workers_can_read_the_model_themselves(on_beam, model):
    assert on_beam([MR], GenerateTexts(model, ship=False)) == on_beam([MR], GenerateTexts(model))


def test_beam_writes_an_empty_table_for_no_rows(model, tmp_path):
    transform = GenerateTexts(model, keep="shop")
    with beam.Pipeline(FnApiRunner()) as pipeline:
        texts = (pipeline | beam.Create([]) | transform).texts
        texts | beam.io.WriteToParquet(str(tmp_path / "texts"), transform.texts_schema)
    table = pq.read_table(tmp_path)
    assert (table.num_rows, table.schema) == (0, transform.texts_schema)


def test_beam_keeps_timestamps_from_batch_to_batch(on_beam, model, products, monkeypatch):
    monkeypatch.setattr(in_beam, "_BATCH", 15)
    elements = [products[0] | {"id": at} for at in range(50, 90)]
    stamp = beam.Map(lambda row: TimestampedValue(row, row["id"])) | beam.WindowInto(FixedWindows(60))
    texts, _ = on_beam(elements, GenerateTexts(model), stamp, times=True)
    assert sorted(texts) == [[str(at), at, at // 60 * 60] for at in range(50, 90)]
