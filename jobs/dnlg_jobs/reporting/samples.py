"""A stored text as the page shows it: cut into stretches, with its record and its trees."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from dnlg.choices import Choices
from dnlg.errors import RowError
from dnlg.formats.trees import is_deep, parse_tree
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.records import Fact, Row
from dnlg.texts import Branch, Span, Text
from dnlg.treebank import Nodes, TreeRow
from dnlg_jobs.reporting.scanning import Stored
from dnlg_jobs.reporting.shortening import NAME, TEXT, VALUE, cut, row_name

_FACTS, _ALTERNATIVES, _NODES, _SPANS = 40, 4, 120, 200

Box = tuple[int, str, str, str, str]  # its parent's position or -1, relation, label, small print, and key


@dataclass(frozen=True)
class Tree:
    title: str
    boxes: list[Box]  # a span lights up those whose key is its fragment, or in a sentence its lemma
    left_out: int


@dataclass(frozen=True)
class Sample:
    position: int
    name: str
    status: str
    stretches: list[tuple[str, Span | None]]
    alternatives: list[str]
    omitted: list[str]
    facts: list[tuple[str, str, bool]]  # field, value, and whether it was omitted
    more_facts: int
    trees: list[Tree]
    note: str


def make_sample(
    stored: Stored,
    row: Row | TreeRow | None,
    model: RecordModel | TreeModel | None,
    choices: Choices,
    digest: str,
) -> Sample:
    """`digest` names the output's own model."""
    text = _explained(stored, row, model, choices) if row and model else None
    spans = text.spans if text else [Span(**span) for span in stored.get("spans") or ()]
    facts = row.record.facts if isinstance(row, Row) else ()
    act = [("act", cut(row.record.act, VALUE), False)] if isinstance(row, Row) and row.record.act else []
    note = ""
    if row and model and not text:
        kept = stored["model"] != digest
        why = f"Kept from model {stored['model']}" if kept else "This version of dnlg words the row otherwise"
        note = f"{why}, so it is shown as it was stored."
    return Sample(
        stored["position"],
        row_name(stored["id"], stored["source"], stored["row"]),
        stored["status"],
        list(_stretches(stored["text"], spans)),
        [cut(other, TEXT) for other in stored["alternatives"][:_ALTERNATIVES]],
        [cut(name, NAME) for name in stored["omitted"][:_FACTS]],
        act + [_fact(fact, stored["omitted"]) for fact in facts[:_FACTS]],
        max(len(facts) - _FACTS, 0),
        list(_trees(stored, row, text)),
        note,
    )


def _explained(stored: Stored, row: Any, model: RecordModel | TreeModel, choices: Choices) -> Text | None:
    """The text written afresh, if it comes out as it did then."""
    (text,) = model.write_each([row], replace(choices, explain=True))
    return text if isinstance(text, Text) and text.text == stored["text"] else None


def _stretches(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, Span | None]]:
    """Cut here and not in the browser, whose offsets count some characters twice."""
    shown, at = cut(text, TEXT), 0
    for span in spans[:_SPANS]:
        words = shown[span.start : span.end]
        if span.start >= at and words.strip():
            start = span.start + len(words) - len(words.lstrip())
            yield shown[at:start], None
            yield words.strip(), replace(span, field=cut(span.field, NAME))
            at = start + len(words.strip())
    yield shown[at:], None


def _fact(fact: Fact, omitted: Sequence[str]) -> tuple[str, str, bool]:
    name = fact.name
    return (
        cut(f"{fact.subject} · {name}" if fact.subject else name, NAME),
        cut(fact.value, VALUE),
        name in omitted,
    )


def _trees(stored: Stored, row: Row | TreeRow | None, text: Text | None) -> Iterator[Tree]:
    if text and text.tree:
        yield _tree("Tree of fragments", _of_branches(text.tree))
    if isinstance(row, TreeRow):
        nodes = row.sentence.nodes
        yield _tree("Deep tree" if is_deep(nodes) else "Given tree", _of_nodes(nodes, inflected=False))
    if stored.get("conll"):
        with suppress(RowError):  # inserted words can take a tree past the reader's limits
            yield _tree("Surface tree", _of_nodes(parse_tree(stored["conll"]).nodes, inflected=True))


def _of_branches(branches: Sequence[Branch]) -> list[Box]:
    return [(each.parent, each.relation, each.words, each.fragment, each.fragment) for each in branches]


def _of_nodes(nodes: Nodes, inflected: bool) -> list[Box]:
    def values(feats: str) -> str:
        return " ".join(feat.rpartition("=")[2] for feat in feats.split("|"))

    return [
        (
            node.head - 1,
            node.relation if node.head else "",
            (inflected and node.form) or node.lemma,
            node.upos if inflected else values(node.feats) or node.upos,
            node.lemma,
        )
        for node in nodes
    ]


def _tree(title: str, boxes: Sequence[Box]) -> Tree:
    """Of a large tree, the part nearest the root."""
    kept = [at for at, box in enumerate(boxes) if box[0] < 0]
    for parent in kept:
        if len(kept) < _NODES:
            kept += [at for at, box in enumerate(boxes) if box[0] == parent]
    moved = {at: new for new, at in enumerate(sorted(kept[:_NODES]))}
    shown = [
        (moved.get(parent, -1), cut(relation, NAME), cut(label, VALUE), cut(small, NAME), cut(key, NAME))
        for parent, relation, label, small, key in (boxes[at] for at in moved)
    ]
    return Tree(title, shown, len(boxes) - len(shown))
