"""A system's outputs for trees: an output folder, ordered trees, an SR'19 submission, or one text a line."""

import re
from collections.abc import Iterator
from typing import Any

from dnlg.errors import DataError, RowError
from dnlg.formats import Piece, ReadOptions, plan_pieces
from dnlg.formats.trees import parse_tree
from dnlg.formats.trees.detection import CONLL09, CONLLU
from dnlg.metrics.protocol import View
from dnlg.metrics.trees import TEXT_COMMENT, why_unfinished, write_view
from dnlg.records import Rejected, is_made
from dnlg.storage import Place
from dnlg.treebank import TreeRow
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Map
from dnlg_pipelines.evaluation import outputs
from dnlg_pipelines.evaluation.outputs import Folder, Output, Outputs
from dnlg_pipelines.inputs import reading_trees
from dnlg_pipelines.results import publishing, rejections

_FORMATS = (CONLLU, CONLL09)
_COLUMNS = {"text": "text", "forms": "tokens", "lemmas": "conll"}
_ID_COMMENT = re.compile(r"#\s*sent_id\s*=(.*)")


def is_of_trees(manifest: publishing.Manifest) -> bool:
    return all(entry["format"] in (format.name for format in _FORMATS) for entry in manifest["inputs"])


def read_outputs(engine: Engine, path: Place, manifest: publishing.Manifest, view: View) -> Outputs:
    if manifest:
        folder = engine.create("output", [[outputs.open_folder(path, manifest)]])
        rows = engine.run(Map("read outputs", _read_folder, Output, Broadcast.of(view)), folder)
        return Outputs(rows, checksums=tuple(entry["checksum"] for entry in manifest["inputs"]))
    if outputs.is_texts_table(path):
        stage = Map("read outputs", _read_table, Output, Broadcast.of(view))
        return Outputs(engine.run(stage, outputs.file_of(engine, path)))
    opening = outputs.read_text_opening(path)
    # The reader takes spaces for tabs, but here they part the words of a text.
    if "\t" in opening and any(format.recognise(opening) for format in _FORMATS):
        pieces = plan_pieces([str(path)], ReadOptions())
        stage = Map("read outputs", _read_ordered, Output, Broadcast.of(view))
        rows = engine.run(stage, engine.create("pieces", [pieces]))
        rejections.warn_rejected(pieces, rows)
        return Outputs(rows)
    if any(map(TEXT_COMMENT.match, opening.splitlines())):
        return Outputs(
            engine.run(Map("read submission", _read_submission, Output), outputs.file_of(engine, path))
        )
    return outputs.read_lines(engine, path)


def count_inputs(engine: Engine, manifest: publishing.Manifest) -> int | None:
    """How many trees a folder's inputs hold, unless they have changed or gone."""
    if not (pieces := outputs.find_inputs(manifest)):
        return None
    rows = reading_trees.read(engine, pieces)
    return rows.rows + rows.rejected


def view_of(row: TreeRow, view: View, advice: str) -> str:
    if cause := why_unfinished(row.sentence):
        raise DataError(f"{row.source} row {row.row} (from 0) {cause}. {advice}")
    return write_view(row.sentence, view)


def own_id(id: str, source: str, row: int) -> str:
    """The `sent_id`, or nothing for an id that was made from the position."""
    return "" if is_made(id, source, row) else id


def _read_folder(folders: list[Folder], view: View) -> Iterator[Output]:
    (folder,) = folders
    column = _COLUMNS[view]
    for position, entry in enumerate(outputs.read_entries(folder, [column])):
        texts = _texts_of(entry[column], view) if column in entry else ()
        yield Output(position, texts, own_id(entry["id"], entry["source"], entry["row"]))


def _read_table(files: list[tuple[str, str]], view: View) -> Iterator[Output]:
    """Texts that come without their tokens or trees are scored as the lines of a file are."""
    for position, (id, cells) in enumerate(outputs.table_entries(files, "text")):
        own = view if _COLUMNS[view] in cells else "text"
        yield Output(position, _texts_of(cells[_COLUMNS[own]], own) if cells["text"] else (), id)


def _texts_of(cell: Any, view: View) -> tuple[str, ...]:
    if view != "lemmas":
        return (" ".join(cell) if view == "forms" else cell,)
    try:
        return (write_view(parse_tree(cell), view),)
    except RowError:  # inserted words can take a tree past the reader's size limit
        return ()


def _read_ordered(pieces: list[Piece], view: View) -> Iterator[Output | Rejected]:
    for position, row in enumerate(reading_trees.stream(pieces)):
        if isinstance(row, Rejected):
            yield row  # it keeps its place too, as a row with no text
            texts = []
        else:
            texts = [view_of(row, view, "Give `dnlg evaluate` what was generated from this file.")]
        yield Output(position, tuple(texts), own_id(row.id, row.source, row.row))


def _read_submission(files: list[tuple[str, str]], _: None) -> Iterator[Output]:
    """Each `# text` is a row, and so is a `# sent_id` that has none."""
    position, id = 0, None
    for line in outputs.stream_lines(files):
        if named := _ID_COMMENT.match(line):
            if id is not None:
                yield Output(position, (), id)
                position += 1
            id = named[1].strip()
        elif written := TEXT_COMMENT.match(line):
            text = written[1].strip()
            yield Output(position, (text,) if text else (), id or "")
            position, id = position + 1, None
    if id is not None:
        yield Output(position, (), id)
