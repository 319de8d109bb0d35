import pytest

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.inflection.tags import AHEAD, agreeing
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.tokens import slot
from dnlg.languages import language
from dnlg.languages.en_answers import answer
from dnlg.languages.inflection import DEFINITE, INDEFINITE, Lexeme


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
    written = fill(Candidate(tokens, 0.0), {}, Ontology(Settings(), PROSE, {}))
    assert written.text == "It is approx. the size. It folds."


@pytest.mark.parametrize(
    ("lang", "forms"),
    [
        ("fr", "violet violette violets violettes"),
        ("fr", "complet complète complets complètes"),
        ("fr", "léger légère légers légères"),
        ("fr", "marron marron marron marron"),
        ("es", "rojo roja rojos rojas"),
        ("es", "marrón marrón marrones marrones"),
        ("es", "inglés inglesa ingleses inglesas"),
    ],
)
def test_a_regular_adjective(lang, forms):
    (row,) = language(lang).adjective_rows(forms.split()[0])
    assert " ".join(filter(None, row.forms)) == forms


@pytest.mark.parametrize(
    ("lang", "words", "value", "gender", "wanted"),
    [
        ("fr", "près de le", "port", "masculine", "Près du port."),
        ("fr", "près de le", "gare", "feminine", "Près de la gare."),
        ("fr", "près de le", "hôtel", "masculine", "Près de l'hôtel."),
        ("fr", "face à le", "Halles", "feminine-plural", "Face aux Halles."),
        ("fr", "voici ce", "escabeau", "masculine", "Voici cet escabeau."),
        ("fr", "né à", "Le Havre", "", "Né au Havre."),
        ("fr", "venu de", "Évreux", "", "Venu d'Évreux."),
        ("es", "cerca de el", "puerto", "masculine", "Cerca del puerto."),
        ("es", "junto a el", "playa", "feminine", "Junto a la playa."),
        ("es", "es un", "aula", "feminine", "Es un aula."),
        ("es", "junto a", "El Escorial", "", "Junto a El Escorial."),
    ],
)
def test_words_contract_and_elide_once_they_agree(lang, words, value, gender, wanted):
    rows = {row.family: row.forms for row in language(lang).rows if row.kind in (DEFINITE, INDEFINITE)}
    tokens = [f" {agreeing(word, AHEAD, rows[word]) if word in rows else word}" for word in words.split()]
    label = Label("place", "place", value.lower(), value, lexeme=Lexeme(gender))
    candidate = Candidate((*tokens, slot("place"), "."), 0.0)
    assert fill(candidate, {"place": label}, Ontology(Settings(lang=lang), PROSE, {})).text == wanted
