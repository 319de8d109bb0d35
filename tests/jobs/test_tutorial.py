"""The tutorial's commands, run in a shell as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Lines that do not hang on which of two close wordings wins, as that can differ between processors.
_STEADY = re.compile(r"(?m)^(?:Texts for|Forecast|No contradiction|  warehouse|runs/).*")


def test_the_english_tutorial_runs_and_prints_what_it_shows(tmp_path):
    english, _ = (ROOT / "docs" / "tutorial.md").read_text("utf-8").split("## In French")
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", english)
    script = "".join(block for language, block in blocks if language == "sh")
    shown = _STEADY.findall("".join(block for language, block in blocks if not language))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert len(shown) == 6
    assert set(shown) <= set(done.stdout.splitlines())
    assert re.search(r"(?m)^Texts: \d+ unchanged, [1-9]\d* changed", done.stdout)
