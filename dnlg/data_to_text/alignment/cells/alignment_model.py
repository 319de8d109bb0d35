"""Ties each quote to the cell that it says, by how well each field has agreed with quotes in that context.

Agreement is set against chance, which is the same quote beside another text's table. So a number that is a
little off is tied only where the numbers written there follow a field, and one that is equal by luck is not.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dnlg.data_to_text.alignment.cells.quotes import Quote
from dnlg.data_to_text.mr.cells import NAME, Cell, is_end
from dnlg.languages.numerals import CLOCK, DIGITS

ATTESTED = 8  # quotes that a context needs before it can rule a field in or out
ABOVE_CHANCE = 1.4  # numbers follow a field if they are this many times as close to it as by chance
NEAR_BEST = 0.55  # a number's field must agree this well, as a share of the context's best field
STRAY = 0.05  # a name is out of place where its field agrees less often than this
RELIABLE = 0.85  # where this share of quotes are exact, the others are mistakes and not roundings
ALWAYS = 0.97  # the same for a field that they do not otherwise follow
TIMELY = 0.2  # a field is no time if fewer quotes of the clock than this equal it
TIMES = 0.9  # the least share of a field's ranges that must fit a clock, for any to be hours
FARTHEST = 0.01  # the least closeness of a number that is tied
SAME_RECORD = 2.0  # how much likelier a cell is if the text has just quoted its record
EVIDENT = 0.8  # the least lead over chance, times the root of the quotes that show it
CLOSE = 0.2  # the least mean closeness of numbers that are taken for roundings
EXACT_BONUS = 0.2  # added to the closeness of an equal value, so that it beats a near one
NARROWEST = 3  # further votes for a quote's narrowest context
SLIGHT = 0.3  # a field with less of a context's quotes than this gets no share of it
UNSEEN = 1e-3  # and then counts for this, so that closeness still decides

NEVER, EXACT, NEAR = range(3)
_FORM_ALONE = 3  # its place among a quote's contexts; those after it are too distant for rules


@dataclass(frozen=True)
class AlignmentModel:
    shares: dict[str, dict[str, float]]  # by context and topic: how much of its quotes the topic explains
    rules: dict[str, dict[str, int]]  # by attested context and topic: NEVER, EXACT or NEAR

    def tie(self, quotes: Sequence[Quote], cells: Sequence[Cell]) -> dict[int, int]:
        """For the quotes that say a cell, by their positions: its position. The likeliest go first."""
        options = [
            (score, number, place)
            for number, quote in enumerate(quotes)
            for place, score in self._options(quote, cells)
        ]
        tied: dict[int, int] = {}
        while options:
            groups = {cells[place].group for place in tied.values()}
            _, number, place = max(
                options,
                key=lambda o: (
                    o[2] not in tied.values(),
                    o[0] * SAME_RECORD ** (cells[o[2]].group in groups),
                ),
            )
            # Only a name may be said again.
            if place not in tied.values() or (
                quotes[number].form == NAME and not quotes[number].error(cells[place])
            ):
                tied[number] = place
            options = [option for option in options if option[1] != number]
        return tied | self._hinges(quotes, cells, tied)

    def _hinges(
        self, quotes: Sequence[Quote], cells: Sequence[Cell], tied: Mapping[int, int]
    ) -> dict[int, int]:
        """In `2 to 4, rising to 5 to 9`, a record's middle value may end one range and start the next."""
        hinges = {}
        for number, (one, other) in enumerate(pairwise(quotes)):
            in_one_range = one.around[3] == "+2 _"
            if (
                number not in tied
                and number + 1 in tied
                and one.form == other.form == DIGITS
                and not in_one_range
            ):
                group, rules = cells[tied[number + 1]].group, self.rules.get(one.contexts[0], {})
                if any(cell.group == group and rules.get(cell.topic) == NEAR for cell in cells):
                    hinges[number] = tied[number + 1]
        return hinges

    def _options(self, quote: Quote, cells: Sequence[Cell]) -> list[tuple[int, float]]:
        contexts = quote.contexts
        rules: dict[str, int] = {}
        for context in reversed(contexts[: _FORM_ALONE + 1]):
            rules |= self.rules.get(context, {})
        options = []
        for place, cell in enumerate(cells):
            rule = rules.get(cell.topic, EXACT)
            if rule == NEVER or (error := quote.error(cell)) is None or (error and rule != NEAR):
                continue
            closeness = 0.5 if quote.form == NAME and error else quote.closeness(error)
            if closeness >= FARTHEST:
                shares = [self.shares.get(context, {}).get(cell.topic, 0.0) for context in contexts]
                options.append(
                    (
                        place,
                        (NARROWEST * shares[0] + sum(shares) + UNSEEN)
                        * (closeness + EXACT_BONUS * (not error)),
                    )
                )
        return options


