"""A phrase is the unit that a user reviews: a fragment, a clause, a line, or a field's plain wording."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

from dnlg.data_to_text.mr.graph import Said
from dnlg.data_to_text.mr.names import described
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import (
    STOPS,
    Tokens,
    field_of,
    is_mark,
    is_slot,
    label_of,
    labels_in,
    slot,
    untagged,
    words_of,
)
from dnlg.wording.entries import GAP, place_in

USER = "user:"  # opens the origin of a token that is from a wording file, before its entry's id


@dataclass(frozen=True)
class Phrase:
    id: str
    runs: tuple[Tokens, ...]  # with a name in each slot, as a wording file has it
    places: tuple[range, ...] = ()  # of the runs in a candidate
    slots: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each name with the labels that it stands for
    facts: tuple[Said, ...] = ()
    is_clause: bool = False  # the planner has fitted it to the clauses round it, so it is not there verbatim
    plain: bool = False
    gaps: tuple[bool, bool] = (False, False)  # whether other phrases hang before it, and after it
    is_cut: bool = False  # only a part of it is there

    # So that a candidate with no phrases can be stored, though a range has no JSON.
    __pydantic_config__: ClassVar = {"arbitrary_types_allowed": True}

    @staticmethod
    def of(
        tokens: Tokens, places: Sequence[range], id: str = "", names: Mapping[str, str] | None = None
    ) -> "Phrase":
        """For runs that stand in `tokens` as they are. `names` are by label, where its field will not do."""
        labels = labels_in(tokens[at] for run in places for at in run)
        named = {label: (names or {}).get(label) or slot_name(label) for label in labels}
        printed = [run for run in places if words_of(tokens[run.start : run.stop])]
        runs = tuple(with_names(tokens[run.start : run.stop], named) for run in printed)
        slots = tuple((name, (label,)) for label, name in named.items())
        facts = tuple(("", field_of(label), label) for label in named)
        gaps = (printed[0] is not places[0], printed[-1] is not places[-1]) if printed else (False, False)
        return Phrase(id or fragment_id(*map(words_of, runs)), runs, tuple(printed), slots, facts, gaps=gaps)

    @property
    def is_bare(self) -> bool:
        """Whether it is only a value or punctuation, so that there is nothing to read."""
        tokens = [token for run in self.runs for token in run]
        has_word = any(not is_slot(token) and any(map(str.isalnum, token)) for token in tokens)
        return not has_word and sum(map(is_slot, tokens)) < 2

    def say(self, capitals: bool) -> str:
        before, after = (GAP * has_gap for has_gap in self.gaps)
        return f"{before} {_say(self.runs, self.is_clause, capitals)} {after}".strip()

    def moved(self, start: int, stop: int, size: int) -> "Phrase":
        """In a candidate where the tokens from `start` to `stop` have given way to `size` others."""
        shift = size - (stop - start)
        places = (
            range(run.start + shift * (run.start >= stop), run.stop + shift * (run.stop > start))
            for run in self.places
        )
        return replace(self, places=tuple(places))

    def within(self, kept: range) -> "Phrase | None":
        """In a candidate that is cut to these tokens. What is left of a phrase still needs its approval."""
        cut = (
            range(max(run.start, kept.start) - kept.start, min(run.stop, kept.stop) - kept.start)
            for run in self.places
        )
        places = tuple(filter(None, cut))
        is_whole = sum(map(len, places)) == sum(map(len, self.places))
        return replace(self, places=places, is_cut=self.is_cut or not is_whole) if places else None

    def renamed(self, names: Mapping[str, str]) -> "Phrase":
        slots = tuple((name, tuple(names.get(u, u) for u in labels)) for name, labels in self.slots)
        facts = tuple((owner, field, names.get(label, label)) for owner, field, label in self.facts)
        return replace(self, slots=slots, facts=facts)


def slot_name(label: str) -> str:
    """Its field, with which of that field's items or values it is."""
    return described(field_of(label)) + place_in(re.split("[=~[]", label)[0])


def with_names(tokens: Sequence[str], names: Mapping[str, str]) -> Tokens:
    printed = filter(None, (untagged(token) for token in tokens if not is_mark(token)))
    return tuple(slot(names[label_of(t)], " " * (t[0] == " ")) if is_slot(t) else t for t in printed)


@lru_cache(maxsize=1 << 14)
def _say(runs: tuple[Tokens, ...], is_clause: bool, capitals: bool) -> str:
    shown, opens = "", is_clause or runs[-1][-1].strip() in STOPS if runs else False
    for number, run in enumerate(runs):
        shown += f" {GAP}" if number else ""
        for token in filter(None, map(untagged, run)):
            space, word = " " * (token[0] == " "), token.strip()
            word = f"{{{label_of(token)}}}" if is_slot(token) else word.replace("{", "{{").replace("}", "}}")
            shown += space + (word[0].upper() + word[1:] if opens and capitals else word)
            opens = word in STOPS
    return shown.strip() + ("." if is_clause else "")
