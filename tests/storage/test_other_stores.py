"""Google's and Azure's stores through Arrow's own clients and an emulator on loopback; HDFS by a stand-in."""

import base64
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
from pyarrow import fs

from dnlg import storage
from dnlg.formats import find_files
from dnlg.storage import clients, remote
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.dataflow.attempts import attempting

KEY = base64.b64encode(b"for the emulator only").decode()


@contextmanager
def serving(command, folder, **variables):
    """The command's last argument is to be a free port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*command, str(port)], cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while True:
                assert process.poll() is None
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def through(monkeypatch, store):
    """dnlg works out the paths, but `store` takes the requests, so that no library looks for credentials."""
    monkeypatch.setattr(remote, "client", lambda bucket, small: (store, clients.client(bucket)[1]))


@pytest.fixture
def google(tmp_path, monkeypatch):
    if not find_spec("gcp_storage_emulator"):
        pytest.skip('gcp-storage-emulator is not installed; run pip install ".[dev]"')
    flags = "start --in-memory --quiet --default-bucket shop --host 127.0.0.1 --port"
    with serving([sys.executable, "-m", "gcp_storage_emulator", *flags.split()], tmp_path) as address:
        through(monkeypatch, fs.GcsFileSystem(anonymous=True, endpoint_override=address, scheme="http"))
        yield lambda name: f"gs://anonymous:@shop/{name}?endpoint_override={address}&scheme=http"


@pytest.fixture
def azure(tmp_path, monkeypatch):
    if not (program := shutil.which("azurite-blob")):
        pytest.skip("Azurite is not on PATH; `npm install azurite` provides it")
    flags = "--disableTelemetry --inMemoryPersistence --skipApiVersionCheck --blobHost 127.0.0.1 --blobPort"
    with serving([program, *flags.split()], tmp_path, AZURITE_ACCOUNTS=f"tester:{KEY}") as address:
        where = {
            f"{api}_storage_{name}": value
            for api in ("blob", "dfs")
            for name, value in [("authority", address), ("scheme", "http")]
        }
        through(monkeypatch, store := fs.AzureFileSystem("tester", account_key=KEY, **where))
        store.create_dir("shop")
        yield lambda name: f"abfs://tester@{address}/shop/{name}?credential_kind=anonymous"


@pytest.mark.parametrize("kind", ["google", "azure"])
def test_a_run_finds_globs_clears_dead_drafts_and_prunes(request, cli, demo, model, result, tmp_path, kind):
    uri = request.getfixturevalue(kind)
    for name in "in/day=1/new.csv", "in/day=1/deep/other.csv", ".out.draft-dead/texts/a":
        storage.write_file(storage.place(uri(name)), NEW_PRODUCTS.read_bytes())
    assert [path.name for path in find_files([uri("in/*/*.csv")])] == ["new.csv"]
    flags = "--model", model, "--out", uri("out"), "--cache", uri("cache"), "--workers", 1
    for more in ("--limit", 3), ():
        cli("generate", uri("in/*/*.csv"), *flags, *more)
    with storage.local_copy(storage.place(uri("out"))) as out:
        assert [row["text"] for row in result(out).texts] == [
            row["text"] for row in result(demo[0] / "out").texts
        ]
    assert "Removed 0" not in cli("prune", "--older-than", 0, "--cache", uri("cache")).out
    assert {name.partition("/")[0] for name in storage.listing(storage.place(uri("")))} == {"in", "out"}


@pytest.mark.parametrize(
    "uri",
    [
        "abfs://account.dfs.core.windows.net/shop/a/b",
        "abfss://account.blob.core.windows.net/shop/a/b",
        "abfs://shop@account.dfs.core.windows.net/a/b",
        "abfs://account@127.0.0.1:1/shop/a/b",
        "abfs://account@shop/a/b",
    ],
)
def test_each_form_of_azures_uris_names_a_path_in_its_container(uri):
    place = storage.place(f"{uri}?credential_kind=anonymous")
    assert str(place) == uri
    assert [each.call(lambda _, path: path) for each in (place, *place.parents)] == [
        "shop/a/b",
        "shop/a",
        "shop",
    ]


class Growing:
    """Like HDFS and Azure, it empties a file when that is opened, and shows it as it grows."""

    def __init__(self, type_name, moves, opened):
        self.type_name, self._moves, self._opened, self._disk = type_name, moves, opened, fs.LocalFileSystem()

    def __getattr__(self, name):
        return getattr(self._disk, name)

    def open_output_stream(self, path, **options):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        stream = self._disk.open_output_stream(path, **options)
        self._opened()
        return stream

    def move(self, source, target):
        if not self._moves:
            raise NotImplementedError("Only an account with a hierarchical namespace can move a file")
        self._disk.move(source, target)


@pytest.fixture
def growing(tmp_path, monkeypatch):
    def growing(*settings):
        monkeypatch.setattr(remote, "client", lambda *_: (Growing(*settings), str(tmp_path)))
        return storage.place("hdfs://127.0.0.1:1/")

    return growing


@pytest.mark.parametrize(("type_name", "moves"), [("hdfs", True), ("abfs", True), ("abfs", False)])
def test_a_file_is_never_seen_half_written(growing, tmp_path, type_name, moves):
    seen = []
    (tmp_path / "a").write_text("old")
    storage.write_file(
        growing(type_name, moves, lambda: seen.append((tmp_path / "a").read_text())) / "a", b"new"
    )
    assert seen == ["old"]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "new"}


def test_progress_is_read_while_it_is_written(growing):
    attempts, seen = [], []
    folder = growing("hdfs", True, lambda: seen.extend(each.take_ticks() for each in attempts))
    with attempting(folder / "stage", "run", frozenset(), 1, False) as attempt:
        storage.write_file(attempt.scratch / "progress" / f"read.9.{'0' * 32}.{'0' * 32}.tmp", b"")
        attempts.append(attempt)
        attempt.tick("read", 4)
        assert seen
        assert sum(each["read"] for each in [*seen, attempt.take_ticks()]) == 4
