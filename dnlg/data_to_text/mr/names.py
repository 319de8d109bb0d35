"""The words in a field's name."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from dnlg.languages.compounds import SHORTEST_COMPOUND
from dnlg.utils.hashing import digest

_PIECE = 4  # letters for each piece but one, which may have two; shorter pieces are chance, as in `so on`
_HUMPS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def derived_name(description: str) -> str:
    """For a field that no column has. Its name lends no words to a text, so only learned wording says it."""
    return f"⟨{description}⟩"


def is_derived(name: str) -> bool:
    return name.startswith("⟨")


def described(name: str) -> str:
    """As a person reads it."""
    return name.replace("⟨", "").replace("⟩", "")


def name_words(name: str) -> list[str]:
    """Split a name such as `birthPlace` or `max_load`. Initials keep their capitals."""
    return [*_words(name)]


@lru_cache(maxsize=1 << 14)
def _words(name: str) -> list[str]:
    if is_derived(name):
        return [f"⟨{digest(name)}⟩"]
    words = re.findall(r"[^\W_]+[+#]*|[%$£€]", _HUMPS.sub(" ", name))
    return [word if word.isupper() and not name.isupper() else word.lower() for word in words]


def spell_out(name: str, vocabulary: Collection[str], endings: Sequence[str]) -> str:
    """Split a name, and also where it runs the corpus's words together, as `maxload` does."""

    def is_word(piece: str) -> bool:
        return any(piece.removesuffix(ending) in vocabulary for ending in ("", *endings))

    def split(word: str) -> list[str]:
        fewest: dict[int, list[str]] = {0: []}
        for end in range(2, len(word) + 1):
            ways = [
                [*words, word[at:end]]
                for at, words in fewest.items()
                if end - at > 1 and is_word(word[at:end])
            ]
            if ways:
                fewest[end] = min(ways, key=len)
        pieces = fewest.get(len(word), [word])
        is_long = len(word) >= max(SHORTEST_COMPOUND, _PIECE * (len(pieces) - 1) + 2)
        return pieces if is_long else [word]

    return " ".join(piece for word in name_words(name) for piece in split(word))


@lru_cache(maxsize=1 << 14)
def respelled(name: str) -> str:
    """What `date_of_sale` and `saleDate` share. A last `of` turns a property round, so it stays."""
    words = [word.lower() for word in name_words(name)]
    if "of" in words[1:-1]:
        place = words.index("of", 1)
        words = words[place + 1 :] + words[:place]
    return f"\t{' '.join(words)}" if words else name
