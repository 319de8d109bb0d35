"""Running the METEOR program. Its scores are checked in test_official_scores.py."""

from importlib.metadata import PackageNotFoundError
from pathlib import Path

import pytest

from dnlg.errors import DnlgError, UsageError
from dnlg.formats import parse_record
from dnlg.metrics import Item, meteor_jar, open_protocol, score_in_full


def meteor_of(text, reference="the owl sat on a branch"):
    item = Item(parse_record("name[Owl]"), reference, (text,), 0)
    return score_in_full(open_protocol("atis", Path()), [item], meteor=True)["meteor"]


@pytest.fixture
def own_jar(tmp_path, monkeypatch):
    """A release whose jar is not one."""
    (tmp_path / "data").mkdir()
    (tmp_path / "data/paraphrase-en.gz").touch()
    (tmp_path / "meteor.jar").write_text("not a jar")
    monkeypatch.setenv(meteor_jar.JAR_VARIABLE, str(tmp_path / "meteor.jar"))
    monkeypatch.setattr(meteor_jar, "_running", {})
    return tmp_path


def test_odd_texts_keep_questions_and_answers_in_step(meteor):
    assert meteor_of("") == 0
    assert 0 < meteor_of("zebra ||| the owl sat on a branch") < 1
    assert 0 < meteor_of("the owl\nsat ||||| on\r\u2028a branch") < 1
    assert meteor_of("the CAFÉ shut", "the café shut") == pytest.approx(1)
    assert meteor_of("the owls sat on a branch") > meteor_of("the vans sat on a branch")


def test_without_the_extra(monkeypatch):
    def absent(name):
        raise PackageNotFoundError(name)

    monkeypatch.delenv(meteor_jar.JAR_VARIABLE, raising=False)
    monkeypatch.setattr(meteor_jar, "distribution", absent)
    with pytest.raises(UsageError, match=r"not installed.*pip install pycocoevalcap==.*DNLG_METEOR_JAR"):
        meteor_of("an owl")


def test_without_java(own_jar, monkeypatch):
    monkeypatch.setenv("PATH", str(own_jar))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(UsageError, match="needs Java"):
        meteor_of("an owl")


def test_without_the_paraphrase_table(own_jar):
    (own_jar / "data/paraphrase-en.gz").unlink()
    with pytest.raises(UsageError, match=r"paraphrase-en\.gz, which is not there"):
        meteor_of("an owl")


def test_a_jar_that_does_not_run(meteor, own_jar):
    with pytest.raises(DnlgError, match=r"METEOR stopped \(.*jar.*\)\. Check that"):
        meteor_of("an owl")
