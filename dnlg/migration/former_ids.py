"""The wording behind each fragment id of a format-1 model, so that users' bans outlive the format.

An id was a hash of its wording, by one recipe for each kind of record. The recipes are fixed for good, so
nothing here may come from the generator, which is free to change.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby, pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

FORMER_IDS = "former_ids.json"

# A run's tokens stand together, and other words may come between two runs. A token is a word in lower case,
# a punctuation mark, `⟦field⟧` for a value, or `⟦⟧` for a triple's subject.
Runs = list[list[str]]

_GAP = -1  # among the tokens of `fragments.arrow`
_SUBJECT = "⟦subject of any⟧"


def former_ids(model: Path) -> dict[str, Runs]:
    """Fragments that are only values or stops are left out, since they have no wording to avoid."""
    found: dict[str, Runs] = {}
    for name, runs in chain(_of_fields(model), _of_triples(model), _of_tables(model)):
        if any(not _is_slot(token) and token not in (".", "!", "?") for run in runs for token in run):
            found[name] = _with_all_gaps(runs, found.get(name, runs))
    return dict(sorted(found.items()))


def _of_fields(model: Path) -> Iterator[tuple[str, Runs]]:
    if not (model / "fragments.arrow").exists():
        return
    with pa.memory_map(str(model / "fragments.arrow")) as file:
        index = pa.ipc.open_file(file).read_all()
        tokens, fragments = (index[name][0].as_py() for name in ("names of tokens", "parts"))
    for parts in set(map(tuple, fragments)):
        pieces = (piece for is_gap, piece in groupby(parts, lambda part: part == _GAP) if not is_gap)
        printed = (tuple(_word(tokens[at]) for at in piece if not _is_mark(tokens[at])) for piece in pieces)
        wording = [run for run in printed if run]
        yield _id(wording), [[_with_plain_field(token) for token in run] for run in wording]


def _with_plain_field(token: str) -> str:
    """A label could add its group, its place in a list and its value."""
    return f"⟦{unquote(re.split('[@#=~]', token[1:-1])[0])}⟧" if _is_slot(token) else token


def _of_triples(model: Path) -> Iterator[tuple[str, Runs]]:
    rows = _rows(model.glob("triples/phrases.parquet"), ["pattern", "phrase"])
    for pattern, phrase in {(row["pattern"], row["phrase"]) for row in rows}:
        properties = {node: name.partition("\t")[0] for _, name, node in json.loads(pattern)}
        slots = {f"⟦{node}{bare}⟧": f"⟦{name}⟧" for node, name in properties.items() for bare in ("", "!")}
        words = map(_word, json.loads(phrase)[1])
        wording = [slots.get(word, _SUBJECT) if _is_slot(word) else word for word in words]
        yield _id(wording), [["⟦⟧" if word == _SUBJECT else word for word in wording]]


def _of_tables(model: Path) -> Iterator[tuple[str, Runs]]:
    """A fragment was the words of a sentence, or of a phrase in it, that lay in no smaller phrase."""
    for pattern in _rows(model.glob("tables/*/patterns.parquet"), ["tokens", "phrases"]):
        words = list(map(_table_word, pattern["tokens"]))
        whole = range(len(words))
        spans = [*(range(phrase["start"], phrase["end"]) for phrase in pattern["phrases"]), whole]
        smallest = [next(span for span in spans if at in span) for at in whole]  # the shortest come first
        for span in set(smallest):
            stretches = groupby((at for at in span if words[at]), smallest.__getitem__)
            runs = [[words[at] for at in places] for owner, places in stretches if owner == span]
            plain = [[unquote(word) if _is_slot(word) else word for word in run] for run in runs]
            yield _id(chain(*runs)), plain


def _table_word(token: str) -> str:
    """A slot went by its topic, and punctuation did not count."""
    if _is_slot(token):
        return f"⟦{token.lstrip(' ')[1:-1].partition('[')[0]}⟧"
    return _word(token) if re.search(r"[^\W_]", token) else ""


def _with_all_gaps(runs: Runs, others: Runs) -> Runs:
    """A table's id did not tell where its gaps were, so one id may have them in several places."""
    words = [*chain(*runs)]
    cuts = sorted({0, *accumulate(map(len, runs)), *accumulate(map(len, others))})
    return [words[start:end] for start, end in pairwise(cuts)]


def _rows(files: Iterable[Path], columns: list[str]) -> Iterator[dict[str, Any]]:
    for path in files:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(columns=columns):
                yield from batch.to_pylist()


def _id(wording: Iterable[object]) -> str:
    return f"f-{hashlib.sha256(repr(tuple(wording)).encode()).hexdigest()[:10]}"


def _word(token: str) -> str:
    return token.lstrip(" ") if token.endswith("⟧") else token.lstrip(" ").lower()


def _is_slot(token: str) -> bool:
    return token.endswith("⟧") and len(token.lstrip(" ")) > 1


def _is_mark(token: str) -> bool:
    return token.endswith("⟫") and len(token) > 2
