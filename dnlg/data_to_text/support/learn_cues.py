"""Learns the cue words, each as a short list of causes that between them explain where it appears."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy

from dnlg.data_to_text.alignment.concluding import MANY_VALUES
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed, words_in
from dnlg.data_to_text.grammar.syntax import is_complete, is_content
from dnlg.data_to_text.mr.labels import TOPIC
from dnlg.data_to_text.mr.names import is_derived, name_words
from dnlg.data_to_text.support.cues import ACT, CODED, FACT, JUDGED, KEYED, SLOT, Cues, cause, causes_of
from dnlg.data_to_text.support.learn_acts import continued_acts, denying_acts, markers
from dnlg.data_to_text.support.learn_claims import (
    bound_words,
    claiming_values,
    constants,
    negated,
    private_words,
    signed,
)
from dnlg.data_to_text.tokens import word_of
from dnlg.languages import Language

MIN_TEXTS = 3  # a word in fewer texts may be true of their records only
SIGNIFICANT = 12.0  # the G statistic (Dunning, 1993); about one chance in 2,000
MAX_CAUSES = 8  # of one word; one that needs more goes with anything
RARE = 0.05  # a word in a smaller share of the texts, and in fewer than `JUDGED`
OPEN = 0.2  # a corpus with more rare words than this for each quoted value says more than its data;
# or with twice as many, where words are inflected and compounded
RELIABLE = 0.5  # there, a word says a value only if this share of the value's texts have it
STEM = 5  # letters, by which the forms of a word count as one
STOCK_SHARE = 0.05  # a word in this share of an act's texts is its style
TWO_TEXTS_FROM, MIN_TEXTS_FROM = 10, 100  # a smaller corpus has too few texts to ask as many
NEARLY_ALL = 0.95  # the rest may be slips
COMPLETE = 0.6  # the share of sentences with a finite verb, from which one without is a fragment
WEAKEST = 0.04  # a further cause must bring its word about at this part of the best one's rate
RIVAL = 0.9  # a slot with this part of the best cause's evidence cannot be told from it
STRAY = 0.2  # the share of a cue word's uses that may have no cause,
BACKGROUND = 0.12  # and its rate without one, as a part of its rate with one
CONTRAST = 0.1  # the share of a value's texts that a pair of words must be in, to tell it apart
NAME_STEM = 4  # letters of a word that must be found in a field's name

Vector = NDArray[np.float64]
Anchors = dict[str, set[str]]  # by field


def learn_cues(corpus: Sequence[Parsed], ontology: Ontology) -> Cues:
    sentences = [sentence for text in corpus for sentence in text.sentences]
    places: dict[str, list[int]] = defaultdict(list)
    content: Counter[str] = Counter()
    for row, sentence in enumerate(sentences):
        for word, node in {
            w: n for w, n in zip(words_in(sentence), sentence, strict=True) if not n.label
        }.items():
            places[word].append(row)
            content[word] += is_content(node) or word in ontology.language.negators or word in ontology.fields

    by_act: dict[str, Counter[str]] = defaultdict(Counter)
    for text in corpus:
        by_act[text.act].update(set(text.words))
    texts = sum(by_act.values(), Counter())
    for word in private_words(corpus, ontology):
        del texts[word]
    least = 1 if len(corpus) < TWO_TEXTS_FROM else 2 if len(corpus) < MIN_TEXTS_FROM else MIN_TEXTS
    words = sorted(word for word in places if texts[word] >= least and 2 * content[word] > len(places[word]))

    places = {word: places[word] for word in words}
    causes, anchors = _attribute(corpus, ontology, places, {})
    # A worded fact has no slot to show its sentence, so its words are at first credited to the slots nearby.
    if len(sentences) > len(corpus) and any(field.worded for field in ontology.fields.values()):
        causes, anchors = _attribute(corpus, ontology, places, anchors)

    closed = _is_closed(corpus, texts, ontology.language)
    if not closed and ontology.settings.support == "strict":
        named = {word for word, _ in _naming(words, ontology)}
        causes = {word: found if word in named else _reliable(found) for word, found in causes.items()}
        anchors = {field: {word for word in found if causes[word]} for field, found in anchors.items()}

    subjects = {label.key for text in corpus for label in text.labels if label.field == ontology.subject}
    sizes = Counter(text.act for text in corpus)
    prose = [text.sentences[at] for text in corpus for at in text.prose]
    return Cues(
        causes={word: found for word, found in causes.items() if found},
        anchors={field: tuple(sorted(found)) for field, found in anchors.items() if found},
        names=tuple(sorted({word for word, _ in _naming(words, ontology)})),
        texts={word: count for word, count in sorted(texts.items()) if count >= least},
        stock={
            act: tuple(
                sorted(w for w, n in counts.items() if n >= STOCK_SHARE * sizes[act] and texts[w] >= JUDGED)
            )
            for act, counts in sorted(by_act.items())
        },
        signed=signed(corpus, causes),
        markers=markers(corpus, causes),
        negated=negated(sentences, causes, ontology),
        continued=continued_acts(corpus),
        bound=bound_words(corpus, causes),
        constants=constants(corpus),
        denying=denying_acts(corpus, ontology),
        values=claiming_values(corpus, texts, ontology),
        named=sum(_is_named(text, ontology.subject) for text in corpus) >= NEARLY_ALL * len(corpus),
        verbs=sum(map(is_complete, prose)) >= COMPLETE * len(prose),
        catalogue=MANY_VALUES < len(subjects) >= 0.5 * len(corpus),
        usual_act=max(sorted(sizes), key=sizes.__getitem__),
        sources=tuple(sorted({name for formula in ontology.rules.formulas for name in formula.sources})),
        stated={statement.name: statement.words for statement in ontology.statements},
        closed=closed,
    )


def _is_named(text: Parsed, subject: str) -> bool:
    """A name that stands only in a heading is none for the prose."""
    nodes = (node for at in text.prose for node in text.sentences[at])
    is_in_prose = (
        not text.blocks or subject not in text.copied or any(node.label == subject for node in nodes)
    )
    return is_in_prose and any(label.field == subject for label in text.labels)


def _is_closed(corpus: Sequence[Parsed], texts: Counter[str], language: Language) -> bool:
    """Texts that say more than their data have many words that few others do."""
    stems, size = Counter[str](), STEM if language.inflects else None
    for word, count in texts.items():
        stems[word[:size]] += count
    least = min(max(2, RARE * len(corpus)), JUDGED)
    nodes = (node for text in corpus for sentence in text.sentences for node in sentence)
    rare = sum(is_content(node) and stems[word_of(node.word)[:size]] < least for node in nodes)
    return rare <= OPEN * (1 + language.inflects) * sum(max(len(text.copied), 1) for text in corpus)


def _reliable(causes: dict[str, float]) -> dict[str, float]:
    """In such texts much merely goes with a value, as a dress does with a shop's column for women."""
    return {name: rate for name, rate in causes.items() if rate >= RELIABLE or name.startswith((SLOT, ACT))}


