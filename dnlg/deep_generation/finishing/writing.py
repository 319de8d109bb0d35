"""From lemmas in word order to a written sentence: inflection, case, contraction and spacing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from dnlg.deep_generation.finishing import contraction, spacing
from dnlg.deep_generation.finishing.case import Spellings, case_examples, restore_case, shows_own_case
from dnlg.deep_generation.finishing.inflection import BLANK, Morphology, inflect, inflection_examples
from dnlg.deep_generation.finishing.paradigms import Paradigms, shared_slot
from dnlg.deep_generation.finishing.variants import variant_examples
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Example
from dnlg.treebank import UNIVERSAL_TAGS, Node, Nodes, Sentence

FORM_TABLES = _FORMS, _LOWERED_FORMS = "forms", "lowered forms"  # the latter where case is not a word's own
_JOINER = re.compile(r"(?<=[^\W_])_(?=[^\W_])")


@dataclass(frozen=True)
class Lexicon:
    """What the counts of a corpus say about writing its words."""

    morphology: Morphology
    spellings: Spellings
    contractions: contraction.Contractions
    gaps: spacing.SpacingCounts

    @staticmethod
    def of(counts: Mapping[tuple[str, ...], int]) -> "Lexicon":
        forms = []
        spellings: dict[tuple[str, str, str], dict[str, int]] = {}
        tables: dict[str, list[tuple[Sequence[str], int]]] = {contraction.TABLE: [], spacing.TABLE: []}
        for event, count in counts.items():
            if event[0] in FORM_TABLES:
                table, lemma, upos, tag, feats, form = event
                forms.append((lemma.lower(), shared_slot(upos, tag, feats), form.lower(), count))
                if table == _FORMS:
                    seen = spellings.setdefault((lemma, upos, form.lower()), {})
                    seen[form] = seen.get(form, 0) + count
            elif event[0] in tables:
                tables[event[0]].append((event[1:], count))
        contractions = contraction.Contractions.of(tables[contraction.TABLE])
        gaps = spacing.gaps_of(tables[spacing.TABLE])
        return Lexicon(Morphology.of(Paradigms(forms)), spellings, contractions, gaps)


def count_writing(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    """A training sentence's events, whose counts over the corpus make a `Lexicon`."""
    if not any(node.form for node in sentence.nodes):
        return
    sentence = _without_empty_forms(sentence)
    for node, own_case in zip(sentence.nodes, shows_own_case(sentence.nodes), strict=True):
        if node.form != BLANK:
            table, form = (_FORMS, node.form) if own_case else (_LOWERED_FORMS, node.form.lower())
            yield table, node.lemma, node.upos, node.tag, node.feats, form
    yield from contraction.count_contractions(sentence)
    yield from spacing.count_gaps(sentence)


def writing_examples(sentence: Sentence, lexicon: Lexicon) -> Iterator[Example]:
    """Examples for just the choices that the lexicon, counted over the same corpus, leaves open."""
    if not any(node.form for node in sentence.nodes):
        return
    sentence = _without_empty_forms(sentence)
    yield from inflection_examples(sentence.nodes, lexicon.morphology.paradigms)
    yield from variant_examples(sentence.nodes, lexicon.morphology.paradigms)
    yield from case_examples(sentence.nodes, lexicon.spellings)
    yield from contraction.contraction_examples(sentence, lexicon.contractions)
    yield from spacing.spacing_examples(sentence, lexicon.gaps)


def write(nodes: Nodes, lexicon: Lexicon, classifiers: Classifiers) -> Sentence:
    """The nodes, which must be in word order, with their forms, spacing and multiword tokens."""
    forms = inflect(nodes, lexicon.morphology, classifiers)
    forms = restore_case(nodes, forms, lexicon.spellings, classifiers)
    multiwords = contraction.contract(nodes, forms, lexicon.contractions, classifiers)
    unspaced = spacing.unspaced(spacing.tokens_of(nodes, forms, multiwords), lexicon.gaps, classifiers)
    # CoNLL-U marks a multiword token's spacing on the token, not on its last word.
    words_unspaced = unspaced - {token.last for token in multiwords}
    return Sentence(
        tuple(
            _written(node, form, position not in words_unspaced)
            for position, (node, form) in enumerate(zip(nodes, forms, strict=True), 1)
        ),
        tuple(replace(token, space_after=token.last not in unspaced) for token in multiwords),
    )


def _written(node: Node, form: str, spaced: bool) -> Node:
    """Its hint is spent."""
    return Node(
        node.lemma,
        node.upos,
        node.head,
        node.relation,
        node.feats,
        node.tag,
        form,
        0,
        (),
        spaced,
        "",
        node.misc,
    )


def text_of(sentence: Sentence) -> str:
    """The running text. Outside UD, underscores join the words of a fixed expression, and become spaces."""
    forms = [node.form or node.lemma for node in sentence.nodes]
    pieces: list[str] = []
    for token in spacing.tokens_of(sentence.nodes, forms, sentence.multiwords):
        upos = token.node.upos
        if upos or token.form not in ("", BLANK):  # the 14-column format's blank rows stand for no text
            joins_words = (
                "_" in token.form and upos not in UNIVERSAL_TAGS and not re.search("[/@]", token.form)
            )
            pieces += [_JOINER.sub(" ", token.form) if joins_words else token.form, " " * token.space_after]
        elif pieces and not token.space_after:
            pieces[-1] = ""
    return "".join(pieces[:-1])


def _without_empty_forms(sentence: Sentence) -> Sentence:
    if all(node.form for node in sentence.nodes):
        return sentence
    return replace(sentence, nodes=tuple(replace(node, form=node.form or BLANK) for node in sentence.nodes))
