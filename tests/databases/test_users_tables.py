"""Tables as users have them: any names, an editor's blanks, a shop's variants, and a second night."""

import csv
import io
import json

import pyarrow.parquet as pq
import pytest

import dnlg
from dnlg.formats import ReadOptions, plan_pieces, read_piece
from dnlg_jobs.api.arguments import calling
from dnlg_jobs.config import from_keys
from dnlg_pipelines.databases.names import mistyped
from dnlg_pipelines.inputs.reading import with_known_columns

OURS = """kind place oid typcategory typname one t k y w n p b r old action fate table_name column_name
    id_column excluded rowid true false attname relname type source row count"""


@pytest.fixture
def generate(cli, database, model, result, tmp_path):
    """Gives the rows of texts by id."""

    def generate(*flags, part="products"):
        places = ["--model", model, "--out", tmp_path / "out", "--cache", tmp_path / "cache"]
        cli("generate", f"{database.url}#{part}", *places, *flags)
        return {row["id"]: row for row in result(tmp_path / "out").texts}

    return generate


@pytest.fixture
def export(cli, database, tmp_path):
    def export(*flags, table="products", code=0):
        return cli("export", tmp_path / "out", database.url, "--table", table, *flags, code=code)

    return export


def copy_of(database, key="input", part="products", **keys):
    config = from_keys({key: f"{database.url}#{part}", **keys})
    return pq.read_table(str(dnlg.storage.place(getattr(config, key)[0]).absolute()))


def test_a_column_may_have_a_name_of_ours(database, generate, export):
    database.load(
        "products", "new_products.csv", "".join(f"\"{n}\" TEXT DEFAULT '0', " for n in OURS.split())
    )
    texts = {id: row["text"] for id, row in generate().items()}
    for flags in ["--column", "text"], ["--column", "text"], ["--column", "old", "--force"]:
        export(*flags)
    assert dict(database.run("SELECT id, text FROM products")) == texts
    assert dict(database.run('SELECT id, "old" FROM products')) == texts
    rows = copy_of(database, "data").to_pylist()
    assert [row["id"] for row in rows] == list(texts) and {row["text"] for row in rows} == {None}
    assert {row[name] for row in rows for name in OURS.split() if name != "old"} == {"0"}


def test_only_missing_with_input_reads_the_table_again(cli, database, generate, monkeypatch, tmp_path):
    database.load("products", "new_products.csv", "description TEXT, margin TEXT DEFAULT 'confidential', ")
    database.run("UPDATE products SET description = 'Mine.' WHERE id <> 'P2002'")
    monkeypatch.setenv("PGPASSWORD", database.password)
    for ignore, pruned in ([], True), (["--ignore", "margin"], False), (["--ignore", "margin"], True):
        texts = generate("--only-missing", *ignore)
        if pruned:
            cli("prune", "--older-than", 0, "--cache", tmp_path / "cache")
        cli("export", tmp_path / "out", tmp_path / "all.parquet", "--with-input", "--force")
        rows = pq.read_table(tmp_path / "all.parquet").to_pylist()
        assert [row["description"] for row in rows[:3]] == ["Mine.", texts["P2002"]["text"], "Mine."]
        assert {row["margin"] for row in rows} == {"confidential"}


def test_export_fills_the_cells_that_generate_found_empty(database, generate, export):
    database.load("products", "new_products.csv", "description TEXT DEFAULT '<p><img src=a></p>', ")
    blanks = ["<p></p>", "&nbsp;", "\xa0", "", " \n", "<P><br/></P>"]
    database.run(
        *(f"UPDATE products SET description = '{b}' WHERE id = 'P200{n}'" for n, b in enumerate(blanks, 1))
    )
    missing = generate("--only-missing")
    generate()
    said = export().out
    assert (
        "#products: 6. Left alone, since they have someone else's text: 14." in said and "force" not in said
    )
    filled = database.run("SELECT id, description FROM products WHERE description NOT LIKE '%img%'")
    assert dict(filled) == {id: row["text"] for id, row in missing.items()}


def test_a_rerun_refreshes_the_text_of_a_changed_row(database, generate, export, tmp_path):
    database.load("products", "new_products.csv", "description TEXT, ")
    for name in "Fell", "Tarn":
        database.run(f"UPDATE products SET name = '{name}' WHERE id = 'P2001'")
        generate("--previous", tmp_path / "out")
        said = export().out
        assert name in database.run("SELECT description FROM products WHERE id = 'P2001'")[0][0]
    assert "#products: 1. There already: 19." in said


