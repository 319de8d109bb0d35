import csv

import pytest

AWKWARD = 'Robert\'); DROP TABLE products; -- "é" \\ %s ? $1'


@pytest.fixture
def output(cli, model, result, tmp_path):
    """Generates for these ids and names. Gives the folder, and the texts by id."""

    def output(*rows, id="id"):
        with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
            cells = [(key, name, name and "jacket", name and "red") for key, name in rows]
            csv.writer(file).writerows([(id, "name", "category", "colour"), *cells])
        cli("generate", tmp_path / "in.csv", "--model", model, "--out", tmp_path / "out", "--max-rejected", 1)
        return tmp_path / "out", {row["id"]: row["text"] for row in result(tmp_path / "out").texts}

    return output


def products(database, *ids, id="INTEGER", text="description TEXT"):
    database.run(
        f"CREATE TABLE products (id {id}, price INTEGER, {text})",
        *(f"INSERT INTO products (id, price) VALUES ('{each}', 5)" for each in ids),
    )


def texts_in(database, table="products", column="description"):
    return dict(database.run(f"SELECT CAST(id AS TEXT), {column} FROM {table}"))


def test_texts_go_to_their_rows_and_a_rerun_changes_nothing(cli, database, output):
    products(database, 1, 2, 3, 4, id="INTEGER PRIMARY KEY")
    database.run("UPDATE products SET description = 'Kept.' WHERE id = 3")
    out, texts = output((2, AWKWARD), (1, "Fell"), (3, ""), (9, "Gone"), ("", "Nameless"), ("04", "Other"))
    said = cli("export", out, database.url, "--table", "products").out
    assert "#products: 2." in said and "no row has their id: 3" in said and "Rejected" in said
    expected = {"1": texts["1"], "2": texts["2"], "3": "Kept.", "4": None}
    assert texts_in(database) == expected and "DROP TABLE" in texts["2"]
    assert "#products: 0. There already: 2" in cli("export", out, f"{database.url}#products").out
    assert texts_in(database) == expected and database.run("SELECT count(*) FROM products") == [(4,)]


def test_only_its_own_texts_are_replaced(cli, database, output):
    products(database, 1, 2, 3, 4, 5)
    out, first = output(*((n, "Fell") for n in range(1, 6)))
    database.run(
        "UPDATE products SET description = 'Mine.' WHERE id = 1",
        "UPDATE products SET description = ' ' WHERE id = 4",
        f"UPDATE products SET description = '{first['5']}' WHERE id = 5",  # a person's, though the same
    )
    cli("export", out, database.url, "--table", "products")
    database.run("UPDATE products SET description = 'Edited.' WHERE id = 2")
    out, texts = output(*((n, "Tarn") for n in range(1, 6)))
    assert "someone else's text: 3" in cli("export", out, database.url, "--table", "products").out
    assert texts_in(database) == {**texts, "1": "Mine.", "2": "Edited.", "5": first["5"]}
    cli("export", out, database.url, "--table", "products", "--force")
    assert texts_in(database) == texts


def test_a_table_of_ids_and_texts_is_made_and_gains_rows(cli, database, output):
    table = '"New ""Texts""; --"'
    if database.kind != "sqlite":
        database.run('CREATE SCHEMA "It\'s"')
        table = f'"It\'s".{table}'
    export = [database.url, "--table", table, "--column", 'My "text"']
    out, first = output(("a", "Fell"), ("b", "Tarn"))
    assert "The table is new" in cli("export", out, *export).out
    cli("export", out, database.url, "--table", table, "--column", "short")
    out, texts = output(("b", "Scree"), ("c", "Ghyll"))
    for _ in range(2):
        cli("export", out, *export)
        assert texts_in(database, table, '"My ""text"""') == first | texts
        assert database.run(f"SELECT count(*) FROM {table}") == [(3,)]


def test_a_column_is_added_and_ids_may_be_uuids_under_another_name(cli, database, output):
    key = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    database.run('CREATE TABLE products ("Key" UUID, n INT)', f"INSERT INTO products VALUES ('{key}', 1)")
    out, texts = output((key if database.kind == "sqlite" else key.upper(), "Fell"))
    assert "--id-column" in cli("export", out, database.url, "--table", "products", code=2).err
    said = cli("export", out, database.url, "--table", "Products", "--id-column", "key").out
    assert "The column is new" in said
    assert database.run("SELECT description FROM products") == [(*texts.values(),)]


