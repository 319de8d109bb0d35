"""The normal form of sentences in the RNNLG toolkit (Wen et al. 2016), whose scorer expects output in it."""

import re
from collections.abc import Iterable

from dnlg.errors import DataError
from dnlg.storage import Place

_FINAL_STOP = re.compile(r" [.?!]$")
_PHONE = re.compile(r"\(?(\d{3})\)?[-.\s]?(\d{3})[-.\s]?(\d{4})")
_SYMBOLS = str.maketrans({";": ",", "/": " and "} | dict.fromkeys('":<>@', ""))
_PUNCTUATION = re.compile(r"(?<![0-9])[?.,!]|[?.,!](?![0-9])")
_LOOSE_APOSTROPHE = re.compile(r"(?<!\S)'|'(?!\S)")
_GAP_IN_NUMBER = re.compile(r"(?<!\S)\d+(?: \d+)+(?!\S)")


def normalise(text: str, mapping: Iterable[tuple[str, str]] = ()) -> str:
    """Lower-case and tokenise a human sentence. Its oddities are the toolkit's, and scores depend on them."""
    text = _FINAL_STOP.sub("", text).lower().strip()
    text = _PHONE.sub(r"\1\2\3", text)
    text = text.translate(_SYMBOLS).replace(" - ", "")
    text = _PUNCTUATION.sub(r" \g<0> ", text)
    # A mapping's left side may be several tokens, so single spaces must part them by now.
    text = f" {' '.join(_LOOSE_APOSTROPHE.sub('', text).split())} "
    for old, new in mapping:
        text = text.replace(f" {old} ", f" {new} ")
    text = re.sub(r"'s(?=\S)", " ' s", text).replace("'s", " 's")
    return _GAP_IN_NUMBER.sub(lambda digits: digits[0].replace(" ", ""), " ".join(text.split()))


def find_resource(near: Place, name: str) -> Place | None:
    """Look for one of the toolkit's resource files beside a data file or folder, then further up."""
    near = near.absolute()
    for folder in (near, *near.parents):
        for place in (folder / "resource" / name, folder / "utils" / "nlp" / name):
            if place.is_file():
                return place
    return None


def read_mapping(path: Place) -> tuple[tuple[str, str], ...]:
    """Read `mapping.pair`: one replacement a line, its two sides parted by a tab."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise DataError(f"{path} cannot be read ({error}). Copy it again from the RNNLG toolkit.") from error
    pairs = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        old, tab, new = line.partition("\t")
        if not tab:
            raise DataError(f"{path}, line {number}, has no tab. Copy the file again from the RNNLG toolkit.")
        pairs.append((old, new))
    return tuple(pairs)
