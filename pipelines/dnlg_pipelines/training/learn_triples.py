"""Training on triples: find the style, align, parse, learn what properties account for, and count."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from dnlg.data_to_text.alignment.style import PROSE, Habit, Style, habits, learn_style
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.triples import claims, store
from dnlg.data_to_text.triples.align import find_names
from dnlg.data_to_text.triples.counting import events, phrases
from dnlg.data_to_text.triples.cut import cuts
from dnlg.data_to_text.triples.examples import Example, Marked, mark_text, parsed, parser_inputs
from dnlg.data_to_text.triples.graph import graph_of
from dnlg.data_to_text.triples.habits import Entity, Vote, entities, votes
from dnlg.languages import grammar_of, language
from dnlg.parsers import ParserSpec, load_parser
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Dataset, Map
from dnlg_pipelines.dataflow.tallies import Event, shard_of, tally, totals
from dnlg_pipelines.inputs.parsing import with_parses
from dnlg_pipelines.training.citations import Seen, cited_tally
from dnlg_pipelines.training.learn_texts import Pair, parse_words, tree_of

_log = logging.getLogger(__name__)

NAMED = 10  # properties in a warning

_Unparsed = tuple[Marked, list[str]]  # with each sentence as the parser will get it
_Licensed = tuple[Survey, dict[str, claims.Licence]]


def learn_triples(
    engine: Engine, pairs: Dataset, dev: Dataset | None, parser: ParserSpec, settings: Settings, folder: Path
) -> dict[str, Any]:
    """Write the files for triples into `folder`, and return figures about them. `dev` is not needed."""
    styles = engine.run(tally("survey triples", _habits, _style, Style, Broadcast.of(settings)), pairs)
    survey = Survey(settings, next(styles.read(), PROSE), {})
    state = Broadcast.of(survey)
    marked = engine.run(Map("align triples", _mark, _Unparsed, state, heavy=True), pairs)
    found = with_parses(engine, marked, _Unparsed, itemgetter(1), parse_words, load_parser, parser)
    examples = engine.run(Map("label triples' trees", _label, Example, state), found)

    known = engine.run(tally("count entities", _votes, _entities, Entity, state), examples)
    rates = engine.run(
        tally("count properties' words", _uses, _rates, claims.Rate, state, heavy=True), examples
    )
    licensed = Broadcast.of((survey, claims.licences(rates.read(), grammar_of(settings.lang))))
    cited = engine.run(cited_tally("count phrases", _phrases, Event, licensed, heavy=True), examples)
    counts = engine.run(
        tally("count plans and n-grams", _events, totals, tuple[Event, int], state, heavy=True), examples
    )
    seen = sorted(known.read(), key=lambda entity: entity.term)
    sizes = store.write(folder, survey, seen, list(cited.read()), counts.read())
    _warn_unworded(store.unworded(folder, seen), sizes["phrases"])
    return sizes


def _warn_unworded(names: list[str], phrases: int) -> None:
    if not phrases:
        _log.warning(
            "No wording was learned for triples, so every property will be worded from its name. "
            "Check that each text names the subjects and objects of its own triples."
        )
    elif names:
        more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
        _log.warning(
            "No wording was learned for these properties, so they will be worded from their names: %s%s. "
            "Add short texts that say each of them alone.",
            ", ".join(map(repr, names[:NAMED])),
            more,
        )


def _habits(pairs: list[Pair], settings: Settings) -> Iterator[tuple[str, Habit]]:
    for pair in pairs:
        tokens, _ = find_names(
            graph_of(pair.record), pair.text, language(settings.lang), grammar_of(settings.lang)
        )
        yield from (("style", habit) for habit in (habits(tokens) if tokens else ()))


def _style(key: str, counts: Counter[Habit], settings: Settings) -> list[Style]:
    return [learn_style(counts)]


def _mark(pairs: list[Pair], survey: Survey) -> Iterator[_Unparsed]:
    for text in (mark_text(pair.record, pair.text, survey) for pair in pairs):
        yield text, parser_inputs(text, survey)


def _label(rows: list[tuple[_Unparsed, dict[str, str]]], survey: Survey) -> Iterator[Example]:
    for (text, sentences), parses in rows:
        if sentences:
            yield parsed(text, survey, partial(tree_of, parses))


def _votes(examples: list[Example], survey: Survey) -> Iterator[tuple[str, Vote]]:
    for example in examples:
        yield from ((shard_of((v[0].text,)), v) for v in votes(example, grammar_of(survey.settings.lang)))


def _entities(shard: str, counts: Counter[Vote], survey: Survey) -> list[Entity]:
    return entities(counts)


def _uses(examples: list[Example], survey: Survey) -> Iterator[tuple[str, claims.Use]]:
    grammar = grammar_of(survey.settings.lang)
    for example in examples:
        for cut in cuts(example, grammar, most=1):
            yield from claims.uses(cut, example.graph, grammar)


def _rates(name: str, counts: Counter[claims.Use], survey: Survey) -> list[claims.Rate]:
    return claims.rates(name, counts)


def _phrases(examples: list[Example], state: _Licensed) -> Iterator[tuple[str, Seen]]:
    survey, licensed = state
    for example in examples:
        found = phrases(example, licensed, grammar_of(survey.settings.lang))
        yield from ((shard_of(phrase), (phrase, example.example)) for phrase in found)


def _events(examples: list[Example], survey: Survey) -> Iterator[tuple[str, Event]]:
    for example in examples:
        found = events(example, grammar_of(survey.settings.lang), survey.style)
        yield from ((shard_of(event), event) for event in found)
