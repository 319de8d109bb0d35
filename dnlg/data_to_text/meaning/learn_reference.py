"""Learns how a corpus refers to its subject: by name in a first sentence, and by pronoun in later ones."""

from collections import Counter
from collections.abc import Sequence

from dnlg.data_to_text.labelled import Parsed, Sentence
from dnlg.data_to_text.syntax import SUBJECTS, relation, root_of
from dnlg.data_to_text.tokens import Tokens

LEAST = 3  # sentences that show a habit


def naming(corpus: Sequence[Parsed], subject: str) -> Tokens:
    found: Counter[Tokens] = Counter()
    for text in corpus:
        names = {label.name for label in text.labels if label.field == subject and not label.framed}
        if (opening := _subject_of(text.sentences[0])) and opening[-1].label in names:
            found[tuple(node.word for node in opening)] += 1
    return _usual(found)


def pronoun(corpus: Sequence[Parsed]) -> Tokens:
    openings = (_subject_of(sentence) for text in corpus for sentence in text.sentences[1:])
    pronouns = (o[0] for o in openings if len(o) == 1 and o[0].upos == "PRON" and "Person=3" in o[0].feats)
    return _usual(Counter((node.word,) for node in pronouns))


def _subject_of(sentence: Sentence) -> Sentence:
    """The opening words, if they are the main verb's subject with at most an article."""
    for place, node in enumerate(sentence[:2]):
        if node.head == root_of(sentence) and relation(node) in SUBJECTS - {"expl"}:
            return sentence[: place + 1] if not place or relation(sentence[0]) == "det" else ()
    return ()


def _usual(found: Counter[Tokens]) -> Tokens:
    best = max(sorted(found), key=found.__getitem__, default=())
    return best if found[best] >= LEAST else ()
