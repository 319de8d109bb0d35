"""The files of a model's part for triples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.ranking.consensus import Consensus, examples_table
from dnlg.data_to_text.sources import write_sources
from dnlg.data_to_text.triples.bank import Bank, phrases_table
from dnlg.data_to_text.triples.counting import EXAMPLES, LM_ORDER, NGRAMS, PLANS
from dnlg.data_to_text.triples.entities import Entities
from dnlg.data_to_text.triples.habits import Entity, generalise
from dnlg.data_to_text.triples.plan import Planner
from dnlg.data_to_text.triples.rank import Ranker
from dnlg.data_to_text.triples.terms import Term
from dnlg.languages import grammar_of
from dnlg.languages.grammar import TRUTH
from dnlg.lm import LanguageModel, write_arpa

PHRASE_BANK, ENTITIES, PLAN_COUNTS = "phrases.parquet", "entities.json", "plans.json"


@dataclass(frozen=True)
class Learned:
    survey: Survey
    entities: Entities
    bank: Bank
    planner: Planner
    ranker: Ranker | None


def write(
    folder: Path,
    survey: Survey,
    known: Sequence[Entity],
    phrases: Sequence[tuple[tuple[str, ...], int, tuple[str, ...]]],
    counts: Iterable[tuple[tuple[str, ...], int]],
) -> dict[str, int]:
    """Write every file, and return the model's sizes. `phrases` have counts and the examples to cite."""
    tables: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    for event, count in counts:
        tables[event[0]][event[1:]] = count
    store.write_json(folder / store.SURVEY, survey)
    store.write_json(
        folder / ENTITIES, {"known": known, "cues": generalise(known, grammar_of(survey.settings.lang))}
    )
    store.write_json(folder / PLAN_COUNTS, {key: count for (key,), count in tables[PLANS].items()})
    bank = phrases_table((key[1], key[2], key[3:], count) for key, count, _ in phrases)
    pq.write_table(bank, folder / PHRASE_BANK, compression="zstd")
    write_sources(folder, ((key[0], count, cited) for key, count, cited in phrases))
    if tables[EXAMPLES]:
        examples = examples_table({key: count for (key,), count in tables[EXAMPLES].items()})
        pq.write_table(examples, folder / store.EXAMPLE_TEXTS, compression="zstd")
        write_arpa(tables[NGRAMS], LM_ORDER, folder / store.NGRAMS)
    return {"phrases": len({key[1:3] for key, _, _ in phrases}), "entities": len(known)}


def unworded(folder: Path, known: Sequence[Entity]) -> list[str]:
    """The corpus's properties that got no phrase, led by those with the most subjects."""
    worded = Bank(store.read_table(folder / PHRASE_BANK), {}).properties
    # True and false never have learned wording, so more texts would not help.
    worded |= {feature[1:] for entity in known if entity.term.form == TRUTH for feature in entity.features}
    subjects = Counter(feature[1:] for entity in known for feature in entity.features if feature[0] == ">")
    return sorted(subjects.keys() - worded, key=lambda name: (-subjects[name], name))


def read(folder: Path) -> Learned:
    survey, saved = store.read_survey(folder), store.read_json(folder / ENTITIES)
    known = (Entity(Term(**e["term"]), tuple(e["features"]), e["votes"]) for e in saved["known"])
    entities = Entities(known, saved["cues"], grammar_of(survey.settings.lang))
    bank = Bank(store.read_table(folder / PHRASE_BANK), entities.known)
    ranker = None
    if (folder / store.EXAMPLE_TEXTS).exists():
        consensus = Consensus(store.read_table(folder / store.EXAMPLE_TEXTS))
        ranker = Ranker(consensus, LanguageModel(folder / store.NGRAMS), frozenset(bank.properties))
    return Learned(survey, entities, bank, Planner(store.read_json(folder / PLAN_COUNTS)), ranker)


def untrained(survey: Survey) -> Learned:
    entities = Entities((), {}, grammar_of(survey.settings.lang))
    return Learned(survey, entities, Bank(phrases_table(()), {}), Planner({}), None)
