"""Learns the article and the preposition that a name takes: `in der Schweiz`, `au Japon`, `na Smíchově`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from dnlg.data_to_text.inflection.clauses import Clause
from dnlg.data_to_text.inflection.learn_forms import Mention
from dnlg.data_to_text.inflection.learn_genders import Value, value_of, winners
from dnlg.data_to_text.inflection.learned import ENTITIES, column_of
from dnlg.languages.inflection import DEFINITE, Lexeme

EXPECTED, MIXED = 2.0, 0.15  # pairs of one value's mentions that chance would make differ; the most that may
USUAL = 0.75  # of a column's values, those that must take a preposition for a new value to take it too
STEM = 4  # letters, by which the forms of the word before a preposition count as one

Seen = Mapping[Value, Counter[str]]


def article_before(clause: Clause, at: int) -> str:
    """The definite one, if it stands right before a value."""
    rows = clause.language.rows
    listed = [row for row, _ in clause.closed(at - 1) if row.family == rows[0].family] if at else []
    is_parsed = not rows and at > 0 and clause.feats[at - 1].get("Definite") == "Def"
    return clause.words[at - 1] if (listed or is_parsed) and clause.noun_after(at - 1) == at else ""


def _preposition(clause: Clause, at: int) -> int | None:
    before = at - 1 - bool(article_before(clause, at))
    return before if clause.is_preposition(before) else None


def _alternate(seen: Seen, one: str, other: str) -> bool:
    """Whether it is the value that decides between two words."""
    counts = [(own[one], own[other]) for own in seen.values()]
    ones, others = (sum(side) for side in zip(*counts, strict=True))
    pairs = sum((a + b) * (a + b - 1) / 2 for a, b in counts)
    expected = pairs * 2 * ones * others / max(ones + others, 1) ** 2
    are_usual = {one, other} <= {max(own, key=own.__getitem__) for own in seen.values() if own}
    return are_usual and expected >= EXPECTED and sum(a * b for a, b in counts) <= MIXED * expected


class Places:
    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._mentions = [(clause, at) for clause, at in mentions if clause.is_noun(at)]
        self.prepositions: dict[str, dict[Value, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        articles: dict[str, dict[Value, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        contexts: dict[tuple[str, str], set[str]] = defaultdict(set)
        for clause, at in self._mentions:
            column, value = column_of(clause.values[at]), value_of(clause.values[at])
            if (before := _preposition(clause, at)) is not None and column != ENTITIES:
                word = clause.language.base_form(clause.language.unelided(clause.words[before]))
                self.prepositions[column][value][word] += 1
                articles[column][value][DEFINITE * bool(article_before(clause, at))] += 1
                contexts[column, clause.word(before - 1)[:STEM]].add(word)
        self._mixed = {ENTITIES, *(name for name, seen in articles.items() if _alternate(seen, DEFINITE, ""))}
        pairs = {
            (name, *pair) for (name, _), words in contexts.items() for pair in combinations(sorted(words), 2)
        }
        self._rivals = sorted(each for each in pairs if _alternate(self.prepositions[each[0]], *each[1:]))

    def owns_article(self, clause: Clause, at: int) -> bool:
        """Whether an article here is the name's own, and no part of the wording."""
        label = clause.values[at]
        is_country = label.key in clause.language.countries and bool(clause.language.rows)
        return clause.is_noun(at) and (column_of(label) in self._mixed or is_country)

    def lexemes(self, cases: Iterable[str]) -> dict[Value, Lexeme]:
        """From the case of each of the nouns' mentions."""
        seen: dict[Value, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for (clause, at), case in zip(self._mentions, cases, strict=True):
            article, before = article_before(clause, at), _preposition(clause, at)
            if self.owns_article(clause, at) and (article or before is not None or not at):
                place = case if before is None else clause.language.unelided(clause.words[before])
                seen[value_of(clause.values[at])][place][article] += 1
        found = {}
        for value, places in seen.items():
            total = sum(places.values(), Counter[str]())
            if 2 * total[""] < total.total():
                own = ((place, max(winners(counts))) for place, counts in sorted(places.items()))
                found[value] = Lexeme(
                    articles=tuple(each for each in own if each[1][-1:] != "'"), definite=True
                )
        for column, one, other in self._rivals:
            for value, counts in self.prepositions[column].items():
                if counts[one] != counts[other]:
                    pair = (one, other) if counts[other] > counts[one] else (other, one)
                    found[value] = found.get(value, Lexeme()).over(Lexeme(prepositions=(pair,)))
        return found

    def stranger(self, column: str) -> Lexeme:
        """A new value takes the usual preposition, if there is one."""
        prepositions, lacks = list[tuple[str, str]](), list[str]()
        for pair in (each[1:] for each in self._rivals if each[0] == column):
            takers = Counter(word for own in self.prepositions[column].values() for word in pair if own[word])
            rare, usual = sorted(pair, key=takers.__getitem__)
            if takers[usual] >= USUAL * takers.total():
                prepositions.append((rare, usual))
            else:
                lacks += pair
        return Lexeme(prepositions=tuple(prepositions), lacks=tuple(lacks))
