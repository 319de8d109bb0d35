import csv
import json
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pyarrow.parquet as pq
import pytest

import dnlg
from dnlg.formats import ReadOptions, plan_pieces, read_piece
from dnlg.records import Row
from dnlg.storage import scrub
from dnlg_jobs.config import from_keys
from dnlg_pipelines.databases.addresses import address_of


@pytest.fixture
def read(tmp_path):
    """Each row's id and facts, or its reason."""

    def read(name, **keys):
        config = from_keys({"input": str(name), "cache": str(tmp_path / "cache"), **keys})
        pieces = plan_pieces(config.input, ReadOptions(ignore=config.ignore))
        return [
            (
                row.id,
                [(fact.field, fact.value) for fact in row.record.facts] if isinstance(row, Row) else row.code,
            )
            for piece in pieces
            for row in read_piece(piece)
        ]

    return read


def stored(*folders):
    """All that the files hold, unpacked."""
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    tables = [str(pq.read_table(path).to_pydict()) for path in paths if path.suffix == ".parquet"]
    return " ".join([*tables, *(path.read_bytes().decode("latin-1") for path in paths)])


def test_a_table_gives_the_texts_of_its_file_and_every_command_works_on_them(
    cli, database, model, samples, result, caplog, tmp_path
):
    database.load("products", "new_products.csv")
    out, again, source = tmp_path / "out", tmp_path / "file", f"{database.name}#products"
    cli("generate", samples / "new_products.csv", "--model", model, "--out", again)
    generate = ["generate", database.url, "--table", "products", "--model", model, "--out", out]
    cli(*generate)
    texts = result(out).texts
    assert [(t["id"], t["text"]) for t in texts] == [(t["id"], t["text"]) for t in result(again).texts]
    assert {t["source"] for t in texts} == {result(out).manifest["inputs"][0]["source"]} == {source}
    cli(*generate)
    assert f"{out} is up to date" in caplog.text
    assert "20 unchanged" in cli("diff", again, out).out
    assert "all 20 rows" in cli("check", database.url, "--model", model).out
    cli("examples", database.url, "--table", "products", "--rows", 3, "--out", tmp_path / "picked.csv")
    assert len((tmp_path / "picked.csv").read_text().splitlines()) == 4
    assert "20 of 20" in cli("wording", database.url, "--model", model, "--out", tmp_path / "w.yaml").out

    cli("export", out, database.url, "--table", "products")  # which changes the input
    database.run("CREATE TABLE written AS SELECT * FROM products")
    scores = cli("evaluate", out, "--references", database.url, "--table", "written", "--json").out
    assert json.loads(scores)["bleu"] == pytest.approx(100)
    cli("report", out)
    assert "Leeds" in (out / "report.html").read_text()  # which only the input has

    database.run("UPDATE products SET colour = 'green' WHERE id = 'P2001'")
    cli("generate", f"{database.url}#products", "--model", model, "--out", out, "--previous", out)
    assert "19 unchanged, 1 changed" in cli("diff", again, out).out


