"""The list of phrases that a reader reviews on the page, and the wording file that they download from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from dnlg.choices import Choices
from dnlg.wording.entries import NO, NO_WORDING, SUBJECT, YES, Entry, Wording
from dnlg.wording.listing import Listed, new_phrases, with_phrases
from dnlg.wording.reading import parse_wording
from dnlg.wording.working import AS_OF
from dnlg_jobs.reporting.counting import Counted
from dnlg_jobs.reporting.cutting import Hole, cut_up, notes_in
from dnlg_jobs.reporting.shortening import NAME, VALUE, cut, embedded_size

PHRASES, LARGEST_LIST, LARGEST_FILE = 1_000, 700_000, 1_000_000  # the last two in bytes of the page
_FIELDS = 1_000  # past which slots are not checked


@dataclass(frozen=True)
class Phrase:
    id: str
    say: str
    listed: str  # as the texts were listed, or else as the file has it
    use: str
    own: bool
    needs_slot: bool  # it is the user's own, and has neither `when` nor `always`
    condition: str
    rows: int | None  # unknown without the model or the input
    example: str
    needed: bool  # by a row that was rejected for want of approval
    holes: dict[str, Hole] = field(default_factory=dict)  # none if the page cannot change it


@dataclass(frozen=True)
class Review:
    phrases: list[Phrase]  # the most used first
    pieces: list[str]  # of the file to download; none if the output's own is too large for the page
    fields: list[str]  # what a slot may name; none if that is not known
    is_counted: bool
    estimated_from: int
    left_out: int


def make_review(choices: Choices, counted: Counted | None) -> Review:
    wording, has_day = choices.wording or NO_WORDING, bool(choices.as_of)
    used = {each.id: each for each in counted.phrases} if counted else {}
    every = list(_phrases(wording, used, counted))
    ids, pieces, holes = _fitting(every, used), [], {}
    if embedded_size(wording.text) <= LARGEST_FILE:
        text = with_phrases(wording, [each for each in used.values() if each.id in ids])
        file = cut_up(parse_wording(text, wording.name), ids)
        pieces, holes = file.pieces, file.holes
    fields = [*counted.fields, *wording.derive, SUBJECT, *[AS_OF] * has_day] if counted else []
    return Review(
        [replace(each, holes=holes.get(each.id, {})) for each in every if each.id in ids],
        pieces,
        [cut(name, NAME) for name in fields] if len(fields) <= _FIELDS else [],
        bool(counted),
        counted.estimated_from if counted else 0,
        len(every) - len(ids),
    )


def _phrases(wording: Wording, used: Mapping[str, Listed], counted: Counted | None) -> Iterator[Phrase]:
    notes, order = notes_in(wording), {id: at for at, id in enumerate(used)}
    known = [entry for entry in wording.entries if entry.id in notes]
    new = [Entry(each.id, each.say, listed=True) for each in new_phrases(wording, used.values())]
    for entry in sorted((*known, *new), key=lambda entry: order.get(entry.id, len(order))):
        found, noted = used.get(entry.id), notes.get(entry.id, {})
        condition = found.condition if found else noted.get("condition", "")
        yield Phrase(
            entry.id,
            entry.say or (found.say if found else ""),
            found.say if found and entry.listed else entry.say,
            entry.use,
            not entry.listed,
            not (entry.listed or entry.when or entry.always),
            cut(" and ".join(filter(None, (condition, entry.when.sql if entry.when else ""))), 2 * VALUE),
            found.rows if found else 0 if counted else None,
            cut(found.example if found else noted.get("example", ""), 2 * VALUE),
            bool(counted and entry.id in counted.needed),
        )


def _fitting(phrases: list[Phrase], used: Mapping[str, Listed]) -> set[str]:
    """Those still to be read come first, so that the next report goes on where this one stops."""

    def urgency(phrase: Phrase) -> int:
        entry = Entry(phrase.id, phrase.say, phrase.use)
        if phrase.use == YES and not phrase.own and not entry.rewrites(phrase.listed):
            return 0 if phrase.needed else 1 if phrase.rows else 4
        return 2 if phrase.own or phrase.use == NO else 3

    ids, room = set[str](), LARGEST_LIST
    for phrase in sorted(phrases, key=urgency):
        # Its entry in the file takes room too, and is not cut.
        size = embedded_size([vars(phrase), vars(used[phrase.id]) if phrase.id in used else {}])
        if size <= room and len(ids) < PHRASES:
            ids.add(phrase.id)
            room -= size
    return ids
