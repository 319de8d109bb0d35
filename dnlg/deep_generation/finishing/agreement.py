"""Gives the words of a generated tree their surface features, from the root down, with one SVM per tag."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from dnlg.deep_generation.batch.forest import Forest, waves
from dnlg.deep_generation.batch.keys import Block, collect, either, fill, hashed, join, key
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Label, Questions, Taught
from dnlg.treebank import Node, Nodes, parse_feats
from dnlg.utils.ragged import Ints, Ragged

STEP = "agreement"
_TAG = "\t"  # marks the part of a label that is the XPOS
_GIVEN = ("number", "person", "gender", "degree", "polarity")
_FINITE = frozenset({"VerbForm=Fin", "finiteness=FIN"})
_MOST_NEIGHBOURS = 10
_OWN = (
    "lemma {lemma}",
    "ending {ending}",
    "relation {relation} {tag} {head_upos}",
    "lemma relation {lemma} {relation}",
    "feats {feats}",
    "feats lemma {feats} {lemma}",
    "feats relation {feats} {relation} {verbal}",
    "before {before}",
    "before feats {verbal} {centre_feats}",
    "head {relation} {head_lemma}",
    "head feats {relation} {word} {head_feats}",
    "previous {previous}",
)


def agreement_examples(bare: Forest, surface: Sequence[Nodes]) -> Iterator[Taught]:
    labels = [_label(node) for nodes in surface for node in nodes]
    rows = bare.rows[1:]
    return _questions(bare, _features(bare), rows, [None, *labels]).examples(bare.tree[rows], labels)


def agree(bare: Forest, classifiers: Classifiers) -> list[tuple[str, str]]:
    """Each node's XPOS and features. The trees are in word order."""
    features = _features(bare)
    labels: list[Label | None] = [None] * len(bare)
    for rows in waves(bare.measures.depth):
        answers = classifiers.answer(_questions(bare, features, rows, labels))
        for number, row in enumerate(rows.tolist()):
            given, best = bare.nodes[row].feats, answers.best[number] or (_TAG,)
            # The best label that contradicts nothing that the word was given, or else the best one corrected.
            if _is_faithful(given, best):
                labels[row] = best
            else:
                labels[row] = answers.first(number, partial(_is_faithful, given)) or _corrected(given, best)
    return [_read(label) for label in labels if label]


@lru_cache(maxsize=1 << 15)
def _is_faithful(feats: str, label: Label) -> bool:
    return _corrected(feats, label) == label


def _corrected(feats: str, label: Label) -> Label:
    given = parse_feats(feats)
    kept = (*_GIVEN, "tense") if _FINITE.intersection(label) else _GIVEN  # else an auxiliary has the tense
    parts = zip((part.partition("=")[0] for part in label), label, strict=True)
    return tuple(
        f"{name}={given[name]}" if name in given and name.lower() in kept else part for name, part in parts
    )


def _label(node: Node) -> Label:
    return _TAG + node.tag, *filter(None, node.feats.split("|"))


@lru_cache(maxsize=1 << 12)
def _read(label: Label) -> tuple[str, str]:
    return label[0].removeprefix(_TAG), "|".join(label[1:])


def _questions(bare: Forest, features: Ragged, rows: Ints, labels: Sequence[Label | None]) -> Questions:
    """`labels` holds those of these rows' heads."""
    nodes = [bare.nodes[row] for row in rows.tolist()]
    more = [
        _of_head(node.relation, "" if node.tag else node.lemma, labels[head])
        for node, head in zip(nodes, bare.head[rows].tolist(), strict=True)
    ]
    return Questions(STEP, [node.upos for node in nodes], features.extended(rows, Ragged.of(more, np.int64)))


@lru_cache(maxsize=1 << 14)
def _of_head(relation: str, word: str, label: Label | None) -> list[int]:
    parts = (f"head part {relation} {part}" for part in dict.fromkeys(label or ()))
    return hashed([f"head label {relation} {word.lower()} {label}", *parts]).tolist()


