"""The steps for tables of several records. Each family of record types is aligned, fitted and tuned apart."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from dnlg.data_to_text.alignment.align import Aligned
from dnlg.data_to_text.alignment.cells.aligner import Aligner, Said
from dnlg.data_to_text.alignment.cells.learn import learn_aligner
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.kinds import TABLES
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
from dnlg.data_to_text.training.counts import TUNED_FROM
from dnlg.data_to_text.training.model import NOTHING_PARSED, listed
from dnlg.data_to_text.training.texts import Pair, parser_inputs, with_parses
from dnlg.data_to_text.training.tuning import SHARDS, TRIALS_PER_SHARD
from dnlg.errors import DataError
from dnlg.records import Record
from dnlg.utils.hashing import digest, is_sampled

_log = logging.getLogger(__name__)

# Of each family. Each fit is one task, which holds its whole sample in memory.
ALIGNER_ROWS, SUPPORT_ROWS, MODEL_ROWS = 5_000, 3_000, 40_000
DEV_ROWS = SHARDS * TRIALS_PER_SHARD  # as many as the shapes that other kinds are tuned on
NAMED = 5  # record types in a warning


@dataclass(frozen=True)
class Unparsed:
    family: int
    record: Record
    text: Aligned
    said: tuple[Said, ...]
    inputs: list[str]  # what the parser will get


@dataclass(frozen=True)
class Fitted:
    family: int
    files: dict[str, bytes]  # by name
    uses: list[Use]
    is_aligned: bool
    is_tuned: bool


@dataclass(frozen=True)
class Families:
    """What has been learned so far. The dictionaries that fill later are by a family's number."""

    sizes: dict[Kinds, int]
    numbers: dict[str, int]  # by type
    settings: Settings
    aligners: dict[int, Aligner] = field(default_factory=dict)
    supports: dict[int, tuple[str, ...]] = field(default_factory=dict)
    dev: dict[int, list[Pair]] = field(default_factory=dict)

    def share(self, family: int, rows: int) -> float:
        return rows / [*self.sizes.values()][family]

    def sample(self, pairs: list[Pair], rows: int) -> Iterator[tuple[int, Pair]]:
        for pair in pairs:
            family = family_of(pair.record, self.numbers)
            if family is not None and ((share := self.share(family, rows)) >= 1 or is_sampled(share, pair)):
                yield family, pair

    def ontology(self, family: int) -> Ontology:
        return self.aligners[family].cell_style.ontology


_Supports = tuple[int, tuple[str, ...]]  # a family, and its words with their supports
_Labelled = tuple[Parsed, tuple[Said, ...]]
_WithParses = list[tuple[Unparsed, dict[str, str]]]


def types(pair: Pair) -> list[Kinds]:
    """To be counted for `families_of`."""
    return [kinds_of(pair.record)] if pair.record.facts else []


def families_of(counted: Mapping[Kinds, int], settings: Settings) -> Families:
    sizes = find_families(counted)
    return Families(sizes, {kind: number for number, kinds in enumerate(sizes) for kind in kinds}, settings)


def aligner_sample(pairs: list[Pair], families: Families) -> Iterator[tuple[str, Pair]]:
    return ((str(family), pair) for family, pair in families.sample(pairs, ALIGNER_ROWS))


def fit_aligner(family: str, pairs: list[Pair], families: Families) -> Iterator[tuple[int, Aligner]]:
    pairs = sorted(pairs, key=digest)
    yield int(family), learn_aligner([p.record for p in pairs], [p.text for p in pairs], families.settings)


def align(pairs: list[Pair], families: Families) -> Iterator[Unparsed]:
    for family, pair in families.sample(pairs, MODEL_ROWS):
        text, said = families.aligners[family].align(pair.record, pair.text)
        inputs = parser_inputs(text, families.ontology(family))
        if inputs and len(inputs) == len(text.sentences):  # no sentence was too long to parse
            text = replace(text, example=example_key(pair.record, pair.text))
            yield Unparsed(family, pair.record, text, said, inputs)


