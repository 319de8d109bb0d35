"""A small model-written corpus about board games, made by rule so that its faults are known."""

import json
import random
from datetime import date
from itertools import islice

import pytest

from dnlg.choices import Choices
from dnlg.data_to_text import store
from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.alignment.style import PROSE
from dnlg.data_to_text.generator import Generator
from dnlg.data_to_text.settings import Settings
from dnlg.data_to_text.writer import Writer
from dnlg.records import Fact, Record

GAMES = [f"{a} {b}" for a in ("Amber", "Copper", "Frost", "Harbour") for b in ("Road", "Crown", "Market")]
PEOPLE = {"Ines Brandt": "She", "Tomas Reyl": "He", "Odile Marsh": "She", "Piet Vollan": "He"}
TOWNS = ["Ghent", "Porto", "Turku", "Graz"]
FIRMS = ["Otter Guild", "Lantern Guild", "Heron Guild", "Maple Guild"]


def _key(name):
    return name.replace(" ", "_")


def _rows(number, draw):
    game, firm = GAMES[number], FIRMS[number % 4]
    person, town = list(PEOPLE)[number // 3], TOWNS[number // 3]
    day, cards, minutes = date(2001 + number, 1 + number, 3 + number), 40 + number, 20 + 5 * number
    when = f"{day.day} {day:%B} {day.year}"
    subject = f"{_key(game)}_(game)"
    designer, seller = [subject, "designer", _key(person)], [subject, "seller", _key(firm)]
    release, deck = [subject, "releaseDate", f'"{day}"'], [subject, "deckSize", str(cards)]
    time, home = [subject, "playingTime", str(minutes)], [_key(person), "home", town]
    base = [_key(firm), "base", TOWNS[number % 4]]
    yield [designer], f"{game} was designed by {person}."
    yield [designer], f"{game} was designed by the {draw.choice(['Belgian', 'famous'])} author {person}."
    yield [seller], f"{game} is sold by the {firm}."
    yield [release], f"{game} was released on {when}."
    yield [time], f"{game} lasts {minutes} minutes."
    yield [deck], f"{game} has a deck size of {cards}."
    yield [home], f"{person} lives in {town}."
    yield [base], f"The {firm} is based in {base[2]}."
    yield [designer, home], f"{game} was designed by {person}, who lives in {town}."
    yield [designer, home], f"{person} designed {game}. {PEOPLE[person]} lives in {town}."
    yield [seller, base], f"{game} is sold by the {firm}, which is based in {base[2]}."
    yield [release, time], f"{game} was released on {when} and lasts {minutes} minutes."
    yield (
        [designer, seller, time],
        f"{game} was designed by {person} and is sold by the {firm}. It lasts {minutes} minutes.",
    )
    yield [release, deck], f"{game} was released on {when}. It has a deck size of {cards}."


@pytest.fixture(scope="session")
def game_rows():
    draw = random.Random(0)
    return [{"triples": t, "text": text} for number in range(len(GAMES)) for t, text in _rows(number, draw)]


@pytest.fixture(scope="session")
def game_model(train, game_rows):
    return train(game_rows, "--parser", "spacy", "--workers", 1)


def _writing(generate):
    def write(*triples, most=0, beam=20, explain=False, ban=()):
        """The best text; or with `most`, a list of `Text`."""
        record = Record(tuple(Fact(name, value, subject=subject) for subject, name, value in triples))
        texts = list(
            islice(generate(record, Choices(most or 1, beam, explain=explain, ban=tuple(ban))), most or 1)
        )
        return texts if most else texts[0].text

    return write


@pytest.fixture(scope="session")
def writing():
    def writing(model):
        generator = Generator(model)
        return _writing(
            lambda record, asked: generator.writer.texts(record, asked, generator.bans(asked.ban))
        )

    return writing


@pytest.fixture(scope="session")
def games(writing, game_model):
    return writing(game_model)


@pytest.fixture(scope="session")
def untrained():
    return lambda lang="en": _writing(
        Writer(store.Learned.untrained(Ontology(Settings(lang=lang), PROSE, {}))).texts
    )


@pytest.fixture
def save(tmp_path):
    def save(rows):
        (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / "rows.jsonl"

    return save
