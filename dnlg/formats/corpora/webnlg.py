"""WebNLG's XML: each `<entry>` has a set of triples and any number of texts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from dnlg.errors import DataError, RowError
from dnlg.formats.cells.values import GARBLED
from dnlg.formats.files.opening import open_text
from dnlg.formats.limits import MAX_DEPTH, MAX_LINE
from dnlg.formats.pieces import Entry, Format, Piece

_CHUNK = 1 << 16
_OPENING = re.compile(r"\s*<(?s:.*?)(?:(?<=<)benchmark[\s>]|modifiedtripleset[\s>])")
_BEFORE_DECLARATION = re.compile(r"\A\s+(?=<\?xml)")
_ATTRIBUTES = ("category", "eid", "size")
_STRAY = "\ufdd0"  # a noncharacter that carries a stray byte past the parser, so that it costs only its row


def _plan(piece: Piece) -> list[Piece]:
    if next(_elements(piece), None) is None:
        raise DataError(
            f"{piece.source} has no <entry>, and the only XML that can be read is WebNLG's. "
            "Export the data as CSV or JSONL."
        )
    return [replace(piece, columns=("triples", "text", *_ATTRIBUTES))]


def _read(piece: Piece) -> Iterator[Entry]:
    for entry in _elements(piece):
        yield Entry(_cells(entry), _raw(entry))


def _cells(entry: Element) -> dict[str, object] | RowError:
    sets = entry.findall("modifiedtripleset")
    if len(sets) != 1:
        return RowError(
            "bad_triple", f"The entry has {len(sets)} <modifiedtripleset> elements. Give it exactly one."
        )
    triples = [_content(triple) for triple in sets[0].iter("mtriple")]
    texts = entry.findall("lex")
    # The bilingual releases give each text beside its translation.
    if any(lex.get("lang") == "en" for lex in texts):
        texts = [lex for lex in texts if lex.get("lang") in (None, "", "en")]
    return {
        "triples": triples,
        "text": [_text(lex) for lex in texts],
        **{name: entry.get(name) for name in _ATTRIBUTES},
    }


def _text(lex: Element) -> str:
    """The enriched releases put the text in `<text>`, beside its template and other annotations."""
    return _content(lex if (inner := lex.find("text")) is None else inner)


def _content(element: Element) -> str:
    own = [element.text, *(child.tail for child in element)]
    return "".join(filter(None, own)).replace(_STRAY, "\udc80").strip()


def _raw(entry: Element) -> str:
    return tostring(entry, encoding="unicode")


def _elements(piece: Piece) -> Iterator[Element]:
    """Stream the entries. Nothing outside one is kept."""
    finished: list[Element] = []
    builder, depth = TreeBuilder(), 0
    level = unfinished = 0  # the open elements, in an entry or not, and the characters since the last entry

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, level
        if (level := level + 1) > MAX_DEPTH:
            raise beyond(f"elements are nested more than {MAX_DEPTH} deep")
        if depth or tag == "entry":
            depth += 1
            builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal builder, depth, level
        level -= 1
        if depth:
            depth -= 1
            element = builder.end(tag)
            if not depth:
                finished.append(element)
                builder = TreeBuilder()

    def beyond(cause: str) -> DataError:
        return DataError(
            f"{piece.source}, line {parser.CurrentLineNumber}: {cause}, which is the limit. "
            "Check that it is WebNLG's XML, and that each element is closed."
        )

    def refuse(*_: object) -> None:
        raise DataError(
            f"{piece.source} has a <!DOCTYPE>, which could define entities and is never read. Remove it."
        )

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: builder.data(text) if depth else None
    parser.StartDoctypeDeclHandler = refuse
    with open_text(piece.source, piece.encoding) as file:
        chunk = _BEFORE_DECLARATION.sub("", file.read(_CHUNK))
        while True:
            try:
                parser.Parse(GARBLED.sub(_STRAY, chunk), not chunk)
            except expat.ExpatError as error:
                raise DataError(
                    f"{piece.source} is not valid XML ({error}), so the rest cannot be read. "
                    "Mend it (a bare & is written &amp;), or copy it again if it was cut short."
                ) from error
            unfinished = 0 if finished else unfinished + len(chunk)
            if unfinished > MAX_LINE:
                raise beyond(f"no <entry> has ended for {MAX_LINE:,} characters")
            yield from finished
            finished.clear()
            if not chunk:
                return
            chunk = file.read(_CHUNK)


WEBNLG = Format("webnlg", (".xml",), lambda opening: bool(_OPENING.match(opening)), _plan, _read)
