"""Finds a record's entities in its text: by name, however it is spelled, and by pronoun."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.survey import clean
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, slot, tokenise
from dnlg.data_to_text.triples.graph import Graph
from dnlg.data_to_text.triples.terms import GROUPED, Term, bare_key, spellings
from dnlg.languages import Grammar, Language
from dnlg.languages.grammar import DATE, NAME, QUANTITY

LOOSE = "loose"  # a way of writing a name that alignment accepts, but that generation never uses
PRONOUN = "pronoun"
_LONGEST = 60  # tokens in a name


@dataclass(frozen=True)
class Mention:
    node: int
    way: str  # one of the term's spellings, `LOOSE` or `PRONOUN`
    written: str


def find_names(graph: Graph, text: str, language: Language, grammar: Grammar) -> tuple[Tokens, list[Mention]]:
    """The text with a slot for each name. A slot's label is its place in the list of mentions."""
    tokens = [part for token in tokenise(clean(text), language) for part in _parted(token)]
    keys = [bare_key(token) for token in tokens]
    known = _keys(graph.terms, grammar)
    longest = max(map(len, known), default=0)
    matches = []
    for start in (index for index, key in enumerate(keys) if key):
        joined = ""
        for end in range(start, min(len(tokens), start + _LONGEST)):
            joined += keys[end]
            if len(joined) > longest:
                break
            if keys[end] and joined in known:
                matches.append((-len(joined), start, end + 1, known[joined]))
    taken: set[int] = set()
    placed = {}
    for _, start, end, (node, way) in sorted(matches):
        written = "".join(tokens[start:end]).strip()
        if taken.isdisjoint(range(start, end)) and not (
            way == LOOSE and len(written) < 4 and written.islower()
        ):
            end = _closed(tokens, start, end)
            taken.update(range(start, end))
            placed[start] = Mention(node, _exact(way, written, graph.terms[node], grammar), written)
    found: list[str] = []
    mentions: list[Mention] = []
    for index, token in enumerate(tokens):
        if index in placed:
            found.append(slot(str(len(mentions)), " " * (token[0] == " " or not index)))
            mentions.append(placed[index])
        elif index not in taken:
            found.append(token)
    return tuple(found), mentions


def _exact(way: str, written: str, term: Term, grammar: Grammar) -> str:
    """Folding hides whether a number's digits are grouped."""
    return (
        GROUPED if spellings(term, grammar).get(GROUPED) == written and grammar.thousands in written else way
    )


def _parted(token: str) -> Sequence[str]:
    """`30m` is a number and its unit."""
    found = re.fullmatch(r"( ?\d[\d.,]*)(?!st$|nd$|rd$|th$|s$)([a-z]+)", token)
    return (found[1], f" {found[2]}") if found else (token,)


def _closed(tokens: Sequence[str], start: int, end: int) -> int:
    """Take in a bracket that the name opened, and the last stop of its initials."""
    inside, (after, then) = "".join(tokens[start:end]), (*tokens[end : end + 2], "", "")[:2]
    is_initial = after == "." and re.search(r"\.\w$", inside) and (then == "," or then.strip().islower())
    return end + bool(is_initial or (after == ")" and inside.count("(") > inside.count(")")))


def _keys(terms: Sequence[Term], grammar: Grammar) -> dict[str, tuple[int, str]]:
    """A term's own text wins over another's short form. A short form that two terms share finds neither."""
    rivals: dict[str, dict[int, str]] = defaultdict(dict)
    for node, term in enumerate(terms):
        ways = spellings(term, grammar)
        for way, written in [*ways.items(), *((LOOSE, loose) for loose in _loose(term, ways, grammar))]:
            rivals[bare_key(written)].setdefault(node, way)
    known = {key: next(iter(found.items())) for key, found in rivals.items() if len(found) == 1}
    for node, term in reversed(list(enumerate(terms))):
        known[bare_key(term.text)] = node, rivals[bare_key(term.text)][node]
    return {key: found for key, found in known.items() if key}


def _loose(term: Term, ways: dict[str, str], grammar: Grammar) -> Iterator[str]:
    if term.form in (DATE, NAME):
        yield from (
            way.partition(" ")[2] for way in ways.values() if way.lower().split()[0] == grammar.article
        )
    if term.form == QUANTITY:
        yield from (written.replace("re", "er") for written in ways.values())
    if term.form == NAME:
        short = min(ways.values(), key=len)
        words = short.split()
        yield from (f"{short}s", short.removesuffix("s"), short.replace("&", grammar.conjunction))
        yield " ".join(word for word in words if word != grammar.article)
        if len(words) > 1 and all(word[0].isupper() for word in words):
            yield from ("".join(word[0] for word in words), f"{words[0]} {words[-1]}", words[-1])


def find_pronouns(
    sentences: Sequence[Tokens], mentions: list[Mention], graph: Graph, grammar: Grammar
) -> Iterator[Tokens]:
    """Give slots, and new mentions, to the pronouns and the likes of `this town` whose entity is clear.

    A pronoun stands for an entity already named: the subject of the next object that is new to the text.
    """
    owners = {owner: pronoun for pronoun, owner in grammar.possessives.items()}
    named: set[int] = set()
    for sentence in sentences:
        tokens: list[str] = []
        skipped = -1
        for index, token in enumerate(sentence):
            word = token.strip().lower()
            if is_slot(token):
                named.add(mentions[int(label_of(token))].node)
            is_pronoun = word in owners or word in grammar.possessives
            if is_pronoun or word == grammar.article or word in grammar.demonstratives:
                later = [mentions[int(label_of(t))].node for t in sentence[index:] if is_slot(t)]
                node = _subject(graph, [node for node in later if node not in named], named)
                noun = sentence[index + 1].strip()
                if node is not None and (is_pronoun or _is_class(word, noun, graph.terms[node], grammar)):
                    tokens += [slot(str(len(mentions))), *[grammar.genitive] * (word in owners)]
                    mentions.append(Mention(node, PRONOUN, owners.get(word, word) if is_pronoun else ""))
                    skipped = index + (not is_pronoun)
            if index > skipped:
                tokens.append(token)
        yield tuple(tokens)


def _subject(graph: Graph, new: Sequence[int], named: set[int]) -> int | None:
    subjects = {subject for subject, _, value in graph.triples if value in new[:1] and subject in named}
    return subjects.pop() if len(subjects) == 1 else None


def _is_class(determiner: str, noun: str, term: Term, grammar: Grammar) -> bool:
    """`the bridge` stands for an entity that has `Bridge` in its name, and `this` for any."""
    if not noun.isalpha() or noun in grammar.auxiliaries or noun in grammar.prepositions:
        return False
    return determiner in grammar.demonstratives or noun.lower() in term.text.lower().split()
