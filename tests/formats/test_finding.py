import pytest

from dnlg.errors import UsageError
from dnlg.formats import ReadOptions, find_files, plan_pieces


def test_folders_globs_and_uris(tmp_path):
    for name in ["a b.csv", "c[1].JSONL.gz", "sub/d.tsv", ".e.csv", ".git/f.csv", "_SUCCESS", "README.md"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    data = [tmp_path / "a b.csv", tmp_path / "c[1].JSONL.gz", tmp_path / "sub/d.tsv"]
    assert find_files([str(data[1]), str(tmp_path), data[0].as_uri()]) == data
    assert find_files([f"{tmp_path}/*"]) == data
    assert find_files([f"{tmp_path}/**/*.tsv"]) == data[2:]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("{}/a.csv", "does not exist"),
        ("{}/*.csv", "No file matches"),
        ("{}", "holds no"),
        ("x3://a", "x3://"),
    ],
)
def test_nothing_found(tmp_path, name, message):
    with pytest.raises(UsageError, match=message):
        find_files([name.format(tmp_path)])


def test_the_checksum_follows_the_content(tmp_path):
    for name, content in {"a.csv": "a\n1\n", "b.csv": "a\n1\n", "c.csv": "a\n2\n"}.items():
        (tmp_path / name).write_text(content)
    a, b, c = plan_pieces([str(tmp_path)], ReadOptions())
    assert a.checksum == b.checksum != c.checksum
