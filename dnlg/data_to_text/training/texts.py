"""From rows to an ontology, and to texts that are aligned with their facts and parsed."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import starmap

from dnlg.data_to_text.alignment import align as alignment
from dnlg.data_to_text.alignment import observing
from dnlg.data_to_text.alignment.align import Aligned, NeedsShares, by_act
from dnlg.data_to_text.alignment.concluding import learn_field, with_units_shared
from dnlg.data_to_text.alignment.ontology import Ontology, likeliest_subject
from dnlg.data_to_text.alignment.parse import sentences_of, with_trees
from dnlg.data_to_text.alignment.style import PROSE, Observation, Style, learn_style
from dnlg.data_to_text.deriving.learn_rules import learn_rules
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.inflection.learned import Inflections
from dnlg.data_to_text.inflection.translations import learn_spellings
from dnlg.data_to_text.kinds import Kind, kind_of, types_in
from dnlg.data_to_text.layout.reading import plain_text
from dnlg.data_to_text.mr.fields import Field
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.support.restating import restated
from dnlg.parsers import Parser
from dnlg.parses import Tree, Word
from dnlg.records import Record, Row

RULE_ROWS = 1_000  # a formula holds in nearly every row, so few show it, and each is tried on all of them
_STYLE = ""  # in place of a field, for what is observed of none

_word = lru_cache(maxsize=1 << 16)(Word)  # most words recur, and finding one is quicker than making it


@dataclass(frozen=True, order=True)
class Pair:
    record: Record
    text: str


Observed = list[tuple[str, tuple[Observation, int]]]  # counts, by field
Conclusion = Field | Style
Unparsed = tuple[Aligned, list[str]]  # with each sentence as the parser will get it
Aligning = tuple[Pair, list[Unparsed]]  # with none if that takes the whole ontology


def types(row: Row) -> Iterator[tuple[str, ...]]:
    """To be counted for `blank_ontology`."""
    return ((kind, "alone") if is_alone else (kind,) for kind, is_alone in types_in(row.record))


def blank_ontology(settings: Settings, counted: Iterable[tuple[str, ...]] = ()) -> Ontology:
    """It knows only the settings, and the types of record that always came alone and so are rows."""
    seen = set(counted)
    alone = {kind for kind, *_ in seen if (kind,) not in seen}
    return Ontology(settings, PROSE, {}, row_types=tuple(sorted(alone)))


def pairs(rows: list[Row], wanted: tuple[Kind, Ontology]) -> Iterator[Pair]:
    """Those of one kind. The paper's method knows only fields and values."""
    kind, blank = wanted
    for row in rows:
        if kind == ("fields" if blank.settings.method == "paper" else kind_of(row.record, blank.row_types)):
            yield Pair(row.record, row.text or "")


def with_rules(sample: list[Pair], blank: Ontology) -> Ontology:
    """With the formulas, rankings and respellings by which further facts follow from a record's own."""
    language = blank.language
    plain = [
        (blank.as_learned(pair.record), plain_text(observing.uncontracted(pair.text, pair.record, language)))
        for pair in sample
    ]
    return replace(blank, rules=learn_rules(plain, language))


def with_spellings(sample: list[Pair], blank: Ontology) -> Ontology:
    """With the forms in which a language that inflects writes each value."""
    plain = ((blank.as_learned(pair.record), plain_text(pair.text)) for pair in sample)
    return replace(blank, inflections=Inflections(learn_spellings(plain, blank.language)))


def observe(some: list[Pair], blank: Ontology) -> list[Observed]:
    counts = Counter(found for pair in some for found in observing.observe(pair.record, pair.text, blank))
    return [[(field or _STYLE, (observation, count)) for (field, observation), count in counts.items()]]


def conclude(field: str, counts: Counter[Observation], blank: Ontology) -> list[Conclusion]:
    return [learn_style(counts) if field == _STYLE else learn_field(field, counts, blank.settings)]


def ontology_of(found: list[Conclusion], blank: Ontology) -> Ontology:
    fields = sorted((each for each in found if isinstance(each, Field)), key=lambda field: field.name)
    style = next(each for each in found if isinstance(each, Style))
    subject = likeliest_subject(fields, blank.language)
    return replace(blank, style=style, fields=with_units_shared(fields, blank.rules), subject=subject)


def steady(ontology: Ontology) -> Ontology:
    """What a few more rows seldom change, so that the texts that it aligns need not be aligned again."""
    return alignment.without_shares(ontology)


def align(some: list[Pair], ontology: Ontology) -> Iterator[Aligning]:
    for pair in some:
        try:
            texts = by_act(alignment.align(pair.record, pair.text, ontology))
            yield pair, [(text, parser_inputs(text, ontology)) for text in texts]
        except NeedsShares:
            yield pair, []


def parser_inputs(text: Aligned, ontology: Ontology) -> list[str]:
    return [json.dumps(words) for words in sentences_of(text, ontology)]


def parse_words(sentences: list[str], parser: Parser) -> Iterator[tuple[str, str]]:
    trees = parser.parse([json.loads(sentence) for sentence in sentences])
    return zip(
        sentences, (json.dumps([[*vars(word).values()] for word in tree]) for tree in trees), strict=True
    )


def label_trees(rows: list[tuple[Unparsed, dict[str, str]]], ontology: Ontology) -> Iterator[Parsed]:
    for (text, sentences), parses in rows:
        if sentences:
            yield restated(with_parses(text, parses, ontology), ontology)


def with_parses(text: Aligned, parses: dict[str, str], ontology: Ontology) -> Parsed:
    """`parses` are what `parse_words` gave."""
    return with_trees(text, ontology, partial(_tree, parses))


def _tree(parses: dict[str, str], words: tuple[str, ...]) -> Tree:
    return tuple(starmap(_word, json.loads(parses[json.dumps(words)])))
