import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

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
