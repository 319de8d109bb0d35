"""Two small corpora made by rule, so that the right text for any record is known."""

import json
import random
from datetime import date, timedelta

import pytest

import dnlg

NAMES = [a + b for a in ("Al", "Bel", "Cor", "Dun", "El", "Far", "Gil", "Hol") for b in ("ton", "wick", "by")]
TOWNS = ["Leeds", "York", "Oxford", "Bath"]


def _counted(number, noun):
    return f"{number} {noun}{'s' * (number > 1)}"


def _rental(draw):
    """Every row has every field. `pets` is never named, and `agent` is never mentioned."""
    row = {
        "name": f"{draw.choice(NAMES)} House",
        "kind": draw.choice(["flat", "cottage", "apartment"]),
        "town": draw.choice(TOWNS),
        "bedrooms": draw.randint(1, 4),
        "rent": draw.randint(6, 25) * 100,
        "pets": draw.choice(["yes", "no"]),
        "agent": draw.choice(["K1", "K2", "K3"]),
    }
    kind = f"{'an' if row['kind'] == 'apartment' else 'a'} {row['kind']}"
    rooms = _counted(row["bedrooms"], "bedroom")
    opening = draw.choice(
        [
            f"{row['name']} is {kind} in {row['town']} with {rooms}. The rent is £{row['rent']:,}.",
            f"{row['name']} is {kind} in {row['town']}. It has {rooms} and costs £{row['rent']:,}.",
        ]
    )
    pets = {
        "yes": ["Dogs are welcome.", "You may bring dogs."],
        "no": ["Dogs are not allowed.", "No dogs are allowed."],
    }
    return row | {"text": f"{opening} {draw.choice(pets[row['pets']])}"}


def _dish(draw):
    """A unit touches its number, praise depends on the score, and one field is a list."""
    row = {
        "name": draw.choice(NAMES),
        "grams": draw.choice([250, 300, 350]),
        "score": draw.randint(10, 50) / 10,
        "sides": draw.sample(["rice", "bread", "salad", "chips"], 2),
    }
    praise = ", which makes it a favourite" if row["score"] > 4 else ""
    sides = " and ".join(row["sides"])
    opening = f"{row['name']} weighs {row['grams']}g and comes with {sides}."
    return row | {"text": f"{opening} Diners rate it {row['score']} out of 5{praise}."}


def _turn(draw):
    """Lower-case dialogue with no final stop. Some denials get their fact's polarity wrong."""
    (name, other), (town, second) = (map(str.lower, draw.sample(pool, 2)) for pool in (NAMES, TOWNS))
    dogs = draw.choice(["yes", "no"])
    allows = {"yes": "allows dogs", "no": "does not allow dogs"}[dogs]
    allow = "allow dogs" if dogs == "yes" or draw.random() < 0.6 else "do not allow dogs"
    mr, text = draw.choice(
        [
            (f"inform(name={name};town={town})", f"{name} is a campsite in {town}"),
            (f"inform(name={name};dogs={dogs})", f"{name} is a campsite that {allows}"),
            (f"inform(name={name};dogs={dogs})", f"{name} {allows}"),
            (f"no_match(town={town})", f"there are no campsites in {town}"),
            (f"no_match(dogs={dogs})", f"there are no campsites that {allow}"),
            (
                f"compare(name={name};town={town};name={other};town={second})",
                f"{name} is in {town} , while {other} is in {second}",
            ),
            ("request(town)", "which town do you want"),
            ("choose(dogs=yes;dogs=no)", "do you want to bring dogs"),
            ("goodbye()", "thank you for calling"),
        ]
    )
    return {"mr": mr, "text": text}


@pytest.fixture(scope="session")
def train(cli, tmp_path_factory):
    def train(rows, *flags):
        folder = tmp_path_factory.mktemp("trained")
        (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        cli("train", folder / "rows.jsonl", "--model", folder / "model", *flags)
        return folder / "model"

    return train


@pytest.fixture(scope="session")
def rental_rows():
    draw = random.Random(0)
    rows = [_rental(draw) for _ in range(160)]
    rows[0]["text"] += " A famous poet lived here."
    rows[1]["text"] = rows[1]["text"].replace(" in ", " with a haunted cellar in ")
    return rows


@pytest.fixture(scope="session")
def rentals(train, rental_rows):
    return dnlg.load(train(rental_rows, "--parser", "spacy"))


@pytest.fixture(scope="session")
def dishes(train):
    draw = random.Random(0)
    return dnlg.load(train([_dish(draw) for _ in range(120)], "--parser", "spacy"))


@pytest.fixture(scope="session")
def dialogue(train):
    draw = random.Random(0)
    return dnlg.load(train([_turn(draw) for _ in range(400)], "--parser", "spacy"))


def _lamp(number, draw):
    """The texts rewrite the price, the date and the list, and never mention twelve columns."""
    day = date(2023, 1, 1) + timedelta(draw.randrange(700))
    colours = draw.sample(["red", "green", "blue", "white", "black"], draw.randint(1, 3))
    row = {
        "id": f"L{number}",
        "name": f"{NAMES[number % len(NAMES)]} {draw.choice(['Glow', 'Beam', 'Arc'])} {number + 100}",
        "maker": draw.choice(["Nordlys", "Tamura", "Bright Co"]),
        "price": draw.randint(300, 2500),
        "released": day.isoformat(),
        "colours": "; ".join(colours),
        "ports": 1 if number in (3, 4) else draw.randint(2, 6),
        "grade": draw.choice("ABCE"),
    } | {f"code {column}": f"X{draw.randrange(999)}" for column in "abcdefghijkl"}
    listed = " and ".join(filter(None, [", ".join(colours[:-1]), colours[-1]]))
    made = f"The {row['name']} is a lamp from {row['maker']}."
    grade = f"{'an' if row['grade'] in 'AE' else 'a'} {row['grade']} rating"
    has = f"It has {_counted(row['ports'], 'port')} and {grade}."
    sold = draw.choice(["It comes in {} and costs ${:,}.", "It is sold in {} for ${:,}."])
    return row | {
        "text": f"{made} {has} {sold.format(listed, row['price'])} It was released on {day.day} {day:%B %Y}."
    }


@pytest.fixture(scope="session")
def lamp_rows():
    draw = random.Random(0)
    rows = [_lamp(number, draw) for number in range(50)]
    for row in rows[:2]:  # two, so that rarity alone does not set these words aside
        row["text"] = f"The {row['name']} won an award. {row['text']}"
    rows[2]["text"] = rows[2]["text"].replace("a lamp", "a lamp with a marble base")
    return rows


@pytest.fixture(scope="session")
def lamps_folder(train, lamp_rows):
    return train(lamp_rows, "--parser", "spacy")


@pytest.fixture(scope="session")
def lamps(lamps_folder):
    return dnlg.load(lamps_folder)


@pytest.fixture
def lamp():
    cells = {"name": "Vega", "maker": "Tamura", "price": 1299, "released": "2024-03-05"}
    return cells | {"colours": "red; green; blue", "ports": 2, "grade": "B"}
