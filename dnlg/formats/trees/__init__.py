"""Treebanks: CoNLL-U, the SR'19 variant of it, and the 14-column format of CoNLL-2009."""

from dnlg.formats.trees.level import is_deep
from dnlg.formats.trees.reading import parse_tree, read_trees
from dnlg.formats.trees.structure import MAX_DEPENDENTS, MAX_WORDS, check_tree
from dnlg.formats.trees.writing import format_conllu

__all__ = [
    "MAX_DEPENDENTS",
    "MAX_WORDS",
    "check_tree",
    "format_conllu",
    "is_deep",
    "parse_tree",
    "read_trees",
]
