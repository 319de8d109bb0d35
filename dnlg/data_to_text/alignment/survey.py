"""A first pass over the corpus: which values are copied and which are worded, and in what style."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import log

from dnlg.data_to_text.alignment.agreement import ONE, genders, plurals
from dnlg.data_to_text.alignment.loose import find_parts, find_short_name, parts_of
from dnlg.data_to_text.alignment.mentions import (
    Mention,
    clear,
    find_pairs,
    find_value,
    in_own_case,
    lowered,
    neighbours,
)
from dnlg.data_to_text.alignment.style import Habit, Style, habits
from dnlg.data_to_text.deriving.respellings import surname
from dnlg.data_to_text.deriving.rules import NO_RULES, Rules
from dnlg.data_to_text.kinds import as_row, row_type
from dnlg.data_to_text.layout.blocks import Block, between
from dnlg.data_to_text.layout.reading import clean, read_blocks, with_lists_joined
from dnlg.data_to_text.mr.conditions import Statement, size_of
from dnlg.data_to_text.mr.fields import (
    FIGURES,
    Field,
    flat_facts,
    is_graph,
    is_whole_date,
    label_graph,
    label_name,
    label_record,
    look_up,
    value_key,
)
from dnlg.data_to_text.mr.labels import TOPIC, Label
from dnlg.data_to_text.mr.names import is_derived, name_words, respelled
from dnlg.data_to_text.mr.terms import form_of
from dnlg.data_to_text.notations import dates
from dnlg.data_to_text.notations.learn import find_written, usual_notations
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.tokens import Tokens, slot, tokenise
from dnlg.formats.columns import fold
from dnlg.languages import Language, language
from dnlg.languages.neutral import YES
from dnlg.languages.relations import DATE, NAME, NUMBER, PHRASE, TRUTH, YEAR
from dnlg.records import Fact, Record

WORDED_BELOW = 0.3  # a value is worded if fewer of its texts than this hold any word of it
SURPRISE = 5.0  # and chance, given how often its field is quoted, explains that less than once in e to this
FRAME_EXAMPLES = 300  # a value needs this many mentions to learn wording of its own,
FRAME_DISTANCE = 0.3  # and neighbours this far, in total variation, from those of the field's other values
ONLY_FROM = 20  # mentions that show a field to have a single value
RECURRING = 5  # texts for each value, on average, from which a field of many values can be worded
LOWERED = 0.3  # the share of capitals that texts must drop, for a field to be written in lower case
HEAD_IN, HEADED = 0.03, 0.75  # the shares of a field's values that one head word, and all of them, must be in
JUXTAPOSED = 0.6  # the share of texts that must run a list's items together, as modifiers of one noun
SURNAMED_FROM = 5  # later mentions
MANY_VALUES = 15  # a field with more holds names, which share their wording


_DEBT = re.compile(r"(?<![\w%])[-−]([$£€¥₹])(?=\d)")
_SYMBOL = re.compile(r"[$£€¥₹#]")
_UNIT = re.compile(r" ?(?:[%$£€¥₹]|°?[^\W\d_]+(?:/[^\W\d_]+)?)")


@dataclass(frozen=True)
class Survey:
    settings: Settings
    style: Style
    fields: dict[str, Field]
    subject: str = ""  # the field that rows' texts are about, such as a name; they may have none
    row_types: tuple[str, ...] = ()  # the types of record that are learned as rows
    rules: Rules = NO_RULES
    statements: tuple[Statement, ...] = ()
    head: str = ""  # the field whose value is the subject's noun, so that its number is the subject's
    verbs: tuple[str, ...] = ()  # those in the singular, which then need a plural
    roles: tuple[str, ...] = ()  # the nouns that tell what a person is
    nationalities: tuple[str, ...] = ()  # their first words

    @cached_property
    def language(self) -> Language:
        return language(self.settings.lang)

    @cached_property
    def _lookup(self) -> dict[str, Field]:
        others = {spell(name): field for name, field in self.fields.items() for spell in (respelled, fold)}
        return others | self.fields

    @cached_property
    def _usual(self) -> dict[str, str]:
        """By form, the notation for a property that shows none."""
        found = Counter(field.notation for field in self.fields.values() if is_whole_date(field.notation))
        return {DATE: max(sorted(found), key=found.__getitem__, default=self.language.date_notation)}

    @cached_property
    def role_set(self) -> frozenset[str]:
        return frozenset(self.roles)

    def field(self, name: str) -> Field:
        return look_up(name, self._lookup)

    def as_learned(self, record: Record) -> Record:
        """With the facts that follow from its own."""
        return self.rules.apply(as_row(record) if row_type(record, self.row_types) else record, self.language)

    @cached_property
    def replaced(self) -> dict[str, tuple[str, ...]]:
        """By derived field, the fields in whose place it is said."""
        stated = {s.name: (s.condition.field,) if s.replaces else () for s in self.statements}
        return self.rules.replaced | stated

    def superseded(self, fields: Iterable[str]) -> set[str]:
        return (
            {source for field in fields for source in self.replaced.get(field, ())}
            if self.replaced
            else set()
        )

    def marked(self, labels: Sequence[Label]) -> tuple[Label, ...]:
        unsaid = self.superseded(label.field for label in labels)
        return tuple(replace(label, superseded=True) if label.field in unsaid else label for label in labels)

    @cached_property
    def columns(self) -> set[str]:
        """The fields as the training records had them."""
        made = {name for each in self.rules.unpackings for _, name in each.keys}
        made |= {each.kind for each in self.rules.trimmings}
        packed = {each.field for each in self.rules.unpackings}
        return {name for name in self.fields if not is_derived(name)} - made | packed

    def stated(self, keys: Mapping[str, str], in_graph: bool) -> tuple[Label, ...]:
        """A worded fact for each statement whose condition holds."""
        names = (statement.name for statement in self.statements if statement.condition.holds(keys))
        labels = (Label(f"{label_name(name, 0, 1)}={YES}", name, YES, YES, form=TRUTH) for name in names)
        return tuple(replace(u, entity=True, owners=((TOPIC, u.field),)) if in_graph else u for u in labels)

    def labels(self, record: Record) -> tuple[Label, ...]:
        return self.label(self.as_learned(record))

    def label(self, record: Record) -> tuple[Label, ...]:
        """For a record that `as_learned` gave, or a part of one."""
        if is_graph(record):
            return label_graph(record, self._lookup, self._usual, self.language)
        return label_record(record, self._lookup, self.subject, self.language)

    def doubtful(self, labels: Sequence[Label]) -> list[str]:
        """What the corpus takes for granted, if this record shows that it is of another domain."""
        if not any(field.only for field in self.fields.values()):
            return []
        known = [self.fields.get(label.field) for label in labels]
        if all(field and field.only in ("", label.key) for field, label in zip(known, labels, strict=True)):
            return []
        given = {label.key for label in labels}
        return [field.only for field in self.fields.values() if field.only and field.only not in given]

    def at_full_length(self, words: Tokens, labels: Sequence[Label]) -> Tokens:
        """Repeat each slot for as many words as its values have, so that n-grams span what they will."""
        sizes = {
            slot(label.name, ""): len(label.name.partition("~")[2].split()) or self.fields[label.field].words
            for label in labels
            if label.field in self.fields
        }
        return tuple(word for word in words for _ in range(sizes.get(word, 1)))


def likeliest_subject(fields: Iterable[Field], language: Language) -> str:
    """A first guess, from before there are parses."""
    named = (
        field for field in fields if not field.entity and (field.prominence or is_title(field, language))
    )
    return max(named, key=lambda f: (is_title(f, language), f.prominence, f.name), default=Field("")).name


def with_units_shared(fields: Iterable[Field], rules: Rules) -> dict[str, Field]:
    """By name. A field that a derived one usually stands for has its unit, unless that one is rescaled."""
    found = {field.name: field for field in fields}
    rescaled = {formula.name for formula in rules.formulas if formula.scale or formula.operation != "{0}"}
    for name, sources in rules.replaced.items():
        for source in sources if name in found and name not in rescaled else ():
            found[source] = replace(found[source], unit=found[name].unit)
    return found


def is_title(field: Field, language: Language) -> bool:
    return field.name.lower() in language.titles


def blocks_of(text: str, record: Record, language: Language) -> tuple[str, list[Block]]:
    """The text's markup, and its blocks as alignment takes them. A minus moves up to its number: `$-5`."""
    markup, blocks = read_blocks(_DEBT.sub(r"\1-", text))
    return markup, with_lists_joined(blocks, record.facts, language)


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


