"""What one pair shows of how its values are written, as observations to be counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations

from dnlg.data_to_text.alignment.loose import find_parts, find_short_name, parts_of
from dnlg.data_to_text.alignment.mentions import (
    Mention,
    clear,
    find_counted,
    find_pairs,
    find_spelled,
    find_value,
    in_own_case,
    lowered,
    neighbours,
)
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import Observation, observe_style
from dnlg.data_to_text.deriving.respellings import surname
from dnlg.data_to_text.layout.blocks import Block, between
from dnlg.data_to_text.layout.reading import clean, read_blocks, with_lists_joined
from dnlg.data_to_text.mr.fields import (
    flat_facts,
    is_graph,
    value_key,
)
from dnlg.data_to_text.mr.terms import form_of
from dnlg.data_to_text.notations import dates
from dnlg.data_to_text.notations.learn import find_written
from dnlg.data_to_text.tokens import slot, tokenise
from dnlg.languages import Language
from dnlg.languages.relations import NAME, NUMBER, PHRASE
from dnlg.records import Fact, Record

_DEBT = re.compile(r"(?<![\w%])[-−]([$£€¥₹])(?=\d)")
_SYMBOL = re.compile(r"[$£€¥₹#]")
_UNIT = re.compile(r" ?(?:[%$£€¥₹]|°?[^\W\d_]+(?:/[^\W\d_]+)?)")


def blocks_of(text: str, record: Record, language: Language) -> tuple[str, list[Block]]:
    """The text's markup, and its blocks as alignment takes them. A minus moves up to its number: `$-5`."""
    markup, blocks = read_blocks(_DEBT.sub(r"\1-", uncontracted(text, record, language)))
    return markup, with_lists_joined(blocks, record.facts, language)


def uncontracted(text: str, record: Record, language: Language) -> str:
    """`au Havre` as `à Le Havre`."""
    for fact in record.facts if language.contracts_names else ():
        first, _, rest = fact.value.replace("_", " ").partition(" ")
        for (word, article), token in language.contractions.items():
            if rest and article == first.lower():
                text = f"{word} {first} {rest}".join(re.split(rf"(?i)\b{token} {re.escape(rest)}\b", text))
    return text


def has_layout(blocks: Sequence[Block]) -> bool:
    return len(blocks) > 1 or blocks[0] != Block(blocks[0].text)


def by_block(
    blocks: Sequence[Block], labels: Mapping[Mention, str]
) -> Iterator[tuple[Block, dict[Mention, str]]]:
    """`labels` are by their places in the blocks' texts, with a line break after each."""
    start = 0
    for block in blocks:
        end = start + len(block.text)
        yield (
            block,
            {(a - start, b - start): name for (a, b), name in labels.items() if start <= a and b <= end},
        )
        start = end + 1


def observe(record: Record, text: str, blank: Ontology) -> Iterator[tuple[str | None, Observation]]:
    """What to count for one pair, by field; what concerns the style has no field."""
    record, language = blank.as_learned(record), blank.language
    markup, blocks = blocks_of(text, record, language)
    yield None, ("layout", "", markup or str(has_layout(blocks)))
    for look, field in ((block.look, block.items_of) for block in blocks if block.items_of):
        yield field, ("bullet", str(look.capital), between(look.path, look.path, look.item_depth))
    text, facts = "\n".join(block.text for block in blocks), flat_facts(record, language)
    if is_graph(record):
        yield from ((fact.field, ("entity", "", "")) for fact in facts)
    else:
        joined = _with_lists_joined(facts, lowered(text), record.selective, language)
        for fact in (fact for fact in joined if fact not in facts):
            yield fact.field, ("notation", "", f"list ;{language.joints[0]}")
        facts = joined
    for (name, _), length in Counter((fact.field, fact.group) for fact in facts).items():
        yield name, ("length", "", str(length))
    unsaid = blank.superseded(fact.field for fact in facts)
    yield from ((f.field, ("form", "", form_of(f.value, language))) for f in facts if f.field in unsaid)
    reading = _Reading(text, [fact for fact in facts if fact.field not in unsaid], is_graph(record), blank)
    for fact in reading.in_order():
        yield from ((fact.field, observation) for observation in reading.observations(fact))
    for block, own in by_block(blocks, reading.taken):
        if block.text and not block.look.is_line:
            yield from (
                (None, observation)
                for observation in observe_style(delexicalise(block.text, own, language), block.text)
            )


