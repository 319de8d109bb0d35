"""Turns a grown tree into a candidate that knows which fragment each token came from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.grammar.fragment import wording_of
from dnlg.data_to_text.grammar.sites import SENTENCE_SITES, relation_at
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.search.chart.index import FragmentWords, Pieces
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import STOPS, shown
from dnlg.texts import Branch


def traced(candidate: Candidate, frames: Iterable[FragmentWords | None]) -> Candidate:
    """`frames` are those of the candidate's tree, parents first, with None for an empty gap."""
    branches: list[Branch] = []
    root, *rest = frames
    places: list[list[range]] = []
    fragments = _walk(root, iter(rest), -1, "", branches, places, 0) if root else []
    phrases = (
        Phrase.of(candidate.tokens, runs, b.fragment) for b, runs in zip(branches, places, strict=True)
    )
    return replace(candidate, fragments=tuple(fragments), tree=tuple(branches), phrases=tuple(phrases))


def phrase_of(pieces: Pieces) -> Phrase:
    ends = list(accumulate(map(len, pieces)))
    return Phrase.of(sum(pieces, ()), list(map(range, [0, *ends], ends)), id_of(pieces))


def _walk(
    frame: FragmentWords,
    rest: Iterator[FragmentWords | None],
    parent: int,
    relation: str,
    branches: list[Branch],
    places: list[list[range]],
    start: int,
) -> list[str]:
    """The fragment of each token from `start` on. Each branch has its runs' `places`."""
    own, place, words = id_of(frame.pieces), len(branches), frame.pieces[0]
    branches += [Branch(own, "")] if own else []  # its words wait until the gaps are seen
    fragments, runs = [own] * len(words), [range(start, start + len(words))]
    places += [runs] if own else []
    for site, piece in zip(frame.sites, frame.pieces[1:], strict=True):
        if child := next(rest):
            fragments += _walk(
                child,
                rest,
                place if own else parent,
                relation_at(site),
                branches,
                places,
                start + len(fragments),
            )
        words += (" …", *piece) if child else piece
        # A text's root has only the stops, and each goes with its sentence.
        owner = own or (id_of(child.pieces) if child else "")
        size = len(piece) - (not child and site in SENTENCE_SITES)
        runs.append(range(start + len(fragments), start + len(fragments) + size))
        fragments += [owner] * size
    if own:
        branches[place] = Branch(own, shown(words), parent, relation)
    return fragments


@lru_cache(maxsize=1 << 16)
def id_of(pieces: Pieces) -> str:
    wording = wording_of(pieces)
    return fragment_id(*wording) if any(word not in STOPS for words in wording for word in words) else ""
