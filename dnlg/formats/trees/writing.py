"""Writes a sentence's lines. Whoever writes a file puts a blank line after each sentence."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from dnlg.formats.trees.features import join_feats, join_misc
from dnlg.treebank import Sentence


def format_conllu(sentence: Sentence) -> str:
    """The nodes in their order, with all that the sentence holds."""
    ids = _ascending_ids(sentence)
    tokens = {token.first: token for token in sentence.multiwords}
    empty_after: dict[int, list[str]] = defaultdict(list)
    for line in sentence.empty_nodes:
        empty_after[int(line.partition(".")[0])].append(line)
    lines = [*sentence.comments, *empty_after.pop(0, ())]
    for position, node in enumerate(sentence.nodes, 1):
        if token := tokens.get(position):
            span, misc = f"{ids[position]}-{ids[token.last]}", join_misc(token.space_after, token.misc)
            lines.append(_row(span, token.form, *[""] * 7, misc))
        word = (node.form, node.lemma, node.upos, node.tag, join_feats(node))
        misc = join_misc(node.space_after, node.misc)
        lines.append(_row(str(ids[position]), *word, str(ids[node.head]), node.relation, node.deps, misc))
        lines += empty_after.pop(ids[position], ())
    return _text([*lines, *(line for left in empty_after.values() for line in left)])


def _ascending_ids(sentence: Sentence) -> tuple[int, ...]:
    """The id to write for each position, from the root's 0. Ids give the order, so shuffled ones go."""
    ids = (0, *sentence.ids)
    usable = sentence.ids and all(first < second for first, second in pairwise(ids))
    return ids if usable else tuple(range(len(sentence.nodes) + 1))


def _row(*cells: str) -> str:
    return "\t".join([cell or "_" for cell in cells])


def _text(lines: Iterable[str]) -> str:
    return "\n".join([*lines, ""])
