"""Whether a published text still obeys the bans, the wording file and the required fields of today."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from dnlg.bans import SPARE_TEXTS, is_banned
from dnlg.choices import Choices
from dnlg.data_to_text.sources import is_fragment_id
from dnlg.formats.columns import fold
from dnlg.formats.tables import is_named
from dnlg.record_model import RecordModel
from dnlg.records import Row
from dnlg.texts import Text
from dnlg.tree_model import TreeModel
from dnlg.wording.entries import APPROVED, NO, NO_WORDING, Wording, parts_of
from dnlg.wording.working import AS_OF

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rules:
    """What a published text is held to, besides the banned phrases."""

    as_of: str | None = None  # that of the published texts
    required: tuple[str, ...] = ()  # folded; by this run or by its model
    released: tuple[str, ...] = ()  # required when the text was published, and no longer
    banned: tuple[str, ...] = ()  # fragments that have been banned since
    clues: tuple[str, ...] | None = ()  # a text with none of these phrases holds none of those fragments
    earlier: Choices | None = None  # today's, with the wording file and the limit of then, if those differ
    withdrawn: (
        tuple[str, ...] | None
    ) = ()  # a text with none of these words has no wording that the file forbids

    @staticmethod
    def since(
        published: Mapping[str, Any], wording: Wording | None, choices: Choices, trained: Collection[str]
    ) -> "Rules":
        """`published` is an output's manifest, and `trained` the fields that the model itself requires."""
        settings = published["settings"]
        required = set(map(fold, (*choices.require, *trained)))
        earlier = set(map(fold, (*settings["require"], *published["model"].get("require", ()))))
        banned = set(map(str.strip, choices.ban)) - set(map(str.strip, settings["ban"]))
        then = replace(choices, wording=wording, max_chars=settings.get("max_chars"), approved_only=False)
        is_reviewed = not choices.approved_only or settings.get("approved_only")
        return Rules(
            settings.get("as_of"),
            tuple(sorted(required)),
            tuple(sorted(earlier - required)),
            tuple(sorted(filter(is_fragment_id, banned))),
            earlier=then if (wording, then.max_chars) != (choices.wording, choices.max_chars) else None,
            withdrawn=_withdrawn(wording or NO_WORDING, choices) if is_reviewed else None,
        )

    def with_clues(self, found: Iterable[tuple[str, str]], authors: Collection[str], model: str) -> "Rules":
        """`found` is what `clues_in` gave. The published texts are by the models `authors`."""
        pairs = set(found)
        if not (unknown := sorted(set(self.banned) - {fragment for fragment, _ in pairs})):
            return replace(self, clues=tuple(sorted({phrase for _, phrase in pairs})))
        if set(authors) - {model}:
            _log.warning(
                "No text of this model shows the wording of %s. So an earlier model's text is kept only "
                "where this model can write it too without that fragment.",
                ", ".join(unknown),
            )
        return replace(self, clues=None)


def _withdrawn(old: Wording, choices: Choices) -> tuple[str, ...] | None:
    """The longest word of each phrase that texts may have had and must not have now; None if one has none."""
    new = choices.wording or NO_WORDING
    says = [new.listed[id].say for id in new.banned - old.banned]
    for entry in (entry for entry in old.entries if entry.use != NO and entry not in new.entries):
        now = new.listed.get(entry.id)
        is_same = now and (now.say, now.when) == (entry.say, entry.when) and now.use != NO
        if not is_same or (choices.approved_only and entry.use == APPROVED):
            says.append(entry.say)
    words = [re.findall(r"\w+", " ".join(words for words, _ in parts_of(say))) for say in says]
    return tuple(sorted({max(each, key=len) for each in words})) if all(words) else None


def clues_in(texts: Iterable[Text], fragments: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each of these fragments that an explained text uses, with its longest stretch of words there."""
    for text in texts:
        for fragment in fragments:
            spans = (span for span in text.spans if span.fragment == fragment and span.origin == "learned")
            if words := max(
                (text.text[span.start : span.end].strip() for span in spans), key=len, default=""
            ):
                yield fragment, words


def still_good(
    model: RecordModel | TreeModel, row: Any, text: Text, choices: Choices, rules: Rules
) -> Text | None:
    """The published `text` with the alternatives that are allowed; none if it must be written afresh."""

    @cache
    def afresh(top: int) -> Text | None:
        (written,) = model.write_each([row], replace(choices, top=top, explain=False))
        return written if isinstance(written, Text) else None

    def allowed(words: str) -> bool:
        if is_banned(words, choices.ban):
            return False
        if choices.max_chars and len(words) > choices.max_chars:
            return False
        if not any(clues is None or is_banned(words, clues) for clues in (rules.clues, rules.withdrawn)):
            return True
        # Only the model knows all the ways to make a fragment's wording, so it must offer this very text.
        offers = (afresh(top) for top in (1, SPARE_TEXTS))
        return any(offered and words in (offered.text, *offered.alternatives) for offered in offers)

    if any(span.fragment in rules.banned for span in text.spans) or not allowed(text.text):
        return None
    # Whichever model wrote it, a text is written again where the user's changes alter this model's.
    is_dated = rules.as_of != choices.as_of and AS_OF in map(str.lower, choices.asked_for)
    if rules.earlier or is_dated:
        then = replace(rules.earlier or choices, as_of=rules.as_of if is_dated else choices.as_of)
        then, now = (replace(each, top=1, explain=False, approved_only=False) for each in (then, choices))
        if len({str(next(model.write_each([row], each))) for each in (then, now)}) > 1:
            return None
    if isinstance(model, RecordModel) and rules.as_of != choices.as_of:
        writer = model.generator.writer
        if writer.tenses(row.record, rules.as_of) != writer.tenses(row.record, choices.as_of):
            return None
    if isinstance(row, Row) and (rules.required or rules.released):
        omitted = set(map(fold, text.omitted))
        if omitted & _named(row, rules.required):
            return None
        # The model may say such a field unasked, and then the text can stay.
        if said := _named(row, rules.released) - omitted:
            fresh = afresh(1)
            if fresh is None or said & set(map(fold, fresh.omitted)):
                return None
    return replace(text, alternatives=tuple(filter(allowed, text.alternatives))[: choices.top - 1])


def _named(row: Row, names: Collection[str]) -> set[str]:
    return {fold(fact.name) for fact in row.record.facts if is_named(fact, names)}
