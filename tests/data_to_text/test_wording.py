"""Which words of a training text are taken to perform its act."""

import pytest

from dnlg.data_to_text.grammar.parsed import Node, Parsed
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.support.cues import ACT, Cues, cause
from dnlg.data_to_text.support.reader import Reader
from dnlg.data_to_text.support.word_alignment import find_wording
from dnlg.languages import language
from dnlg.languages.relations import CODE

THERE_ARE_TENTS = Parsed(
    "count",
    (Label("count", "count", "12", "12"),),
    (
        (
            Node(" there", "", "EX", 1, "expl", "PRON"),
            Node(" are", "", "VBP", -1, "root", "VERB"),
            Node(" ⟦count⟧", "count", "CD", 3, "nummod", "NUM"),
            Node(" tents", "", "NNS", 1, "nsubj", "NOUN"),
            Node(".", "", ".", 1, "punct", "PUNCT"),
        ),
    ),
)


@pytest.mark.parametrize(("with_code", "act"), [(0.07, {1}), (0.9, set())])
def test_a_word_performs_its_act_unless_it_goes_more_with_a_code(with_code, act):
    cues = Cues(
        causes={"are": {cause(ACT, "count"): 0.7, cause(CODE, "none"): with_code}},
        texts=dict.fromkeys(("there", "are", "tents"), 100),
        stock={"count": ("there", "are", "tents")},
        **{key: {} for key in ("anchors", "markers", "constants")},
        **dict.fromkeys(("names", "signed", "negated", "continued", "bound", "denying", "values"), ()),
        named=False,
        verbs=False,
    )
    [wording] = find_wording(THERE_ARE_TENTS, Reader({}, cues, language("en")), "name")
    assert wording.act == act
