"""The generation step inside users' own pipelines, on the real engines."""

import csv
import json
import os
import random
import shutil
import subprocess
import sys
from collections import OrderedDict, namedtuple
from dataclasses import replace
from pathlib import Path

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.window import FixedWindows, TimestampedValue

import dnlg
from dnlg.errors import DataError, UsageError
from dnlg.models.record_model import Columns
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines import GenerateTexts
from dnlg_pipelines.dataflow import stages
from dnlg_pipelines.engines.spark_engine import SparkEngine
from dnlg_pipelines.transforms import in_beam, shipping
from dnlg_pipelines.transforms.batches import answer_all, answer_batch
from dnlg_pipelines.transforms.rows import answer
from dnlg_pipelines.transforms.step import plan_step

MR = "name[Kestrel], category[jacket], colour[red]"
OLD_MODEL = Path(__file__).parents[1] / "fixtures" / "format-1" / "records-model"
REASON = ("raw", "stage", "code", "message")
OPTIONS = {"top": 3, "explain": True, "keep": ["warehouse"], "require": ["WAREHOUSE"], "ignore": "weight"}
FLAGS = ["--top", 3, "--explain", "--keep", "warehouse", "--require", "WAREHOUSE", "--ignore", "weight"]


@pytest.fixture(scope="module")
def products():
    with NEW_PRODUCTS.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def trees(tree_model):
    return (tree_model.parent / "deep" / "deep.conllu").read_text(encoding="utf-8").strip().split("\n\n")


@pytest.fixture(scope="module")
def by_command(cli, model, result, tmp_path_factory):
    out = tmp_path_factory.mktemp("embedding") / "out"
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", out, "--workers", 1, *FLAGS)
    return result(out).texts


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """The process's one context, started as the engine starts it and left running for other tests."""
    sql = pytest.importorskip("pyspark.sql")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        assert SparkEngine(tmp_path_factory.mktemp("cache"), workers=2).context
    return sql.SparkSession.builder.getOrCreate()


@pytest.fixture
def generate_texts(spark):
    from dnlg_pipelines import generate_texts

    return generate_texts