def observe(record: Record, text: str, blank: Survey) -> Iterator[tuple[str | None, Habit]]:
    """What to count for one pair, by field; what concerns the style has no field."""
    record, language = blank.as_learned(record), blank.language
    markup, blocks = blocks_of(text, record, language)
    yield None, ("layout", "", markup or str(has_layout(blocks)))
    for block in (block for block in blocks if block.items_of):
        shared = max(at for at, frame in enumerate(block.look.path) if frame.opening or not at)
        yield (
            block.items_of,
            ("bullet", str(block.look.capital), between(block.look.path, block.look.path, shared)),
        )
    text = "\n".join(block.text for block in blocks)
    lower = lowered(text)
    words = set(re.findall(r"\w+", lower))
    taken: dict[Mention, str] = {}
    facts = flat_facts(record, language)
    if is_graph(record):
        yield from ((fact.field, ("entity", "", "")) for fact in facts)
    else:
        joined = _with_lists_joined(facts, lower, record.selective, language)
        for fact in (fact for fact in joined if fact not in facts):
            yield fact.field, ("notation", "", f"list ;{language.joints[0]}")
        facts = joined
    for (name, _), length in Counter((fact.field, fact.group) for fact in facts).items():
        yield name, ("length", "", str(length))
    unsaid, pairs = (
        blank.superseded(fact.field for fact in facts),
        find_pairs([f.value for f in facts], lower),
    )
    for fact in sorted(facts, key=lambda fact: -len(fact.value)):
        key = value_key(fact.value, language)
        if fact.field in unsaid:
            yield fact.field, ("form", "", form_of(fact.value, language))
            continue
        yield fact.field, ("seen", key, "")
        if key in language.no_value - language.codes.keys():
            continue
        form = form_of(fact.value, language)
        yield from [(fact.field, ("form", "", form))] * (key not in language.codes)
        spans, used = find_written(clean(key), lower, [*taken], language)
        if spans:
            yield fact.field, ("notation", "", used)
        elif key not in language.codes:
            spans = in_own_case(find_value(clean(key), lower, [*taken], language.endings), fact.value, text)
            spans = spans or clear(pairs.get(key, ()), [*taken])
        if not spans and key not in language.codes and form in (NAME, PHRASE) and not is_graph(record):
            spans, used = _in_part(fact.value, lower, [*taken], language)
            yield from [(fact.field, ("notation", "", used))] * bool(used)
        if spans or (key not in language.codes and words.intersection(re.findall(r"\w+", key))):
            yield fact.field, ("quoted", key, "")
        if spans:
            taken[spans[0]] = fact.field
            yield from ((fact.field, habit) for habit in _capitals(fact.value, text, spans[0]))
            yield from (
                (fact.field, habit) for habit in _joints(fact.value, lower[slice(*spans[0])], language)
            )
            if (short := surname(fact.value)) != fact.value and not is_graph(record):
                again = find_short_name(fact.value, text, [*taken, *spans], False)
                later = [text[a:b] == short for a, b in (*spans[1:], *again) if a > spans[0][0]]
                yield from ((fact.field, ("again", "", str(is_short))) for is_short in later)
        if len(spans) == 1:
            written = text[slice(*spans[0])]
            yield (
                fact.field,
                ("spelling", key, fact.value if form == NAME and written.lower() != key else written),
            )
            if text[spans[0][1] - 1].isdigit():
                yield (
                    fact.field,
                    ("unit", "before", _match(_SYMBOL, text[max(0, spans[0][0] - 1) : spans[0][0]])),
                )
                yield fact.field, ("unit", "after", _match(_UNIT, text[spans[0][1] :]))
            yield from ((fact.field, ("context", key, word)) for word in neighbours(lower, spans[0]))
    for block, own in by_block(blocks, taken):
        if block.text and not block.look.is_line:
            yield from (
                (None, habit) for habit in habits(delexicalise(block.text, own, language), block.text)
            )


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


