"""Alignment: replaces the values that a text quotes by their meaning labels."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

from dnlg.data_to_text import notations
from dnlg.data_to_text.alignment.loose import find_loosely, find_parts, find_short_name, parts_of
from dnlg.data_to_text.alignment.mentions import (
    AGREEING,
    Mention,
    clear,
    find_counted,
    find_form,
    find_pairs,
    find_spelled,
    find_value,
    in_own_case,
    lowered,
    neighbours,
)
from dnlg.data_to_text.alignment.observing import blocks_of, by_block, delexicalise, has_layout
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import split_sentences
from dnlg.data_to_text.grammar.parsed import Labels
from dnlg.data_to_text.layout.blocks import Laid
from dnlg.data_to_text.layout.counting import laid
from dnlg.data_to_text.layout.reading import clean
from dnlg.data_to_text.mr.fields import Field, is_graph, is_whole_date
from dnlg.data_to_text.mr.labels import Label, Shape, group_of, without_group
from dnlg.data_to_text.sources import example_key
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, labels_in
from dnlg.languages import Language
from dnlg.languages.relations import DATE, NAME, NOTHING, PHRASE, QUANTITY, YEAR
from dnlg.records import BETWEEN_ACTS, Record

_WITHHELD = (("", 0.0),)  # in place of a field's neighbours
UNSEEN = 1e-3  # the share of a neighbour that a field never had, so that one alone rules nothing out


@dataclass(frozen=True)
class Aligned:
    act: str
    labels: Labels  # every fact of the record, said or not
    sentences: tuple[Tokens, ...]
    example: str = ""  # the pair's `example_key`
    # Each mention of what inflects or is an entity: its label, and how it is written.
    spellings: tuple[tuple[str, str], ...] = ()
    blocks: tuple[Laid, ...] = ()  # none for a text that is one plain paragraph
    homes: tuple[int, ...] = ()  # for each sentence, its block


class NeedsShares(Exception):
    """A text has a value twice, or two fields have one, so it takes their usual neighbours to place it."""


def without_shares(ontology: Ontology) -> Ontology:
    """Without the figures that any new row would change. It aligns most texts as the whole ontology does."""

    def steady(field: Field) -> Field:
        return replace(field, contexts=_WITHHELD, prominence=float(field.prominence > 0))

    return replace(ontology, fields={name: steady(field) for name, field in ontology.fields.items()})


def align(record: Record, text: str, ontology: Ontology) -> Aligned:
    learned = ontology.as_learned(record)
    # A development set may have fields that the corpus lacks.
    labels = ontology.marked([u for u in ontology.label(learned) if u.field in ontology.fields or u.entity])
    example, language = example_key(record, text), ontology.language
    if is_graph(record):  # round a name, quotation marks are one writer's habit
        text = re.sub('["“”‘]', " ", text).replace("’", "'")
    _, blocks = blocks_of(text, learned, language)
    text = "\n".join(block.text for block in blocks)
    placed = _place([label for label in labels if not label.superseded], text, ontology)
    sentences, homes, found = list[Tokens](), list[int](), list[Laid]()
    for block, own in by_block(blocks, placed):
        tokens = delexicalise(block.text, own, language)
        _make_plural(tokens, labels, ontology)
        _make_general(tokens, language)
        homes += [len(found)] * len(new := split_sentences(tokens, ontology.style, language))
        sentences += new
        found.append(laid(block, own, tokens))
    mentions = sorted(placed.items()) if is_graph(record) or language.inflects else []
    written = ((name, text[start:end]) for (start, end), name in mentions)
    layout = (tuple(found), tuple(homes)) if has_layout(blocks) else ((), ())
    return Aligned(record.act, labels, tuple(sentences), example, tuple(written), *layout)


def by_act(text: Aligned) -> list[Aligned]:
    """A text of several acts as a text for each, if its sentences can be shared out among them in order."""
    acts = text.act.split(BETWEEN_ACTS)
    found = [{group_of(label) for label in labels_in(sentence)} for sentence in text.sentences]
    if len(acts) == 1 or any(len(groups) > 1 for groups in found):
        return [text]
    quoted, owners = set().union(*found), [-1]
    for groups in found:  # a sentence with no value is the next act's, unless that has one elsewhere
        is_next = owners[-1] + 1 not in {*quoted, len(acts)}
        owners.append(min(groups, default=owners[-1] + 1 if is_next else max(owners[-1], 0)))
    if owners != sorted(owners) or len(set(owners[1:])) < len(acts):
        return [text]
    parts = []
    for number, act in enumerate(acts):
        shape, _ = Shape(act, text.labels).group(number)
        own = (s for s, owner in zip(text.sentences, owners[1:], strict=True) if owner == number)
        sentences = tuple(tuple(without_group(t) if is_slot(t) else t for t in sentence) for sentence in own)
        written = tuple((without_group(u), form) for u, form in text.spellings if group_of(u) == number)
        parts.append(Aligned(act, shape.labels, sentences, text.example, written))
    return parts


def _make_plural(tokens: list[str], labels: Sequence[Label], ontology: Ontology) -> None:
    """`1 port` is learned as `ports`, which filling undoes."""
    keys = {label.name: label for label in labels if ontology.field(label.field).plurals}
    for place, token in enumerate(tokens):
        if label := keys.get(label_of(token)):
            category, pairs = ontology.language.category(label.key), ontology.field(label.field).plurals
            plurals = {f" {single}": f" {plural}" for kind, single, plural in pairs if kind == category}
            following = tokens[place + 1 : place + 1 + AGREEING]
            tokens[place + 1 : place + 1 + AGREEING] = [plurals.get(t.lower(), t) for t in following]


def _make_general(tokens: list[str], language: Language) -> None:
    """The words beside a value take the form that filling starts from: `a` for `an`, `'s` for `'`."""
    has_quotes = any(token in (" '", " ‘") for token in tokens)
    for place, token in enumerate(tokens):
        if language.genitive and token in ("'", "’") and is_slot(tokens[place - 1]) and not has_quotes:
            tokens[place] = language.genitive
        elif (word := token.strip().lower()) != (base := language.base_form(word)) and place:
            tokens[place] = token.lower().replace(word, base)


def _place(labels: Sequence[Label], written: str, ontology: Ontology) -> dict[Mention, str]:
    """Longer values go first, so that one is never found inside another."""
    sharing: dict[str, list[Label]] = defaultdict(list)
    for label in sorted(labels, key=lambda label: -len(label.value if label.form == YEAR else label.key)):
        if not label.worded and label.form != NOTHING:
            sharing[clean(label.key)].append(label)
    placed: dict[Mention, str] = {}
    text = lowered(written)
    pairs = find_pairs([label.key for label in labels if not label.worded], text)
    for value, rivals in sharing.items():
        # Only a known value may take an ending: `highly` is a word, but any new value plus `ly` is not.
        known = all(label.framed and not label.borrowed for label in rivals)
        units = any(label.entity or ontology.field(label.field).touches_unit for label in rivals)
        spans = find_value(value, text, [*placed], ontology.language.endings if known else (), units)
        spans = _longest(
            [*spans, *(s for label in rivals for s in _rewritten(label, text, [*placed], ontology))]
        )
        spans = sorted([*spans, *clear(pairs.get(value, ()), [*placed, *spans])])
        placed |= _share_out(rivals, in_own_case(spans, rivals[0].value, written), text, ontology)
    for rivals in sharing.values():
        if len(rivals) == 1 and rivals[0].form in (NAME, PHRASE, QUANTITY):
            others = [key for key in sharing if sharing[key] is not rivals]
            placed |= dict.fromkeys(_loose(rivals[0], others, written, placed, ontology), rivals[0].name)
    return placed


def _loose(
    label: Label, others: Sequence[str], written: str, placed: Mapping[Mention, str], ontology: Ontology
) -> list[Mention]:
    """What has a name may be named again. Any other value is said once."""
    is_named = _is_entity(label) or label.field == ontology.subject
    if label.name in placed.values() and not is_named:
        return []
    text, language, taken = lowered(written), ontology.language, [*placed]
    spans = find_loosely(label.value, text, taken, language)
    if is_named:
        spans += find_short_name(label.value, written, [*taken, *spans], label.entity)
    if not spans and label.name not in placed.values() and label.field != ontology.subject:
        parts = [part for item in label.items or [label.value] for part in parts_of(item, language)]
        spans = find_parts(parts, text, taken, language) if len(parts) > 1 else []
        if not label.entity:  # a part that another cell has too may be said of that one
            spans = [s for s in spans if not any(find_value(text[slice(*s)], key, []) for key in others)]
    return spans if is_named else spans[:1]


def _rewritten(label: Label, text: str, taken: list[Mention], ontology: Ontology) -> Iterator[Mention]:
    """The mentions of a value in the notations of its field, and of a date in any."""
    field, language = ontology.field(label.field), ontology.language
    yield from find_counted(label.key, text, taken, language) if field.counted else ()
    yield from find_spelled(ontology.inflections.spellings.get(label.key, ()), text, taken)
    names = list(filter(None, field.notations))
    if label.form == DATE:  # `in 1950` teaches nothing of how to say a whole date
        forms = notations.forms(label.key, language).items()
        names = [
            field.notation,
            *(n[0] for _, n in forms if is_whole_date(n[0])),
        ]
    for form in {lowered(notations.write(label.key, name, language)) for name in names}:
        yield from find_form(form, text, taken) if form in text else ()


def _longest(spans: list[Mention]) -> list[Mention]:
    return sorted(
        {(a, b) for a, b in spans if not any(c <= a and b <= d and d - c > b - a for c, d in spans)}
    )


def _share_out(
    rivals: list[Label], spans: list[Mention], text: str, ontology: Ontology
) -> dict[Mention, str]:
    """Give each mention of one value to the field whose usual neighbours it has."""
    if len(rivals) == 1 and (len(spans) == 1 or rivals[0].field == ontology.subject or _is_entity(rivals[0])):
        return dict.fromkeys(_apart(spans), rivals[0].name)
    fields = sorted({label.field for label in rivals})
    won: dict[str, list[Mention]] = {field: [] for field in fields}
    for _, span, field in sorted(
        (-_fit(f, text, span, ontology), span, f) for f in fields for span in _apart(spans)
    ):
        free = all(span not in others for others in won.values())
        if free and len(won[field]) < sum(label.field == field for label in rivals):
            won[field].append(span)
    return {
        span: label.name
        for field in fields
        for span, label in zip(sorted(won[field]), (r for r in rivals if r.field == field), strict=False)
    }


def _apart(spans: list[Mention]) -> list[Mention]:
    return [span for index, span in enumerate(spans) if not index or spans[index - 1][1] <= span[0]]


def _fit(field: str, text: str, span: Mention, ontology: Ontology) -> float:
    if ontology.field(field).contexts == _WITHHELD:
        raise NeedsShares
    contexts = dict(ontology.field(field).contexts)
    around = neighbours(text, span)
    around = around[:3] if around[2] == "+1 ." else around  # the next sentence tells nothing
    return sum(log(contexts.get(word, 0.0) + UNSEEN) for word in around)


def _is_entity(label: Label) -> bool:
    return label.entity and label.form == NAME
