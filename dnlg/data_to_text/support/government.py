"""Which words govern which value: those on the tree's path to it, and what hangs from that path."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.grammar.syntax import (
    COMPLEMENTS,
    PARENTHESIS,
    PREMODIFIERS,
    SUBJECTS,
    VERBS,
    conjuncts_before,
    is_function,
    is_relative,
    lineage,
    relation,
)
from dnlg.data_to_text.mr.graph import Triple
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.terms import PERCENT
from dnlg.data_to_text.tokens import is_currency
from dnlg.languages.relations import NUMBER

# How a word stands to a value.
VERB, ADJECTIVE, NOUN = "verb", "adjective", "noun"  # on the path: `weighing A`, `close to A`, `A wheels`
HOST = "host"  # a noun that the value only places, or that narrows it: `a pool in A`, `in the heart of A`
CLASS = "class"  # a noun that tells what something is: `an A painter`
COMPLEMENT = "complement"  # off the path, but needed by a word on it: `the rent is A`, `up to A`
ADJUNCT = "adjunct"  # off the path and optional: `A square metres`, `a nice A restaurant`
MODIFIER = "modifier"  # the marker of a value that stands before its noun

_NEEDED = COMPLEMENTS | SUBJECTS | {"quantmod", "ending", "prt", "fixed", "pcomp"}


@dataclass(frozen=True)
class Use:
    place: int
    word: str
    kind: str
    head: str  # the word that it hangs from; empty for a value


@dataclass(frozen=True)
class Governed:
    """One fact as a sentence says it."""

    place: int  # of its slot, or its first cue word
    triple: Triple
    label: Label
    marker: str  # its preposition, or else its relation
    governor: str  # the word that the marker hangs from; empty for a value
    uses: tuple[Use, ...]
    is_conjunct: bool  # it, or the phrase that holds it, has the marker of an earlier one

    @property
    def topics(self) -> tuple[str, ...]:
        """What its wording is learned under: its field, and its value too if that has wording of its own."""
        field, sort = self.triple[1], self.label.sort
        own = (f"{field}{sort}",) if sort[:1] in ("=", "~") and sort else ()
        return own if self.label.worded else (field, *own)


def government(each: Resolved) -> list[Governed]:
    paths = [_path(each, place, triple[0]) for place, triple in each.said]
    on_any = {at for path in paths for at in path}
    hanging = {at: _hang(each, at, on_any) for at in range(len(each.sentence)) if at not in on_any}
    found = []
    for (place, triple), path in zip(each.said, paths, strict=True):
        kinds = {at: _kind(each, at, path) for at in path}
        kinds |= {at: kind for at, (host, kind) in hanging.items() if host in path}
        # Whatever the parse, the words that touch a number may be what says it: `aged 41`.
        is_number = each.graph.labels[triple[2]].form == NUMBER and bool(each.sentence[place].label)
        beside = {
            at for at in (place - 1, place + 1) if is_number and 0 <= at < len(each.sentence)
        } - kinds.keys()
        kinds |= dict.fromkeys(beside, ADJUNCT)
        uses = (
            Use(at, each.words[at], kind, "" if at in beside else _word(each, each.sentence[at].head))
            for at, kind in sorted(kinds.items())
            if is_claiming(each, at)
        )
        below_verb = takewhile(lambda at: each.sentence[at].upos not in VERBS, path)
        shares = any(relation(each.sentence[at]) == "conj" for at in below_verb)
        found.append(
            Governed(place, triple, each.graph.labels[triple[2]], *link(each, place), tuple(uses), shares)
        )
    return found


def is_claiming(each: Resolved, place: int) -> bool:
    """Whether a word needs support: it is neither a value nor grammar."""
    word, language = each.sentence[place], each.language
    is_grammar = is_function(word) or each.words[place] in language.auxiliaries or is_relative(word)
    return not (word.label or is_grammar)


def link(each: Resolved, place: int) -> tuple[str, str]:
    """A word's marker, and what that hangs from."""
    sentence = each.sentence
    first = [place, *conjuncts_before(sentence, place)][-1]
    word = sentence[first]
    if relation(word) == "pobj":
        return each.words[word.head], _word(each, sentence[word.head].head)
    cases = [at for at in each.with_relation(first, ("case",)) if at < first]
    if cases:
        return each.words[cases[0]], _word(each, word.head)
    if any(relation(sentence[at]) == PARENTHESIS for at in lineage(sentence, first)):
        return PARENTHESIS, ""
    is_modifier = relation(word) in PREMODIFIERS and first < word.head
    return MODIFIER if is_modifier else relation(word), _word(each, word.head)


def _word(each: Resolved, place: int) -> str:
    return "" if place < 0 or each.sentence[place].label else each.words[place]


def _above(each: Resolved, place: int) -> list[int]:
    """A word and its heads. A conjunct hangs where the first one does: `built` is not over `sold`."""
    line = []
    while place >= 0:
        line.append(place)
        place = each.sentence[[place, *conjuncts_before(each.sentence, place)][-1]].head
    return line


def _path(each: Resolved, place: int, subject: int) -> list[int]:
    """From a value to the nearest mention of its subject, or else to the top of its clause."""
    line = _above(each, place)
    paths = [line]
    for other in (_above(each, at) for at, node in each.nodes.items() if node == subject):
        if meeting := [at for at in line if at in other]:
            paths.append(line[: line.index(meeting[0]) + 1] + other[1 : other.index(meeting[0])][::-1])
    return min(paths[1:] or paths, key=len)


def _kind(each: Resolved, place: int, path: list[int]) -> str:
    word = each.sentence[place]
    if word.upos in VERBS:
        return VERB
    if word.upos in ("ADJ", "ADV"):
        return ADJECTIVE
    if each.classified(place) is not None:
        return CLASS
    below = [at for at in path if each.sentence[at].head == place and at > place]
    markers = [each.words[at] if each.sentence[at].upos == "ADP" else link(each, at)[0] for at in below]
    is_host = any(m in each.language.prepositions - each.language.relational for m in markers)
    is_between = bool(markers) and link(each, place)[0] in each.language.prepositions  # `in the heart of A`
    return HOST if is_host or is_between else NOUN


def _hang(each: Resolved, place: int, on_path: set[int]) -> tuple[int, str]:
    """The nearest word on a path that this one hangs from, and how."""
    line = _above(each, place)
    host = next((at for at in line if at in on_path), -1)
    word = each.sentence[place]
    if each.classified(place) is not None:
        return host, CLASS
    is_sign = is_currency(each.words[place]) or each.words[place] == PERCENT
    is_needed = word.head == host and (relation(word) in _NEEDED or is_sign)
    is_limit = host in each.nodes and word.head == host and relation(word) == "advmod"  # `about 20`
    return host, COMPLEMENT if is_needed or is_limit else ADJUNCT


def frame_of(each: Resolved, verb: int, dependents: Iterable[int]) -> str:
    """A verb with the prepositions of these of its dependents: `born in on`."""
    markers = set()
    for at in dependents:
        if relation(each.sentence[at]) in ("prep", "agent"):
            markers.add(each.words[at])
        elif relation(each.sentence[at]) == "obl":
            markers.add(link(each, at)[0])
    return " ".join([each.words[verb], *sorted(markers)])
