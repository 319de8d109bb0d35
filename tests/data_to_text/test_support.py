"""Every word has support. The corpora are model-written, by rule, and say more than their columns hold."""

import json
import random

import pytest

import dnlg

WORDS = ["Amber", "Copper", "Frost", "Harbour", "Maple", "Night", "Salt", "Velvet", "Winter", "Ivory"]
FIRST = ["Ines", "Tomas", "Odile", "Piet", "Vera", "Lars", "Mira", "Joris"]
LAST = ["Brandt", "Reyl", "Marsh", "Vollan", "Kamp", "Roos", "Holt", "Falk"]
TOWNS = ["Ghent", "Porto", "Turku", "Graz", "Lund", "Cork"]
PLAY = {"title": "Dry Season", "year": 1961, "actors": "Ada Lind, Bo Ek, Cy Dahl"}


def _person(draw):
    return f"{draw.choice(FIRST)} {draw.choice(LAST)}"


def _play(draw):
    """No column has the writer, who is mostly the same one, nor the praise."""
    actors = list(dict.fromkeys(_person(draw) for _ in range(3)))
    row = {
        "title": " ".join(draw.sample(WORDS, 2)),
        "year": draw.randint(1900, 1990),
        "actors": ", ".join(actors),
    }
    writer = draw.choice(["Hugo Stern"] * 3 + ["Ulla Berg"])
    listed = " and ".join(filter(None, [", ".join(actors[:-1]), actors[-1]]))
    kind = draw.choice(["play", "play", "popular play"])
    return row | {
        "text": f"{row['title']} is a {row['year']} {kind} written by {writer}. It features {listed}."
    }


