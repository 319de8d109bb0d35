"""A first pass over the corpus: which values are copied and which are worded, and in what style."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

from dnlg.data_to_text.alignment.agreement import ONE, genders, plurals
from dnlg.data_to_text.alignment.mentions import Mention, find_value, in_own_case, lowered, neighbours
from dnlg.data_to_text.alignment.style import Habit, Style, habits
from dnlg.data_to_text.fields import NUMBER, Field, flat_facts, label_record, value_key
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.notations.learn import find_written, usual_notations
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.tokens import Tokens, slot, tokenise
from dnlg.formats.columns import fold
from dnlg.languages import Language, language
from dnlg.records import Fact, Record

WORDED_BELOW = 0.3  # a value is worded if fewer of its texts than this hold any word of it
SURPRISE = 5.0  # and chance, given how often its field is quoted, explains that less than once in e to this
FRAME_EXAMPLES = 300  # a value needs this many mentions to learn wording of its own,
FRAME_DISTANCE = 0.3  # and neighbours this far, in total variation, from those of the field's other values
ONLY_FROM = 20  # mentions that show a field to have a single value
MANY_VALUES = 15  # a field with more holds names, which share their wording


_SYMBOL = re.compile(r"[$£€¥₹#]")
_UNIT = re.compile(r" ?(?:[%$£€¥₹]|°?[^\W\d_]+(?:/[^\W\d_]+)?)")


@dataclass(frozen=True)
class Survey:
    settings: Settings
    style: Style
    fields: dict[str, Field]

    @cached_property
    def language(self) -> Language:
        return language(self.settings.lang)

    @cached_property
    def subject(self) -> str:
        """The field that texts are about, such as a name."""
        return max(
            self.fields.values(), key=lambda field: (field.prominence, field.name), default=Field("")
        ).name

    @cached_property
    def _lookup(self) -> dict[str, Field]:
        return {fold(name): field for name, field in self.fields.items()} | self.fields

    def labels(self, record: Record) -> tuple[Label, ...]:
        return label_record(record, self._lookup, self.language)

    def doubtful(self, labels: Sequence[Label]) -> list[str]:
        """What the corpus takes for granted, if this record shows that it is of another domain."""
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


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def observe(record: Record, text: str, language: Language) -> Iterator[tuple[str | None, Habit]]:
    """What to count for one pair, by field; what concerns the style has no field."""
    text = clean(text)
    lower = lowered(text)
    words = set(re.findall(r"\w+", lower))
    taken: dict[Mention, str] = {}
    facts = _with_lists_joined(flat_facts(record), lower, language)
    for (name, _), length in Counter((fact.field, fact.group) for fact in facts).items():
        yield name, ("length", "", str(length))
    for fact in sorted(facts, key=lambda fact: -len(fact.value)):
        key = value_key(fact.value, language)
        yield fact.field, ("seen", key, "")
        spans, used = find_written(clean(key), lower, [*taken], language)
        if spans:
            yield fact.field, ("notation", "", used)
        elif key not in language.codes:
            spans = in_own_case(find_value(clean(key), lower, [*taken], language.endings), fact.value, text)
        if spans or (key not in language.codes and words.intersection(re.findall(r"\w+", key))):
            yield fact.field, ("quoted", key, "")
        if spans:
            taken[spans[0]] = fact.field
            yield fact.field, ("case", "", str(fact.value[0].isalpha() and fact.value.split()[0].islower()))
        if len(spans) == 1:
            yield fact.field, ("spelling", key, text[slice(*spans[0])])
            if text[spans[0][1] - 1].isdigit():
                yield (
                    fact.field,
                    ("unit", "before", _match(_SYMBOL, text[max(0, spans[0][0] - 1) : spans[0][0]])),
                )
                yield fact.field, ("unit", "after", _match(_UNIT, text[spans[0][1] :]))
            yield from ((fact.field, ("context", key, word)) for word in neighbours(lower, spans[0]))
    yield from ((None, habit) for habit in habits(delexicalise(text, taken, language)))


def _with_lists_joined(facts: list[Fact], text: str, language: Language) -> list[Fact]:
    """Where the text runs a field's values together, they count as one cell that holds a list."""
    values: dict[tuple[str, int], list[Fact]] = defaultdict(list)
    for fact in facts:
        values[fact.field, fact.group].append(fact)
    for same in (same for same in values.values() if len(same) > 1):
        cell = "; ".join(fact.value for fact in same)
        if find_written(clean(cell.lower()), text, [], language)[0]:
            joined = replace(same[0], value=cell)
            facts = [
                joined if fact is same[0] else fact for fact in facts if fact is same[0] or fact not in same
            ]
    return facts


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
    worded = [key for key in seen if key not in plain] + _paraphrased(
        {key: (seen[key], quoted[key]) for key in seen if key in plain}, copied
    )

    def is_framed(key: str) -> bool:
        if key == ONE:
            attested, offsets = copied[key] >= language(settings.lang).singular_from, ["+1", "+2", "+3"]
        else:
            attested, offsets = copied[key] >= FRAME_EXAMPLES and len(copied) <= MANY_VALUES, ["-1", "+1"]
        return attested and _distance(contexts[key], pooled - contexts[key], offsets) > FRAME_DISTANCE

    candidates = copied.keys() - worded if settings.method != "paper" else ()
    framed = sorted(filter(is_framed, candidates))
    units = tables["unit"]["after"]
    named = [quoted[key] for key in plain.difference(worded) if quoted[key] and key[0].isalpha()]
    shared = copied.total() - sum(copied[key] for key in framed)
    written = usual_notations(tables["notation"][""], language(settings.lang))
    is_list = any(notation.startswith("list ") for notation in written)
    return Field(
        name,
        worded=tuple(sorted(worded)),
        framed=tuple((key, spellings[key].most_common(1)[0][0]) for key in framed),
        open=set(framed) <= {ONE} or shared >= FRAME_EXAMPLES / 3,
        longest=1 if is_list else max(map(int, tables["length"][""])),
        unit=(_usual(tables["unit"]["before"]), _usual(units)),
        numeric=sum(n for key, n in copied.items() if NUMBER.fullmatch(key)) >= 0.95 * copied.total() >= 4,
        touches_unit=sum(n for unit, n in units.items() if unit[:1].isalpha()) >= 0.15 * units.total() > 0,
        only=next(iter(copied)) if len(copied) == 1 == len(seen) and copied.total() >= ONLY_FROM else "",
        words=round(sum(n * len(key.split()) for key, n in copied.items()) / max(copied.total(), 1)) or 1,
        stand_in=_field_stand_in(copied, spellings),
        prominence=round(sum(named) * len(named) ** 0.5 * (not is_list), 2),
        contexts=tuple((word, count / copied.total()) for word, count in pooled.most_common(200)),
        notations=written,
        whole=len(seen) > 1 and all(key.isdigit() for key in seen),
        plurals=() if ONE in framed else plurals(contexts),
        genders=genders(contexts, language(settings.lang)),
        lower=tables["case"][""]["True"] >= 0.9 * tables["case"][""].total() > 0,
    )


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


def _field_stand_in(copied: Counter[str], spellings: dict[str, Counter[str]]) -> str:
    if not copied:
        return "Acme"
    usual = spellings[copied.most_common(1)[0][0]].most_common(1)[0][0]
    if len(copied) > MANY_VALUES and usual[0].isalnum():
        return "Acme" if usual[0].isalpha() else "12"
    # Not the commonest: a few more rows could change that, and every sentence would be parsed again.
    common = min(key for key, count in copied.items() if 4 * count >= max(copied.values()))
    return stand_in(spellings[common].most_common(1)[0][0])


def stand_in(value: str) -> str:
    """One ordinary word that a parser will treat as it would the value."""
    return "12" if re.search(r"\d", value) and not value.isdigit() else value.split()[-1]
