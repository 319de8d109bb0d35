"""Pairs a user's deep tree with its surface tree, and completes the correspondences between them."""

from dataclasses import replace

from dnlg.deep_generation.pairs import Pair
from dnlg.deep_generation.trees import rearranged
from dnlg.errors import RowError
from dnlg.treebank import (
    Node,
    Nodes,
    Sentence,
    dependents,
    format_feats,
    is_punctuation,
    parse_feats,
    top_down,
)

_ALIKE = 0.5  # the share of a deep tree's lemmas that its own sentence must have


def align(deep: Sentence, surface: Sentence) -> Pair:
    """Afterwards every word but punctuation belongs to exactly one deep node."""
    words = surface.nodes
    own = _own_words(deep, surface)
    if not _agree(deep.nodes, words, own):  # the ids are missing, or are those of another file
        deep = Sentence(tuple(replace(node, links=()) for node in deep.nodes))
        own = _own_words(deep, surface)
    if not _agree(deep.nodes, words, own):
        raise RowError(
            "misaligned",
            "The deep tree in the same place has other words. "
            "Give --deep one tree for each sentence of the treebank, in the same order.",
        )
    owner = {word: position for position, word in own.items()}
    for position in own:
        for word in _named(deep, surface, position):
            if not is_punctuation(words[word - 1]):
                owner.setdefault(word, position)
    _adopt(deep.nodes, words, owner)
    links = {position: [word] for position, word in own.items()}
    for word, position in sorted(owner.items()):
        if word != own[position]:
            links[position].append(word)
    nodes = (
        replace(node, links=tuple(links.get(position, ()))) for position, node in enumerate(deep.nodes, 1)
    )
    return Pair(tuple(nodes), words)


def _agree(deep: Nodes, words: Nodes, own: dict[int, int]) -> bool:
    alike = sum(_same_lemma(deep[position - 1], words[word - 1]) for position, word in own.items())
    return alike >= max(_ALIKE * sum(bool(node.lemma) for node in deep), 1)


def _same_lemma(node: Node, word: Node) -> bool:
    return node.lemma.casefold() in (word.lemma.casefold(), word.form.casefold())


def _named(deep: Sentence, surface: Sentence, position: int) -> list[int]:
    ids = surface.ids or range(1, len(surface.nodes) + 1)
    named = (ids.index(link) + 1 for link in deep.nodes[position - 1].links if link in ids)
    return [word for word in named if surface.nodes[word - 1].lemma]


def _own_words(deep: Sentence, surface: Sentence) -> dict[int, int]:
    """The first id of a node need not be its own word, so the lemma decides where it can."""
    own: dict[int, int] = {}
    taken: set[int] = set()
    positions = top_down(dependents(deep.nodes))
    named = {position: _named(deep, surface, position) for position in positions}
    # A node with no usable id may still find its lemma among the words that no other names.
    unnamed = sorted(set(range(1, len(surface.nodes) + 1)).difference(*named.values()))
    for by_lemma in True, False:
        for position in (each for each in positions if each not in own):
            node = deep.nodes[position - 1]
            free = [word for word in named[position] or unnamed if word not in taken]
            if by_lemma or not named[position]:
                free = [word for word in free if _same_lemma(node, surface.nodes[word - 1])]
            if free:
                under_head = (word for word in free if surface.nodes[word - 1].head == own.get(node.head))
                own[position] = next(under_head, free[0])
                taken.add(own[position])
    return own


def _adopt(deep: Nodes, words: Nodes, owner: dict[int, int]) -> None:
    """An unnamed word goes with what it governs, as a preposition may, or else with its head."""
    children = dependents(words)
    downwards = top_down(children)
    depth = {0: 0}
    for position in top_down(dependents(deep)):
        depth[position] = depth[deep[position - 1].head] + 1
    loose = [word for word in downwards if word not in owner and not is_punctuation(words[word - 1])]
    below = dict(owner)
    for word in reversed(downwards):
        if word not in below and (found := [below[child] for child in children[word] if child in below]):
            below[word] = min(found, key=depth.__getitem__)
    for word in downwards:
        below.setdefault(word, below.get(words[word - 1].head, 0))
    owner |= {word: below[word] for word in loose}


def whole_words(sentence: Sentence) -> Sentence:
    """With one node for each word.

    The rest of a wrongly split word joins its first part. The rows that stand for no text, which follow a
    fixed expression in the 14-column format, go.
    """
    if all(node.lemma for node in sentence.nodes):
        return sentence
    nodes, kept = list(sentence.nodes), []
    for word, node in enumerate(sentence.nodes, 1):
        if node.relation == "goeswith" and node.head and not node.lemma:
            nodes[node.head - 1] = _joined(nodes[node.head - 1], node)
        elif node.lemma or node.form or not node.head or sentence.multiwords:
            kept.append(word)
    if len(kept) == len(nodes):
        return sentence
    moved = {old: new for new, old in enumerate(kept, 1) if nodes[old - 1] is sentence.nodes[old - 1]}
    tokens = (t for t in sentence.multiwords if moved.keys() >= set(range(t.first, t.last + 1)))
    return replace(
        sentence,
        nodes=rearranged(tuple(nodes), kept),
        multiwords=tuple(replace(t, first=moved[t.first], last=moved[t.last]) for t in tokens),
        ids=tuple(sentence.ids[word - 1] if sentence.ids else word for word in kept),
    )


def _joined(first: Node, rest: Node) -> Node:
    """It is no typo any more, unless its parts were misspelt too."""
    form = first.form + rest.form
    spelt = not form or form.lower().startswith(first.lemma.lower()[:-1])
    feats = {name: value for name, value in parse_feats(first.feats).items() if name != "Typo" or not spelt}
    return replace(first, form=form, feats=format_feats(feats), space_after=rest.space_after)
