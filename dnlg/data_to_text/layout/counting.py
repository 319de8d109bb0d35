"""What a training text shows of the layout: which field stands in what kind of block, and in what words."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from itertools import combinations

from dnlg.data_to_text.alignment.mentions import Mention
from dnlg.data_to_text.grammar.fragment import Fragment, encode_fragment
from dnlg.data_to_text.layout.blocks import Block, Laid
from dnlg.data_to_text.mr.labels import is_worded
from dnlg.data_to_text.tokens import Tokens, field_of, mark, shown

LAYOUT, LINES = "layout", "lines"  # tables of counts
LOOK, PLACE, PAIR, UNDER, EMPHASIS, TEXTS = "look", "place", "pair", "under", "emphasis", "texts"
SAME_BLOCK = -1
STEPS = 100  # in which a place in a text is counted
BESIDE = 6  # characters that an emphasis may hold besides its value, such as a sign or a unit


def laid(block: Block, labels: Mapping[Mention, str], tokens: Sequence[str]) -> Laid:
    look, emphases = block.look, []
    first = min(labels, default=(len(block.text), 0))[0]
    for start, end, opening, closing in block.emphases:
        inside = [(span, name) for span, name in labels.items() if start <= span[0] and span[1] <= end]
        if look.is_line and not start and end <= first and not look.label:
            has_colon = block.text.startswith(":", end)
            look = replace(look, label=(opening, closing, ":") if has_colon else (opening, closing))
        elif look.label and inside and end == len(block.text) and not look.rest:
            look = replace(look, rest=(opening, closing))
        elif len(inside) == 1 and end - start <= inside[0][0][1] - inside[0][0][0] + BESIDE:
            emphases.append((inside[0][1], opening, closing))
    line = (f" {tokens[0].lstrip()}", *tokens[1:]) if look.is_line and tokens else ()
    return Laid(look, block.shared, line, tuple(emphases), block.is_heading)


def fixed_name(tokens: Tokens) -> str:
    """A line that says no fact, such as a heading, is counted as if it were a field of this name."""
    return f"\t{shown(tokens)}"


def layout_events(
    blocks: Sequence[Laid], said: Sequence[Sequence[str]], subject: str
) -> Iterator[tuple[str, str]]:
    """`said` has each block's labels. The subject counts only where it has a line to itself."""
    homes: dict[str, int] = {}
    heading = ""
    for number, (block, names) in enumerate(zip(blocks, said, strict=True)):
        fields = [field for field in map(field_of, names) if field != subject]
        if block.tokens:
            marks = (mark(name) for name in names if is_worded(name))
            yield LINES, encode_fragment(Fragment(block.look.site, "", (*block.tokens, *marks)))
            fields = fields or [subject if names else fixed_name(block.tokens)]
        if block.is_heading:
            heading = "" if names else fields[0]
        elif not block.shared and not blocks[number - 1].is_heading:  # it heads one list or paragraph
            heading = ""
        for field in (field for field in fields if field not in homes):
            homes[field] = number
            yield _event(LOOK, field, astuple(block.look))
            yield from [_event(UNDER, heading, field)] if heading and field != heading else ()
        for name, *ends in block.emphases:
            yield _event(EMPHASIS, (field_of(name), block.look.is_line), ends)
    yield _event(TEXTS, "", "")
    for place, field in enumerate(homes):
        yield _event(PLACE, field, round(STEPS * (place + 0.5) / len(homes)))
    for one, other in combinations(homes, 2):
        depths = (block.shared for block in blocks[homes[one] + 1 : homes[other] + 1])
        yield _event(PAIR, sorted((one, other)), min(depths, default=SAME_BLOCK))


def _event(question: str, about: object, answer: object) -> tuple[str, str]:
    return LAYOUT, json.dumps([question, about, answer], ensure_ascii=False)
