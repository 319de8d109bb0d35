"""What cutting fragments needs to know of a tree, in spaCy's relations and in Universal Dependencies."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from dnlg.data_to_text.grammar.parsed import Node, Sentence
from dnlg.data_to_text.tokens import is_currency

VERBS = frozenset({"VERB", "AUX"})
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
PREMODIFIERS = frozenset({"amod", "compound", "nummod", "nmod", "npadvmod"})
NOUNS = frozenset({"NOUN", "PROPN"})
HELPERS = frozenset({"aux", "auxpass", "cop"})
PARENTHESIS = "parenthesis"  # the relation of whatever stands in brackets
_CLOSED = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "INTJ", "SYM"})
COMPLEMENTS = frozenset({"dobj", "obj", "attr", "acomp", "oprd", "xcomp"})
CLAUSES = frozenset({"conj", "advcl", "appos", "parataxis", "relcl", "acl", PARENTHESIS})
_PHRASES = frozenset({"prep", "nmod", "obl", "advmod"})
_ASIDES = frozenset({"appos", "relcl", "acl", "advcl", "prep", "nmod", "amod"})
LONGEST_ENDING = 4  # letters; more would be a word of its own

relation: Callable[[Node], str] = attrgetter("main_relation")
# Cached, so that equal nodes stay one object.
_moved = lru_cache(maxsize=1 << 16)(lambda node, head: replace(node, head=head))


def is_content(node: Node) -> bool:
    return node.upos in _CONTENT and not node.label


def is_function(node: Node) -> bool:
    """Whether a word is of a closed class, a mark or an inflection: grammar, which claims nothing."""
    word = node.word.strip()
    if node.relation == "ending":
        return len(word) <= LONGEST_ENDING
    return node.upos in _CLOSED or not (any(map(str.isalnum, word)) or is_currency(word) or word == "%")


def is_relative(node: Node) -> bool:
    return node.tag in ("WDT", "WP", "WP$", "WRB") or "PronType=Rel" in node.feats or ",Rel" in node.feats


def finite_verb(sentence: Sentence, head: int) -> int | None:
    """The place of a clause's finite verb: its head, or that head's auxiliary or copula."""
    helpers = [i for i, w in enumerate(sentence) if w.head == head and relation(w) in HELPERS]
    verbs = (i for i in sorted([head, *helpers]) if sentence[i].upos in VERBS and not sentence[i].label)
    return next((i for i in verbs if "VerbForm=Fin" in sentence[i].feats), None)


def is_connector(node: Node) -> bool:
    return node.head >= 0 and not node.label and (relation(node) == "cc" or node.word.strip() in (",", ";"))


def root_of(sentence: Sentence) -> int:
    return next(index for index, node in enumerate(sentence) if node.head < 0)


def children(sentence: Sentence, head: int) -> list[Node]:
    return [node for node in sentence if node.head == head]


def predicated_of(sentence: Sentence, index: int) -> list[Node]:
    """The subjects that a copula equates with this word, in either scheme: `she` in `she is a painter`."""
    has_copula = any(relation(node) == "cop" for node in children(sentence, index))
    verb = sentence[index].head if relation(sentence[index]) == "attr" else index if has_copula else None
    return [] if verb is None else [node for node in children(sentence, verb) if relation(node) in SUBJECTS]


def lineage(sentence: Sentence, index: int) -> Iterator[int]:
    """A node, its head, and so on up to the root."""
    while index >= 0:
        yield index
        index = sentence[index].head


def subtrees(sentence: Sentence, members: Iterable[int]) -> list[list[int]]:
    """For each node, those of `members` at or under it, in order."""
    under: list[list[int]] = [[] for _ in sentence]
    for member in members:
        index = member
        while index >= 0:
            under[index].append(member)
            index = sentence[index].head
    return under


def conjuncts_before(sentence: Sentence, index: int) -> list[int]:
    """The earlier members of a conjunct's chain, nearest first; none for any other node."""
    chain = []
    while relation(sentence[index]) == "conj" and sentence[index].head >= 0:
        chain.append(index := sentence[index].head)
    return chain


def shared_words(sentence: Sentence, first: int, later: int) -> list[int] | None:
    """What a later conjunct needs of the first to take its place, or None if it cannot."""
    one, other = sentence[first], sentence[later]
    if one.head >= 0:
        is_object = relation(one) in ("dobj", "obj", "pobj") and not one.label
        bare = not any(relation(node) == "case" for node in children(sentence, first))
        return [] if is_object and bare and one.upos == other.upos == "NOUN" else None
    has_subject = any(relation(node) in SUBJECTS for node in children(sentence, later))
    if (
        has_subject
        or other.upos not in VERBS
        or other.label
        or other.tag != one.tag
        or "Fin" not in other.feats
    ):
        return None
    # Only a subject of a word or two, with nothing else before the verb.
    simple = all(relation(node) in ("nsubj", "det") for node in sentence[:first])
    return list(range(first)) if simple and first and (sentence[first - 1].label or first == 1) else None


def is_complete(sentence: Sentence) -> bool:
    """Whether the main clause has a finite verb and a subject, or is a command."""
    root = root_of(sentence)
    dependents = children(sentence, root)
    verbs = [sentence[root], *(node for node in dependents if relation(node) in HELPERS)]
    if any(relation(node) in SUBJECTS for node in dependents):
        return any(verb.upos in VERBS and "VerbForm=Fin" in verb.feats and not verb.label for verb in verbs)
    main = sentence[root]
    return main.upos == "VERB" and not main.label and (main.tag in ("VB", "VBP") or "Mood=Imp" in main.feats)


