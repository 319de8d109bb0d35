"""Tries the proposer on held-out tables, for the tuner to fit a family's weights to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.cells.aligner import Said
from dnlg.data_to_text.drafts import BEAM
from dnlg.data_to_text.ranking.tune import Trial, trial_of
from dnlg.data_to_text.search.neighbours.drafting import Drafter
from dnlg.data_to_text.search.neighbours.judging import Judge
from dnlg.data_to_text.search.neighbours.learn_forest import held_out_of
from dnlg.data_to_text.search.neighbours.occasion import Occasion
from dnlg.data_to_text.search.neighbours.patterns import Example
from dnlg.data_to_text.search.neighbours.proposer import NEIGHBOURS
from dnlg.data_to_text.search.neighbours.stock import Stock, spaced
from dnlg.data_to_text.search.neighbours.store import FamilyModel
from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.records import Record

N_BEST = 60  # of a table's drafts; no likely weights would choose a later one


@dataclass(frozen=True)
class HeldOut:
    record: Record
    words: Tokens  # of its text, as a draft's are counted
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
    stock = Stock(model)
    for held in tables:
        table = model.cell_style.labelled(held.record)
        judge = Judge(Occasion(table, model, stock, NEIGHBOURS * BEAM, (), but=held.number))
        drafts = Drafter(judge, BEAM).drafts()[:N_BEST]
        # No score lets a draft pass one that says more of what it must.
        drafts = [draft for draft in drafts if len(judge.missing(draft)) == len(judge.missing(drafts[0]))]
        if len(drafts) > 1:
            words = list(map(judge.words, drafts))
            yield trial_of(words, judge.features(drafts), [judge.occasion.closed(held.words)])
