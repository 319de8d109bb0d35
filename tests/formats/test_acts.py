import json

import pytest

from dnlg.errors import RowError
from dnlg.formats import format_record, parse_record
from dnlg.output.content_hashes import content_hash
from dnlg.records import Fact, Record


@pytest.mark.parametrize(
    ("mr", "act", "slots"),
    [
        ("a ( x = 1 ) @ b ( y = ? )", "a @ b", [("x", "1", 0), ("y", "", 1)]),
        ("a(x=1)@?b(y)", "a @ ?b", [("x", "1", 0), ("y", "", 1)]),
        ("a(x[1], z[2]) @ b(x[])", "a @ b", [("x", "1", 0), ("z", "2", 0), ("x", "", 1)]),
        ("a ( x = 1 ; x = 2 ) @ a ( x = 3 )", "a @ a", [("x", "1", 0), ("x", "2", 0), ("x", "3", 1)]),
        ("a ( none = none ) @ b ( y = 2 ) @ c (  )", "a @ b @ c", [("y", "2", 1)]),
        (
            "a ( to = jo@tarn.example ) @ b ( y = 2 @ 3 )",
            "a @ b",
            [("to", "jo@tarn.example", 0), ("y", "2 @ 3", 1)],
        ),
        (
            "a ( x = Tarn (UK) ) @ b ( y = :-( ) @ c ( z = 1 )",
            "a @ b @ c",
            [("x", "Tarn (UK)", 0), ("y", ":-(", 1), ("z", "1", 2)],
        ),
        ("a(x=tea (hot) @ home (late))", "a", [("x", "tea (hot) @ home (late)", 0)]),
        ("a(x='1) @ b(y=2')", "a", [("x", "1) @ b(y=2", 0)]),
        ("a(x[1) @ b(y=2])", "a", [("x", "1) @ b(y=2", 0)]),
        ("a ( x = ? ; y = why? ; z = '?' )", "a", [("x", "", 0), ("y", "why?", 0), ("z", "?", 0)]),
        ("a ( none = none )", "a", []),
        ("a (  = ? )", "a", []),
        ("a ( )", "a", []),
        ("a ( pets = none )", "a", [("pets", "none", 0)]),
    ],
)
def test_acts_and_their_marks(mr, act, slots):
    record = parse_record(mr)
    assert record == Record(tuple(Fact(*slot) for slot in slots), act)
    assert parse_record(format_record(record)) == record


@pytest.mark.parametrize(
    "mr", ["a ( x = 1 ) @ b ( y = 2", "a ( x = 1 ) @", "a(x=1) @ bye", "a(x=1) @ bye @ c(y=2)"]
)
def test_an_unfinished_act_is_refused(mr):
    with pytest.raises(RowError) as caught:
        parse_record(mr)
    assert caught.value.code == "bad_mr"


@pytest.mark.parametrize(
    ("mr", "ignore", "hashed"),
    [
        ("request ( area = ? ; food = thai )", [], "4cd5f8fefb0a3b37"),
        ("request ( area = ? ; food = thai )", ["food"], "8e088437ff215b26"),
        ("request(area;food=thai)", [], "d43bba5493e61a66"),
        ("bye ( none = none )", [], "b640c7e89cdd5efc"),
        ("inform(to=jo@tarn.example)", [], "62f527c92240a62c"),
    ],
)
def test_marks_leave_the_hashes_that_outputs_hold(mr, ignore, hashed):
    assert content_hash(parse_record(mr, ignore=ignore)) == hashed


def test_fewshotwoz_keeps_its_texts_as_they_stand(read):
    text = "it leaves at 16:45 . where to ?"
    rows = [["inform ( leave = 16:45 ) @ request ( to = ? )", text, text], [7]]
    row, bad = read("taxi.json", json.dumps(rows, indent=2), texts=True)
    assert (format_record(row.record), row.text) == ("inform(leave[16:45]) @ request(to[])", text)
    assert bad.code == "not_a_record"


@pytest.mark.parametrize("indent", [None, 4])
def test_rel2text_holds_triples(read, indent):
    rows = [
        {"in": "<head> Tarn <rel> lies in <tail> A | B", "out": "Tarn is in A."},
        {"in": "Tarn", "out": "x"},
    ]
    row, bad = read("test.json", json.dumps({"data": rows}, indent=indent), texts=True)
    assert (row.record.facts, row.text) == ((Fact("lies in", "A | B", subject="Tarn"),), "Tarn is in A.")
    assert bad.code == "bad_triple"


@pytest.mark.parametrize("indent", [None, 4])
def test_czech_restaurants_are_read_without_their_templates(read, indent):
    acts = ["inform(area=Zlín,kids_allowed,name='Sůl, & pepř')", "?request(area,near)", "goodbye()", None]
    rows = [{"da": act, "delex_da": "x(name=X-name)", "text": "Ano .", "delex_text": "X"} for act in acts]
    *good, bad = read("train.json", json.dumps(rows, indent=indent), texts=True)
    assert [format_record(row.record) for row in good] == [
        "inform(area[Zlín], kids_allowed[], name[Sůl, & pepř])",
        "?request(area[], near[])",
        "goodbye()",
    ]
    assert {row.text for row in good} == {"Ano ."}
    assert bad.code == "empty_record"
