"""A training sentence as agreement sees it. Parsers of small treebanks err, so word order counts for most."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.parse import as_written
from dnlg.data_to_text.grammar.parsed import Node, Parsed, Sentence
from dnlg.data_to_text.grammar.syntax import NOUNS, VERBS, is_connector
from dnlg.data_to_text.inflection.learned import column_of, is_word
from dnlg.languages import Language
from dnlg.languages.inflection import DEFINITE, GENDERS, INDEFINITE, OWNER, Row, genders_in
from dnlg.treebank import parse_feats

MODIFIERS = 5  # words before a noun that may agree with it

Fit = tuple[Row, frozenset[str]]  # a row that has a word, and the genders in which it does


def fitting(word: str, following: str, rows: Sequence[Row], language: Language) -> list[Fit]:
    def genders(row: Row) -> frozenset[str]:
        forms = zip(GENDERS, row.forms, strict=True)
        return frozenset(g for g, form in forms if form and word in (form, language.before(form, following)))

    return [(row, found) for row in rows if (found := genders(row))]


class Clause:
    def __init__(
        self,
        sentence: Sentence,
        written: Sequence[str],
        text: Parsed,
        adjectival: Collection[str],
        ontology: Ontology,
    ) -> None:
        """`written` has each node as the text has it. `adjectival` are the columns of adjectives."""
        self.sentence, self.written, self.ontology, self.language = (
            sentence,
            written,
            ontology,
            ontology.language,
        )
        self.words = [word.lower().replace("’", "'") for word in written]
        self.feats = [parse_feats(node.feats) for node in sentence]
        labels = {label.name: label for label in text.labels}
        self.labels = {at: labels[node.label] for at, node in enumerate(sentence) if node.label}
        self.values = {at: label for at, label in self.labels.items() if is_word(label)}
        self.adjectives = {at for at, label in self.values.items() if column_of(label) in adjectival}
        self.is_graph = any(label.entity for label in labels.values())
        # A turn of a dialogue is about nothing that is named.
        self.is_turn = bool(text.act) and ontology.subject not in labels
        self.closed, self.noun_after = cache(self._closed), cache(self._noun_after)

    def word(self, at: int) -> str:
        """As a context, in which a value is its column."""
        if at in self.labels:
            return f"⟦{column_of(self.labels[at])}⟧"
        return self.words[at] if 0 <= at < len(self.words) else ""

    def is_changed(self, at: int) -> bool:
        return self.words[at] in self.ontology.inflections.spellings.get(self.labels[at].key, ())

    def is_noun(self, at: int) -> bool:
        if at not in self.labels:
            return self.sentence[at].upos in NOUNS and not self.closed(at)
        return at in self.values and at not in self.adjectives and not self._is_inner(at)

    def _is_inner(self, at: int) -> bool:
        """`die Apollo Mission`, `der Apollo-Flug`."""
        after = self.sentence[at + 1]
        is_head = after.upos in NOUNS and not after.label and not self.language.head_first
        return is_head or after.word[0] == "-"

    def is_preposition(self, at: int) -> bool:
        return at >= 0 and at not in self.labels and self.sentence[at].upos == "ADP"

    def is_finite(self, at: int) -> bool:
        is_helped = at > 0 and self.sentence[at - 1].upos == "AUX" and self.sentence[at].upos == "VERB"
        return self.sentence[at].upos in VERBS and self.feats[at].get("VerbForm") == "Fin" and not is_helped

    def is_modifier(self, at: int) -> bool:
        if at in self.labels:
            return at in self.adjectives
        is_determiner = any(row.kind in (DEFINITE, INDEFINITE, OWNER) for row, _ in self.closed(at))
        is_participle = self.feats[at].get("VerbForm") == "Part" and "Gender" in self.feats[at]
        return is_determiner or is_participle or self.sentence[at].upos in ("DET", "ADJ")

    def _noun_after(self, at: int) -> int | None:
        """That a word stands before as its determiner or adjective."""
        if not self.is_modifier(at) or (self.language.head_first and self._follows_noun(at)):
            return None
        for place in range(at + 1, len(self.sentence)):
            if self.is_noun(place):
                return place
            is_joint = is_connector(self.sentence[place]) and self.is_modifier(place + 1)
            is_number = place not in self.values and (
                place in self.labels or self.sentence[place].upos == "NUM"
            )
            if is_number and not self.is_determiner(at):  # `garanti 2 ans`
                break
            is_between = self.sentence[place].upos == "ADV" or place in self.labels or is_joint or is_number
            if self.is_determiner(place) or not (self.is_modifier(place) or is_between):
                break
        return None

    def _follows_noun(self, at: int) -> bool:
        return not self.is_determiner(at) and self.noun_before(at) is not None

    def noun_before(self, at: int) -> int | None:
        """With nothing between but other adjectives."""
        for place in range(at - 1, -1, -1):
            if self.is_noun(place):
                return place
            is_between = self.sentence[place].upos == "ADV" or is_connector(self.sentence[place])
            if self.is_determiner(place) or not (self.is_modifier(place) or is_between):
                break
        return None

    def is_determiner(self, at: int) -> bool:
        is_listed = any(row.kind in (DEFINITE, INDEFINITE) for row, _ in self.closed(at))
        return at not in self.labels and (is_listed or self.sentence[at].upos == "DET")

    def modifiers(self, noun: int) -> list[int]:
        return [at for at in range(max(noun - MODIFIERS, 0), noun) if self.noun_after(at) == noun]

    def start(self, noun: int) -> int:
        return min(self.modifiers(noun), default=noun)

    def _closed(self, at: int) -> list[Fit]:
        """The language's own rows for a word, or for the article that a contraction holds."""
        if at in self.labels or at + 1 == len(self.words):
            return []
        return fitting(self.words[at], self.words[at + 1], self.language.rows, self.language)

    def determiner(self, noun: int) -> list[Fit]:
        """Its rows, be it a word or a part of a contraction."""
        start = self.start(noun)
        if start < noun and (own := self.closed(start)):
            return own
        _, article = self.language.split.get(self.word(start - 1), ("", ""))
        return fitting(article, "", self.language.rows, self.language)

    def after(self, at: int) -> str:
        """The kind of determiner that an adjective follows, if its ending can depend on that."""
        noun = self.noun_after(at)
        if noun is None or not self.language.declines_by_determiner:
            return ""
        kinds = (INDEFINITE if row.kind == OWNER else row.kind for row, _ in self.determiner(noun))
        return next((kind for kind in kinds if kind in (DEFINITE, INDEFINITE)), "")

    def fits(self, at: int) -> list[Fit]:
        """The language's own rows for any word."""
        if at in self.labels or self.closed(at) or not self.written[at].islower():
            return self.closed(at)
        rows = [
            row for stem in self.language.stems(self.words[at]) for row in self.language.adjective_rows(stem)
        ]
        if self.language.declines_by_determiner:  # such an adjective agrees only before its noun
            rows = [row for row in rows if self.noun_after(at) is not None and row.kind == self.after(at)]
        return fitting(self.words[at], "", rows, self.language)

    def shows(self, at: int) -> frozenset[str]:
        """The genders that a word's form allows; none if it tells nothing."""
        return frozenset().union(*(found for _, found in self.fits(at))) or genders_in(self.feats[at])


