"""What training found to follow from the values, in words, for a person to check."""

from collections import defaultdict
from dataclasses import dataclass

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.conditions import ABSENT, Condition
from dnlg.data_to_text.mr.names import described
from dnlg.data_to_text.support.lexicon import Lexicon
from dnlg.data_to_text.tokens import untagged


@dataclass(frozen=True)
class Findings:
    formulas: tuple[str, ...]
    conditions: tuple[str, ...]
    cells: tuple[str, ...]
    needs_as_of: bool  # or some dates get no tense


def findings(ontology: Ontology, lexicon: Lexicon) -> Findings:
    words: dict[Condition, dict[str, None]] = defaultdict(dict)
    for statement in ontology.statements:
        words[statement.condition] |= dict.fromkeys(statement.words)
    times = {name: condition for name, condition in lexicon.times.items() if ABSENT not in condition.values}
    for name, condition in sorted((lexicon.conditions | times).items()):
        if any(map(str.isalpha, word := name.rpartition("\t")[2].removesuffix(" _"))):
            words[condition][word] = None
    rules = ontology.rules
    conditions = [f"{', '.join(map(_quoted, own))} if {when}" for when, own in sorted(words.items())]
    conditions += [f"{r.twins[0]} before {r.twins[1]} if {r.tests[0]}" for r in rules.rankings]
    conditions += [f"{described(field)} is said if {when}" for field, when in ontology.occasions.items()]
    cells = [f"{each.field} (key=value pairs)" for each in rules.unpackings]
    cells += [f"{each.field} ({each.way})" for each in rules.respellings]
    cells += [f"{each.field} (without {' and '.join(each.cut)}, as {each.kind})" for each in rules.trimmings]
    formulas = tuple(described(formula.name) for formula in rules.formulas)
    return Findings(formulas, tuple(conditions), tuple(cells), bool(times))


def _quoted(word: str) -> str:
    return f'"{untagged(word)}"'
