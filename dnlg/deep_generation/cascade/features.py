"""What the cascade's classifiers see of a deep node: itself, its neighbours, and the decisions so far."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dnlg.deep_generation.batch.forest import NO_NODE, Column, Forest
from dnlg.deep_generation.batch.keys import collect, fill
from dnlg.deep_generation.cascade.hypernodes import Hypernode
from dnlg.deep_generation.cascade.paths import first_conjunct
from dnlg.deep_generation.linearisation.families import letters
from dnlg.treebank import Node, Nodes, parse_feats
from dnlg.utils.ragged import Ints, Ragged

_MOST_NEIGHBOURS = 12  # keeps a very wide head from drowning the other features
_ANCESTORS = 3
_OWN = (
    "tag {upos}",
    "arc {arc}",
    "lemma {lemma} {upos}",
    "lemma arc {lemma} {arc}",
    "ending {ending} {arc}",
    "letters {letters} {arc}",
    "feats {feats} {upos}",
    "feats arc {feats} {arc}",
    "feats frame {feats} {frame}",
    "feats lemma {feats} {lemma}",
    "frame {frame} {arc}",
    "frame lemma {frame} {lemma}",
    "kept {kept} {arc}",
    "governor {governor} {relation}",
    "governor tag {governor} {arc} {kept}",
    "governor lemma {governor} {lemma}",
    "governor feats {governor} {relation} {feats}",
    "governor ending {governor_ending} {arc}",
    "head feats {head_feats} {arc}",
    "above {arc} {head_relation} {above_upos}",
    "above lemma {arc} {head_relation} {above_lemma}",
    "siblings {arc} {siblings}",
    "hint {hint} {arc}",
    "governor alone {governor}",
    "governor word {governor} {upos}",
    "lemma relation {lemma} {relation}",
    "above word {above_lemma} {lemma}",
)
_UNDER = (
    "under {relation} {upos} {head_upos}",
    "under lemma {relation} {lemma} {head_upos}",
    "under feats {relation} {upos} {feats}",
    "under pair {lemma} {head_lemma}",
)
# The features that stand for removed words. Their absence must outweigh a lemma's habits.
_GRAMMAR = (
    ("Definite",),
    ("Definite", "Number"),
    ("Aspect",),
    ("Voice",),
    ("Aspect", "Voice"),
    ("Aspect", "Voice", "Tense"),
    ("Aspect", "Voice", "Mood", "VerbForm"),
)
_GRAMMAR_WEIGHT = 3


def of_nodes(forest: Forest) -> Ragged:
    """For each row, the features that no decision changes."""
    head, lemma, feats = forest.head, forest.lower, forest.feats.keys()
    upos, relation = forest.upos.keys(), forest.relation.keys()
    (arc,) = fill("{upos} {relation} {head}", upos=upos, relation=relation, head=upos[head])
    parent, child = forest.children.pairs(forest.rows, _MOST_NEIGHBOURS)
    node, sibling = _siblings(forest)
    marks = forest.upos.among("ADP", "SCONJ", "CCONJ", "PART")[child]
    own = fill(
        *_OWN,
        upos=upos,
        arc=arc,
        lemma=lemma,
        feats=feats,
        relation=relation,
        ending=forest.lemma.keys(lambda lemma: lemma.lower()[-3:]),
        letters=forest.lemma.keys(letters),
        frame=forest.frame,
        kept=forest.upos.joined(parent[marks], child[marks], repeats=True),
        governor=lemma[head],
        governor_ending=forest.lemma.keys(lambda lemma: lemma.lower()[-4:])[head],
        head_feats=feats[head],
        head_relation=relation[head],
        above_upos=upos[head[head]],
        above_lemma=lemma[head[head]],
        siblings=forest.relation.joined(node, sibling),
        hint=Column([node.lin for node in forest.nodes]).keys(),
    )
    under = fill(
        *_UNDER,
        relation=relation[child],
        upos=upos[child],
        lemma=lemma[child],
        feats=feats[child],
        head_upos=upos[parent],
        head_lemma=lemma[parent],
    )
    beside = fill(
        "beside {arc} {relation} {upos}",
        "beside lemma {arc} {lemma}",
        lemma=lemma[sibling],
        arc=arc[node],
        relation=relation[sibling],
        upos=upos[sibling],
    )
    plain = collect(len(forest), [(forest.rows, own), (parent, under), (node, beside)])
    return plain.beside(_of_grammar(forest, upos, relation))


def _of_grammar(forest: Forest, upos: Ints, relation: Ints) -> Ragged:
    own, feat = forest.feat_lists.pairs(forest.rows)
    below, head_feat = forest.feat_lists.pairs(forest.head)
    given, values = forest.feats.lists(_grammar).pairs(forest.rows)
    blocks = [
        (forest.rows, fill("relation {relation}", relation=relation)),
        (own, fill("feat {feat} {upos}", feat=feat, upos=upos[own])),
        (below, fill("head feat {feat} {relation}", feat=head_feat, relation=relation[below])),
        (given, fill("grammar {upos} {values}", upos=upos[given], values=values)),
    ]
    once = collect(len(forest), blocks, repeats=True)
    return Ragged(once.starts * _GRAMMAR_WEIGHT, once.values.repeat(_GRAMMAR_WEIGHT))


@lru_cache(maxsize=1 << 12)
def _grammar(feats: str) -> tuple[str, ...]:
    given = parse_feats(feats)
    return tuple(str([given.get(name) for name in names]) for names in _GRAMMAR)


def _siblings(forest: Forest) -> tuple[Ints, Ints]:
    node, sibling = forest.children.pairs(forest.head, _MOST_NEIGHBOURS)
    return node[node != sibling], sibling[node != sibling]


def of_words_above(deep: Nodes, position: int, done: Sequence[Hypernode]) -> list[str]:
    """`done` holds the hypernodes of the node's ancestors."""
    node = deep[position - 1]
    head, words = (deep[node.head - 1], done[node.head - 1].words) if node.head else (NO_NODE, "")
    arc = f"{node.upos} {node.relation} {head.upos}"
    features = [f"head words {words} {arc}"]
    if (first := first_conjunct(deep, position)) != position:
        conjunct = deep[first - 1]
        features += [
            f"conjunct {conjunct.upos} {conjunct.relation} {arc}",
            f"conjunct words {done[first - 1].words} {node.feats}",
        ]
    return features


