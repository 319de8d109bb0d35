"""What one text adds to the language model's counts."""

from collections.abc import Iterator, Sequence

from dnlg.lm.vocabulary import BEGIN, END, escape

Ngram = tuple[str, ...]


def ngrams(tokens: Sequence[str], order: int) -> Iterator[Ngram]:
    """Yield the longest n-gram that ends at each token and at `</s>`, with its tokens escaped.

    Smoothing derives the shorter n-grams from these, so they need not travel between workers.
    """
    words = (BEGIN, *map(escape, tokens), END)
    for end in range(2, len(words) + 1):
        yield words[max(0, end - order) : end]
