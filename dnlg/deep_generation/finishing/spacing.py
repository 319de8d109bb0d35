"""Where tokens are written with no space between them: as the corpus does, or else as Unicode suggests."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dnlg.deep_generation.finishing.paradigms import APOSTROPHES
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.examples import Example, example
from dnlg.treebank import Multiword, Node, Nodes, Sentence

STEP = "spacing"
TABLE = "gaps"
SPACE, NO_SPACE = "space", "none"
_FEWEST = 3  # sightings of a kind of gap, below which its classifier has nothing to go on
_SETTLED = 0.97
_QUOTES = frozenset("\"'`“”„‘’‚«»‹›")
_STOPS = frozenset(".,;:!?…%‰。、，；：！？،؛؟।॥")
_ENCLITIC = re.compile(r"['’-][^\W\d]+(-\w+)?|[^\W\d]['’][^\W\d]")  # 's, -il, n't

SpacingCounts = Mapping[tuple[str, str, str], int]  # by the kinds of the two tokens, and SPACE or NO_SPACE


@dataclass(slots=True)
class Token:
    form: str
    last: int  # the position of its last word
    node: Node  # its first word
    side: str  # `opens` or `closes`, for a quote or a bracket
    space_after: bool


def tokens_of(nodes: Nodes, forms: Sequence[str], multiwords: Sequence[Multiword]) -> list[Token]:
    starts = {token.first: token for token in multiwords}
    tokens: list[Token] = []
    for position, (node, form) in enumerate(zip(nodes, forms, strict=True), 1):
        if token := starts.get(position):
            tokens.append(Token(token.form, token.last, node, "", token.space_after))
        elif not tokens or position > tokens[-1].last:
            side = "" if form[:1].isalnum() else _side(nodes, forms, position)
            tokens.append(Token(form, position, node, side, node.space_after))
    return tokens


def count_gaps(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    tokens = _informative_tokens(sentence)
    for index in range(len(tokens) - 1):
        yield (TABLE, *_kinds(tokens, index), SPACE if tokens[index].space_after else NO_SPACE)


def spacing_examples(sentence: Sentence, gaps: SpacingCounts) -> Iterator[Example]:
    tokens = _informative_tokens(sentence)
    for index in range(len(tokens) - 1):
        if _settled(tokens, index, gaps) is None:
            label = SPACE if tokens[index].space_after else NO_SPACE
            yield example(STEP, "gap", _features(tokens, index), (label,))


def unspaced(tokens: Sequence[Token], gaps: SpacingCounts, classifiers: Classifiers) -> set[int]:
    """The positions of the words that end a token with no space after it."""
    found = set()
    for index in range(len(tokens) - 1):
        space = _settled(tokens, index, gaps)
        if space is None:
            answer = classifiers.best(STEP, "gap", _features(tokens, index))
            space = answer == (SPACE,) if answer else _is_usually_spaced(tokens[index], tokens[index + 1])
        if not space:
            found.add(tokens[index].last)
    return found


def _informative_tokens(sentence: Sentence) -> list[Token]:
    """No tokens if all are spaced: the sentence may come from a file that does not record spacing."""
    tokens = tokens_of(sentence.nodes, [node.form for node in sentence.nodes], sentence.multiwords)
    return [] if all(token.space_after for token in tokens) else tokens


def _settled(tokens: Sequence[Token], index: int, gaps: SpacingCounts) -> bool | None:
    """Whether a space follows the token, or None if that takes the classifier."""
    left, right = _kinds(tokens, index)
    spaced, joined = gaps.get((left, right, SPACE), 0), gaps.get((left, right, NO_SPACE), 0)
    if spaced + joined >= _FEWEST:
        return spaced > joined if max(spaced, joined) >= _SETTLED * (spaced + joined) else None
    if (left, "", SPACE) in gaps and ("", right, SPACE) in gaps:
        return None  # each is known beside other things
    return _is_usually_spaced(tokens[index], tokens[index + 1])


def gaps_of(rows: Sequence[tuple[Sequence[str], int]]) -> SpacingCounts:
    """The counts, with entries that have one side empty for the kinds that are well known on that side."""
    gaps = {(left, right, gap): count for (left, right, gap), count in rows}
    for (left, right, _), count in rows:
        if count >= _FEWEST:
            gaps[left, "", SPACE] = gaps["", right, SPACE] = 1
    return gaps


def _kinds(tokens: Sequence[Token], index: int) -> tuple[str, str]:
    left, right = tokens[index], tokens[index + 1]
    return _kind(left.form, -1) + left.side, _kind(right.form, 0) + right.side


@lru_cache(maxsize=1 << 14)
def _kind(form: str, edge: int) -> str:
    """A sign itself, or the class of a word's character at one edge."""
    category = unicodedata.category(form[edge])
    if category[0] not in "LMN":
        return form[edge] + ("word" if any(map(str.isalnum, form)) else "")
    if edge == 0 and _ENCLITIC.fullmatch(form):
        return "clitic"
    return "digit" if category[0] == "N" else "cased" if category in ("Ll", "Lu") else "letter"


