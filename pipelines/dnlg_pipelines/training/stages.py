"""What training is built of: samples, fits, parsing and counting. None depends on the rows' order."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from dnlg.data_to_text.training import Ontology, Parsed, counts, texts
from dnlg.data_to_text.training.fitting import Teacher
from dnlg.data_to_text.training.texts import Aligning, Pair, Unparsed
from dnlg.parsers import ParserSpec, load_parser
from dnlg.utils.hashing import bucket, is_sampled
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Combine, Dataset, Map
from dnlg_pipelines.dataflow.tallies import shard_of
from dnlg_pipelines.inputs.parsing import with_parses

SHARD_ROWS = 1_000  # a few seconds of the slowest step

_Tallies = dict[counts.Event, counts.Tally]


def in_order(engine: Engine, pairs: Dataset, most: int | None = None) -> Dataset:
    """Dealt out by content, so that no later stage can tell what order or files they came in.

    With `most`, only about so many.
    """
    state = Broadcast.of((_shards(pairs), most / pairs.rows if most else 1.0))
    return engine.run(ByKey("shard", _deal, _sorted, Pair, state, item=Pair), pairs)


def _shards(pairs: Dataset) -> int:
    """An even number, so that two workers end together."""
    return 2 * (pairs.rows // (2 * SHARD_ROWS) + 1)


def _shard_of(pair: Pair, shards: int) -> str:
    return str(bucket(shards, pair.record, pair.text))


def _deal(pairs: list[Pair], state: tuple[int, float]) -> Iterator[tuple[str, Pair]]:
    shards, share = state
    return ((_shard_of(pair, shards), pair) for pair in pairs if share >= 1 or is_sampled(share, pair))


def _sorted(_shard: str, pairs: list[Pair], _: object) -> list[Pair]:
    return sorted(pairs)


def parse(engine: Engine, pairs: Dataset, ontology: Ontology, parser: ParserSpec) -> Dataset:
    """Align and parse. The texts come as `in_order` gives them."""
    aligned = engine.run(Map("align", texts.align, Aligning, Broadcast.of(texts.steady(ontology))), pairs)
    state = Broadcast.of((ontology, _shards(pairs)))
    aligned = engine.run(ByKey("shard aligned", _align_rest, _texts, Unparsed, state, item=Aligning), aligned)
    found = with_parses(engine, aligned, Unparsed, itemgetter(1), texts.parse_words, load_parser, parser)
    return engine.run(Map("label trees", texts.label_trees, Parsed, Broadcast.of(ontology)), found)


def _align_rest(aligned: list[Aligning], state: tuple[Ontology, int]) -> Iterator[tuple[str, Aligning]]:
    ontology, shards = state
    for pair, own in aligned:
        yield _shard_of(pair, shards), (pair, own) if own else next(texts.align([pair], ontology))


def _texts(_shard: str, aligned: list[Aligning], _: object) -> list[Unparsed]:
    return [text for _, own in sorted(aligned, key=itemgetter(0)) for text in own]


def sampled(engine: Engine, parsed: Dataset, most: int) -> Dataset:
    """About so many, drawn by content."""
    if parsed.rows <= most:
        return parsed
    return engine.run(Map("sample", _sample, Parsed, Broadcast.of(most / parsed.rows)), parsed)


def _sample(parsed: list[Parsed], share: float) -> list[Parsed]:
    return [text for text in parsed if is_sampled(share, text)]


def fit(
    engine: Engine,
    name: str,
    learn: Callable[[list[Any], Any], Any],
    output: Any,
    sample: Dataset,
    known: Any,
    heavy: bool = True,
) -> Any:
    """What `learn(rows, known)` makes of a whole sample, in one task."""
    stage = Map(name, partial(_fit, learn), output, Broadcast.of(known), heavy)
    [result] = engine.run(stage, as_one(engine, sample)).read()
    return result


def as_one(engine: Engine, rows: Dataset) -> Dataset:
    return engine.create("sample", [[rows]], weight=rows.rows)


def _fit(learn: Callable[[list[Any], Any], Any], samples: list[Dataset], known: Any) -> list[Any]:
    return [learn(list(sample.read()), known) for sample in samples]


def count(engine: Engine, parsed: Dataset, teacher: Teacher, share: float) -> Dataset:
    """A row for each shard of the events, since a row for each event would be cut into very many files."""
    output, state = list[counts.Counted], Broadcast.of((teacher, share))
    stage = Combine(
        "count fragments", _count, dict, counts.add, counts.add, _listed, output, state, heavy=True
    )
    return engine.run(stage, parsed)


def _count(parsed: list[Parsed], state: tuple[Teacher, float]) -> list[tuple[str, _Tallies]]:
    shards: dict[str, _Tallies] = {}
    for event, tally in counts.count(parsed, *state):
        shards.setdefault(shard_of(event), {})[event] = tally
    return list(shards.items())


def _listed(_shard: str, tallies: _Tallies, _: object) -> list[list[counts.Counted]]:
    return [sorted(tallies.items())]
