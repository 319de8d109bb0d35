"""From a field's counted observations: which of its values are copied and which are worded, and how."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import log

from dnlg.data_to_text.alignment.agreement import ONE, plurals
from dnlg.data_to_text.alignment.loose import parts_of
from dnlg.data_to_text.alignment.style import Observation
from dnlg.data_to_text.deriving.rules import Rules
from dnlg.data_to_text.mr.conditions import size_of
from dnlg.data_to_text.mr.fields import (
    FIGURES,
    Field,
)
from dnlg.data_to_text.mr.names import is_derived, name_words
from dnlg.data_to_text.notations.learn import usual_notations
from dnlg.data_to_text.settings import Settings
from dnlg.languages import Language, language
from dnlg.languages.relations import NAME, NUMBER, PHRASE, YEAR

WORDED_BELOW = 0.3  # a value is worded if fewer of its texts than this hold any word of it
SURPRISE = 5.0  # and chance, given how often its field is quoted, explains that less than once in e to this
FRAME_EXAMPLES = 300  # a value needs this many mentions to learn wording of its own,
FRAME_DISTANCE = 0.3  # and neighbours this far, in total variation, from those of the field's other values
ONLY_FROM = 20  # mentions that show a field to have a single value
RECURRING = 5  # texts for each value, on average, from which a field of many values can be worded
LOWERED = 0.3  # the share of capitals that texts must drop, for a field to be written in lower case
HEAD_IN, HEADED = 0.03, 0.75  # the shares of a field's values that one head word, and all of them, must be in
JUXTAPOSED = 0.6  # the share of texts that must run a list's items together, as modifiers of one noun
COUNTED = 0.3  # the share of texts that must have a noun in its other number, after a count
SINGULAR_FROM = 40  # mentions of 1, from which it can have wording of its own
SURNAMED_FROM = 5  # later mentions
MANY_VALUES = 15  # a field with more holds names, which share their wording
NO_SLIP = 3  # texts that show a way of writing to be no slip
PATTERN_FROM = 5  # the same for how a list's items are built or joined
OPEN_FROM = 100  # mentions that values with no wording of their own need, to teach wording for new ones
NUMERIC, NUMERIC_FROM = 0.95, 4  # the share of a field's mentions that must be figures, and the fewest
TOUCHING = 0.15  # the share of mentions that show a unit to be written with no space, as in `350g`
SURNAMED = 0.7  # the share of later mentions that must be by surname
USUAL = 0.9  # the share of values that must have a unit, for it to be the field's
YEARS_PER_NUMBER = 9  # with fewer, a field's years are numbers that only look like them
COPIED, COPIED_VALUES = 0.1, 4  # a field is copied if this share of it is, in so many values
COMMON_VALUE = 0.25  # a stand-in has at least this part of the mentions of the commonest value
NEIGHBOURS_KEPT = 200  # for each field; rarer ones tell little
NATION_STEM, NATIONS_FROM = 4, 4  # letters that a nationality shares with its country; values that show it
_TINY = 1e-9  # keeps a logarithm finite

ANY_NAME, ANY_NUMBER = "Acme", "12"  # what a parser is shown in place of a value


def learn_field(name: str, counts: Counter[Observation], settings: Settings) -> Field:
    tables: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (question, key, answer), count in sorted(counts.items()):
        tables[question][key][answer] = count
    lang = language(settings.lang)
    spellings, contexts = tables["spelling"], tables["context"]
    copied = Counter({key: forms.total() for key, forms in spellings.items()})
    pooled: Counter[str] = Counter()
    for words in contexts.values():
        pooled.update(words)

    seen = {key: counted.total() for key, counted in tables["seen"].items()}
    quoted = {key: tables["quoted"][key].total() for key in seen}
    plain = seen.keys() - lang.codes.keys()
    is_entity, form = bool(tables["entity"]), usual_form(tables["form"][""])
    worded = [key for key in seen if key not in plain]
    if not (is_entity or is_derived(name)) and (
        len(seen) <= MANY_VALUES or (form == NAME and sum(seen.values()) >= RECURRING * len(seen))
    ):
        worded += _paraphrased({key: (seen[key], quoted[key]) for key in seen if key in plain}, copied)
    capitals = sum(tables["capital"].values(), Counter[str]())
    is_lowered = capitals["False"] >= max(NO_SLIP, LOWERED * capitals.total())
    is_class = lang.classifies(name_words(name)) and 2 * copied.total() < sum(seen.values())

    def is_framed(key: str) -> bool:
        if key == ONE:
            attested, offsets = copied[key] >= SINGULAR_FROM, ["+1", "+2", "+3"]
        else:
            attested, offsets = copied[key] >= FRAME_EXAMPLES and len(copied) <= MANY_VALUES, ["-1", "+1"]
        return attested and _distance(contexts[key], pooled - contexts[key], offsets) > FRAME_DISTANCE

    candidates = copied.keys() - worded if settings.method != "paper" and not is_entity else ()
    framed = sorted(filter(is_framed, candidates))
    units = tables["unit"]["after"]
    named = [quoted[key] for key in plain.difference(worded) if quoted[key] and key[0].isalpha()]
    shared = copied.total() - sum(copied[key] for key in framed)
    written = usual_notations(tables["notation"][""], lang)
    if form in (NAME, PHRASE) and lang.enumerates(name_words(name)) and not is_entity:
        written = written or as_list(seen, lang)
    is_list = any(notation.startswith("list ") for notation in written)
    figures = sum(n for key, n in copied.items() if FIGURES.fullmatch(key))
    touching = sum(n for unit, n in units.items() if unit[:1].isalpha())
    sizes = [size for key in copied if (size := size_of(key)) == size]
    return Field(
        name,
        worded=tuple(sorted(worded)),
        framed=tuple((key, spellings[key].most_common(1)[0][0]) for key in framed),
        open=set(framed) <= {ONE} or shared >= OPEN_FROM,
        longest=1 if is_list else max(map(int, tables["length"][""])),
        unit=(_usual(tables["unit"]["before"]), _usual(units)),
        numeric=figures >= NUMERIC * copied.total() >= NUMERIC_FROM,
        touches_unit=touching >= TOUCHING * units.total() > 0,
        only=next(iter(copied))
        if len(copied) == 1 == len(seen) and not is_entity and copied.total() >= ONLY_FROM
        else "",
        words=round(sum(n * len(key.split()) for key, n in copied.items()) / max(copied.total(), 1)) or 1,
        stand_in=_field_stand_in(copied, spellings, lang),
        prominence=round(sum(named) * len(named) ** 0.5 * (not is_list), 2),
        contexts=tuple((word, count / copied.total()) for word, count in pooled.most_common(NEIGHBOURS_KEPT)),
        notations=written,
        heads=_heads(seen) if is_list else (),
        surnamed=tables["again"][""]["True"] >= max(SURNAMED_FROM, SURNAMED * tables["again"][""].total()),
        counted=tables["counted"][""].total() >= max(NO_SLIP, COUNTED * sum(seen.values())),
        binary=len(worded) == 2 and plain <= {*worded},
        juxtaposed=_juxtaposed(tables["joined"][""], tables["order"]) if is_list else (),
        national=form == NAME and not is_entity and is_national(seen, lang),
        whole=len(seen) > 1 and all(key.isdigit() for key in seen),
        plurals=() if ONE in framed else plurals(contexts, lang),
        bullet=max(
            ((n, joint, case) for case, found in tables["bullet"].items() for joint, n in found.items())
        )[1:]
        if 2 * sum(found.total() for found in tables["bullet"].values())
        > sum(n for k, n in seen.items() if len(parts_of(k, lang)) > 1)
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


def as_list(keys: Collection[str], language: Language) -> tuple[str, ...]:
    """A column whose name allows several values holds lists, though its texts may only paste them in."""
    marks = Counter(mark for key in keys for mark in (";", "|", ", ") if mark in key)
    return tuple(f"list {mark[0]}{language.joints[0]}" for mark, n in marks.most_common(1))


def _juxtaposed(joined: Counter[str], later: Mapping[str, Counter[str]]) -> tuple[str, ...]:
    """The items in an order that keeps the commonest pairs as the texts have them."""
    if joined["by spaces"] < max(PATTERN_FROM, JUXTAPOSED * joined.total()):
        return ()
    return usual_order(
        Counter({(item, other): n for item in sorted(later) for other, n in sorted(later[item].items())})
    )


def usual_order(pairs: Counter[tuple[str, str]]) -> tuple[str, ...]:
    """Ranked pairs (Tideman 1987), from how often each item came before each other."""
    after: dict[str, set[str]] = {item: {item} for pair in pairs for item in pair}
    for (item, other), _ in pairs.most_common():
        if item in after[other]:  # commoner pairs have put these two the other way round
            continue
        for own in after.values():
            if item in own:
                own |= after[other]
    return tuple(sorted(after, key=lambda item: (-len(after[item]), item)))


def _heads(keys: Collection[str]) -> tuple[str, ...]:
    items = [set(re.findall(r"\w{5,}", key)) for key in keys if "," not in key]
    counts = Counter(word for words in items for word in words)
    heads = {word for word, count in counts.items() if count >= max(PATTERN_FROM, HEAD_IN * len(items))}
    return tuple(sorted(heads)) if sum(bool(heads & words) for words in items) >= HEADED * len(items) else ()


def is_national(seen: Mapping[str, int], language: Language) -> bool:
    """Most values begin as a country's name does, and few are one."""
    starts = {name[:NATION_STEM] for name in language.countries}
    near = sum(
        count for key, count in seen.items() if key[:NATION_STEM] in starts and not language.is_country(key)
    )
    return len(seen) >= NATIONS_FROM and 2 * near > sum(seen.values())


