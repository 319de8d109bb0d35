"""Parses aligned texts. The parser sees ordinary words: a stand-in for each value, and endings joined on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.data_to_text.alignment.align import Aligned
from dnlg.data_to_text.alignment.concluding import ANY_NAME, ANY_NUMBER, stand_in
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Node, Parsed, Sentence
from dnlg.data_to_text.inflection.learned import is_word
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.tokens import Tokens, is_ending, is_slot, label_of
from dnlg.languages import Language
from dnlg.languages.relations import DATE, NUMBER, QUANTITY, YEAR
from dnlg.parses import Tree

MAX_WORDS = 200  # a longer sentence is no example to follow, and can exhaust a parser's memory

_NAMES = ("Paris", "Boston", "Canada", "Oslo")
_node = lru_cache(maxsize=1 << 16)(Node)  # most nodes recur, and finding one is quicker than making it


@dataclass(frozen=True)
class _Input:
    words: Tokens
    starts: tuple[int, ...]  # each word's first token


def sentences_of(text: Aligned, ontology: Ontology) -> list[Tokens]:
    """What the parser is to be given."""
    return [given.words for _, given in _inputs(text, ontology)]


def with_trees(text: Aligned, ontology: Ontology, tree_of: Callable[[Tokens], Tree]) -> Parsed:
    nodes = (_nodes(tokens, given, tree_of(given.words)) for tokens, given in _inputs(text, ontology))
    homes = (
        home for home, tokens in zip(text.homes, text.sentences, strict=False) if len(tokens) <= MAX_WORDS
    )
    return Parsed(
        text.act, text.labels, tuple(nodes), text.example, text.spellings, text.blocks, tuple(homes)
    )


def as_written(sentences: Sequence[Sequence[str]], spellings: Sequence[tuple[str, str]]) -> list[list[str]]:
    """Each token without its space, and each slot as the text has its value, if that was kept."""
    mentions: dict[str, list[str]] = defaultdict(list)
    for label, written in reversed(spellings):
        mentions[label].append(written)
    return [
        [own.pop() if (own := mentions[label_of(t)]) else t.strip() for t in tokens] for tokens in sentences
    ]


def _inputs(text: Aligned, ontology: Ontology) -> list[tuple[Tokens, _Input]]:
    sentences = zip(text.sentences, as_written(text.sentences, text.spellings), strict=True)
    return [
        (tokens, _input(tokens, own, text, ontology)) for tokens, own in sentences if len(tokens) <= MAX_WORDS
    ]


def _input(tokens: Tokens, written: Sequence[str], text: Aligned, ontology: Ontology) -> _Input:
    labels = {label.name: label for label in text.labels}
    words: list[str] = []
    starts: list[int] = []
    for index, token in enumerate(tokens):
        if token[0] == " " and token[1:].isalpha():  # as most are
            words.append(token[1:])
            starts.append(index)
            continue
        if index and is_ending(token, tokens[index - 1]):
            words[-1] += token.removeprefix(" -")
            continue
        if _is_paired(tokens, index) or _is_paired(tokens, index - 1):  # so that neither half goes alone
            continue
        word = token.strip()
        if is_slot(token):
            label = labels[label_of(token)]
            word = _stand_in(label, sum(map(is_slot, tokens[:index])), ontology)
            word += "s" * _is_plural_noun(label, word, tokens, ontology.language)
            word = (
                ontology.language.noun_of(written[index])
                if _shows_form(label, written[index], ontology)
                else word
            )
        words.append(word)
        starts.append(index)
    words = [*map(ontology.language.before, words, words[1:]), words[-1]]
    return _Input((words[0][0].upper() + words[0][1:], *words[1:]), tuple(starts))


def _shows_form(label: Label, written: str, ontology: Ontology) -> bool:
    """Whether the parser needs the value's own word, for its gender or its case. A name it would not know."""
    if not (ontology.language.inflects and is_word(label) and written[0].isalpha()):
        return False
    is_name = label.entity or (
        label.field == ontology.subject and ontology.fields[label.field].stand_in == ANY_NAME
    )
    return not is_name or written.lower() in ontology.inflections.spellings.get(label.key, ())


def _is_plural_noun(label: Label, stand_in: str, tokens: Tokens, language: Language) -> bool:
    """After `these`, a singular stand-in would make the verb look like a noun."""
    is_noun = stand_in.islower() and not (label.entity or label.framed or language.looks_plural(stand_in))
    return is_noun and tokens[0].strip() in language.singulars and language.looks_plural(label.value)


def _is_paired(tokens: Tokens, place: int) -> bool:
    """Whether this is the dash of `122-114`."""
    around = tokens[max(place - 1, 0) : place + 2]
    return (
        len(around) == 3
        and around[1] in "-–:x"
        and is_slot(around[0])
        and is_slot(around[2])
        and around[2][0] != " "
    )


def _stand_in(label: Label, before: int, ontology: Ontology) -> str:
    """An entity's does not depend on the entity, so that few sentences differ."""
    if label.form in (DATE, YEAR):
        return "1990"
    if label.entity:
        return ANY_NUMBER if label.form in (NUMBER, QUANTITY) else _NAMES[before % len(_NAMES)]
    return stand_in(label.value) if label.framed else ontology.fields[label.field].stand_in


def _nodes(tokens: Tokens, given: _Input, tree: Tree) -> Sentence:
    words = dict(zip(given.starts, tree, strict=True))
    nodes = []
    for index, token in enumerate(tokens):
        if index in words:
            word, start = words[index], index
            head = given.starts[word.head - 1] if word.head else -1
            tags = word.relation, word.upos, word.feats, word.lemma
            nodes.append(_node(token, label_of(token), word.tag, head, *tags))
        else:
            nodes.append(_node(token, label_of(token), "ENDING", start, "ending", "X"))
    return tuple(nodes)
