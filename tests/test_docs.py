"""The README's and the tutorial's commands, run in a shell as they are written, and the docs' links."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from dnlg_jobs.cli import app
from dnlg_jobs.config import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# Lines that do not hang on which of two close wordings wins, as that can differ between processors.
_STEADY = re.compile(
    r"(?m)^(?:Texts for|Forecast|No contradiction|Computed|Wording|These|  warehouse|runs/).*"
)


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


def test_the_readme_runs(run):
    """But for its `console` block, which installs, and which `make test-install` covers."""
    readme = (ROOT / "README.md").read_text("utf-8")
    printed = run("sh", "-ec", blocks(readme, "sh"))
    assert "Texts for 50 of 50 rows are in runs/out/texts" in printed
    assert "Texts for 12 of 12 rows are in runs/sentences/texts" in printed
    assert re.search(
        r"Kiln .*party .*\$52.* (learned|composed)$", run(sys.executable, "-c", blocks(readme, "python"))
    )


def test_the_english_tutorial_runs_and_prints_what_it_shows(run):
    english, _ = (ROOT / "docs" / "tutorial.md").read_text("utf-8").split("## In French")
    printed, shown = run("sh", "-ec", blocks(english, "sh")), _STEADY.findall(blocks(english, ""))
    assert len(shown) >= 9
    assert set(shown) <= set(printed.splitlines())
    assert re.search(r"(?m)^Texts: \d+ unchanged, [1-9]\d* changed", printed)


def test_the_page_on_examples_runs(run):
    page = (ROOT / "docs" / "examples.md").read_text("utf-8")
    assert "20 of 50 rows are in examples.csv" in run("sh", "-ec", blocks(page, "sh"))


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
