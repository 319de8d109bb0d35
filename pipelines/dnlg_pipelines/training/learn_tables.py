"""Training on tables of typed records: find their families, then align, parse, fit and tune each."""

import base64
import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from dnlg.data_to_text.alignment.align import Aligned
from dnlg.data_to_text.alignment.cells.aligner import Aligner, Said
from dnlg.data_to_text.alignment.cells.learn import learn_aligner
from dnlg.data_to_text.alignment.parse import sentences_of, with_trees
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.ranking.features import TABLE_FEATURES
from dnlg.data_to_text.ranking.tune import fit_weights
from dnlg.data_to_text.search.neighbours.citing import is_aligned, uses_of
from dnlg.data_to_text.search.neighbours.families import Kinds, family_of, find_families, kinds_of
from dnlg.data_to_text.search.neighbours.learn_model import learn_model
from dnlg.data_to_text.search.neighbours.patterns import Example, Pattern, pattern_of
from dnlg.data_to_text.search.neighbours.store import FAMILIES, files_of
from dnlg.data_to_text.search.neighbours.trials import HeldOut, held_out, own_held_out, try_tables
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.sources import Use, example_key, write_sources
from dnlg.data_to_text.store import write_json
from dnlg.data_to_text.support.cells import learn_cell_supports
from dnlg.data_to_text.tokens import Tokens
from dnlg.errors import DataError
from dnlg.parsers import ParserSpec, load_parser
from dnlg.records import Record
from dnlg.utils.hashing import digest, is_sampled
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, ByKey, Dataset, Map
from dnlg_pipelines.dataflow.tallies import tally, totals
from dnlg_pipelines.inputs.parsing import with_parses
from dnlg_pipelines.training.learn_counts import TUNED_FROM
from dnlg_pipelines.training.learn_texts import Pair, parse_words, tree_of

_log = logging.getLogger(__name__)

ALIGNER_ROWS, SUPPORT_ROWS, MODEL_ROWS = 5_000, 3_000, 40_000  # of each family
DEV_ROWS = 600  # of each family, as many as the shapes that other kinds are tuned on
NAMED = 5  # record types in a warning

_Unparsed = tuple[int, Record, Aligned, tuple[Said, ...], list[str], str]
"""A family, a table, its text and quotes, what the parser will get, and the pair's `example_key`."""


@dataclass(frozen=True)
class _Fitted:
    family: int
    files: dict[str, str]  # in Base64, by name
    uses: list[Use]
    is_aligned: bool
    is_tuned: bool


@dataclass(frozen=True)
class _Families:
    numbers: dict[str, int]  # by type
    sizes: tuple[int, ...]
    settings: Settings

    def sample(self, pairs: list[Pair], rows: int) -> Iterator[tuple[int, Pair]]:
        for pair in pairs:
            family = family_of(pair.record, self.numbers)
            if family is not None and (
                rows >= self.sizes[family] or is_sampled(rows / self.sizes[family], pair)
            ):
                yield family, pair


_Labelled = tuple[Parsed, tuple[Said, ...]]
_Supports = tuple[int, tuple[str, ...]]  # a family, and its words with their supports


@dataclass(frozen=True)
class _State:
    families: _Families
    aligners: dict[int, Aligner]
    supports: dict[int, tuple[str, ...]] = field(default_factory=dict)
    dev: dict[int, list[Pair]] = field(default_factory=dict)


