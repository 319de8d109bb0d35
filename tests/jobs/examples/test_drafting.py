"""`dnlg examples` has a language model draft texts. The mock servers' replies are model-written."""

import base64
import json
import socket
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from lamps import POWER, describe, lamps, read

import dnlg
from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.examples import asking

KEY, SMALL_MODEL = "sk-made-up-for-tests", "HuggingFaceTB/SmolLM2-135M-Instruct"


def completion(text, reason="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]}


def faithful(row):
    return completion(describe(row))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers, body))
        facts = body["messages"][0]["content"].partition("Facts:\n")[2]
        answer = self.server.script.pop(0) if self.server.script else self.server.usual
        if callable(answer):
            answer = answer(dict(line.split(": ") for line in facts.splitlines()))
        if answer is None:
            self.server.over.wait(10)
            return
        content = json.dumps(answer[1]).encode()
        self.send_response(answer[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    """It gives the answers of `script`, and then `usual`. None is silence."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.usual, server.over = [], [], faithful, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = "--llm", server.url, "--llm-model", "mock", "--cache", tmp_path / "cache"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def drafts(cli, save, out, server):
    source = save("lamps.csv", lamps())

    def drafts(*flags, rows=3, code=0):
        own = "--out", out, "--rows", rows, "--ignore", "supplier"
        return cli("examples", source, *own, *server.flags, *flags, code=code)

    return drafts


def test_drafts_are_marked_and_train(drafts, cli, out, tmp_path):
    assert "for you to check: 24. Dropped: 0" in drafts(rows=24).out
    assert {row["dnlg_written_by"] for row in read(out)} == {"model-written: mock"}
    cli("train", out, "--model", tmp_path / "model")
    model, lamp = (
        dnlg.load(tmp_path / "model"),
        {"name": "Zed", "price": 7, "power": "solar", "dimmable": "yes"},
    )
    assert model.generate(lamp).text == describe(lamp)
    assert set(model.generator.ontology.fields) == set(lamp)


def test_only_facts_are_sent_and_only_when_asked(drafts, cli, server, out, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    cli("examples", NEW_PRODUCTS, "--out", out)
    assert not server.requests
    drafts("--style", "warm and brief")
    for (headers, body), row in zip(server.requests, read(out), strict=True):
        (message,) = body["messages"]
        task, _, facts = message["content"].partition("Facts:\n")
        assert facts.splitlines() == [
            f"{name}: {row[name]}" for name in ("name", "price", "power", "dimmable")
        ]
        assert (headers["Authorization"], body["model"]) == (f"Bearer {KEY}", "mock")
        assert "warm and brief" in task


def test_a_model_s_ignored_columns_stay_hidden_and_its_corpus_grows(cli, server, save, out, tmp_path):
    corpus = save("corpus.csv", [row | {"blurb": describe(row)} for row in lamps()[:24]])
    train = "--model", tmp_path / "model", "--ignore", "supplier", "--text-column", "blurb"
    cli("train", corpus, *train)
    arguments = "examples", save("lamps.csv", lamps()), "--out", out, "--model", tmp_path / "model"
    assert "--text-column blurb" in cli(*arguments, "--rows", 12, *server.flags).out
    assert len(server.requests) == 12
    assert "Hidden" not in str([body for _, body in server.requests]) + out.read_text("utf-8")
    cli("train", corpus, out, *train)
    assert POWER["solar"] in dnlg.load(tmp_path / "model").generate(lamps()[-1]).text
    assert "trained on" in cli(*arguments, code=2).err


def test_bad_drafts_are_dropped_and_their_rows_stay(drafts, server, out, caplog):
    server.script = [
        lambda row: completion(f"{describe(row)} It is made in Lisbon."),
        lambda row: completion(f"{describe(row)} It lasts 500 hours."),
        lambda row: completion(describe(row)[:-9], "length"),
        completion("Sorry, that is not possible."),
        lambda row: completion(f"<think>Say 4 things.</think>\n{describe(row)}"),
    ]
    drafts(rows=5)
    assert all(why in caplog.text for why in ("'Lisbon'", "'500'", "cut off", "none of the row's values"))
    *dropped, kept = read(out)
    assert [(row["text"], row["dnlg_written_by"]) for row in dropped] == [("", "")] * 4
    assert kept["text"] == describe(kept)


def test_a_name_that_every_draft_invents_is_still_dropped(drafts, server):
    server.usual = lambda row: completion(f"{describe(row)} Buy it at Lumico.")
    assert "Dropped: 25" in drafts(rows=25).out


def test_empty_replies_are_dropped_and_asked_for_again(drafts, server, caplog):
    server.script = [completion(" \n"), completion(None), (200, {"choices": []})]
    drafts(rows=4)
    assert caplog.text.count("it was empty") == 3
    assert "Dropped: 0" in drafts(rows=4).out
    assert len(server.requests) == 7


def test_replies_are_cached_by_what_was_asked(drafts, cli, server, out, tmp_path):
    drafts()
    first = out.read_bytes()
    drafts()
    assert (len(server.requests), out.read_bytes()) == (3, first)
    drafts(rows=4)
    assert len(server.requests) == 4
    drafts("--style", "terse")
    drafts("--llm-model", "other")
    assert len(server.requests) == 10
    cli("prune", "--older-than", 0, "--cache", tmp_path / "cache")
    assert not list((tmp_path / "cache").iterdir())


BUSY = 429, {"error": {"message": "Slow down"}}


def test_a_429_is_retried(drafts, server):
    server.script = [BUSY, BUSY]
    assert "Dropped: 0" in drafts().out
    assert len(server.requests) == 5


def test_limits_that_a_model_refuses_are_left_out(drafts, server):
    server.script = [(400, {"error": {"message": "Unsupported parameter"}})]
    assert "Dropped: 0" in drafts().out
    assert ["max_tokens" in body for _, body in server.requests] == [True, False, False, False]


@pytest.mark.parametrize(
    ("answer", "code", "message"),
    [
        (None, 1, "no reply in 1 seconds"),
        (BUSY, 1, "429 (Slow down)"),
        ((503, {}), 1, "503"),
        ((401, {}), 2, "OPENAI_API_KEY"),
        ((404, {"error": {"message": "No such model"}}), 2, "No such model"),
        ((200, "Welcome"), 2, "did not answer with a chat completion"),
    ],
)
def test_a_failure_loses_nothing(drafts, server, out, monkeypatch, answer, code, message):
    monkeypatch.setattr(asking, "TIMEOUT", 1)
    monkeypatch.setattr(asking, "RETRIES", 1)
    server.script, server.usual = [faithful, faithful], answer
    assert message in drafts(code=code).err
    assert not out.exists()
    server.usual, server.requests = faithful, []
    assert "Dropped: 0" in drafts().out
    assert len(server.requests) == 1


def test_a_server_that_is_down(drafts, server, monkeypatch):
    monkeypatch.setattr(asking, "RETRIES", 0)
    server.shutdown()
    server.server_close()
    assert "Cannot reach" in drafts(code=1).err


def test_credentials_reach_only_the_server(drafts, server, tmp_path, own_home, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    url = server.url.replace("//", "//me:open%2Fsesame@") + "?code=sesame2"
    server.script = [faithful, (404, {"error": {"message": f"Not for {KEY}, open/sesame or sesame2"}})]
    done = drafts("--llm", url, code=2), drafts("--llm", url)
    assert server.requests[0][0].get_all("Authorization") == [
        f"Basic {base64.b64encode(b'me:open/sesame').decode()}"
    ]
    files = [path for path in (*tmp_path.rglob("*"), *own_home.glob("exports/*")) if path.is_file()]
    everything = str([done, caplog.text, files, *(path.read_bytes() for path in files)])
    assert KEY not in everything
    assert "sesame" not in everything
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    drafts()
    assert len(server.requests) == 4


@pytest.fixture
def real_server(tmp_path):
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(SMALL_MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"{SMALL_MODEL} cannot be fetched: {error}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]

    def is_up():
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    log, deadline = tmp_path / "server.log", time.monotonic() + 180
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            while not is_up():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1", process
        finally:
            process.kill()


def test_a_real_server_drafts_texts_that_train(cli, real_server, save, out, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(asking, "MOST_TOKENS", 50)  # so small a model may ramble
    url, process = real_server
    pets = [
        ("Bruno", "dog", "brown"),
        ("Misty", "cat", "grey"),
        ("Pip", "rabbit", "white"),
        ("Rex", "horse", "black"),
    ]
    source = save("pets.csv", [dict(zip(("name", "animal", "colour"), pet, strict=True)) for pet in pets])
    flags = "--out", out, "--llm", url, "--llm-model", SMALL_MODEL, "--cache", tmp_path / "cache"
    cli("examples", source, *flags)
    rows = read(out)
    kept = [row for row in rows if row["text"]]
    assert {row["dnlg_written_by"] for row in kept} == {f"model-written: {SMALL_MODEL}"}, caplog.text
    assert len(kept) + caplog.text.count("Dropped the draft") == len(pets)
    process.kill()
    cli("examples", source, *flags)
    assert read(out) == rows
    cli("train", out, "--model", tmp_path / "model")
    assert json.loads((tmp_path / "model" / "manifest.json").read_text())["counts"]["used"] == len(kept)


def test_it_overwrites_neither_texts_nor_its_input(cli, save, out, server):
    source = save("lamps.csv", lamps())
    cli("examples", source, "--out", out)
    before = save(out.name, [row | {"text": "Mine."} for row in read(out)]).read_bytes()
    assert "--force" in cli("examples", source, "--out", out, *server.flags, code=2).err
    assert (out.read_bytes(), server.requests) == (before, [])
    assert "is an input" in cli("examples", source, "--out", source, "--force", code=2).err
    cli("examples", source, "--out", out, "--force")
    assert {row["text"] for row in read(out)} == {""}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--llm", "http://127.0.0.1:1/v1"], "needs --llm-model"),
        (["--style", "warm"], "Give --llm URL"),
        (["--llm-model", "m"], "Give --llm URL"),
        (["--llm", "", "--llm-model", "m"], "not a URL"),
        (["--llm", "http://me:12/34@127.0.0.1:1/v1", "--llm-model", "m"], "not a URL"),
        (["--ignore", "warehose"], "The nearest is 'warehouse'"),
        (["--out", "examples.doc"], "names no format"),
    ],
)
def test_wrong_usage(cli, out, flags, message):
    assert message in cli("examples", NEW_PRODUCTS, "--out", out, *flags, code=2).err
    assert not out.exists()


def test_a_missing_client_is_named(cli, out, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "pip install" in cli("examples", NEW_PRODUCTS, "--out", out, *server.flags, code=2).err
    cli("examples", NEW_PRODUCTS, "--out", out)
