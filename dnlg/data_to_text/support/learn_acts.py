"""Learns what a text must do to perform each dialogue act."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.support.cues import ACT, cause
from dnlg.languages.neutral import YES

MARKED = 0.6  # an act needs a word of its own if this share of its texts have one
SPREAD = 0.15  # an act can go on if this share of its texts have values in several sentences
DENYING = 0.7  # and it denies if this share have a negator


def markers(corpus: Sequence[Parsed], causes: dict[str, dict[str, float]]) -> dict[str, tuple[str, ...]]:
    acts: dict[str, list[set[str]]] = defaultdict(list)
    for text in (text for text in corpus if text.labels):
        acts[text.act].append(set(text.words))
    markers = {}
    for act, texts in sorted(acts.items()):
        own = {word for word, rates in causes.items() if list(rates)[:1] == [cause(ACT, act)]}
        if sum(not own.isdisjoint(words) for words in texts) >= MARKED * len(texts):
            markers[act] = tuple(sorted(own))
    return markers


def continued_acts(corpus: Sequence[Parsed]) -> tuple[str, ...]:
    spread: dict[str, list[bool]] = defaultdict(list)
    for text in corpus:
        spread[text.act].append(sum(any(node.label for node in s) for s in text.sentences) > 1)
    return tuple(sorted(act for act, found in spread.items() if sum(found) >= SPREAD * len(found)))


def denying_acts(corpus: Sequence[Parsed], ontology: Ontology) -> tuple[str, ...]:
    """Only texts whose facts need no negator can show that their act does."""
    texts: Counter[str] = Counter()
    negated: Counter[str] = Counter()
    for text in corpus:
        if text.act and all(label.key == YES for label in text.labels if label.worded):
            words = set(text.words)
            texts[text.act] += 1
            negated[text.act] += not words.isdisjoint(ontology.language.negators)
    return tuple(sorted(act for act, count in texts.items() if negated[act] >= DENYING * count))
