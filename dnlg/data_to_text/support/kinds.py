"""What can support a word. A word with no support is not written."""

from typing import NamedTuple

VALUE = "value"  # a value of the record
COMPUTED = "computed"  # a value that a learned formula gives, which only explanations tell apart
WORDING = "wording"  # a fact's own wording, learned or made from its field's name
CONDITION = "condition"  # a word whose condition the record meets
OF_ACT = "act"
CONSTANT = "constant"  # nearly every text of the corpus that could have it has it
GRAMMAR = "grammar"
OF_USER = "user"  # it is in their wording file
COMMON = "common"  # it is merely common in the corpus, which only `--support common` accepts

STRONGEST_FIRST = (VALUE, WORDING, CONDITION, CONSTANT, GRAMMAR, OF_ACT, COMMON)


class Support(NamedTuple):
    kind: str
    about: str = ""  # the field, the condition or the act