def learn_tables(
    engine: Engine, pairs: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> dict[str, Any]:
    """Write the model's files into `folder`, and return figures about it."""
    counted = engine.run(tally("count record types", _kinds, totals, tuple[Kinds, int], None), pairs)
    found = find_families(dict(counted.read()))
    numbers = {kind: number for number, kinds in enumerate(found) for kind in kinds}
    families = _Families(numbers, tuple(found.values()), settings)

    shared = Broadcast.of(families)
    stage = ByKey("fit the aligner", _sample, _aligner, tuple[int, Aligner], shared, item=Pair, slow=True)
    aligners = dict(sorted(engine.run(stage, pairs).read(), key=itemgetter(0)))
    state = Broadcast.of(_State(families, aligners))
    aligned = engine.run(Map("align tables", _align, _Unparsed, state, heavy=True), pairs)
    parsed = with_parses(engine, aligned, _Unparsed, itemgetter(4), parse_words, load_parser, parser)
    stage = ByKey("learn support", _labelled, _supports, _Supports, state, item=_Labelled, slow=True)
    supports = dict(sorted(engine.run(stage, parsed).read()))
    judges = _dev_sample(dev, families) if dev else {}
    state = Broadcast.of(_State(families, aligners, supports, judges))
    stage = ByKey("fit selection and wording", _examples, _fit, _Fitted, state, item=Example, slow=True)
    learned, uses = set(), []
    for fitted in engine.run(stage, parsed).read():
        learned.add(fitted.family)
        uses += fitted.uses
        (folder / str(fitted.family)).mkdir(exist_ok=True)
        for name, content in fitted.files.items():
            (folder / str(fitted.family) / name).write_bytes(base64.b64decode(content))
        if not fitted.is_aligned:
            _warn_unaligned(list(found)[fitted.family])
        if fitted.family in judges and not fitted.is_tuned:
            _log.warning("--dev has too few tables to tune on, so the ranker keeps its defaults.")
    if not learned:
        raise DataError("No text has a sentence to learn from. Name the column of texts with --text-column.")
    write_sources(folder, uses)
    write_json(folder / FAMILIES, {kind: number for kind, number in numbers.items() if number in learned})
    return {"families": [{"types": len(kinds), "tables": size} for kinds, size in found.items()]}


def _dev_sample(dev: Dataset, families: _Families) -> dict[int, list[Pair]]:
    """By family, the pairs whose content hashes lowest."""
    found: dict[int, list[Pair]] = {}
    for pair in sorted(dev.read(), key=digest):
        if (family := family_of(pair.record, families.numbers)) is not None:
            found.setdefault(family, []).append(pair)
    return {family: pairs[:DEV_ROWS] for family, pairs in found.items()}


def _warn_unaligned(kinds: Kinds) -> None:
    _log.warning(
        "Nothing in the texts matches their tables (record types %s%s), so no wording for their values was "
        "learned. Check that each text is in the row, or on the line, of its own table.",
        ", ".join(map(repr, kinds[:NAMED])),
        f" and {len(kinds) - NAMED:,} more" if len(kinds) > NAMED else "",
    )


def _kinds(pairs: list[Pair], _: None) -> Iterator[tuple[str, Kinds]]:
    return (("all", kinds_of(pair.record)) for pair in pairs if pair.record.facts)


def _sample(pairs: list[Pair], families: _Families) -> Iterator[tuple[str, Pair]]:
    return ((str(family), pair) for family, pair in families.sample(pairs, ALIGNER_ROWS))


def _aligner(family: str, pairs: list[Pair], families: _Families) -> list[tuple[int, Aligner]]:
    pairs = sorted(pairs, key=digest)
    return [
        (int(family), learn_aligner([p.record for p in pairs], [p.text for p in pairs], families.settings))
    ]


def _align(pairs: list[Pair], state: _State) -> Iterator[_Unparsed]:
    families, aligners = state.families, state.aligners
    for family, pair in families.sample(pairs, MODEL_ROWS):
        text, said = aligners[family].align(pair.record, pair.text)
        inputs = sentences_of(text, aligners[family].cell_style.ontology)
        if inputs and len(inputs) == len(text.sentences):  # no sentence was too long to parse
            key = example_key(pair.record, pair.text)
            yield family, pair.record, text, said, [json.dumps(words) for words in inputs], key


def _labelled(rows: list[tuple[_Unparsed, dict[str, str]]], state: _State) -> Iterator[tuple[str, _Labelled]]:
    for (family, _, text, said, _, example), parses in rows:
        if is_sampled(SUPPORT_ROWS / state.families.sizes[family], example):
            ontology = state.aligners[family].cell_style.ontology
            yield (
                str(family),
                (with_trees(replace(text, example=example), ontology, partial(tree_of, parses)), said),
            )


def _supports(family: str, texts: list[_Labelled], state: _State) -> list[_Supports]:
    texts = sorted(texts, key=lambda each: each[0].example)
    return [(int(family), learn_cell_supports(texts, state.aligners[int(family)].cell_style.ontology))]


def _examples(rows: list[tuple[_Unparsed, dict[str, str]]], state: _State) -> Iterator[tuple[str, Example]]:
    patterns: dict[tuple[Tokens, str], Pattern] = {}
    for (family, record, text, said, inputs, example), parses in rows:
        keys = list(zip(text.sentences, inputs, strict=True))
        for tokens, given in keys:
            if (tokens, given) not in patterns:
                alone = Aligned("", text.labels, (tokens,))
                parsed = with_trees(
                    alone, state.aligners[family].cell_style.ontology, partial(tree_of, parses)
                )
                patterns[tokens, given] = pattern_of(parsed.sentences[0])
        yield str(family), Example(record, tuple(patterns[key] for key in keys), said, example)


def _fit(key: str, examples: list[Example], state: _State) -> Iterator[_Fitted]:
    family, examples = int(key), sorted(examples, key=digest)
    with threadpool_limits(1):
        model = learn_model(examples, state.aligners[family].cell_style)
        model = replace(model, supports=state.supports.get(family, ()))
        weights = fit_weights(list(try_tables(_judges(family, examples, state), model)), TABLE_FEATURES)
    files = files_of(replace(model, weights=weights))
    encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
    yield _Fitted(
        family, encoded, uses_of(examples, model), is_aligned(examples, model), weights != model.weights
    )


def _judges(family: int, examples: list[Example], state: _State) -> list[HeldOut]:
    """The tables that the ranker is tuned on."""
    if family not in state.dev:
        return own_held_out(examples) if len(examples) >= TUNED_FROM else []
    aligned = ((pair, *state.aligners[family].align(pair.record, pair.text)) for pair in state.dev[family])
    return [held_out(pair.record, text.sentences, said) for pair, text, said in aligned]