def test_values_read_as_from_a_csv_file(database, read, tmp_path):
    code = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    columns = "id, price, stock, ratio, new, day, at, code, size, spec, note"
    rows = [
        [
            7,
            "12.50",
            3,
            "0.25",
            "true",
            "2024-03-01",
            "2024-03-01 10:30:00",
            code,
        ],
        [8, "149.00", None, "1.5", "false", None, "2024-03-02 00:00:00", None],
    ]
    rows = [[*rows[0], "small", '{"w": 1}', "007"], [*rows[1], "large", None, " "]]
    kinds = [
        "INTEGER",
        "NUMERIC(8,2)",
        "BIGINT",
        "REAL",
        "BOOLEAN",
        "DATE",
        "TIMESTAMP",
        "UUID",
        "sizes",
        "JSON",
        "TEXT",
    ]
    if database.kind == "sqlite":  # which keeps no zeros in a number
        kinds[1] = "TEXT"
    else:
        database.run("CREATE TYPE sizes AS ENUM ('small', 'large')")
    values = (", ".join("NULL" if cell is None else f"'{cell}'" for cell in row) for row in rows)
    declared = (f'"{name}" {kind}' for name, kind in zip(columns.split(", "), kinds, strict=True))
    database.run(
        f"CREATE TABLE things ({', '.join(declared)})", f"INSERT INTO things VALUES ({'), ('.join(values)})"
    )
    with (tmp_path / "things.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns.split(", "), *rows])
    found = read(database.url)
    assert found == read(tmp_path / "things.csv")
    assert {("price", "149.00"), ("new", "no"), ("at", "2024-03-02")} <= set(found[1][1])


def test_three_decimals_leave_no_doubt(database, read):
    database.run("CREATE TABLE t (id INT, kg NUMERIC(8,3))", "INSERT INTO t VALUES (1, 1.234), (2, NULL)")
    assert read(database.url) == [("1", [("kg", "1.234")]), ("2", "empty_record")]


def test_an_array_gives_several_values(database, read):
    if database.kind == "sqlite":
        pytest.skip("SQLite has no arrays")
    database.run(
        "CREATE TYPE sizes AS ENUM ('s', 'm')",
        "CREATE TABLE t (id INT, tags TEXT[], fits sizes[], prices NUMERIC(4,2)[])",
        "INSERT INTO t VALUES (1, ARRAY['a, b', NULL, 'c'], ARRAY['m']::sizes[], ARRAY[1.5])",
    )
    assert read(database.url) == [("1", [("tags", "a, b"), ("tags", "c"), ("fits", "m"), ("prices", "1.50")])]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_column_of_mixed_types(database, read):
    database.run(
        "CREATE TABLE t (id, size, late, kg)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9000) "
        "INSERT INTO t SELECT i, i, NULL, 1.125 FROM n",
        "INSERT INTO t VALUES ('x', 'XL', 2.5, ''), ('y', CAST(x'ff' AS TEXT), 1, 2), ('z', x'00ff', 1, 2)",
    )
    found = read(database.url)
    assert found[0] == ("1", [("size", "1"), ("kg", "1.125")])
    assert found[-3:-1] == [("x", [("size", "XL"), ("late", "2.5")]), ("y", "bad_encoding")]
    assert found[-1][1][0] == ("size", "\\x00ff")


def test_a_table_or_a_query_is_chosen(cli, database, read, model, tmp_path):
    database.run(
        'CREATE TABLE "Odd ""one"".x" (id INT, "It\'s ""so""" TEXT)',
        'INSERT INTO "Odd ""one"".x" VALUES (1, \'a\')',
        "CREATE VIEW plain AS SELECT 2 AS id, 'b' AS name",
    )
    odd, plain = [("1", [('It\'s "so"', "a")])], [("2", [("name", "b")])]
    assert read(database.url, table='Odd "one".x') == read(f'{database.url}#"Odd ""one"".x"') == odd
    assert read(f"{database.url}#PLAIN", table="other") == plain
    query = "select * from plain where name not like '%@x;'; -- all"
    assert from_keys({}).model_copy(update={"data": (f"{database.url}#plain",)}).data == (
        f"{database.name}#plain",
    )
    assert read(database.url, query=query) == read(f"{database.url}#{query}") == plain
    if database.kind != "postgresql":
        assert read(f"{database.kind}:///{database.url}#plain") == plain
    if database.kind != "sqlite":
        database.run('CREATE SCHEMA "My Shop"', 'CREATE VIEW "My Shop".plain AS SELECT 3 AS id, 4 AS n')
        assert read(database.url, table="My Shop.plain") == [("3", [("n", "4")])]

    def refused(*flags, code=2):
        return cli(
            "generate", database.url, *flags, "--model", model, "--out", tmp_path / "out", code=code
        ).err

    assert "several tables" in refused() and "'plain'" in refused()
    assert "The nearest is 'plain'" in refused("--table", "plian")
    assert "nope" in refused("--query", "SELECT nope FROM plain")
    assert f"{database.name}#plain" in refused("--table", "plain", "--keep", "sku")
    assert "Give one" in refused("--table", "plain", "--query", "SELECT 1")
    assert f"{database.name}#query-" in refused("--query", "SELECT * FROM plain WHERE id = 0", code=3)


def test_reading_never_writes(cli, database, model, tmp_path):
    database.load("products", "new_products.csv")
    queries = ["DELETE FROM products RETURNING *", "SELECT 1; DELETE FROM products"]
    if database.kind != "sqlite":
        database.run("CREATE SEQUENCE numbers")
        queries.append("SELECT nextval('numbers') AS n")
    for query in queries:
        cli("check", database.url, "--query", query, "--model", model, code=2)
    assert database.run("SELECT count(*) FROM products") == [(20,)]


@pytest.mark.parametrize("name", ["sqlite:///{}.db", "duckdb:///{}.duckdb", "{}.db", "{}.duckdb#t"])
def test_a_missing_file_is_not_made(cli, model, name, tmp_path):
    done = cli("check", name.format(tmp_path / "shop"), "--table", "t", "--model", model, code=2)
    assert "does not exist" in done.err and not list(tmp_path.iterdir())


def test_a_table_is_refused_for_a_file(cli, model, samples):
    done = cli("check", samples / "new_products.csv", "--table", "t", "--model", model, code=2)
    assert "no input is one" in done.err


def test_a_run_trains_generates_and_writes_back_and_then_has_nothing_to_do(
    cli, database, result, caplog, tmp_path
):
    database.load("products", "catalogue.csv", "margin TEXT DEFAULT 'confidential', ")
    database.run(
        "DELETE FROM products WHERE id > 'P1030'", "UPDATE products SET description = NULL WHERE id > 'P1025'"
    )
    before = dict(database.run("SELECT id, description FROM products"))
    keys = {
        "data": f"{database.url}#products",
        "input": f"{database.url}#SELECT * FROM products WHERE id > 'P1020'",
        "export": f"{database.url}#products",
        "ignore": "margin",
        "parser": "spacy",
        "workers": 1,
        "max_rejected": 1,
        **{name: str(tmp_path / name) for name in ("model", "out")},
    }
    (tmp_path / "job.yaml").write_text(json.dumps(keys))
    cache = ["--cache", tmp_path / "cache"]
    gate = ["--set", f"references={database.url}#products", "--set", "min_score=bleu=101"]
    cli("run", tmp_path / "job.yaml", *cache, *gate, code=3)
    assert dict(database.run("SELECT id, description FROM products")) == before

    assert "in " + f"{database.name}#products: 5." in cli("run", tmp_path / "job.yaml", *cache).out
    texts = {row["id"]: row["text"] for row in result(tmp_path / "out").texts}
    after = dict(database.run("SELECT id, description FROM products"))
    assert after == {id: text or texts[id] for id, text in before.items()}
    caplog.clear()
    cli("run", tmp_path / "job.yaml", *cache)
    assert f"{tmp_path / 'model'} is up to date" in caplog.text  # it does not learn from its own texts

    # The model remembers what to ignore.
    more = ["--table", "products", "--model", tmp_path / "model", "--out", tmp_path / "all", *cache]
    cli("generate", database.url, *more)
    cli("evaluate", tmp_path / "all", "--references", f"{database.url}#products", "--max-rejected", 1, *cache)
    everything = stored(*(tmp_path / name for name in ("cache", "model", "out", "all")))
    assert "Brindle" in everything and "confidential" not in everything and "wharf" not in everything


def test_only_missing_texts_are_written(cli, database, model, result, tmp_path):
    database.load("products", "new_products.csv", "description TEXT, ")
    database.run("UPDATE products SET description = 'Mine.' WHERE id > 'P2002'")
    generate = ["generate", database.url, "--table", "products", "--only-missing", "--model", model]
    for written in 2, 0:
        cli(*generate, "--out", tmp_path / "out")
        assert f"#products: {written}." in cli("export", tmp_path / "out", f"{database.url}#products").out
    texts = dict(database.run("SELECT id, description FROM products"))
    assert "Silver Birch" in texts["P2001"] and list(texts.values()).count("Mine.") == 18


def test_with_input_gives_every_column(cli, database, model, monkeypatch, tmp_path):
    database.load("products", "new_products.csv", "margin TEXT DEFAULT 'confidential', ")
    cache = ["--cache", tmp_path / "cache"]
    for ignore, pruned in ([], False), (["--ignore", "margin"], True), (["--ignore", "margin"], False):
        cli("generate", database.url, *ignore, "--model", model, "--out", tmp_path / "out", *cache)
        if ignore:
            monkeypatch.setenv("PGPASSWORD", database.password)
        if pruned:
            cli("prune", "--older-than", 0, *cache)
        cli("export", tmp_path / "out", tmp_path / "all.parquet", "--with-input", "--force")
        first = pq.read_table(tmp_path / "all.parquet").to_pylist()[0]
        assert first["margin"] == "confidential" and first["name"] in first["description"]
    database.run("DELETE FROM products WHERE id = 'P2001'")
    assert "has changed" in cli("export", tmp_path / "out", tmp_path / "x.csv", "--with-input", code=3).err


def test_python_reads_a_table(database, model):
    database.load("products", "new_products.csv")
    assert dnlg.check(f"{database.url}#products", model).rows == 20


def test_workers_need_no_password(cli, postgres, model, result, tmp_path):
    postgres.load("products", "new_products.csv")
    postgres.run(
        "INSERT INTO products SELECT id || n, name, category, colour, material, weight, price, waterproof, "
        "season, warehouse FROM products, generate_series(100, 130) AS n"
    )
    cli("generate", postgres.url, "--model", model, "--out", tmp_path / "out", "--workers", 2)
    assert {row["source"] for row in result(tmp_path / "out").texts} == {postgres.name}


def test_every_way_to_give_a_password(postgres, read, monkeypatch, tmp_path):
    postgres.run("CREATE TABLE t AS SELECT 'a' AS name")
    secret, expected = postgres.password, [(f"{postgres.name}#t:0", [("name", "a")])]
    for url in (
        postgres.url.replace("postgresql", "postgres"),
        postgres.name.replace("owner@", f"owner:{secret}@").replace("postgresql", "postgresql+psycopg"),
        f"{postgres.name}?password={secret}",
        f"{postgres.name}?sslmode=disable&password={quote(secret)}&application_name=x",
    ):
        assert read(f"{url}#t") == expected
    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", secret)
        assert read(postgres.name, table="t") == expected
    (tmp_path / "pgpass").write_text(f"*:*:*:owner:{secret}\n")
    (tmp_path / "pgpass").chmod(0o600)
    assert read(postgres.name, table="t") == expected


def test_a_wrong_password_is_told_from_a_missing_one(cli, postgres, model, monkeypatch):
    assert "Give the password" in cli("check", postgres.name, "--model", model, code=2).err
    monkeypatch.setenv("PGPASSWORD", "heron")
    said = cli("check", postgres.name, "--model", model, code=2).err
    assert "refused the user or the password" in said and "Give the password" not in said


SECRETS = ["kestrel", "kes@trel/wharf", "kes%40trel", "kes#trel?wharf", "kes trel'wharf", "kes/trel#wharf"]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_password_is_never_shown(cli, postgres, model, demo, secret, caplog, tmp_path):
    shown, dry_run = "", ["--master", "local[1]", "--dry-run"]
    urls = [postgres.name.replace("owner@", f"owner:{secret}@")]
    urls += [f"{postgres.name}?password={secret}"] if " " not in secret else []
    for url in urls:
        job = {"input": url, "table": "t", "export": url, "model": str(model), "out": str(tmp_path / "out")}
        (tmp_path / "job.yaml").write_text(json.dumps(job))
        for code, *command in (
            (2, "check", url, "--model", model),
            (2, "check", url, url, "--model", url),
            (2, "export", demo[0] / "out", url, "--table", "t"),
            (2, "export", demo[0] / "out", "t.csv", url),
            (2, "run", tmp_path / "job.yaml"),
            (2, "run", tmp_path / "job.yaml", "--set", f"top={url}"),
            (2 if "l#w" in secret and "?" not in url else 0, "submit", tmp_path / "job.yaml", *dry_run),
        ):
            done = cli(*command, code=code)
            shown += done.out + done.err + caplog.text
    assert "PGPASSWORD" in shown and not any(part in shown for part in ("kes@", "trel", "wharf"))


@pytest.mark.parametrize(
    "url",
    ["postgresql://me@db:5432/shop#SELECT '@'", "postgres://[::1]:5432/shop", "postgresql:///shop?host=/run"],
)
def test_a_url_without_a_password_is_left_whole(url):
    assert scrub(url) == url and address_of(url).name == url.partition("#")[0].replace(
        "postgres:", "postgresql:"
    )


def test_a_server_that_is_down_is_worth_retrying(cli, model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"postgresql://me:kestrel@127.0.0.1:{unused.getsockname()[1]}/shop"
        assert "Connection refused" in cli("check", url, "--model", model, code=1).err


PEAK = """
import sys
from pathlib import Path
from dnlg_jobs.config import from_keys
from dnlg.storage import place
place(from_keys({"input": sys.argv[1], "cache": sys.argv[2]}).input[0]).absolute()
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux's account of memory")
def test_memory_does_not_grow_with_the_table(database, tmp_path):
    """The larger has 300 MB more."""
    database.run(
        "CREATE TABLE n AS WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i < 999) "
        "SELECT * FROM r"
    )
    peaks = []
    for thousands in 100, 400:
        query = f"SELECT a.i, '{'x' * 1000}' || b.i AS name FROM n a, n b WHERE a.i < {thousands}"
        command = [sys.executable, "-c", PEAK, f"{database.url}#{query}", tmp_path / "cache"]
        peaks.append(int(subprocess.run(command, capture_output=True, check=True).stdout))
    print(database.kind, peaks)
    assert peaks[1] - peaks[0] < 100_000
