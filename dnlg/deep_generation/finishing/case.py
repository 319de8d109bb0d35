"""Letter case: the lemma's own, the corpus's usual spelling, and a classifier where capitals vary."""

from collections.abc import Iterator, Mapping, Sequence

from dnlg.deep_generation.finishing.inflection import is_verbatim
from dnlg.deep_generation.finishing.scripts import shared_start
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Example, example
from dnlg.treebank import Node, Nodes

_LONGEST_SHORTHAND = 5  # letters, as in `e.g`; a longer word with a dot inside is an address
STEP = "case"
_CAPITAL, _SMALL = ("capital",), ("small",)
_SETTLED = 0.85

# By lemma, part of speech and lower-cased form: how often each spelling was seen in running text.
Spellings = Mapping[tuple[str, str, str], Mapping[str, int]]


def shows_own_case(nodes: Nodes) -> list[bool]:
    """For each word, whether its case is its own, and not that of a sentence's start or a headline."""
    if _is_headline(nodes):
        return [False] * len(nodes)
    return [not _opening(nodes, index) for index in range(len(nodes))]


def restore_case(
    nodes: Nodes, forms: Sequence[str], spellings: Spellings, classifiers: Classifiers
) -> list[str]:
    written = []
    for index, (node, form) in enumerate(zip(nodes, forms, strict=True)):
        seen = spellings.get((node.lemma, node.upos, form), {})
        word = _spelling(node, form, seen)
        if question := _question(nodes, index, word, seen):
            answer = classifiers.best(STEP, *question)
            if answer is not None:
                word = capitalised(word) if answer == _CAPITAL else _like_lemma(node.lemma, form)
        written.append(word)
    return written


def case_examples(nodes: Nodes, spellings: Spellings) -> Iterator[Example]:
    if _is_headline(nodes):
        return
    for index, node in enumerate(nodes):
        form = node.form.lower()
        seen = dict(spellings.get((node.lemma, node.upos, form), {}))
        if node.form in seen and not _opening(nodes, index):
            seen[node.form] -= 1  # the word must look as it would had this sentence not been counted
        seen = {spelling: count for spelling, count in seen.items() if count}
        if question := _question(nodes, index, _spelling(node, form, seen), seen):
            yield example(STEP, *question, _SMALL if node.form[0].islower() else _CAPITAL)


def capitalised(word: str) -> str:
    return word[:1].title() + word[1:]


def _spelling(node: Node, form: str, seen: Mapping[str, int]) -> str:
    usual = (
        next(iter(seen), None) if len(seen) < 2 else min(seen, key=lambda way: (-seen[way], way.swapcase()))
    )
    if usual is None or (seen[usual] == 1 and usual.isupper() and node.upos != "PROPN"):  # or shouted once
        return _like_lemma(node.lemma, form)
    return usual


def _like_lemma(lemma: str, form: str) -> str:
    if form == lemma.lower():
        return lemma
    shared = shared_start(map(str.lower, lemma), form)
    word = lemma[:shared] + form[shared:]
    return capitalised(word) if len(lemma) > 1 and lemma.istitle() else word


def _question(nodes: Nodes, index: int, word: str, seen: Mapping[str, int]) -> tuple[str, list[str]] | None:
    """The category and features that decide on a first capital, if there is any doubt."""
    node, opening, total, capitals = nodes[index], _opening(nodes, index), 0, 0
    for spelling, count in seen.items():
        total, capitals = total + count, capitals + count * (not spelling[0].islower())
    share = capitals / (total or 1)
    if not opening and total > 1 and not 1 - _SETTLED < share < _SETTLED:
        return None
    if not (word[0].islower() or (word[0].isupper() and node.lemma[:1].islower())):
        return None
    if word[1:] != word[1:].lower():
        return None  # `iPhone`
    is_address = len(word) > _LONGEST_SHORTHAND and is_verbatim(word) and not word.endswith(".")
    if (opening and word[0].isupper()) or is_address:
        return None
    if opening == "start":
        return opening, [node.upos]  # no more, so that a corpus's careless starts are not imitated
    features = [f"seen {min(total, 3)} {round(share * 3)}", f"kind {node.upos} {min(total, 1)}"]
    features += [f"word {word.lower()}", f"role {node.upos} {node.relation}", f"end {node.upos} {word[-3:]}"]
    for side, place in (("left", index - 1), ("right", index + 1), ("head", node.head - 1)):
        if 0 <= place < len(nodes):
            other = nodes[place]
            features += [f"{side} {other.lemma.lower()}", f"{side} {other.upos} {other.lemma[:1].isupper()}"]
    if opening:
        features += [f"mark {opening} {nodes[index - 1].head > index}", f"mark {opening} {node.upos}"]
        features += [f"marks {nodes[index - 2].lemma if index > 1 else ''} {opening}", f"at {min(index, 4)}"]
    return ("after a mark" if opening else "inside"), features


def _opening(nodes: Nodes, index: int) -> str:
    """`start` for the first word, the mark before a word if a sentence might begin there, or nothing."""
    before = nodes[index - 1].lemma if index else ""
    if before.isalnum() or any(map(str.isalnum, before)):
        return ""
    if not any(letter.isalnum() for place in range(index) for letter in nodes[place].lemma):
        return "start"
    return "" if before == "," else before


def _is_headline(nodes: Nodes) -> bool:
    """Whether most words have a capital that neither their lemma nor being a name explains."""
    words = [node for node in nodes[1:] if node.lemma[:1].islower() and node.upos != "PROPN"]
    raised = [node for node in words if node.form[:1].isupper()]
    # Some languages capitalise all their nouns, which lower-cased lemmas would make look like a headline.
    return 2 * len(raised) > len(words) and any(node.upos != "NOUN" for node in raised) and len(raised) > 1
