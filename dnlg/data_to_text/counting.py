"""What training counts for one parsed text, as (table, key) pairs whose integer sums make a model."""

from collections.abc import Iterator
from functools import lru_cache

from dnlg.data_to_text import paper
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.content_plan import plan_events
from dnlg.data_to_text.fragments.cut import cut_text
from dnlg.data_to_text.fragments.encoding import encode_fragment
from dnlg.data_to_text.labelled import Parsed
from dnlg.data_to_text.labels import role_of
from dnlg.data_to_text.meaning.reader import Reader
from dnlg.data_to_text.meaning.wording import find_wording
from dnlg.data_to_text.ranking.consensus import encode_example
from dnlg.data_to_text.selection import topics
from dnlg.data_to_text.tokens import Tokens

ACTS, GIVEN, SAID, FRAGMENTS, EXAMPLES = "acts", "given", "said", "fragments", "examples"

_encoded = lru_cache(maxsize=1 << 15)(encode_fragment)  # most fragments recur


def lm_order(survey: Survey) -> int:
    return 3 if survey.settings.method == "paper" else 4


def lm_tokens(text: Parsed, survey: Survey) -> Tokens:
    if survey.settings.method == "paper":
        return tuple(paper.tagged(text.sentences))
    return survey.style.join([text.words])


def events(text: Parsed, survey: Survey, reader: Reader | None) -> Iterator[tuple[str, str]]:
    if reader is None:
        said = list(text.copied)
        yield from paper.events(text.sentences)
    else:
        wordings = find_wording(text, reader, survey.subject)
        said = [name for w in wordings for name in sorted(w.facts, key=lambda name: w.facts[name][0])]
        # A text that fails to perform its act, as a denial with no `no`, lends only its phrases.
        performs = reader.performs(text.words, text.act)
        fragments = (fragment for fragment in cut_text(text, wordings) if performs or fragment.portable)
        yield from ((FRAGMENTS, _encoded(fragment)) for fragment in fragments)
        # A column that no text mentions must not make records differ.
        spoken = [
            label.name
            for label in text.labels
            if label.name in said or label.field in reader.cues.anchors or survey.fields[label.field].contexts
        ]
        yield (
            EXAMPLES,
            encode_example(text.act, spoken, survey.at_full_length(lm_tokens(text, survey), text.labels)),
        )
        yield from plan_events([role_of(name) for name in said])
    yield ACTS, text.act
    for label in text.labels:
        yield from ((GIVEN, topic) for topic in topics(label))
        yield from ((SAID, topic) for topic in topics(label) if label.name in said)
