"""The training stages that turn rows into aligned, parsed texts."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import starmap
from operator import itemgetter

from dnlg.data_to_text.alignment.align import Aligned, align, by_act
from dnlg.data_to_text.alignment.concluding import learn_field, with_units_shared
from dnlg.data_to_text.alignment.observing import observe
from dnlg.data_to_text.alignment.parse import sentences_of, with_trees
from dnlg.data_to_text.alignment.style import Habit, Style, learn_style
from dnlg.data_to_text.alignment.survey import Survey, likeliest_subject
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.kinds import Kind, kind_of, types_in
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.support.restating import restated
from dnlg.hashing import bucket
from dnlg.parsers import Parser, ParserSpec, load_parser
from dnlg.parses import Tree, Word
from dnlg.records import Record, Row
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.dataflow.tallies import tally, totals
from dnlg_pipelines.inputs.parsing import with_parses

SHARD_ROWS = 1_000
_STYLE = ""  # the survey's key for what concerns no field

_word = lru_cache(maxsize=1 << 16)(Word)  # most words recur, and finding one is quicker than making it

_Unparsed = tuple[Aligned, list[str]]  # with each sentence as the parser will get it


@dataclass(frozen=True, order=True)
class Pair:
    record: Record
    text: str


def find_row_types(engine: Engine, rows: Dataset) -> tuple[str, ...]:
    counts = dict(
        engine.run(tally("count types", _types, totals, tuple[tuple[str, bool], int], None), rows).read()
    )
    return tuple(sorted(kind for kind, is_alone in counts if is_alone and (kind, False) not in counts))


def _types(rows: list[Row], state: None) -> Iterator[tuple[str, tuple[str, bool]]]:
    return (("all", found) for row in rows for found in types_in(row.record))


def count_kinds(engine: Engine, rows: Dataset, row_types: tuple[str, ...]) -> dict[Kind, int]:
    stage = tally("count kinds", _kinds, totals, tuple[Kind, int], Broadcast.of(row_types))
    return dict(engine.run(stage, rows).read())


def _kinds(rows: list[Row], row_types: tuple[str, ...]) -> Iterator[tuple[str, Kind]]:
    return (("all", kind_of(row.record, row_types)) for row in rows)


def shard(
    engine: Engine,
    rows: Dataset,
    kind: Kind | None = None,
    size: int | None = None,
    row_types: tuple[str, ...] = (),
) -> Dataset:
    """Deal the pairs out by content, so that no later stage can tell what order or files they came in.

    With a `kind`, only the `size` pairs of that kind are taken.
    """
    state = Broadcast.of((2 * ((size or rows.rows) // (2 * SHARD_ROWS) + 1), kind, row_types))
    return engine.run(ByKey("shard", _deal, _in_order, Pair, state, item=Pair), rows)


def _deal(rows: list[Row], state: tuple[int, Kind | None, tuple[str, ...]]) -> Iterator[tuple[str, Pair]]:
    shards, kind, row_types = state
    for row in rows:
        if kind in (None, kind_of(row.record, row_types)):
            yield str(bucket(shards, row.record, row.text)), Pair(row.record, row.text or "")


def _in_order(shard: str, pairs: list[Pair], state: object) -> list[Pair]:
    return sorted(pairs)


def survey_corpus(engine: Engine, pairs: Dataset, blank: Survey) -> Survey:
    """`blank` has the settings, the types that are rows, and the rules."""
    stage = tally("survey", _observations, _conclude, Field | Style, Broadcast.of(blank))
    found = list(engine.run(stage, pairs).read())
    fields = sorted((row for row in found if isinstance(row, Field)), key=lambda field: field.name)
    style = next(row for row in found if isinstance(row, Style))
    subject = likeliest_subject(fields, blank.language)
    return replace(blank, style=style, fields=with_units_shared(fields, blank.rules), subject=subject)


def _observations(pairs: list[Pair], blank: Survey) -> Iterator[tuple[str, Habit]]:
    for pair in pairs:
        for field, habit in observe(pair.record, pair.text, blank):
            yield field or _STYLE, habit


def _conclude(field: str, counts: Counter[Habit], blank: Survey) -> list[Field | Style]:
    return [learn_style(counts) if field == _STYLE else learn_field(field, counts, blank.settings)]


def parse_corpus(engine: Engine, pairs: Dataset, survey: Survey, parser: ParserSpec) -> Dataset:
    state = Broadcast.of(survey)
    aligned = engine.run(Map("align", _align, _Unparsed, state), pairs)
    found = with_parses(engine, aligned, _Unparsed, itemgetter(1), parse_words, load_parser, parser)
    return engine.run(Map("label trees", _label, Parsed, state), found)


def _align(pairs: list[Pair], survey: Survey) -> Iterator[_Unparsed]:
    for text in (part for pair in pairs for part in by_act(align(pair.record, pair.text, survey))):
        yield text, [json.dumps(words) for words in sentences_of(text, survey)]


def parse_words(sentences: list[str], parser: Parser) -> Iterator[tuple[str, str]]:
    trees = parser.parse([json.loads(sentence) for sentence in sentences])
    return zip(
        sentences, (json.dumps([[*vars(word).values()] for word in tree]) for tree in trees), strict=True
    )


def _label(rows: list[tuple[_Unparsed, dict[str, str]]], survey: Survey) -> Iterator[Parsed]:
    for (text, sentences), parses in rows:
        if sentences:
            yield restated(with_trees(text, survey, partial(tree_of, parses)), survey)


def tree_of(parses: dict[str, str], words: tuple[str, ...]) -> Tree:
    return tuple(starmap(_word, json.loads(parses[json.dumps(words)])))
