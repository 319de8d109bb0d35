"""The first stage of a deep-generation job: treebanks and raw text in, trees out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from pydantic import TypeAdapter

from dnlg.errors import DataError, RowError, UsageError
from dnlg.formats import Piece, ReadOptions
from dnlg.formats.trees import format_conllu, read_trees
from dnlg.formats.trees.raw_text import Passage, read_passages
from dnlg.parsers import ParserChoice, ParserSpec
from dnlg.parsers.raw_text import (
    LONGEST_SENTENCE,
    Overlong,
    TextParser,
    choose_ud_parser,
    load_text_parser,
    splits_sentences,
)
from dnlg.records import Rejected
from dnlg.treebank import Sentence, TreeRow
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.inputs.parsing import with_parses
from dnlg_pipelines.inputs.reading import describe, plan_tasks

_PARSES = TypeAdapter(list[Sentence | Overlong])


@dataclass(frozen=True)
class _Unparsed:
    """A row on its way to the parser. Rejected rows go along, so that the last stage accounts for all."""

    row: TreeRow | Passage | Rejected


def choose_text_parser(pieces: Sequence[Piece], parser: ParserChoice) -> ParserSpec | None:
    """The model that will parse the raw text among `pieces`, if there is any."""
    return choose_ud_parser(parser.name, parser.lang, parser.model) if any(map(_is_text, pieces)) else None


def read(
    engine: Engine,
    pieces: Sequence[Piece],
    limit: int | None = None,
    name: str = "read",
    parser: ParserSpec | None = None,
) -> Dataset:
    """Read each piece in a task of its own, and parse raw text in many. `limit` counts trees and passages."""
    text = [piece for piece in pieces if _is_text(piece)]
    if text and not parser:
        raise DataError(
            f"{describe(text)} is raw text, which can only be trained on. Give a CoNLL-U or CoNLL-2009 file."
        )
    planned = plan_tasks(engine, pieces, limit)
    if text and parser:
        settings = Broadcast.of((limit, splits_sentences(parser)))
        unparsed = engine.run(Map(f"{name} text", _read_unparsed, _Unparsed, settings), planned)
        found = with_parses(engine, unparsed, _Unparsed, _passages, _parse, load_text_parser, parser)
        rows = engine.run(Map(f"{name} parses", _trees, TreeRow), found)
    else:
        rows = engine.run(Map(name, _read, TreeRow, Broadcast.of(limit)), planned)
    if not rows.rows and not rows.rejected:
        raise DataError(f"{describe(pieces)} has no sentences. Check that it was exported in full.")
    return rows


def stream(pieces: Sequence[Piece]) -> Iterator[TreeRow | Rejected]:
    return chain.from_iterable(map(read_trees, pieces))


def refuse_columns(options: ReadOptions, require: Sequence[str]) -> None:
    """Trees have no columns, and a flag that did nothing would mislead."""
    flags = {
        "--text-column": options.text_column,
        "--id-column": options.id_column,
        "--ignore": options.ignore,
        "--keep": options.keep,
        "--require": require,
    }
    if given := [flag for flag, value in flags.items() if value]:
        raise UsageError(f"{given[0]} names a column of a table, and the input holds trees. Leave it out.")


def reject(row: TreeRow, stage: str, error: RowError) -> Rejected:
    return Rejected(
        row.id, row.source, row.row, format_conllu(row.sentence), stage, error.code, error.message
    )


def _is_text(piece: Piece) -> bool:
    return piece.format == "text"


def _read(pieces: list[Piece], limit: int | None) -> Iterator[TreeRow | Rejected]:
    return islice(stream(pieces), limit)


def _read_unparsed(pieces: list[Piece], settings: tuple[int | None, bool]) -> Iterator[_Unparsed]:
    limit, unwrap = settings
    files = (read_passages(piece, unwrap) if _is_text(piece) else read_trees(piece) for piece in pieces)
    return islice((_Unparsed(row) for rows in files for row in rows), limit)


def _passages(item: _Unparsed) -> list[str]:
    return [item.row.text] if isinstance(item.row, Passage) else []


def _parse(passages: list[str], parser: TextParser) -> Iterator[tuple[str, str]]:
    return zip(
        passages, (_PARSES.dump_json(list(each)).decode() for each in parser.parse(passages)), strict=True
    )


def _trees(items: list[tuple[_Unparsed, dict[str, str]]], _: None) -> Iterator[TreeRow | Rejected]:
    for item, parses in items:
        if isinstance(item.row, Passage):
            yield from _rows(item.row, _PARSES.validate_json(parses[item.row.text]))
        else:
            yield item.row


def _rows(passage: Passage, sentences: Sequence[Sentence | Overlong]) -> Iterator[TreeRow | Rejected]:
    """A passage's sentences share its row, since no task knows how many came before. Their ids differ."""
    for number, sentence in enumerate(sentences):
        id = f"{passage.source}:{passage.row}{f'.{number}' if number else ''}"
        if isinstance(sentence, Sentence):
            yield TreeRow(id, passage.source, passage.row, sentence)
        else:
            cause = (
                f"a sentence has {sentence.words:,} words, and the limit for parsing is {LONGEST_SENTENCE}. "
                "Split it, or put each sentence on a line of its own."
            )
            rejected = replace(passage, text=sentence.text).rejected("parse", "too_many_words", cause)
            yield replace(rejected, id=id)
