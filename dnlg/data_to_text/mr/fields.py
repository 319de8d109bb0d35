"""How the corpus says each field, and the labels that a record's facts get from that."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from itertools import chain

from dnlg.data_to_text import notations
from dnlg.data_to_text.layout.blocks import unescaped
from dnlg.data_to_text.mr.conditions import size_of
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import respelled
from dnlg.data_to_text.mr.terms import Term, form_of
from dnlg.data_to_text.mr.triples import Node, nodes_in
from dnlg.data_to_text.notations import dates
from dnlg.data_to_text.notations import lists as list_notation
from dnlg.formats.records.columns import fold
from dnlg.languages import Language
from dnlg.languages.neutral import ANY, NO, YES
from dnlg.languages.relations import (
    CODE,
    COUNTRY,
    DATE,
    LABELLED,
    LINKED,
    NAME,
    NOTHING,
    NUMBER,
    QUANTITY,
    TRUTH,
    YEAR,
)
from dnlg.records import BETWEEN_ACTS, Fact, Record

_SYNTAX = str.maketrans({char: f"%{ord(char):02X}" for char in "%@#=~[⟦⟧⟪⟫"})
MOST_SHARE = 1.5  # a greater number is no fraction, unless the corpus had such
_LONGEST_ITEM = 4  # words; more between two commas may be a clause
FIGURES = re.compile(r"[-+−]?[\d.,]*\d(?:[-–][\d.,]*\d)?")
_POINT_ZERO = re.compile(r"^(-?\d+)\.0$")
SYNONYMS = ((YES, "y", "t", "1", "1.0"), (NO, "n", "f", "0", "0.0"))
_BLANK = Label("", "", "", "")
_TRUTHS = frozenset(chain(*SYNONYMS))


@dataclass(frozen=True)
class Field:
    """Values that are not listed here are open: copied, in wording that they share."""

    name: str
    worded: tuple[str, ...] = ()  # never spoken literally, so worded per value
    framed: tuple[tuple[str, str], ...] = ()  # copied, but in wording of their own; each with its spelling
    open: bool = True  # false if nearly all copied values are framed, so that a new one must borrow a frame
    longest: int = 1  # the most values that it had in one record
    unit: tuple[str, str] = ("", "")  # what nearly always stands before and after its numbers
    numeric: bool = False  # its values are bare numbers, nearly all
    touches_unit: bool = False  # its numbers are often written as in `350g`, so that is no slip of the hand
    only: str = ""  # its one value, where it has no other: what the whole corpus is about
    words: int = 1  # in a typical value
    stand_in: str = ""  # what the parser sees in a value's place
    prominence: float = 0.0  # high for a field whose values are many, mentioned often, and not numbers
    contexts: tuple[tuple[str, float], ...] = ()  # how often each neighbouring word goes with a value
    notations: tuple[str, ...] = ()  # how texts write its values, commonest first; empty if as they are given
    # The words that follow numbers of some plural category: each category, its form, and the usual one.
    plurals: tuple[tuple[str, str, str], ...] = ()
    # If each item has a line: the markup between two, and whether they get capitals.
    bullet: tuple[str, ...] = ()
    extent: tuple[float, ...] = ()  # the least and the greatest of the numbers that texts quoted
    whole: bool = False  # its values are whole numbers, so `3.0` is how some program saved 3
    form: str = ""  # that most of its values have; empty for a field that the corpus lacks
    entity: bool = False  # it is a property in triples
    lowered: bool = False  # texts write its values in lower case, though its cells have capitals
    cased: tuple[str, ...] = ()  # the keys that keep their capitals even so
    heads: tuple[str, ...] = ()  # where nearly every item of its lists has one of a few words: `university`
    counted: bool = False  # its values are nouns that take the number before them: `3 boxes`
    surnamed: bool = False  # a text that names it again uses the surname alone
    binary: bool = False  # it has just two values, both worded, so a 1 is a yes and no count
    sort: str = ""  # of phrase that most of its cells are, if each needs a look
    familiar: tuple[str, ...] = ()  # common values that only look like another sort
    classing: bool = False  # the subject is its value: `was a painter`
    # If its items stand side by side before a noun: the known ones, in order.
    juxtaposed: tuple[str, ...] = ()
    national: bool = False  # its values are made from countries' names, as `Danish` is

    @property
    def notation(self) -> str:
        return self.notations[0] if self.notations else notations.AS_GIVEN

    @property
    def list_style(self) -> str:
        """Empty unless texts run its items together, as in `red, green and blue`."""
        return next((name.removeprefix("list ") for name in self.notations if name.startswith("list ")), "")


def value_key(value: str, language: Language) -> str:
    key = " ".join(unicodedata.normalize("NFC", value).lower().split())
    return language.codes.get(key, key)


def flat_facts(record: Record, language: Language) -> list[Fact]:
    """The record as fields and values: a type joins its field's name, and a graph gives its nodes."""
    if is_graph(record):
        return [Fact(node.field, node.term.text) for node in nodes_in(record, language)]
    groups: dict[int, int] = {}
    if BETWEEN_ACTS in record.act:  # an act may have no facts, so its number must stay
        return list(record.facts)
    return [
        Fact(
            f.name,
            _spoken(f.value) if f.kind else unescaped(f.value),
            groups.setdefault(f.group, len(groups)),
        )
        for f in record.facts
    ]


