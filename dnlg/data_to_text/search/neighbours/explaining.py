"""Says where a candidate's words came from: the fragment of each token, and the tree of those fragments."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from dnlg.data_to_text.bans import general
from dnlg.data_to_text.search.neighbours.editing import Line
from dnlg.data_to_text.search.neighbours.fragments import fragments_of
from dnlg.data_to_text.search.neighbours.patterns import Pattern
from dnlg.data_to_text.tokens import STOPS, is_mark, is_slot, label_of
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
        root, pieces = _pieces(line, patterns)
        ids = {(number, at): fragments_of(patterns[number])[at].id for number, at in pieces}
        parents = {piece: _parent(piece, pieces, patterns) or root for piece in pieces if piece != root}
        names += map(ids.__getitem__, pieces)
        places = {piece: place for place, piece in enumerate(_subtree(root, parents), len(tree))}
        for piece in places:
            under = set(_subtree(piece, parents))
            tokens = zip(line.tokens, pieces, strict=True)
            own = [token if each == piece else "" for token, each in tokens if each in under]
            if parent := parents.get(piece):
                relation = OWN if parent[0] == piece[0] else BORROWED
                tree.append(Branch(ids[piece], words_shown(own, fields), places[parent], relation))
            else:
                tree.append(Branch(ids[piece], words_shown(own, fields)))
    return tuple(names), tuple(tree)


def words_shown(tokens: Sequence[str], fields: Mapping[str, str]) -> str:
    """As `Branch.words` has them. An empty token is one of another branch."""
    shown: list[str] = []
    for is_own, run in groupby(tokens[:-1] if tokens[-1].strip() in STOPS else tokens, bool):
        slotted = (f"{t.partition('⟦')[0]}[{fields[label_of(t)]}]" if is_slot(t) else t for t in run)
        shown += (token for token in slotted if not is_mark(token)) if is_own else [" …"]
    return "".join(shown).strip()


def _pieces(line: Line, patterns: Sequence[Pattern]) -> tuple[_Piece, list[_Piece]]:
    """The root, and each token's piece. A slot or a stop that came without its words goes to the root."""
    pieces = [
        (number, next(n for n, found in enumerate(fragments_of(patterns[number])) if at in found.places))
        for number, at in line.origins
    ]
    worded = [p for p, t in zip(pieces, line.tokens, strict=True) if general(t) and not is_slot(t)]
    root = min(worded or pieces, key=lambda piece: piece[1])
    return root, [piece if piece in worded else root for piece in pieces]


def _parent(piece: _Piece, present: Sequence[_Piece], patterns: Sequence[Pattern]) -> _Piece | None:
    parent = piece[0], fragments_of(patterns[piece[0]])[piece[1]].parent
    return parent if parent in present else None


def _subtree(top: _Piece, parents: Mapping[_Piece, _Piece]) -> Iterator[_Piece]:
    """Parents before children, and those from left to right."""
    yield top
    for child in (piece for piece, parent in parents.items() if parent == top):
        yield from _subtree(child, parents)
