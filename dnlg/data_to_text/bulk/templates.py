"""The templates that a batch's rows share, and the columns of texts that are made from them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.bulk.joining import Joiner, Template
from dnlg.data_to_text.bulk.spanning import spans_of
from dnlg.formats.records.columnar import Ints, Mask, as_mask
from dnlg.output.text_columns import STRINGS
from dnlg.texts import Text
from dnlg.wording.bans import are_banned

Done = tuple[Ints, pa.Table]  # the places of some rows, and their `text_columns`


@dataclass(frozen=True)
class SharedTexts:
    """What the rows of a group get: the same texts but for their values, best first."""

    texts: Sequence[Text]
    templates: Sequence[Template]
    good: Sequence[int] = (0,)  # those that a lot may draw


class AllShared:
    """With their texts numbered in one run."""

    def __init__(self, shared: Sequence[SharedTexts], values: Sequence[tuple[pa.Array, Ints]]) -> None:
        self.groups, self.texts = shared, [text for each in shared for text in each.texts]
        self.joiner = Joiner([template for each in shared for template in each.templates], values)
        self.sizes = np.array([len(each.templates) for each in shared], np.int64)
        self.firsts = self.sizes.cumsum() - self.sizes

    @cached_property
    def are_good(self) -> Mask:
        return np.array([at in each.good for each in self.groups for at in range(len(each.texts))], np.bool_)

    def table(self, rows: Ints, chosen: Ints, drawn: Ints, choices: Choices) -> pa.Table:
        """`chosen` has each row's group, and `drawn` which of its texts."""
        firsts, texts = self.firsts[chosen], self.texts
        best = firsts + drawn
        counts = np.minimum(self.sizes[chosen], choices.top) - 1
        bounds = np.concatenate([[0], counts.cumsum()])
        ranks = np.arange(bounds[-1]) - bounds[:-1].repeat(counts)
        others = firsts.repeat(counts) + ranks + (ranks >= drawn.repeat(counts))
        return pa.table(
            {
                "text": self.joiner.join(rows, best),
                "alternatives": pa.ListArray.from_arrays(
                    bounds, self.joiner.join(rows.repeat(counts), others)
                ),
                "score": pa.array([text.score for text in texts], pa.float64()).take(best),
                "status": pa.array([text.status for text in texts], pa.string()).take(best),
                "omitted": pa.array([text.omitted for text in texts], STRINGS).take(best),
                **({"spans": spans_of(texts, self.joiner, rows, best)} if choices.explain else {}),
                **({"uses": uses_of(texts).take(best)} if choices.listing else {}),
            }
        )

    def are_spoiled(self, rows: Ints, chosen: Ints, choices: Choices) -> Mask:
        """Rows whose values make some text too long or banned, or two alike, so that others must stand in."""
        firsts, sizes = self.firsts[chosen], self.sizes[chosen]
        ranks = range(sizes.max(initial=0))
        texts = [self.joiner.join(rows, firsts + np.minimum(rank, sizes - 1)) for rank in ranks]
        spoiled = np.zeros(len(rows), np.bool_)
        for one, other in combinations(ranks, 2):
            spoiled |= as_mask(pc.equal(texts[one], texts[other])) & (other < sizes)
        for text in texts:
            spoiled |= are_ruled_out(text, choices)
        return spoiled


def are_ruled_out(texts: pa.Array, choices: Choices) -> Mask:
    banned = are_banned(texts, choices.ban)
    return banned | (pc.utf8_length(texts).to_numpy() > choices.max_chars) if choices.max_chars else banned


def uses_of(texts: Sequence[Text]) -> pa.Array:
    return pa.array([[json.dumps(use[:3]) for use in text.uses] for text in texts], STRINGS)


def without(done: Done, unwanted: Mask) -> Done:
    return (done[0][~unwanted], done[1].filter(~unwanted)) if unwanted.any() else done
