"""Turns a grown tree into a draft that knows which fragment each token came from."""

from functools import lru_cache

from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.fragments.forest import Tree
from dnlg.data_to_text.fragments.index import wording_of
from dnlg.data_to_text.fragments.sites import SENTENCE_SITES, relation_at
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import STOPS, Tokens, shown
from dnlg.texts import Branch


def traced(tree: Tree) -> Draft:
    branches: list[Branch] = []
    fragments = _walk(tree, -1, "", branches)
    return Draft(tree.tokens, tree.score, fragments=tuple(fragments), tree=tuple(branches))


def as_sentence(tree: Tree, stop: str) -> Draft:
    draft = traced(tree)
    fragments = (*draft.fragments, draft.tree[0].fragment)
    return Draft((*tree.tokens, stop), tree.score, "composed", fragments=fragments, tree=draft.tree)


def _walk(tree: Tree, parent: int, relation: str, branches: list[Branch]) -> list[str]:
    pieces, gaps = tree.frame.pieces, tree.frame.gaps
    own = _id_of(pieces)
    if own:
        words = pieces[0]
        for child, piece in zip(tree.children, pieces[1:], strict=True):
            words += (" …", *piece) if child else piece
        branches.append(Branch(own, shown(words), parent, relation))
        parent = len(branches) - 1
    fragments = [own] * len(pieces[0])
    for gap, child, piece in zip(gaps, tree.children, pieces[1:], strict=True):
        if child:
            fragments += _walk(child, parent, relation_at(gap.site), branches)
        # A text's root has only the stops, and each goes with its sentence.
        owner = own or (_id_of(child.frame.pieces) if child else "")
        fragments += [owner] * (len(piece) - (not child and gap.site in SENTENCE_SITES))
    return fragments


@lru_cache(maxsize=1 << 14)
def _id_of(pieces: tuple[Tokens, ...]) -> str:
    wording = wording_of(pieces)
    return fragment_id(*wording) if any(word not in STOPS for words in wording for word in words) else ""
