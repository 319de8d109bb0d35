import gzip
import hashlib
import io
import threading
import zipfile
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
import yaml

from dnlg.datasets import catalogue, download
from dnlg.datasets.catalogue import Corpus, File, load_catalogue

CONTENT = {"lakes/a b.csv": b"name\nTarn\n", "lakes/big.txt.gz": b"Deep.\n", "lakes/t.conllu": b"2\n\n"}


def listed(path, origin, **more):
    return File(path, len(CONTENT[path]), hashlib.sha256(CONTENT[path]).hexdigest(), origin, **more)


LAKES = Corpus(
    "lakes",
    "Model-written lakes",
    "CC0",
    "A model",
    (
        listed("lakes/a b.csv", "o/r/c/a b.csv"),
        listed("lakes/big.txt.gz", "o/r/c/all.zip", member="train/big.txt"),
        listed("lakes/t.conllu", "o/r/c/t", sentences="1:2"),
    ),
)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def on_disk(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path[1:])
        self.server.asked.append(name)
        fault = self.server.faults.pop(0) if self.server.faults else None
        content = self.server.files.get(name)
        if content is None or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:3] if fault == "cut" else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "RETRIES", 2)
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults, server.url = [], [], f"http://127.0.0.1:{server.server_port}/"
        server.files = {
            "o/r/c/a b.csv": b"name\nTarn\n",
            "o/r/c/all.zip": zipped({"retrain/big.txt": "No.", "top/train/big.txt": "Deep.\n", "x": "x"}),
            "o/r/c/t": b"1\n\n2\n\n3\n\n",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(cli, server, monkeypatch):
    monkeypatch.setattr(catalogue, "load_catalogue", lambda: [LAKES])
    return lambda *more, code=0: cli("datasets", "fetch", "lakes", "--mirror", server.url, *more, code=code)


def test_only_the_listed_files_arrive_and_the_licence_is_shown(fetch, tmp_path):
    assert "CC0" in fetch().out
    files = on_disk(tmp_path / "corpora")
    assert files | {"lakes/big.txt.gz": gzip.decompress(files["lakes/big.txt.gz"])} == CONTENT


def test_a_failed_run_is_resumed(cli, fetch, server):
    assert "no (in corpora)" in cli("datasets", "list").out
    server.faults = [None, 503, 503, 503]
    assert "run the command again" in fetch(code=1).err
    assert "partly" in cli("datasets", "list").out
    server.asked.clear()
    fetch()
    assert server.asked == ["o/r/c/all.zip", "o/r/c/t"]
    assert "yes (in corpora)" in cli("datasets", "list").out


def test_passing_errors_are_retried_and_others_are_not(fetch, server):
    server.faults = [403]
    fetch(code=1)
    assert len(server.asked) == 1
    server.faults = ["cut", 429]
    assert "3 of them fetched" in fetch().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"train/big.txt": "Other."}), "wrong checksum"),
        (zipped({"x": "x"}), "has no train/big.txt"),
        (b"<html>", "damaged archive"),
        (None, "HTTP 404"),
    ],
    ids=["checksum", "member", "archive", "missing"],
)
def test_nothing_is_kept_of_a_wrong_file(fetch, server, tmp_path, content, message):
    server.files["o/r/c/all.zip"] = content
    assert message in fetch("--to", "here", code=3).err
    assert list(on_disk(tmp_path)) == ["here/lakes/a b.csv"]


def test_an_endless_download_is_stopped(fetch, server, monkeypatch, tmp_path):
    monkeypatch.setattr(download, "MAX_BYTES", 1000)
    server.files["o/r/c/a b.csv"] = bytes(1 << 18)
    assert "far larger" in fetch(code=3).err
    assert (len(server.asked), on_disk(tmp_path)) == (1, {})


@pytest.mark.parametrize("port", ["{}", "wrong"])
def test_a_proxys_password_is_in_no_message(fetch, server, monkeypatch, port):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", f"http://ann:hunter2@127.0.0.1:{port.format(server.server_port)}")
    server.faults = [407]
    message = fetch(code=1).err
    assert "cannot be fetched" in message
    assert "hunter2" not in message


def test_a_users_file_is_replaced_only_by_force(cli, fetch, server, tmp_path):
    mine = tmp_path / "corpora/lakes/big.txt"
    mine.parent.mkdir(parents=True)
    mine.write_text("Mine.")
    assert "--force" in fetch(code=2).err
    assert (mine.read_text(), server.asked) == ("Mine.", [])
    assert "differs" in cli("datasets", "list").out
    fetch("--force")
    assert on_disk(tmp_path / "corpora") == {name.removesuffix(".gz"): CONTENT[name] for name in CONTENT}


def test_a_fetched_folder_serves_as_a_mirror(fetch, server, tmp_path):
    fetch()
    server.files = on_disk(tmp_path / "corpora")
    fetch("--to", "again")
    assert on_disk(tmp_path / "again") == server.files


def test_mistakes_are_named_before_anything_is_fetched(fetch, server, tmp_path):
    (tmp_path / "file").touch()
    assert "Choose from: lakes" in fetch("lkaes", code=2).err
    assert "--mirror takes" in fetch("--mirror", tmp_path, code=2).err
    assert "--mirror takes" in fetch("--mirror", "", code=2).err
    assert "where a folder belongs" in fetch("--to", "file", code=2).err
    assert not server.asked


def test_the_catalogue_has_every_file_that_conf_names():
    paths = [f"{corpus.root}/{file.path}" for corpus in load_catalogue() for file in corpus.files]
    confs = (Path(__file__).parents[2] / "conf").glob("*.yaml")
    unfetched = ("webnlg2020", "rel2text", "taxi")  # docs/benchmarks.md says where to get these
    keys = [yaml.safe_load(conf.read_text()) for conf in confs if conf.stem not in unfetched]
    named = {str(value) for each in keys for value in each.values()}
    named = {name for name in named if name.startswith(("corpora/", "treebanks/"))}
    assert len(named) > 20
    assert [n for n in named if not any(fnmatch(p, n) or p.startswith(f"{n}/") for p in paths)] == []


def test_the_real_corpora_pass_their_checksums(cli, server, shared):
    corpora = [corpus for corpus in load_catalogue() if (shared / corpus.root).is_dir()]
    archives, stretches = {}, {}
    for corpus in corpora:
        for file in corpus.files:
            content = (shared / corpus.root / file.path).read_bytes()
            content = gzip.decompress(content) if file.path.endswith(".gz") else content
            if file.member:
                archives.setdefault(file.origin, {})[f"top/{file.member}"] = content
            else:
                stretches.setdefault(file.origin, {})[file.sentences] = content
    server.files = {origin: zipped(members) for origin, members in archives.items()}
    server.files |= {origin: b"".join(map(parts.get, sorted(parts))) for origin, parts in stretches.items()}
    cli("datasets", "fetch", *(corpus.name for corpus in corpora), "--mirror", server.url)
    assert cli("datasets", "list").out.count("yes (in") == len(corpora)
    assert len(server.asked) == len(server.files)
