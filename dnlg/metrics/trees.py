"""An ordered tree as the string that a protocol compares."""

import re

from dnlg.formats.trees import is_deep
from dnlg.metrics.protocol import View
from dnlg.treebank import Node, Sentence, is_punctuation

TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")


def why_unfinished(sentence: Sentence) -> str | None:
    """What marks the tree as a generator's input, whose rows would give a meaningless score."""
    if len(sentence.nodes) > 1 and is_deep(sentence.nodes):  # a lone word is the same at either level
        return "is a deep tree, which has no function words and no word order"
    if not any(node.form for node in sentence.nodes) and any(node.lemma for node in sentence.nodes):
        return "has no word forms or word order: as in a generator's input, column 2 or 3 is all `_`"
    return None


def write_view(sentence: Sentence, view: View) -> str:
    if view == "text":
        comments = (match[1].strip() for line in sentence.comments if (match := TEXT_COMMENT.match(line)))
        return next(comments, "") or _spell_out(sentence)
    words = [node for node in sentence.nodes if not _is_blank(node)]
    if view == "forms":
        return " ".join(node.form for node in words)
    return " ".join(node.lemma for node in words if node.lemma and not is_punctuation(node))


def _spell_out(sentence: Sentence) -> str:
    tokens = {
        position: f"{node.form} " if node.space_after else node.form
        for position, node in enumerate(sentence.nodes, 1)
        if not _is_blank(node)
    }
    for token in sentence.multiwords:
        tokens |= dict.fromkeys(range(token.first, token.last + 1), "")
        tokens[token.first] = f"{token.form} " if token.space_after else token.form
    return "".join(tokens[position] for position in sorted(tokens)).strip()


def _is_blank(node: Node) -> bool:
    """The 14-column format follows a fixed expression with rows that stand for no text."""
    return not (node.form or node.lemma or node.upos)
