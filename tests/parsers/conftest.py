import sys

import pytest

from dnlg.parsers import choose_parser, spacy_adapter


@pytest.fixture(scope="session")
def spacy_model():
    return choose_parser("spacy", "en", None).path


@pytest.fixture
def stub(tmp_path):
    """Writes a Python script where `home` puts it on PATH, or as a module that shadows a real one."""

    def write(name, code):
        path = tmp_path / "stubs" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!{sys.executable}\nimport sys\n{code}\n")
        path.chmod(0o755)

    return write


@pytest.fixture
def home(tmp_path, monkeypatch, stub):
    """A machine with no model, no conda and no Java, where only stubs can download."""
    stub("spacy.py", "sys.exit('no network')")
    stub("stanza.py", "sys.exit('no network')")
    monkeypatch.setenv("PATH", str(tmp_path / "stubs"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "stubs"))
    monkeypatch.setenv("DNLG_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "stanza_resources"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.delenv("DNLG_DOWNLOAD_TIMEOUT", raising=False)
    monkeypatch.setattr(spacy_adapter, "find_spec", lambda name: None)
    return tmp_path / "home"
