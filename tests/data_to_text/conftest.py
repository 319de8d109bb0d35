"""Two small corpora made by rule, so that the right text for any record is known."""

import json
import random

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
