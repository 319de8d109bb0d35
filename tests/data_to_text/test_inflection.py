"""Agreement and inflection in German, on spaCy's real model."""

import json
import random
import re

import german
import pyarrow as pa
import pytest

import dnlg
from dnlg import languages
from dnlg.errors import UsageError

FLAGS = "--lang", "de", "--parser", "spacy", "--workers", 1


def corpus(make, size=90):
    draw = random.Random(0)
    return [make(draw) for _ in range(size)]


@pytest.fixture(scope="module")
def folder(train):
    return train(corpus(german.furniture), *FLAGS)


@pytest.fixture(scope="module")
def model(folder):
    return dnlg.load(folder)


@pytest.fixture
def wording(tmp_path):
    def wording(text):
        (tmp_path / "wording.yaml").write_text(text, "utf-8")
        return tmp_path / "wording.yaml"

    return wording


def say(model, wording=None, **cells):
    return model.generate({"name": "Tarn", "preis": 90} | cells, wording=wording).text


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        ({"art": "Tisch", "farbe": "gelb"}, r"(ein gelber|Sie einen gelben) Tisch\. Sein Preis"),
        ({"art": "Lampe", "farbe": "dunkel"}, r"eine dunkle Lampe\. Ihr Preis"),
        (
            {"art": "Bücherregal", "farbe": "rot", "extra": "Griff"},
            r"ein rotes Bücherregal\. Es hat einen Griff\.",
        ),
        (
            {"art": "Bank", "land": "Slowakei", "raum": "Küche"},
            r"Sie wird in der Slowakei gefertigt\. Sie steht in der Küche",
        ),
        (
            {"art": "Stuhl", "land": "Spanien", "raum": "Bad"},
            r"Er wird in Spanien gefertigt\. Er steht im Bad\.",
        ),
        ({"art": "Regal", "fächer": 1}, r"Es bietet 1 Fach\."),
    ],
)
def test_words_agree_with_the_values(model, cells, wanted):
    assert re.search(wanted, say(model, **cells))


def test_an_unknown_gender_gets_wording_that_needs_none(model):
    text = say(model, art="Hocker", farbe="rot", land="Polen")
    assert all(value in text for value in ("Hocker", "rot", "Polen", "90"))
    assert not re.search(r"(?i)\b(ein\w*|er|sie|es|sein|ihr)\b", text)


def test_check_lists_what_the_lexicon_lacks(cli, folder, wording, tmp_path):
    rows = tmp_path / "new.csv"
    rows.write_text("name,art,preis\nTarn,Hocker,90\nMerle,Tisch,80\n")
    assert "art (1 row), gender: 'Hocker'" in cli("check", rows, "--model", folder).out
    assert (
        "lexicon"
        not in cli(
            "check", rows, "--model", folder, "--wording", wording("lexicon:\n  Hocker: masculine")
        ).out
    )


def test_the_lexicon_gives_genders_articles_and_forms(model, wording):
    file = wording(
        "lexicon:\n  Truhe: feminine\n  Elsass: {gender: neuter, article: yes}\n"
        "  orange: {feminine: orangefarbene}"
    )
    text = say(model, file, art="Holztruhe", farbe="orange", land="Elsass")
    assert re.search(r"eine orangefarbene Holztruhe\. Sie wird im Elsass gefertigt", text)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("Truhe: female", "line 2: The gender is 'female'"),
        ("Prag:\n    genetive: Prags", "line 3.*nearest is 'genitive'"),
    ],
)
def test_a_mistake_in_the_lexicon_names_its_line(model, wording, entry, message):
    with pytest.raises(UsageError, match=message):
        say(model, wording(f"lexicon:\n  {entry}"), art="Tisch")


@pytest.mark.parametrize(
    ("sentence", "cells", "wanted"),
    [
        ("Dazu gibt es einen neuen {extra}.", {"extra": "Kissen"}, "Dazu gibt es ein neues Kissen."),
        ("Gut im {raum}!", {"raum": "Diele"}, "Gut in der Diele!"),
        ("Er kostet nur {preis} Euro.", {}, "Sie kostet nur 90 Euro."),
        ("{subject} kostet nur {preis} Euro.", {}, "Sie kostet nur 90 Euro."),
        ("Sie zahlen {preis} Euro.", {"art": "Tisch"}, "Sie zahlen 90 Euro."),
        ("Dazu passt eine {farbe} Decke.", {"farbe": "blau"}, "Dazu passt eine blaue Decke."),
        ("Die Heimat liegt in {land}.", {"land": "Türkei"}, "Die Heimat liegt in der Türkei."),
    ],
)
def test_a_user_s_sentence_agrees(model, wording, sentence, cells, wanted):
    assert wanted in say(
        model, wording(f"wording:\n  - say: {json.dumps(sentence)}"), **{"art": "Lampe"} | cells
    )


def test_a_user_s_sentence_waits_for_its_gender(model, wording):
    assert "Dazu" not in say(
        model, wording("wording:\n  - say: Dazu gibt es einen {extra}."), art="Bank", extra="Knauf"
    )


def test_listed_phrases_are_plain_and_keep_their_agreement_when_rewritten(folder, review):
    round = review(
        folder, [{"name": "Tarn", "art": art, "extra": "Ablage", "preis": 90} for art in ("Bank", "Sofa")]
    )
    assert not any("⟬" in entry["say"] for entry in round.list())
    round.edit("hat einen {extra}", say=("hat", "besitzt"))
    round.approve()
    first, second = round.run("--approved-only")
    assert "Sie besitzt eine Ablage." in first
    assert "Es besitzt eine Ablage." in second


