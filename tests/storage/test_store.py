"""Objects in a real S3 server: finding, reading and writing them, and what happens when it fails."""

import gzip
import io
import itertools
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dnlg import storage
from dnlg.errors import DnlgError, UsageError
from dnlg.formats import ReadOptions, find_files, plan_pieces, read_piece

LARGE = 25 << 20  # three parts of an upload
NAMES = [
    *("a b.csv", "c+é%20[1].JSONL.gz", "day=1/d.tsv", "day=2/sub/e.csv", "day=10/f.csv", "README.md"),
    *(".g.csv", ".git/h.csv", "_SUCCESS", "_temporary/i.csv"),
]


@pytest.mark.parametrize(
    "pattern", ["", "*", "**", "**/*.csv", "day=?", "day=?/*", "*/sub/*.csv", "?*.csv", "day=1", NAMES[1]]
)
def test_a_store_finds_what_a_disk_does(s3, tmp_path, pattern):
    for name in NAMES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
        s3.write(name, b"")
    on_disk = [str(path.relative_to(tmp_path)) for path in find_files([f"{tmp_path}/{pattern}"])]
    assert list(map(str, find_files([s3.uri(pattern)]))) == list(map(s3.bare, on_disk))


def test_formats_are_read_and_a_change_is_noticed(s3):
    table = io.BytesIO()
    pq.write_table(pa.table({"id": [str(n) for n in range(9)], "name": ["Aromi"] * 9}), table, 4)
    s3.write("in/a.parquet", table.getvalue())
    s3.write("in/b.csv.gz", gzip.compress(b"id,name\n9,Zizzi\n"))
    s3.write("in/c.jsonl", b'{"id": "10", "name": "Clowns"}\n')
    pieces = plan_pieces([s3.uri("in")], ReadOptions())
    assert [row.id for piece in pieces for row in read_piece(piece)] == [str(n) for n in range(11)]
    s3.write("in/c.jsonl", b'{"id": "11", "name": "Clowns"}\n')
    again = plan_pieces([s3.uri("in")], ReadOptions())
    assert again[:-1] == pieces[:-1]
    assert again[-1].checksum != pieces[-1].checksum


def test_an_object_that_changes_during_one_request_is_noticed(s3, proxy):
    s3.write("in.csv", b"id,name\n1,Aromi\n")
    (piece,) = plan_pieces([proxy.store.uri("in.csv")], ReadOptions())
    proxy.fault = lambda method, path: method == "GET" and s3.write("in.csv", b"id,name\n1,Zizzi\n")
    with pytest.raises(DnlgError, match="changed") as caught:
        next(read_piece(piece))
    assert caught.value.exit_code == 1


@pytest.mark.parametrize("size", [0, 5, LARGE])
def test_a_file_goes_there_and_back(s3, tmp_path, size):
    content = os.urandom(size)
    (tmp_path / "a").write_bytes(content)
    for source, target in itertools.pairwise([tmp_path / "a", s3 / "b é.gz", s3 / "c/d", tmp_path / "e"]):
        storage.copy_file(source, target)
    assert (tmp_path / "e").read_bytes() == content
    assert s3.files() == {"b é.gz": content, "c/d": content}


@pytest.mark.parametrize("step", ["?uploads", "partNumber=2&", "partNumber=3&", "?uploadId="])
def test_a_failed_upload_leaves_the_earlier_object(s3, proxy, tmp_path, step):
    s3.write("a", b"earlier")
    (tmp_path / "a").write_bytes(bytes(LARGE))
    proxy.fault = lambda method, path: step in path and (507, "XMinioStorageFull")
    with pytest.raises(DnlgError, match="has space"):
        storage.copy_file(tmp_path / "a", proxy.store / "a")
    assert s3.files() == {"a": b"earlier"}


def test_a_file_on_its_way_to_a_store_is_private(s3):
    with storage.atomically(s3 / "a") as staging:
        staging.write_text("rows")
        assert staging.stat().st_mode & 0o077 == 0
    assert s3.files() == {"a": b"rows"}


def test_passing_errors_are_retried(s3, proxy):
    turns = itertools.cycle([(503, "SlowDown"), (500, "InternalError"), (502, ""), None])
    proxy.fault = lambda method, path: method in ("PUT", "GET") and next(turns)
    storage.write_file(proxy.store / "a", b"content")
    assert (proxy.store / "a").read_bytes() == b"content"
    assert list(storage.listing(proxy.store / "")) == ["a"]


@pytest.mark.parametrize(
    ("fault", "code"), [((403, "AccessDenied"), 2), ((400, "ExpiredToken"), 2), ((403, "QuotaExceeded"), 1)]
)
def test_lasting_errors_are_not(proxy, fault, code):
    proxy.fault = lambda method, path: fault
    with pytest.raises(DnlgError) as caught:
        storage.write_file(proxy.store / "a", b"content")
    assert caught.value.exit_code == code
    assert len(proxy.requests) == 1


def test_a_folder_that_changes_while_it_is_copied_is_not_used(s3, proxy):
    s3.write("model/a", b"old")
    s3.write("model/b", b"old")
    proxy.fault = lambda method, path: path.endswith("/b") and s3.write("model/a", b"newer")
    with pytest.raises(DnlgError, match="was replaced"), storage.local_copy(proxy.store / "model"):
        pass


def test_a_bucket_has_one_connection(s3):
    assert storage.place(s3.uri("a")) == storage.place(s3.uri("a", encoded=True))
    with pytest.raises(UsageError, match="two sets"):
        storage.place(s3.but(port=1).uri("b"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("s3://127.0.0.1:9000/bucket/a", "names no bucket"),
        ("s3:///a", "names no bucket"),
        ("s3://bucket/a?endpoint=127.0.0.1", "no option 'endpoint'"),
        (Path("s3://bucket/a"), "needs to be a string"),
    ],
)
def test_a_mistaken_uri_is_explained(name, message):
    with pytest.raises(UsageError, match=message):
        storage.place(name).exists()
