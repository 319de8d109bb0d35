"""A deep tree with its surface tree: what the cascade learns from, and what it makes."""

from dataclasses import dataclass, replace
from functools import lru_cache

from dnlg.deep_generation.trees import canonical_order, rearranged
from dnlg.treebank import Node, Nodes, format_feats, parse_feats

INSERTED = "Inserted=Yes"  # in MISC, on a generated word that no node of the input gave


@dataclass(frozen=True)
class Pair:
    """Each deep node's `links` are positions in `surface`: its own word first, then its function words.

    A deep node with no links is silent, as a dropped subject is.
    """

    deep: Nodes
    surface: Nodes


def linked_words(pair: Pair) -> list[int]:
    """The words that the cascade makes: all but punctuation, which is added once the order is known."""
    linked = {word for node in pair.deep for word in node.links}
    return [word for word, node in enumerate(pair.surface, 1) if word in linked or not node.head]


def trimmed(pair: Pair) -> Pair:
    """The pair as the cascade would have made it: deep rows in no telling order, and no punctuation."""
    kept = linked_words(pair)
    moved = {old: new for new, old in enumerate(kept, 1)}
    deep = rearranged(pair.deep, canonical_order(pair.deep))
    return Pair(
        tuple(replace(node, links=tuple(moved[word] for word in node.links)) for node in deep),
        rearranged(pair.surface, kept),
    )


def bare(pair: Pair) -> Nodes:
    """The surface tree with only what is known of it before agreement, which is what its deep nodes say.

    A deep node's own word has that node's features, and its deep relation for a tag.
    """
    deep, own = pair.deep, {node.links[0]: position for position, node in enumerate(pair.deep) if node.links}
    feats = [_in_order(node.feats) for node in deep]
    for node in deep:
        if node.head and not node.links:  # a verb agrees with a subject that is not said
            silent = {f"{name}[{node.relation}]": value for name, value in parse_feats(node.feats).items()}
            feats[node.head - 1] = format_feats({**parse_feats(feats[node.head - 1]), **silent})
    nodes = []
    for position, word in enumerate(pair.surface, 1):
        if position in own:
            node, known = deep[own[position]], feats[own[position]]
            # A hint means nothing under another head.
            lin = node.lin if node.lin and node.head and word.head in deep[node.head - 1].links[:1] else 0
            nodes.append(Node(word.lemma, word.upos, word.head, word.relation, known, node.relation, "", lin))
        else:
            nodes.append(Node(word.lemma, word.upos, word.head, word.relation, misc=INSERTED))
    return tuple(nodes)


@lru_cache(maxsize=1 << 12)
def _in_order(feats: str) -> str:
    return format_feats(parse_feats(feats))
