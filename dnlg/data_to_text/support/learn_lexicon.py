"""Learns which words are a fact's own wording. Each distinct fact is one witness, however many its texts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.grammar.references import Resolved, resolve
from dnlg.data_to_text.grammar.syntax import NOUNS, SUBJECTS, relation
from dnlg.data_to_text.support.columns import Columns
from dnlg.data_to_text.support.government import (
    ADJECTIVE,
    ADJUNCT,
    CLASS,
    COMPLEMENT,
    HOST,
    MODIFIER,
    NOUN,
    VERB,
    Governed,
    Use,
    frame_of,
    government,
    is_claiming,
    link,
)
from dnlg.data_to_text.support.judging import unresolved
from dnlg.data_to_text.support.learn_conditions import learn_conditions
from dnlg.data_to_text.support.learn_cues import RELIABLE
from dnlg.data_to_text.support.learn_subject import learn_reference, learn_tense
from dnlg.data_to_text.support.learn_times import learn_times
from dnlg.data_to_text.support.lexicon import Lexicon, entry, is_named_by
from dnlg.data_to_text.support.reader import Reader
from dnlg.data_to_text.support.word_alignment import find_wording
from dnlg.languages import Language
from dnlg.languages.relations import NAME, NUMBER, YEAR

# A word is a topic's if this share of its facts have it. An adjunct's share is of the uses of its head.
SHARES = {VERB: 0.015, ADJECTIVE: 0.15, NOUN: 0.06, COMPLEMENT: 0.08, HOST: 0.4, ADJUNCT: 0.9}
BESIDE_BEST = 0.1  # under strict support, a verb also needs this part of the share of the topic's best
OWNED, RIVAL = 0.4, 0.25  # a word this usual with one topic is no other's, below this part of its share
GOVERNING = 0.3  # the share of a word's uses that must be with some value: `directed` mostly has none
BARE = 0.05  # the share of facts from which a marker says its field by itself
TIED = 0.25  # a link is chance if fewer of its objects than this are values
ATTRIBUTIVE = 0.7  # a field's values are adjectives if this share of them stand before a noun
CLASSIFYING = 0.4  # a noun is a class if this share of its uses tell what something is
CONSTANT_CLASS, EVERYWHERE = 0.85, 0.95  # a constant is this share of all classes, or in that of all texts
CONSTANT_FROM = 20  # texts; for a class in a small corpus, one in `CLASS_ONE_IN` and at least `CLASS_FROM`
CLASS_ONE_IN, CLASS_FROM = 4, 3
WITNESSES, OPEN_WITNESSES = 2, 3  # facts that must show a word; more where texts say more than their data
USUAL_VERB = 0.15  # the share of a topic's facts from which a verb is its usual one
LOOSE_FROM = 4  # objects that are no values, before a link can count as chance

Witness = tuple[str, str]  # a fact's subject and value


@dataclass(frozen=True)
class Said:
    """A fact in a training text."""

    text: int
    fact: Governed
    witness: Witness
    sentence: Resolved


def learn_lexicon(
    corpus: Sequence[Parsed], ontology: Ontology, reader: Reader, conditioned: bool = True
) -> Lexicon:
    language = ontology.language
    texts = [unresolved(text, find_wording(text, reader, ontology.subject), ontology) for text in corpus]
    classes = _classes(chain.from_iterable(texts))
    for sentences in texts:
        resolve(sentences, classes)
    said = [
        Said(
            number,
            fact,
            (each.graph.labels[fact.triple[0]].key or corpus[number].example, fact.label.key),
            each,
        )
        for number, sentences in enumerate(texts)
        for each in sentences
        for fact in government(each)
    ]
    sentences = list(chain.from_iterable(texts))
    wording = _wording(said, sentences, classes, ontology.settings.support == "strict", reader.cues.closed)
    columns = Columns(corpus, language)
    conditions, unconditioned = learn_conditions(
        said if conditioned else (), wording, columns, ontology, reader.cues.closed
    )
    times = learn_times(said if conditioned else (), texts, columns)
    timed = {name.partition(" ")[0] for name in times}  # a tense follows no fixed range of dates
    conditions = {name: when for name, when in conditions.items() if not (when.dated and name in timed)}
    wording = {topic: words - unconditioned[topic] for topic, words in wording.items()}
    lexicon = Lexicon(
        wording={topic: tuple(sorted(words)) for topic, words in sorted(wording.items()) if words},
        bare={},
        chance=_chance(said, sentences),
        attributive=(*_attributive(said), *(each.cut[0] for each in ontology.rules.trimmings)),
        frames=_frames(sentences),
        classes=tuple(sorted(classes)),
        constants=_constants(texts, said, wording, unconditioned, classes),
        conditions=conditions,
        times=times,
        reference=learn_reference(texts, columns, language),
        tense=learn_tense(texts, columns, language),
    )
    return replace(lexicon, bare=_bare(said, lexicon, language))


def _classes(sentences: Iterable[Resolved]) -> set[str]:
    """The nouns that mostly say what something is, or stand for it after `this`."""
    uses, classing = Counter[str](), Counter[str]()
    for each in sentences:
        for place, word in enumerate(each.sentence):
            if word.upos in NOUNS and not word.label:
                is_subject = relation(word) in SUBJECTS
                pointed = any(each.words[at] in each.language.demonstratives for at in each.dependents[place])
                is_class = (pointed and is_subject) or each.classified(place) is not None
                classing[each.words[place]] += is_class
                uses[each.words[place]] += is_class or not is_subject  # `the film` is no evidence against
    return {word for word, count in classing.items() if count and count >= CLASSIFYING * uses[word]}


def _wording(
    said: Sequence[Said], sentences: Sequence[Resolved], classes: set[str], strict: bool, closed: bool
) -> dict[str, set[str]]:
    totals: dict[str, Counter[Witness]] = defaultdict(Counter)
    seen: dict[tuple[str, str, str, str], Counter[Witness]] = defaultdict(Counter)
    heads: Counter[tuple[str, str]] = Counter()
    language = sentences[0].language
    governing: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for one in said:
        uses = [use for use in one.fact.uses if use.kind != CLASS and use.word not in classes]
        for use in uses:
            governing[use.word].add((id(one.sentence), use.place))
        for topic in one.fact.topics:
            totals[topic][one.witness] += 1
            heads.update((topic, stem) for stem in {"", *map(language.stem, one.sentence.words)})
            for word, kind, head in {
                (u.word, _kind(u, one.fact, closed), u.head * (u.kind == ADJUNCT)) for u in uses
            }:
                seen[topic, word, kind, head][one.witness] += 1
    everywhere = Counter(word for each in sentences for word in each.words)

    shares: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for (topic, word, kind, head), witnesses in sorted(seen.items(), key=lambda item: item[0][2] == ADJUNCT):
        share = sum(count / totals[topic][witness] for witness, count in witnesses.items())
        share /= len(totals[topic]) + 1
        if kind == ADJUNCT:
            is_head = head in language.auxiliaries or head in language.prepositions or not head
            is_head |= is_named_by(head, topic, language) or any(w == head for w, _ in shares[topic])
            is_usual = is_head and share >= SHARES[NOUN] and "~" not in topic
            share = witnesses.total() / heads[topic, language.stem(head)] * is_usual
        if (
            share >= (SHARES[kind] if closed or "=" not in topic else max(RELIABLE, SHARES[kind]))
            and len(governing[word]) >= GOVERNING * everywhere[word]
            and not any(map(str.isdigit, word))
            and _is_spread(
                witnesses,
                totals[topic],
                WITNESSES if closed else OPEN_WITNESSES,
                kind == VERB and share >= USUAL_VERB,
            )
        ):
            shares[topic][word, kind] = max(share, shares[topic].get((word, kind), 0.0))

    best: dict[str, float] = defaultdict(float)
    for own in shares.values():
        for (word, kind), share in own.items():
            best[word] = max(best[word], share * (share >= OWNED and kind != ADJUNCT))
    wording = {}
    for topic, own in shares.items():
        verb = max((share for (_, kind), share in own.items() if kind == VERB), default=0.0)
        least = {VERB: BESIDE_BEST * verb * strict}
        wording[topic] = {
            w for (w, k), share in own.items() if share >= max(RIVAL * best[w], least.get(k, 0))
        }
    return wording


def _kind(use: Use, fact: Governed, closed: bool) -> str:
    """In an open corpus, a noun that a name only modifies may add to it: `Friday evening`."""
    is_modified = use.kind == NOUN and use.word == fact.governor and fact.marker == MODIFIER
    return HOST if is_modified and fact.label.form == NAME and not closed else use.kind


def _is_spread(witnesses: Counter[Witness], among: Counter[Witness], least: int, is_usual: bool) -> bool:
    """Whether a word is tied to no one subject or value. A topic with only one can show no spread."""
    sizes = [(len({w[side] for w in witnesses}), len({w[side] for w in among})) for side in (0, 1)]
    if len(among) == 1 or sizes[0][1] == 1:
        return is_usual and witnesses.total() > 1
    return sizes[0][0] >= min(least, sizes[0][1]) and sizes[1][0] >= min(2, sizes[1][1])


def _bare(said: Sequence[Said], lexicon: Lexicon, language: Language) -> dict[str, tuple[str, ...]]:
    totals = Counter(one.fact.triple[1] for one in said)
    found: Counter[tuple[str, str]] = Counter()
    for fact in (one.fact for one in said):
        words = [use for use in fact.uses if use.kind not in (CLASS, ADJUNCT)]
        is_bare = not any(lexicon.licenses(fact, use, language) or use.word == fact.governor for use in words)
        is_bare &= not any(use.kind == COMPLEMENT and fact.marker == "attr" for use in words)
        found[fact.triple[1], fact.marker] += is_bare or fact.marker == MODIFIER
    markers: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for (field, marker), count in sorted(found.items()):
        markers[field] += (marker,) * (count >= BARE * totals[field] and count > 0)
    return dict(markers)


def _chance(said: Sequence[Said], sentences: Iterable[Resolved]) -> tuple[str, ...]:
    """Of a field's links, those whose objects are mostly names or numbers that no cell holds."""
    loose: Counter[tuple[str, str, bool]] = Counter()
    for each in sentences:
        for place, word in enumerate(each.sentence):
            is_inner = relation(word) in ("compound", "flat", "conj")
            if word.upos in ("PROPN", "NUM") and not word.label and not is_inner:
                loose[*link(each, place), word.upos == "NUM"] += 1
    facts = [one.fact for one in said if one.fact.governor and one.fact.marker]
    links = [(fact.marker, fact.governor, fact.label.form in (NUMBER, YEAR)) for fact in facts]
    tied = Counter(links)
    return tuple(
        sorted(
            {
                entry(fact.triple[1], fact.governor, fact.marker)
                for fact, each in zip(facts, links, strict=True)
                if loose[each] >= LOOSE_FROM and tied[each] < TIED * (tied[each] + loose[each])
            }
        )
    )


