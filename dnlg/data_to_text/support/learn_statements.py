"""Finds the words that texts have just when a condition holds: `sold out`, `large`, `free delivery`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.grammar.parsed import Parsed, words_in
from dnlg.data_to_text.grammar.syntax import VERBS, is_content, lineage, relation
from dnlg.data_to_text.mr.conditions import LESS, MORE, Condition, Statement
from dnlg.data_to_text.support.columns import Columns, Fit, Mask
from dnlg.data_to_text.support.learn_conditions import SURE
from dnlg.data_to_text.support.lexicon import is_named_by

LEAST = 4  # texts with the word
NEARLY_ALL = 0.94  # of its uses that meet the condition, and of the texts that meet it which have it
HELD_OUT = 0.9  # of the held-out texts that meet it, those that must have the word
OFTEN = 0.01  # of the texts; a rarer word is not worth the search
UNQUOTED = 0.1

Places = Mapping[int, set[int]]  # by text, the sentences that have a word


def learn_statements(corpus: Sequence[Parsed], survey: Survey) -> tuple[Statement, ...]:
    if len({text.act for text in corpus}) > 1:  # an act decides on more words than any value does
        return ()
    columns, places = Columns(corpus, survey.language), _places(corpus, survey)
    fits: dict[Condition, list[str]] = defaultdict(list)
    for word, found in places.items():
        varies = max(LEAST, OFTEN * len(corpus)) <= len(found) <= len(corpus) - LEAST
        fit = _fit(columns.mask(found), columns, survey) if varies else None
        if fit and not is_named_by(word, fit.condition.field, survey.language) and not _is_tie(fit, survey):
            fits[fit.condition].append(word)
    statements = []
    for condition, words in sorted(fits.items()):
        for together in _by_sentence(words, places):
            texts = [corpus[number] for number in places[together[0]]]
            quoted = sum(
                any(u.field == condition.field and u.name in t.copied for u in t.labels) for t in texts
            )
            replaces = quoted <= UNQUOTED * len(texts) and condition.field in survey.fields
            statements.append(Statement(condition, together, replaces and not condition.against))
    return tuple(statements)


def _places(corpus: Sequence[Parsed], survey: Survey) -> dict[str, dict[int, set[int]]]:
    """A verb that mostly leads up to a value is that value's wording, which has its own conditions."""
    places: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    governing, language = Counter[str](), survey.language
    for number, text in enumerate(corpus):
        subjects = {label.name for label in text.labels if label.field == survey.subject}
        for position, sentence in enumerate(text.sentences):
            slots = (at for at, node in enumerate(sentence) if node.label and node.label not in subjects)
            above = {head for at in slots for head in lineage(sentence, at)}
            for at, (word, node) in enumerate(zip(words_in(sentence), sentence, strict=True)):
                is_telling = is_content(node) or word in language.negators or relation(node) == "prt"
                if is_telling and word not in language.auxiliaries:
                    places[word][number].add(position)
                    governing[word] += at in above and node.upos in VERBS
    return {word: found for word, found in places.items() if 2 * governing[word] < len(found)}


def _fit(used: Mask, columns: Columns, survey: Survey) -> Fit | None:
    # A field's wording goes with that field, whatever else its records have in common.
    if any(_coincide(used, present) for present in columns.present.values()):
        return None
    worded = (f for f in columns.categories if survey.field(f).worded or survey.field(f).framed)
    if any(_coincide(used, has) for field in worded for has in columns.categories[field].values()):
        return None
    for given in _scopes(used, columns):
        fit = columns.best_fit(used, given)
        if (
            fit
            and fit.evidence >= SURE
            and _coincide(used, fit.inside)
            and _is_open(fit, used, columns, survey)
        ):
            met = columns.held_out(used, given)
            if (met & used).sum() >= max(2, HELD_OUT * met.sum()):
                return fit
    return None


def _is_tie(fit: Fit, survey: Survey) -> bool:
    """Whether there is a winner decides which fields a text has, and its words are theirs."""
    compared = {fit.condition.field, fit.condition.against}
    is_sided = (LESS in fit.condition.values) != (MORE in fit.condition.values)
    return not is_sided and any({*ranking.by} == compared for ranking in survey.rules.rankings)


def _scopes(used: Mask, columns: Columns) -> Iterator[Mask]:
    """The texts of each column that could explain the word. Columns that are given together share theirs."""
    seen = set()
    for present in columns.present.values():
        if (used & present).sum() >= NEARLY_ALL * used.sum() and (
            key := present.sum() * 20 // columns.size
        ) not in seen:
            seen.add(key)
            yield present


def _coincide(used: Mask, inside: Mask) -> bool:
    return bool((used & inside).sum() >= NEARLY_ALL * max(used.sum(), inside.sum()))


def _is_open(fit: Fit, used: Mask, columns: Columns, survey: Survey) -> bool:
    """A worded or framed value has wording of its own. Only a range of several such numbers needs a rule."""
    field = survey.field(fit.condition.field)
    if not (field.worded or field.framed) or fit.condition.against:
        return True
    return (
        not field.framed and field.name in columns.numbers and len(set(columns.numbers[field.name][used])) > 1
    )


def _by_sentence(words: Sequence[str], places: Mapping[str, Places]) -> list[tuple[str, ...]]:
    groups: list[list[str]] = []
    for word in words:
        for group in groups:
            shared = sum(
                bool(found & places[group[0]].get(text, set())) for text, found in places[word].items()
            )
            if 2 * shared > len(places[word]):
                group.append(word)
                break
        else:
            groups.append([word])
    return list(map(tuple, groups))