@pytest.mark.parametrize("column", ["text", "blurb"])
def test_a_column_that_dnlg_added_is_no_fact_and_no_rival(database, generate, export, column):
    database.load("products", "new_products.csv", "description TEXT, ")
    first, before = generate(), copy_of(database, "data")
    export()
    export("--column", column)
    database.run(
        "CREATE VIEW listed AS SELECT * FROM products", f"CREATE TABLE other AS SELECT 'a' AS {column}"
    )
    assert copy_of(database, "data") == before
    for part in "products", "listed", "SELECT * FROM products":
        assert column not in copy_of(database, "data", part).column_names
        hashes = {id: row["content_hash"] for id, row in generate(part=part).items()}
        assert hashes == {id: row["content_hash"] for id, row in first.items()}
    assert copy_of(database, part="other").column_names == [column]
    for key in "text_column", "keep", "ignore":
        assert column in copy_of(database, **{key: column}).column_names


def test_a_column_is_known_for_dnlgs_while_it_is_empty(database, generate, export):
    database.load("products", "new_products.csv", "description TEXT DEFAULT 'Mine.', ")
    assert not generate("--only-missing")
    assert "The column is new" in export("--column", "text").out
    assert "text" not in copy_of(database, "data").column_names


def test_a_typo_changes_nothing(database, generate, export):
    database.load("products", "new_products.csv", "description TEXT, ")
    before = database.run("SELECT * FROM products")
    generate()
    for force in [], ["--force"]:
        table, column = (
            export(*force, table="product", code=2),
            export("--column", "descripton", *force, code=2),
        )
        assert "If you mean 'products'" in table.err and "If you mean 'description'" in column.err
        assert "--force" not in table.err + column.err
    assert database.run("SELECT * FROM products") == before
    assert "The table is new" in export(table="product_texts").out
    assert "The column is new" in export("--column", "description_de").out


def test_what_counts_as_a_typo():
    known = ["products", "Short Description", "text_de", "items", "text2"]
    slips = ["prodcuts", "PRODUCT", "shortDescripton", "shortdescription", "itmes"]
    assert [mistyped(name, known) for name in slips] == [known[n] for n in (0, 0, 1, 1, 3)]
    assert not any(mistyped(name, known) for name in ("text_fr", "text", "text3", "products_2024", "_"))


SHOPIFY = """Handle,Title,Option1 Value,Variant SKU,Variant Price
secret-a,Harbour,red,secret-1,14
secret-a,,blue,secret-2,16
secret-b,Meadow,Default Title,secret-3,42
"""
GROUPED = "Family,Name,Price\n" + "".join(f"secret-{n},Fell {n},14\nsecret-{n},,16\n" for n in range(4))
WOOCOMMERCE = """ID,Type,SKU,Name,Parent,Regular price
9001,variable,secret-a,Harbour,,
9002,variation,secret-1,Harbour red,secret-a,14
9003,variable,,Meadow,,
9004,"variation, virtual",secret-2,Meadow blue,id:9003,42
9005,simple,secret-3,Tern,,18
"""


@pytest.mark.parametrize(
    ("content", "ignore", "secrets"),
    [
        (SHOPIFY, ["Handle", "Variant SKU"], ["secret"]),
        (SHOPIFY, ["Title"], ["Harbour"]),
        (GROUPED, ["Family"], ["secret"]),
        (WOOCOMMERCE, ["Parent"], []),
        (WOOCOMMERCE, ["SKU"], ["secret"]),
        (WOOCOMMERCE, ["ID"], ["900"]),
        (WOOCOMMERCE, ["ID", "SKU", "Parent", "Type"], ["secret", "900", "simple"]),
    ],
    ids=["handle", "title", "first", "parent", "sku", "id", "all"],
)
def test_ignored_keys_still_tie_variants_to_their_product(database, content, ignore, secrets, tmp_path):
    header, *rows = csv.reader(io.StringIO(content))
    database.run(
        f"CREATE TABLE products ({', '.join(f'{json.dumps(name)} TEXT' for name in header)})",
        *(f"INSERT INTO products VALUES {tuple(row)}" for row in rows),
    )
    (tmp_path / "shop.csv").write_text(content)

    def records(names):
        (piece,) = plan_pieces(names, ReadOptions(ignore=tuple(ignore)))
        return [(row.row, row.record) for row in read_piece(piece)]

    expected = records([str(tmp_path / "shop.csv")])
    assert len(expected) == {SHOPIFY: 2, GROUPED: 4, WOOCOMMERCE: 3}[content]
    for given in database.url, [dict(zip(header, row, strict=True)) for row in rows]:
        with calling({"input": given, "ignore": ignore}) as call:
            assert records(call.config.input) == expected
            copy = str(pq.read_table(str(dnlg.storage.place(call.config.input[0]).absolute())).to_pydict())
        assert not any(secret in copy for secret in secrets)


def test_a_handle_that_the_model_ignores_is_not_the_id(tmp_path):
    (tmp_path / "shop.csv").write_text(SHOPIFY)
    pieces = plan_pieces([str(tmp_path / "shop.csv")], ReadOptions())
    ids = [
        with_known_columns(pieces, *known)[0].id_column
        for known in [(None, []), (None, ["handle"]), ("handle", ["handle"])]
    ]
    assert ids == ["Handle", None, "Handle"]
