"""Turns a tree whose heads are function words, as in spaCy's German, into Universal Dependencies.

A `Scheme` names the labels. The re-attachments know no language.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from dnlg.parses import Tree, Word
from dnlg.treebank import format_feats, parse_feats


@dataclass(frozen=True)
class Scheme:
    relations: Mapping[str, str]  # by `label TAG`, `label UPOS` or `label`, in that order
    features: Mapping[str, str]  # those that the model leaves out, by tag or lemma
    upos: Mapping[str, str]  # by tag, where the model's differs from that of the treebanks
    object: str  # the label of a preposition's noun
    verb: str  # of an auxiliary's verb
    predicate: str  # of a copula's predicate
    name: str  # of the earlier words of a name
    copula: str  # its lemma
    passive: str  # the lemma of the passive's auxiliary


def _table(written: str) -> dict[str, str]:
    rows = (line.strip().split(" = ") for line in written.strip().splitlines())
    return {key: value for value, keys in rows for key in keys.split(", ")}


TIGER = Scheme(
    relations=_table("""
        root = ROOT
        nsubj = sb, sp
        csubj = sb VERB, sb AUX
        obj = oa, oa2, og
        iobj = da
        expl = ep, ph
        obl = mo NOUN, mo PROPN, mo PRON, mo NUM, mo X, op, cvc, cc, ams
        obl:agent = sbp
        xcomp = oc, pd
        ccomp = oc VVFIN, oc VAFIN, oc VMFIN, re, rs
        advcl = mo VERB, mo AUX, cc VERB, cc AUX
        advmod = mo, ng, mnr ADV, op ADV, nk ADV
        acl:relcl = rc
        nmod = ag, pg, mnr, nk
        appos = app, nk PROPN, nk NOUN, nk X, par NOUN, par PROPN, par NUM
        amod = nk ADJ, nk VERB, adc
        nummod = nk NUM
        det = nk DET, nk PRON
        det:poss = nk PPOSAT, ag PRELAT
        case = cm, ac
        mark = cp, pm
        cc = cd, ju
        conj = cj
        flat = pnc, uc
        fixed = avc
        compound = nmc
        compound:prt = svp
        parataxis = par
        discourse = dm
        vocative = vo
        punct = punct
    """),
    features=_table("""
        Polarity=Neg = PTKNEG
        PronType=Neg = kein, keiner, nichts, niemand
        Definite=Def|PronType=Art = APPRART
    """),
    upos={"ADJD": "ADJ"},
    object="nk",
    verb="oc",
    predicate="pd",
    name="pnc",
    copula="sein",
    passive="werden",
)
_SCHEMES = {"de": TIGER}

_NOMINALS = frozenset({"NOUN", "PROPN", "PRON", "NUM", "X"})
_SET_OFF = frozenset({"conj", "appos", "acl", "acl:relcl", "advcl", "ccomp", "xcomp", "csubj", "parataxis"})
_UNDER_NOUNS = {"obl": "nmod", "advcl": "acl", "ccomp": "acl", "xcomp": "acl"}


@dataclass(eq=False)
class _Node:
    word: Word
    position: int
    label: str  # the scheme's, of the place that the word now has
    head: "_Node | None" = None
    relation: str = ""


def scheme_of(lang: str, labels: Collection[str]) -> Scheme | None:
    """The scheme to convert from, if any. A user's own model may give Universal Dependencies already."""
    scheme = _SCHEMES.get(lang)
    return scheme if scheme and scheme.object in labels else None


def to_universal(tree: Tree, scheme: Scheme) -> Tree:
    nodes = [_Node(word, position, word.relation) for position, word in enumerate(tree, 1)]
    for node in nodes:
        node.head = nodes[node.word.head - 1] if node.word.head else None
    for step in _names, _prepositions, _relations, _auxiliaries, _copulas, _conjuncts, _refine, _commas:
        for node in nodes:
            step(node, nodes, scheme)
    return tuple(_word(node, scheme) for node in nodes)