def _attributive(said: Sequence[Said]) -> tuple[str, ...]:
    totals, before = Counter[str](), Counter[str]()
    for one in said:
        totals[one.fact.triple[1]] += 1
        before[one.fact.triple[1]] += one.fact.marker in (MODIFIER, "acomp") and one.fact.label.form == NAME
    return tuple(sorted(field for field, count in totals.items() if before[field] >= ATTRIBUTIVE * count))


def _frames(sentences: Iterable[Resolved]) -> tuple[str, ...]:
    counts = Counter(
        frame_of(each, place, each.dependents[place])
        for each in sentences
        for place, word in enumerate(each.sentence)
        if word.upos == "VERB" and not word.label
    )
    return tuple(sorted(frame for frame, count in counts.items() if count > 1))


def _constants(
    texts: Sequence[Sequence[Resolved]],
    said: Sequence[Said],
    wording: Mapping[str, set[str]],
    unconditioned: Mapping[str, set[str]],
    classes: set[str],
) -> tuple[str, ...]:
    """The noun that nearly every classification uses, and any other word that nearly every text has."""
    words, kinds, classified = Counter[str](), Counter[str](), 0
    for sentences in texts:
        places = [(each, at) for each in sentences for at in range(len(each.sentence))]
        words.update({each.words[at] for each, at in places if is_claiming(each, at)})
        nouns = {each.words[at] for each, at in places if each.classified(at) is not None}
        kinds.update(nouns & classes)
        classified += bool(nouns)
    least = min(CONSTANT_FROM, max(CLASS_FROM, len(texts) // CLASS_ONE_IN))
    found = {word for word, count in kinds.items() if count >= max(least, CONSTANT_CLASS * classified)}
    found |= {word for word, count in words.items() if count >= max(CONSTANT_FROM, EVERYWHERE * len(texts))}
    named = {
        use.word
        for one in said
        for use in one.fact.uses
        if use.word in found and is_named_by(use.word, one.fact.triple[1], one.sentence.language)
    }
    return tuple(sorted(found.difference(named, *wording.values(), *unconditioned.values())))