def is_graph(record: Record) -> bool:
    return any(fact.subject for fact in record.facts)


def _spoken(symbol: str) -> str:
    return symbol.strip('"').replace("_", " ").strip() or symbol


def label_record(
    record: Record, fields: Mapping[str, Field], subject: str, language: Language
) -> tuple[Label, ...]:
    """`fields` holds each under its name, and under its other spellings."""
    lists: dict[tuple[int, str], list[str]] = defaultdict(list)
    for fact in flat_facts(record, language):
        known = look_up(fact.field, fields)
        value = _POINT_ZERO.sub(r"\1", fact.value) if known.whole else fact.value
        lists[fact.group, known.name].append(value)
    labels: list[Label] = []
    for (group, name), values in lists.items():
        labels += _labels(look_up(name, fields), group, values, name == subject, language)
    return tuple(labels)


def label_graph(
    nodes: Sequence[Node], fields: Mapping[str, Field], usual: Mapping[str, str], language: Language
) -> tuple[Label, ...]:
    """`usual` has, by form, the notation for a property whose own is not known."""
    counts = Counter[str]()
    labels = []
    for node in nodes:
        field = look_up(node.field, fields)
        counts[field.name] += 1
        name = label_name(field.name, 0, counts[field.name])
        labels.append(label_term(name, node.term, field, bool(node.owners), usual, language))
    owners = (tuple((labels[at].name, look_up(p, fields).name) for at, p in node.owners) for node in nodes)
    return tuple(label.but(entity=True, owners=own) for label, own in zip(labels, owners, strict=True))


def label_term(
    name: str, term: Term, field: Field, is_object: bool, usual: Mapping[str, str], language: Language
) -> Label:
    text, form, key = term.text, term.form, value_key(term.text, language)
    if is_object and (form == TRUTH or (key in (YES, NO) and key in field.worded)):
        return Label(f"{name}={key}", field.name, key, text, form=TRUTH)
    if is_object and text.lower() in language.no_value:
        form = NOTHING
    label = _BLANK.but(name=name, field=field.name, key=" ".join(text.lower().split()), value=text, form=form)
    if form == DATE and not text[:4].isdigit():  # it is in words already
        return label
    if form == DATE and not is_whole_date(field.notation):
        return replace(label, value=notations.write(text, usual.get(DATE, ""), language))
    return _written(label, field, language)


def look_up(name: str, fields: Mapping[str, Field]) -> Field:
    return fields.get(name) or fields.get(fold(name)) or fields.get(respelled(name)) or Field(name)


def label_name(field: str, group: int, position: int) -> str:
    item, repeat = f"@{group + 1}" if group > 0 else "", f"#{position}" if position > 1 else ""
    return f"{field.translate(_SYNTAX)}{item}{repeat}"