def _attribute(
    corpus: Sequence[Parsed], ontology: Ontology, places: dict[str, list[int]], known: Anchors
) -> tuple[dict[str, dict[str, float]], Anchors]:
    """The words' causes, and the fields' anchors. The `known` anchors show where worded facts are said."""
    names, matrix = _cause_matrix(corpus, ontology, known)
    worded = {cause(KEYED, u.field, u.key) for text in corpus for u in text.labels if u.worded}
    preferred = np.array([name in worded for name in names], bool)
    columns, words = matrix.tocsc(), list(places)
    causes = {word: _explain(np.array(places[word]), names, matrix, columns, preferred) for word in words}
    anchors = {
        field: {word for word in words if _points_to(causes[word], field)} for field in ontology.fields
    }
    for word, field in [
        *_naming(words, ontology),
        *_contrasting(corpus, {w for w in words if not causes[w]}),
    ]:
        anchors[field].add(word)
        causes[word] = {cause(SLOT, field): 1.0, cause(FACT, field): 1.0} | causes[word]
    return causes, anchors


def _cause_matrix(
    corpus: Sequence[Parsed], ontology: Ontology, anchors: Anchors
) -> tuple[list[str], sparse.csr_array]:
    """A row for each cause, and a column for each sentence."""
    columns: list[set[str]] = []
    subjects = {cause(SLOT, ontology.subject), cause(SLOT, TOPIC)}
    for text in corpus:
        copied = text.copied
        homes = [
            (label, anchors[label.field].intersection(text.words) if anchors and label.worded else None)
            for label in text.labels
            if label.name not in copied
            and (label.worded or not label.entity)
            and label.field in ontology.fields
            and not label.superseded
        ]
        for sentence in text.sentences:
            near = (label for label, signs in homes if not signs or not signs.isdisjoint(words_in(sentence)))
            unplaced = (c for label in near for c in causes_of(label, False))
            here = {node.label for node in sentence}
            slots = (
                c
                for label in text.labels
                if label.name in here
                for c in causes_of(label, True)[: 2 - label.entity]
            )
            # Any word can follow the subject, so that explains none.
            columns.append({cause(ACT, text.act), *unplaced, *slots} - subjects)
    counts = Counter(name for column in columns for name in column)
    # A code that only one field has says no more than that field's value does.
    fields = Counter(key for _, key in {(u.field, u.key) for text in corpus for u in text.labels if u.worded})
    for key in (key for key, count in fields.items() if count == 1):
        del counts[cause(CODED, key)]
    rows = {
        name: row for row, name in enumerate(sorted(n for n, count in counts.items() if count >= MIN_TEXTS))
    }
    cells = np.array([(rows[n], i) for i, column in enumerate(columns) for n in column if n in rows], int)
    cells = cells.reshape(-1, 2)
    matrix = sparse.csr_array(
        (np.ones(len(cells)), (cells[:, 0], cells[:, 1])), shape=(len(rows), len(columns))
    )
    return list(rows), matrix