def _joints(value: str, written: str, language: Language) -> Iterator[Habit]:
    """What parts the items of a list in a text, and which of them comes last."""
    items = [item for item in parts_of(value.lower(), language) if item in written]
    if len(items) > 1:
        rest = reduce(
            lambda left, item: left.replace(item, ""), sorted(items, key=len, reverse=True), written
        )
        yield "joined", "", "otherwise" if rest.strip(" -") else "by spaces"
        for item in items if not rest.strip(" -") else ():
            yield "order", item, "last" if written.endswith(item) else "earlier"


def _capitals(value: str, text: str, span: Mention) -> Iterator[Habit]:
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


def _usual(answers: Counter[str]) -> str:
    return next((answer for answer, count in answers.items() if count >= 0.9 * answers.total()), "")


def delexicalise(text: str, labels: dict[Mention, str], language: Language) -> list[str]:
    """Tokenise a text, with a slot in place of each span."""
    tokens: list[str] = []
    position = 0
    for (start, end), label in sorted(labels.items()):
        tokens += tokenise(text[position:start], language)
        tokens.append(slot(label, " " if text[start - 1 : start] == " " else ""))
        position = end
    return tokens + tokenise(text[position:], language)


def learn_field(name: str, counts: Counter[Habit], settings: Settings) -> Field:
    tables: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (question, key, answer), count in sorted(counts.items()):
        tables[question][key][answer] = count
    spellings, contexts = tables["spelling"], tables["context"]
    copied = Counter({key: forms.total() for key, forms in spellings.items()})
    pooled: Counter[str] = Counter()
    for words in contexts.values():
        pooled.update(words)

    seen = {key: counted.total() for key, counted in tables["seen"].items()}
    quoted = {key: tables["quoted"][key].total() for key in seen}
    plain = seen.keys() - language(settings.lang).codes.keys()
    is_entity, form = bool(tables["entity"]), _usual_form(tables["form"][""])
    worded = [key for key in seen if key not in plain]
    if not is_entity and (
        len(seen) <= MANY_VALUES or (form == NAME and sum(seen.values()) >= RECURRING * len(seen))
    ):
        worded += _paraphrased({key: (seen[key], quoted[key]) for key in seen if key in plain}, copied)
    capitals = sum(tables["capital"].values(), Counter[str]())
    is_lowered = capitals["False"] >= max(3, LOWERED * capitals.total())
    is_class = language(settings.lang).classifies(name_words(name)) and 2 * copied.total() < sum(
        seen.values()
    )

    def is_framed(key: str) -> bool:
        if key == ONE:
            attested, offsets = copied[key] >= language(settings.lang).singular_from, ["+1", "+2", "+3"]
        else:
            attested, offsets = copied[key] >= FRAME_EXAMPLES and len(copied) <= MANY_VALUES, ["-1", "+1"]
        return attested and _distance(contexts[key], pooled - contexts[key], offsets) > FRAME_DISTANCE

    candidates = copied.keys() - worded if settings.method != "paper" and not is_entity else ()
    framed = sorted(filter(is_framed, candidates))
    units = tables["unit"]["after"]
    named = [quoted[key] for key in plain.difference(worded) if quoted[key] and key[0].isalpha()]
    shared = copied.total() - sum(copied[key] for key in framed)
    written = usual_notations(tables["notation"][""], language(settings.lang))
    if form in (NAME, PHRASE) and language(settings.lang).enumerates(name_words(name)) and not is_entity:
        written = written or _as_list(seen, language(settings.lang))
    is_list = any(notation.startswith("list ") for notation in written)
    sizes = [size for key in copied if (size := size_of(key)) == size]
    return Field(
        name,
        worded=tuple(sorted(worded)),
        framed=tuple((key, spellings[key].most_common(1)[0][0]) for key in framed),
        open=set(framed) <= {ONE} or shared >= FRAME_EXAMPLES / 3,
        longest=1 if is_list else max(map(int, tables["length"][""])),
        unit=(_usual(tables["unit"]["before"]), _usual(units)),
        numeric=sum(n for key, n in copied.items() if FIGURES.fullmatch(key)) >= 0.95 * copied.total() >= 4,
        touches_unit=sum(n for unit, n in units.items() if unit[:1].isalpha()) >= 0.15 * units.total() > 0,
        only=next(iter(copied))
        if len(copied) == 1 == len(seen) and not is_entity and copied.total() >= ONLY_FROM
        else "",
        words=round(sum(n * len(key.split()) for key, n in copied.items()) / max(copied.total(), 1)) or 1,
        stand_in=_field_stand_in(copied, spellings, language(settings.lang)),
        prominence=round(sum(named) * len(named) ** 0.5 * (not is_list), 2),
        contexts=tuple((word, count / copied.total()) for word, count in pooled.most_common(200)),
        notations=written,
        heads=_heads(seen) if is_list else (),
        surnamed=tables["again"][""]["True"] >= max(SURNAMED_FROM, 0.7 * tables["again"][""].total()),
        binary=len(worded) == 2 and plain <= {*worded},
        juxtaposed=_juxtaposed(tables["joined"][""], tables["order"]) if is_list else (),
        national=form == NAME and not is_entity and _is_national(seen, language(settings.lang)),
        whole=len(seen) > 1 and all(key.isdigit() for key in seen),
        plurals=() if ONE in framed else plurals(contexts, language(settings.lang)),
        genders=genders(contexts, language(settings.lang)),
        bullet=max(
            ((n, joint, case) for case, found in tables["bullet"].items() for joint, n in found.items())
        )[1:]
        if 2 * sum(found.total() for found in tables["bullet"].values())
        > sum(n for k, n in seen.items() if len(parts_of(k, language(settings.lang))) > 1)
        > 0
        else (),
        extent=(min(sizes), max(sizes)) if sizes else (),
        form=NAME if is_list else form,
        entity=is_entity,
        lowered=not is_entity and (is_lowered or is_class),
        cased=tuple(
            w
            for w, n in tables["capital"].items()
            if is_lowered and not is_class and n["False"] < LOWERED * n.total()
        ),
    )