def _labels(
    field: Field, group: int, values: list[str], is_subject: bool, language: Language
) -> Iterator[Label]:
    values = [value for value in values if value.lower() not in language.no_value] or values
    if field.lowered and not is_subject:
        values = [_lowered(value, field, language) for value in values]
    if field.sort:  # a cell of free text may end in a stop, which would end the sentence
        values = [re.sub(r"(?<=[a-z]{4})\.$|(?<=\w)[;,]$", "", value) for value in values]
    shortened = _shortened(values, field, language)
    for position, value in enumerate(shortened, 1):
        label = _label(label_name(field.name, group, position), value, group, field, is_subject, language)
        if len(shortened) < len(values):
            label = replace(label, items=tuple(values) if field.list_style or len(shortened) == 1 else ())
        elif not label.worded and label.value == value:
            label = _written(label, field, language)
        yield replace(label, value=label.value.replace("\\,", ",")) if "\\," in label.value else label


def _written(label: Label, field: Field, language: Language) -> Label:
    if (
        not field.notations
        or label.form == NOTHING
        or (label.form == QUANTITY and field.notation.endswith("%"))
    ):
        return label
    items = list_notation.items(label.value, field.list_style) if field.list_style else ()
    if field.list_style[:1] == "," and _is_qualified(items, field, language):
        return label
    if field.sort == LABELLED and len(items) > 1 and not all(_is_plain_item(i, language) for i in items):
        return label
    written = notations.write(label.value, field.notation, language)
    written = written.lower() if field.lowered and label.form == DATE else written
    if label.form == DATE and field.notation.startswith("date ") and not is_whole_date(field.notation):
        label = replace(label, form=YEAR)  # `in March 2024`, and not `on`
    return replace(label, value=written, items=tuple(items) if len(items) > 1 else ())


def _is_plain_item(item: str, language: Language) -> bool:
    """With no corpus to go by, only short names and nouns are sure to be a list's items."""
    words = item.split()
    is_led = words[0].islower() and words[0] in language.determiners | language.prepositions
    return len(words) <= _LONGEST_ITEM and not is_led and not re.search(r"[,()\[\]]|^\d+$", item)


def is_whole_date(notation: str) -> bool:
    return notation.startswith("date ") and not dates.says_less(notation)


def _is_qualified(items: Sequence[str], field: Field, language: Language) -> bool:
    """Whether some comma only adds to an item, as in `Oslo University, Norway`."""
    if len(items) < 2:
        return False
    is_headless = field.heads and not any(head in items[-1].lower() for head in field.heads)
    is_placed = language.is_country(items[-1]) and not language.is_country(items[-2])
    return bool(is_headless) or is_placed or any(map(language.continues, items[1:]))


def _lowered(value: str, field: Field, language: Language) -> str:
    """`Science Fiction` loses its capitals. `TV` does not, nor does a word that the corpus leaves so."""

    def lower(word: re.Match[str]) -> str:
        is_common = (
            word[0].istitle() and word[0].lower() not in field.cased and not language.is_proper(word[0])
        )
        return word[0].lower() if is_common else word[0]

    return re.sub(r"\w\w+", lower, value)


def copying(field: Field, language: Language) -> tuple[str, set[str]] | None:
    """Which values are copied as given, under the field's own name; None if that takes a look at each.

    They are those that match the pattern, unless their keys are in the set.
    """
    is_rewritten = field.notation or field.list_style or field.lowered
    if is_rewritten or not field.open or field.national or field.sort or field.form == DATE:
        return None
    pattern = r"[^0]$|[^.]0$" if field.whole else ""
    if field.numeric or field.form in (NUMBER, YEAR):
        if re.search(r"[\d.]", "".join(field.unit)):
            return None
        pattern = r"^[0-9]+(?:\.[0-9]*[1-9])?$"
    marks = (mark + end for mark in language.no_value for end in ("", ".", ","))
    return pattern, {
        *field.worded,
        *dict(field.framed),
        *language.codes,
        *(language.countries if field.form in (NAME, "") else ()),
        *marks,
        *chain(*SYNONYMS),
    }


def _shortened(values: list[str], field: Field, language: Language) -> list[str]:
    """A list longer than any in the corpus has its first items share a slot."""
    if len(values) <= field.longest or any(value_key(value, language) in field.worded for value in values):
        return values
    if field.list_style:
        return [list_notation.join(values, field.list_style)]
    if field.longest == 1:
        return [f"{', '.join(values[:-1])}{language.last_item}{values[-1]}"]
    return [", ".join(values[: 1 - field.longest]), *values[1 - field.longest :]]


