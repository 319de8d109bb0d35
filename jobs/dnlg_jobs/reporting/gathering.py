"""All that the page says of an output."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any

from dnlg.choices import Choices
from dnlg.models.record_model import RecordModel
from dnlg.records import Row
from dnlg.storage import Place
from dnlg_jobs.reporting import finding, scanning
from dnlg_jobs.reporting.counting import count_phrases
from dnlg_jobs.reporting.coverage import Coverage, coverage, names_in
from dnlg_jobs.reporting.phrases import Review, make_review
from dnlg_jobs.reporting.samples import Sample, make_sample
from dnlg_jobs.reporting.shortening import VALUE, cut, row_name
from dnlg_pipelines.evaluation.outputs_trees import is_of_trees
from dnlg_pipelines.results.published import wording_of
from dnlg_pipelines.results.publishing import Manifest


@dataclass(frozen=True)
class Fragment:
    count: int
    rows: list[tuple[str, str]]  # the name and the text of a few training rows


@dataclass(frozen=True)
class Findings:
    manifest: Manifest
    coverage: Coverage
    rejected: dict[str, list[scanning.Stored]]
    samples: list[Sample]
    fragments: dict[str, Fragment]
    review: Review | None  # trees have no phrases
    notes: list[str]  # what could not be found again


def gather(out: Place, manifest: Manifest, model_folder: Place | None) -> Findings:
    scan = scanning.scan_texts(out, manifest)
    model, note = finding.find_model(manifest, model_folder)
    notes = [note] if note else []
    unapproved = scanning.scan_unapproved(out, manifest)
    wanted = [*scan.samples, *scan.surveyed, *unapproved]
    inputs = finding.find_inputs(manifest, wanted)
    rows: dict[tuple[str, int], Any] = dict.fromkeys(map(_key, scan.samples))
    surveyed, found, said = set(map(_key, scan.surveyed)), 0, Counter[str]()
    is_rejected = dict.fromkeys(map(_key, scan.surveyed[: scanning.LISTED]), False)
    is_rejected |= dict.fromkeys(map(_key, unapproved), True)
    listed: list[tuple[Row, bool]] = []
    for stored, row in finding.read_rows(inputs, wanted):
        if _key(stored) in rows:
            rows[_key(stored)] = row
        if _key(stored) in surveyed:
            found += 1
            said.update(names_in(row) - set(stored["omitted"]))
        if _key(stored) in is_rejected and isinstance(row, Row):
            listed.append((row, is_rejected[_key(stored)]))
    if inputs.lost:
        notes.append(_lost(inputs.lost))
        found, said = 0, Counter()  # the files that are left may not be like the others
    choices = _choices(out, manifest)
    digest = manifest["model"]["digest"]
    samples = [make_sample(stored, rows[_key(stored)], model, choices, digest) for stored in scan.samples]
    counted = None
    if isinstance(model, RecordModel) and not inputs.lost:
        counted = count_phrases(listed, model, choices, manifest)
    return Findings(
        manifest,
        coverage(said, found, scan.omitted, manifest["counts"]["written"]),
        scanning.scan_rejected(out, manifest),
        samples,
        _fragments(samples, model) if isinstance(model, RecordModel) else {},
        None if is_of_trees(manifest) else make_review(choices, counted),
        notes,
    )


def _key(stored: scanning.Stored) -> tuple[str, int]:
    return stored["source"], stored["row"]


def _choices(out: Place, manifest: Manifest) -> Choices:
    settings = manifest["settings"] | {"wording": wording_of(out, manifest)}
    names = {field.name for field in fields(Choices)} & settings.keys()
    given: dict[str, Any] = {
        name: tuple(settings[name]) if isinstance(settings[name], list) else settings[name] for name in names
    }
    return Choices(**given)


def _fragments(samples: list[Sample], model: RecordModel) -> dict[str, Fragment]:
    ids = {span.fragment for sample in samples for _, span in sample.stretches if span and span.fragment}
    return {
        id: Fragment(
            source.count,
            [(row_name(row.id, row.source, row.row), cut(row.text or "", 2 * VALUE)) for row in source.rows],
        )
        for id in ids
        if (source := model.generator.sources.of(id))
    }


def _lost(paths: list[str]) -> str:
    others = f", like {len(paths) - 1:,} more" if len(paths) > 1 else ""
    return (
        f"The input {paths[0]} has changed or gone{others}, so its texts are shown as they were stored, "
        "and only omissions are counted. To trace them, put it back and run dnlg report again."
    )