@dataclass
class _Tally:
    present: int = 0
    exact: int = 0
    close: float = 0.0
    each: float = 0.0  # closeness spread over the topic's cells, which favours a topic with few
    by_chance: float = 0.0
    chances: int = 0


def learn_alignment_model(
    quotes: Sequence[Sequence[Quote]], tables: Sequence[Sequence[Cell]]
) -> AlignmentModel:
    """The texts must come in an order that has nothing to do with their content."""
    tallies: dict[str, dict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    totals: Counter[str] = Counter()
    last: dict[str, Sequence[Cell]] = {}  # by context, the table that it was last seen with
    for found, cells in zip(quotes, tables, strict=True):
        for quote in found:
            contexts = quote.contexts
            totals.update(contexts)
            for topic, errors in _errors(quote, cells).items():
                closeness = [quote.closeness(error) for error in errors]
                exact, close, each = 0 in errors, max(closeness), sum(closeness) / len(errors)
                for context in contexts:
                    tally = tallies[context][topic]
                    tally.present += 1
                    tally.exact += exact
                    tally.close += close
                    tally.each += each
            other = last.get(contexts[0]) or last.get(contexts[_FORM_ALONE], ())
            for topic, errors in _errors(quote, other).items():
                close = max(map(quote.closeness, errors))
                for context in contexts[: _FORM_ALONE + 1]:
                    tallies[context][topic].by_chance += close
                    tallies[context][topic].chances += 1
        last |= {context: cells for quote in found for context in quote.contexts}
    shares = {
        context: {
            t: round(x.each / (totals[context] + 2), 4) for t, x in sorted(topics.items()) if x.each > SLIGHT
        }
        for context, topics in sorted(tallies.items())
    }
    rules = {context: _rules(context, topics) for context, topics in sorted(tallies.items())}
    # Any small number could be an hour, so only a range, or a field that often is the time, gives one.
    timeless = {
        topic: NEVER
        for topic, tally in tallies[CLOCK].items()
        if tally.present >= ATTESTED and tally.exact < TIMELY * tally.present and not is_end(topic)
    }
    timeless |= dict.fromkeys(_other_ranges(tables), NEVER)
    rules |= {context: rules[context] | timeless for context in rules if context.partition(" ")[0] == CLOCK}
    return AlignmentModel(
        {c: found for c, found in shares.items() if found}, {c: r for c, r in rules.items() if r}
    )


def _other_ranges(tables: Sequence[Sequence[Cell]]) -> list[str]:
    """The ends of ranges that are not hours: in a field with `50-75`, `0-25` is not from midnight."""
    ends = Counter((cell.topic, cell.minutes is not None) for cells in tables for cell in cells if cell.part)
    topics = sorted({topic for topic, _ in ends})
    return [topic for topic in topics if ends[topic, True] < TIMES * (ends[topic, True] + ends[topic, False])]


def _errors(quote: Quote, cells: Sequence[Cell]) -> dict[str, list[float]]:
    errors: dict[str, list[float]] = {}
    for cell in cells:
        if (error := quote.error(cell)) is not None:
            errors.setdefault(cell.topic, []).append(error)
    return errors


def _rules(context: str, topics: Mapping[str, _Tally]) -> dict[str, int]:
    form = context.partition(" ")[0]
    sides = (" -1 " in context) + (" +1 " in context)
    attested = {t: x for t, x in sorted(topics.items()) if x.present >= ATTESTED and (x.chances or sides)}
    if (form == NAME and not sides) or " -2 " in context or " +2 " in context:
        return {}
    best = max((x.each / x.present for x in attested.values()), default=0.0)
    rules = {}
    for topic, tally in attested.items():
        exact, close = tally.exact / tally.present, tally.close / tally.present
        chance = tally.by_chance / max(tally.chances, 1)
        follows = close >= ABOVE_CHANCE * chance and (close - chance) * tally.present**0.5 >= EVIDENT
        leads = tally.each / tally.present >= NEAR_BEST * best
        if exact >= (RELIABLE if follows or form == NAME else ALWAYS):
            rules[topic] = EXACT
        elif is_end(topic) and form != CLOCK:
            rules[topic] = NEVER
        elif follows and leads and sides == 2 and close >= CLOSE:
            rules[topic] = NEAR
        elif form == NAME:
            rules[topic] = EXACT if exact >= STRAY else NEVER
        else:
            rules[topic] = EXACT if follows and exact >= STRAY and (leads or sides < 2) else NEVER
    return rules