def _label(name: str, value: str, group: int, field: Field, is_subject: bool, language: Language) -> Label:
    key = _as_learned(value_key(value, language), field)
    form = _form(value, key, field, is_subject, language)
    label = partial(Label, field=field.name, key=key, value=value, group=group, form=form)
    if key in field.worded or (key in language.codes and not _is_a_name(value, key, field, is_subject)):
        code = TRUTH if key in _TRUTHS and (key in language.codes or field.binary) else form
        return label(f"{name}={key.translate(_SYNTAX)}", form=CODE if key in ("", ANY) else code)
    spellings = dict(field.framed)
    if key in spellings:
        return label(f"{name}~{key.translate(_SYNTAX)}", value=spellings[key])
    is_off = (field.numeric and form not in (NUMBER, YEAR)) or (form == DATE) != (field.form == DATE)
    # Wording that has only met gains may not suit a loss: `rose by`.
    is_off |= field.numeric and key.startswith(("-", "−")) and min(field.extent, default=-1) >= 0
    if form in (NOTHING, COUNTRY) or (field.form and is_off):
        return label(f"{name}~")
    if field.open:
        return label(name)
    lender = max(spellings, key=lambda known: (_likeness(key, known), known))
    return label(f"{name}~{lender.translate(_SYNTAX)}", borrowed=True)


def _form(value: str, key: str, field: Field, is_subject: bool, language: Language) -> str:
    """In a column of words every value is words, so that rows need not be looked at one by one."""
    if re.split(r"[,;] | \(|[.,]$", key)[0] in language.no_value and not (is_subject and value.isalpha()):
        return NOTHING
    if field.sort and key == "na":  # elsewhere it may be a code, such as Namibia's
        return NOTHING
    if field.numeric or field.form in (NUMBER, YEAR):
        if field.notation.endswith("%") and size_of(key) > max(MOST_SHARE, 2 * max(field.extent, default=0)):
            return QUANTITY  # it is a percentage already, or something else
        if _takes_unit(key, *field.unit):
            return YEAR if field.form == YEAR else NUMBER
        form = form_of(value, language)
        return QUANTITY if form == NAME and re.match(r"\W?\d", value) else form
    if field.national and language.is_country(key):
        return COUNTRY
    if field.form == DATE:
        return _form_of_time(value, language)
    return field.form or form_of(value, language)


def _form_of_time(value: str, language: Language) -> str:
    """A remark in brackets changes nothing, and `March 1950` goes where a year does."""
    time = re.sub(r" \([^()]*\)$", "", value)
    if dates.read(f"1 {time}", language):
        return YEAR
    if language.sort_of(time, ()) == LINKED:
        return LINKED
    return form if (form := form_of(time, language)) in (DATE, YEAR) else form_of(value, language)


def _takes_unit(key: str, symbol: str, unit: str) -> bool:
    """Whether a value is a number, with no unit but the field's own: `2 lb` cannot go before `kg`."""
    return bool(FIGURES.fullmatch(key.removeprefix(symbol).removesuffix(unit.strip().lower()).strip()))


def _as_learned(key: str, field: Field) -> str:
    """A yes-or-no field takes any spelling of either, in the one that its corpus had."""
    if key in field.worded or not field.binary:
        return key
    learned = [next((known for known in field.worded if known in spellings), "") for spellings in SYNONYMS]
    if not all(learned):
        return key
    return next((known for known, spellings in zip(learned, SYNONYMS, strict=True) if key in spellings), key)


def _is_a_name(value: str, key: str, field: Field, is_subject: bool) -> bool:
    """Among names `Yes` is one more, and so is a subject's `None`, unless the corpus has it as a code."""
    return field.prominence > 0 and (key in (YES, NO) or (is_subject and value != value.lower()))


def _likeness(one: str, other: str) -> float:
    """How alike two values are written: `£40-50` is like `£20-25`, and `old town` like any two words."""
    forms = [re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", value)) for value in (one, other)]
    return 2 * SequenceMatcher(None, forms[0], forms[1]).ratio() + SequenceMatcher(None, one, other).ratio()
