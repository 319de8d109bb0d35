"""Spreads rows of one shape over their good texts, the same way in every run."""

from collections.abc import Sequence

from dnlg.hashing import bucket
from dnlg.texts import Text

VARIED = 8  # the leading texts that can be chosen
_STATUSES = ("learned", "composed", "fallback")


def varied(texts: Sequence[Text], lot: str) -> list[Text]:
    """The texts, with the one that the lot draws moved to the front."""
    best = texts[0]
    good = [
        place
        for place, text in enumerate(texts[:VARIED])
        if _STATUSES.index(text.status) <= _STATUSES.index(best.status)
        and text.omitted == best.omitted
        and text.awkward <= best.awkward
    ]
    drawn = good[bucket(len(good), lot)]
    return [texts[drawn], *texts[:drawn], *texts[drawn + 1 :]]
