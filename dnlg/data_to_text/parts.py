"""A patchy row is written a topic at a time. Such rows share few shapes, but most of their parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.candidates import best_rows
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.mr.conditions import Condition
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.realisation.number import is_plural_head
from dnlg.data_to_text.search.planner.topics import Topics
from dnlg.texts import Text

BETWEEN_PARTS = " "


def parts_of(content: Content, topics: Topics, ontology: Ontology) -> list[Content]:
    """None where the text is better written whole."""
    if not topics.is_patchy or content.brief or content.continued or content.goes_on:
        return []
    subject = [label for label in content.said if label.field == ontology.subject]
    facts = [label for label in content.said if label.field != ontology.subject]
    if len(facts) <= topics.most or len(subject) > 1 or any(binds_parts(u, ontology) for u in content.said):
        return []
    groups, shape = topics.grouped(facts, attrgetter("field")), content.shape
    return [
        part_of((*subject, *group), shape.act, shape.holds, at > 0, at + 1 < len(groups))
        for at, group in enumerate(groups if len(groups) > 1 else ())
    ]


def part_of(
    labels: Sequence[Label], act: str, holds: tuple[Condition, ...], continued: bool, goes_on: bool
) -> Content:
    return Content(Shape.of(act, labels, holds), tuple(labels), (), continued=continued, goes_on=goes_on)


def binds_parts(label: Label, ontology: Ontology) -> bool:
    """Whether it bears on the wording of the whole text."""
    is_odd = label.group or label.entity or (label.field == ontology.subject and label.worded)
    return bool(is_odd or is_plural_head(label, ontology) or ontology.doubtful([label]))


def joined(parts: Sequence[Iterator[Text]], omitted: tuple[str, ...], most: int) -> Iterator[Text]:
    """Best first. Each part's other texts are looked for only if the best will not do."""
    best = [text for texts in parts if (text := next(texts, None))]
    if len(best) == len(parts):
        yield _joined(best, omitted)
        every = [[first, *others] for first, others in zip(best, parts, strict=True)]
        yield from (_joined(row, omitted) for row in best_rows(every, most)[1:])


def _joined(texts: Sequence[Text], omitted: tuple[str, ...]) -> Text:
    starts = accumulate((len(text.text) + len(BETWEEN_PARTS) for text in texts), initial=0)
    roots = accumulate((len(text.tree) for text in texts), initial=0)
    placed = list(zip(texts, starts, roots, strict=False))
    return Text(
        BETWEEN_PARTS.join(text.text for text in texts),
        (),
        list(accumulate(text.score for text in texts))[-1],  # in order, as for a whole column
        "fallback" if any(text.status == "fallback" for text in texts) else "composed",
        omitted,
        tuple(replace(s, start=s.start + at, end=s.end + at) for text, at, _ in placed for s in text.spans),
        tree=tuple(replace(b, parent=b.parent + at * (b.parent >= 0)) for t, _, at in placed for b in t.tree),
        awkward=any(text.awkward for text in texts),
    )
