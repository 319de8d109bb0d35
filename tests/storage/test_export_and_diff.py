"""`export` and `diff` reach into a bucket."""

import pytest

from dnlg import storage


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_export_and_diff_in_a_store(cli, demo, s3, tmp_path, name):
    out = demo[0] / "out"
    for file in storage.listing(out):
        storage.copy_file(out / file, storage.place(s3.uri(f"out/{file}")))
    cli("export", out, tmp_path / name)
    cli("export", s3.uri("out"), s3.uri(f"exports/{name}"))
    assert storage.place(s3.uri(f"exports/{name}")).read_bytes() == (tmp_path / name).read_bytes()
    assert "is inside" in cli("export", s3.uri("out"), s3.uri(f"out/{name}"), code=2).err
    assert " 0 changed." in cli("diff", out, s3.uri("out")).out
