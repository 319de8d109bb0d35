"""Checks that a sentence's rows form one tree, of a size that can be worked with."""

from collections import defaultdict
from collections.abc import Sequence

from dnlg.errors import RowError
from dnlg.formats.cells.values import printable
from dnlg.formats.trees.features import NUMBER
from dnlg.formats.trees.lines import Line, problem
from dnlg.treebank import Node

MAX_WORDS = 1_000
MAX_DEPENDENTS = 200

_SEPARATE = "put a blank line between sentences"


def too_many_words(number: int) -> RowError:
    cause = f"the sentence that starts here has more than {MAX_WORDS:,} words"
    return problem("too_many_words", number, cause, f"Split it, or {_SEPARATE}")


def check_tree(nodes: Sequence[Node]) -> None:
    """For a tree that was built in code. Its lines are its nodes."""
    if len(nodes) > MAX_WORDS:
        raise too_many_words(1)
    if not nodes:
        raise RowError("no_words", "The tree has no nodes. Give it at least a root.")
    numbered = enumerate(nodes, 1)
    find_heads(
        {id: Line(id, str(id), "", "", "", "", "", str(node.head), "", "", "") for id, node in numbered}
    )


def index_words(words: Sequence[Line]) -> dict[int, Line]:
    by_id: dict[int, Line] = {}
    for word in words:
        if not NUMBER.fullmatch(word.id) or not int(word.id):
            cause = f"the id {printable(word.id or '_', 30)!r} is not a whole number above 0"
            raise problem("bad_id", word.number, cause, "Number the words from 1, and begin a comment with #")
        first = by_id.setdefault(int(word.id), word)
        if first is not word:
            cause = f"the id {word.id} is already used on line {first.number}"
            raise problem("duplicate_id", word.number, cause, f"Give each word its own id, or {_SEPARATE}")
    return by_id


def find_heads(words: dict[int, Line]) -> dict[int, int]:
    """Each id's head, with every word after its own head."""
    children: dict[int, list[int]] = defaultdict(list)
    for id, word in words.items():
        children[_head(word, words)].append(id)
    _check_root([words[id] for id in children[0]], next(iter(words.values())))
    heads = {children[0][0]: 0}
    order = list(heads)
    for id in order:
        below = children.get(id, ())
        if len(below) > MAX_DEPENDENTS:
            cause = f"word {id} has {len(below)} dependents, and the limit is {MAX_DEPENDENTS}"
            raise problem("too_many_dependents", words[id].number, cause, "Split the sentence")
        order += below
        for child in below:
            heads[child] = id
    if len(heads) < len(words):
        raise _cycle(next(id for id in words if id not in heads), words)
    return heads


def _head(word: Line, words: dict[int, Line]) -> int:
    if NUMBER.fullmatch(word.head) and ((head := int(word.head)) in words or not head):
        return head
    cause = (
        f"the head of word {word.id} is {printable(word.head, 30)!r}, which is no id in its sentence"
        if word.head
        else f"word {word.id} has no head"
    )
    remedy = "Give HEAD the id of another word, or 0 for the root, and leave no blank line inside a sentence"
    raise problem("missing_head", word.number, cause, remedy)


def _check_root(roots: Sequence[Line], first: Line) -> None:
    if not roots:
        cause = "the sentence that starts here has no root, so its heads form a cycle"
        raise problem("no_root", first.number, cause, "Give one word the head 0")
    if len(roots) > 1:
        cause = f"word {roots[1].id} is a second root, after word {roots[0].id} on line {roots[0].number}"
        raise problem("several_roots", roots[1].number, cause, f"Attach one to another word, or {_SEPARATE}")


def _cycle(id: int, words: dict[int, Line]) -> RowError:
    path: list[int] = []
    while id not in path:
        path.append(id)
        id = int(words[id].head)
    loop = printable(" -> ".join(map(str, [*path[path.index(id) :], id])), 80)
    cause = f"the heads form a cycle ({loop})"
    return problem("cycle", words[id].number, cause, "Attach one of these words to the rest of the tree")
