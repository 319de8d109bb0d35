"""Runs the four steps on deep trees. Whatever the classifiers say, each result is one whole tree."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, count, islice
from operator import itemgetter

from dnlg.deep_generation.batch.forest import waves
from dnlg.deep_generation.cascade.hypernodes import BESIDE, TOP, Arc, Attachment, Hypernode
from dnlg.deep_generation.cascade.lexemes import AUX, Lexemes
from dnlg.deep_generation.cascade.steps import SHAPE, Site, Sites, Slot, read_inner, read_outer, read_shape
from dnlg.deep_generation.pairs import Pair
from dnlg.deep_generation.svm.classifiers import Answers, Classifiers
from dnlg.deep_generation.svm.examples import Label
from dnlg.treebank import Node, Nodes

_OPTIONS = 6  # of a hypernode's best attachments, to try before it is simply hung under its deep head
_ALONE: tuple[Arc, ...] = ((TOP, ""),)


def transduce(trees: Sequence[Nodes], classifiers: Classifiers, lexemes: Lexemes) -> list[Pair]:
    """The trees are unordered, so their rows run from the root down."""
    hypernodes = [[Hypernode()] * len(deep) for deep in trees]
    sites = Sites(trees, hypernodes)
    lemmas = ["", *(lemma for deep in trees for lemma in lexemes.surface_lemmas(deep))]
    for wave in waves(sites.forest.measures.depth):  # a node sees the words of its ancestors
        said = [sites.all[row - 1] for row in wave.tolist() if lemmas[row]]
        sites.reach(said)
        shapes = zip(said, choose_shapes(sites, said, classifiers), strict=True)
        _fill(sites, [(site, tags, (lemmas[site.row],)) for site, tags in shapes], classifiers, lexemes)
        for site in said:
            if required := lexemes.required(site.node):
                site.settle(_with_auxiliaries(site.hypernode, required, lexemes.modals - required))
    several = [site for site in sites.all if len(site.hypernode.tags) > 1]
    for site, arcs in zip(several, choose_arcs(sites, several, classifiers), strict=True):
        site.settle(Hypernode(site.hypernode.tags, site.hypernode.lemmas, arcs))
    return [*map(_assemble, trees, hypernodes, attach(sites, classifiers))]


def _fill(sites: Sites, slots: Sequence[Slot], classifiers: Classifiers, lexemes: Lexemes) -> None:
    """Choose each shape's words from left to right. A tag that no word suits is dropped."""
    while True:
        for site, tags, lemmas in slots:
            if len(lemmas) >= len(tags):
                site.settle(Hypernode(tags, lemmas, _ALONE))
        if not (slots := [slot for slot in slots if len(slot[2]) < len(slot[1])]):
            return
        words = choose_lemmas(sites, slots, classifiers, lexemes)
        slots = [
            (site, tags, (*lemmas, word))
            if word
            else (site, tags[: len(lemmas)] + tags[len(lemmas) + 1 :], lemmas)
            for (site, tags, lemmas), word in zip(slots, words, strict=True)
        ]


def _with_auxiliaries(hypernode: Hypernode, required: set[str], rivals: set[str]) -> Hypernode:
    """A classifier can miss a category that it seldom met. A rival that it chose instead gives way."""
    own, *words = zip(hypernode.tags, hypernode.lemmas, strict=True)
    if not (missing := required.difference(lemma for _, lemma in words)):
        return hypernode
    kept = dict.fromkeys((tag, lemma) for tag, lemma in words if lemma not in rivals)
    words = sorted([*((AUX, lemma) for lemma in sorted(missing)), *kept], key=itemgetter(0))
    tags, lemmas = zip(own, *words, strict=True)
    return Hypernode(tags, lemmas, _ALONE)


def choose_lemmas(
    sites: Sites, slots: Sequence[Slot], classifiers: Classifiers, lexemes: Lexemes
) -> list[str]:
    """Empty where there is none."""
    answers = classifiers.answer(sites.lemma(slots))
    labels = (answers.first(number, lexemes.function_words.issuperset) for number in range(len(slots)))
    return [label[0] if label else "" for label in labels]