@pytest.mark.parametrize(
    ("ids", "rows", "column", "code", "message"),
    [
        ([1, 2], [1, 1, 2], "new", 3, "several texts for the id '1'"),
        ([1, 2, 2], [1, 2], "new", 3, "several rows whose 'id' is '2'"),
        ([1, 2], ["a", "b"], "new", 3, "None of the ids"),
        ([1, 2], [1, 2], "price", 2, "not text"),
        ([1, 2], [1, 2], "ID", 2, "column of ids"),
        ([1, 2], [1, 2], "description", 2, "Nothing was changed"),
    ],
)
def test_a_failure_changes_nothing(cli, database, output, ids, rows, column, code, message):
    products(database, *ids, text="description TEXT CHECK (description NOT LIKE '%Name2%')")
    before = database.run("SELECT * FROM products")
    out, _ = output(*((id, f"Name{id}") for id in rows))
    done = cli("export", out, database.url, "--table", "products", "--column", column, "--force", code=code)
    assert message in done.err and database.run("SELECT * FROM products") == before
    with pytest.raises(Exception, match="dnlg_written"):
        database.run("SELECT * FROM dnlg_written")


def test_ids_that_a_column_would_change_are_refused(cli, database, output):
    database.run("CREATE TABLE texts (id INTEGER, description TEXT)")
    out, _ = output(("007", "Fell"))
    assert "007 to 7" in cli("export", out, database.url, "--table", "texts", code=3).err
    assert texts_in(database, "texts") == {}


def test_rows_without_ids_are_refused(cli, output, tmp_path):
    out, _ = output((1, "Fell"), id="sku")
    assert "--id-column" in cli("export", out, tmp_path / "new.db", "--table", "t", code=2).err


@pytest.mark.parametrize("name", ["new.db", "new.duckdb"])
def test_a_new_file_is_made_only_if_all_goes_well(cli, output, name, tmp_path):
    out, _ = output((1, "Fell"), (1, "Tarn"))
    assert "--table" in cli("export", out, tmp_path / name, code=2).err
    cli("export", out, tmp_path / name, "--table", "t", code=3)
    assert not list(tmp_path.glob("new*"))
    out, _ = output((1, "Fell"))
    cli("export", out, tmp_path / name, "--table", "t")
    assert "There already: 1" in cli("export", out, tmp_path / name, "--table", "t").out


def test_a_long_text_is_never_cut(cli, database, output):
    products(database, 1, text="description VARCHAR(10)")
    out, texts = output((1, "Fell"))
    enforced = database.kind == "postgresql"
    done = cli("export", out, database.url, "--table", "products", code=3 if enforced else 0)
    assert ("--max-chars 10" in done.err) == enforced
    assert texts_in(database) == ({"1": None} if enforced else texts)


def test_a_role_that_may_only_update_the_column(cli, postgres, output, caplog):
    products(postgres, 1)
    postgres.run(
        "CREATE ROLE writer LOGIN PASSWORD 'heron'",
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        "GRANT SELECT, UPDATE (description) ON products TO writer",
    )
    out, texts = output((1, "Fell"))
    cli("export", out, postgres.name.replace("owner", "writer:heron"), "--table", "products")
    assert "may not create" in caplog.text and texts_in(postgres) == texts


def test_a_text_that_a_person_saves_meanwhile_is_kept(cli, postgres, output, monkeypatch):
    from dnlg_pipelines.databases import writing

    def after_an_edit(*arguments, apply=writing._apply):
        postgres.run("UPDATE products SET description = 'Mine.' WHERE id = 2")
        apply(*arguments)

    products(postgres, 1, 2)
    out, _ = output((1, "Fell"), (2, "Tarn"))
    monkeypatch.setattr(writing, "_apply", after_an_edit)
    assert "again" in cli("export", out, postgres.url, "--table", "products", code=1).err
    assert texts_in(postgres) == {"1": None, "2": "Mine."}
