"""A model from a table that has no texts. The rows are model-written."""

import json

import pytest

import dnlg

GOODS = [
    {
        "product_name": name,
        "sku": f"K-{number}",
        "page": f"https://shop.example/{number}",
        "image_2": "front",
        "token": f"9f86d081884c7d65{number}a2feaa0c55ad015",
        "category": kind,
        "gender": "female",
        "price": f"${number + 9}.50",
        "shelves": number + 1,
        "players": 2,
        "has_wheels": number % 2,
        "foldable": "no",
        "description": "",
    }
    for number, (name, kind) in enumerate(
        [("Ash Low", "Trolley"), ("Elm High", "Easel"), ("Oak Wide", "Rack")]
    )
]
PEOPLE = [
    {
        "name": "Ida Roe",
        "sex": "F",
        "occupation": "painter",
        "birth_date": "1901-03-04",
        "death_date": "1980-05-06",
    },
    {
        "name": "Al Finn",
        "sex": "M",
        "occupation": "teacher, writer",
        "birth_date": "1970-01-02",
        "active": "1990-1999",
    },
    {"name": "Kim Low", "birth_date": "1950-07-08", "active": "1971 and 1973"},
]


@pytest.fixture
def no_parser(monkeypatch, tmp_path):
    monkeypatch.setenv("DNLG_HOME", str(tmp_path))
    monkeypatch.setattr("dnlg_pipelines.training.train.choose_parser", None)


def test_columns_are_worded_from_their_names_less_ids_links_and_images(train, no_parser):
    folder = train(GOODS)
    manifest, found = json.loads((folder / "manifest.json").read_text()), dnlg.load(folder).generate(GOODS[1])
    assert found.text == (
        "Elm High is an easel. Its gender is female. It costs $10.50. It has 2 shelves. "
        "Its number of players is 2. It has wheels and is not foldable."
    )
    assert list(found.omitted) == manifest["statistics"]["unsaid"] == ["sku", "page", "image_2", "token"]
    assert manifest["parser"] is None


def test_people_get_their_pronouns_and_tenses(train, no_parser):
    model = dnlg.load(train(PEOPLE))
    assert [model.generate(row).text for row in PEOPLE] == [
        "Ida Roe was a painter. She was born on March 4, 1901. She died on May 6, 1980.",
        "Al Finn is a teacher and writer. He was born on January 2, 1970. Active: 1990-1999.",
        "Kim Low was born on July 8, 1950. Active: 1971 and 1973.",
    ]


def test_the_order_of_the_rows_changes_nothing(train):
    assert dnlg.load(train(GOODS)).digest == dnlg.load(train(GOODS[::-1])).digest


def test_a_column_of_texts_under_another_name_is_not_taken_for_a_fact(cli, tmp_path):
    rows = [{"name": name, "blurb": f"{name} is a fine rack for any room."} for name in ("Ash", "Elm")]
    (data := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "--text-column 'blurb'" in cli("train", data, "--model", tmp_path / "model", code=3).err


def test_triples_need_no_texts_either(train):
    row = {"triples": [["Ash", "designer", "Ida_Roe"]]}
    assert dnlg.load(train([row])).generate(row).text == "The designer of Ash is Ida Roe."
