"""Tries the proposer on held-out tables, for the tuner to fit a family's weights to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.cells.aligner import Said
from dnlg.data_to_text.candidates import BEAM
from dnlg.data_to_text.ranking.tune import Trial, trial_of
from dnlg.data_to_text.search.neighbours.content_selection import ContentSelection
from dnlg.data_to_text.search.neighbours.judging import Judge
from dnlg.data_to_text.search.neighbours.learn_forest import held_out_of
from dnlg.data_to_text.search.neighbours.patterns import Example
from dnlg.data_to_text.search.neighbours.proposer import NEIGHBOURS
from dnlg.data_to_text.search.neighbours.revising import Reviser
from dnlg.data_to_text.search.neighbours.store import FamilyModel
from dnlg.data_to_text.search.neighbours.template_index import TemplateIndex, spaced
from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.records import Record

N_BEST = 60  # of a table's candidates; no likely weights would choose a later one


@dataclass(frozen=True)
class HeldOut:
    record: Record
    words: Tokens  # of its text, as a candidate's are counted
    number: int = -1  # among the model's examples, if it is one


def held_out(record: Record, sentences: Iterable[Tokens], said: Iterable[Said], number: int = -1) -> HeldOut:
    """From an aligned text, and what stood in its slots."""
    quotes = iter(said)
    printed = (f" {next(quotes).text}" if is_slot(t) else spaced(t) for tokens in sentences for t in tokens)
    return HeldOut(record, tuple("".join(printed).split()), number)


def own_held_out(examples: Sequence[Example]) -> list[HeldOut]:
    """The examples that shaped no tree of the forest."""
    return [
        held_out(example.record, (pattern.tokens for pattern in example.patterns), example.said, number)
        for number, example in enumerate(examples[: held_out_of(len(examples))])
    ]


def try_tables(tables: Iterable[HeldOut], model: FamilyModel) -> Iterator[Trial]:
    templates = TemplateIndex(model)
    for held in tables:
        table = model.cell_style.labelled(held.record)
        judge = Judge(ContentSelection(table, model, templates, NEIGHBOURS * BEAM, (), but=held.number))
        candidates = Reviser(judge, BEAM).candidates()[:N_BEST]
        # No score lets a candidate pass one that says more of what it must.
        candidates = [c for c in candidates if len(judge.missing(c)) == len(judge.missing(candidates[0]))]
        if len(candidates) > 1:
            words = list(map(judge.words, candidates))
            yield trial_of(words, judge.features(candidates), [judge.selection.closed(held.words)])
