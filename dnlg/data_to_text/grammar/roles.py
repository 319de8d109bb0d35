"""The sites and slots of clauses, whose slots are numbered by the nodes of a pattern."""

from collections.abc import Iterable
from functools import lru_cache

from dnlg.data_to_text.mr.graph import Triple, untyped
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, slot, word_of

CLAUSE = "clause"  # can stand as a sentence
TAIL = "tail"  # follows the name of its anchor: `, where the mayor is B`
SEQUEL = "sequel"  # a clause that leaves its anchor understood: `the mayor is B`

FIGURE = "figure"  # what a phrase needs of a node that has a unit or a counted noun beside it

ONE_ITEM, SEVERAL = "one item", "several"  # and of a list that a noun names: `his children are`
NOBODY = -1
BARE = "!"  # ends the label of a slot in which a name takes no article: `the ⟦1!⟧ region`
ANY_NODE = slot("subject of any", "")  # in a wording, a node that is the object of none of its triples


def clause_wording(tokens: Tokens, triples: Iterable[Triple]) -> Tokens:
    """The words in lower case, and each slot under the property that leads to its node."""
    slots = {value: slot(untyped(name), "") for _, name, value in triples}
    return tuple(slots.get(node_of(t), ANY_NODE) if is_slot(t) else word_of(t) for t in tokens)


def node_slot(node: int, bare: bool = False, space: str = " ") -> str:
    return slot(f"{node}{BARE * bare}", space)


@lru_cache(maxsize=1 << 16)
def node_of(token: str) -> int:
    return int(label_of(token).removesuffix(BARE)) if is_slot(token) else NOBODY


def is_bare(token: str) -> bool:
    return label_of(token).endswith(BARE)


@lru_cache(maxsize=1 << 12)
def _moved(token: str, node: int) -> str:
    return node_slot(node, is_bare(token), " " * (token[0] == " "))


def renumbered(tokens: Tokens, numbers: dict[int, int] | tuple[int, ...]) -> Tokens:
    return tuple([t if (node := node_of(t)) == NOBODY else _moved(t, numbers[node]) for t in tokens])
