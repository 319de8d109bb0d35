import pandas as pd
import pytest

import dnlg
from dnlg_jobs.demo import NEW_PRODUCTS


@pytest.fixture(scope="module")
def opened(model):
    return dnlg.load(model)


@pytest.fixture
def frame():
    return pd.read_csv(NEW_PRODUCTS)


@pytest.fixture
def from_csv(cli, model, result, tmp_path):
    """What the command writes for a frame that pandas has saved."""

    def from_csv(frame, *flags):
        frame.to_csv(tmp_path / "frame.csv", index=False, float_format="%g")
        cli("generate", tmp_path / "frame.csv", "--model", model, "--out", tmp_path / "out", *flags)
        return result(tmp_path / "out").texts

    return from_csv
