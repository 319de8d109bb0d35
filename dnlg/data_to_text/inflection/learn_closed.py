"""Finds a language's closed classes in the parses, and the singular of what numbers count."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dnlg.data_to_text.grammar.parsed import Node
from dnlg.data_to_text.grammar.syntax import VERBS
from dnlg.data_to_text.inflection.clauses import Clause
from dnlg.data_to_text.inflection.treebank import Treebank
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.mr.terms import are_forms
from dnlg.languages.neutral import ONE
from dnlg.languages.relations import NUMBER

SURE = 0.75  # of a word's uses, those that must be of its class
LEAST = 3  # uses, since whatever is of a closed class needs no support

_CLASSES = {"ADP": "prepositions", "AUX": "auxiliaries", "DET": "determiners", "CCONJ": "coordinator"}


def closed_classes(clauses: Sequence[Clause]) -> dict[str, tuple[str, ...]]:
    uses, found = Counter[str](), {name: Counter[str]() for name in ("negators", *_CLASSES.values())}
    for clause in clauses:
        for word, node in zip(clause.words, clause.sentence, strict=True):
            if not node.label and word[0].isalpha():
                uses[word] += 1
                if name := _class_of(node):
                    found[name][word] += 1
    found["negators"] |= _negated_verbs(clauses, found["negators"])
    classes = {
        name: [
            w for w, n in counts.most_common() if n >= max(SURE * uses[w], 1 if name == "negators" else LEAST)
        ]
        for name, counts in found.items()
    }
    return {
        name: tuple(words[:1] if name == "coordinator" else sorted(words)) for name, words in classes.items()
    }


def _negated_verbs(clauses: Sequence[Clause], negators: Counter[str]) -> Counter[str]:
    """Where a prefix negates, a parser knows it only on the commonest verbs."""
    nodes = [(w, n) for c in clauses for w, n in zip(c.words, c.sentence, strict=True) if not n.label]
    verbs = Counter(word for word, node in nodes if node.upos in VERBS)
    prefixes = {word[:2] for word in negators if word[2:] in verbs}
    words = Counter(word for word, _ in nodes if word[:2] in prefixes)
    return Counter({word: n for word, n in words.items() if word[2:] in verbs or 2 * verbs[word] > n})


def _class_of(node: Node) -> str:
    """A verb may be its own negator, as in Czech."""
    return (
        "negators"
        if "Polarity=Neg" in node.feats or "PronType=Neg" in node.feats
        else _CLASSES.get(node.upos, "")
    )


def with_singulars(
    fields: dict[str, Field], clauses: Sequence[Clause], treebank: Treebank | None
) -> dict[str, Field]:
    """For a corpus that never counted just one."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for clause in clauses:
        for at, label in clause.labels.items():
            if label.form == NUMBER and label.field in fields:
                found[label.field].update(_singulars(clause, at + 1, treebank))
    known = {name: {plural for kind, _, plural in fields[name].plurals if kind == ONE} for name in found}
    added = {
        n: [(ONE, one, more) for more, one in sorted(own.items()) if more not in known[n]]
        for n, own in found.items()
    }
    return {name: replace(own, plurals=(*own.plurals, *added.get(name, ()))) for name, own in fields.items()}


def _singulars(clause: Clause, noun: int, treebank: Treebank | None) -> Iterator[tuple[str, str]]:
    """Of a noun, and of an adjective after it."""
    for at in range(noun, min(noun + 1 + clause.language.head_first, len(clause.words) - 1)):
        node, word = clause.sentence[at], clause.words[at]
        is_plural = node.upos == "NOUN" and at == noun and "Number=Plur" in node.feats
        single = (treebank and treebank.singular(word, at > noun)) or node.lemma.lower() * is_plural
        if node.label or not single or not are_forms(single, word):
            break
        yield word, single
