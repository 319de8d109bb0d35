import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dnlg

HOME = {"name": "Quill House", "kind": "flat", "town": "York", "bedrooms": 2, "rent": 900, "pets": "yes"}


def texts(model, record, top=10):
    found = model.generate(record, top=top)
    return [found.text, *found.alternatives]


def test_a_new_record_gets_the_corpus_s_own_wording(rentals):
    found = rentals.generate(HOME | {"agent": "K2"})
    assert re.fullmatch(
        r"Quill House is a flat in York( with 2 bedrooms\. The rent is|\. It has 2 bedrooms and costs) "
        r"£900\. (Dogs are welcome|You may bring dogs)\.",
        found.text,
    )
    assert (found.status, found.omitted) == ("learned", ("agent",))


@pytest.mark.parametrize(("pets", "negated"), [("yes", False), ("no", True), ("FALSE", True)])
def test_polarity_is_kept_for_a_field_that_texts_never_name(rentals, pets, negated):
    for text in texts(rentals, HOME | {"pets": pets}):
        assert "dogs" in text.lower()
        assert bool(re.search(r"\b(No|not)\b", text)) == negated


@pytest.mark.parametrize("absent", [["pets"], ["town"], ["rent", "pets"], ["bedrooms", "town"]])
def test_a_field_that_every_example_had_goes_unsaid_when_absent(rentals, absent):
    words = {"pets": "dogs", "town": " in ", "rent": "£", "bedrooms": "bedroom"}
    record = {field: value for field, value in HOME.items() if field not in absent}
    assert rentals.generate(record).status != "fallback"
    for text in texts(rentals, record):
        assert {field for field, word in words.items() if word not in text.lower()} == set(absent)


def test_a_record_with_no_name_is_spoken_of_as_it(rentals):
    found = rentals.generate({"bedrooms": 3, "rent": 700})
    assert (found.text, found.status) == ("It has 3 bedrooms and costs £700.", "composed")


def test_what_is_true_of_one_example_stays_there(rentals):
    assert not re.search("poet|cellar", " ".join(texts(rentals, HOME, top=100)))


def test_words_agree_with_their_values(rentals):
    for text in texts(rentals, HOME | {"kind": "annexe", "bedrooms": 1}):
        assert re.search(r"an annexe.* 1 bedroom\b", text)


@given(st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=20))
def test_any_new_value_comes_out_unchanged(rentals, name):
    found = rentals.generate(HOME | {"name": f"X{name}"}, explain=True)
    assert [found.text[s.start : s.end] for s in found.spans if s.field == "name"] == [f"X{name}"]


@pytest.mark.parametrize("name", ["iPhone", "⟦town⟧", "Yes", "None", "{}", "東京", "007", "A (B), C"])
def test_odd_names_are_only_names(rentals, name):
    assert rentals.generate(HOME | {"name": name}).text.startswith(f"{name} is a flat in York")


def test_a_value_with_its_own_stop_gets_no_second(rentals):
    assert (
        rentals.generate({"name": "Q", "kind": "flat", "town": "St. Ives Jnc."}).text
        == "Q is a flat in St. Ives Jnc."
    )


def test_an_unknown_field_is_omitted_from_a_table_but_said_for_an_mr(rentals):
    assert rentals.generate(HOME | {"floorArea": "40"}).omitted == ("floorArea",)
    found = rentals.generate("name[Q], kind[flat], floorArea[40], hasLift[no]")
    assert (found.text, found.status) == (
        "Q is a flat. It has a floor area of 40 and has no lift.",
        "fallback",
    )


def test_other_spellings_of_a_column_or_a_value_give_the_same_text(rentals):
    respelled = {"NAME": "Quill House", "Kind": "flat", "Town": "York", "rent": "£900", "pets": "Y"}
    assert rentals.generate(respelled | {"bedrooms": np.int64(2)}).text == rentals.generate(HOME).text
    assert rentals.generate(HOME | {"pets": np.False_}).text == rentals.generate(HOME | {"pets": "no"}).text


def test_numbers_and_praise_do_not_pass_from_one_record_to_another(dishes):
    found = texts(dishes, {"name": "Zed", "grams": 125, "score": np.float32(1.2), "sides": ["peas", "kale"]})
    assert found[0] == "Zed weighs 125g and comes with peas and kale. Diners rate it 1.2 out of 5."
    assert not re.search("[23][05]0|favourite", " ".join(found))


@pytest.mark.parametrize(
    ("grams", "words"),
    [("125g", " weighs 125g "), ("125 g", " weighs 125 g "), ("2 lb", "weighs 2 lb")],
)
def test_a_learned_unit_goes_only_with_a_bare_number(dishes, grams, words):
    assert words in dishes.generate({"name": "Zed", "grams": grams, "sides": ["peas", "kale"]}).text


