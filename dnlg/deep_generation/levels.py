"""Tells deep trees from surface trees, and both from foreign ones, by what the model met in each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from dnlg.errors import RowError
from dnlg.formats.cells.values import printable
from dnlg.formats.trees import is_deep
from dnlg.treebank import UNIVERSAL_RELATIONS, UNIVERSAL_TAGS, Nodes

DEEP, SURFACE = "deep", "surface"
_TABLE = "annotation"
_RELATION, _FEATURE, _TAG = "relation", "feature", "tag"


def count_annotation(level: str, nodes: Nodes) -> Iterator[tuple[str, ...]]:
    return ((_TABLE, level, *cue) for cue in _cues(nodes))


def _cues(nodes: Nodes) -> Iterator[tuple[str, ...]]:
    for node in nodes:
        yield from _cues_of(node.relation, node.upos, node.feats)


@lru_cache(maxsize=1 << 14)
def _cues_of(relation: str, upos: str, feats: str) -> tuple[tuple[str, ...], ...]:
    features = ((_FEATURE, upos, feat) for feat in feats.split("|") if feat)
    return (_RELATION, relation.partition(":")[0]), (_TAG, upos), *features


@dataclass(frozen=True, eq=False)
class Levels:
    deep: frozenset[tuple[str, ...]]
    surface: frozenset[tuple[str, ...]]

    @staticmethod
    def of(counts: Mapping[tuple[str, ...], int]) -> "Levels":
        seen = [event for event in counts if event[0] == _TABLE]
        return Levels(*(frozenset(event[2:] for event in seen if event[1] == at) for at in (DEEP, SURFACE)))

    def level_of(self, nodes: Nodes) -> str:
        """Relations decide, and then features, since a user's deep trees may have UD's relations."""
        # Of the relations and of the features, how many more the deep trees had than the surface trees.
        relations = features = 0
        for node in nodes:
            relation, feats, _ = _evidence(self, node.relation, node.upos, node.feats)
            relations, features = relations + relation, features + feats
        lead = relations or features
        # A lone word's `ROOT` says nothing where the surface trees have it too.
        level = DEEP if lead > 0 or (is_deep(nodes) and (len(nodes) > 1 or lead == 0)) else SURFACE
        if level == DEEP and not self.deep:
            if len(nodes) == 1:
                return SURFACE
            raise RowError(
                "other_scheme", "This is a deep tree, and the model learned from none. Train it with --deep."
            )
        self._check(nodes, level)
        return level

    def unseen_features(self, deep: Nodes) -> tuple[str, ...]:
        """Those that no deep node of the same tag had in training, and that can therefore have no effect."""
        unseen = {feat for node in deep for feat in _evidence(self, node.relation, node.upos, node.feats)[2]}
        return tuple(sorted(unseen))

    def _check(self, nodes: Nodes, level: str) -> None:
        """A tree in an annotation that the model never saw would come out as word salad."""
        known = self.deep if level == DEEP else self.surface
        relations = {node.relation.partition(":")[0] for node in nodes if node.head}
        usual = {_RELATION: UNIVERSAL_RELATIONS if level == SURFACE else (), _TAG: UNIVERSAL_TAGS}
        for kind, names in (_RELATION, relations), (_TAG, {node.upos for node in nodes}):
            if len(nodes) > 1 and not any((kind, name) in known or name in usual[kind] for name in names):
                ours = {cue[1] for cue in known if cue[0] == kind}
                raise RowError(
                    "other_scheme",
                    f"The model knows none of this tree's {kind}s ({_listed(names)}); its {level} trees had "
                    f"{_listed(ours)}. Train it with --scheme dsynt (I, II, ATTR), --scheme sr19 (A1, AM), "
                    "or --deep and trees like this one.",
                )


@lru_cache(maxsize=1 << 14)
def _evidence(levels: Levels, relation: str, upos: str, feats: str) -> tuple[int, int, tuple[str, ...]]:
    """How far a node's relation and its features speak for a deep tree, and the features that none had."""
    named, _, *features = _cues_of(relation, upos, feats)
    leads = [(cue in levels.deep) - (cue in levels.surface) for cue in (named, *features)]
    return leads[0], sum(leads[1:]), tuple(cue[2] for cue in features if cue not in levels.deep)


def _listed(names: set[str]) -> str:
    return printable(", ".join(sorted(name or "_" for name in names)), 80)
