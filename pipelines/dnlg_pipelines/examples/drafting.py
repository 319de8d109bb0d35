"""Has a language model draft the rows' texts, and drops those that say what their row does not."""

import logging
from dataclasses import dataclass, replace

from dnlg.formats import format_record
from dnlg.formats.cells.values import GARBLED
from dnlg.formats.limits import MAX_TEXT
from dnlg.metrics.coverage import values_of
from dnlg.metrics.survey import Survey, count_pairs, survey_of
from dnlg.metrics.unsupported import unsupported
from dnlg.records import Record
from dnlg.storage import Place
from dnlg_pipelines.examples.asking import Reply, Server, ask
from dnlg_pipelines.examples.picking import Picked

_TASK = (
    "Write a short text in plain sentences that states the facts below. Copy names and numbers exactly, "
    "and add no other fact. Reply with the text alone."
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draft:
    text: str = ""
    fault: str = ""  # why there is no text


def draft(picked: Picked, server: Server, cache: Place, style: str | None, lang: str | None) -> list[Draft]:
    """Only records are sent, and they hold no id, no text and nothing that is ignored."""
    records, replies = [row.record for row in picked.rows], list[Reply]()
    _log.info("Asking %s at %s for %s drafts", server.model, server.url, f"{len(records):,}")
    for reply in ask(server, [_prompt(record, style, lang) for record in records], cache):
        replies.append(replace(reply, text=reply.text.rpartition("</think>")[2].strip()))
        if not len(replies) % 10:
            _log.info("%s of %s", f"{len(replies):,}", f"{len(records):,}")
    texts = {record: reply.text for record, reply in zip(records, replies, strict=True)}
    counts = count_pairs(((row.record, texts.get(row.record, "")) for row in picked.pool), 0, False)
    # People's texts may all name the shop, but a name in every draft is still the model's invention.
    survey = replace(survey_of(counts), constants=frozenset())
    faults = (_fault(record, reply, survey) for record, reply in zip(records, replies, strict=True))
    return [Draft("" if fault else reply.text, fault) for reply, fault in zip(replies, faults, strict=True)]


def _prompt(record: Record, style: str | None, lang: str | None) -> str:
    lines = [_TASK]
    if lang:
        lines.append(f"Write in the language whose code is {lang}.")
    if style:
        lines.append(f"Style: {style}")
    if record.act or any(fact.kind for fact in record.facts):
        facts = [format_record(record)]
    else:
        facts = [
            f"{f.subject} | {f.field} | {f.value}" if f.subject else f"{f.field}: {f.value}"
            for f in record.facts
        ]
    return "\n".join([*lines, "", "Facts:", *facts])


def _fault(record: Record, reply: Reply, survey: Survey) -> str:
    if reply.is_cut:
        return "was cut off"
    if not reply.text:
        return "was empty"
    if len(reply.text) > MAX_TEXT or GARBLED.search(reply.text):
        return "was too long, or garbled"
    if claims := unsupported(record, reply.text, survey):
        return (
            f"said {', '.join(dict.fromkeys(repr(claim.words) for claim in claims[:3]))}, which the row lacks"
        )
    values = list(values_of(record))
    if values and not record.act and not any(value.is_said(reply.text) for value in values):
        return "said none of the row's values"  # as a refusal does
    return ""
