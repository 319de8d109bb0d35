"""From one sentence's lines to its tree."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dnlg.formats.cells.values import GARBLED, printable
from dnlg.formats.trees.features import NUMBER, Features, split_feats, split_misc
from dnlg.formats.trees.level import is_deep
from dnlg.formats.trees.lines import (
    CONLL09_COLUMNS,
    CONLLU_COLUMNS,
    DECLARATION,
    Line,
    problem,
    read_line,
    split_lines,
)
from dnlg.formats.trees.structure import MAX_WORDS, find_heads, index_words, too_many_words
from dnlg.treebank import Multiword, Node, Nodes, Sentence

MAX_CHARACTERS = 1_000_000  # of one sentence's lines, comments included

_RANGE = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")
_EMPTY_NODE = re.compile(r"[0-9]{1,18}\.[1-9][0-9]*")
_LIN = re.compile(r"[+-]?0*[1-9][0-9]{0,8}")
_LEXICAL_FUNCTION = re.compile(
    r"(?:Anti|Caus|Cont|Fin|Incep|Liqu|Perm|Prepar)*(?:Oper|Func|Labor|Real|Fact|Labreal|Manif|Magn)[0-9]*"
)


def parse_sentence(text: str, start: int, columns: Sequence[str], lemmas: bool = False) -> Sentence:
    """Read lines numbered from `start`. `lemmas` says that the rest of their file fills column 3."""
    _check_text(text, start)
    comments, empty_nodes = [], []
    rows: list[Line] = []
    ranges: list[Line] = []
    for number, written in enumerate(split_lines(text), start):
        if written.startswith("#"):
            # Other columns are not written again, so their declaration must not be.
            if columns == CONLLU_COLUMNS or not DECLARATION.match(written):
                comments.append(written.rstrip("\t"))
        elif written.strip():
            line = read_line(number, written, columns)
            if line.id.isdecimal():
                rows.append(line)
            elif _EMPTY_NODE.fullmatch(line.id):
                empty_nodes.append("\t".join(cell or "_" for cell in line[1:]))
            else:
                (ranges if _RANGE.fullmatch(line.id) else rows).append(line)
            if len(rows) > MAX_WORDS:
                raise too_many_words(start)
    if not rows:
        raise problem("no_words", start, "the sentence has no words", "Add its rows, or remove its comments")

    words = index_words(rows)
    heads = find_heads(words)
    features = {id: split_feats(word.feats) for id, word in words.items()}
    places = _original_places(words, features)
    ids = _in_original_order(heads, places) if places else sorted(words)
    positions = {id: position for position, id in enumerate([0, *ids])}

    if places:
        forms = any(row.lemma for row in rows)
        words = {id: word._replace(form=word.lemma, lemma=word.form) for id, word in words.items()}
        # A dropped subject has no place, and the id that SR'19 links it to is made up.
        features |= {id: features[id]._replace(links=()) for id in ids if id not in places}
    elif any(row.lemma for row in rows):
        forms = any(row.form and row.lemma for row in rows)
    else:
        forms = lemmas  # in a file with no lemmas, column 2 holds them
    nodes = tuple(
        _node(words[id], features[id], positions[heads[id]], forms, _is_rest(words[id], words.get(heads[id])))
        for id in ids
    )
    return Sentence(
        _without_lexical_functions(nodes) if columns == CONLL09_COLUMNS else nodes,
        _multiwords(ranges, positions),
        tuple(comments),
        tuple(empty_nodes),
        () if ids == list(range(1, len(ids) + 1)) else tuple(ids),
    )


def _check_text(text: str, start: int) -> None:
    if len(text) > MAX_CHARACTERS:
        if text.count("\n") > MAX_WORDS:
            raise too_many_words(start)
        cause = f"the sentence that starts here takes more than {MAX_CHARACTERS:,} characters"
        raise problem(
            "too_long", start, cause, "Give each word a line, and end each sentence with a blank one"
        )
    if garbled := GARBLED.search(text):
        number = start + text.count("\n", 0, garbled.start())
        raise problem("bad_encoding", number, "some bytes are not text", "Retype them, and save as UTF-8")


def _original_places(words: dict[int, Line], features: dict[int, Features]) -> dict[int, int]:
    """Each id's `original_id`. A row with no form may do without; a written word needs its own place."""
    if all(each.original_id is None for each in features.values()):
        return {}
    places: dict[int, int] = {}
    taken: set[int] = set()
    for id, word in words.items():
        given = features[id].original_id or ""
        place = int(given) if NUMBER.fullmatch(given) else None
        if word.lemma and (place is None or place in taken):
            cause = f"the original_id of word {id} is {'not a whole number' if place is None else 'repeated'}"
            cause = cause if given else f"word {id} has no original_id, as other words do"
            raise problem(
                "bad_original_id", word.number, cause, "Give each word its position in the sentence"
            )
        if place is not None:
            places[id] = place
            taken.add(place)
    return places


def _in_original_order(heads: dict[int, int], places: dict[int, int]) -> list[int]:
    """A node with no place of its own goes just before its head."""
    keys = {0: (0, 0)}
    for id, head in heads.items():
        keys[id] = (places[id], 0) if id in places else (keys[head][0], keys[head][1] - 1)
    return sorted(heads, key=lambda id: (keys[id], id))


def _is_rest(word: Line, head: Line | None) -> bool:
    """Whether it is the rest of a wrongly split word, whose first part has the whole lemma, as UD asks."""
    if word.relation != "goeswith" or not head or not head.lemma:
        return False
    whole = bool(head.form and word.form) and head.lemma.lower().startswith(
        (head.form + word.form[0]).lower()
    )
    return whole or (not word.lemma and (head.lemma != head.form or "Typo=Yes" in head.feats))


def _node(word: Line, features: Features, head: int, forms: bool, is_rest: bool) -> Node:
    if features.lin is not None and not _LIN.fullmatch(features.lin):
        cause = f"lin={printable(features.lin, 30)} gives no side and rank"
        raise problem("bad_lin", word.number, cause, "Write it as lin=+1 or lin=-2, or leave it out")
    # With neither form nor lemma, a row is a dropped pronoun, a blank row, or the word `_` itself.
    form = word.form or ("" if word.lemma or word.upos in ("", "PRON") or is_rest else "_")
    space_after, misc = split_misc(word.misc)
    lemma, lin = "" if is_rest else word.lemma or form, int(features.lin or 0)
    grammar = word.upos, head, word.relation, features.feats, word.tag
    return Node(lemma, *grammar, form if forms else "", lin, features.links, space_after, word.deps, misc)


def _without_lexical_functions(nodes: Nodes) -> Nodes:
    """`Oper1` names a light verb's role. The verb itself is in FORM."""
    if not is_deep(nodes):
        return nodes
    return tuple(
        replace(node, lemma=node.form) if node.form and _LEXICAL_FUNCTION.fullmatch(node.lemma) else node
        for node in nodes
    )


def _multiwords(ranges: Sequence[Line], positions: dict[int, int]) -> tuple[Multiword, ...]:
    found: list[Multiword] = []
    ends = [([positions.get(int(end), 0) for end in line.id.split("-")], line) for line in ranges]
    for (first, last), line in sorted(ends):
        if not (found[-1].last if found else 0) < first <= last:
            cause = (
                f"the multiword token {line.id} names words that are missing, reversed or in another token"
            )
            raise problem("bad_multiword", line.number, cause, "Correct the range, or remove the row")
        found.append(Multiword(first, last, line.form or "_", *split_misc(line.misc)))
    return tuple(found)
