"""Finds the field that is the subject's noun, and learns its plural rows' wording in the singular.

Filling puts that back in the plural, so `These jeans are` and `This coat is` teach each other.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Node, Parsed, Sentence, words_in
from dnlg.data_to_text.grammar.syntax import (
    HELPERS,
    SUBJECTS,
    VERBS,
    children,
    conjuncts_before,
    predicated_of,
    relation,
)
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.support.sorts import PERSONAL
from dnlg.languages import Language
from dnlg.languages.relations import NAME, PERSON

USUALLY = 0.6  # the share of a field's mentions in which it must be that noun
SHOWN_IN = 0.3  # and the share of the texts


def with_head(corpus: Sequence[Parsed], ontology: Ontology) -> Ontology:
    language = ontology.language
    heading, mentions, personal = Counter[str](), Counter[str](), 0
    for text in corpus if language.singulars else ():
        personal += any(
            language.animacy.get(word) == PERSON for word in text.words if word in language.possessives
        )
        labels = {u.name: u for u in text.labels if u.form == NAME and not (u.entity or u.items or u.group)}
        for sentence in text.sentences:
            for at, node in enumerate(sentence):
                if label := labels.get(node.label):
                    mentions[label.field] += 1
                    has_determiner = any(relation(each) in ("det", "poss") for each in children(sentence, at))
                    is_noun = label.value.islower() and (has_determiner or language.looks_plural(label.value))
                    heading[label.field] += is_noun and _is_head(sentence, at, ontology)
    named = sorted(
        f.name for f in ontology.fields.values() if language.classifies(name_words(f.name)) and not f.entity
    )
    best = max(sorted(heading), key=heading.__getitem__, default="")
    if heading[best] < max(USUALLY * mentions[best], SHOWN_IN * len(corpus)):
        # Plain wording opens with it: `this is a cottage`.
        best = "" if ontology.subject else "".join(named[:1])
    if not best or personal > PERSONAL * len(corpus):
        return ontology
    ontology = replace(ontology, head=best)
    nodes = (
        node for text in corpus for sentence in in_singular(text, ontology).sentences for node in sentence
    )
    verbs = {node.word.strip() for node in nodes if not node.label and language.is_singular_verb(node.tag)}
    return replace(ontology, verbs=tuple(sorted(verbs)))


def _is_head(sentence: Sentence, place: int, ontology: Ontology) -> bool:
    """As in `this red coat is`, or in `Tarn is a red coat`."""
    node, language = sentence[place], ontology.language
    if relation(node) in SUBJECTS:
        pointers = {*language.demonstratives, *language.singulars, language.article}
        return not pointers.isdisjoint(words_in(tuple(children(sentence, place))))
    return any(
        each.label == ontology.subject or (each.upos == "PRON" and relation(each) != "expl")
        for each in predicated_of(sentence, place)
    )


def in_singular(text: Parsed, ontology: Ontology) -> Parsed:
    language = ontology.language
    own = (u.name for u in text.labels if u.field == ontology.head and language.looks_plural(u.value))
    if not (head := next(own, "")):
        return text
    places = ((s, at) for s in text.sentences for at, node in enumerate(s) if node.label == head)
    if not any(_is_head(sentence, at, ontology) for sentence, at in places):  # `a pair of jeans`
        return text
    return replace(text, sentences=tuple(_in_singular(s, head, ontology) for s in text.sentences))


def _in_singular(sentence: Sentence, head: str, ontology: Ontology) -> Sentence:
    language, words = ontology.language, words_in(sentence)
    mains = {at for at, node in enumerate(sentence) if node.label in (head, ontology.subject or head)}
    mains |= {at for at, word in enumerate(words) if word in language.singulars}
    mains |= {
        at
        for at, word in enumerate(words)
        if word in language.relatives.values() and {at - 1, at - 2} & mains
    }
    nodes = list(sentence)
    for at, node in enumerate(sentence):
        verb = node.head if relation(node) in HELPERS else at
        clauses = [verb, *conjuncts_before(sentence, verb)]
        subjects = (
            i for c in clauses for i, n in enumerate(sentence) if n.head == c and relation(n) in SUBJECTS
        )
        is_finite = "VerbForm=Fin" in node.feats or (node.tag == "VB" and relation(node) in ("conj", "root"))
        if words[at] in language.singulars:
            nodes[at] = replace(node, word=f" {language.singulars[words[at]]}")
        elif node.upos in VERBS and is_finite and not node.label and next(subjects, -1) in mains:
            nodes[at] = _singular_verb(node, language)
    for at, node in enumerate(sentence):
        is_bare = not any(relation(each) in ("det", "poss") for each in children(sentence, at))
        if (
            node.label == head
            and is_bare
            and relation(node) not in SUBJECTS
            and _is_head(sentence, at, ontology)
        ):
            return _with_article(nodes, at, language)
    return tuple(nodes)


def _singular_verb(node: Node, language: Language) -> Node:
    word, tag = language.in_singular(node.word.strip(), node.tag)
    return replace(
        node, word=f" {word}", tag=tag, feats=node.feats if tag == node.tag else "Tense=Pres|VerbForm=Fin"
    )


def _with_article(nodes: Sequence[Node], noun: int, language: Language) -> Sentence:
    before = (
        at for at, n in enumerate(nodes[:noun]) if n.head == noun and relation(n) not in (*SUBJECTS, *HELPERS)
    )
    start = min(before, default=noun)
    moved = [replace(node, head=node.head + (node.head >= start)) for node in nodes]
    return (*moved[:start], Node(f" {language.indefinite}", "", "DT", noun + 1, "det", "DET"), *moved[start:])