def clauses_of(text: Parsed, adjectival: Collection[str], ontology: Ontology) -> Iterator[Clause]:
    """A contraction is split where its article goes with a value."""
    tokens = [[node.word for node in sentence] for sentence in text.sentences]
    for sentence, written in zip(text.sentences, as_written(tokens, text.spellings), strict=True):
        clause = Clause(sentence, written, text, adjectival, ontology)
        words, added = dict[int, Node](), dict[int, list[Node]]()
        for noun in filter(clause.is_noun, clause.values):
            at = clause.start(noun) - 1
            if pair := ontology.language.split.get(clause.word(at)):
                words[at] = replace(sentence[at], word=f" {pair[0]}", upos="ADP")
                added[at + 1] = [Node(f" {pair[1]}", "", "DET", noun, "det", "DET", sentence[at].feats)]
        for at in sorted(words, reverse=True):
            written[at : at + 1] = ontology.language.split[clause.words[at]]
        yield Clause(edited(sentence, words, added), written, text, adjectival, ontology) if words else clause


def edited(
    sentence: Sentence,
    changed: Mapping[int, Node],
    added: Mapping[int, Sequence[Node]],
    gone: Collection[int] = (),
) -> Sentence:
    """`added` nodes go before some places, and have the old places of their heads."""
    nodes, places = list[Node](), {-1: -1}
    for at, node in enumerate(sentence):
        nodes += added.get(at, ())
        if at not in gone:
            places[at] = len(nodes)
            nodes.append(changed.get(at, node))

    def head(at: int) -> int:
        return places[at] if at in places else head(sentence[at].head)

    return tuple(replace(node, head=head(node.head)) for node in nodes)
