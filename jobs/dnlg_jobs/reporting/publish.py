"""Writing the page into its output. It carries its own scores, so that a later page can keep them."""

import html
import json
import logging
import re
from collections.abc import Mapping
from typing import Any

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.storage import Place
from dnlg.utils.hashing import digest
from dnlg_jobs.reporting.gathering import gather
from dnlg_jobs.reporting.page import render
from dnlg_pipelines.evaluation import outputs
from dnlg_pipelines.results import publishing
from dnlg_pipelines.results.publishing import Manifest

Scores = Mapping[str, Any]

_STAMP = re.compile(r'<meta name="dnlg-stamp" content="([^"]*)">')

_log = logging.getLogger(__name__)


def check_output(out: Place) -> Manifest:
    manifest = outputs.check_output(out) if out.is_dir() else None
    if not manifest:
        raise UsageError(
            f"{out} is not an output folder. Give the folder that was `--out` to `dnlg generate`."
        )
    publishing.check_report(out)
    return manifest


def write_report(
    out: Place, manifest: Manifest, scores: Scores | None = None, model: Place | None = None
) -> Place:
    """With no `scores`, it keeps any that the page had. `model` is where the model is, if it has moved."""
    scores = scores or _stamp(out, manifest).get("scores", {})
    findings = gather(out, manifest, model)
    for note in findings.notes:
        _log.warning("%s", note)
    stamp = {"output": _identity(manifest), "scores": scores, "complete": not findings.notes}
    return publishing.add_report(out, manifest, render(findings, scores, json.dumps(stamp)))


def refresh(out: Place, scores: Scores | None = None) -> Place | None:
    """For a run: leaves an up-to-date page alone, and fails with only a warning, as the texts are safe."""
    try:
        manifest = check_output(out)
        stamp = _stamp(out, manifest)
        if stamp.get("complete") and (not scores or json.dumps(scores) == json.dumps(stamp["scores"])):
            return out / publishing.REPORT
        return write_report(out, manifest, scores)
    except Exception as error:
        cause = str(error).rstrip(".") or type(error).__name__
        _log.warning("The texts are in %s, but their report was not written: %s.", out, cause)
        _log.info("Write it with `dnlg report %s`.", out)
        return None


def _stamp(out: Place, manifest: Manifest) -> dict[str, Any]:
    """What the present page says of itself, if it is about this very output."""
    try:
        found = _STAMP.search(storage.retrying((out / publishing.REPORT).read_bytes).decode())
        stamp = json.loads(html.unescape(found[1])) if found else {}
    except (FileNotFoundError, ValueError):
        return {}
    return stamp if stamp.get("output") == _identity(manifest) else {}


def _identity(manifest: Manifest) -> str:
    return digest(manifest["fingerprint"], manifest["created"])