@pytest.fixture
def on_beam(tmp_path):
    """Run a transform, and return its texts and rejected rows, with their times if asked."""

    def on_beam(elements, transform, before=None, times=False):
        paths = [tmp_path / "texts", tmp_path / "rejected"]

        def note(row, path, at=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
            with path.open("a") as file:
                print(json.dumps((row["id"], float(at), float(window.start)) if times else row), file=file)

        with beam.Pipeline(FnApiRunner()) as pipeline:
            given = pipeline | beam.Create(elements)
            for path, rows in zip(paths, (given | before if before else given) | transform, strict=True):
                path.write_text("")
                rows | path.name >> beam.Map(note, path)
        return [[json.loads(line) for line in path.read_text().splitlines()] for path in paths]

    return on_beam


def comparable(rows):
    """The rows by id, without where they came from."""
    hidden = ("source", "row", *REASON)
    ordered = sorted(rows, key=lambda row: row["id"])
    return [[(name, value) for name, value in row.items() if name not in hidden] for row in ordered]


def rows_of(frame):
    return [row.asDict(recursive=True) for row in frame.collect()]


def answers(loaded, elements, **options):
    step, held = plan_step(loaded, "test", options), stages.Broadcast.of(loaded)
    return [answer(element, step, held).columns for element in elements]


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


def test_beam_writes_what_the_command_writes(on_beam, model, products, by_command):
    transform = GenerateTexts(model, **OPTIONS)
    texts, rejected = on_beam(products, transform)
    assert comparable(texts) == comparable(by_command)
    assert list(texts[0]) == list(by_command[0]) == transform.texts_schema.names
    assert not rejected


def test_both_engines_follow_a_wording_file(on_beam, spark, generate_texts, model, products, tmp_path):
    (file := tmp_path / "wording.yaml").write_text("wording:\n  - say: It ships from {warehouse}.")
    wanted = [dnlg.load(model).generate(row, wording=file, max_chars=200).text for row in products]
    assert any("It ships from" in text for text in wanted)
    step, frame = GenerateTexts(model, wording=file, max_chars=200), spark.createDataFrame(products)
    by_spark = generate_texts(frame, model, wording=file, max_chars=200)
    unread = generate_texts(frame, model, wording=file, approved_only=True)
    file.unlink()  # the workers need not see it
    assert sorted(row["text"] for row in on_beam(products, step)[0]) == sorted(wanted)
    assert [row["text"] for row in rows_of(by_spark)] == wanted
    assert {row["code"] for row in rows_of(unread)} == {"not_approved"}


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


def test_spark_carries_the_copy_of_an_old_model(spark, generate_texts, own_home):
    (row,) = generate_texts(spark.createDataFrame([(MR,)], ["mr"]), OLD_MODEL).collect()
    assert (row.text, row.model) == (dnlg.load(OLD_MODEL).generate(MR).text, dnlg.load(OLD_MODEL).digest)


def test_beam_workers_can_read_the_model_themselves(on_beam, model):
    assert on_beam([MR], GenerateTexts(model, ship=False)) == on_beam([MR], GenerateTexts(model))


def test_beam_writes_an_empty_table_for_no_rows(model, tmp_path):
    transform = GenerateTexts(model, keep="shop")
    with beam.Pipeline(FnApiRunner()) as pipeline:
        texts = (pipeline | beam.Create([]) | transform).texts
        texts | beam.io.WriteToParquet(str(tmp_path / "texts"), transform.texts_schema)
    table = pq.read_table(tmp_path)
    assert (table.num_rows, table.schema) == (0, transform.texts_schema)


def test_spark_writes_what_the_command_writes(spark, generate_texts, model, products, by_command):
    frame = generate_texts(
        spark.createDataFrame(pa.Table.from_pylist(products).to_pandas()), model, **OPTIONS
    )
    assert frame.columns == [*by_command[0], *REASON]
    assert comparable(rows_of(frame)) == comparable(by_command)


ON_CONNECT = """
import json, sys
from pyspark.sql import SparkSession
from dnlg_pipelines import generate_texts

model, rows, options = json.load(sys.stdin)
builder = SparkSession.builder.remote("local[1]").config("spark.ui.enabled", "false")
for name in "connect.grpc.binding.address", "driver.bindAddress", "driver.host":
    builder = builder.config(f"spark.{name}", "127.0.0.1")
frame = builder.getOrCreate().createDataFrame([list(row.values()) for row in rows], list(rows[0]))
assert "connect" in type(frame).__module__
print(json.dumps([[row.text for row in generate_texts(frame, model, **options).collect()] for _ in range(2)]))
"""


def test_spark_connect_writes_what_the_command_writes(model, products, by_command, tmp_path):
    """In a process of its own, which starts a real Connect server."""
    pytest.importorskip("pyspark")
    given = json.dumps([str(model), products, OPTIONS])
    env = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    command = [sys.executable, "-c", ON_CONNECT]
    done = subprocess.run(
        command, input=given, capture_output=True, text=True, env=env, cwd=tmp_path, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == [[row["text"] for row in by_command]] * 2


def test_spark_realises_trees_as_the_command_does(spark, generate_texts, tree_model, trees, result):
    given = spark.createDataFrame([(tree, 1) for tree in [*trees, None]], "conll string, batch int")
    *texts, missing = rows_of(generate_texts(given, tree_model, keep="batch"))
    expected = result(tree_model.parent / "out").texts
    assert comparable(texts) == comparable(row | {"batch": "1"} for row in expected)
    assert (missing["code"], missing["batch"]) == ("not_a_tree", "1")


def test_spark_keeps_bad_rows_in_their_places(spark, generate_texts, model):
    given = spark.sql(
        """SELECT * FROM VALUES (1, 'Wren', NULL, 'a'), (2, NULL, NULL, 'b'),
        (3, 'Wren', make_date(12000, 1, 1), 'c'), (4, 'Lark', NULL, 'd') AS t(id, name, made, `shop.no`)"""
    )
    rows = rows_of(generate_texts(given.coalesce(1), model, keep="shop.no", ignore="shop.no"))
    assert [(row["id"], row["shop.no"], row["code"]) for row in rows] == [
        ("1", "a", None),
        ("2", "b", "empty_record"),
        ("3", "c", "bad_value"),
        ("4", "d", None),
    ]
    assert all(bool(row["text"]) != bool(row["message"]) for row in rows)


def test_spark_ids_do_not_depend_on_the_partitions(spark, generate_texts, model):
    given = spark.createDataFrame([(MR, shop) for shop in range(6)], "mr string, shop int")
    one, three = (
        {row.shop: row.id for row in generate_texts(given.repartition(n), model, keep="shop").collect()}
        for n in (1, 3)
    )
    assert one == three
    assert len(set(one.values())) == 6


def test_spark_gives_no_rows_the_same_schema(spark, generate_texts, model):
    empty, full = (generate_texts(spark.createDataFrame(rows, "mr string"), model) for rows in ([], [(MR,)]))
    assert (empty.collect(), empty.schema) == ([], full.schema)


def test_spark_checks_the_columns_before_running(spark, generate_texts, model, tree_model):
    given = spark.createDataFrame([], "name string, flavour string")
    for option in ("keep", "ignore", "require", "id_column"):
        with pytest.raises(UsageError, match="'shop' is not a"):
            generate_texts(given, model, **{option: "shop"})
    with pytest.raises(UsageError, match="no column `conll`"):
        generate_texts(given, tree_model)
    with pytest.raises(UsageError, match="takes a Spark DataFrame"):
        generate_texts([MR], model)


def test_spark_loads_the_model_once_a_worker(spark, generate_texts, model, tmp_path, monkeypatch):
    log, load = tmp_path / "loads", shipping.load_packed

    def counting(fetch):  # a nested function travels to the workers whole
        with log.open("a") as file:
            file.write(".")
        return load(fetch)

    copy = shutil.copytree(model, tmp_path / "model")
    monkeypatch.setattr(
        "dnlg_pipelines.transforms.in_spark.shipped",
        lambda digest, fetch: stages.Broadcast(counting, (fetch,), digest),
    )
    given = spark.range(100, numPartitions=100).selectExpr("id", "'name[Wren]' AS mr")
    frame = generate_texts(given, copy)
    shutil.rmtree(copy)
    assert sorted(int(row.id) for row in frame.collect() if row.text) == list(range(100))
    assert 1 <= len(log.read_text()) <= spark.sparkContext.defaultParallelism


def mixed_rows(products):
    """With values whose reading depends on their row, rows that are rejected, and rows without ids."""
    draw = random.Random(0)
    odd = ["1,299", "1,5", "01/02/2024", "31/01/2024", "5 March 2024", "Yes", "oui", "n/a", "#REF!", "", None]
    rows = []
    for number in range(200):
        row = draw.choice(products) | {"id": draw.choice([str(number), None]), "name": f"Kestrel {number}"}
        rows.append(row | {name: draw.choice(odd) for name in draw.sample(["weight", "colour"], number % 3)})
    return [*rows, dict.fromkeys(rows[0]) | {"warehouse": "Reno"}, *rows[:5]]


def test_a_batch_gives_each_element_its_own_answer(model, products):
    loaded, rows = dnlg.load(model), mixed_rows(products)
    step = plan_step(loaded, "test", {"top": 2, "keep": "warehouse"})
    held, schema = stages.Broadcast.of(loaded), pa.unify_schemas([step.texts_schema, step.rejected_schema])
    elements = [*rows, MR, None, {1: 2}, *[{"name": {"a"}}] * 20, *map(json.dumps, rows[:30])]
    alone = [answer(element, step, held) for element in elements]
    assert answer_all(elements, step, held) == alone
    table = answer_batch(pa.RecordBatch.from_pylist(rows), step, held, schema)
    assert table == pa.Table.from_pylist([found.columns for found in alone[: len(rows)]], schema)


def test_beam_keeps_timestamps_from_batch_to_batch(on_beam, model, products, monkeypatch):
    monkeypatch.setattr(in_beam, "_BATCH", 15)
    elements = [products[0] | {"id": at} for at in range(50, 90)]
    stamp = beam.Map(lambda row: TimestampedValue(row, row["id"])) | beam.WindowInto(FixedWindows(60))
    texts, _ = on_beam(elements, GenerateTexts(model), stamp, times=True)
    assert sorted(texts) == [[str(at), at, at // 60 * 60] for at in range(50, 90)]


def test_local_spark_lets_no_stranger_in(spark):
    settings = spark.sparkContext.getConf()
    assert (settings.get("spark.driver.bindAddress"), settings.get("spark.authenticate")) == (
        "127.0.0.1",
        "true",
    )
