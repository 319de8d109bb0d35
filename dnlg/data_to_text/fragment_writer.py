"""Drafts for a shape by the full method: search, rank, read back, and compose where that leaves too few."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, pairwise

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fragments.compose import Composer
from dnlg.data_to_text.fragments.coordinate import coordinate
from dnlg.data_to_text.fragments.forest import Tree, revisions
from dnlg.data_to_text.fragments.index import Index
from dnlg.data_to_text.fragments.search import Search
from dnlg.data_to_text.fragments.sites import TEXT, WHOLE
from dnlg.data_to_text.fragments.trace import traced
from dnlg.data_to_text.meaning.read_back import is_faithful
from dnlg.data_to_text.meaning.reader import Reader
from dnlg.data_to_text.ranking.rank import Ranker
from dnlg.data_to_text.realisation.fallback import Fallback
from dnlg.data_to_text.tokens import STOPS, Tokens, is_mark, slot, words_of

PER_BEAM = 5  # trees to rank for each unit of beam width
ROUNDS, REVISED = 2, 6  # how often the leading trees are revised, and how many of them
ENOUGH = 8  # with fewer faithful trees than this, composed drafts compete too


class FragmentWriter:
    def __init__(
        self, survey: Survey, index: Index, reader: Reader, ranker: Ranker, usual_act: str, beam: int
    ) -> None:
        self.survey, self.reader, self.ranker = survey, reader, ranker
        self.search = Search(index, beam)
        self.fallback = Fallback(survey, reader.cues)
        # The leading drafts are read back after each round of revision.
        self.passes = lru_cache(256)(partial(is_faithful, reader=reader, subject=survey.subject))
        self.composer = Composer(
            survey, self.search, ranker.planner, self.fallback, self.passes, usual_act, reader
        )

    def candidates(self, shape: Shape, trees: dict[Tokens, Tree] | None = None) -> list[Draft]:
        """Single trees and whole training texts of this shape, best first; not yet read back.

        `trees` is given the tree of each.
        """
        if self._opens_badly(shape):
            return []
        trees, most = {} if trees is None else trees, PER_BEAM * self.search.beam
        trees |= {tree.tokens: tree for tree in self.search.trees(TEXT, shape.act, shape.names, most)}
        drafts = {tokens: Draft(tokens, tree.score) for tokens, tree in trees.items()}
        for whole in self.search.trees(WHOLE, shape.act, shape.names, most):
            drafts[whole.tokens] = Draft(
                whole.tokens, trees.setdefault(whole.tokens, whole).score, whole=True
            )
        ranked = self._ranked(shape, list(drafts.values()))
        revised: set[Tokens] = set()
        for _ in range(ROUNDS):
            # Variants of the leading trees are added, since the search knows nothing of consensus.
            leaders = [draft.tokens for draft in islice(self._faithful(ranked, shape), REVISED)]
            variants = {
                tree.tokens: tree
                for tokens in leaders
                if tokens not in revised
                for tree in revisions(trees[tokens], self.search.beam // 2)
                if tree.tokens not in trees
            }
            revised.update(leaders)
            trees |= variants
            ranked += self._ranked(shape, [Draft(tree.tokens, tree.score) for tree in variants.values()])
            ranked.sort(key=lambda draft: -draft.score)
        return ranked

    def drafts(self, shape: Shape, most: int) -> list[Draft]:
        """The best drafts that pass the read-back; always at least one. `most` is at least `ENOUGH`."""
        if shape.act not in self.reader.cues.stock:
            return self.fallback.drafts(shape, most)
        trees: dict[Tokens, Tree] = {}
        candidates = self.candidates(shape, trees)
        if lower := self._lower_case(shape):  # a value never takes a capital
            candidates.sort(key=lambda draft: not lower.isdisjoint(_openers(draft.tokens)))
        best = islice(self._faithful(candidates, shape), most)
        found = [replace(traced(trees[draft.tokens]), score=draft.score, whole=draft.whole) for draft in best]
        statement = self.composer.is_statement(shape.act)
        # A statement is best continued by another sentence, and a denial or a question within its own.
        if len(found) < (1 if statement else ENOUGH) and len(shape.labels) > 1:
            joined = coordinate(shape, self._sentences, self.survey.language)
            taken = {draft.tokens for draft in found}
            joined = self._ranked(shape, [draft for draft in joined if draft.tokens not in taken])
            found += islice(self._faithful(joined, shape), most)
        if len(found) < (ENOUGH if statement else 1) and shape.labels:
            composed = self.composer.compose(shape)  # its sentences were read back one by one
            taken = {draft.tokens for draft in found}
            found += self._ranked(
                shape, [d for d in composed if d.tokens not in taken and not (found and d.plain)]
            )
        return sorted(found, key=lambda draft: -draft.score)[:most] or [self.fallback.act(shape.act)]

    def _lower_case(self, shape: Shape) -> set[str]:
        fields, capitals = self.survey.fields, self.survey.style.capitals
        return {
            slot(u.name) for u in shape.labels if capitals and u.field in fields and fields[u.field].lower
        }

    def _sentences(self, shape: Shape) -> list[Draft]:
        if self._opens_badly(shape):
            return []
        trees = self.search.trees(TEXT, shape.act, shape.names, self.search.beam)
        return list(self._faithful(map(traced, trees), shape))

    def _opens_badly(self, shape: Shape) -> bool:
        return (
            bool(shape.labels)
            and self.composer.lacks_subject(shape)
            and self.composer.is_statement(shape.act)
        )

    def _ranked(self, shape: Shape, drafts: list[Draft]) -> list[Draft]:
        scores = self.ranker.scores(shape, drafts) if drafts else []
        scored = [replace(draft, score=score) for draft, score in zip(drafts, scores, strict=True)]
        return sorted(scored, key=lambda draft: -draft.score)

    def _faithful(self, drafts: Iterable[Draft], shape: Shape) -> Iterator[Draft]:
        for draft in drafts:
            if self.passes(draft.tokens, shape) and self.reader.performs(words_of(draft.tokens), shape.act):
                yield draft


def _openers(tokens: Tokens) -> list[str]:
    shown = (token for token in (".", *tokens) if not is_mark(token))
    return [token for before, token in pairwise(shown) if before.strip() in STOPS]
