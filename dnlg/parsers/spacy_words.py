"""Reads words off spaCy's parses. Its attribute ruler takes a third of a parse's time, so it is spared."""

from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Any

from spacy.matcher import Matcher

from dnlg.parses import Tree, Word

# All that a rule for one token may look at, if its outcome is to hold for every token that is alike.
_SEEN = ("ORTH", "TAG", "POS", "MORPH", "DEP")
_LOCAL = frozenset({*_SEEN, "TEXT", "LOWER", "IS_SPACE"})
_MOST_KNOWN = 200_000  # tokens

_word = lru_cache(maxsize=1 << 16)(Word)  # most words recur, and finding one is quicker than making it


class WordReader:
    """Takes over the ruler that ends a pipeline, and runs it only on sentences that hold something new."""

    def __init__(self, nlp: Any, lemmas: bool = False) -> None:
        self._lemmas = lemmas
        last = nlp.pipe_names[-1]
        ruled = nlp.get_pipe_meta(last).factory == "attribute_ruler"
        self._ruler = nlp.remove_pipe(last)[1] if ruled else None
        self._known: dict[tuple[int, ...], tuple[str, str, str, str, str]] = {}
        self._wider = Matcher(nlp.vocab)  # the rules that look at more than their own token
        for rule in self._ruler.patterns if self._ruler else ():
            wider = [each for each in rule["patterns"] if len(each) > 1 or not _LOCAL.issuperset(each[0])]
            if wider and set(rule["attrs"]) != {"LEMMA"}:
                self._wider.add("wider", wider)

    def read(self, doc: Any) -> Tree:
        lemmas = list(map(_lemma, doc)) if self._lemmas else []  # before the ruler, which may not run
        keys = list(map(tuple, doc.to_array(_SEEN).tolist()))
        usual = not (len(self._wider) and self._wider(doc, allow_missing=True))
        found: list[Any] = [self._known.get(key) for key in keys]
        if not (usual and all(found)):
            found = list(map(_attributes, self._ruler(doc) if self._ruler else doc))
            if usual and len(self._known) < _MOST_KNOWN:
                self._known.update(zip(keys, found, strict=True))
        offsets = doc.to_array("HEAD").astype("int64").tolist()
        tree = tuple(
            _word(form, upos, tag, feats, offset and position + offset, relation)
            for position, (form, upos, tag, feats, relation), offset in zip(count(1), found, offsets)
        )
        if not lemmas:
            return tree
        return tuple(replace(word, lemma=lemma) for word, lemma in zip(tree, lemmas, strict=True))


def _lemma(token: Any) -> str:
    return token.text if token.is_punct else token.lemma_  # the German model gives `--` for every mark


def _attributes(token: Any) -> tuple[str, str, str, str, str]:
    upos = token.pos_ or "X"
    return token.text, upos, token.tag_ or upos, str(token.morph), token.dep_
