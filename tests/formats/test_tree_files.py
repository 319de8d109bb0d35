import gzip
import tracemalloc
from contextlib import suppress
from dataclasses import astuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tree_files import format_sr19

from dnlg.errors import DataError, UsageError
from dnlg.formats import ReadOptions, holds_trees, plan_pieces, read_piece
from dnlg.formats.trees import format_conllu, is_deep, parse_tree, read_trees, reading
from dnlg.records import Rejected

FIRST = (
    "# sent_id = first\n"
    "1\tCafés\tcafé\tNOUN\t_\tNumber=Plur\t2\tnsubj\t_\t_\n"
    "2\tclose\tclose\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n"
)
SECOND = "1\tRain\train\tNOUN\t_\t_\t0\troot\t_\t_\n"
TREEBANK = f"{FIRST}\n{SECOND}\n"
FOURTEEN = "1\tllueve\tllover\t_\tVV\tVV\t_\t_\t0\t_\tROOT\tROOT\t_\t_\n"
SAVED = {
    "bom": TREEBANK.encode("utf-8-sig"),
    "joined boms": f"\ufeff{FIRST}\n\ufeff{SECOND}",
    "crlf": TREEBANK.replace("\n", "\r\n"),
    "cr": TREEBANK.replace("\n", "\r"),
    "utf-16": TREEBANK.encode("utf-16"),
    "cp1252": TREEBANK.encode("cp1252"),
    "gzip": gzip.compress(TREEBANK.encode()),
    "no final line": TREEBANK.rstrip(),
    "blank lines": f"\n\n{FIRST}\n\n\n{SECOND}\n\n",
    "white separators": f"{FIRST} \t\n{SECOND}\t\t\n",
    "trailing tabs": TREEBANK.replace("\n", "\t\t\n"),
    "spaces": TREEBANK.replace("\t", " "),
    "aligned": TREEBANK.expandtabs(16),
    "empty cells": TREEBANK.replace("\t_", "\t"),
    "heading": f"# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n\n{TREEBANK}",
    "other columns": (
        "# global.columns = ID HEAD DEPREL FORM LEMMA UPOS FEATS MISC OWN\n# sent_id = first\n"
        "1\t2\tnsubj\tCafés\tcafé\tNOUN\tNumber=Plur\t_\t*\n2\t0\troot\tclose\tclose\tVERB\t_\tSpaceAfter=No\t*\n\n"
        "1\t0\troot\tRain\train\tNOUN\t_\t_\t*\n"
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(plan, way):
    piece = plan("trees", SAVED[way], texts=True)
    assert [(row.id, row.row, row.sentence) for row in read_trees(piece)] == [
        ("first", 0, parse_tree(FIRST)),
        (f"{piece.source}:1", 1, parse_tree(SECOND)),
    ]


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.tsv", TREEBANK, "conllu"),
        ("a.conll", TREEBANK, "conllu"),
        ("a.conllu", FOURTEEN, "conll09"),
        ("a.conllu", "1\tRain\n", "conllu"),
        ("a.conll", "1\tRain\n", "conll09"),
        ("a.tsv", "id\tb\tc\td\te\tf\tg\th\ti\tj\n" + SECOND * 3, "tsv"),
    ],
)
def test_content_tells_the_format_before_the_name(plan, name, content, format):
    assert plan(name, content).format == format


def test_trees_and_records_do_not_mix(plan, tmp_path):
    trees, table = plan("a.conllu", TREEBANK), plan("b.csv", "colour\nred\n")
    assert holds_trees([trees]) and not holds_trees([table])
    with pytest.raises(UsageError, match=r"a\.conllu holds trees and .*b\.csv holds records"):
        holds_trees(plan_pieces([str(tmp_path)], ReadOptions()))
    with pytest.raises(DataError, match="holds trees"):
        read_piece(trees)
    with pytest.raises(DataError, match="holds records"):
        read_trees(table)


def test_declared_columns_must_hold_a_tree(plan):
    with pytest.raises(DataError, match="has no HEAD, DEPREL"):
        plan("a.conllup", "# global.columns = ID FORM\n1\tRain\n")


def test_a_sentence_without_lemmas_keeps_its_forms_if_its_file_has_them(plan):
    bare = SECOND.replace("rain", "_")
    for before, form in [(TREEBANK, "Rain"), ("", "")]:
        *_, last = read_trees(plan("a.conllu", before + bare))
        assert (last.sentence.nodes[0].lemma, last.sentence.nodes[0].form) == ("Rain", form)


