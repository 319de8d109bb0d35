"""What a table with no texts can teach: what each column holds, and which are worth saying."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from dnlg.data_to_text.alignment.concluding import MANY_VALUES, as_list, is_national, usual_form, usual_order
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.counting import ACTS, GIVEN, SAID
from dnlg.data_to_text.mr.conditions import PRESENT, Condition
from dnlg.data_to_text.mr.fields import FIGURES, Field, flat_facts, value_key
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.mr.terms import YEARS, form_of
from dnlg.data_to_text.search.planner.order import PLANS, events_in_order
from dnlg.data_to_text.search.planner.topics import topic_events
from dnlg.data_to_text.support.lexicon import NO_LEXICON, Lexicon
from dnlg.data_to_text.support.sorts import NAMES, is_proper_name
from dnlg.data_to_text.support.subject import Reference, Tense
from dnlg.languages import Language
from dnlg.languages.neutral import NO, YES
from dnlg.languages.relations import (
    DATE,
    DEATH,
    GLOSSED_COUNT,
    HEADCOUNT,
    LABELLED,
    NAME,
    NATION,
    NUMBER,
    PERSON,
    PERSONAL,
    PHRASE,
    QUANTITY,
    REFERENCE,
    THING,
    TRADE,
    WARE,
)
from dnlg.records import Record

MOSTLY = 0.8  # the share of a column's cells that shows what it holds
PROSE_WORDS, SENTENCE_WORDS = 12, 6  # in a typical cell of running text, without a last stop and with one
SHAPES, TEXTS = 300, 20  # the columns' order is taken from so many sets of them, as if each had so many texts
ONE_ROLE_IN = 100  # a head noun that more than one cell in so many has is a role, whatever it looks like

_ADDRESS = re.compile(r"(?i)(?:[a-z]+://|www\.|data:|/)\S+.*|.+\.(?:avif|gif|jpe?g|png|svg|tiff?|webp|pdf)")
_KEY = re.compile(r"(?i)(?=.*\d)(?:[0-9a-f-]{16,}|\w{20,}|\d{12,})")
_DATED = re.compile(rf"(?:{YEARS})\b.*")
_SENTENCE = re.compile(r"(?s).*[.!?]")

Cells = Counter[str]


@dataclass(frozen=True)
class Untaught:
    ontology: Ontology
    lexicon: Lexicon
    counts: dict[str, dict[str, int]]
    unsaid: list[str]  # ids, links and images
    prose: list[str]  # the columns that look like texts


def from_names(records: Sequence[Record], blank: Ontology) -> Untaught:
    """Triples and tables of several records are worded from their names with no ontology."""
    language, rows = blank.language, [r for r in records if not any(f.subject or f.kind for f in r.facts)]
    columns, listed = _columns(rows, language)
    unsaid = [name for name, cells in columns.items() if _is_reference(name, cells, language)]
    subject = _subject({name: cells for name, cells in columns.items() if name not in unsaid}, language)
    reference = _reference(columns, subject, language)
    is_person = reference.animacy == PERSON
    fields = {
        name: _field(name, columns[name], name in listed, is_person, language) for name in sorted(columns)
    }
    fields |= {subject: Field(subject, form=NAME, prominence=1.0)} if subject else {}
    told = {when.field for when in reference.pronouns.values() if when}  # the pronoun says it
    said = [name for name in columns if name not in unsaid and name not in told]
    shapes = Counter(frozenset(fact.field for fact in record.facts) - {subject} for record in rows)
    usual = ([name for name in said if name in shape] for shape, _ in shapes.most_common(SHAPES))
    counts = _order(usual, fields) | {
        ACTS: dict(Counter(record.act for record in rows)),
        GIVEN: {name: cells.total() for name, cells in columns.items()},
        SAID: {name: columns[name].total() for name in said},
    }
    ended = (
        Condition(name, (PRESENT,)) for name in columns if is_person and language.tells(_words(name)) == DEATH
    )
    national = tuple(name for name in columns if fields[name].national)
    lexicon = replace(NO_LEXICON, reference=reference, tense=Tense(tuple(ended)), attributive=national)
    heads = Counter(
        language.head_of(c) for name in said if fields[name].classing for c in columns[name].elements()
    )
    ontology = replace(
        blank,
        fields=fields,
        subject=subject,
        head=next((name for name in said if fields[name].lowered and not is_person), ""),
        roles=tuple(
            sorted(
                h for h, n in heads.items() if language.looks_like_role(h) or ONE_ROLE_IN * n > heads.total()
            )
        ),
        nationalities=tuple(sorted({cell.lower().split()[0] for name in national for cell in columns[name]})),
    )
    prose = [name for name in said if 2 * columns[name].total() > len(rows) and _is_prose(columns[name])]
    return Untaught(ontology, lexicon, {table: keys for table, keys in counts.items() if keys}, unsaid, prose)


def _columns(rows: Sequence[Record], language: Language) -> tuple[dict[str, Cells], set[str]]:
    """Each field's cells, in the order of the rows' fields; and the fields that hold lists."""
    columns: dict[str, Cells] = defaultdict(Counter)
    pairs, listed = Counter[tuple[str, str]](), set()
    for record in rows:
        facts = flat_facts(record, language)
        listed |= {name for (name, _), n in Counter((f.field, f.group) for f in facts).items() if n > 1}
        pairs.update(pairwise(["", *dict.fromkeys(fact.field for fact in facts)]))
        for fact in (fact for fact in facts if fact.value):
            columns[fact.field][fact.value] += 1
    return {name: columns[name] for name in usual_order(pairs) if name in columns}, listed


def _field(name: str, cells: Cells, is_listed: bool, is_person: bool, language: Language) -> Field:
    words, forms, keys = _words(name), Counter[str](), Counter[str]()
    for cell, count in cells.items():
        if (key := value_key(cell, language)) not in language.no_value:
            keys[key] += count
            forms[form_of(cell, language)] += count
    if keys and (
        keys.keys() <= {YES, NO} or (keys.keys() <= {"0", "1"} and words[0] in language.auxiliaries)
    ):
        return Field(name, worded=("0", "1") if min(keys) in "01" else (NO, YES), binary=True, form=NAME)
    if (form := usual_form(forms)) == NUMBER and language.tells(words) == HEADCOUNT and not is_person:
        return Field(name, whole=True, form=GLOSSED_COUNT)  # it may have them, or only have room for them
    if form not in (NAME, PHRASE):
        return Field(
            name,
            numeric=form == QUANTITY or (form != DATE and _mostly(keys, FIGURES)),
            notations=(language.date_notation,) if form == DATE and language.date_notation else (),
            whole=all(key.isdigit() for key in keys),
            form=form,
        )
    is_free = len(keys) > MANY_VALUES or 2 * len(keys) > keys.total()
    if 2 * _count(keys, _DATED) > keys.total() or (is_free and language.is_verbal(words)):
        return Field(name, form=LABELLED)
    is_common = (
        2 * sum(count for cell, count in cells.items() if cell.islower() and cell[0].isalpha())
        > cells.total()
    )
    lists = as_list(keys, language) if language.enumerates(words) or (is_common and is_free) else ()
    lists = lists or ((f"list ;{language.joints[0]}",) if is_listed else ())
    classes = language.classifies(words)
    # A phrase takes no verb that might want an article before it, and is never one item of several.
    is_phrase = is_common and (not lists if language.enumerates(words) else language.tells(words) == DEATH)
    return Field(
        name,
        notations=lists,
        form=PHRASE if is_phrase and language.tells(words) != TRADE else NAME,
        lowered=classes,
        national=language.tells(words) == NATION and is_national(keys, language),
        classing=is_person and (classes or language.tells(words) == TRADE),
        sort=LABELLED if is_free and not classes else "",
    )


def _count(cells: Cells, pattern: re.Pattern[str]) -> int:
    return sum(count for cell, count in cells.items() if pattern.fullmatch(cell))


def _mostly(cells: Cells, pattern: re.Pattern[str]) -> bool:
    return _count(cells, pattern) >= MOSTLY * cells.total() > 0


def _is_reference(name: str, cells: Cells, language: Language) -> bool:
    """An id, a link or an image."""
    is_answer = all(value_key(cell, language) in (YES, NO) for cell in cells)
    return (
        (language.tells(_words(name)) == REFERENCE and not is_answer)
        or _mostly(cells, _ADDRESS)
        or _mostly(cells, _KEY)
    )


def _is_prose(cells: Cells) -> bool:
    words = median(len(cell.split()) for cell in cells.elements())
    return words >= PROSE_WORDS or (words >= SENTENCE_WORDS and _mostly(cells, _SENTENCE))


def _subject(columns: Mapping[str, Cells], language: Language) -> str:
    """`name` or `title`; or a column such as `product_name`, if it comes first and its cells differ."""
    if named := [name for name in columns if name.lower() in language.titles]:
        return max(named, key=lambda name: len(columns[name]))
    first, cells = next(iter(columns.items()), ("", Cells()))
    return first if _words(first)[-1] in language.titles and 2 * len(cells) > cells.total() else ""


def _reference(columns: Mapping[str, Cells], subject: str, language: Language) -> Reference:
    """A product may have a gender too, so it takes another column to show that rows are people."""
    if any(language.tells(_words(name)) in PERSONAL for name in columns):
        stated: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for name, cell in ((name, cell) for name, cells in columns.items() for cell in cells):
            stated[language.stated_pronoun(_words(name), cell)].add((name, value_key(cell, language)))
        pronouns: dict[str, Condition | None] = {
            pronoun: Condition(min(found)[0], tuple(sorted({key for _, key in found})))
            for pronoun, found in sorted(stated.items())
            if pronoun
        }
        return Reference(pronouns | {language.plural_pronoun: None}, PERSON)
    names = columns.get(subject, Cells())
    may_be_people = sum(n for cell, n in names.items() if is_proper_name(cell)) >= NAMES * names.total() > 0
    is_thing = not may_be_people or any(language.tells(_words(name)) == WARE for name in columns)
    return (
        Reference({language.thing_pronoun: None}, THING)
        if is_thing and language.thing_pronoun
        else Reference({}, "")
    )


def _order(shapes: Iterable[Sequence[str]], fields: Mapping[str, Field]) -> dict[str, dict[str, int]]:
    """The counts of texts that say the fields in this order, but first what the subject is."""
    counts: dict[str, dict[str, int]] = defaultdict(Counter)
    for names in shapes:
        sentences = _sentences(sorted(names, key=lambda name: not fields[name].lowered), fields)
        for table, key in topic_events(sentences):
            counts[table][key] += TEXTS
        numbered = ((number, name) for number, same in enumerate(sentences) for name in same)
        for key in events_in_order([(n, (0, name, node)) for node, (n, name) in enumerate(numbered, 1)], 0):
            counts[PLANS][key] += TEXTS
    return {table: dict(keys) for table, keys in counts.items()}


def _sentences(names: Sequence[str], fields: Mapping[str, Field]) -> list[list[str]]:
    """Neighbours share a sentence if their names start alike. So do all answers, and all counts."""
    sentences: dict[str, list[str]] = {}
    topic = ""
    for before, name in pairwise(["", *names]):
        field = fields[name]
        if field.binary or (field.whole and field.form == NUMBER):
            topic = f"\t{field.binary}"
        elif topic[:1] == "\t" or _words(name)[0] != _words(before)[0] or field.form == PHRASE:
            topic = name
        sentences.setdefault(topic, []).append(name)
    return list(sentences.values())


def _words(name: str) -> list[str]:
    return name_words(name) or [name]
