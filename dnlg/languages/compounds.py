"""Splits words that were run together, as in `acceptsreturns`, where the language has a word list."""

from functools import lru_cache

_SUFFIXES = ("able", "ible", "less", "ness")


@lru_cache(maxsize=4096)
def split_compound(word: str, lang: str) -> list[str]:
    if lang != "en" or len(word) < 8 or not (word.isascii() and word.isalpha() and word.islower()):
        return [word]
    import wordninja  # loads its word list, and few records need it

    pieces = wordninja.split(word)
    # A word that the list lacks comes back in crumbs.
    is_whole = len(pieces[0]) < 2 or any(len(piece) < 3 or piece in _SUFFIXES for piece in pieces[1:])
    return [word] if is_whole else pieces
