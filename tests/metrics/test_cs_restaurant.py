import gzip
import json

import pytest

from dnlg.errors import UsageError
from dnlg.formats import parse_record
from dnlg.metrics import Item, open_protocol
from dnlg.metrics.scorer import score

FORMS = {
    "name": {"Lípa": ["Lípa", "Lípě"], "Kout": ["Kout", "Koutě"]},
    "area": {"Brod": ["Brod", "Brodě"]},
    "near": {"Stone Gate": ["Kamenná brána", "Kamenné brány"]},
    "street": {"Dlouhá": ["Dlouhá", "Dlouhé"]},
}
ACT = "inform(name=Lípa;address='Dlouhá 12';near='Stone Gate')"
REFERENCE = "V Lípě na Dlouhé 12 u Kamenné brány ."


@pytest.fixture
def protocol(tmp_path):
    lines = {
        slot: {name: [f"{name}\t{form}\tN" for form in forms] for name, forms in names.items()}
        for slot, names in FORMS.items()
    }
    (tmp_path / "surface_forms.json.gz").write_bytes(gzip.compress(json.dumps(lines).encode()))
    return open_protocol("cs-restaurant", tmp_path / "test.json")


@pytest.mark.parametrize(
    ("text", "wrong", "incomplete"),
    [
        ("Lípa je v koutě u kamenné brány, Dlouhá 12.", 0, 0),
        ("Lípa je v Brodě u Kamenné brány, Dlouhá 12.", 1, 0),
        ("Lípa je u Kamenné brány, Dlouhá 120.", 1, 1),
        ("Lípa je u Stone Gate, Dlouhá 12.", 0, 1),
        ("", 0, 1),
    ],
)
def test_names_count_in_any_form_and_numbers_as_written(protocol, text, wrong, incomplete):
    scores = score(protocol, [Item(parse_record(ACT), REFERENCE, (text,), 0)])
    assert (scores["wrong_texts"], scores["incomplete_texts"]) == (wrong, incomplete)
    assert scores["wrong_references"] == scores["incomplete_references"] == 0


def test_an_act_counts_once_against_all_its_texts(protocol):
    texts = enumerate(["Jinak .", REFERENCE])
    scores = score(protocol, [Item(parse_record(ACT), text, (REFERENCE.upper(),), at) for at, text in texts])
    assert (scores["rows"], round(scores["bleu"])) == (1, 100)


def test_the_forms_must_be_beside_the_references(tmp_path):
    with pytest.raises(UsageError, match=r"needs surface_forms\.json"):
        open_protocol("cs-restaurant", tmp_path / "test.json")
    (tmp_path / "surface_forms.json").write_text("[]")
    with pytest.raises(UsageError, match="is not the corpus's file"):
        open_protocol("cs-restaurant", tmp_path / "test.json")