def test_bulk_gives_each_row_its_own_text(model):
    rows = [{k: str(v) for k, v in row.items() if k != "text"} for row in corpus(german.furniture, 150)]
    rows += [row | {"art": "Hocker", "fächer": "1", "land": "Ukraine", "farbe": "lila"} for row in rows[:10]]
    texts = model.generate_table(pa.Table.from_pylist(rows * 2))["text"].to_pylist()
    assert texts == [model.generate(row).text for row in rows] * 2


def test_spans_cover_inflected_values(model):
    found = model.generate({"name": "Tarn", "art": "Bank", "farbe": "rot", "raum": "Bad"}, explain=True)
    values = [found.text[span.start : span.end] for span in found.spans if span.origin == "value"]
    assert sorted(values) == ["Bad", "Bank", "Tarn", "rote"]
    assert all(span.support for span in found.spans)


def test_a_treebank_gives_the_genders_that_the_corpus_lacks(cli, train, tmp_path):
    (tmp_path / "de.conllu").write_text(german.treebank(), "utf-8")
    cli("train", tmp_path / "de.conllu", "--model", tmp_path / "deep", "--lang", "de", "--workers", 1)
    model = dnlg.load(train(corpus(german.furniture), *FLAGS, "--morphology", tmp_path / "deep"))
    assert re.search(r"eine rote Truhe\. Ihr Preis", say(model, art="Truhe", farbe="rot"))
    assert re.search(r"ein rotes Stehpult\. Sein Preis", say(model, art="Stehpult", farbe="rot"))


def test_morphology_takes_only_a_deep_generator(cli, folder, tmp_path):
    rows = folder.parent / "rows.jsonl"
    refused = cli("train", rows, "--model", tmp_path / "m", *FLAGS, "--morphology", folder, code=2)
    assert "takes a deep generator" in refused.err


def test_verbs_agree_with_a_plural_noun(train):
    model = dnlg.load(train(corpus(german.clothes), *FLAGS))
    assert (
        say(model, art="Wanderschuhe", stoff="Filz")
        == "Diese Wanderschuhe heißen Tarn. Sie bestehen aus Filz und kosten 90 Euro."
    )
    assert (
        say(model, art="Hemd", stoff="Filz")
        == "Dieses Hemd heißt Tarn. Es besteht aus Filz und kostet 90 Euro."
    )


def test_a_column_gives_a_person_s_gender_and_none_is_guessed(train):
    rows, cells = corpus(german.person), {"name": "Kim Roth", "beruf": "Maler", "ort": "Bonn", "jahr": 1980}
    model = dnlg.load(train(rows, *FLAGS))
    assert model.generate(cells | {"geschlecht": "w"}).text.startswith("Kim Roth ist Malerin. Sie ")
    assert model.generate(cells | {"geschlecht": "m"}).text.startswith("Kim Roth ist Maler. Er ")
    assert "Kim Roth ist Forscherin." in model.generate(cells | {"geschlecht": "w", "beruf": "Forscher"}).text
    blind = dnlg.load(train(rows, *FLAGS, "--ignore", "geschlecht"))
    other = model.generate(cells | {"geschlecht": "divers"})
    for text in model.generate(cells).text, blind.generate(cells).text, other.text:
        assert not re.search(r"\b(Er|Sie|Malerin)\b", text)


def test_an_impersonal_pronoun_stays_and_the_subject_s_agrees(train):
    model = dnlg.load(train(corpus(german.lodging), *FLAGS))
    text = model.generate({"typ": "Bungalow", "ort": "Bonn", "betten": 3, "preis": 70}).text
    assert text.endswith(". Er bietet 3 Betten. Es gibt ihn ab 70 Euro.")


def test_a_value_in_another_language(train):
    model = dnlg.load(train(corpus(german.translated), *FLAGS))
    text = model.generate({"name": "Tarn", "food": "Czech", "ort": "Bonn"}).text
    assert re.fullmatch(r"Tarn (ist ein tschechisches Restaurant|bietet tschechische Küche) in Bonn\.", text)


def test_a_language_with_no_module_learns_from_its_parses(train, monkeypatch):
    monkeypatch.delitem(languages._LANGUAGES, "de")
    languages.language.cache_clear()
    try:
        model = dnlg.load(train(corpus(german.furniture, 120), *FLAGS))
        assert re.search(
            r"eine rote Lampe\. Sie hat einen Griff\.", say(model, art="Lampe", farbe="rot", extra="Griff")
        )
        assert re.search(
            r"ein blaues Bett\. Es hat eine Ablage\.", say(model, art="Bett", farbe="blau", extra="Ablage")
        )
    finally:
        languages.language.cache_clear()


def test_tables_of_several_records(train):
    draw = random.Random(0)

    def table():
        town, waves = draw.choice(german.TOWNS), draw.randrange(2, 9)
        records = [{"type": "fähre", "ziel": town}, {"type": "see", "wellen": waves}]
        return {
            "records": records,
            "text": f"Die Fähre fährt nach {town}. Die Wellen sind {waves} Meter hoch.",
        }

    model = dnlg.load(train([table() for _ in range(80)], *FLAGS))
    text = model.generate({"records": [{"type": "fähre", "ziel": "Bonn"}, {"type": "see", "wellen": 4}]}).text
    assert text == "Die Fähre fährt nach Bonn. Die Wellen sind 4 Meter hoch."
