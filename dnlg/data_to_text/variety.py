"""Spreads rows of one shape over their good texts, the same way in every run."""

from collections.abc import Sequence

from dnlg.texts import Text
from dnlg.utils.hashing import bucket

VARIED = 8  # the leading texts that can be chosen
_STATUSES = ("learned", "composed", "fallback")


def texts_wanted(top: int, vary: bool) -> int:
    return max(top, VARIED) if vary else top


def varied(texts: Sequence[Text], lot: str) -> list[Text]:
    """The texts, with the one that the lot draws moved to the front."""
    drawn = draw(good_places(texts), lot)
    return [texts[drawn], *texts[:drawn], *texts[drawn + 1 :]]


def good_places(texts: Sequence[Text]) -> list[int]:
    return [place for place, text in enumerate(texts[:VARIED]) if is_as_good(text, texts[0])]


def is_as_good(text: Text, best: Text) -> bool:
    is_as_learned = _STATUSES.index(text.status) <= _STATUSES.index(best.status)
    return is_as_learned and text.omitted == best.omitted and text.awkward <= best.awkward


def draw(places: Sequence[int], lot: str) -> int:
    return places[bucket(len(places), lot)] if len(places) > 1 else places[0]
