import csv
import json
import shutil
from pathlib import Path

import pytest

from dnlg_jobs.demo import NEW_PRODUCTS
from dnlg_pipelines.results import parts

_QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH; `make test` installs it when run as root on Debian")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=_QUIET.split())
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Open an output's report. Afterwards, no page may have asked for anything, failed or shown a dialog."""
    context, trouble = browser.new_context(offline=True), []

    def visit(out, width=1200):
        page, address = context.new_page(), (out / "report.html").as_uri()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))  # also what the policy blocks
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield visit
    context.close()
    assert not trouble


@pytest.fixture
def generated(cli, model, tmp_path):
    """Generate for the demo's first products, each with the given changes, into `tmp_path / "out"`."""

    def generated(changes, *flags, model=model):
        with NEW_PRODUCTS.open(newline="", encoding="utf-8") as file:
            rows = [row | change for row, change in zip(csv.DictReader(file), changes, strict=False)]
        with (tmp_path / "new.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
        cli("generate", tmp_path / "new.csv", "--model", model, "--out", tmp_path / "out", *flags)
        return tmp_path / "out"

    return generated


@pytest.fixture
def forge():
    """Put other tables into an output, since generating a large one would take too long."""

    def forge(out: Path, keys, **tables):
        manifest = json.loads((out / "manifest.json").read_text()) | keys
        for name, table in tables.items():
            shutil.rmtree(out / name)
            parts.write_parts(out / name, table.schema, [table])
        manifest["files"] = {str(path.relative_to(out)): path.stat().st_size for path in out.glob("*/*")}
        manifest.pop("checksums")  # they are of the tables that it had
        (out / "manifest.json").write_text(json.dumps(manifest))

    return forge
