import json
import math
import pickle

import pytest
from rnnlg_baseline import baseline_texts

from dnlg.errors import UsageError
from dnlg.formats import parse_record
from dnlg.metrics import Item, open_protocol, score
from dnlg.metrics.rnnlg_acts import delexicalise, relexicalise

BINARY = {"pets": ["pets"], "wifi": ["wifi"], "office": ["business", "home"]}


@pytest.fixture
def references(tmp_path):
    """A corpus of inns, with resource files in the toolkit's formats."""
    features = ["name._1", "name._2", "area._1", "area.dontcare", "pets.?"]
    features += [f"{slot}.{value}" for slot in BINARY for value in ("yes", "no")]
    files = {
        "special_values.txt": json.dumps(
            {"yes": ["yes", "true"], "no": ["no"], "dontcare": ["dontcare", "dont_care"]}
        ),
        "detect.pair": json.dumps({"general": {"name": "SLOT_NAME", "area": "SLOT_AREA"}, "binary": BINARY}),
        "feat_template.txt": "\n".join(f"sv.{feature}" for feature in features),
        "mapping.pair": "inns\tinn -s\n",
    }
    (tmp_path / "resource").mkdir()
    for name, content in files.items():
        (tmp_path / "resource" / name).write_text(content)
    return tmp_path / "inns" / "test.json"


@pytest.fixture
def protocol(references):
    return open_protocol("rnnlg", references)


def scores(protocol, *rows):
    items = [Item(parse_record(mr), text, tuple(texts), at) for at, (mr, text, *texts) in enumerate(rows)]
    return score(protocol, items)


def test_absent_resources_are_named(references):
    (references.parents[1] / "resource" / "detect.pair").unlink()
    with pytest.raises(UsageError, match=r"needs detect\.pair, not found near .*test\.json"):
        open_protocol("rnnlg", references)


@pytest.mark.parametrize("content", ["<html>", "[]", "{}"])
def test_a_damaged_resource_is_named(references, content):
    (references.parents[1] / "resource" / "detect.pair").write_text(content)
    with pytest.raises(UsageError, match=r"detect\.pair is not the RNNLG toolkit's file"):
        open_protocol("rnnlg", references)


def test_the_protocol_pickles_and_holds_no_path(protocol, tmp_path):
    assert pickle.loads(pickle.dumps(protocol)) == protocol
    assert str(tmp_path) not in repr(protocol) + protocol.signature


def test_the_key_keeps_special_values_and_numbers_the_rest(protocol):
    record = parse_record("?compare(name=b;pets=true;name=a;price_range=dont_care;area)")
    assert protocol.key(record) == "?compare(area=?;name=_1;name=_2;pets=yes;pricerange=dontcare)"


@pytest.mark.parametrize(
    ("mr", "text", "template"),
    [
        ("inform(area=bay;name=bay inn)", "bay inn is in bay", "SLOT_NAME is in SLOT_AREA"),
        ("inform(area=bay or hill)", "in hill and bay", "in SLOT_AREA"),
        ("inform(area=bay)", "bays , bay , bay", "bays , SLOT_AREA , bay"),
        ("inform(area=bay and hill)", "bay and hills , hill or bay", "bay and hills , hill or bay"),
    ],
)
def test_delexicalising(protocol, mr, text, template):
    assert delexicalise(text, protocol.act(parse_record(mr))) == template


def test_relexicalising_fills_repeated_slots_in_order(protocol):
    act = protocol.act(parse_record("?compare(price=9;name=owl;name=fox;price_range=low)"))
    assert relexicalise("SLOT_NAME SLOT_PRICERANGE SLOT_NAME SLOT_PRICE", act) == "owl low fox 9"


def test_rows_of_one_signature_share_references(protocol):
    found = scores(
        protocol,
        ("inform(name=owl)", "owl is a fine inn", "do try the owl"),
        ("inform(name=fox)", "do try the fox", "fox is a fine inn"),
    )
    assert found["bleu"] == pytest.approx(100)


def test_the_first_of_equally_close_references_gives_the_length(protocol):
    long, short, text = "a b c d e f", "a b c d", "a b c d e"
    found = scores(protocol, ("bye()", long, text), ("bye()", short, text))
    assert found["bleu"] == pytest.approx(100 * math.exp(1 - 6 / 5))
    assert scores(protocol, ("bye()", short, text), ("bye()", long, text))["bleu"] == pytest.approx(100)


