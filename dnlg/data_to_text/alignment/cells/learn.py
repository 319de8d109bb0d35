"""Fits the aligner, and finds the corpus's style, its spellings and the keys of its records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from dnlg.data_to_text.alignment.cells.aligner import Aligner, CellStyle, entry
from dnlg.data_to_text.alignment.cells.alignment_model import learn_alignment_model
from dnlg.data_to_text.alignment.cells.quotes import Quote, find_quotes
from dnlg.data_to_text.alignment.cells.spellings import learn_spellings
from dnlg.data_to_text.alignment.concluding import ANY_NAME, stand_in
from dnlg.data_to_text.alignment.mentions import lowered
from dnlg.data_to_text.alignment.observing import delexicalise
from dnlg.data_to_text.alignment.style import Observation, learn_style, observe_style
from dnlg.data_to_text.layout.reading import plain_text
from dnlg.data_to_text.mr.cells import NAME, Cell, cells_of, is_name, key_of
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.tokens import STOPS
from dnlg.languages import language
from dnlg.languages.numerals import CLOCK, DIGITS
from dnlg.records import Record

OWN_SHARE = 0.7  # words are a name if at least this share of the texts that hold them have its value
SELDOM_QUOTED = 0.3  # a key tells records apart, and texts quote under this share of its values
REPEATING = 0.01  # the share of a type's tables that must hold several of it, for it to need a key
KEY_IN, KEY_RECURS = 0.75, 8  # a key is in this share of its type's records, and each value in so many
FEW_NAMES = 5  # a field with fewer values can show the parser its commonest, though that be a name

Tables = Sequence[Sequence[Cell]]
Quotes = Sequence[Sequence[Quote]]


def learn_aligner(records: Sequence[Record], texts: Sequence[str], settings: Settings) -> Aligner:
    """The pairs must come in the order of their content's hash."""
    tables, texts = [cells_of(record) for record in records], [plain_text(text) for text in texts]
    lower = [lowered(text) for text in texts]
    distinct = dict(zip(lower, tables, strict=True))  # a text that recurs is no more evidence
    spellings = learn_spellings([*distinct.values()], [*distinct], language(settings.lang).endings)

    def quoted(known: Mapping[str, str]) -> Quotes:
        return [
            find_quotes(t, cells, spellings, known, settings.lang)
            for t, cells in zip(lower, tables, strict=True)
        ]

    values = sorted({key_of(cell.value) for cells in tables for cell in cells if is_name(cell)})
    spelled = {key_of(words): key for key, words in spellings.items()}
    every = spelled | {key: key for key in values}
    known = _known(quoted(every), tables, lower, every) | spelled
    quotes = quoted(known)
    ties = learn_alignment_model(quotes, tables)

    style: Counter[Observation] = Counter()
    written: dict[str, Counter[str]] = defaultdict(Counter)
    names: dict[str, Counter[str]] = defaultdict(Counter)
    spelled_out: dict[str, Counter[bool]] = defaultdict(Counter)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for text, cells, found in zip(texts, tables, quotes, strict=True):
        if tokens := delexicalise(text, {(q.start, q.end): NAME for q in found}, language(settings.lang)):
            style.update(observe_style(tokens))
        for number, place in ties.tie(found, cells).items():
            quote, cell = found[number], cells[place]
            if quote.form != DIGITS and not quote.error(cell):
                words = _inside_sentence(text, quote, cell)
                written[entry(cell, quote.form)][words] += 1
                written[entry(cell, quote.form, anywhere=True)][words] += 1
                spelled_out[cell.topic][key_of(words) != key_of(cell.value)] += quote.key in spellings
                (names[cell.topic] if quote.form == NAME else forms[quote.form])[words] += 1
    cell_style = CellStyle(
        settings,
        learn_style(style),
        _keys(tables, quotes),
        {name: _usual(counts) for name, counts in sorted(written.items())},
        tuple(sorted(topic for topic, counts in spelled_out.items() if counts[False] > counts[True])),
        {form: _layout(form, counts) for form, counts in sorted(forms.items())},
        {topic: _stand_in(counts) for topic, counts in sorted(names.items())},
    )
    return Aligner(cell_style, spellings, known, ties)


def _known(quotes: Quotes, tables: Tables, texts: Sequence[str], every: Mapping[str, str]) -> dict[str, str]:
    """The names that are not also ordinary words."""
    seen: Counter[str] = Counter()
    own: Counter[str] = Counter()
    for found, cells, text in zip(quotes, tables, texts, strict=True):
        keys = {key_of(cell.value) for cell in cells}
        for quote in found:
            if quote.form == NAME:
                seen[key_of(text[quote.start : quote.end])] += 1
                own[key_of(text[quote.start : quote.end])] += quote.key in keys
    return {key: every[key] for key in sorted(seen) if key in every and own[key] >= OWN_SHARE * seen[key]}


def _inside_sentence(text: str, quote: Quote, cell: Cell) -> str:
    """The quote without a capital that it has only for coming first."""
    words = text[quote.start : quote.end]
    first = text[: quote.start].rstrip()[-1:] in ("", *STOPS)
    as_given = key_of(words) == key_of(cell.value) and cell.value[0].isupper()
    later = words.split()[1:]
    if first and not as_given and words[1:2].islower() and all(word.islower() for word in later):
        return words[0].lower() + words[1:]
    return words


def _usual(counts: Mapping[str, int]) -> str:
    return max(sorted(counts), key=counts.__getitem__)


def _layout(form: str, counts: Counter[str]) -> str:
    """The commonest numeral of those that show most: one with minutes, or of two words."""
    telling = r"\d.?\d\d" if form == CLOCK else r"[ -]"
    for pattern in (telling, r"\d", ""):
        if found := {words: count for words, count in counts.items() if re.search(pattern, words)}:
            break
    return _usual(found)


def _stand_in(counts: Counter[str]) -> str:
    word = stand_in(usual := _usual(counts))
    return word if word.isalpha() and (usual.islower() or len(counts) < FEW_NAMES) else ANY_NAME


def _keys(tables: Tables, quotes: Quotes) -> dict[str, tuple[str, ...]]:
    """A key is a field of few values, seldom quoted, that most records have, and in which they differ."""
    values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    quoted: Counter[tuple[str, str]] = Counter()
    differs: Counter[tuple[str, str]] = Counter()
    records: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    for cells, found in zip(tables, quotes, strict=True):
        counts = Counter(kind for _, kind in {(cell.group, cell.kind) for cell in cells})
        records.update(counts)
        repeats.update(kind for kind, count in counts.items() if count > 1)
        keys = {quote.key for quote in found if quote.form == NAME}
        here: dict[tuple[str, str], set[str]] = defaultdict(set)
        for cell in _whole(cells):
            values[cell.kind, cell.field][cell.value] += 1
            quoted[cell.kind, cell.field] += key_of(cell.value) in keys or cell.number is not None
            here[cell.kind, cell.field].add(cell.value)
        differs.update(field for field, seen in here.items() if len(seen) > 1)
    chosen: dict[str, tuple[str, ...]] = {}
    for (kind, field), counts in sorted(values.items()):
        if (
            repeats[kind] >= max(2, REPEATING * records[kind])
            and differs[kind, field]
            and counts.total() >= max(KEY_IN * records[kind], KEY_RECURS * len(counts))
            and quoted[kind, field] < SELDOM_QUOTED * counts.total()
        ):
            chosen[kind] = (*chosen.get(kind, ()), field)
    return chosen


def _whole(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.value and not cell.part]
