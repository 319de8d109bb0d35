"""Sentences as treebanks hold them: deep or surface trees, with or without their word order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType

# The relations of `dsynt` and of SR'19's deep track. ROOT is left out: surface treebanks write it too.
DEEP_RELATIONS = frozenset(
    {"I", "II", "III", "IV", "V", "VI", "ATTR", "COORD", "APPEND"}
    | {f"A{number}{inverse}" for number in "123456M" for inverse in ("", "INV")}
    | {"LIST", "NAME", "PARATAXIS", "ADDRESSEE", "GOESWITH", "REPARANDUM", "AUX", "DEP"}
)
UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"}
    | {"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
)
UNIVERSAL_RELATIONS = frozenset(
    {"acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj"}
    | {"cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj"}
    | {"list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct"}
    | {"reparandum", "root", "vocative", "xcomp"}
)
# UD's, AnCora-UPF's and the Penn Treebank's
PUNCTUATION_RELATIONS = frozenset({"punct", "punc", "punc_init", "P"})


@dataclass(slots=True, unsafe_hash=True)
class Node:
    """A word of a surface tree, or a lexeme of a deep one. What a file leaves as `_` is empty here.

    Never change one. It is not frozen only because that would make it several times slower to build.
    """

    lemma: str
    upos: str  # the main part of speech: UPOS, or the 14-column format's POS
    head: int  # the head's position from 1, or 0 for the root
    relation: str
    feats: str = ""  # `Name=Value|...`, sorted, without the keys that give order or correspondence
    tag: str = ""  # XPOS
    form: str = ""
    lin: int = 0  # SR'19's hint: the side of the head, and the rank among the siblings that have one
    links: tuple[int, ...] = ()  # the ids of the surface words that a deep node stands for
    space_after: bool = True
    deps: str = ""
    misc: str = ""  # without SpaceAfter

    def under(self, head: int) -> "Node":
        """A copy with another head, at a fraction of the cost of `replace`."""
        return Node(
            self.lemma,
            self.upos,
            head,
            self.relation,
            self.feats,
            self.tag,
            self.form,
            self.lin,
            self.links,
            self.space_after,
            self.deps,
            self.misc,
        )


Nodes = tuple[Node, ...]


@dataclass(frozen=True)
class Multiword:
    """One written token that stands for the words `first` to `last`, as `du` does for `de le`."""

    first: int
    last: int
    form: str
    space_after: bool = True
    misc: str = ""


@dataclass(frozen=True)
class Sentence:
    """One tree. The nodes are in word order if the file gives one, and otherwise in the file's order."""

    nodes: Nodes
    multiwords: tuple[Multiword, ...] = ()
    comments: tuple[str, ...] = ()  # whole lines, with their `#`
    empty_nodes: tuple[str, ...] = ()  # whole lines; they are no part of the tree
    ids: tuple[int, ...] = ()  # those of the file, which `links` name, where they are not the positions


@dataclass(frozen=True)
class TreeRow:
    """A sentence as read from a file."""

    id: str
    source: str
    row: int  # the position in `source`, from 0
    sentence: Sentence


@lru_cache(maxsize=1 << 14)
def parse_feats(feats: str) -> Mapping[str, str]:
    pairs = (feat.partition("=") for feat in feats.split("|") if feat)
    return MappingProxyType({name: value for name, _, value in pairs})


def format_feats(feats: Mapping[str, str]) -> str:
    names = sorted(feats, key=str.lower)
    return "|".join(f"{name}={feats[name]}" if feats[name] else name for name in names)


def dependents(nodes: Sequence[Node]) -> list[list[int]]:
    """Each position's dependents, as positions from 1. Entry 0 holds the root."""
    found: list[list[int]] = [[] for _ in range(len(nodes) + 1)]
    for position, node in enumerate(nodes, 1):
        found[node.head].append(position)
    return found


def top_down(children: Sequence[Sequence[int]]) -> list[int]:
    """Every position, each after its head. A loop, since a tree may be deeper than Python's stack."""
    order = list(children[0])
    for position in order:
        order += children[position]
    return order


def is_universal(nodes: Sequence[Node]) -> bool:
    """Whether a surface tree is in Universal Dependencies, going by most of its tags."""
    return 2 * sum(node.upos in UNIVERSAL_TAGS for node in nodes) > len(nodes)


def is_punctuation(node: Node) -> bool:
    return node.upos == "PUNCT" or node.relation in PUNCTUATION_RELATIONS