def of_function_word(node: Node, tags: Sequence[str], slot_name: str, lemmas: Sequence[str]) -> list[str]:
    slot, alike = f"{slot_name} of {' '.join(tags)}", tags.count(tags[len(lemmas)])
    return [
        f"slot {slot}",
        f"slot feats {slot} {node.feats}",
        f"slot relation {slot} {node.relation}",
        f"slot lemma {slot_name} {node.lemma.lower()} {len(tags)}",
        f"slot after {slot_name} {' '.join(lemmas[1:])}",
        *[f"slot feat {slot_name} {alike} {feat}" for feat in node.feats.split("|")],
    ]


def of_words(forest: Forest, words: Ints) -> Ragged:
    """`words` are the keys of each row's function words."""
    templates = "words {words}", "words relation {words} {relation}", "words feats {words} {feats}"
    keys = fill(*templates, words=words, relation=forest.relation.keys(), feats=forest.feats.keys())
    return collect(len(forest), [(forest.rows, keys)])


def of_attachment(forest: Forest, words: Ints, shape: Ints, pattern: Ints) -> Ragged:
    """Every hypernode is known by now, and those of the neighbours say much of the syntax."""
    head, lemma, upos, relation = forest.head, forest.lower, forest.upos.keys(), forest.relation.keys()
    (phrase,) = fill("{relation} {shape}", relation=relation, shape=shape)
    (place,) = fill("{governor} {relation}", governor=lemma[head], relation=relation)
    below = np.flatnonzero(head)
    node, sibling = _siblings(forest)
    parent, child = forest.children.pairs(forest.rows, _MOST_NEIGHBOURS)
    own = fill(
        "pattern {pattern} {shape} {relation} {head}",
        pattern=pattern,
        shape=shape,
        relation=relation,
        head=upos[head],
    )
    governed = fill(
        "head pattern {pattern} {relation}",
        "words governor {words} {place}",
        pattern=pattern[head[below]],
        relation=relation[below],
        words=words[below],
        place=place[below],
    )
    blocks = [
        (forest.rows, own),
        (below, governed),
        (node, fill("beside shape {phrase} {place}", phrase=phrase[sibling], place=place[node])),
        (parent, fill("under shape {phrase} {lemma}", phrase=phrase[child], lemma=lemma[parent])),
    ]
    (line,), ancestor = fill("line {relation} {upos}", relation=relation, upos=upos[head]), head
    for _ in range(_ANCESTORS):
        (line,) = fill("{line} {arc} {upos}", line=line, arc=relation[ancestor], upos=upos[head[ancestor]])
        ancestor = head[ancestor]
        rows = np.flatnonzero(ancestor)
        blocks.append((rows, line[rows][None]))
    return collect(len(forest), blocks)