def _side(nodes: Nodes, forms: Sequence[str], position: int) -> str:
    form, node = forms[position - 1], nodes[position - 1]
    if form and _QUOTES.issuperset(form):
        if node.upos == "PART" or node.relation == "case":
            return "closes"  # a possessive
        same = [place for place, other in enumerate(forms, 1) if other == form]
        if len(same) % 2 == 0 and form in ('"', "'"):
            return "closes" if same.index(position) % 2 else "opens"
        if position in (1, len(forms)):
            return "opens" if position == 1 else "closes"
        if form[0] in "`„‚«‹“‘" and not any(other in ("„", "‚") for other in forms[: position - 1]):
            return "opens"
        if form in ('"', "'", "„", "‚"):
            return "opens" if node.head > position else "closes"  # it hangs from what it encloses
        return "closes"
    category = unicodedata.category(form[0]) if len(form) == 1 else ""
    return "opens" if category == "Ps" or form in ("¿", "¡") else "closes" if category == "Pe" else ""


def _is_usually_spaced(left: Token, right: Token) -> bool:
    end, start = left.form[-1], right.form[0]
    return not (
        left.side == "opens"
        or right.side == "closes"
        or _STOPS.issuperset(right.form)
        or (end in APOSTROPHES and left.form[0].isalpha() and start.isalnum())
        or _ENCLITIC.fullmatch(right.form)
        or (unicodedata.category(end) == "Sc" and start.isdigit())
        or "HYPH" in (left.node.tag, right.node.tag)
        or (_is_unspaced_script(end) and _is_unspaced_script(start))
    )


def _is_unspaced_script(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF" and "HANGUL" not in unicodedata.name(letter, "")


def _features(tokens: Sequence[Token], index: int) -> list[str]:
    left, right = tokens[index], tokens[index + 1]
    kinds = _kinds(tokens, index)
    features = [f"kinds {kinds}", f"usual {_is_usually_spaced(left, right)}"]
    features += [f"pair {left.form.lower()} {right.form.lower()}", f"last {index + 2 == len(tokens)} {kinds}"]
    for name, token, kind, other in (("left", left, kinds[0], right), ("right", right, kinds[1], left)):
        node = token.node
        features += [f"{name} {kind}", f"{name} {token.form.lower()}", f"{name} {kind} tag {node.tag}"]
        features += [f"{name} {kind} {other.node.upos}", f"{name} {kind} {other.node.relation}"]
        features += [f"{name} {kind} head {max(-3, min(3, node.head - token.last))}"]
    # Both sides of a hyphen or a slash should be decided on the same evidence.
    for middle in (index, index + 1):
        if 0 < middle < len(tokens) - 1 and not tokens[middle].form[0].isalnum():
            before, sign, after = tokens[middle - 1 : middle + 2]
            linked = before.node.head == after.last, after.node.head == before.last
            features += [
                f"around {sign.form} {before.node.upos} {after.node.upos}",
                f"around {sign.form} {linked} {before.node.relation if linked[0] else after.node.relation}",
                f"before {sign.form} {before.form.lower()}",
                f"after {sign.form} {after.form.lower()}",
            ]
    return features
