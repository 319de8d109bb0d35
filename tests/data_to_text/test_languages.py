import pytest

from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.settings import Settings
from dnlg.languages import language
from dnlg.languages.en_answers import answer


@pytest.mark.parametrize(
    ("lang", "plural", "singular"),
    [
        ("en", "hours a day", "hour a day"),
        ("en", "adds a port", "adds a port"),
        ("en", "cookies", "cookie"),
        ("en", "lenses", "lens"),
        ("en", "knives", "knife"),
        ("en", "mbps", "mbps"),
        ("fr", "euros", "euro"),
        ("fr", "caméras", "caméra"),
        ("fr", "repas", "repas"),
        ("fr", "bus", "bus"),
        ("fr", "cours", "cours"),
    ],
)
def test_the_words_after_one(lang, plural, singular):
    assert language(lang).after_one(plural.split()) == singular.split()


@pytest.mark.parametrize(
    ("field", "verb"),
    [
        *((noun, "has") for noun in ("cable", "shed", "double bed", "table", "turntable")),
        *((adjective, "is") for adjective in ("washable", "heated", "used", "edible")),
    ],
)
def test_a_noun_is_not_taken_for_an_adjective(field, verb):
    assert answer(field.split(), holds=True).split()[1] == verb


def test_an_abbreviation_s_stop_brings_no_capital():
    tokens = " it", " is", " approx", ".", " the", " size", ".", " it", " folds", "."
    written = fill(Draft(tokens, 0.0), {}, Survey(Settings(), PROSE, {}))
    assert written.text == "It is approx. the size. It folds."