def usual_form(forms: Counter[str]) -> str:
    forms = Counter(forms)
    if forms[YEAR] < YEARS_PER_NUMBER * forms[NUMBER]:
        forms[NUMBER] += forms.pop(YEAR, 0)
    return max(sorted(forms), key=forms.__getitem__, default=NAME)


def _paraphrased(values: dict[str, tuple[int, int]], copied: Counter[str]) -> list[str]:
    """The values that texts put in other words. Each comes with how often it was given, and quoted."""
    given, quoted = (sum(counts[side] for counts in values.values()) for side in (0, 1))
    # A field that is seldom mentioned, but then copied whatever its value, is not worded.
    if quoted < WORDED_BELOW * given and not (
        len(copied) >= COPIED_VALUES and copied.total() >= COPIED * given
    ):
        return [key for key, (times, _) in values.items() if times > 1]
    found = []
    for key, (times, hits) in values.items():
        rate = (quoted - hits + 1) / (given - times + 2)  # that of the other values
        # Chernoff's bound on the chance of so few hits at that rate.
        share = max(hits / times, _TINY)
        surprise = share * log(share / rate) + (1 - share) * log(max(1 - share, _TINY) / (1 - rate))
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
        return ANY_NAME
    usual = spellings[copied.most_common(1)[0][0]].most_common(1)[0][0]
    common = copied.most_common(MANY_VALUES)
    if " " not in usual and usual.isalpha() and sum(n for _, n in common) > copied.total() / 2 > MANY_VALUES:
        # They are ordinary words, and not names.
        copied = Counter({key: n for key, n in common if key.isalpha()}) or copied
    if len(copied) > MANY_VALUES and usual[0].isalnum():
        return ANY_NAME if usual[0].isalpha() else ANY_NUMBER
    # Not the commonest: a few more rows could change that, and every sentence would be parsed again.
    # An inflected word, such as `printed`, is easily taken for the verb.
    common_keys = (key for key, count in copied.items() if count >= COMMON_VALUE * max(copied.values()))
    first = min(common_keys, key=lambda key: (language.is_inflected(key), language.looks_plural(key), key))
    return stand_in(spellings[first].most_common(1)[0][0])


def stand_in(value: str) -> str:
    """One ordinary word that a parser will treat as it would the value."""
    return ANY_NUMBER if re.search(r"\d", value) and not value.isdigit() else value.split()[-1]


def _usual(answers: Counter[str]) -> str:
    return next((answer for answer, count in answers.items() if count >= USUAL * answers.total()), "")


def with_units_shared(fields: Iterable[Field], rules: Rules) -> dict[str, Field]:
    """By name. A field that a derived one usually stands for has its unit, unless that one is rescaled."""
    found = {field.name: field for field in fields}
    rescaled = {formula.name for formula in rules.formulas if formula.scale or formula.operation != "{0}"}
    for name, sources in rules.replaced.items():
        for source in sources if name in found and name not in rescaled else ():
            found[source] = replace(found[source], unit=found[name].unit)
    return found
