"""What training is built of: samples, fits, parsing and counting. None depends on the rows' order."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any, get_args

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

Step = Callable[..., Any]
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
    aligned = each(engine, "align", texts.align, pairs, texts.steady(ontology))
    state = Broadcast.of((ontology, _shards(pairs)))
    aligned = engine.run(ByKey("shard aligned", _align_rest, _texts, Unparsed, state, item=Aligning), aligned)
    found = with_parses(engine, aligned, Unparsed, itemgetter(1), texts.parse_words, load_parser, parser)
    return each(engine, "label trees", texts.label_trees, found, ontology)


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
    return each(engine, "sample", _sample, parsed, most / parsed.rows)


def _sample(parsed: list[Parsed], share: float) -> list[Parsed]:
    return [text for text in parsed if is_sampled(share, text)]


def each(engine: Engine, name: str, step: Step, rows: Dataset, known: Any, heavy: bool = False) -> Dataset:
    """A map: `step(rows, known)` for each part."""
    return engine.run(Map(name, step, _member(step, "return"), _state(known), heavy), rows)


def by_key(
    engine: Engine, name: str, keyed: Step, step: Step, rows: Dataset, known: Any, heavy: bool = False
) -> Dataset:
    """A shuffle: `keyed(rows, known)` gives keyed items, and `step(key, items, known)` takes each key's."""
    _, items, *_ = step.__annotations__
    item, output = _member(step, items), _member(step, "return")
    return engine.run(ByKey(name, keyed, step, output, _state(known), heavy, item=item, slow=True), rows)


def fit(engine: Engine, name: str, step: Step, sample: Dataset, known: Any, heavy: bool = True) -> Any:
    """What `step(rows, known)` makes of a whole sample, in one task."""
    stage = Map(name, partial(_fit, step), step.__annotations__["return"], _state(known), heavy)
    [result] = engine.run(stage, engine.create("sample", [[sample]], weight=sample.rows)).read()
    return result


def _member(step: Step, name: str) -> Any:
    """Rows are stored as the type that a step's annotation gives them."""
    return get_args(step.__annotations__[name])[0]


def _state(known: Any) -> Broadcast:
    return known if isinstance(known, Broadcast) else Broadcast.of(known)


def _fit(step: Step, samples: list[Dataset], known: Any) -> list[Any]:
    return [step(list(sample.read()), known) for sample in samples]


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
