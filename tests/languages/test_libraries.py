"""What the languages take from Babel and inflect."""

import pytest

from dnlg.data_to_text import notations
from dnlg.languages import language


@pytest.mark.parametrize(
    ("code", "written"),
    [
        ("en", "March 5, 2024"),
        ("de", "5. März 2024"),
        ("es", "5 de marzo de 2024"),
        ("fr", "5 mars 2024"),
        ("cs", "5. března 2024"),
        ("xx", "2024-03-05"),
    ],
)
def test_a_date_that_no_corpus_shows_is_written_in_the_languages_long_form(code, written):
    assert notations.write("2024-03-05", language(code).date_notation, language(code)) == written


@pytest.mark.parametrize(("one", "several"), [("child", "children"), ("box", "boxes"), ("lamp", "lamps")])
def test_an_english_noun_agrees_with_its_count(one, several):
    english = language("en")
    assert (english.counted(one, False), english.counted(several, True)) == (several, one)
