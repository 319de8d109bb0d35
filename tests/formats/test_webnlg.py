import gzip
import json

import pytest

from dnlg.errors import DataError
from dnlg.formats import ReadOptions, find_files, parse_record, plan_pieces, read_piece
from dnlg.records import Fact, Record

TARN = ["Tarn_(lake)", "surfaceArea", '"1.5"(km²)']
VALE = ["Vale,_Côte", "partOf", "Moor_&_Fell"]


def entry(triples, *texts, more=""):
    lines = "".join(f"<mtriple>{' | '.join(triple).replace('&', '&amp;')}</mtriple>" for triple in triples)
    lexes = "".join(text if text.startswith("<") else f'<lex comment="toFix">{text}</lex>' for text in texts)
    return (
        '<entry category="Lake" eid="Id1">\n<originaltripleset><otriple>a | b | c</otriple>'
        f"</originaltripleset><modifiedtripleset>{lines}</modifiedtripleset>\n{lexes}{more}</entry>\n"
    )


def xml(*entries):
    declaration = "<?xml version='1.0' encoding='utf-8'?>"
    return f"{declaration}\n<benchmark><entries>{''.join(entries)}</entries></benchmark>"


FILE = xml(entry([TARN, VALE], "One.", "Two."), entry([VALE], "Three."))


def test_each_text_is_a_row_that_knows_its_entry(read):
    rows = read("a.xml", FILE, texts=True)
    assert rows[0].record == Record(tuple(Fact(p, o, subject=s) for s, p, o in (TARN, VALE)))
    assert [(row.text, dict(row.kept)) for row in rows] == [
        ("One.", {"category": "Lake", "entry": "0"}),
        ("Two.", {"category": "Lake", "entry": "0"}),
        ("Three.", {"category": "Lake", "entry": "1"}),
    ]


def test_generation_reads_an_entry_once_under_the_id_of_its_texts(read):
    first, second = read("a.xml", FILE, keep=("eid",))
    assert (first.text, first.kept) == (None, (("eid", "Id1"),))
    assert [row.id for row in read("a.xml", FILE, texts=True)] == [first.id, first.id, second.id]
    assert first.id != second.id


def test_an_entry_needs_a_text_only_where_texts_are_read(seen):
    assert seen("a.xml", xml(entry([VALE]))) == ["partOf[Vale,_Côte | Moor_&_Fell]"]
    assert seen("a.xml", xml(entry([VALE])), texts=True) == ["no_text"]


def test_jsonl_gives_the_same_rows(read):
    rows = [
        {"triples": [TARN, VALE], "text": ["One.", "Two."], "category": "Lake"},
        {"triples": [" | ".join(VALE)], "text": ["Three."], "category": "Lake"},
    ]
    ours, theirs = (
        read("a.jsonl", "\n".join(map(json.dumps, rows)), texts=True),
        read("a.xml", FILE, texts=True),
    )
    assert [(r.record, r.text, r.kept) for r in ours] == [(r.record, r.text, r.kept) for r in theirs]
    assert parse_record(json.dumps({"triples": [VALE]})) == theirs[-1].record


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(FILE.encode()),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.encode("cp1252"),
        f"\n  {FILE}",
    ],
    ids=["gzip", "bom", "utf-16", "cp1252", "indented"],
)
def test_however_it_was_saved_and_named(read, content):
    assert read("a.txt", content, texts=True) == read("a.txt", FILE, texts=True)


def test_later_releases(read):
    texts = (
        "<lex lang='en'><references><reference>Vale</reference></references><text>Inner.</text></lex>",
        "<lex lang='ru'>Другой.</lex>",
        "<lex>Outer.<template>AGENT-1</template></lex>",
    )
    links = "<dbpedialinks><dbpedialink>a | sameAs | b</dbpedialink></dbpedialinks>"
    rows = read("a.xml", xml(entry([VALE], *texts, more=links)), texts=True)
    assert [(row.text, len(row.record.facts)) for row in rows] == [("Inner.", 1), ("Outer.", 1)]


def test_a_broken_entry_or_text_costs_only_itself(read, late_damage):
    entries = entry([["a", "b"]], "x"), "<entry/>", entry([], "x"), entry([VALE], " ", "STRAY", "Good é é.")
    rows = read("a.xml", xml(*entries).encode().replace(b"STRAY", b"\xff"), texts=True)
    assert [(row.row, getattr(row, "code", None)) for row in rows] == [
        (0, "bad_triple"),
        (1, "bad_triple"),
        (2, "empty_record"),
        (3, "no_text"),
        (3, "bad_encoding"),
        (3, None),
    ]
    assert "<mtriple>a | b</mtriple>" in rows[0].raw


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILE[:-30], "not valid XML"),
        (xml(entry([VALE], "A & B")), r"not valid XML \(.*line 4"),
        ('<!DOCTYPE benchmark [<!ENTITY a "x">]><benchmark>&a;</benchmark>', "DOCTYPE"),
        ("<project><name>x</name></project>", "no <entry>"),
    ],
)
def test_a_broken_file_is_an_error(read, content, message):
    with pytest.raises(DataError, match=message):
        read("a.xml", content)


def test_entries_arrive_before_the_file_ends(plan):
    rows = read_piece(plan("a.xml", xml(*[entry([VALE], "x")] * 1000)[:-5]))
    assert next(rows).row == 0
    with pytest.raises(DataError):
        list(rows)


def test_a_folder_gives_distinct_ids(tmp_path):
    for name in "1", "2":
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.xml").write_text(FILE, encoding="utf-8")
    pieces = plan_pieces([str(tmp_path)], ReadOptions())
    assert len({row.id for piece in pieces for row in read_piece(piece)}) == 4


def test_other_xml_beside_a_table_is_not_data(tmp_path):
    (tmp_path / "a.csv").write_text("name\nTarn\n")
    (tmp_path / "stats.xml").write_text("<stats/>")
    assert find_files([str(tmp_path)]) == find_files([f"{tmp_path}/*"]) == [tmp_path / "a.csv"]
