import csv
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pyarrow.parquet as pq
import pytest

from dnlg_jobs.cli import main
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS


@dataclass(frozen=True)
class Done:
    out: str
    err: str


@pytest.fixture(scope="session")
def cli(tmp_path_factory):
    """Run the command in this process, with a cache that the tests share unless they name their own."""
    cache = tmp_path_factory.mktemp("cache")

    def cli(command, *arguments, code=0):
        batch = command in ("demo", "train", "generate", "evaluate", "run")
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


def _rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def catalogue():
    return _rows(CATALOGUE)


@pytest.fixture
def products():
    return _rows(NEW_PRODUCTS)


@pytest.fixture
def save(tmp_path):
    def save(name, rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return save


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
