from importlib.resources import files

import pytest

from dnlg.formats import ReadOptions, plan_pieces, read_piece
from dnlg.records import Row


@pytest.mark.parametrize(
    ("name", "texts", "count"),
    [
        ("e2e/devset.csv*", True, 4672),
        ("e2e/testset.csv", False, 630),
        ("rnnlg/restaurant", True, 5192),
        ("rnnlg/*/test.json*", True, 6170),
        pytest.param("e2e/trainset.csv*", True, 42061, marks=pytest.mark.corpora),
        pytest.param("rnnlg", True, 30842, marks=pytest.mark.corpora),
    ],
)
def test_public_corpora_read_whole(shared, name, texts, count):
    assert kinds_of_row(shared / "corpora" / name, texts) == [Row] * count


@pytest.mark.parametrize(
    ("name", "texts", "count"), [("catalogue.csv", True, 208), ("new_products.csv", False, 20)]
)
def test_samples_read_whole(name, texts, count):
    assert kinds_of_row(files("dnlg_jobs") / "samples" / name, texts) == [Row] * count


def kinds_of_row(path, texts):
    return [
        type(row) for piece in plan_pieces([str(path)], ReadOptions(texts=texts)) for row in read_piece(piece)
    ]
