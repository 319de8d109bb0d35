import gzip

import pytest

from dnlg.errors import DataError, UsageError
from dnlg.records import Fact, Record

CLEAN = 'id,name,price,text\n007,Côte,£05,"Côte, at £05."\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        gzip.compress(CLEAN.encode(), mtime=0),
        "id;name;price;text\n007;Côte;£05;Côte, at £05.\n",
        "id\tname\tprice\ttext\n007\tCôte\t£05\tCôte, at £05.\n",
        '\n ID , name,price , Text\n\n,,,\n007, Côte ,£05, "Côte, at £05." \n\n',
        ',id,name,price,text,\n0,007,Côte,£05,"Côte, at £05.",\n',
    ],
)
def test_files_as_people_save_them(read, content):
    [row] = read("a.csv", content, texts=True)
    assert (row.id, row.row, row.text) == ("007", 0, "Côte, at £05.")
    assert row.record == Record((Fact("name", "Côte"), Fact("price", "£05")), selective=True)


def test_other_scripts_in_old_encodings(seen):
    value = "Лёгкая палатка для походов в горы и долгих путешествий по северным рекам"
    assert seen("a.csv", f"name\n{value}\n".encode("cp1251")) == [f"name[{value}]"]


def test_a_late_stray_byte_costs_one_row(seen):
    *good, bad = seen("a.csv", ("a\n" + f"{'é' * 500}\n" * 300).encode() + b"\xff\n")
    assert (set(good), bad) == ({f"a[{'é' * 500}]"}, "bad_encoding")


@pytest.mark.parametrize("content", ["a\né\nè\n".encode() + b"\xff\n", "a\nCafé\n".encode() + b"Cr\xc3\n"])
def test_damaged_utf8_is_not_taken_for_another_encoding(seen, content):
    with pytest.raises(DataError, match="UTF-8 with some bytes that are not"):
        seen("a.csv", content)


@pytest.mark.parametrize(
    ("value", "encoding"),
    [
        ("Café", "cp1252"),
        ("€12", "cp1252"),
        ("£5", "cp1252"),
        ("à 5 €", "cp1252"),
        ("Стол дубовый", "cp1251"),
        ("木製テーブル①", "cp932"),
        ("Café", "utf-8"),
        ("軽いテントは山歩きに向いています", "cp932"),
    ],
)
def test_the_first_accent_may_come_late(plan, value, encoding):
    content = ("name,kind\n" + "Oak,table\n" * 150_000 + f"{value},table\n" * 40).encode(encoding)
    assert content.decode(plan("a.csv", content).encoding).endswith(f"{value},table\n")


def test_bad_rows_are_rejected_and_the_rest_go_on(read, tmp_path):
    rows = read("a.csv", "id,a,text\n1,x\n2,x,\n3,,T\n,x,T\n", texts=True)
    assert [(row.code, row.raw, row.stage) for row in rows[:3]] == [
        ("ragged_row", "1,x", "read"),
        ("no_text", "2,x,", "read"),
        ("empty_record", "3,,T", "read"),
    ]
    assert [row.id for row in rows[1:]] == ["2", "3", f"{tmp_path / 'a.csv'}:3"]


@pytest.mark.parametrize(
    ("last", "expected"), [("3,z", "a[3], b[z]"), ('3,"z"', "a[3], b[z]"), ('3,12"', 'a[3], b[12"]')]
)
def test_an_unclosed_quote_loses_no_other_row(seen, last, expected):
    assert seen("a.csv", f'a,b\n1,"x\n2,y\n{last}\n') == ["bad_quote", "a[2], b[y]", expected]


def test_a_quoted_value_may_span_lines(read):
    [row] = read("a.csv", 'a,text\r\n1,"One, two.\r\n\r\nThree, ""four""."\r\n', texts=True)
    assert row.text == 'One, two.\n\nThree, "four".'


def test_tsv_may_hold_bare_quotes(seen):
    assert seen("a.tsv", 'a\tb\n"Big" tent\t1\n') == ['a["Big" tent], b[1]']


def test_a_list_of_mrs_needs_no_quotes(seen):
    assert seen("a.txt", 'MR\na[x], b[y]\n"a[z]"\nJust words\n') == ["a[x], b[y]", "a[z]", "not_an_mr"]


def test_generation_sets_aside_only_the_named_text_column(read, seen):
    content = "a,ref,description\nx,R,D\n"
    assert seen("a.csv", content, text_column="REF") == ["a[x], description[D]"]
    assert seen("a.csv", content, text_column="absent") == ["a[x], ref[R], description[D]"]
    assert read("a.csv", content, text_column="ref")[0].text is None


def test_keep_and_ignore(read):
    [row] = read("a.csv", "sku,a,b,c\ns,x,y,\n", id_column="sku", keep=("a", "b", "c"), ignore=("b",))
    assert (row.id, row.record.facts) == ("s", (Fact("a", "x"),))
    assert row.kept == (("a", "x"), ("b", "y"), ("c", None))


@pytest.mark.parametrize(
    ("content", "options", "error", "message"),
    [
        ("", {}, DataError, "is empty"),
        ("a,b\n", {}, DataError, "is empty"),
        ("a, A\n1,2\n", {}, DataError, "two columns named 'A'"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", {}, DataError, "not a text file"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, DataError, "damaged gzip"),
        ("It rained, so we left.\nThen it stopped.\n", {}, DataError, "prose"),
        ("a[x], b[y]\na[z], b[w]\n", {}, DataError, "no header"),
        ("a,b\n1,2\n", {"texts": True}, DataError, "no text column.*'a', 'b'"),
        ("id,text\n1,T\n", {"texts": True}, DataError, "no facts"),
        ("a,ref,Text\n1,2,3\n", {"texts": True}, UsageError, "'ref', 'Text'"),
        ("a,b\n1,2\n", {"texts": True, "text_column": "c"}, UsageError, "--text-column 'c'.*'a', 'b'"),
        ("a,b\n1,2\n", {"id_column": "c"}, UsageError, "--id-column 'c'"),
        ("a,b\n1,2\n", {"keep": ("c",)}, UsageError, "--keep 'c'"),
        ("a,b\n1,2\n", {"ignore": ("c",)}, UsageError, "--ignore 'c'"),
        ("a,b\n1,2\n", {"format": "cvs"}, UsageError, "csv, .*json"),
        ("a,b\n1,2\n", {"format": "parquet"}, DataError, "not Parquet"),
        ("a,b\n1,2\n", {"format": "jsonl"}, DataError, "no JSON records"),
    ],
)
def test_unusable_files(read, content, options, error, message):
    with pytest.raises(error, match=message):
        read("a.csv", content, **options)
