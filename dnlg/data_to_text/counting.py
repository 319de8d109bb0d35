"""What training counts for one parsed text, as (table, key) pairs whose integer sums make a model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat

from dnlg.data_to_text import paper
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.content_plan import plan_events
from dnlg.data_to_text.grammar.clauses import cut_clauses
from dnlg.data_to_text.grammar.cut import cut_text
from dnlg.data_to_text.grammar.fragment import encode_fragment
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.layout.counting import layout_events
from dnlg.data_to_text.mr.labels import TOPIC, role_of
from dnlg.data_to_text.mr.selection import topics
from dnlg.data_to_text.ranking.mbr import encode_example, subject_label
from dnlg.data_to_text.referring.expressions import encode_vote, votes
from dnlg.data_to_text.search.planner.bank import encode_cut
from dnlg.data_to_text.search.planner.order import PLANS, order_events
from dnlg.data_to_text.search.planner.topics import topic_events
from dnlg.data_to_text.support.cues import Cues
from dnlg.data_to_text.support.judging import Judged, granted, judge
from dnlg.data_to_text.support.lexicon import NO_LEXICON, Lexicon
from dnlg.data_to_text.support.reader import Reader
from dnlg.data_to_text.tokens import Tokens
from dnlg.languages.relations import NOTHING
from dnlg.lm import ngrams
from dnlg.utils.hashing import is_sampled

ACTS, GIVEN, SAID, EXAMPLES, SUPPORTS = "acts", "given", "said", "examples", "supports"
FRAGMENTS, CLAUSE_CUTS, VOTES, NGRAMS = "fragments", "clauses", "votes", "n-grams"
LM_ORDER, PAPER_LM_ORDER = 4, 3  # the paper has trigrams; slots make longer n-grams recur

_encoded = lru_cache(maxsize=1 << 15)(encode_fragment)  # most fragments recur


@dataclass(frozen=True)
class Teacher:
    """What has been learned by the time that fragments are cut."""

    ontology: Ontology
    reader: Reader | None = None  # the paper's method has none
    lexicon: Lexicon = NO_LEXICON
    clause_share: float = 1.0  # of the rows' texts, those that are cut into clauses


def lm_order(ontology: Ontology) -> int:
    return PAPER_LM_ORDER if ontology.settings.method == "paper" else LM_ORDER


def _lm_tokens(text: Parsed, ontology: Ontology) -> Tokens:
    if ontology.settings.method == "paper":
        return tuple(paper.tagged(text.sentences))
    return ontology.style.join([text.words])


def events(text: Parsed, teacher: Teacher) -> Iterator[tuple[str, str]]:
    ontology, reader = teacher.ontology, teacher.reader
    words = _lm_tokens(text, ontology)
    yield from zip(repeat(NGRAMS), map(" ".join, ngrams(words, lm_order(ontology))))
    if reader is None:
        said = list(text.copied)
        yield from paper.events(text.sentences)
    else:
        judged = judge(text, ontology, reader, teacher.lexicon)
        facts = [each.wording.facts for each in judged]
        said = [name for own in facts for name in sorted(own, key=lambda name: own[name][0])]
        yield from ((SUPPORTS, key) for key in granted(judged))
        prose = replace(text, sentences=tuple(text.sentences[at] for at in text.prose), blocks=(), homes=())
        if judged := [judged[at] for at in text.prose]:
            yield from _fragments(prose, judged, reader)
            yield from _clauses(prose, judged, teacher, reader.cues)
        yield from _layout(text, facts, ontology) if text.labels else ()
        yield EXAMPLES, _example(text, words, said, ontology, reader.cues)
        yield from plan_events([role_of(name) for name in said])
    yield ACTS, text.act
    for label in (u for u in text.labels if (u.worded or u.form != NOTHING) and not u.superseded):
        yield from ((GIVEN, topic) for topic in topics(label))
        yield from ((SAID, topic) for topic in topics(label) if label.name in said)


def _layout(
    text: Parsed, facts: Sequence[Mapping[str, Sequence[int]]], ontology: Ontology
) -> Iterator[tuple[str, str]]:
    said: list[list[str]] = [[] for _ in text.blocks]
    for home, own in zip(text.homes, facts, strict=False):
        said[home] += sorted(own, key=lambda name: own[name][0])
    if ontology.style.laid_out and text.blocks:
        yield from layout_events(text.blocks, said, TOPIC if text.labels[0].entity else ontology.subject)


def _fragments(text: Parsed, judged: Sequence[Judged], reader: Reader) -> Iterator[tuple[str, str]]:
    """Trees are reassembled only where the corpus has shown what can stand together, or an act needs it."""
    if (reader.cues.closed or text.act) and not any(label.entity for label in text.labels):
        # A text that fails to perform its act, as a denial with no `no`, lends only its phrases.
        performs = reader.performs(text.words, text.act)
        fragments = cut_text(text, [each.wording for each in judged])
        yield from (
            (FRAGMENTS, _encoded(fragment)) for fragment in fragments if performs or fragment.portable
        )


def _clauses(
    text: Parsed, judged: Sequence[Judged], teacher: Teacher, cues: Cues
) -> Iterator[tuple[str, str]]:
    is_taken = any(label.entity for label in text.labels) or is_sampled(teacher.clause_share, text.example)
    if not (text.labels and is_taken and cues.is_statement(text.act)) or any(
        label.group for label in text.labels
    ):
        return
    sentences = [each.resolved for each in judged]
    lists = {label.field for label in text.labels if teacher.ontology.field(label.field).list_style}
    for each in judged:
        cuts = cut_clauses(each, teacher.lexicon, lists)
        yield from ((CLAUSE_CUTS, encode_cut(cut, each.resolved.graph)) for cut in cuts)
    yield from ((PLANS, key) for key in order_events(sentences))
    yield from topic_events([[name for _, (_, name, _) in each.said] for each in sentences])
    yield from (
        (VOTES, encode_vote(vote))
        for vote in votes(text, sentences, not (cues.closed or text.labels[0].entity))
    )


def _example(text: Parsed, words: Tokens, said: Collection[str], ontology: Ontology, cues: Cues) -> str:
    # A column that no text mentions must not make records differ.
    spoken = [
        label.name
        for label in text.labels
        if label.name in said or label.field in cues.anchors or ontology.field(label.field).contexts
    ]
    spoken += (
        name
        for label in text.labels
        if label.name == TOPIC and label.entity
        for name in subject_label(label.value)
    )
    return encode_example(text.act, spoken, ontology.at_full_length(words, text.labels))
