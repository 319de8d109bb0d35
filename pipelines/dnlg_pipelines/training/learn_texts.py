"""The training stages that turn rows into aligned, parsed texts."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, starmap
from operator import itemgetter

from dnlg.data_to_text.alignment.align import Aligned, NeedsShares, align, by_act, without_shares
from dnlg.data_to_text.alignment.concluding import learn_field, with_units_shared
from dnlg.data_to_text.alignment.observing import observe
from dnlg.data_to_text.alignment.ontology import Ontology, likeliest_subject
from dnlg.data_to_text.alignment.parse import sentences_of, with_trees
from dnlg.data_to_text.alignment.style import Observation, Style, learn_style
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.kinds import Kind, kind_of, types_in
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.support.restating import restated
from dnlg.parsers import Parser, ParserSpec, load_parser
from dnlg.parses import Tree, Word
from dnlg.records import Record, Row
from dnlg.utils.hashing import bucket, is_sampled
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.dataflow.tallies import summing, tally, totals
from dnlg_pipelines.inputs.parsing import with_parses

SHARD_ROWS = 1_000
_STYLE = ""  # the ontology's key for what concerns no field

_word = lru_cache(maxsize=1 << 16)(Word)  # most words recur, and finding one is quicker than making it

_Unparsed = tuple[Aligned, list[str]]  # with each sentence as the parser will get it


@dataclass(frozen=True, order=True)
class Pair:
    record: Record
    text: str


_Aligning = tuple[Pair, list[_Unparsed]]  # with none if that takes the whole ontology
_Observed = list[tuple[str, tuple[Observation, int]]]  # in one part, by field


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


@dataclass(frozen=True)
class Corpus:
    """Pairs in the parts in which they were read. Most of those outlast a change to the files, and so does
    the work on them. Whatever learns from several at once must have them `in_order`.
    """

    pairs: Dataset

    @property
    def shards(self) -> int:
        return 2 * (self.pairs.rows // (2 * SHARD_ROWS) + 1)

    def in_order(self, engine: Engine, most: int | None = None) -> Dataset:
        """Dealt out by content, so that no later stage can tell what order or files they came in.

        With `most`, only about so many.
        """
        state = Broadcast.of((self.shards, most / self.pairs.rows if most else 1.0))
        return engine.run(ByKey("shard", _deal, _sorted, Pair, state, item=Pair), self.pairs)


def corpus_of(
    engine: Engine, rows: Dataset, kind: Kind | None = None, row_types: tuple[str, ...] = ()
) -> Corpus:
    """With a `kind`, only the pairs of that kind."""
    return Corpus(engine.run(Map("pairs", _pairs, Pair, Broadcast.of((kind, row_types))), rows))


def _pairs(rows: list[Row], state: tuple[Kind | None, tuple[str, ...]]) -> Iterator[Pair]:
    kind, row_types = state
    return (
        Pair(row.record, row.text or "") for row in rows if kind in (None, kind_of(row.record, row_types))
    )


def _deal(pairs: list[Pair], state: tuple[int, float]) -> Iterator[tuple[str, Pair]]:
    shards, share = state
    return ((_shard_of(pair, shards), pair) for pair in pairs if share >= 1 or is_sampled(share, pair))


def _shard_of(pair: Pair, shards: int) -> str:
    return str(bucket(shards, pair.record, pair.text))


def _sorted(shard: str, pairs: list[Pair], state: object) -> list[Pair]:
    return sorted(pairs)


def learn_ontology(engine: Engine, corpus: Corpus, blank: Ontology) -> Ontology:
    """`blank` has the settings, the types that are rows, and the rules."""
    observed = engine.run(Map("observe", _observe, _Observed, Broadcast.of(blank)), corpus.pairs)
    stage = summing("survey", _observations, _conclude, Field | Style, Broadcast.of(blank))
    found = list(engine.run(stage, observed).read())
    fields = sorted((row for row in found if isinstance(row, Field)), key=lambda field: field.name)
    style = next(row for row in found if isinstance(row, Style))
    subject = likeliest_subject(fields, blank.language)
    return replace(blank, style=style, fields=with_units_shared(fields, blank.rules), subject=subject)


def _observe(pairs: list[Pair], blank: Ontology) -> list[_Observed]:
    counts = Counter(found for pair in pairs for found in observe(pair.record, pair.text, blank))
    return [[(field or _STYLE, (observation, count)) for (field, observation), count in counts.items()]]


def _observations(observed: list[_Observed], _: Ontology) -> Iterator[tuple[str, tuple[Observation, int]]]:
    return chain.from_iterable(observed)


def _conclude(field: str, counts: Counter[Observation], blank: Ontology) -> list[Field | Style]:
    return [learn_style(counts) if field == _STYLE else learn_field(field, counts, blank.settings)]


def parse_corpus(engine: Engine, corpus: Corpus, ontology: Ontology, parser: ParserSpec) -> Dataset:
    """In the order of `Corpus.in_order`."""
    aligned = engine.run(
        Map("align", _align, _Aligning, Broadcast.of(without_shares(ontology))), corpus.pairs
    )
    state = Broadcast.of((ontology, corpus.shards))
    aligned = engine.run(ByKey("shard aligned", _finish, _texts, _Unparsed, state, item=_Aligning), aligned)
    found = with_parses(engine, aligned, _Unparsed, itemgetter(1), parse_words, load_parser, parser)
    return engine.run(Map("label trees", _label, Parsed, Broadcast.of(ontology)), found)


def _align(pairs: list[Pair], ontology: Ontology) -> Iterator[_Aligning]:
    for pair in pairs:
        try:
            texts = by_act(align(pair.record, pair.text, ontology))
            yield (
                pair,
                [(text, [json.dumps(words) for words in sentences_of(text, ontology)]) for text in texts],
            )
        except NeedsShares:
            yield pair, []


def _finish(aligned: list[_Aligning], state: tuple[Ontology, int]) -> Iterator[tuple[str, _Aligning]]:
    ontology, shards = state
    for pair, texts in aligned:
        yield _shard_of(pair, shards), (pair, texts) if texts else next(_align([pair], ontology))


def _texts(shard: str, aligned: list[_Aligning], state: object) -> list[_Unparsed]:
    return [text for _, texts in sorted(aligned, key=itemgetter(0)) for text in texts]


def parse_words(sentences: list[str], parser: Parser) -> Iterator[tuple[str, str]]:
    trees = parser.parse([json.loads(sentence) for sentence in sentences])
    return zip(
        sentences, (json.dumps([[*vars(word).values()] for word in tree]) for tree in trees), strict=True
    )


def _label(rows: list[tuple[_Unparsed, dict[str, str]]], ontology: Ontology) -> Iterator[Parsed]:
    for (text, sentences), parses in rows:
        if sentences:
            yield restated(with_trees(text, ontology, partial(tree_of, parses)), ontology)


def tree_of(parses: dict[str, str], words: tuple[str, ...]) -> Tree:
    return tuple(starmap(_word, json.loads(parses[json.dumps(words)])))