def test_none_is_an_ordinary_value_outside_dialogue(rentals):
    text = rentals.generate("name[Q], kind[flat], fees[none], in_stock[no], c++[yes]").text
    assert text == "Q is a flat. It is not in stock and has c++. Its fees are none."


def test_a_later_conjunct_can_stand_alone_and_a_list_can_be_longer(dishes):
    found = dishes.generate({"name": "Zed", "sides": ["peas", "kale", "corn", "okra"]})
    assert (found.text, found.status) == ("Zed comes with peas, kale, corn and okra.", "learned")


def test_a_development_set_is_not_learned_from(train, rental_rows, tmp_path):
    dev = [row | {"view": "sea", "text": row["text"] + " It faces the sea."} for row in rental_rows[:30]]
    (tmp_path / "dev.jsonl").write_text("".join(json.dumps(row) + "\n" for row in dev))
    model = dnlg.load(train(rental_rows, "--dev", tmp_path / "dev.jsonl"))
    assert model.unseen(["town", "view"]) == ["view"]


def test_wrong_arguments_are_usage_errors(rentals):
    with pytest.raises(dnlg.UsageError, match="whole numbers"):
        rentals.generate(HOME, top="3")
    with pytest.raises(dnlg.UsageError, match="Arrow table"):
        rentals.generate_table(HOME)


def test_a_required_field_is_said(rentals):
    assert rentals.generate(HOME | {"agent": "K2"}, require="Agent").text.endswith(" agent is K2.")


def test_a_record_with_nothing_to_say_is_refused(rentals):
    with pytest.raises(dnlg.DataError, match=r"none of this record's fields \(colour\)"):
        rentals.generate({"colour": "red"})


def test_more_texts_leave_the_best_as_it_was_and_are_distinct(rentals):
    many = texts(rentals, HOME, top=5)
    assert many[0] == str(rentals.generate(HOME))
    assert len(set(many)) == len(many) >= 4


def test_a_table_gives_the_same_as_its_rows(rentals):
    rows = [HOME, HOME | {"town": None, "pets": "no"}]
    table = rentals.generate_table(pa.Table.from_pylist([row | {"id": i} for i, row in enumerate(rows, 7)]))
    assert table.column_names == [
        "id",
        "source",
        "row",
        "text",
        "alternatives",
        "score",
        "status",
        "omitted",
        "model",
        "content_hash",
    ]
    assert table["id"].to_pylist() == ["7", "8"]
    assert table["text"].to_pylist() == [rentals.generate(row).text for row in rows]


def test_four_examples_are_enough_to_learn_from(train):
    pairs = [("Ada", "Thai"), ("Bo", "Greek"), ("Cy", "Cuban"), ("Di", "Polish")]
    model = dnlg.load(train([{"name": n, "food": f, "text": f"{n} serves {f} food."} for n, f in pairs]))
    assert model.generate({"name": "Ed", "food": "Irish"}).text == "Ed serves Irish food."
    assert model.generate({"name": "Ed", "food": "street food"}).text == "Ed serves street food."


def test_texts_that_mention_no_value_are_refused(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("name,text\nAda,It is lovely.\nBo,Do come.\n")
    assert "No text mentions" in cli("train", tmp_path / "rows.csv", "--model", tmp_path / "m", code=3).err


def test_the_paper_s_method_says_the_copied_values(train, rental_rows):
    model = dnlg.load(train(rental_rows, "--method", "paper"))
    found = model.generate(HOME)
    assert found.status == "learned"
    assert all(str(value) in found.text for field, value in HOME.items() if field != "pets")


def test_stanza_s_trees_train_a_model_too(train, rental_rows, stanza_model):
    folder = train(rental_rows, "--parser-model", stanza_model)
    assert json.loads((folder / "manifest.json").read_text())["parser"]["name"] == "stanza"
    text = dnlg.load(folder).generate(HOME).text
    assert all(value in text.lower() for value in ("quill house", "flat", "york", "2", "900"))


def test_a_damaged_or_newer_model_is_refused_by_name(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "fragments.arrow").write_bytes(b"PAR1")
    with pytest.raises(dnlg.DataError, match="copy is damaged"):
        dnlg.load(copy)
    (copy / "manifest.json").write_text('{"kind": "data-to-text", "format_version": 99}')
    with pytest.raises(dnlg.UsageError, match="format 99"):
        dnlg.load(copy)


def test_a_record_and_a_table_are_read_as_the_training_data_was(rentals):
    model = replace(rentals, columns=replace(rentals.columns, id="ref", ignore=("town",)))
    facts = dnlg.Fact("name", "Q"), dnlg.Fact("kind", "flat"), dnlg.Fact("town", "Ely")
    assert "Ely" in rentals.generate(dnlg.Record(facts)).text
    assert "Ely" not in model.generate(dnlg.Record(facts)).text
    assert model.generate_table(pa.table({"REF": ["r1"], "name": ["Q"]}))["id"].to_pylist() == ["r1"]
