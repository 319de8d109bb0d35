import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import settings

from dnlg.utils.installing import home
from dnlg_jobs.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The public corpora and calibration outputs, which are not part of the project."""
    folder = Path(os.environ.get("DNLG_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip("the public corpora are not here; set DNLG_SHARED to their folder")
    return folder


@pytest.fixture(scope="session")
def stanza_model(tmp_path_factory):
    """The folder of a tiny English model, trained by Stanza's own trainers on a model-written treebank."""
    if find_spec("stanza") is None:
        pytest.skip('Stanza is not installed; run pip install ".[stanza]"')
    folder = tmp_path_factory.mktemp("stanza_model")
    trainer = Path(__file__).parent / "parsers" / "train_stanza.py"
    # In a process of its own, because the trainers reseed and reconfigure the one they run in.
    result = subprocess.run([sys.executable, trainer, folder], capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """Make a DNLG_HOME with the user's parser models and no cache."""
    usual = home()

    def new_home():
        folder = tmp_path_factory.mktemp("home")
        for name in ("spacy", "stanza"):
            if (usual / name).exists():
                (folder / name).symlink_to(usual / name)
        return folder

    return new_home


@pytest.fixture(scope="session")
def _shared_home(new_home):
    return new_home()


@pytest.fixture
def own_home(_shared_home, monkeypatch):
    """One home for all the tests that open old models, so that each is learned again only once."""
    monkeypatch.setenv("DNLG_HOME", str(_shared_home))
    return _shared_home


@dataclass(frozen=True)
class Done:
    out: str
    err: str


@pytest.fixture(scope="session")
def cli(tmp_path_factory):
    """Run the command in this process, with a cache that the tests share unless they name their own."""
    cache = tmp_path_factory.mktemp("cache")

    def cli(command, *arguments, code=0):
        batch = command in ("demo", "train", "deepen", "generate", "wording", "evaluate", "run", "prune")
        own = ["--cache", str(cache)] if batch else []
        with (
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
            pytest.raises(SystemExit) as end,
        ):
            main([command, *own, *map(str, arguments)])
        assert end.value.code == code, err.getvalue()
        return Done(out.getvalue(), err.getvalue())

    return cli


@pytest.fixture(scope="session")
def demo(cli, tmp_path_factory):
    """The demo's folder and what it printed: the one training that most tests share."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, cli("demo", folder, "--workers", 1).out


@pytest.fixture(scope="session")
def model(demo):
    return demo[0] / "model"


@pytest.fixture(scope="session")
def tree_model(demo):
    return demo[0] / "trees" / "model"


@dataclass(frozen=True)
class Result:
    manifest: dict
    texts: list
    rejected: list


@pytest.fixture(scope="session")
def result():
    def result(folder):
        assert (folder / "_SUCCESS").read_bytes() == b""
        tables = (folder / name for name in ("texts", "rejected"))
        rows = (pq.read_table(table).to_pylist() if table.exists() else [] for table in tables)
        return Result(json.loads((folder / "manifest.json").read_text()), *rows)

    return result


@pytest.fixture
def review(cli, tmp_path):
    from reviewing import Review

    return lambda model, rows: Review(cli, model, rows, tmp_path)
