"""`generate_texts`, on real Spark."""

import json
import os
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest
from embedding import MR, OLD_MODEL, OPTIONS, REASON, comparable

import dnlg
from dnlg.errors import UsageError
from dnlg_pipelines import GenerateTexts
from dnlg_pipelines.dataflow import stages
from dnlg_pipelines.engines.spark_engine import SparkEngine
from dnlg_pipelines.transforms import shipping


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


def rows_of(frame):
    return [row.asDict(recursive=True) for row in frame.collect()]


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


def test_spark_carries_the_copy_of_an_old_model(spark, generate_texts, own_home):
    (row,) = generate_texts(spark.createDataFrame([(MR,)], ["mr"]), OLD_MODEL).collect()
    assert (row.text, row.model) == (dnlg.load(OLD_MODEL).generate(MR).text, dnlg.load(OLD_MODEL).digest)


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


def test_local_spark_lets_no_stranger_in(spark):
    settings = spark.sparkContext.getConf()
    assert (settings.get("spark.driver.bindAddress"), settings.get("spark.authenticate")) == (
        "127.0.0.1",
        "true",
    )
