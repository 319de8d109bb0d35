"""Whether a published text still obeys the bans, the wording file and the required fields of today."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dnlg.choices import Choices
from dnlg.data_to_text.sources import is_fragment_id
from dnlg.formats.records.columnar import Column, Ints, Mask, Records, as_mask
from dnlg.formats.records.columns import fold
from dnlg.formats.records.tables import is_named
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.output.text_columns import STRINGS
from dnlg.output.texts_table import Rows, are_written, rows_at
from dnlg.records import Row
from dnlg.wording.bans import SPARE_TEXTS, are_banned
from dnlg.wording.entries import APPROVED, NO, NO_WORDING, Wording, parts_of
from dnlg.wording.working import AS_OF
from dnlg_pipelines.generation.previous import Published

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


def clues_in(texts: pa.Table, fragments: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each of these fragments that an explained text uses, with its longest stretch of words there."""
    users = texts.filter(_use(texts, fragments)).select(["text", "spans"]).to_pylist()
    for text, fragment in product(users, fragments):
        spans = (
            span for span in text["spans"] if (span["fragment"], span["origin"]) == (fragment, "learned")
        )
        if words := max((text["text"][s["start"] : s["end"]].strip() for s in spans), key=len, default=""):
            yield fragment, words


def _use(texts: pa.Table, fragments: Collection[str]) -> Mask:
    spans = texts["spans"].combine_chunks()
    return _any_of(
        spans, as_mask(pc.is_in(spans.flatten().field("fragment"), pa.array(fragments, pa.string())))
    )


def _any_of(lists: pa.Array, items: Mask) -> Mask:
    return np.bincount(pc.list_parent_indices(lists).to_numpy()[items], minlength=len(lists)) > 0


def still_good(
    model: RecordModel | TreeModel, given: Rows, published: Published, choices: Choices, rules: Rules
) -> tuple[Ints, pa.Table]:
    """The places of the rows whose texts may stay; and those texts, with their allowed alternatives."""
    rows, texts = rows_at(given, published.places), published.texts
    good = _allowed(model, rows, texts["text"].combine_chunks(), np.arange(len(rows)), choices, rules)
    if rules.banned:
        good &= ~_use(texts, rules.banned)
    if isinstance(model, RecordModel) and len(rows):
        good &= ~_are_reworded(model, rows, choices, rules)
        good &= ~model.are_retimed(rows, rules.as_of, choices.as_of)
        good &= ~_select_otherwise(model, rows, texts["omitted"].combine_chunks(), choices, rules)
    others = texts["alternatives"].combine_chunks()
    if len(words := others.flatten()):
        owners = pc.list_parent_indices(others).to_numpy()
        stay = good[owners] & (choices.top > 1)
        stay[stay] = _allowed(model, rows, words.filter(stay), owners[stay], choices, rules)
        stay[stay] = np.arange(stay.sum()) - owners[stay].searchsorted(owners[stay]) < choices.top - 1
        bounds = owners[stay].searchsorted(np.arange(len(rows) + 1))
        others = pa.ListArray.from_arrays(bounds, words.filter(stay))
    texts = texts.set_column(texts.column_names.index("alternatives"), "alternatives", others.cast(STRINGS))
    texts = texts if choices.explain else texts.drop_columns("spans")
    return published.places[good], texts if good.all() else texts.filter(good)


def _afresh(model: RecordModel | TreeModel, rows: Rows, choices: Choices, top: int = 1) -> pa.Table:
    """A row of nulls for each that can have no text."""
    texts, failures = model.write_table(rows, replace(choices, top=top, explain=False))
    if not failures:
        return texts
    written = are_written(rows, failures)
    return texts.take(pa.array(written.cumsum() - 1, mask=~written))


def _allowed(
    model: RecordModel | TreeModel, rows: Rows, words: pa.Array, owners: Ints, choices: Choices, rules: Rules
) -> Mask:
    """`owners` has the row of each of these texts."""
    allowed = ~are_banned(words, choices.ban)
    if choices.max_chars:
        allowed &= pc.utf8_length(words).to_numpy() <= choices.max_chars
    doubted = allowed.copy()
    if rules.clues is not None and rules.withdrawn is not None:
        doubted &= are_banned(words, (*rules.clues, *rules.withdrawn))
    # Only the model knows all the ways to make a fragment's wording, so it must offer this very text.
    for top in 1, SPARE_TEXTS:
        if doubted.any():
            places, which = np.unique(owners[doubted], return_inverse=True)
            offers = _afresh(model, rows_at(rows, places), choices, top).select(["text", "alternatives"])
            pairs = zip(words.filter(doubted).to_pylist(), offers.take(which).to_pylist(), strict=True)
            doubted[doubted] = [
                own not in (offer["text"], *(offer["alternatives"] or ())) for own, offer in pairs
            ]
    return allowed & ~doubted


def _are_reworded(model: RecordModel, rows: Rows, choices: Choices, rules: Rules) -> Mask:
    """Whichever model wrote it, a text is written again where the user's changes alter this model's."""
    is_dated = rules.as_of != choices.as_of and AS_OF in map(str.lower, choices.asked_for)
    if not (rules.earlier or is_dated):
        return np.zeros(len(rows), np.bool_)
    then = replace(rules.earlier or choices, as_of=rules.as_of if is_dated else choices.as_of)
    texts = (_afresh(model, rows, replace(each, approved_only=False))["text"] for each in (then, choices))
    return as_mask(pc.not_equal(*(each.combine_chunks().fill_null("") for each in texts)))


def _select_otherwise(
    model: RecordModel, rows: Rows, omitted: pa.Array, choices: Choices, rules: Rules
) -> Mask:
    """The texts that leave out a required field, or say one that no longer is and would go unsaid."""
    if not (rules.required or rules.released):
        return np.zeros(len(rows), np.bool_)
    found = np.zeros(len(rows), np.bool_)
    for name, is_there in _named(rows, rules.required).items():
        found |= is_there & _holds(omitted, name)
    if released := _named(rows, rules.released):  # the model may say such a field unasked
        fresh = _afresh(model, rows, choices)["omitted"].combine_chunks()
        for name, is_there in released.items():
            found |= is_there & ~_holds(omitted, name) & (_holds(fresh, name) | as_mask(fresh.is_null()))
    return found


def _holds(omitted: pa.Array, name: str) -> Mask:
    names = Column.of(omitted.flatten())
    is_it = np.array([fold(each) == name for each in names.values.to_pylist()], np.bool_)
    return _any_of(omitted, is_it[names.codes])


def _named(rows: Rows, names: Collection[str]) -> dict[str, Mask]:
    """The facts that these names pick, by their own folded names, each with the rows that have it."""
    if isinstance(rows, Records):
        columns = ((fold(name), column) for name, column in rows.fields.items() if fold(name) in names)
        return {name: as_mask(pc.not_equal(column.values, ""))[column.codes] for name, column in columns}
    found: dict[str, Mask] = defaultdict(lambda: np.zeros(len(rows), np.bool_))
    for place, row in enumerate(rows if names else ()):
        for fact in row.record.facts if isinstance(row, Row) else ():
            if is_named(fact, names):
                found[fold(fact.name)][place] = True
    return found
