"""Dependency and word features (section 3.2): each node of a tree with its parent and its children."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dnlg.data_to_text.grammar.parsed import Node, Sentence

DEPENDENCIES = "dependency_features"
WORDS = "word_features"

# A misparse seen once leads to sites seen once, whose only features have probability 1, so by equation 5
# alone it beats common wording. The charge shrinks as a count's relative error does, with its square root.
RARITY = 12.0

# Relations of sentences to the virtual root. Only a later sentence can open with "it".
FIRST = "<first>"
LATER = "<later>"
UNLABELLED = "<unlabelled>"  # in a text with no labels at all


class Site(NamedTuple):
    """A node under its parent, without their words: the first two parts of a feature (equation 4)."""

    parent_label: str
    parent_tag: str
    relation: str
    label: str
    tag: str


ROOT = Site("", "", "<root>", "", "")  # the virtual root, whose children are the sentences of a text
UNLABELLED_ROOT = Site("", "", "<unlabelled root>", "", "")  # the same, for a text with no labels
FURTHER = Site("", "", "<further>", "", "")  # a root over any one sentence, for labels left over


@dataclass(frozen=True, eq=False, slots=True)
class Feature:
    """A dependency feature: the children that a site takes. Each exists once, so identity is equality."""

    key: str
    site: Site
    children: tuple[Site, ...]  # in the order of the sentence
    labels: tuple[str, ...]  # the children's
    log_probability: float  # by equation 5
    cost: float  # what the search minimises: the negated log probability, plus a charge for rarity


class WordFeature(NamedTuple):
    """The words that a dependency feature was seen with."""

    parent: str  # empty for the root of a sentence
    word: str
    children: tuple[str, ...]
    log_probability: float  # among the word features of that dependency feature


def feature_events(text: Sequence[Sentence]) -> Iterator[tuple[str, str]]:
    """A dependency feature for the virtual root, and a dependency and a word feature for each node."""
    labelled = any(node.label for sentence in text for node in sentence)
    roots: list[tuple[str, str, str]] = []
    for sentence in text:
        dependents: defaultdict[int, list[Node]] = defaultdict(list)
        for node in sentence:
            dependents[node.head].append(node)
        for i, node in enumerate(sentence):
            if node.head < 0:
                relation = (LATER if roots else FIRST) if labelled else UNLABELLED
                parent_word, site = "", Site("", "", relation, node.label, node.tag)
                roots.append((site.relation, site.label, site.tag))
            else:
                parent = sentence[node.head]
                parent_word = parent.word
                site = Site(parent.label, parent.tag, node.relation, node.label, node.tag)
            key = _json([site, [(child.relation, child.label, child.tag) for child in dependents[i]]])
            yield DEPENDENCIES, key
            # JSON holds no raw tab, so word features can be grouped by `key` without being parsed.
            yield WORDS, key + "\t" + _json([parent_word, node.word, [child.word for child in dependents[i]]])
    if roots:
        yield DEPENDENCIES, _json([ROOT if labelled else UNLABELLED_ROOT, roots])


def dependency_features(counts: Mapping[str, int]) -> dict[Site, list[Feature]]:
    """The features of each site, likeliest first."""
    keys = sorted(counts)
    seen: defaultdict[Site, list[tuple[int, str, tuple[Site, ...]]]] = defaultdict(list)
    for key, (parts, children) in zip(keys, json.loads(f"[{','.join(keys)}]"), strict=True):
        site = Site(*parts)
        seen[site].append(
            (counts[key], key, tuple([Site(site.label, site.tag, *child) for child in children]))
        )

    sentences: Counter[Site] = Counter()
    for count, _, children in seen.get(ROOT, ()):
        for child in children:
            sentences[child] += count
    if sentences:
        seen[FURTHER] = [(count, "", (child,)) for child, count in sentences.items()]

    return {site: _weigh(site, rows) for site, rows in seen.items()}


def _weigh(site: Site, rows: list[tuple[int, str, tuple[Site, ...]]]) -> list[Feature]:
    rows.sort(key=lambda row: -row[0])
    total = sum(row[0] for row in rows)
    features = []
    for count, key, children in rows:
        labels = tuple([child.label for child in children if child.label])
        log_probability = math.log(count / total)
        rarity = RARITY * (count**-0.5 - rows[0][0] ** -0.5)
        features.append(Feature(key, site, children, labels, log_probability, rarity - log_probability))
    return features


class WordFeatures:
    """The word features of each dependency feature. Few are ever needed, so each is parsed on demand."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._unparsed: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for key, count in counts.items():
            feature, _, words = key.partition("\t")
            self._unparsed[feature].append((-count, words))

    def of(self, feature: Feature) -> list[WordFeature]:
        """Likeliest first."""
        rows = sorted(self._unparsed[feature.key])
        total = sum(count for count, _ in rows)
        parsed = json.loads(f"[{','.join(words for _, words in rows)}]")
        return [
            WordFeature(parent, word, tuple(children), math.log(count / total))
            for (count, _), (parent, word, children) in zip(rows, parsed, strict=True)
        ]


_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
