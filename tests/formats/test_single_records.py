import pytest

from dnlg.errors import RowError
from dnlg.formats import format_record, parse_record
from dnlg.records import Fact, Record


@pytest.mark.parametrize(
    ("mr", "act", "slots"),
    [
        ("name[Tarn], pack size[2 l]", "", [("name", "Tarn"), ("pack size", "2 l")]),
        ("inform(name='Tarn';colour=red)", "inform", [("name", "Tarn"), ("colour", "red")]),
        ("inform(name[Tarn], colour[red])", "inform", [("name", "Tarn"), ("colour", "red")]),
        (" inform (name = Tarn ; size = 2;) ", "inform", [("name", "Tarn"), ("size", "2")]),
        ("inform(a='x', b=\"y\")", "inform", [("a", "x"), ("b", "y")]),
        ("a=x;b=y", "", [("a", "x"), ("b", "y")]),
        ("goodbye()", "goodbye", []),
        ("?request(size)", "?request", [("size", "")]),
        ("?request(a=x;size;colour)", "?request", [("a", "x"), ("size", ""), ("colour", "")]),
        ("request(size[])", "request", [("size", "")]),
        ("a[x, y; z], b[(UK)]", "", [("a", "x, y; z"), ("b", "(UK)")]),
        ("a[x [1], y[2]], b[z]", "", [("a", "x [1], y[2]"), ("b", "z")]),
        ("a[x]y], b[:-[]", "", [("a", "x]y"), ("b", ":-[")]),
        ("weight (kg)[3]", "", [("weight (kg)", "3")]),
        ("say(a[x=1], b[y])", "say", [("a", "x=1"), ("b", "y")]),
        ("say(a=x[1];b=f(y))", "say", [("a", "x[1]"), ("b", "f(y)")]),
        ("say(a='Jo's; b=c';d=1,200)", "say", [("a", "Jo's; b=c"), ("d", "1,200")]),
        ("say(a=light; warm;b=kids')", "say", [("a", "light; warm"), ("b", "kids'")]),
    ],
)
def test_mr_syntaxes(mr, act, slots):
    assert parse_record(mr) == Record(tuple(Fact(*slot) for slot in slots), act)


def test_a_repeated_field_opens_the_next_group():
    record = parse_record("?compare(name=a;x=1;name=b;x=2)")
    assert [fact.group for fact in record.facts] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ("The Tarn is a red tent.", "not_an_mr"),
        ("Hello (world)", "not_an_mr"),
        ("It was first described in the usual place [1]", "not_an_mr"),
        ("name[Tarn, colour[red]", "bad_mr"),
        ("name[Tarn], oops, colour[red]", "bad_mr"),
        ("name[Tarn], colour", "bad_mr"),
        ("inform(name=Tarn", "bad_mr"),
        ("inform(name[Tarn]", "bad_mr"),
        ("inform(name='Tarn;colour='red')", "bad_mr"),
        ("inform(=Tarn)", "bad_mr"),
        ("", "empty_record"),
        ({"name": " "}, "empty_record"),
        ('{"name": ', "bad_json"),
        ('{"a": 1, "a": 2}', "repeated_field"),
        ('{"a": "\\ud800"}', "bad_encoding"),
        ({"a": [[1], [2]]}, "bad_value"),
        ({"a": float("inf")}, "bad_value"),
        ({"triples": [["a", "b"]]}, "bad_triple"),
        ({"a": "x" * 2001}, "too_long"),
        ({"a": list(range(201))}, "too_many_facts"),
        ("a[x], " * 201, "too_many_facts"),
        (7, "not_a_record"),
    ],
)
def test_refusals(value, code):
    with pytest.raises(RowError) as caught:
        parse_record(value)
    assert caught.value.code == code


def test_a_mapping_is_a_table_row():
    row = {
        "ID": 7,
        "sku": "s",
        "Act": "offer",
        "size": [3.0, 2.5],
        "new": True,
        "note": None,
        "copy": "c",
        "bin": 1,
    }
    facts = (Fact("size", "3"), Fact("size", "2.5"), Fact("new", "yes"))
    assert parse_record(row, "Copy", ["bin"], "sku") == Record(facts, "offer", selective=True)


def test_beside_an_mr_or_triples_nothing_is_a_fact():
    assert parse_record('{"MR": "a[x], b[y]", "c": 1}', ignore=["b"]) == Record((Fact("a", "x"),))
    record = parse_record({"triples": [["Tarn", "depth", 12]], "c": 1})
    assert record == Record((Fact("depth", "12", subject="Tarn"),))
    assert format_record(record) == "depth[Tarn | 12]"


def test_a_formatted_record_reads_back():
    record = parse_record("?compare(name='a, b';x;name=c)")
    assert format_record(record) == "?compare(name[a, b], x[], name[c])"
    assert parse_record(format_record(record)) == parse_record(record) == record