def is_optional(sentence: Sentence, index: int, span: list[int]) -> bool:
    """Whether the sentence stays whole without this subtree."""
    node = sentence[index]
    if node.head < 0 or (span[0] > 0 and is_connector(sentence[span[0] - 1])):
        return False
    head = sentence[node.head]
    if relation(node) == "conj":
        # `A, B and C` cannot lose C alone.
        opening = [n for n in children(sentence[: node.head], node.head)[:2] if is_connector(n)]
        return any(relation(n) == "cc" for n in opening) or not (opening or relation(head) == "conj")
    if relation(node) in CLAUSES:
        return True
    if head.upos in VERBS and not head.label:
        return relation(node) in _PHRASES and any(
            relation(n) in COMPLEMENTS for n in children(sentence, node.head)
        )
    if index < node.head:
        # What follows a preposition is often its object, misparsed.
        after_preposition = span[0] > 0 and sentence[span[0] - 1].upos == "ADP" and not head.label
        return relation(node) in PREMODIFIERS and not after_preposition
    return relation(node) in _PHRASES and head.upos not in ("ADP", "ADJ")


def without_stop(sentence: Sentence) -> Sentence:
    """Where a parser has hung words on the stop, the first of them takes its place."""
    stop = len(sentence) - 1
    heads = [node.head for node in sentence[:stop]]
    if stop in heads:
        heir = heads.index(stop)
        heads = [heir if head == stop else head for head in heads]
        heads[heir] = sentence[stop].head
    return _with_heads(sentence[:stop], heads)


def is_loose_item(sentence: Sentence, index: int) -> bool:
    """Whether this is the B of `A, B`: a list's last item, with no conjunction."""
    if relation(sentence[index]) not in ("conj", "appos"):
        return False
    dependents = children(sentence, index)
    if any(node.label and node.relation == "ending" for node in dependents):  # `, 122-114` is an aside
        return False
    spliced = any(is_connector(node) for node in children(sentence[:index], index)[:1])
    return spliced and not any(relation(node) in ("cc", "conj") for node in dependents)


def tidy(sentence: Sentence) -> Sentence:
    """Chain conjuncts, and hang each comma or conjunction on the phrase that it would leave with."""
    sentence = _with_brackets_apart(sentence)
    if not any(is_connector(node) or relation(node) == "conj" for node in sentence):
        return sentence
    # Parsers take the B of `A, B and C` for an apposition to A.
    listed = {node.head: index for index, node in enumerate(sentence) if relation(node) == "conj"}
    sentence = tuple(
        replace(node, relation="conj")
        if relation(node) == "appos" and listed.get(node.head, 0) > index
        else node
        for index, node in enumerate(sentence)
    )
    heads = [node.head for node in sentence]
    last_conjunct: dict[int, int] = {}
    for index, node in enumerate(sentence):
        while heads[index] >= 0 and is_connector(sentence[heads[index]]):
            heads[index] = sentence[heads[index]].head
        if relation(node) == "conj" and 0 <= node.head < index and not is_connector(node):
            first = heads[index]
            heads[index], last_conjunct[first] = last_conjunct.get(first, first), index
    chained = _with_heads(sentence, heads)
    words = [index for index, node in enumerate(sentence) if not is_connector(node)]
    spans = subtrees(chained, words)
    for index in range(len(sentence)):
        if index not in words:
            heads[index] = _phrase_of_connector(chained, index, words, spans)
    return _with_heads(sentence, heads)


def _with_brackets_apart(sentence: Sentence) -> Sentence:
    """Make one phrase of what stands in brackets, however it was parsed, so that it stays or goes whole."""
    words = [node.word.strip() for node in sentence]
    for start in (at for at, word in enumerate(words) if at and word == "(" and ")" in words[at + 2 :]):
        inside = range(start, words.index(")", start + 2) + 1)
        if root_of(sentence) in inside:
            continue
        heads = [node.head for node in sentence]
        for at in (at for at in range(len(heads)) if at not in inside):
            while heads[at] in inside:
                heads[at] = sentence[heads[at]].head
        for at in inside:
            while heads[at] in (start, inside[-1]):
                heads[at] = sentence[heads[at]].head
        top = next(at for at in inside[1:-1] if heads[at] not in inside)
        for at in inside:
            heads[at] = top if heads[at] not in inside or at in (start, inside[-1]) else heads[at]
        heads[top] = start - 1
        marked = (replace(n, relation=PARENTHESIS) if at == top else n for at, n in enumerate(sentence))
        sentence = _with_heads(tuple(marked), heads)
    return sentence


def _phrase_of_connector(sentence: Sentence, index: int, words: list[int], spans: list[list[int]]) -> int:
    before = max((word for word in words if word < index), default=-1)
    after = min((word for word in words if word > index), default=-1)
    ending = [node for node in lineage(sentence, before) if spans[node][-1] == before]
    starting = [node for node in lineage(sentence, after) if spans[node][0] == after]
    if starting and 0 <= sentence[starting[-1]].head < index:
        return starting[-1]
    if not ending:
        return root_of(sentence)
    for node in ending:  # a comma that closes an aside goes with the one that opened it
        opened = sentence[spans[node][0] - 1].word.strip() == ","
        if opened and relation(sentence[node]) in _ASIDES and sentence[node].head < node:
            return node
    return ending[-1]


def _with_heads(sentence: Sentence, heads: list[int]) -> Sentence:
    return tuple(n if n.head == head else _moved(n, head) for n, head in zip(sentence, heads, strict=True))
