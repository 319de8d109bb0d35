import pytest


@pytest.fixture(autouse=True)
def _apart(own_home, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "examples.csv"
