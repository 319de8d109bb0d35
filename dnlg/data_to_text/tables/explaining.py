"""Says where a draft's words came from: the fragment of each token, and the tree of those fragments."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from dnlg.data_to_text.tables.editing import Line
from dnlg.data_to_text.tables.fragments import fragments_of, wording_of
from dnlg.data_to_text.tables.patterns import Pattern
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of
from dnlg.texts import Branch

OWN, BORROWED = "subtree", "from another sentence"  # a branch's relation to its parent

_Piece = tuple[int, int]  # a pattern's number, and a position among its fragments


def explained(
    lines: Sequence[Line], patterns: Sequence[Pattern], fields: Mapping[str, str]
) -> tuple[tuple[str, ...], tuple[Branch, ...]]:
    """The fragment of each token, and the tree. `fields` has the field of each slot's label."""
    names: list[str] = []
    tree: list[Branch] = []
    for line in lines:
        pieces = _pieces(line, patterns)
        names += (fragments_of(patterns[number])[at].id for number, at in pieces)
        parents = _parents(pieces, patterns)
        places = {piece: len(tree) + place for place, piece in enumerate(parents)}
        for piece, parent in parents.items():
            own = [token if each == piece else "" for token, each in zip(line.tokens, pieces, strict=True)]
            hangs = [_is_under(each, piece, parents) for each in pieces]
            name = fragments_of(patterns[piece[0]])[piece[1]].id
            words = words_shown([t for t, hung in zip(own, hangs, strict=True) if hung], fields)
            relation = "" if parent is None else OWN if parent[0] == piece[0] else BORROWED
            tree.append(Branch(name, words, -1 if parent is None else places[parent], relation))
    return tuple(names), tuple(tree)


def words_shown(tokens: Sequence[str], fields: Mapping[str, str]) -> str:
    """As `Branch.words` has them. An empty token is one of another branch."""
    shown: Tokens = ()
    for is_own, run in groupby(tokens, bool):
        slotted = (f"{t.partition('⟦')[0]}[{fields[label_of(t)]}]" if is_slot(t) else t for t in run)
        shown += tuple(slotted) if is_own else (" …",)
    return "".join(shown).strip()


def _pieces(line: Line, patterns: Sequence[Pattern]) -> list[_Piece]:
    """One for each token. Punctuation that a splice parted from its words goes with the words beside it."""
    pieces = [
        (
            number,
            next(n for n, fragment in enumerate(fragments_of(patterns[number])) if at in fragment.places),
        )
        for number, at in line.origins
    ]
    worded = [piece for piece, token in zip(pieces, line.tokens, strict=True) if wording_of(token)]
    for place, piece in enumerate(pieces):
        if worded and piece not in worded:
            pieces[place] = pieces[place - 1] if place else worded[0]
    return pieces


def _parents(pieces: Sequence[_Piece], patterns: Sequence[Pattern]) -> dict[_Piece, _Piece | None]:
    """The root first, and parents before children. A piece whose own parent is absent hangs from the root."""
    root = next((piece for piece in pieces if not piece[1]), min(pieces, key=lambda piece: piece[1]))
    parents: dict[_Piece, _Piece | None] = {root: None}
    for number, at in sorted(dict.fromkeys(pieces), key=lambda piece: piece[1]):
        parent = number, fragments_of(patterns[number])[at].parent
        parents.setdefault((number, at), parent if parent in parents else root)
    return parents


def _is_under(piece: _Piece | None, top: _Piece, parents: Mapping[_Piece, _Piece | None]) -> bool:
    return piece is not None and (piece == top or _is_under(parents[piece], top, parents))
