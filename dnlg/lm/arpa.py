"""Writes the language model in the ARPA format."""

from collections.abc import Mapping
from math import log10
from operator import itemgetter
from pathlib import Path

from dnlg.errors import DataError
from dnlg.lm.counting import Ngram
from dnlg.lm.kneser_ney import smooth
from dnlg.lm.vocabulary import BEGIN

_NEVER = 1e-99  # ARPA's convention for <s>, which is a context but is never predicted


def write_arpa(counts: Mapping[Ngram, int], order: int, path: Path) -> None:
    """Smooth the summed counts of `ngrams`. Equal counts give equal bytes."""
    if not counts:
        raise DataError("There are no texts to learn word order from. Train on data that has texts.")
    model = smooth(counts, order)
    probability = {(BEGIN,): _NEVER, **model.probability}
    levels: list[list[Ngram]] = [[] for _ in range(order)]
    for ngram in probability:
        levels[len(ngram) - 1].append(ngram)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {n}={len(level)}\n" for n, level in enumerate(levels, 1))
        for n, level in enumerate(levels, 1):
            file.write(f"\n\\{n}-grams:\n")
            # Sorted as strings, which is quicker than as tuples.
            for words, ngram in sorted(zip(map(" ".join, level), level, strict=True), key=itemgetter(0)):
                backoff = f"\t{log10(model.backoff[ngram]):.7g}" if ngram in model.backoff else ""
                file.write(f"{log10(probability[ngram]):.7g}\t{words}{backoff}\n")
        file.write("\n\\end\\\n")