def _as_list(keys: Collection[str], language: Language) -> tuple[str, ...]:
    """A column whose name allows several values holds lists, though its texts may only paste them in."""
    marks = Counter(mark for key in keys for mark in (";", "|", ", ") if mark in key)
    return tuple(f"list {mark[0]}{language.joints[0]}" for mark, n in marks.most_common(1))


def _juxtaposed(joined: Counter[str], places: Mapping[str, Counter[str]]) -> tuple[str, ...]:
    if joined["by spaces"] < max(5, JUXTAPOSED * joined.total()):
        return ()
    lateness = {item: (found["last"] + 1) / (found.total() + 2) for item, found in places.items()}
    return tuple(sorted((item for item in places if places[item].total() > 1), key=lateness.__getitem__))


def _heads(keys: Collection[str]) -> tuple[str, ...]:
    items = [set(re.findall(r"\w{5,}", key)) for key in keys if "," not in key]
    counts = Counter(word for words in items for word in words)
    heads = {word for word, count in counts.items() if count >= max(5, HEAD_IN * len(items))}
    return tuple(sorted(heads)) if sum(bool(heads & words) for words in items) >= HEADED * len(items) else ()


def _is_national(seen: Mapping[str, int], language: Language) -> bool:
    """Most values begin as a country's name does, and few are one."""
    starts = {name[:4] for name in language.countries}
    near = sum(count for key, count in seen.items() if key[:4] in starts and not language.is_country(key))
    return len(seen) > 3 and 2 * near > sum(seen.values())


