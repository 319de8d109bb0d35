import re

GAME = "Salt_Tower_(game)"


def test_a_new_entity_takes_the_learned_wording(games):
    (text,) = games((GAME, "designer", "Noor_Haddad"), most=1)
    assert (text.text, text.status) == ("Salt Tower was designed by Noor Haddad.", "learned")


def test_dates_units_and_articles_follow_the_corpus(games):
    assert games((GAME, "releaseDate", '"1999-12-31"')) == "Salt Tower was released on 31 December 1999."
    assert games((GAME, "playingTime", "95")) == "Salt Tower lasts 95 minutes."
    assert games((GAME, "seller", "Badger_Guild")) == "Salt Tower is sold by the Badger Guild."


def test_a_value_with_its_own_unit_gets_no_other(games):
    assert "minutes" not in games((GAME, "playingTime", "2 (hours)"))


def test_a_property_is_known_under_another_spelling(games):
    assert "was released on" in games((GAME, "ex:date_of_release", '"1999-12-31"^^xsd:date'))


def test_what_a_text_added_to_its_triples_is_not_learned(games):
    for text in games(("Amber_Road_(game)", "designer", "Ines_Brandt"), most=50):
        assert not re.search("Belgian|famous|author", text.text)


def test_a_modifier_stays_with_its_own_entity(games):
    triples = [(GAME, "designer", "Noor_Haddad"), ("Noor_Haddad", "home", "Lund")]
    triples += [(GAME, "seller", "Badger_Guild"), ("Badger_Guild", "base", "Cork")]
    texts = games(*triples, most=50)
    assert any("Noor Haddad, who lives in Lund" in text.text for text in texts)
    for text in texts:
        assert not re.search(r"Haddad,? (who |which )?is based|Guild,? (who |which )?lives", text.text)
        assert all(
            name in text.text for name in ("Salt Tower", "Noor Haddad", "Lund", "Badger Guild", "Cork")
        )


def test_gender_comes_only_from_the_corpus_or_the_data(games):
    def pronouns(person, *more):
        facts = [
            (person, "home", "Lund"),
            (person, "wonPrize", "Gold_Pawn"),
            (person, "mentor", "Kai"),
            *more,
        ]
        found = (
            re.findall(r"\b(?:he|his|she|her|it|its|which)\b", t.text.lower()) for t in games(*facts, most=50)
        )
        return {word for words in found for word in words}

    assert {"she", "her"} >= pronouns("Ines_Brandt") != set()
    assert pronouns("Mary_Smith") == set()
    assert {"he", "his"} >= pronouns("Mary_Smith", ("Mary_Smith", "gender", "male")) != set()


def test_a_qualifier_stays_if_it_tells_two_entities_apart(games):
    text = games((GAME, "basedOn", "Salt_Tower_(novel)"))
    assert text == "Salt Tower (game) is based on Salt Tower (novel)."


def test_a_repeated_property_makes_a_list(games):
    text = games(*((GAME, "designer", name) for name in ("Ada", "Bo", "Cy")))
    assert text == "Salt Tower was designed by Ada, Bo and Cy."


def test_the_best_text_does_not_depend_on_how_many_are_asked_for(games):
    triples = [(GAME, "designer", "Ada"), (GAME, "playingTime", "30"), (GAME, "boxColour", "Teal")]
    texts = [text.text for text in games(*triples, most=8)]
    assert texts[0] == games(*triples)
    assert len(set(texts)) == 8


def test_spans_tell_values_from_learned_and_plain_words(games):
    (text,) = games((GAME, "playingTime", "30"), (GAME, "numberOfDice", "5"), most=1, explain=True)
    origins = {text.text[span.start : span.end]: (span.origin, span.field) for span in text.spans}
    assert text.status == "fallback"
    assert origins["30"] == ("value", "playingTime")
    assert any("lasts" in words and origin == "learned" for words, (origin, _) in origins.items())
    assert any("dice" in words and origin == "fallback" for words, (origin, _) in origins.items())


def test_generating_from_the_command_line(cli, game_model, save, result, tmp_path):
    rows = [{"id": "a", "triples": [[GAME, "releaseDate", "2020-05-01"], [GAME, "playingTime", "45"]]}]
    cli("generate", save(rows), "--model", game_model, "--out", tmp_path / "out", "--workers", 1)
    (row,) = result(tmp_path / "out").texts
    assert row["text"] == "Salt Tower was released on 1 May 2020 and lasts 45 minutes."


def test_ten_pairs_train_the_same_model_in_any_order(train, game_rows, writing):
    rows = game_rows[:10]
    models = [train(order, "--parser", "spacy", "--workers", 1) for order in (rows, rows[::-1])]
    one, other = (
        {
            path.name: path.read_bytes()
            for path in m.glob("*.*")
            if path.stem not in ("manifest", "training_rows")
        }
        for m in models
    )
    assert one == other
    assert writing(models[0])((GAME, "designer", "Ada")) == "Salt Tower was designed by Ada."
