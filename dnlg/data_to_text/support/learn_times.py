"""Finds the verbs whose tense follows a date. Each needs that date to lie on its side of `--as-of`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log
from typing import TYPE_CHECKING

import numpy as np

from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.syntax import HELPERS, conjuncts_before, finite_verb, lineage, relation
from dnlg.data_to_text.mr.conditions import ABSENT, AS_OF, AS_OF_YEAR, EQUAL, LESS, MORE, Condition
from dnlg.data_to_text.support.columns import STRAY, Columns
from dnlg.data_to_text.support.learn_conditions import SUSPECT
from dnlg.data_to_text.support.lexicon import entry
from dnlg.data_to_text.support.subject import with_next
from dnlg.languages.relations import DATE, YEAR

if TYPE_CHECKING:
    from dnlg.data_to_text.support.learn_lexicon import Said

KEPT_TO = 0.9  # the share of a wording's texts that must be on its side of the day
PAST, PRESENT, FUTURE = "past", "present", "future"
FORETOLD = 0.15  # the share of a field's texts from which the future tense is no slip

Verb = tuple[str, str]  # a finite verb with the word after it, and its tense


def learn_times(
    said: Sequence["Said"], texts: Sequence[Sequence[Resolved]], columns: Columns
) -> dict[str, Condition]:
    """By `entry` of a field and a verb. One with no field is conditioned wherever it stands."""
    governing: dict[str, dict[Verb, list[int]]] = defaultdict(lambda: defaultdict(list))
    for one in (one for one in said if one.fact.label.form in (DATE, YEAR)):
        above = (_verb_of(one.sentence, head) for head in lineage(one.sentence.sentence, one.fact.place))
        if (verb := next(filter(None, above), None)) and one.fact.triple[1] in columns.numbers:
            governing[one.fact.triple[1]][verb].append(one.text)
    anywhere: dict[Verb, list[int]] = defaultdict(list)
    for number, sentences in enumerate(texts if governing else ()):
        for verb in {_verb_of(each, head) for each in sentences for head in range(len(each.sentence))}:
            anywhere[verb or ("", "")].append(number)
    found: dict[str, Condition] = {}
    for field, verbs in sorted(governing.items()):
        found = dict(_conditions(field, verbs, anywhere, columns)) | found
    return found


def _verb_of(each: Resolved, head: int) -> Verb | None:
    sentence = each.sentence
    if relation(sentence[head]) in HELPERS or sentence[head].label:
        return None
    heads = (head, *(conjuncts_before(sentence, head) if sentence[head].upos == "VERB" else ()))
    verb = next((at for top in heads if (at := finite_verb(sentence, top)) is not None), None)
    if verb is None:
        return None
    word, following = (*each.words[verb : verb + 2], ".")[:2]
    tense = (
        FUTURE if word in each.language.futures else PAST if "Tense=Past" in sentence[verb].feats else PRESENT
    )
    return with_next(word, following), tense


def _conditions(
    field: str, verbs: dict[Verb, list[int]], anywhere: dict[Verb, list[int]], columns: Columns
) -> Iterator[tuple[str, Condition]]:
    days, now = columns.numbers[field], AS_OF if field in columns.dates else AS_OF_YEAR
    texts = {
        t: [n for (_, own), found in verbs.items() if own == t for n in found]
        for t in (PAST, PRESENT, FUTURE)
    }
    pasts = np.sort(days[texts[PAST]][~np.isnan(days[texts[PAST]])])
    is_later = days > (pasts[-1 - int(STRAY * pasts.size)] if pasts.size else -np.inf)
    share = is_later.sum() / max((~np.isnan(days)).sum(), 1)

    def keeps_to(found: list[int], later: bool) -> bool:
        chance = share if later else 1 - share
        hits = int((is_later[found] == later).sum())
        return 0 < chance < 1 and hits >= KEPT_TO * len(found) and -hits * log(chance) >= SUSPECT

    is_foretold = len(texts[FUTURE]) >= max(2, FORETOLD * sum(map(len, texts.values())))
    if not (is_foretold or keeps_to(texts[FUTURE], True) or keeps_to(texts[PRESENT], True)):
        # Its dates were all past, and so is a new one, unless `--as-of` shows otherwise.
        over = Condition(field, (LESS, EQUAL, ABSENT), now)
        yield from ((entry(field, verb), over) for verb, tense in verbs if tense == PAST)
        return
    sides = {False: Condition(field, (LESS,), now), True: Condition(field, (MORE,), now)}
    for (verb, tense), found in verbs.items():
        if tense != PRESENT or (pasts.size and is_later[found].all()):
            yield entry(field, verb), sides[tense != PAST]
    for (verb, tense), found in sorted(anywhere.items()):
        if verb and keeps_to(found, tense != PAST):
            yield entry("", verb), sides[tense != PAST]
