"""Grows E2E and EWT to several times their size. Each further round has words and shapes of its own."""

import csv
import io
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from benchmarks import corpora
from benchmarks.speed.catalogue import invent
from benchmarks.speed.inputs import read_text
from dnlg.utils.hashing import bucket

Pair = tuple[str, str]  # an MR and its text
Tree = list[list[str]]  # the columns of each word's line

_FACT = re.compile(r"(\w[\w ]*)\[(.*?)\]")
_SENTENCE = re.compile(r"[^.!?]+")
_WORD = re.compile(r"(?<![\w-])[a-z]{4,}(?![\w-])")
_ENDING = re.compile(r"(?:ing|ed|ly|s)?$")
_GRAMMATICAL = frozenset(
    {
        "also",
        "does",
        "from",
        "have",
        "near",
        "than",
        "that",
        "their",
        "there",
        "they",
        "this",
        "which",
        "with",
    }
)
_PROPER = ("name", "near")

_ID, _FORM, _LEMMA, _UPOS, _HEAD, _RELATION, _DEPS, _MISC = 0, 1, 2, 3, 6, 7, 8, 9
_CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ"})
_MOVABLE = frozenset({"obj", "obl", "nmod", "amod", "advmod", "advcl", "compound"})


def e2e(out: str, work: str, share: float, times: int) -> None:
    _, *rows = csv.reader(io.StringIO(read_text(work, corpora.conf_of("e2e").data), newline=""))
    with open(out, "w", encoding="utf-8", newline="") as file:
        pairs = [(mr, text) for mr, text in rows[:: round(1 / share)]]
        csv.writer(file).writerows([("mr", "ref"), *more_pairs(pairs, times)])


def e2e_but(out: str, path: str, share: float) -> None:
    """Without that share of its last rows."""
    with (
        open(path, encoding="utf-8", newline="") as file,
        open(out, "w", encoding="utf-8", newline="") as fewer,
    ):
        rows = list(csv.reader(file))
        csv.writer(fewer).writerows(rows[: round(len(rows) * (1 - share))])


def more_pairs(pairs: Sequence[Pair], times: int) -> Iterator[Pair]:
    """A round has new names, a new field in the place of an old one, and a new word in each sentence."""
    yield from pairs
    fields = sorted({field for mr, _ in pairs for field, _ in _FACT.findall(mr)} - {"name"})
    for round_ in range(1, times):
        renamed = fields[round_ % len(fields)]
        for mr, text in pairs:
            facts = []
            text = _reworded(text, mr, round_)
            for field, value in _FACT.findall(mr):
                if field in _PROPER and value in text:
                    text = text.replace(value, value := _coined(value, round_).capitalize())
                facts.append(f"{field}{f' {_coined(field, round_)}' * (field == renamed)}[{value}]")
            yield ", ".join(facts), text


def _reworded(text: str, mr: str, round_: int) -> str:
    kept = _GRAMMATICAL.union(_WORD.findall(mr.lower()))

    def reword(sentence: re.Match[str]) -> str:
        words = [word for word in _WORD.findall(sentence[0]) if word not in kept]
        if not words:
            return sentence[0]
        # By content, so that sentences repeat within a round about as often as in the corpus.
        old = words[bucket(len(words), words, round_)]
        return re.sub(rf"\b{old}\b", _coined(old, round_) + _ENDING.findall(old)[0], sentence[0])

    return _SENTENCE.sub(reword, text)


@cache
def _coined(word: str, round_: int) -> str:
    return invent(random.Random(f"{word} {round_}")).lower()


def ewt(out: str, work: str, share: float, times: int) -> None:
    text = read_text(work, corpora.conf_of("sr19-ewt-deep").data)
    blocks = text.strip().split("\n\n")[:: round(1 / share)]
    Path(out).write_text("".join(f"{block}\n\n" for block in more_trees(blocks, times)), "utf-8")


def more_trees(blocks: Sequence[str], times: int) -> Iterator[str]:
    """In a round, each tree takes a phrase from another, and a third of the content words are new."""
    yield from blocks
    lines = ([line.split("\t") for line in block.splitlines()] for block in blocks)
    trees = [[word for word in tree if word[_ID].isdecimal()] for tree in lines]
    phrases = [list(_phrases(tree)) for tree in trees]
    donors: dict[str, list[tuple[Tree, int]]] = defaultdict(list)
    for tree, found in zip(trees, phrases, strict=True):
        for top, span in found:
            donors[tree[top][_RELATION]].append((tree[span.start : span.stop], top - span.start))
    rng = random.Random(0)
    for round_ in range(1, times):
        for tree, found in zip(trees, phrases, strict=True):
            if found:
                top, span = rng.choice(found)
                tree = _grafted(tree, top, span, *rng.choice(donors[tree[top][_RELATION]]))
            yield _written([_renewed(word, round_) for word in tree])


def _phrases(tree: Tree) -> Iterator[tuple[int, range]]:
    """The subtrees that have no gap and may be exchanged, each as its top and its places."""
    under: list[list[int]] = [[] for _ in tree]
    for place in range(len(tree)):
        at = place
        while at >= 0:
            under[at].append(place)
            at = int(tree[at][_HEAD]) - 1
    for top, places in enumerate(under):
        if tree[top][_RELATION] in _MOVABLE and places[-1] - places[0] + 1 == len(places):
            yield top, range(places[0], places[-1] + 1)


def _grafted(tree: Tree, top: int, span: range, phrase: Tree, phrase_top: int) -> Tree:
    # Until they are numbered again, the phrase's words are told from the tree's by a mark.
    new = [[f"+{word[_ID]}", *word[1:_HEAD], f"+{word[_HEAD]}", *word[_RELATION:]] for word in phrase]
    new[phrase_top][_HEAD] = tree[top][_HEAD]
    new[-1][_MISC] = tree[span[-1]][_MISC]
    words = [*tree[: span.start], *new, *tree[span.stop :]]
    ids = {"0": "0"} | {word[_ID]: str(number) for number, word in enumerate(words, 1)}
    return [[ids[word[_ID]], *word[1:_HEAD], ids[word[_HEAD]], *word[_RELATION:]] for word in words]


def _renewed(word: list[str], round_: int) -> list[str]:
    """A new word is an old one with a prefix, so that it inflects as words do."""
    word = [*word[:_DEPS], "_", word[_MISC]]
    if word[_UPOS] in _CONTENT and word[_FORM].isalpha() and not bucket(3, word[_LEMMA].lower(), round_):
        prefix = _coined("", round_)[:4]
        for column in _FORM, _LEMMA:
            word[column] = (prefix.capitalize() if word[column][0].isupper() else prefix) + word[
                column
            ].lower()
    return word


def _written(tree: Tree) -> str:
    text = "".join(word[_FORM] + " " * ("SpaceAfter=No" not in word[_MISC]) for word in tree)
    return "\n".join([f"# text = {text.strip()}", *map("\t".join, tree)])
