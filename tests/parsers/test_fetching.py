import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dnlg.errors import DnlgError, UsageError
from dnlg.parsers import choose_parser, fetch_model, load_parser
from dnlg.parsers.store import put_in_place

pytestmark = pytest.mark.usefixtures("home")


def delivers(option, name="en_core_web_sm"):
    """A downloader that leaves a model's package in the folder given by `option`."""
    return f"""
import json, pathlib
assert any({name!r} in argument for argument in sys.argv)
model = pathlib.Path(sys.argv[sys.argv.index({option!r}) + 1], "{name}/{name}-3.8.0")
model.mkdir(parents=True)
(model / "config.cfg").write_text({option!r})
(model / "meta.json").write_text(json.dumps(dict(lang={name[:2]!r}, pipeline=["parser"])))
"""


@pytest.mark.parametrize("program", ["micromamba", "conda"])
def test_choosing_fetches_from_conda_forge_once(program, home, stub):
    stub(program, "assert 'conda-forge' in sys.argv" + delivers("--prefix"))
    spec = choose_parser("auto", "en", None)
    assert list((home / "spacy").iterdir()) == [spec.path]
    assert (spec.path / "config.cfg").read_text() == "--prefix"
    stub(program, "sys.exit('fetched twice')")
    assert fetch_model("spacy", "en") == spec


@pytest.mark.parametrize("conda", [None, "sys.exit(1)", "pass"], ids=["absent", "fails", "brings nothing"])
def test_spacy_downloads_where_conda_does_not(conda, stub):
    if conda:
        stub("conda", conda)
    stub("spacy.py", delivers("--target", "de_core_news_sm"))
    spec = fetch_model("spacy", "de")
    assert (spec.lang, (spec.path / "config.cfg").read_text()) == ("de", "--target")


def test_a_failed_or_stalled_download_leaves_nothing_and_is_worth_retrying(home, stub, monkeypatch):
    stub("micromamba", delivers("--prefix") + "import time; time.sleep(600)")
    monkeypatch.setenv("DNLG_DOWNLOAD_TIMEOUT", "1")
    with pytest.raises(DnlgError, match=r"micromamba: not done after 1 s.*dnlg setup") as failure:
        fetch_model("spacy", "en")
    assert failure.value.exit_code == 1
    assert list((home / "spacy").iterdir()) == []


@pytest.mark.parametrize("name", ["spacy", "stanza"])
def test_a_failure_quotes_the_downloader(name):
    with pytest.raises(DnlgError, match=f"no network.*dnlg setup --parser {name} --lang en"):
        fetch_model(name, "en")


def test_bad_settings_are_named(home, monkeypatch, tmp_path):
    monkeypatch.setenv("DNLG_DOWNLOAD_TIMEOUT", "soon")
    with pytest.raises(UsageError, match="DNLG_DOWNLOAD_TIMEOUT is 'soon'"):
        fetch_model("spacy", "en")
    (tmp_path / "file").touch()
    monkeypatch.setenv("DNLG_HOME", str(tmp_path / "file"))
    with pytest.raises(UsageError, match="Set DNLG_HOME"):
        fetch_model("spacy", "en")


def test_the_first_of_two_downloads_stays(home):
    def download(name, text, scratch):
        (scratch / "model").mkdir()
        (scratch / "model" / name).write_text(text)
        return scratch / "model"

    for text in ("first", "second"):
        put_in_place(home / "model", partial(download, "weights", text))
    assert (home / "model/weights").read_text() == "first"
    with pytest.raises(UsageError, match="in the way"):
        put_in_place(home / "model", partial(download, "other", ""))


@pytest.fixture
def stanza_server(home, stanza_model, tmp_path, monkeypatch):
    """Serves the tiny model on loopback, to Stanza's real downloader."""
    site = shutil.copytree(stanza_model, tmp_path / "site")
    shutil.copytree(site / "en/lemma", site / "en/tokenize")  # downloaded, but never loaded
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    url = f"http://127.0.0.1:{server.server_port}"
    files = {path.parent.name: path.read_bytes() for path in site.glob("en/*/tiny.pt")}
    listing = {step: {"tiny": {"md5": hashlib.md5(data).hexdigest()}} for step, data in files.items()}
    listing["packages"] = {"default": dict.fromkeys(files, "tiny")}
    # As in Stanza's own list: a lemmatiser that has no file, and a language with nothing but a tokenizer.
    shutil.copytree(site / "en", site / "vi")
    steps = {step: entry for step, entry in listing.items() if step != "lemma"}
    others = {
        "vi": steps | {"packages": {"default": listing["packages"]["default"] | {"lemma": "identity"}}},
        "vie": {"alias": "vi"},
        "my": {"tokenize": listing["tokenize"], "packages": {"default": {"tokenize": "tiny"}}},
    }
    resources = {"url": url + "/{lang}/{filename}", "en": listing, **others}
    (site / "resources_0.json").write_text(json.dumps(resources))
    (tmp_path / "stubs/stanza.py").unlink()
    (tmp_path / "stubs/spacy.py").unlink()
    monkeypatch.setenv("STANZA_RESOURCES_URL", url)
    monkeypatch.setenv("STANZA_RESOURCES_VERSION", "0")
    monkeypatch.setenv("STANZA_MODEL_URL", "default")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


def test_stanza_downloads_a_model_that_auto_then_picks(stanza_server, home):
    spec = fetch_model("stanza", "en")
    assert list((home / "stanza").iterdir()) == [spec.path]
    assert choose_parser("auto", "en", None) == spec
    (tree,) = load_parser(spec).parse([["Aromi", "is", "cheap", "."]])
    assert [word.head for word in tree] == [3, 3, 0, 3]


def test_a_language_whose_words_are_their_own_lemmas(stanza_server):
    (tree,) = load_parser(fetch_model("stanza", "vie")).parse([["Aromi", "is", "cheap", "."]])
    assert [word.head for word in tree] == [3, 3, 0, 3]


@pytest.mark.parametrize("lang", ["tlh", "my"])
def test_a_language_with_no_parser_is_a_usage_error(stanza_server, lang):
    with pytest.raises(UsageError, match=f"Stanza has no parser for the language '{lang}'"):
        fetch_model("stanza", lang)
