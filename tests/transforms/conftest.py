import csv
import json

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from embedding import FLAGS

from dnlg_jobs.demo import NEW_PRODUCTS


@pytest.fixture(scope="module")
def products():
    with NEW_PRODUCTS.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def trees(tree_model):
    return (tree_model.parent / "deep" / "deep.conllu").read_text(encoding="utf-8").strip().split("\n\n")


@pytest.fixture(scope="module")
def by_command(cli, model, result, tmp_path_factory):
    out = tmp_path_factory.mktemp("embedding") / "out"
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", out, "--workers", 1, *FLAGS)
    return result(out).texts


@pytest.fixture
def on_beam(tmp_path):
    """Run a transform, and return its texts and rejected rows, with their times if asked."""

    def on_beam(elements, transform, before=None, times=False):
        paths = [tmp_path / "texts", tmp_path / "rejected"]

        def note(row, path, at=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
            with path.open("a") as file:
                print(json.dumps((row["id"], float(at), float(window.start)) if times else row), file=file)

        with beam.Pipeline(FnApiRunner()) as pipeline:
            given = pipeline | beam.Create(elements)
            for path, rows in zip(paths, (given | before if before else given) | transform, strict=True):
                path.write_text("")
                rows | path.name >> beam.Map(note, path)
        return [[json.loads(line) for line in path.read_text().splitlines()] for path in paths]

    return on_beam