def _features(bare: Forest) -> Ragged:
    """For each row, the features that no decision changes."""
    rows, head, lemma = bare.rows, bare.head, bare.lower
    upos, relation, feats, tag = bare.upos.keys(), bare.relation.keys(), bare.feats.keys(), bare.tag.keys()
    # An inserted word has no deep relation, and takes its features from its head's clause or phrase.
    inserted = tag == 0
    centre = np.where(inserted & (head > 0), head, rows)
    before, verbal = _words_before(bare, centre, inserted)
    own = fill(
        *_OWN,
        lemma=lemma,
        ending=bare.lemma.keys(lambda lemma: lemma.lower()[-2:]),
        relation=relation,
        tag=tag,
        feats=feats,
        before=before,
        verbal=verbal,
        centre_feats=feats[centre],
        word=np.where(inserted, lemma, 0),
        head_upos=upos[head],
        head_lemma=lemma[head],
        head_feats=feats[head],
        previous=np.where(rows - 1 > bare.offsets[bare.tree], lemma[rows - 1], 0),
    )
    helped = either(verbal != 0)
    given, feat = bare.feat_lists.pairs(rows)
    blocks = [(rows, own), (given, fill("feat {feat} {helped}", feat=feat, helped=helped[given]))]
    lacking, feat = _pairs(bare.feat_lists, rows[inserted], head)
    blocks.append((lacking, fill("head feat {feat} {helped}", feat=feat, helped=helped[lacking])))

    centre = np.where(bare.relation.among("cop") & (head > 0), head, centre)
    # A relative clause's antecedent, or conjuncts' shared subject.
    above, arc = (
        head[centre],
        relation[centre],
    )
    below, feat = _pairs(bare.feat_lists, rows[above > 0], above)
    blocks.append((below, fill("above {arc} {feat}", arc=arc[below], feat=feat)))
    owner, child = bare.children.pairs(centre, _MOST_NEIGHBOURS)
    sharer, other = _pairs(
        bare.children, rows[bare.relation.among("conj", "xcomp")[centre]], above, _MOST_NEIGHBOURS
    )
    near, far = child != owner, other != centre[sharer]
    names = np.concatenate([np.full(near.sum(), key("own")), arc[sharer[far]]])
    owners, others = np.concatenate([owner[near], sharer[far]]), np.concatenate([child[near], other[far]])
    return collect(len(bare), [*blocks, *_of_dependents(bare, owners, others, names)])


def _pairs(lists: Ragged, rows: Ints, source: Ints, most: int | None = None) -> tuple[Ints, Ints]:
    """Each of `rows`, with each value in the list of its `source`."""
    places, values = lists.pairs(source[rows], most)
    return rows[places], values


def _words_before(bare: Forest, centre: Ints, inserted: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """The inserted words and auxiliaries of each row's centre that precede the row; and the latter alone."""
    auxiliary, lemma = bare.upos.among("AUX"), bare.lemma.keys()
    (tagged,) = fill("{upos}:{lemma}", upos=bare.upos.keys(), lemma=lemma)
    row, word = bare.children.pairs(centre)
    any_kind, verbs = (word < row) & (inserted | auxiliary)[word], (word < row) & auxiliary[word]
    return (
        join(Ragged.grouped(row[any_kind], tagged[word[any_kind]], len(bare))),
        join(Ragged.grouped(row[verbs], lemma[word[verbs]], len(bare))),
    )


def _of_dependents(bare: Forest, owners: Ints, rows: Ints, names: Ints) -> list[Block]:
    """What each of `rows` adds to the features of its owner, under a name."""
    relation = bare.relation.keys()[rows]
    joined = np.bincount(bare.head[bare.relation.among("conj", "coord")], minlength=len(bare))[rows] > 0
    kind = fill(
        "{name} {relation} {upos} {joined}",
        name=names,
        relation=relation,
        upos=bare.upos.keys()[rows],
        joined=either(joined),
    )
    closed = ~bare.upos.among("NOUN", "PROPN", "VERB", "ADJ")[rows]
    word = fill(
        "{name} lemma {relation} {lemma} {feats}",
        name=names[closed],
        relation=relation[closed],
        lemma=bare.lower[rows[closed]],
        feats=bare.feats.keys()[rows[closed]],
    )
    places, feat = bare.feat_lists.pairs(rows)
    places, feat = places[feat != 0], feat[feat != 0]
    feats = fill("{name} feat {relation} {feat}", name=names[places], relation=relation[places], feat=feat)
    return [(owners, kind), (owners[closed], word), (owners[places], feats)]
