import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from dnlg.errors import UsageError
from dnlg.parsers import (
    choice,
    choose_parser,
    installation,
    spacy_adapter,
    stanza_adapter,
    stanza_folder,
)
from dnlg.parsers.stanza_folder import model_files
from dnlg.utils import installing

# The real models are named here so that they are made before `home` hides the libraries and the network.
pytestmark = pytest.mark.usefixtures("spacy_model", "stanza_model", "home")


@pytest.fixture
def both_models(home, spacy_model, stanza_model):
    shutil.copytree(stanza_model, os.environ["STANZA_RESOURCES_DIR"])
    shutil.copytree(spacy_model, home / "spacy" / "en_core_web_sm-3.8")


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_auto_prefers_stanza_where_its_model_is_set_up(both_models):
    assert choose_parser("auto", "en", None).name == "stanza"
    assert choose_parser("spacy", "en", None).name == "spacy"
    shutil.rmtree(os.environ["STANZA_RESOURCES_DIR"])
    assert choose_parser("auto", "en", None).name == "spacy"


def test_without_the_extra_auto_takes_spacy_and_stanza_names_the_install(both_models, monkeypatch):
    monkeypatch.setattr(choice, "find_spec", lambda name: None if name == "stanza" else find_spec(name))
    assert choose_parser("auto", "en", None).name == "spacy"
    with pytest.raises(UsageError, match="pip install 'stanza>="):
        choose_parser("stanza", "en", None)
    assert ("stanza", False, "pip install 'stanza>=1.15'") in installation()


def test_choosing_imports_no_parsing_library(both_models):
    code = (
        "import sys; from dnlg.parsers import *; installation()\n"
        "print(*(choose_parser(name, 'en', None).name for name in ('auto', 'spacy')))\n"
        "print(*{'torch', 'spacy', 'stanza'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "stanza spacy\n\n"


def test_an_installed_model_package_is_used_as_it_is(home, spacy_model, tmp_path, monkeypatch):
    model = shutil.copytree(spacy_model, tmp_path / "site/en_core_web_sm/en_core_web_sm-3.8.0")
    touch(model.parent, "__init__.py")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(spacy_adapter, "find_spec", find_spec)
    assert choose_parser("auto", "en", None).path == model
    assert not home.exists()


def test_the_usual_stanza_folder_is_the_one_stanza_names(monkeypatch):
    from stanza.resources.common import USER_CACHE_DIR

    monkeypatch.delenv("STANZA_RESOURCES_DIR")
    assert stanza_adapter._usual_folder() == Path(USER_CACHE_DIR, "resources")


@pytest.mark.parametrize(("name", "file"), [("spacy", "parser/model"), ("stanza", "en/depparse/tiny.pt")])
def test_a_spec_follows_the_content_and_not_the_place(name, file, request, tmp_path):
    folder = request.getfixturevalue(f"{name}_model")
    copy = shutil.copytree(folder, tmp_path / "copy")
    spec = choose_parser("auto", "en", folder)
    assert (spec.name, spec.lang, spec.path) == (name, "en", folder)
    assert repr(choose_parser(name, "en", copy)) == repr(spec)
    (copy / file).write_bytes(b"retrained")
    assert choose_parser(name, "en", copy).model != spec.model


@pytest.mark.parametrize(
    ("name", "lang", "message"),
    [
        ("auto", "cy", "No parser is set up for the language 'cy'.*dnlg setup --parser stanza --lang cy"),
        ("spacy", "cy", "No parser is set up for the language 'cy'"),
        ("stanza", "de", "dnlg setup --parser stanza --lang de"),
        ("auto", "English", "not a language code"),
        ("spaCy", "en", "auto, stanza, spacy"),
    ],
)
def test_english_never_stands_in(both_models, name, lang, message):
    with pytest.raises(UsageError, match=message):
        choose_parser(name, lang, None)


@pytest.mark.parametrize(("name", "other"), [("spacy", "stanza"), ("stanza", "spacy")])
def test_a_folder_of_another_language_or_library_is_refused(name, other, request):
    folder = request.getfixturevalue(f"{name}_model")
    with pytest.raises(UsageError, match="parses en, not 'de'"):
        choose_parser("auto", "de", folder)
    with pytest.raises(UsageError, match=f"Pass `--parser {name}`"):
        choose_parser(other, "en", folder)


def test_a_folder_with_no_parser_is_refused(tmp_path):
    with pytest.raises(UsageError, match="There is no folder"):
        choose_parser("auto", "en", tmp_path / "absent")
    with pytest.raises(UsageError, match="holds no parser model"):
        choose_parser("auto", "en", tmp_path)
    touch(tmp_path, "config.cfg")
    (tmp_path / "meta.json").write_text('{"lang": "en", "pipeline": ["ner"]}')
    with pytest.raises(UsageError, match="has no dependency parser"):
        choose_parser("auto", "en", tmp_path)


def test_a_downloaded_stanza_folder_gives_its_default_files_and_what_they_need(tmp_path):
    touch(tmp_path / "nb", "pos/a.pt", "pos/b.pt", "depparse/b.pt", "pretrain/v.pt", "pretrain/w.pt")
    listing = {
        "packages": {"default": {"pos": "b", "depparse": "b"}},
        "pos": {"b": {"dependencies": [{"model": "pretrain", "package": "w"}]}},
    }
    (tmp_path / "resources.json").write_text(json.dumps({"url": "", "no": {"alias": "nb"}, "nb": listing}))
    assert model_files(tmp_path, "no") == {
        "pos_model_path": tmp_path / "nb/pos/b.pt",
        "pos_pretrain_path": tmp_path / "nb/pretrain/w.pt",
        "depparse_model_path": tmp_path / "nb/depparse/b.pt",
    }
    (tmp_path / "nb/pretrain/w.pt").unlink()
    with pytest.raises(UsageError, match=r"incomplete.*w\.pt"):
        model_files(tmp_path, "nb")
    (tmp_path / "resources.json").unlink()
    with pytest.raises(UsageError, match=r"several models \(a\.pt, b\.pt\)"):
        model_files(tmp_path, "nb")


def test_installation_says_how_to_get_what_is_missing(stub, tmp_path):
    assert ("spacy model (en)", False, "dnlg setup --parser spacy --lang en") in installation()
    assert installation()[-1][:2] == ("Java", False)
    stub("java", "")
    assert installation()[-1] == ("Java", True, str(tmp_path / "stubs/java"))


def test_installation_finds_the_models(both_models):
    assert [what for what, present, _ in installation() if not present] == ["Java"]


def test_home_follows_dnlg_home_then_xdg(home, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert installing.home() == home
    monkeypatch.delenv("DNLG_HOME")
    assert installing.home() == tmp_path / "dnlg"
    monkeypatch.delenv("XDG_CACHE_HOME")
    assert installing.home() == Path.home() / ".cache/dnlg"


def test_a_stanza_tokenizer_gets_the_character_model_that_it_depends_on(tmp_path):
    for name in "tokenize/news_charlm.pt", "forward_charlm/web.pt", "forward_charlm/books.pt":
        (tmp_path / "en" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "en" / name).touch()
    listed = {"news_charlm": {"dependencies": [{"model": "forward_charlm", "package": "web"}]}}
    (tmp_path / "resources.json").write_text(json.dumps({"en": {"tokenize": listed}}))
    assert stanza_folder.tokenizer_files(tmp_path, "en") == {
        "tokenize_model_path": tmp_path / "en/tokenize/news_charlm.pt",
        "tokenize_forward_charlm_path": tmp_path / "en/forward_charlm/web.pt",
    }