class _Reading:
    """Finds a record's values in its text, one after another."""

    def __init__(self, text: str, facts: Sequence[Fact], is_graph: bool, blank: Ontology) -> None:
        self._text, self._lower, self._facts = text, lowered(text), facts
        self._is_graph, self._language, self._spellings = (
            is_graph,
            blank.language,
            blank.inflections.spellings,
        )
        self._words = set(re.findall(r"\w+", self._lower))
        self._pairs = find_pairs([fact.value for fact in facts], self._lower)
        self.taken: dict[Mention, str] = {}

    def in_order(self) -> list[Fact]:
        """The longest first, so that none is found inside another. A date is as long as the text has it."""

        def lengths(fact: Fact) -> tuple[int, int]:
            is_date = dates.suits(fact.value)
            spans = find_written(fact.value.lower(), self._lower, [], self._language)[0] if is_date else []
            return -len(fact.value), -max((end - start for start, end in spans), default=0)

        return sorted(self._facts, key=lengths)

    def observations(self, fact: Fact) -> Iterator[Observation]:
        language, text, lower, taken = self._language, self._text, self._lower, [*self.taken]
        key = value_key(fact.value, language)
        yield "seen", key, ""
        if key in language.no_value - language.codes.keys():
            return
        form, is_code = form_of(fact.value, language), key in language.codes
        if not is_code:
            yield "form", "", form
        spans, used = find_written(clean(key), lower, taken, language)
        if spans:
            yield "notation", "", used
        elif not is_code:
            counted = find_counted(fact.value, lower, taken, language)
            yield from [("counted", "", "")] if counted else []
            spans = counted or in_own_case(
                find_value(clean(key), lower, taken, language.endings), fact.value, text
            )
            spans = spans or clear(self._pairs.get(key, ()), taken)
            spans = spans or find_spelled(self._spellings.get(key, ()), lower, taken)[:1]
        if not (spans or is_code or self._is_graph) and form in (NAME, PHRASE):
            spans, used = _in_part(fact.value, lower, taken, language)
            yield from [("notation", "", used)] if used else []
        if spans or (not is_code and self._words.intersection(re.findall(r"\w+", key))):
            yield "quoted", key, ""
        # One number in the text, of two cells that hold it, may be either's.
        is_shared = form == NUMBER and any(
            f.value == fact.value and f.field != fact.field for f in self._facts
        )
        if spans:
            self.taken[spans[0]] = fact.field
            yield from self._manner(fact.value, spans)
        if len(spans) == 1 and not is_shared:
            yield from self._surroundings(fact.value, key, form, spans[0])

    def _manner(self, value: str, spans: Sequence[Mention]) -> Iterator[Observation]:
        yield from _capitals(value, self._text, spans[0])
        yield from _joints(value, self._lower[slice(*spans[0])], self._language)
        if (short := surname(value)) != value and not self._is_graph:
            again = find_short_name(value, self._text, [*self.taken, *spans], False)
            for start, end in (span for span in (*spans[1:], *again) if span > spans[0]):
                yield "again", "", str(self._text[start:end] == short)

    def _surroundings(self, value: str, key: str, form: str, span: Mention) -> Iterator[Observation]:
        text, (start, end) = self._text, span
        yield "spelling", key, value if form == NAME and text[start:end].lower() != key else text[start:end]
        if text[end - 1].isdigit():
            yield "unit", "before", _match(_SYMBOL, text[max(0, start - 1) : start])
            yield "unit", "after", _match(_UNIT, text[end:])
        yield from (("context", key, word) for word in neighbours(self._lower, span))


def _with_lists_joined(facts: list[Fact], text: str, is_row: bool, language: Language) -> list[Fact]:
    """Where the text runs a field's values together, they count as one cell that holds a list."""
    values: dict[tuple[str, int], list[Fact]] = defaultdict(list)
    for fact in facts:
        values[fact.field, fact.group].append(fact)
    for same in (same for same in values.values() if len(same) > 1):
        cell = "; ".join(fact.value for fact in same)
        is_quoted = is_row and find_parts([fact.value for fact in same], text, [], language)
        if is_quoted or find_written(clean(cell.lower()), text, [], language)[0]:
            joined = replace(same[0], value=cell)
            facts = [
                joined if fact is same[0] else fact for fact in facts if fact is same[0] or fact not in same
            ]
    return facts


def _in_part(value: str, text: str, taken: list[Mention], language: Language) -> tuple[list[Mention], str]:
    """Where a text has some parts of a value, and the notation that it shows if it puts `and` among them."""
    parts = parts_of(value, language)
    spans = find_parts(parts, text, taken, language) if len(parts) > 1 else []
    joint, marks = language.joints[0], [mark for mark in ";|,/" if mark in value]
    is_list = spans and marks and joint.strip(", ") and joint in text[slice(*spans[0])] and joint not in value
    return spans, f"list {marks[0]}{joint}" if is_list else ""


def _joints(value: str, written: str, language: Language) -> Iterator[Observation]:
    """What parts the items of a list in a text, and which comes before which."""
    items = [item for item in parts_of(value.lower(), language) if item in written]
    if len(items) > 1:
        rest = reduce(
            lambda left, item: left.replace(item, ""), sorted(items, key=len, reverse=True), written
        )
        if rest.strip(" -"):
            yield "joined", "", "otherwise"
        else:
            yield "joined", "", "by spaces"
            yield from (("order", *pair) for pair in combinations(sorted(items, key=written.find), 2))


def _capitals(value: str, text: str, span: Mention) -> Iterator[Observation]:
    """For each word that has a capital in the cell, whether it keeps it inside a sentence."""
    if dates.suits(value) and re.search(r"[^\W\d]", text[slice(*span)]):
        yield "capital", "", str(not text[slice(*span)].islower())
    if text.islower() or text[: span[0]].rstrip()[-1:] in ("", ".", "!", "?") or text[span[0] - 1] == "\n":
        return
    given = {word.lower() for word in re.findall(r"\w\w+", value) if word.istitle()}
    for word in re.findall(r"\w\w+", text[slice(*span)]):
        if word.lower() in given:
            yield "capital", word.lower(), str(not word.islower())


def _match(pattern: re.Pattern[str], text: str) -> str:
    return found.group() if (found := pattern.match(text)) else ""


def delexicalise(text: str, labels: dict[Mention, str], language: Language) -> list[str]:
    """Tokenise a text, with a slot in place of each span."""
    tokens: list[str] = []
    position = 0
    for (start, end), label in sorted(labels.items()):
        tokens += tokenise(text[position:start], language)
        tokens.append(slot(label, " " if text[start - 1 : start] == " " else ""))
        position = end
    return tokens + tokenise(text[position:], language)