def choose_shapes(sites: Sites, asked: Sequence[Site], classifiers: Classifiers) -> list[tuple[str, ...]]:
    questions = sites.shape(asked)
    shapes = [read_shape(label or ()) for label in classifiers.answer(questions).best]
    return [
        tags if classifiers.knows(SHAPE, upos) else (upos, *tags[1:])
        for upos, tags in zip(questions.categories, shapes, strict=True)
    ]


def choose_arcs(sites: Sites, asked: Sequence[Site], classifiers: Classifiers) -> Iterator[tuple[Arc, ...]]:
    """For hypernodes of several words."""
    answers = classifiers.answer(sites.inner(asked))
    for number, site in enumerate(asked):
        size = len(site.hypernode.tags)
        label = answers.first(number, partial(_has_size, size))
        yield read_inner(label) if label else (*_ALONE, *[(0, "dep")] * (size - 1))


def _has_size(size: int, label: Label) -> bool:
    return len(label) == size


def attach(sites: Sites, classifiers: Classifiers) -> Iterator[dict[int, Attachment]]:
    """Each tree's attachments, by position."""
    said = [[site for site in tree if site.hypernode.tags] for tree in sites.by_tree]
    answers, numbers = classifiers.answer(sites.outer([site for tree in said for site in tree])), count()
    for tree in said:
        asked = [*zip(tree, numbers, strict=False)]
        yield _undisputed(asked, answers) or _by_sureness(asked, answers)


def _undisputed(asked: Sequence[tuple[Site, int]], answers: Answers) -> dict[int, Attachment] | None:
    """Each hypernode's best attachment, if together they make a tree, as they mostly do."""
    made: dict[int, Attachment] = {}
    roots = 0
    for site, number in asked:
        label = answers.best[number]
        attachment = read_outer(site, label) if label else None
        attachment = attachment or next((each for _, each in _options(site, answers, number)), None)
        if not attachment or _summit(attachment.node, made) == site.position:
            return None
        made[site.position] = attachment
        roots += not attachment.node
    return made if roots == 1 else None


def _by_sureness(asked: Sequence[tuple[Site, int]], answers: Answers) -> dict[int, Attachment]:
    """The surest arcs are made first, and none may close a cycle or make a second root."""
    options = {site.position: [*islice(_options(site, answers, number), _OPTIONS)] for site, number in asked}
    made: dict[int, Attachment] = {}
    root = 0
    for position in sorted(options, key=lambda each: -_sureness(options[each])):
        for _, attachment in options[position]:
            if _summit(attachment.node, made) != position if attachment.node else not root:
                made[position] = attachment
                root = root if attachment.node else position
                break
    for position in (each for each in options if each not in made):
        head = asked[0][0].deep[position - 1].head
        if not root:
            root, made[position] = position, Attachment(0, 0, "root")
        else:
            made[position] = Attachment(
                head if head in options and _summit(head, made) != position else root, 0, "dep"
            )
    return made


def _options(site: Site, answers: Answers, number: int) -> Iterator[tuple[float, Attachment]]:
    """The best attachment to each governor."""
    governors = set()
    for score, label in answers.ranked(number):
        if (attachment := read_outer(site, label)) and attachment.node not in governors:
            governors.add(attachment.node)
            yield score, attachment


def _sureness(options: Sequence[tuple[float, Attachment]]) -> float:
    return options[0][0] - options[1][0] if len(options) > 1 else float("inf")


def _summit(position: int, made: Mapping[int, Attachment]) -> int:
    while position in made:
        position = made[position].node
    return position


def _assemble(deep: Nodes, hypernodes: Sequence[Hypernode], attachments: Mapping[int, Attachment]) -> Pair:
    starts = [0, *accumulate([len(hypernode.tags) for hypernode in hypernodes], initial=1)]
    surface = []
    for position, (node, word, outer) in sorted(attachments.items()):
        hypernode, start, governor = hypernodes[position - 1], starts[position], starts[node] + word
        for tag, lemma, (head, relation) in zip(*hypernode, strict=True):
            if head == TOP:
                surface.append(Node(lemma, tag, governor, outer))
            else:
                head = (governor or start + hypernode.top) if head == BESIDE else start + head
                surface.append(Node(lemma, tag, head, relation))
    linked = [
        Node(node.lemma, node.upos, node.head, node.relation, node.feats, node.tag, "", node.lin, links)
        for node, links in zip(deep, map(tuple, map(range, starts[1:], starts[2:])), strict=True)
    ]
    return Pair(tuple(linked), tuple(surface))