def _usual_form(forms: Counter[str]) -> str:
    forms = Counter(forms)
    if forms[YEAR] < 9 * forms[NUMBER]:  # some numbers only look like years
        forms[NUMBER] += forms.pop(YEAR, 0)
    return max(sorted(forms), key=forms.__getitem__, default=NAME)


def _paraphrased(values: dict[str, tuple[int, int]], copied: Counter[str]) -> list[str]:
    """The values that texts put in other words. Each comes with how often it was given, and quoted."""
    given, quoted = (sum(counts[side] for counts in values.values()) for side in (0, 1))
    # A field that is seldom mentioned, but then copied whatever its value, is not worded.
    if quoted < WORDED_BELOW * given and not (len(copied) >= 4 and copied.total() >= 0.1 * given):
        return [key for key, (times, _) in values.items() if times > 1]
    found = []
    for key, (times, hits) in values.items():
        rate = (quoted - hits + 1) / (given - times + 2)  # that of the other values
        # Chernoff's bound on the chance of so few hits at that rate.
        share = max(hits / times, 1e-9)
        surprise = share * log(share / rate) + (1 - share) * log(max(1 - share, 1e-9) / (1 - rate))
        if times > 1 and share < min(rate, WORDED_BELOW) and times * surprise > SURPRISE:
            found.append(key)
    return found


