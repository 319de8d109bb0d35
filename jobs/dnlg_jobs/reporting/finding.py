"""An output stores neither its records nor its model, so they are found again through its manifest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from dnlg import storage
from dnlg.errors import DnlgError
from dnlg.formats import Piece
from dnlg.formats.cells.evidence import without_doubts
from dnlg.formats.records.rows import make_rows
from dnlg.formats.registry import format_named, read_entries
from dnlg.formats.trees import read_trees
from dnlg.models.loading import load_model
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.records import Rejected, Row
from dnlg.storage import Place
from dnlg.treebank import TreeRow
from dnlg_jobs.reporting.scanning import Stored
from dnlg_pipelines.evaluation import outputs
from dnlg_pipelines.inputs import reading
from dnlg_pipelines.results.publishing import Manifest, read_manifest


@dataclass(frozen=True)
class Inputs:
    pieces: dict[str, list[Piece]]  # by the source's name in the output
    lost: list[str]  # the paths of those that have changed or gone


def find_model(manifest: Manifest, given: Place | None) -> tuple[RecordModel | TreeModel | None, str]:
    """The model that wrote the texts, or else what became of it."""
    path = given or storage.place(manifest["model"]["path"])
    try:
        model = load_model(path)
    except (DnlgError, OSError):
        problem = "is gone or cannot be read"
    else:
        # An old model opens as a copy, which has a digest of its own.
        if manifest["model"]["digest"] in (model.digest, read_manifest(path).get("digest")):
            return model, ""
        problem = "is not the one that wrote these texts"
    return None, (
        f"The model at {path} {problem}, so the texts are shown as they were stored. "
        f"To trace them, run dnlg report with --model and the folder of model {manifest['model']['digest']}."
    )


def find_inputs(manifest: Manifest, rows: Iterable[Stored]) -> Inputs:
    """Only the files that `rows` came from."""
    sources = {row["source"] for row in rows}
    found = Inputs({}, [])
    for entry in manifest["inputs"]:
        if entry["source"] not in sources:
            continue
        if pieces := outputs.find_inputs({**manifest, "inputs": [entry]}):
            pieces = reading.with_known_columns(pieces, None, manifest["settings"]["ignore"])
            # Generation went ahead, so a column that can be read two ways is one that no text says.
            found.pieces[entry["source"]] = list(map(without_doubts, pieces))
        else:
            found.lost.append(entry["path"])
    return found


def read_rows(inputs: Inputs, rows: Iterable[Stored]) -> Iterator[tuple[Stored, Row | TreeRow]]:
    """Each stored row with the record or tree that it was written for."""
    wanted: dict[str, dict[int, Stored]] = defaultdict(dict)
    for stored in rows:
        wanted[stored["source"]][stored["row"]] = stored
    for source, pieces in inputs.pieces.items():
        for piece in pieces:
            for row in _read_some(piece, wanted[source]):
                if not isinstance(row, Rejected):
                    stored = wanted[source][row.row]
                    # The file may have been found under another name, and a derived id holds the name.
                    yield stored, replace(row, id=stored["id"], source=source)


def _read_some(piece: Piece, wanted: Mapping[int, Stored]) -> Iterator[Row | TreeRow | Rejected]:
    format, positions = format_named(piece.format), range(piece.first_row, max(wanted, default=-1) + 1)
    if format.trees:
        yield from (row for at, row in zip(positions, read_trees(piece), strict=False) if at in wanted)
        return
    # Splitting a file into cells is quick, and making records of them is not.
    for position, entry in zip(positions, read_entries(piece), strict=False):
        if position in wanted:
            yield from make_rows([entry], replace(piece, first_row=position))
