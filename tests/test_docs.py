"""The manual's commands, run in a shell as they are written; its links; and its list of flags."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from typer.main import get_command

from dnlg_jobs.cli import app
from dnlg_jobs.config import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page)
    return "".join(block for named, block in found if named == language)


@pytest.fixture
def run(tmp_path):
    for folder in "examples", "jobs":
        (tmp_path / folder).symlink_to(ROOT / folder)
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    }

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def not_printed(shown, printed):
    """The lines of `shown`, in which `…` stands for anything, that are no line of `printed`."""
    patterns = {line: ".*".join(map(re.escape, line.split("…"))) for line in shown.splitlines()}
    assert patterns
    return [line for line, pattern in patterns.items() if not re.search(f"(?m)^{pattern}$", printed)]


def test_the_readme_writes_the_text_that_it_opens_with(run, tmp_path):
    """Its `console` blocks need more: see `make test-install` and `databases/test_readme.py`."""
    readme = (ROOT / "README.md").read_text("utf-8")
    (quoted,) = re.findall(r"(?m)^> (.*)", readme)
    run("sh", "-ec", blocks(readme, "sh"))
    assert quoted in pq.read_table(tmp_path / "runs" / "out" / "texts")["text"].to_pylist()
    assert run(sys.executable, "-c", blocks(readme, "python")).strip() == quoted


def test_the_tutorial_prints_and_lists_what_it_shows(run, tmp_path):
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    assert not_printed(blocks(page, ""), run("sh", "-ec", blocks(page, "sh"))) == []
    listed = (tmp_path / "runs" / "wording.yaml.bak").read_text("utf-8")
    assert not_printed(blocks(page, "yaml"), listed) == []


def test_the_page_on_examples_prints_what_it_shows(run):
    page = (ROOT / "docs" / "examples.md").read_text("utf-8")
    printed = run("sh", "-ec", blocks(page, "sh"))
    assert not_printed(blocks(page, ""), printed) == []
    assert "20 of 50 rows are in examples.csv" in printed


def test_the_page_on_deep_generation_runs(run):
    page = (ROOT / "docs" / "deep-generation.md").read_text("utf-8")
    assert "Texts for 12 of 12 rows are in runs/sentences/texts" in run("sh", "-ec", blocks(page, "sh"))


def commands(command, name):
    yield name, command
    for word, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{name} {word}")


def test_the_reference_has_every_command_flag_and_key_and_no_other_flag():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    found = dict(commands(get_command(app), "dnlg"))
    assert [name for name in found if f"`{name}" not in page] == []

    options = (option for command in found.values() for each in command.params for option in each.opts)
    flags = {option for option in options if option.startswith("--")}
    keys = {"--" + key.replace("_", "-") for key in KEYS if f"`{key}`" not in page}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", page)) == flags | keys | {"--help"}


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    paths = re.findall(r"`(\w+/[\w/.]*)`", page)
    assert paths
    assert [p for p in paths if not any((ROOT / top / p).exists() for top in ("", "jobs", "pipelines"))] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