def support_sample(rows: _WithParses, families: Families) -> Iterator[tuple[str, _Labelled]]:
    for row, parses in rows:
        if is_sampled(families.share(row.family, SUPPORT_ROWS), row.text.example):
            yield str(row.family), (with_parses(row.text, parses, families.ontology(row.family)), row.said)


def learn_support(family: str, texts: list[_Labelled], families: Families) -> Iterator[_Supports]:
    texts = sorted(texts, key=lambda each: each[0].example)
    yield int(family), learn_cell_supports(texts, families.ontology(int(family)))


def with_dev(families: Families, dev: Iterable[Pair]) -> Families:
    """With the pairs of each family whose content hashes lowest."""
    found: dict[int, list[Pair]] = {}
    for pair in sorted(dev, key=digest):
        if (family := family_of(pair.record, families.numbers)) is not None:
            found.setdefault(family, []).append(pair)
    return replace(families, dev={family: pairs[:DEV_ROWS] for family, pairs in found.items()})


def examples(rows: _WithParses, families: Families) -> Iterator[tuple[str, Example]]:
    patterns: dict[tuple[Tokens, str], Pattern] = {}
    for row, parses in rows:
        keys = list(zip(row.text.sentences, row.inputs, strict=True))
        for tokens, given in keys:
            if (tokens, given) not in patterns:
                alone = Aligned("", row.text.labels, (tokens,))
                [sentence] = with_parses(alone, parses, families.ontology(row.family)).sentences
                patterns[tokens, given] = pattern_of(sentence)
        own = tuple(patterns[key] for key in keys)
        yield str(row.family), Example(row.record, own, row.said, row.text.example)


def fit(key: str, examples: list[Example], families: Families) -> Iterator[Fitted]:
    family, examples = int(key), sorted(examples, key=digest)
    with threadpool_limits(1):
        model = learn_model(examples, families.aligners[family].cell_style)
        model = replace(model, supports=families.supports.get(family, ()))
        weights = fit_weights(list(try_tables(_held_out(family, examples, families), model)), TABLE_FEATURES)
    files = files_of(replace(model, weights=weights))
    yield Fitted(
        family, files, uses_of(examples, model), is_aligned(examples, model), weights != model.weights
    )


def _held_out(family: int, examples: list[Example], families: Families) -> list[HeldOut]:
    """The tables that the ranker is tuned on."""
    if family not in families.dev:
        return own_held_out(examples) if len(examples) >= TUNED_FROM else []
    aligner = families.aligners[family]
    aligned = ((pair, *aligner.align(pair.record, pair.text)) for pair in families.dev[family])
    return [held_out(pair.record, text.sentences, said) for pair, text, said in aligned]


def write(model: Path, families: Families, fits: Iterable[Fitted]) -> dict[str, Any]:
    """Returns figures about what it adds to the model."""
    folder, learned, uses = model / TABLES, set(), []
    for fitted in fits:
        learned.add(fitted.family)
        uses += fitted.uses
        (folder / str(fitted.family)).mkdir(parents=True, exist_ok=True)
        for name, content in fitted.files.items():
            (folder / str(fitted.family) / name).write_bytes(content)
        if not fitted.is_aligned:
            _log.warning(
                "Nothing in the texts matches their tables (record types %s), so no wording for their values "
                "was learned. Check that each text is in the row, or on the line, of its own table.",
                listed([*families.sizes][fitted.family], NAMED),
            )
        if fitted.family in families.dev and not fitted.is_tuned:
            _log.warning("--dev has too few tables to tune on, so the ranker keeps its defaults.")
    if not learned:
        raise DataError(NOTHING_PARSED)
    write_sources(folder, uses)
    write_json(
        folder / FAMILIES, {kind: number for kind, number in families.numbers.items() if number in learned}
    )
    sizes = [{"types": len(kinds), "tables": size} for kinds, size in families.sizes.items()]
    return {TABLES: {"families": sizes}}
