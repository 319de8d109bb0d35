"""Learns which field a corpus's texts are about, and how they refer to it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from dnlg.data_to_text.alignment.ontology import Ontology, is_title
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.syntax import HELPERS, SUBJECTS, finite_verb, relation
from dnlg.data_to_text.mr.conditions import PRESENT, Condition
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.mr.names import name_words
from dnlg.data_to_text.support.columns import Columns, Mask
from dnlg.data_to_text.support.subject import Reference, Tense, with_next
from dnlg.data_to_text.tokens import is_tagged
from dnlg.languages import Language
from dnlg.languages.relations import NUMBER, PERSON, THING, YEAR

SUBJECT_IN = 0.25  # the share of its texts in which a field must be the first sentence's subject
RIVALLED = 0.25  # and the next field must be so less than this part as often
SURE = 0.75  # the share of a value's texts that must have one pronoun, since writers and alignment err
PREDICTED = 0.5  # the share of all pronouns that a column must predict
APART = 0.6  # a verb belongs to one tense if its rate in the other is under this part
TENSE_FROM = 10  # texts on each side
TELLING_FROM = 4 * TENSE_FROM  # uses of `is a` and its like, for them alone to show the tense
PRONOUN_FROM, USUAL = 3, 0.9  # the uses that show a pronoun, and the share that makes it the only one
IN_PRESENT = 0.3  # the share of the texts without a field that must be in the present, for it to end anything
ENDED = APART / 1.5  # with such a field the present keeps under this part of its rate,
NEAR_BEST, SLACK = 1.5, 0.1  # and under so many times the part that the most telling field leaves, plus this


def find_subject(corpus: Sequence[Parsed], ontology: Ontology) -> str:
    """Two fields that take turns as the subject, as two teams do, leave the row without one."""
    given, leading, opening = Counter[str](), Counter[str](), Counter[str]()
    for text in corpus:
        fields = {
            label.name: label.field
            for label in text.labels
            if not label.entity and label.form not in (NUMBER, YEAR)
        }
        first = text.sentences[0]
        given.update(set(fields.values()))
        leading.update({fields[n.label] for n in first if n.label in fields and relation(n) in SUBJECTS})
        opening.update({fields[n.label] for n in first[:2] if n.label in fields})
    ranked = sorted(given, key=lambda field: (-leading[field], field))
    best, rival = (*ranked, "", "")[:2]
    if ontology.subject and is_title(ontology.fields[ontology.subject], ontology.language):
        return (
            ontology.subject
            if 2 * leading[ontology.subject] >= leading[best] or leading[best] < SUBJECT_IN * given[best]
            else best
        )
    if best and leading[best] >= SUBJECT_IN * given[best]:
        return best if leading[rival] < RIVALLED * leading[best] else ""
    is_unparsed = not any(relation(n) in SUBJECTS for text in corpus for n in text.sentences[0])
    return ontology.subject if is_unparsed and 2 * opening[ontology.subject] > given[ontology.subject] else ""


def learn_reference(texts: Sequence[Sequence[Resolved]], columns: Columns, language: Language) -> Reference:
    used: dict[str, list[int]] = defaultdict(list)
    of_rows, animacy = Counter[str](), Counter[str]()
    for number, sentences in enumerate(texts):
        found = Counter(
            pronoun
            for each in sentences
            for place, pronoun in each.pronouns.items()
            if pronoun and _is_main(each, each.nodes[place])
        )
        is_row = not any(label.entity for label in sentences[0].graph.labels)
        for pronoun in sorted(found, key=lambda pronoun: (-found[pronoun], pronoun))[:1]:
            used[pronoun].append(number)
            of_rows[pronoun] += is_row
            animacy[language.animacy.get(pronoun, "")] += is_row
        for each in sentences if is_row and not found else ():
            needs = each.needs(range(len(each.sentence)))
            animacy.update({need for node, need in needs if _is_main(each, node)} & {PERSON, THING})
    kind = max((THING, PERSON), key=animacy.__getitem__)
    kind = kind if animacy[kind] >= max(1, SURE * (animacy[THING] + animacy[PERSON])) else ""
    masks = {pronoun: columns.mask(numbers) for pronoun, numbers in sorted(used.items())}
    if kind != THING and (predicted := _predicted(masks, columns, language)):
        return Reference(dict(predicted), kind)
    if language.thing_pronoun:
        return Reference({language.thing_pronoun: None} if kind == THING else {}, kind)
    # One that agrees suits any subject, and then the rest are no mentions of it: `es gibt`.
    of_rows = (
        Counter({p: count for p, count in of_rows.items() if is_tagged(p) and count >= PRONOUN_FROM})
        or of_rows
    )
    usual = (p for p, count in of_rows.items() if count >= max(PRONOUN_FROM, USUAL * of_rows.total()))
    return Reference(dict.fromkeys(usual), kind)


def _is_main(each: Resolved, node: int) -> bool:
    label = each.graph.labels[node]
    return label.name == TOPIC if label.entity else all(node != value for _, _, value in each.graph.triples)


def _predicted(used: Mapping[str, Mask], columns: Columns, language: Language) -> dict[str, Condition]:
    """From the column that tells most pronouns apart, whatever it is called."""
    best, most = {}, PREDICTED * sum(mask.sum() for mask in used.values())
    for field, values in columns.categories.items():
        chosen: dict[str, list[str]] = defaultdict(list)
        right = 0
        for value, has in sorted(values.items()):
            counts = {pronoun: (mask & has).sum() for pronoun, mask in used.items()}
            for pronoun, count in counts.items():
                if (
                    count >= SURE * sum(counts.values())
                    and columns.distinct(used[pronoun] & has) >= PRONOUN_FROM
                ):
                    chosen[pronoun].append(value)
                    right += (used[pronoun] & has).sum()
        stated = any(language.stated_pronoun(name_words(field), v[0]) == p for p, v in chosen.items())
        if (len(chosen) > 1 or stated) and right > most:
            best, most = {pronoun: Condition(field, tuple(keys)) for pronoun, keys in chosen.items()}, right
    return best


def learn_tense(texts: Sequence[Sequence[Resolved]], columns: Columns, language: Language) -> Tense:
    verbs: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for number, sentences in enumerate(texts):
        for each in sentences:
            for head in range(len(each.sentence)):
                is_helper, verb = relation(each.sentence[head]) in HELPERS, finite_verb(each.sentence, head)
                if verb is None or is_helper or verb + 1 == len(each.words):
                    continue
                if (subject := each.subject(head)) in each.nodes and _is_main(each, each.nodes[subject]):
                    is_present = "Tense=Pres" in each.sentence[verb].feats
                    verbs[with_next(*each.words[verb : verb + 2]), is_present].append(number)
    spoken = columns.mask(chain.from_iterable(verbs.values()))
    # `is a` and `was a` tell best, since much else is past whatever becomes of the subject.
    telling = {key: found for key, found in verbs.items() if key[0].split()[-1] in language.determiners}
    if sum(map(len, telling.values())) < TELLING_FROM:  # then any verb that is met in both tenses
        met = {(_untensed(pair, language), now) for pair, now in verbs}
        telling = {
            key: found for key, found in verbs.items() if (_untensed(key[0], language), not key[1]) in met
        }
    told = columns.mask(chain.from_iterable(telling.values()))
    present = columns.mask(chain.from_iterable(found for (_, now), found in telling.items() if now))

    def rate(used: Mask, among: Mask) -> float:
        return float((used & among).sum() / among.sum())

    ratios = {
        field: rate(present, has & told) / now
        for field, has in columns.present.items()
        if min((has & told).sum(), (~has & told).sum()) >= TENSE_FROM
        and (now := rate(present, ~has & told)) > IN_PRESENT
    }
    ended = [
        field
        for field, ratio in ratios.items()
        if ratio < min(ENDED, SLACK + NEAR_BEST * min(ratios.values()))
    ]
    if not ended:
        return Tense()
    past = np.logical_or.reduce([columns.present[field] for field in ended])
    only: dict[bool, set[str]] = {True: set(), False: set()}
    for (pair, now), found in verbs.items() if (spoken & ~past).any() else ():
        own, other = (
            rate(columns.mask(found), among & spoken) for among in ((~past, past) if now else (past, ~past))
        )
        if other < APART * own and (now or len(found) >= TENSE_FROM):
            only[now].add(pair)
    conditions = tuple(Condition(field, (PRESENT,)) for field in ended)
    return Tense(conditions, tuple(sorted(only[True])), tuple(sorted(only[False])))


def _untensed(pair: str, language: Language) -> str:
    verb, _, following = pair.partition(" ")
    return f"{language.stem(language.in_past(verb))} {following}"
