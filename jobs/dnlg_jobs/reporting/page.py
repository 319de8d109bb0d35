"""Findings as HTML. Users' text enters only through Jinja's escaping, and the policy forbids all else."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dnlg_jobs.reporting import scores, shortening
from dnlg_jobs.reporting.gathering import Findings
from dnlg_jobs.reporting.samples import Sample
from dnlg_pipelines.evaluation import outputs_trees
from dnlg_pipelines.results import published, publishing

LARGEST = 600_000  # bytes, past which samples are dropped; the phrases have room of their own
_FEWEST = 3  # one for each status
_SCRIPTS = "trees.js", "search.js", "says.js", "phrases.js", "samples.js"  # each needs only those before it
_ASSETS = Path(__file__).parent / "assets"


def render(findings: Findings, scored: Mapping[str, Any], stamp: str) -> bytes:
    style, script = _read("page.css"), "".join(map(_read, _SCRIPTS))
    manifest = findings.manifest
    context = {
        "start": publishing.REPORT_START,
        "stamp": stamp,
        "style": style,
        "script": script,
        "policy": f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        "manifest": manifest,
        "of_trees": outputs_trees.is_of_trees(manifest),
        "settings": _settings(manifest["settings"]),
        "scores": scores.listed(scored),
        "signature": scored.get("signature", ""),
        "coverage": findings.coverage,
        "rejected": findings.rejected,
        "review": findings.review,
        "notes": findings.notes,
    }
    template, samples = _environment().get_template("page.html"), findings.samples
    review = findings.review and asdict(findings.review)
    largest = LARGEST + shortening.embedded_size(review)
    while True:
        shown = sorted(samples, key=lambda sample: sample.position)
        data = _data(shown, findings) | {"review": review}
        page = template.render(context, samples=shown, data=data).encode(errors="replace")
        if len(page) <= largest or len(samples) <= _FEWEST:
            return page
        samples = samples[: max(len(samples) * 3 // 4, _FEWEST)]


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = shortening.COMPACT
    environment.filters |= {"number": "{:,}".format, "cut": shortening.cut, "file_name": shortening.file_name}
    environment.globals |= {"percent": _percent, "width": _width, "row_name": shortening.row_name}
    return environment


def _data(samples: Sequence[Sample], findings: Findings) -> dict[str, Any]:
    """What the script needs. Many fragments cite the same training row, which is therefore given once."""
    used = {span.fragment for sample in samples for _, span in sample.stretches if span}
    rows: dict[tuple[str, str], int] = {}
    fragments = {
        id: [fragment.count, [rows.setdefault(row, len(rows)) for row in fragment.rows]]
        for id, fragment in sorted(findings.fragments.items())
        if id in used
    }
    trees = [tree.boxes for sample in samples for tree in sample.trees]
    return {"fragments": fragments, "rows": list(rows), "trees": trees}


def _settings(settings: Mapping[str, Any]) -> dict[str, str]:
    def written(value: object) -> str:
        return (
            ", ".join(map(str, value)) if isinstance(value, list) else "yes" if value is True else str(value)
        )

    if digest := settings.get("wording"):
        settings = {**settings, "wording": f"{published.WORDING} in the output's folder ({digest})"}
    return {
        name: shortening.cut(written(value), shortening.VALUE) for name, value in settings.items() if value
    }


def _percent(part: int, whole: int) -> str:
    """Rounding never makes a few rows look like none, or nearly all like all."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1:
        return "<0.1%"
    return ">99.9%" if 99.9 < share < 100 else f"{round(share, 1):g}%"


def _width(part: int, whole: int) -> str:
    return f"{max(100 * part / whole, 0.4) if part else 0:.2f}%"


def _read(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
