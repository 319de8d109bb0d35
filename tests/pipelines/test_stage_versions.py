"""A stage's results outlast an upgrade of other code, so its version must cover all the code that it runs."""

import ast
import sys
from collections import defaultdict

import pytest

from dnlg.models.integrity import sources
from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS, NEW_SENTENCES, TREEBANK
from dnlg_pipelines import versions
from dnlg_pipelines.dataflow import tasks

pytestmark = pytest.mark.usefixtures("own_home")


def test_no_import_is_missed():
    for module, text in sources().items():
        nodes = list(ast.walk(ast.parse(text)))
        named = [
            (node, alias.name) for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
        ]
        expected = {
            f"{n.module}.{name}" if f"{n.module}.{name}" in sources() else n.module for n, name in named
        }
        assert versions.imports_of(module) >= expected & sources().keys()
        assert not any(node.level for node, _ in named), module
        whole = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        assert whole.isdisjoint(sources()) or module == versions.__name__, module


def test_no_stage_runs_code_outside_its_version(cli, model, tree_model, tmp_path, monkeypatch):
    outside, work = defaultdict(set), tasks._work

    def watched(stage, attempt, action):
        def act(state):
            ran = set()

            def note(frame, *_):
                if frame.f_code.co_flags & 1:  # a function, and not the import of a module or a class
                    ran.add(frame.f_globals.get("__name__"))

            usual = sys.gettrace()
            sys.settrace(note)
            try:
                return action(state)
            finally:
                sys.settrace(usual)
                if not getattr(stage, "version", ""):
                    outside[stage.name] |= (ran & sources().keys()) - versions.modules_of(
                        stage, tasks.run_all
                    )

        return work(stage, attempt, act)

    monkeypatch.setattr(tasks, "_work", watched)
    flags = "--workers", 1, "--cache", tmp_path / "cache"
    cli("train", CATALOGUE, "--model", tmp_path / "records", "--limit", 60, *flags)
    cli("train", TREEBANK, "--model", tmp_path / "trees", "--limit", 40, *flags)
    cli("deepen", NEW_SENTENCES, "--model", tree_model, "--out", tmp_path / "deep", *flags)
    cli("generate", tmp_path / "deep/deep.conllu", "--model", tree_model, "--out", tmp_path / "said", *flags)
    cli("evaluate", tmp_path / "said", "--references", NEW_SENTENCES, *flags)
    for more in (), ("--previous", tmp_path / "out", "--ban", "wool"):
        cli("generate", CATALOGUE, "--model", model, "--out", tmp_path / "out", "--limit", 30, *more, *flags)
    cli("generate", NEW_PRODUCTS, "--model", model, "--out", tmp_path / "new", "--explain", *flags)
    cli("evaluate", tmp_path / "out", "--references", CATALOGUE, *flags)
    assert {"read", "count fragments", "fit classifiers", "generate"} <= outside.keys()
    assert not {stage: modules for stage, modules in outside.items() if modules}


@pytest.mark.parametrize(
    ("changed", "redone"),
    [("dnlg_pipelines.exporting.xlsx", set()), ("dnlg.deep_generation.svm.fit", {"fit classifiers"})],
)
def test_an_upgrade_redoes_only_the_stages_that_it_touches(
    cli, tmp_path, result, monkeypatch, changed, redone
):
    def train(name):
        flags = "--limit", 40, "--workers", 1, "--cache", tmp_path / "cache"
        cli("train", TREEBANK, "--model", tmp_path / name, *flags)
        return {work["stage"] for work in result(tmp_path / name).manifest["work"] if work["new_rows"]}

    assert "fit classifiers" in train("before")
    hash_of = versions._hash_of
    monkeypatch.setattr(versions, "_hash_of", lambda module: hash_of(module) + "!" * (module == changed))
    after = train("after")
    assert after >= redone and "read" not in after and bool(after) == bool(redone)