@pytest.fixture(scope="module")
def trained(cli, tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("plays"), random.Random(0)
    (folder / "rows.jsonl").write_text("".join(json.dumps(_play(draw)) + "\n" for _ in range(120)))
    done = cli(
        "train", folder / "rows.jsonl", "--model", folder / "model", "--parser", "spacy", "--workers", 1
    )
    return folder / "model", done.out


@pytest.fixture(scope="module")
def plays(trained):
    return dnlg.load(trained[0])


def test_what_no_column_holds_goes_whole_and_a_list_gets_its_and(plays):
    found = plays.generate(PLAY, top=10)
    assert found.text.startswith("Dry Season is a 1961 play")
    for text in found.text, *found.alternatives:
        assert "Ada Lind, Bo Ek and Cy Dahl" in text
        assert not any(word in text for word in ("Stern", "Berg", "written", " by", "popular"))


def test_training_names_the_constants_and_the_column_that_is_lacking(trained):
    assert "The data explains " in trained[1]
    assert 'true of every row: "play"' in trained[1]
    assert '"written by ..." (100%)' in trained[1]


def test_each_word_shows_its_support(plays, trained, cli):
    found = plays.generate(PLAY, explain=True)
    supports = {found.text[span.start : span.end]: span.support for span in found.spans}
    assert all(supports.values())
    assert (supports["1961"], supports["play"], supports["features"]) == (
        "value",
        "constant",
        "wording: actors",
    )
    assert "constant" in cli("say", json.dumps(PLAY), "--model", trained[0], "--explain").out


def test_a_constant_can_be_banned(plays):
    text = plays.generate(PLAY, ban=["play"]).text
    assert "play" not in text and "1961" in text


def test_a_verb_that_depends_on_values_is_not_used(train):
    draw, rows = random.Random(0), []
    for _ in range(100):
        (host, guest), (own, other) = draw.sample(TOWNS, 2), draw.sample(range(20, 60), 2)
        day = draw.choice(["Monday", "Friday"])
        verb, score = ("beat", f"{own}-{other}") if own > other else ("lost to", f"{other}-{own}")
        text = f"{host} {verb} {guest} {score} on {day}."
        rows.append(
            {"host": host, "guest": guest, "scored": own, "conceded": other, "day": day, "text": text}
        )
    model = dnlg.load(train(rows, "--parser", "spacy", "--workers", 1))
    for own, other, wrong in (30, 50, "beat"), (50, 30, "lost"):
        row = {"host": "Oslo", "guest": "Riga", "scored": own, "conceded": other, "day": "Monday"}
        found = model.generate(row, top=10)
        assert "30" in found.text and "50" in found.text
        assert "it" not in found.text.lower().split()  # it would be taken for one of the teams
        assert all(wrong not in text and "Riga" in text for text in (found.text, *found.alternatives))


@pytest.fixture(scope="module")
def people(train):
    draw, rows = random.Random(0), []
    nations = ["Belgian", "Danish", "Austrian", "Portuguese", "Finnish", "Italian", "Canadian", "Norwegian"]
    for _ in range(120):
        code, pronoun = draw.choice([("a", "He"), ("b", "She")])
        row = {"name": _person(draw), "col7": code, "nationality": draw.choice(nations)}
        row |= {"job": draw.choice(["baker", "painter", "nurse"]), "school": f"{draw.choice(TOWNS)} College"}
        text = f"{row['name']} is a {row['nationality']} {row['job']}. {pronoun} attended {row['school']}."
        rows.append(row | {"text": text})
    return dnlg.load(train(rows, "--parser", "spacy", "--workers", 1))


@pytest.mark.parametrize(("code", "pronouns"), [("a", {"he"}), ("b", {"she"}), ("c", set()), ("", set())])
def test_a_pronoun_follows_its_column_whatever_that_is_called(people, code, pronouns):
    row = {"name": "Kim Day", "col7": code, "nationality": "Irish", "job": "nurse", "school": "Oslo College"}
    found = people.generate(row, top=10)
    words = " ".join([found.text, *found.alternatives]).lower().split()
    assert {"he", "she", "it"}.intersection(words) == pronouns


def test_a_country_does_not_stand_for_its_adjective(people):
    text = people.generate({"name": "Kim Day", "col7": "b", "nationality": "Peru", "job": "nurse"}).text
    assert "is from Peru" in text and "a nurse" in text


def test_two_entities_with_one_local_name_stay_two(people):
    triples = [
        ["http://example.org/a/Mercury", "discoverer", "Ada_Lind"],
        ["http://example.org/b/Mercury", "owner", "Bo_Ek"],
    ]
    assert people.generate({"triples": triples}).text.count("Mercury") == 2


@pytest.mark.parametrize(
    ("actors", "written"),
    [("Ada Lind, who also sings", "Ada Lind, who also sings."), ("Ada Lind, Norway", "Ada Lind, Norway.")],
)
def test_a_comma_that_parts_no_items_gets_no_and(plays, actors, written):
    assert written in plays.generate(PLAY | {"actors": actors}).text


def test_a_cell_that_opens_with_a_verb_is_not_made_a_verb_s_object(train):
    draw, prizes = random.Random(0), [f"{word} Medal" for word in WORDS]
    rows = [{"name": _person(draw), "award": draw.choice(prizes)} for _ in range(60)]
    rows = [row | {"text": f"{row['name']} won the {row['award']}."} for row in rows]
    rows.append({"name": "Al Yi", "award": "voted the best", "text": "Al Yi was voted the best."})
    model = dnlg.load(train(rows, "--parser", "spacy", "--workers", 1))
    assert model.generate({"name": "Kim Day", "award": "Oak Medal"}).text == "Kim Day won the Oak Medal."
    assert model.generate({"name": "Kim Day", "award": "knighted in 1963"}).text.endswith(
        ": knighted in 1963."
    )


@pytest.fixture(scope="module")
def lives(train):
    """An open corpus: each text has a remark of its own. The writers misspell, and never quote one trade."""
    draw, rows = random.Random(0), []
    for number in range(150):
        row = {"name": _person(draw), "trade": draw.choice(["baker", "painter", "nurse", "tailor", "clerk"])}
        row |= {"partner": _person(draw), "town": draw.choice(TOWNS)}
        remark = "".join(draw.choices("bdklmnprst", k=3)) + "ology"
        trade = "" if row["trade"] == "clerk" else f"{row['name']} is a {row['trade']}. "
        text = f"{trade}{row['name']} collaberated with {row['partner']}. The field is {remark} {number}."
        rows.append(row | {"text": f"{text} {row['name']} lives in {row['town']}."})
    return dnlg.load(train(rows, "--parser", "spacy", "--workers", 1))


def test_an_open_corpus_s_misspelling_is_not_copied_and_its_unquoted_value_is(lives):
    found = lives.generate({"name": "Kim Day", "trade": "clerk", "partner": "Al Yi", "town": "Oslo"}, top=10)
    assert "a clerk" in found.text and "Al Yi" in found.text
    assert not any("collaberated" in text for text in (found.text, *found.alternatives))
