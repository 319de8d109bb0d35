import pytest

from dnlg.errors import DataError, UsageError
from dnlg.formats import ReadOptions, plan_pieces
from dnlg.parsers import ParserChoice
from dnlg_pipelines.engines.local_engine import LocalEngine
from dnlg_pipelines.inputs import reading_trees
from dnlg_pipelines.results import rejections

GOOD = "1\tRain\train\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tfell\tfall\tVERB\t_\t_\t0\troot\t_\t_\n\n"
BAD = GOOD.replace("\t0\t", "\t7\t")


@pytest.fixture
def engine(tmp_path):
    return LocalEngine(tmp_path / "cache", workers=1)


@pytest.fixture
def plan(tmp_path):
    def plan(files):
        for name, content in files.items():
            (tmp_path / name).write_text(content)
        return plan_pieces([str(tmp_path / name) for name in files], ReadOptions())

    return plan


def test_treebanks_need_no_parser(engine, plan):
    pieces = plan({"a.conllu": GOOD + BAD + GOOD, "b.conllu": GOOD})
    assert reading_trees.choose_text_parser(pieces, ParserChoice("spacy", "xx")) is None
    rows = reading_trees.read(engine, pieces)
    assert list(rows.read()) == [row for row in reading_trees.stream(pieces) if hasattr(row, "sentence")]
    assert (rows.rows, rows.rejected) == (3, 1)
    first = reading_trees.read(engine, pieces, limit=2)
    assert (first.rows, first.rejected) == (1, 1)


def test_one_dataset_accounts_for_treebanks_and_raw_text(engine, plan, stanza_model, tmp_path):
    lines = ["Aromi is cheap.", "", "pub " * 300, "It is\0 good.", *["Alex serves good food."] * 260]
    pieces = plan({"a.conllu": BAD + GOOD, "b.txt": "\n".join(lines)})
    parser = reading_trees.choose_text_parser(pieces, ParserChoice("auto", "en", stanza_model))
    rows = reading_trees.read(engine, pieces, parser=parser)
    assert len(rows.parts) > 1
    trees = list(rows.read())
    assert [tree.row for tree in trees] == [1, 0, *range(4, 264)]
    assert trees[1].id == f"{tmp_path}/b.txt:0"
    assert [node.relation for node in trees[1].sentence.nodes] == ["nsubj", "cop", "root", "punct"]
    assert [(row.row, row.stage, row.code) for row in rejections.in_input_order(pieces, rows)] == [
        (0, "read", "missing_head"),
        (2, "parse", "too_many_words"),
        (3, "read", "bad_encoding"),
    ]
    with pytest.raises(DataError, match="3 of 265 rows"):
        rejections.check_rejected(pieces, 0.01, rows)


def test_raw_text_needs_stanza(engine, plan):
    pieces = plan({"b.txt": "Aromi is cheap.\n"})
    with pytest.raises(DataError, match=r"b\.txt is raw text"):
        reading_trees.read(engine, pieces)
    with pytest.raises(UsageError, match="not UD's"):
        reading_trees.choose_text_parser(pieces, ParserChoice("spacy", "en"))


def test_a_treebank_with_no_sentences(engine, plan):
    with pytest.raises(DataError, match="has no sentences"):
        reading_trees.read(engine, plan({"a.conllu": "# newdoc\n"}))