def _explain(
    places: NDArray[np.int64],
    names: list[str],
    matrix: sparse.csr_array,
    columns: sparse.csc_array,
    preferred: NDArray[np.bool_],
) -> dict[str, float]:
    """Take the strongest cause, set its sentences aside, and repeat; give up if much is left unexplained."""
    left, own = np.ones(matrix.shape[1]), columns[:, places]
    rates: dict[str, float] = {}
    while names and len(rates) < MAX_CAUSES and (unexplained := float(left[places].sum())):
        both, caused = own @ left[places], matrix @ left if rates else np.diff(matrix.indptr).astype(float)
        strength = _g_statistic(both, caused, unexplained, left.sum())
        strength[both < WEAKEST * max(rates.values(), default=0) * caused] = 0
        # `north` always has a wind's speed beside it, but it also always has one direction.
        telling = preferred & (both >= NEARLY_ALL * len(places)) & (strength >= SIGNIFICANT)
        strength *= telling if telling.any() else 1
        best = int(np.argmax(strength.round(6)))
        if strength[best] < SIGNIFICANT:
            break
        # Counts cannot choose between fields that are always said together; nearness will, text by text.
        rivals = [
            row for row in np.flatnonzero(strength >= RIVAL * strength[best]) if names[row].startswith(SLOT)
        ]
        for row in [best, *(rivals if best in rivals else ())]:
            rates[names[row]] = round(float(both[row] / caused[row]), 4)
        left[matrix.indices[matrix.indptr[best] : matrix.indptr[best + 1]]] = 0
    stray = left[places].sum()
    if not rates or stray > STRAY * len(places):
        return {}
    background = stray / max(left.sum(), 1)
    return rates if background <= BACKGROUND * (len(places) - stray) / (len(left) - left.sum()) else {}


def _g_statistic(both: Vector, caused: Vector, found: float, total: float) -> Vector:
    """The evidence that a word is likelier with each cause than without; zero unless twice as likely."""

    def fit(hits: Vector | float, tries: Vector | float) -> Vector:
        rate = hits / np.maximum(tries, 1)
        return xlogy(hits, rate) + xlogy(tries - hits, 1 - rate)

    strength = 2 * (fit(both, caused) + fit(found - both, total - caused) - fit(found, total))
    return np.where(both * (total - caused) > 2 * (found - both) * caused, strength, 0.0)


def _points_to(rates: dict[str, float], field: str) -> bool:
    """Whether the field is a word's strongest cause, and no other field's values bring it along."""
    causes = [name.split("\t") for name in rates]
    about = [subject for kind, subject, *_ in causes if kind not in (ACT, CODED)]
    return about[:1] == [field] and all(subject == field for kind, subject, *_ in causes if kind == SLOT)


def _naming(words: Sequence[str], ontology: Ontology) -> Iterator[tuple[str, str]]:
    """The words in a field's name. A field that every record has shows no other contrast."""
    for field in sorted(ontology.fields.keys() - {ontology.subject, TOPIC}):
        parts = [part.lower() for part in name_words(field)]
        for word in words:
            letters = word.replace("-", "")
            stem = letters[:-1] if len(letters) > NAME_STEM + 1 else letters.removesuffix("s")
            if word in parts or (len(stem) >= NAME_STEM and stem in "".join(parts)):
                yield word, field


def _contrasting(corpus: Sequence[Parsed], words: set[str]) -> Iterator[tuple[str, str]]:
    """The words whose neighbours tell a field's worded values apart: `dogs` in `no dogs`, `dogs are`."""
    totals: Counter[tuple[str, str]] = Counter()
    together: Counter[tuple[tuple[str, str], tuple[str, str]]] = Counter()
    seen: Counter[tuple[str, str]] = Counter()
    for text in corpus:
        values = {(u.field, u.key) for u in text.labels if u.worded and not is_derived(u.field)}
        totals.update(values)
        pairs = {p for s in text.sentences for p in pairwise(words_in(s)) if not words.isdisjoint(p)}
        together.update(product(pairs, values))
        seen.update(pairs)
    telling: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (pair, (field, key)), count in together.items():
        usual = count >= NEARLY_ALL * seen[pair] and count >= CONTRAST * totals[field, key]
        if usual and 2 * count * -np.log(totals[field, key] / len(corpus)) >= SIGNIFICANT:
            for word in words.intersection(pair):
                telling[word, field].add(key)
    yield from sorted(place for place, keys in telling.items() if len(keys) > 1)
