"""Mends what a small parser gets wrong, from the rest of the corpus and the treebank."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dnlg.data_to_text.grammar.parsed import Node, Parsed, Sentence
from dnlg.data_to_text.grammar.syntax import NOUNS, VERBS
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.data_to_text.tokens import word_of

SELDOM = 0.3  # of a word's uses; a part of speech that it has less often is taken for a slip

_OPEN = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", "X"})


class Retagger:
    def __init__(self, corpus: Sequence[Parsed], treebank: Treebank | None) -> None:
        seen: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for node in (node for text in corpus for sentence in text.sentences for node in sentence):
            if not node.label:
                seen[word_of(node.word)][node.upos, node.feats] += 1
        self._mended: dict[tuple[str, str], tuple[str, str]] = {}
        for word, tags in seen.items():
            tags, parsed = (treebank and treebank.tags(word)) or tags, tags
            classes = Counter[str]()
            for (upos, _), count in tags.items():
                classes[upos] += count
            usual = classes.most_common(1)[0][0]
            best = next(each for each, _ in (parsed + tags).most_common() if each[0] == usual)
            least = 1 if tags is not parsed else SELDOM * classes.total()
            wrong = {upos for upos, _ in parsed if upos in _OPEN and classes[upos] < least}
            self._mended |= {(word, upos): best for upos in wrong - {usual}}

    def retagged(self, text: Parsed) -> Parsed:
        return replace(text, sentences=tuple(map(self._sentence, text.sentences)))

    def _sentence(self, nodes: Sentence) -> Sentence:
        """It keeps its only verb, which a small treebank may know just as a noun."""
        mended = tuple(map(self._node, nodes))
        if not any(node.upos in VERBS for node in mended):
            mended = tuple(old if old.upos in VERBS else new for old, new in zip(nodes, mended, strict=True))
        return tuple(
            replace(node, head=at - 1, relation="nmod") if _is_measured(mended, at) else node
            for at, node in enumerate(mended)
        )

    def _node(self, node: Node) -> Node:
        if not (mended := self._mended.get((word_of(node.word), node.upos))):
            return node
        return replace(node, upos=mended[0], tag=mended[0], feats=mended[1])


def _is_measured(nodes: Sentence, at: int) -> bool:
    """Whether this noun ends a phrase with a number and its unit, as in `3 Jahre Garantie`."""
    if at < 2 or any(node.head == at for node in nodes):
        return False
    number, unit, noun = nodes[at - 2 : at + 1]
    is_counted = bool(number.label) and number.upos == "NUM" and unit.upos == "NOUN"
    is_last = all(node.upos in ("PUNCT", "CCONJ") for node in nodes[at + 1 : at + 2])
    return is_counted and is_last and noun.upos in NOUNS and not noun.label and noun.head >= 0