@pytest.mark.parametrize("chunk", [1, 2, 7, 1 << 18])
def test_a_bad_tree_costs_only_itself(plan, late_damage, monkeypatch, chunk):
    monkeypatch.setattr(reading, "_CHUNK", chunk)
    bad = FIRST.replace("\t0\t", "\t9\t")
    content = f"\n{SECOND}\n \n\n{bad}\n".encode() + FIRST.encode().replace(b"close", b"\xff", 1) + b"\n"
    rows = list(read_trees(plan("a.conllu", content + SECOND.encode())))
    assert [isinstance(row, Rejected) for row in rows] == [False, True, True, False]
    assert (rows[1].id, rows[1].row, rows[1].raw, rows[1].stage) == ("first", 1, bad.rstrip(), "read")
    assert [(row.code, row.message.split(":")[0]) for row in rows[1:3]] == [
        ("missing_head", "Line 8"),
        ("bad_encoding", "Line 12"),
    ]


@pytest.mark.parametrize(("unit", "code"), [(SECOND, "too_many_words"), ("word ", "too_long")])
def test_a_huge_sentence_is_not_held_in_memory(plan, unit, code):
    huge = (unit * (20_000_000 // len(unit))).rstrip()
    piece = plan("a.conllu", f"{huge}\n\n1\tRain\n\n{SECOND}")
    tracemalloc.start()
    first, second, third = read_trees(piece)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000
    assert first.code == code
    assert second.message.startswith(f"Line {len(huge.splitlines()) + 2}:")
    assert third.sentence == parse_tree(SECOND)


EDITS = st.lists(
    st.tuples(st.integers(0, 160), st.sampled_from([b"", *(b"%c" % c for c in b"\t\n #_-.019=|\xff\0")]))
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([TREEBANK, FOURTEEN, format_sr19(parse_tree(FIRST))]), EDITS)
def test_any_damage_gives_a_tree_or_a_reason(plan, text, edits):
    content = bytearray(text.encode())
    for at, byte in edits:
        content[at : at + 1] = byte
    with suppress(DataError):
        for row in read_trees(plan("a.conllu", bytes(content))):
            if isinstance(row, Rejected):
                "".join(map(str, astuple(row))).encode()
            else:
                assert len(parse_tree(format_conllu(row.sentence)).nodes) == len(row.sentence.nodes)


def real(shared, name):
    path = shared / "treebanks" / f"{name}.conllu.gz"
    if not path.exists():
        pytest.skip("the public treebanks are not here")
    (piece,) = plan_pieces([str(path)], ReadOptions())
    return path, [row.sentence for row in read_trees(piece)]


@pytest.mark.parametrize(
    "name",
    [
        "en_ewt/dev",
        "en_gum/dev",
        "fr_sequoia/dev",
        "es_ancora/dev",
        *(
            pytest.param(f"{name}/train", marks=pytest.mark.corpora)
            for name in ("en_ewt", "en_gum", "fr_sequoia")
        ),
    ],
)
def test_ud_treebanks_are_written_back_byte_for_byte(shared, name):
    path, sentences = real(shared, name)
    written = "".join(f"{format_conllu(sentence)}\n" for sentence in sentences)
    assert written.encode().splitlines() == gzip.decompress(path.read_bytes()).splitlines()


@pytest.mark.parametrize(("name", "nodes"), [("fr_sequoia/dev.t1", 10_007), ("en_ewt/dev.t2", 16_533)])
def test_sr19_inputs(shared, name, nodes):
    _, sentences = real(shared, f"srst/sr19/{name}")
    assert [node.form for sentence in sentences for node in sentence.nodes] == [""] * nodes
    assert {is_deep(sentence.nodes) for sentence in sentences} == {name.endswith("t2")}


def test_sr19_training_files_agree_with_their_treebank(shared):
    files = (real(shared, f"srst/sr19/fr_sequoia/train.{kind}")[1] for kind in ("ud", "t1", "t2"))
    own_words = []
    for ud, surface, deep in zip(*files, strict=True):
        assert [(node.form, node.head) for node in surface.nodes] == [
            (node.form, node.head) for node in ud.nodes
        ]
        words = dict(zip(surface.ids or range(1, len(surface.nodes) + 1), surface.nodes, strict=True))
        assert all(link in words for node in deep.nodes for link in node.links)
        own_words += [words[node.links[0]].lemma == node.lemma for node in deep.nodes if node.links]
    assert sum(own_words) > 0.99 * len(own_words)
