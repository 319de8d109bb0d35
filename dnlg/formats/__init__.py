"""Readers: files, tables and strings in, records or trees out. `registry` lists the formats."""

from dnlg.formats.cells.evidence import check_settled
from dnlg.formats.files.finding import find_files
from dnlg.formats.files.pairing import pair_texts
from dnlg.formats.pieces import Piece, ReadOptions
from dnlg.formats.reading import holds_trees, names_trees, parse_record, plan_pieces, read_piece
from dnlg.formats.records.mr import format_record

__all__ = [
    "Piece",
    "ReadOptions",
    "check_settled",
    "find_files",
    "format_record",
    "holds_trees",
    "names_trees",
    "pair_texts",
    "parse_record",
    "plan_pieces",
    "read_piece",
]
