import csv

import pytest

from dnlg_jobs.demo import CATALOGUE, NEW_PRODUCTS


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
