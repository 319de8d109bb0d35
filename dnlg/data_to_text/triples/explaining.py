"""Says where a draft's words came from: the fragment and the property of each token, and their tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.data_to_text.triples.joins import ASIDE, MODIFIER, RESUMED, SENTENCE, Step
from dnlg.data_to_text.triples.passage import Passage
from dnlg.data_to_text.triples.phrases import node_of
from dnlg.texts import Branch

SUBJECT = "subject"  # the field of a term that is no property's object


@dataclass(frozen=True)
class Origin:
    fragment: str = ""  # empty for plain wording
    field: str = ""  # for a slot, empty unless its own phrase has it as an object


def origins_of(
    steps: Sequence[Step], pieces: Sequence[Tokens], passage: Passage, given: Mapping[str, str]
) -> list[Origin]:
    """One for each token of the steps' `pieces`. `given` has the record's spelling of each property."""
    origins = []
    for step, tokens in zip(steps, pieces, strict=True):
        objects = _objects(step, passage, given)
        named = given[passage.triples[step.option.order[0]][1]]
        origins += [
            Origin(step.option.fragment, objects.get(node_of(t), "") if is_slot(t) else named) for t in tokens
        ]
    return origins


def with_branches(
    tree: Sequence[Branch],
    steps: Sequence[Step],
    passage: Passage,
    given: Mapping[str, str],
    fields: Sequence[str],
) -> list[Branch]:
    """The tree, with a branch for each step. `fields` names each of the passage's nodes."""
    grown = list(tree)

    def add(step: Step, parent: int = -1) -> int:
        names = dict(enumerate(fields)) | _objects(step, passage, given)
        words = [
            f"{t.partition('⟦')[0]}[{names[node_of(t)]}]" if is_slot(t) else t for t in step.option.tokens
        ]
        if step.join == RESUMED:
            words.insert(1, " …")
        if parent >= 0 and step.join != ASIDE and not grown[parent].words.endswith("…"):
            grown[parent] = replace(grown[parent], words=f"{grown[parent].words} …")
        grown.append(Branch(step.option.fragment, "".join(words).strip(), parent, step.join * (parent >= 0)))
        return len(grown) - 1

    last = clause = -1
    for place, step in enumerate(steps):
        if step.join in (SENTENCE, RESUMED):
            last = clause = add(step)
            if step.join == RESUMED:
                add(steps[place - 1], clause)
        elif step.join != ASIDE:
            last = add(step, last if step.join == MODIFIER else clause)
    return grown


def _objects(step: Step, passage: Passage, given: Mapping[str, str]) -> dict[int, str]:
    triples = (passage.triples[place] for place in step.option.order)
    return {value: given[name] for _, name, value in triples}
