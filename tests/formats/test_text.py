import gzip
import textwrap

import pytest

from dnlg.errors import DataError
from dnlg.formats import find_files, holds_trees, read_piece
from dnlg.formats.trees import read_trees
from dnlg.formats.trees.raw_text import MAX_PASSAGE, read_passages

STORY = (
    "The ferry left the harbour before the rain began, and nobody on the quay waved. By noon the island "
    "had sunk into the haze behind it, and the gulls that had followed all morning turned back one by one."
)


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (STORY, "text"),
        (f"Chapter One\n\n{STORY}\n", "text"),
        (f"Description\n{STORY}\n", "text"),
        ("Yes, it is.\nNo, it is not.\n", "text"),
        ("雨が降った。\n船が出た。\n", "text"),
        ("the ferry left the harbour\nnobody waved\n", "text"),
        ("colour,size\nred,large\n", "csv"),
        ("colour; size\nred; large\n", "csv"),
        ("colour\tblurb\nred\tIt is red, and we like it.\n", "csv"),
        ("name, text\nTarn, It is red, and we like it.\n", "csv"),
        ("mr\nname[Tarn], colour[red]\n", "csv"),
        ("colour\nred\ndark blue\n", "csv"),
        ('{"a": 1}\n{"a": 2}\n', "jsonl"),
        ("1\tRain\train\tNOUN\t_\t_\t0\troot\t_\t_\n", "conllu"),
    ],
)
def test_what_a_txt_file_holds(plan, content, format):
    assert plan("a.txt", content).format == plan("a.TXT.gz", gzip.compress(content.encode())).format == format


def test_raw_text_is_neither_records_nor_trees_yet(plan):
    piece = plan("corpus", "colour\nred\n", format="text", texts=True)
    assert holds_trees([piece])
    with pytest.raises(DataError, match="looks like prose, not records"):
        read_piece(piece)
    with pytest.raises(DataError, match="raw text, not trees"):
        read_trees(piece)


def test_txt_files_are_found_only_where_there_is_no_other_data(tmp_path):
    for name in ["a.txt", "b.txt.gz", "LICENSE.txt", "LICENSE-data.txt", "readme.txt", "README.md"]:
        (tmp_path / name).touch()
    for name in (str(tmp_path), f"{tmp_path}/*"):
        assert [path.name for path in find_files([name])] == ["a.txt", "b.txt.gz"]
    (tmp_path / "a.conllu").touch()
    for name in (str(tmp_path), f"{tmp_path}/*"):
        assert [path.name for path in find_files([name])] == ["a.conllu"]


def test_a_line_is_a_passage_and_a_bad_one_costs_only_itself(plan, late_damage):
    content = f"Él  va.\r\n\r\n{'a ' * 2 * MAX_PASSAGE}\r\nÉl v".encode() + b"\xff.\r\nFin."
    rows = read_passages(plan("a.txt", content))
    assert [(row.row, getattr(row, "code", None) or row.text) for row in rows] == [
        (0, "Él va."),
        (2, "too_long"),
        (3, "bad_encoding"),
        (4, "Fin."),
    ]


def test_hard_wrapped_lines_form_paragraphs(plan):
    piece = plan("a.txt", "\n\n".join([textwrap.fill(STORY, 60)] * 2))
    assert [(row.row, row.text) for row in read_passages(piece)] == [(0, STORY), (5, STORY)]
    assert len(list(read_passages(piece, unwrap=False))) == 8
    assert not plan("b.txt", STORY.replace(". ", ".\n")).wrapped
