import os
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
