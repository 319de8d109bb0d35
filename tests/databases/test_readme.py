"""The README's way from a PostgreSQL table back to it, run in a shell as it is written."""

import os
import re
import subprocess
import sys
from pathlib import Path

README = Path(__file__).parents[2] / "README.md"


def test_the_readme_fills_the_empty_descriptions_and_no_others(postgres, tmp_path):
    postgres.load("products", "catalogue.csv")
    emptied = "SELECT id FROM products ORDER BY id LIMIT 5"
    postgres.run(
        "DELETE FROM products WHERE id NOT IN (SELECT id FROM products ORDER BY id LIMIT 50)",
        f"UPDATE products SET description = NULL WHERE id IN ({emptied})",
    )
    rows = "SELECT name, description FROM products ORDER BY id"
    before = postgres.run(rows)

    (commands,) = re.findall(r"(?ms)^export SHOP=.*?\n(.*?)^```", README.read_text("utf-8"))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "SHOP": postgres.name, "PGPASSWORD": postgres.password}
    done = subprocess.run(
        ["sh", "-ec", commands], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    after = postgres.run(rows)
    assert after[5:] == before[5:]
    assert [name in text for name, text in after[:5]] == [True] * 5