def _distance(one: Counter[str], other: Counter[str], offsets: Sequence[str]) -> float:
    """The total variation between two values' neighbours, at the offset where it is greatest."""
    gaps = []
    for offset in offsets:
        words = sorted(word for word in {*one, *other} if word.startswith(offset))
        size, other_size = (sum(counts[word] for word in words) for counts in (one, other))
        compared = [word for word in words if word not in ("-1 a", "-1 an") and other_size]
        gaps.append(sum(abs(one[word] / size - other[word] / other_size) for word in compared) / 2)
    return max(gaps)


def _field_stand_in(copied: Counter[str], spellings: dict[str, Counter[str]], language: Language) -> str:
    if not copied:
        return "Acme"
    usual = spellings[copied.most_common(1)[0][0]].most_common(1)[0][0]
    common = copied.most_common(MANY_VALUES)
    if " " not in usual and usual.isalpha() and sum(n for _, n in common) > copied.total() / 2 > MANY_VALUES:
        copied = (
            Counter({key: n for key, n in common if key.isalpha()}) or copied
        )  # ordinary words, and not names
    if len(copied) > MANY_VALUES and usual[0].isalnum():
        return "Acme" if usual[0].isalpha() else "12"
    # Not the commonest: a few more rows could change that, and every sentence would be parsed again.
    # An inflected word, such as `printed`, is easily taken for the verb.
    common_keys = (key for key, count in copied.items() if 4 * count >= max(copied.values()))
    first = min(common_keys, key=lambda key: (language.is_inflected(key), language.looks_plural(key), key))
    return stand_in(spellings[first].most_common(1)[0][0])


def stand_in(value: str) -> str:
    """One ordinary word that a parser will treat as it would the value."""
    return "12" if re.search(r"\d", value) and not value.isdigit() else value.split()[-1]
