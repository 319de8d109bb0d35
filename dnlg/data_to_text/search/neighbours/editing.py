"""Takes subtrees out of a sentence, and puts others in."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from dnlg.data_to_text.search.neighbours.patterns import Pattern, Phrase
from dnlg.data_to_text.search.neighbours.usage import EDGE, Usage, blank
from dnlg.data_to_text.tokens import Tokens, is_slot

SEAMLESS, FAINT, PLAIN, BROKEN = range(4)


@dataclass(frozen=True)
class Line:
    """A sentence of a candidate."""

    tokens: Tokens
    joints: tuple[int, ...]  # where one subtree ends or starts, so that another could go in
    # Each token's pattern and place in it. The same words are one sentence, wherever they came from.
    origins: tuple[tuple[int, int], ...] = field(compare=False)

    def __post_init__(self) -> None:
        vars(self)["_hash"] = hash((self.tokens, self.joints))  # lines are looked up all the time

    def __hash__(self) -> int:
        return vars(self)["_hash"]


@dataclass(frozen=True)
class Insert:
    """A phrase that may go into other sentences."""

    tokens: Tokens
    count: int
    after: frozenset[str]  # what it has followed, as a dependent of an earlier word
    before: frozenset[str]  # what it has come before, as a dependent of a later one
    origin: tuple[int, int]  # the commonest pattern that has it, and where it starts there


def trimmed(
    pattern: Pattern, unusable: Collection[int], asides: Collection[int], usage: Usage
) -> list[int] | None:
    """The positions left once each unusable word has gone with its phrase, and each aside that can.

    None if an unusable word is in no phrase that the sentence can do without.
    """
    tokens = pattern.tokens
    kept = list(range(len(tokens)))

    def seam(phrase: Phrase) -> int:
        """How plainly it would show that the phrase has gone."""
        left, right = [at for at in kept if at < phrase.start], [at for at in kept if at >= phrase.end]
        if left and left[-1] in unusable:
            return SEAMLESS  # that word's own phrase goes next, and the joint is judged then
        if left and not phrase.leads:
            last = tokens[left[-1]]
            if usage.needs(last, tokens[phrase.start]) and not usage.needs(last, tokens[right[0]]):
                return BROKEN
        if usage.flows(tuple(tokens[at] for at in left), tuple(tokens[at] for at in right)):
            return SEAMLESS
        if phrase.leads and is_slot(tokens[phrase.end - 1]) and not tokens[phrase.end - 1].endswith("]name⟧"):
            return BROKEN
        if usage.touches(tokens[left[-1]] if left else EDGE, tokens[right[0]]):
            return FAINT if phrase.optional or (not phrase.leads and right[0] < len(tokens) - 1) else BROKEN
        return PLAIN if phrase.optional else BROKEN

    for index in sorted({*unusable, *asides}, key=lambda index: (index not in unusable, -index)):
        if index not in kept:
            continue
        around = [phrase for phrase in pattern.phrases if phrase.holds(index)]
        if index in unusable:
            chosen = min(around, key=seam, default=None)
            if not chosen or seam(chosen) == BROKEN:
                return None
        else:
            meant = [at for at in kept if is_slot(tokens[at]) or (at in pattern.nouns and at not in asides)]
            chosen = next((p for p in around if not any(map(p.holds, meant)) and seam(p) == SEAMLESS), None)
        if chosen:
            kept = [at for at in kept if not chosen.holds(at)]
    return kept if len(kept) > 1 else None


def line_of(number: int, pattern: Pattern, kept: list[int]) -> Line:
    first, *rest = (pattern.tokens[at] for at in kept)
    edges = {edge for phrase in pattern.phrases for edge in (phrase.start, phrase.end)}
    edges.add(len(pattern.tokens) - 1)
    joints = {sum(at < edge for at in kept) for edge in edges}
    return Line((f" {first.lstrip(' ')}", *rest), tuple(sorted(joints)), tuple((number, at) for at in kept))


def with_phrase(line: Line, phrase: Insert, usage: Usage) -> Iterator[Line]:
    """The sentence with the phrase at each joint that is like one where it has stood."""
    tokens, words = line.tokens, phrase.tokens
    for at in line.joints:
        left, right = tokens[at - 1] if at else EDGE, tokens[at]
        follows = blank(left) in phrase.after and usage.touches(words[-1], right)
        leads = blank(right) in phrase.before and usage.touches(left, words[0])
        if (follows or leads) and stands_apart(right):
            yield put(phrase, line, at)


def put(phrase: Insert, line: Line, at: int) -> Line:
    joints = {at, *(joint + len(phrase.tokens) if joint >= at else joint for joint in line.joints)}
    number, start = phrase.origin
    origins = tuple((number, place) for place in range(start, start + len(phrase.tokens)))
    return Line(
        line.tokens[:at] + phrase.tokens + line.tokens[at:],
        tuple(sorted(joints)),
        line.origins[:at] + origins + line.origins[at:],
    )


def splices(one: Line, other: Line, usage: Usage) -> Iterator[Line]:
    """One sentence's start and another's end, cut where a subtree of each opens with the same word."""
    cuts = {other.tokens[at]: at for at in other.joints if 0 < at < len(other.tokens) - 1}
    for at in one.joints:
        if at and (cut := cuts.get(one.tokens[at])) and usage.flows(one.tokens[:at], other.tokens[cut:]):
            joints = (*(j for j in one.joints if j < at), *(j - cut + at for j in other.joints if j >= cut))
            yield Line(one.tokens[:at] + other.tokens[cut:], joints, one.origins[:at] + other.origins[cut:])


def stands_apart(token: str) -> bool:
    """False for an ending or a clitic."""
    return token[0] in " ,.;:!?"
