"""Splits words that were run together, as in `acceptsreturns`, where the language has a word list."""

from functools import lru_cache

_SUFFIXES = ("able", "ible", "less", "ness")
SHORTEST_COMPOUND = 8  # letters; a shorter word is seldom two
_SHORTEST_PIECE = 3  # a word that the list lacks comes back in crumbs; only the first may be shorter: `is`


@lru_cache(maxsize=4096)
def split_compound(word: str, lang: str) -> list[str]:
    if (
        lang != "en"
        or len(word) < SHORTEST_COMPOUND
        or not (word.isascii() and word.isalpha() and word.islower())
    ):
        return [word]
    import wordninja  # loads its word list, and few records need it

    pieces = wordninja.split(word)
    is_whole = len(pieces[0]) == 1 or any(len(p) < _SHORTEST_PIECE or p in _SUFFIXES for p in pieces[1:])
    return [word] if is_whole else pieces