def test_every_text_is_scored(protocol):
    texts = ["owl allows pets", "owl allows pets", "it allows pets", "owl bans pets and has wifi"]
    found = scores(protocol, ("inform(name=owl;pets=yes)", "owl allows pets", *texts))
    assert (found["facts"], found["missing"], found["added"], found["flipped"]) == (8, 1, 1, 1)
    assert (found["err"], found["a_err"]) == (25, 12.5)
    assert (found["texts_per_row"], found["distinct_texts_per_row"]) == (4, 3)


def test_choices_are_not_checked(protocol):
    found = scores(protocol, ("?select(pets=yes;pets=no)", "pets or not", "wifi"))
    assert (found["facts"], found["err"]) == (0, 0)


@pytest.mark.parametrize("top", [1, 5])
def test_a_row_without_text_weighs_as_much_as_the_fullest_row(protocol, top):
    text = "owl is an inn"
    found = scores(protocol, ("inform(name=owl)", text, *[text] * top), ("inform(area=bay)", "it is in bay"))
    assert (found["err"], found["facts"], found["rows_without_text"]) == (50, 2 * top, 1)
    assert found["bleu"] == pytest.approx(100 / math.e)


def test_no_text_at_all(protocol):
    found = scores(protocol, ("inform(name=owl)", "owl is an inn"))
    assert (found["bleu"], found["err"]) == (0, 100)


def test_the_baseline_reuses_the_first_sentence_of_a_signature(protocol):
    records = [parse_record(mr) for mr in ("inform(name=owl)", "bye()", "inform(name=fox)")]
    assert baseline_texts(protocol, records, ["try owl", "bye", "fox is good"]) == [
        "try owl",
        "bye",
        "try fox",
    ]


@pytest.mark.parametrize(
    ("mr", "text", "flipped"),
    [
        ("inform(pets=no)", "it allows pets", 1),
        ("inform(pets=no)", "it is open", 0),
        ("inform(pets=no)", "It doesn't allow pets.", 0),
        ("inform(pets=yes)", "pets are not allowed", 1),
        ("inform(pets=yes)", "it is not dear and allows pets", 0),
        ("inform(name=no frills;pets=yes)", "no frills allows pets", 0),
        ("inform(pets=no;wifi=no)", "it does not allow pets or offer wifi", 0),
        ("inform(pets=no;wifi=no)", "it does not allow pets and has wifi", 1),
        ("inform(pets=no;wifi=yes)", "an inn without pets with wifi", 0),
        ("inform(pets=no;wifi=yes)", "it allows pets but has no wifi", 2),
        ("inform(office=no)", "it is for home use rather than business", 0),
        ("inform(office=yes)", "it is for home use", 1),
        ("inform(pets=dont_care)", "it does not allow pets", 0),
        ("inform_count(area=dont_care;pets=yes)", "if you do not mind the area there are 3 for pets", 0),
        ("inform_no_match(pets=yes)", "there are no inn -s allowing pets", 0),
        ("inform_no_match(pets=no)", "there are no inn -s allowing pets", 1),
        ("inform_no_match(pets=no)", "there are no inn -s that do not allow pets", 0),
        ("inform_no_match(pets=yes)", "there are 0 inn -s without pets", 1),
        ("inform_only_match(name=owl;pets=yes)", "no other inn allows pets , only owl", 0),
        ("inform_only_match(name=owl;pets=no)", "owl allows no pets . there is no other", 0),
        ("?select(pets=yes;pets=no)", "with no pets or with pets", 0),
        ("?compare(name=owl;pets=yes;name=fox;pets=no)", "fox takes no pets , owl takes pets", 0),
        ("?compare(name=owl;pets=yes;name=fox;pets=no)", "owl takes no pets , fox takes pets", 2),
        ("?compare(name=owl;pets=no;name=fox;pets=no)", "neither owl nor fox takes pets", 0),
    ],
)
def test_polarity(protocol, mr, text, flipped):
    assert scores(protocol, (mr, "a reference", text))["flipped"] == flipped
