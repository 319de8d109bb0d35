"""The layout that a corpus keeps to, and the blocks into which that puts a record's facts."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dnlg.data_to_text.frozen import frozen
from dnlg.data_to_text.grammar.fragment import Fragment, decode_fragment
from dnlg.data_to_text.layout.blocks import Frame, Look
from dnlg.data_to_text.layout.counting import (
    EMPHASIS,
    LOOK,
    PAIR,
    PLACE,
    SAME_BLOCK,
    TEXTS,
    UNDER,
    fixed_name,
)
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.support.kinds import CONSTANT, WORDING, Support
from dnlg.data_to_text.support.vocabulary import encode_support
from dnlg.data_to_text.tokens import field_of, labels_in, words_of

USUALLY = 0.5  # a look or an emphasis is kept if most texts have it
ALWAYS = 0.95  # the share of texts that a line which says no fact must be in, as any constant must
OWN_WORD = 0.8  # the share of a fact's lines that must have a word, for it to be that fact's wording
LEAST = 2  # lines, since one may be a writer's whim


@dataclass(frozen=True)
class Part:
    """A block to be written."""

    look: Look
    fields: tuple[str, ...]
    shared: int = 0


class Layout:
    def __init__(self, counts: Mapping[str, int], lines: Mapping[str, int], subject: str) -> None:
        self._subject = subject
        self._answers: dict[tuple[str, Any], Counter[Any]] = defaultdict(Counter)
        for key, count in sorted(counts.items()):
            question, about, answer = frozen(json.loads(key))
            self._answers[question, about][answer] = count
        self._places = {
            field: sum(place * n for place, n in found.items()) / found.total()
            for (question, field), found in self._answers.items()
            if question == PLACE
        }
        self.lines = _usual_lines(lines)

    def _usual(self, question: str, about: object, default: Any) -> Any:
        found = self._answers.get((question, about))
        return found.most_common(1)[0][0] if found else default

    def _times(self, question: str, about: object) -> int:
        return self._answers.get((question, about), Counter()).total()

    def _look(self, field: str) -> Look | None:
        found = self._usual(LOOK, field, None)
        return found and Look(tuple(Frame(*frame) for frame in found[0]), *found[1:])

    @property
    def prose(self) -> Look:
        """That of the first paragraph."""
        looks = (self._look(field) for field in sorted(self._places, key=self._places.__getitem__))
        return next((look for look in looks if look and not look.is_line), Look())

    def parts(self, fields: Sequence[str]) -> list[Part]:
        """A field that the corpus never placed goes with the last one that it did."""
        known = [field for field in fields if field in self._places and field != self._subject]
        known = sorted([*known, *self._standing(fields)], key=self._places.__getitem__)
        new = [field for field in fields if field not in self._places and field != self._subject]
        parts: list[Part] = []
        for field in known:
            look = self._look(field) or self.prose
            shared = self._shared(parts[-1], field, look) if parts else 0
            if shared == SAME_BLOCK:
                parts[-1] = replace(parts[-1], fields=(*parts[-1].fields, field))
            else:
                parts.append(Part(look, (field,), shared))
        last = max(
            (at for at, part in enumerate(parts) if {*part.fields} & {*fields} - {self._subject}), default=-1
        )
        if last < 0:
            return [*parts, Part(self.prose, tuple(new))] if new or not parts else parts
        parts[last] = replace(parts[last], fields=(*parts[last].fields, *new))
        return parts

    def _standing(self, fields: Collection[str]) -> Iterator[str]:
        """The subject's own line, and the lines that say no fact. A heading needs something under it."""
        texts = self._times(TEXTS, "")
        if self._subject in fields and self._times(LOOK, self._subject) >= USUALLY * texts:
            yield self._subject
        for name in (name for name in self._places if (name,) in self.lines and name[0] == "\t"):
            under = self._answers.get((UNDER, name), Counter())
            if any(under[field] >= max(LEAST, ALWAYS * self._times(LOOK, field)) for field in fields) or (
                not under and self._times(LOOK, name) >= ALWAYS * texts
            ):
                yield name

    def _shared(self, before: Part, field: str, look: Look) -> int:
        pairs = zip(before.look.path[:-1], look.path[:-1], strict=False)
        alike = next(
            (at for at, (a, b) in enumerate(pairs) if a[:2] != b[:2]),
            min(len(before.look.path), len(look.path)) - 1,
        )
        default = max(alike - 1 if look.is_line and not look.path[-1].opening else alike, 0)
        if look == before.look and not look.is_line:
            default = SAME_BLOCK
        usual = self._usual(PAIR, tuple(sorted((before.fields[-1], field))), default)
        return min(usual, alike) if usual != SAME_BLOCK or look.is_line == before.look.is_line else 0

    def emphasis(self, field: str, is_line: bool, mentions: int) -> tuple[str, ...]:
        """What opens and closes round a field's value, which the corpus `mentions` so many times."""
        is_usual = self._times(EMPHASIS, (field, is_line)) >= max(LEAST, USUALLY * mentions)
        return self._usual(EMPHASIS, (field, is_line), ()) if is_usual else ()

    def granted(self) -> Iterator[str]:
        """The supports of the lines' words."""
        for names, fragments in self.lines.items():
            supports = [Support(CONSTANT) if n[0] == "\t" else Support(WORDING, field_of(n)) for n in names]
            if names[0][0] != "\t" or names[0] in self._standing(list(self._places)):
                words = {word for fragment in fragments for word in words_of(fragment.tokens)}
                yield from (encode_support(word, support) for word in words for support in supports)


def _usual_lines(counts: Mapping[str, int]) -> dict[tuple[str, ...], list[Fragment]]:
    """By the labels that they say, the lines whose words are all those labels' own; the commonest first."""
    found: dict[tuple[str, ...], Counter[Fragment]] = defaultdict(Counter)
    for key, count in sorted(counts.items()):
        line = decode_fragment(key)
        found[tuple(sorted(labels_in(line.tokens))) or (fixed_name(line.tokens),)][line] = count
    usual = {}
    for names, lines in found.items():
        times = Counter[str]()
        for line, count in lines.items():
            times.update(dict.fromkeys(words_of(line.tokens), count))
        own = {
            word for word, count in times.items() if count >= OWN_WORD * lines.total() or not word.isalnum()
        }
        own.update(word.lower() for name in names for word in name_words(field_of(name)))
        kept = [
            line for line, n in lines.most_common() if n >= LEAST and own.issuperset(words_of(line.tokens))
        ]
        if kept:
            usual[names] = kept
    return usual
