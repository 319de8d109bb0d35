"""Fifty rows of a catalogue: rewritten values, agreement, and what must not leak."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dnlg
from dnlg.errors import RowError
from dnlg.languages import language


def every_text(model, record, **options):
    found = model.generate(record, top=30, **options)
    return [found.text, *found.alternatives]


def test_values_are_written_as_the_corpus_writes_them(lamps, lamp):
    found = lamps.generate(lamp | {"code a": "X1"})
    assert found.status == "learned"
    assert found.omitted == ("code a",)
    for phrase in "$1,299", "5 March 2024", "red, green and blue", "2 ports", "a B rating":
        assert phrase in found.text


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"colours": ["pink", "teal", "gold", "grey"]}, "pink, teal, gold and grey"),
        ({"colours": "pink|teal"}, "pink and teal"),
        ({"colours": "pink"}, "in pink "),
        ({"price": 1234567.5}, "$1,234,567.5"),
        ({"released": "spring 2025"}, "spring 2025"),
        ({"ports": 1}, "1 port "),
        ({"ports": "1.0", "grade": "2.0"}, "1 port and a 2.0 rating"),
        ({"ports": 11}, "11 ports"),
        ({"grade": "A"}, "an A rating"),
        ({"grade": "HDMI"}, "an HDMI rating"),
        ({"grade": "8 GB"}, "an 8 GB rating"),
        ({"grade": "European"}, "a European rating"),
        ({"grade": "one-star"}, "a one-star rating"),
        ({"maker": "Acme Inc."}, "from Acme Inc. It"),
        ({"maker": "Yahoo!"}, "from Yahoo! It"),
        ({"maker": "Vega"}, "The Vega is a lamp from Vega."),
    ],
)
def test_the_words_agree_with_each_value(lamps, lamp, change, phrase):
    assert phrase in lamps.generate(lamp | change).text


@pytest.mark.parametrize(
    "name", ["iPhone", "007", "(UK)", "£20-25", "東京タワー", "Ёлка", "⟦price⟧", "{price}", "[a], (b)", "1"]
)
def test_a_name_stays_as_given(lamps, lamp, name):
    assert lamps.generate(lamp | {"name": name}).text.startswith(f"The {name} is a lamp from Tamura.")


def test_what_is_true_of_one_product_stays_with_it(lamps, lamp):
    for record in lamp, {"name": "Vega"}, {"name": "Vega", "price": 5}, {"name": "Vega", "maker": "Tamura"}:
        for text in every_text(lamps, record):
            assert not {"won", "award", "marble", "base"} & set(text.replace(".", " ").split())


def test_a_later_sentence_can_open_a_text_by_naming_the_product(lamps):
    found = lamps.generate({"name": "Vega", "released": "2024-03-05"})
    assert (found.text, found.status) == ("The Vega was released on 5 March 2024.", "learned")


def test_asking_for_more_texts_than_exist_gives_each_once(lamps):
    texts = every_text(lamps, {"name": "Vega", "maker": "Tamura"})
    assert 1 <= len(texts) == len(set(texts)) < 30


VALUES = st.text(min_size=1, max_size=30) | st.sampled_from(["yes", "none", "a", "It", ".", "⟪x⟫", "1", "$5"])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(["name", "maker", "grade", "ports", "shade"]), VALUES))
def test_any_record_gets_its_values_unchanged_or_a_reason(lamps, record):
    try:
        found = lamps.generate(record, require=["shade"], explain=True)
    except RowError as error:
        assert error.code and error.message
        return
    copied = {span.field: found.text[span.start : span.end] for span in found.spans if span.origin == "value"}
    for field, value in record.items():
        is_code = value.strip().lower() in {
            "",
            "yes",
            "no",
            "true",
            "false",
            "dontcare",
            *language("en").no_value,
        }
        assert is_code or copied[field] == value.strip()


@pytest.mark.parametrize("name", ["survey.json", "lm.arpa", "training_rows.parquet", "manifest.json"])
def test_a_damaged_file_of_a_model_is_named(lamps_folder, tmp_path, name):
    copy = shutil.copytree(lamps_folder, tmp_path / "model")
    (copy / name).write_bytes(b"#" + (copy / name).read_bytes()[1:])
    with pytest.raises(dnlg.DataError, match=f"model is damaged \\({name}"):
        dnlg.load(copy)


def test_a_model_of_a_newer_format_is_refused(lamps_folder, tmp_path):
    manifest = shutil.copytree(lamps_folder, tmp_path / "model") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(dnlg.UsageError, match=r"model has model format 99.*Upgrade"):
        dnlg.load(manifest.parent)
