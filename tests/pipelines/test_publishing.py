"""A result folder is whole or absent, and never takes anything else with it."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnlg.errors import UsageError
from dnlg_pipelines.results import parts, publishing, swapping


def publish(folder, name="a.txt", kind="texts"):
    return publishing.produce(
        folder, kind, name, lambda staging: {"size": (staging / name).write_text("content")}
    )


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_an_earlier_result_is_replaced_entirely(tmp_path):
    publish(tmp_path / "out", "old.txt")
    assert publish(tmp_path / "out", "new.txt")["files"] == {"new.txt": 7}
    assert names(tmp_path / "out") == ["_SUCCESS", "manifest.json", "new.txt"]
    assert names(tmp_path) == ["out"]


def test_a_link_to_a_result_stays_a_link(tmp_path):
    publish(tmp_path / "real")
    (tmp_path / "link").symlink_to("real")
    publish(tmp_path / "link", "new.txt")
    assert (tmp_path / "link").is_symlink()
    assert "new.txt" in names(tmp_path / "real")


def test_a_failed_swap_puts_the_earlier_result_back(tmp_path, monkeypatch):
    earlier = publish(tmp_path / "out")
    rename = Path.rename

    def fail_on_staging(path, target):
        if ".draft-" in path.name:
            raise OSError("no space")
        return rename(path, target)

    monkeypatch.setattr(swapping, "_exchange", lambda one, other: False)
    monkeypatch.setattr(Path, "rename", fail_on_staging)
    with pytest.raises(OSError, match="no space"):
        publish(tmp_path / "out", "new.txt")
    assert publishing.up_to_date(tmp_path / "out", "a.txt") == earlier
    assert names(tmp_path) == ["out"]


def test_a_kill_between_two_renames_loses_nothing(tmp_path):
    earlier = publish(tmp_path / "out")
    (tmp_path / "out").rename(tmp_path / ".out.earlier")
    (tmp_path / ".out.draft-0").mkdir()
    (tmp_path / ".out.lock").touch()
    assert publish(tmp_path / "out") == earlier
    assert names(tmp_path) == ["out"]


@pytest.mark.parametrize("damage", ["_SUCCESS", "a.txt"])
def test_a_damaged_result_is_not_up_to_date_but_can_be_replaced(tmp_path, damage):
    publish(tmp_path / "out")
    (tmp_path / "out" / damage).unlink()
    assert publishing.up_to_date(tmp_path / "out", "a.txt") is None
    publish(tmp_path / "out")
    assert publishing.up_to_date(tmp_path / "out", "a.txt")


def test_other_files_are_never_replaced(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "manifest.json").write_text('{"name": "a web app"}')
    (tmp_path / "file").touch()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    publish(tmp_path / "model", kind="data-to-text")
    publish(tmp_path / "out")
    (tmp_path / "out" / "notes.md").touch()
    for name, reason in {
        "site": "did not write",
        "out": r"did not write \(notes.md\)",
        "file": "is a file",
        "file/out": "not a folder",
        "model": "another kind",
        "model/out": "is inside",
        "here": "working directory",
    }.items():
        with pytest.raises(UsageError, match=reason):
            publishing.check_target(tmp_path / name, "texts")
    with pytest.raises(UsageError, match="this run needs"):
        publishing.check_target(tmp_path / "new", "texts", [tmp_path / "new" / "cache"])


def test_a_file_added_during_the_run_is_safe_too(tmp_path):
    publish(tmp_path / "out")
    with pytest.raises(UsageError):
        publishing.produce(
            tmp_path / "out", "texts", "new", lambda _: (tmp_path / "out" / "notes.md").touch() or {}
        )
    assert "notes.md" in names(tmp_path / "out")


@pytest.mark.parametrize(("rows", "files"), [(0, 1), (4, 1), (9, 3)])
def test_parts_are_bounded_in_order_and_compressed(tmp_path, monkeypatch, rows, files):
    monkeypatch.setattr(parts, "FILE_ROWS", 4)
    schema = pa.schema([("n", pa.int64())])
    parts.write_parts(tmp_path, schema, (pa.table({"n": [n]}) for n in range(rows)))
    assert len(names(tmp_path)) == files
    assert pq.read_table(tmp_path)["n"].to_pylist() == list(range(rows))
    if rows:
        assert pq.read_metadata(tmp_path / "part-00000.parquet").row_group(0).column(0).compression == "ZSTD"
