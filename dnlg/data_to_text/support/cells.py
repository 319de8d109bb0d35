"""The supports of the words in a family of tables, learned as those of any other record are."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from dnlg.data_to_text.alignment.cells.aligner import Said
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.mr.cells import LOOSE, topic_of
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.terms import form_of
from dnlg.data_to_text.support.cues import NO_CUES
from dnlg.data_to_text.support.judging import granted, judge
from dnlg.data_to_text.support.kinds import WORDING, Support
from dnlg.data_to_text.support.learn_lexicon import learn_lexicon
from dnlg.data_to_text.support.reader import Reader
from dnlg.data_to_text.support.vocabulary import encode_support
from dnlg.data_to_text.tokens import word_of
from dnlg.languages import Language

BESIDE, BESIDE_USES = 0.2, 5  # the share of a word's uses, and their number, that is more than misalignment


def learn_cell_supports(
    texts: Sequence[tuple[Parsed, Sequence[Said]]], ontology: Ontology
) -> tuple[str, ...]:
    """Each text comes with what stood in its slots. Conditions are left to each word's decision tree."""
    ontology = replace(ontology, settings=replace(ontology.settings, support="strict"), fields={})
    corpus = [_by_topic(text, said, ontology.language) for text, said in texts]
    reader = Reader({}, NO_CUES, ontology.language)
    lexicon = learn_lexicon(corpus, ontology, reader, conditioned=False)
    supports = {key for text in corpus for key in granted(judge(text, ontology, reader, lexicon))}
    return tuple(sorted(supports.union(_shared_wording(corpus, supports))))


def _shared_wording(corpus: Sequence[Parsed], supports: Iterable[str]) -> Iterator[str]:
    """A field's word is also that of any other field whose values it often follows.

    Where texts are rough about numbers, a quote may be tied to any of a record's close values, such as its
    mean and its maximum. The unit must not then decide which of them is written.
    """
    wording = {word for word, kind, _ in map(json.loads, supports) if kind == WORDING}
    uses: Counter[str] = Counter()
    beside: Counter[tuple[str, str]] = Counter()
    for sentence in (sentence for text in corpus for sentence in text.sentences):
        uses.update(word_of(node.word) for node in sentence)
        for slot, node in pairwise(sentence):
            if slot.label and word_of(node.word) in wording:
                beside[word_of(node.word), topic_of(slot.label)] += 1
    for (word, topic), count in beside.items():
        if count >= max(BESIDE_USES, BESIDE * uses[word]):
            yield encode_support(word, Support(WORDING, topic))


def _by_topic(text: Parsed, said: Sequence[Said], language: Language) -> Parsed:
    """With each slot's label under its cell's topic, and a quote of no cell as a word."""
    slots = [node.label for sentence in text.sentences for node in sentence if node.label]
    values = {name: each.value for name, each in zip(slots, said, strict=True) if not name.startswith(LOOSE)}
    labels = tuple(Label(n, topic_of(n), v.lower(), v, form=form_of(v, language)) for n, v in values.items())
    sentences = tuple(
        tuple(
            node if node.label in ("", *values) else replace(node, word=" 0", label="") for node in sentence
        )
        for sentence in text.sentences
    )
    return Parsed("", labels, sentences, text.example)
