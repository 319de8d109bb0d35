"""The public corpora, as their files in conf/ describe them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from dnlg.formats import Piece, ReadOptions, pair_texts, plan_pieces, read_piece
from dnlg.records import Row
from dnlg_jobs.config import Config, from_file

CONF = Path(__file__).resolve().parents[1] / "conf"
DOMAINS = ("restaurant", "hotel", "tv", "laptop")
OF_THE_PAPER = (*DOMAINS, "e2e", "webnlg", "atis", "weathergov", "robocup")
CORPORA = (*OF_THE_PAPER, "webnlg2020", "rel2text", "taxi")
LENDERS = {"rel2text": "webnlg2020"}  # a corpus that is only tested on, and the one whose model writes for it


@dataclass(frozen=True)
class Split:
    """Files as a configuration names them, relative to the work folder."""

    names: tuple[str, ...]
    texts: tuple[str, ...]
    options: ReadOptions


def conf_file(name: str) -> Path:
    return CONF / f"{'rnnlg-' if name in DOMAINS else ''}{name}.yaml"


def conf_of(name: str) -> Config:
    return from_file(conf_file(name), (), {})


def training(corpus: str) -> Split:
    conf = conf_of(corpus)
    return Split(conf.data, conf.texts, _options(conf, texts=True))


def references(corpus: str) -> Split:
    conf = conf_of(corpus)
    return Split(conf.references, conf.reference_texts, _options(conf, texts=True))


def inputs(corpus: str) -> Split:
    conf = conf_of(corpus)
    return Split(conf.input or conf.references, (), _options(conf, texts=False))


def plan(work: Path, split: Split) -> list[Piece]:
    names = _under(work, split.names)
    paired = pair_texts(names, _under(work, split.texts), split.options.format)
    return plan_pieces(names, replace(split.options, text_files=paired))


def entries(work: Path, split: Split) -> list[list[Row]]:
    """For each record in the files, a row for each of its texts. One that cannot be read has none."""
    rows = (row for piece in plan(work, split) for row in read_piece(piece))
    grouped = groupby(rows, lambda row: (row.source, row.row))
    return [[row for row in entry if isinstance(row, Row)] for _, entry in grouped]


def usable(work: Path, split: Split) -> list[Row]:
    return [row for entry in entries(work, split) for row in entry]


def _options(conf: Config, texts: bool) -> ReadOptions:
    return ReadOptions(conf.format, conf.text_column, conf.id_column, conf.ignore, texts=texts)


def _under(work: Path, names: Sequence[str]) -> list[str]:
    return [str(work / name) for name in names]