def _under(head: _Node, nodes: list[_Node], labels: Collection[str] = ()) -> list[_Node]:
    return [node for node in nodes if node.head is head and (not labels or node.label in labels)]


def _has(head: _Node, nodes: list[_Node], relation: str) -> bool:
    return any(node.relation == relation for node in _under(head, nodes))


def _promote(child: _Node, head: _Node, nodes: list[_Node], relation: str) -> None:
    """The child takes its head's place and dependents."""
    for node in _under(head, nodes):
        node.head = child
    child.head, child.label, child.relation = head.head, head.label, head.relation
    head.head, head.label, head.relation = child, "", relation


def _names(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    if (parts := _under(node, nodes, [scheme.name])) and parts[0].position < node.position:
        _promote(parts[0], node, nodes, "flat")


def _prepositions(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    if node.word.upos == "ADP" and (objects := _under(node, nodes, [scheme.object])):
        noun = next((each for each in objects if each.word.upos in ("NOUN", "PROPN")), objects[-1])
        _promote(noun, node, nodes, "case")


def _relations(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    """While a clause is still headed by its finite verb, whose tag tells its kind."""
    keys = f"{node.label} {node.word.tag}", f"{node.label} {node.word.upos}", node.label
    node.relation = node.relation or next(filter(None, map(scheme.relations.get, keys)), "dep")


def _auxiliaries(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    verbs = [each for each in _under(node, nodes, [scheme.verb]) if each.relation == "xcomp"]
    if node.word.upos == "AUX" and verbs:
        passive = node.word.lemma == scheme.passive and "VerbForm=Part" in verbs[0].word.feats
        _promote(verbs[0], node, nodes, "aux:pass" if passive else "aux")


def _copulas(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    if node.word.lemma == scheme.copula and node.word.upos in ("AUX", "VERB"):
        places = [each for each in _under(node, nodes) if each.relation == "obl"]  # `is in Bonn`
        if predicates := _under(node, nodes, [scheme.predicate]) or places:
            _promote(predicates[-1], node, nodes, "cop")


def _conjuncts(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    """From a chain, which may run through its conjunctions, to conjuncts under the first."""
    if node.relation != "conj" or not node.head:
        return
    if node.head.relation == "cc":
        conjunction = node.head
        node.head, conjunction.head = conjunction.head, node
    while node.head and node.head.relation == "conj":
        node.head = node.head.head


def _refine(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    """What depends on the head, now that it is known."""
    if not (head := node.head):
        return
    if node.relation == "nsubj" and _has(head, nodes, "aux:pass"):
        node.relation = "nsubj:pass"
    elif node.relation in ("advmod", "appos") and _has(node, nodes, "case"):
        node.relation = "nmod" if head.word.upos in _NOMINALS else "obl"
    elif head.word.upos in _NOMINALS and not _has(head, nodes, "cop"):
        node.relation = _UNDER_NOUNS.get(node.relation, node.relation)


def _commas(node: _Node, nodes: list[_Node], scheme: Scheme) -> None:
    """A mark goes with the phrase that it sets off: the one after it, or else the one before."""
    if node.relation != "punct" or not 1 < node.position < len(nodes) or _under(node, nodes):
        return
    before, after = _line(nodes[node.position - 2]), _line(nodes[node.position])
    for own, other in (after, before), (before, after):
        if phrases := [each for each in own if each not in other and each.relation in _SET_OFF]:
            node.head = phrases[-1]
            return


def _line(node: _Node | None) -> list[_Node]:
    """The node and all above it."""
    return [node, *_line(node.head)] if node else []


def _word(node: _Node, scheme: Scheme) -> Word:
    word = node.word
    added = scheme.features.get(word.tag) or scheme.features.get(word.lemma, "")
    is_verb = word.upos == "AUX" and node.relation not in ("aux", "aux:pass", "cop")
    return replace(
        word,
        upos="VERB" if is_verb else scheme.upos.get(word.tag, word.upos),
        feats=format_feats({**parse_feats(word.feats), **parse_feats(added)}),
        head=node.head.position if node.head else 0,
        relation=node.relation,
    )
