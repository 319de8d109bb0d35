"""A made-up catalogue of jackets, so wide and so patchy that nearly every row has a shape of its own.

Its training texts are written by rule: the fields of a topic share a sentence, in varying words and order.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
Row = dict[str, str | None]
Maker = Callable[[random.Random], str]

EMPTY_SHARE = 0.3
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]


def invent(rng: random.Random) -> str:
    return ("".join(rng.choices(SYLLABLES, k=3)) + rng.choice("nrlsx")).capitalize()


def _one_of(words: str) -> Maker:
    values = words.split()
    return lambda rng: rng.choice(values)


def _number(low: int, high: int, form: str = "{}") -> Maker:
    return lambda rng: form.format(rng.randint(low, high))


# Values that a text copies, each with the predicates that say it.
OPEN: dict[str, tuple[Maker, Sequence[str]]] = {
    "brand": (
        _one_of("Alder Borealis Corvid Dunlin Eskdale Fjell Granby Hallam Islay Jura Kestrel Lomond"),
        ["is made by {}", "comes from {}", "is designed by {}"],
    ),
    "country": (
        _one_of("Portugal Italy Vietnam Canada Peru Norway Japan Poland Turkey Mexico India Spain"),
        ["is sewn in {}", "is produced in {}", "is manufactured in {}"],
    ),
    "year": (_number(2005, 2025), ["was launched in {}", "first appeared in {}", "dates from {}"]),
    "colour": (
        _one_of("navy red olive black grey teal ochre plum white orange green brown"),
        ["comes in {}", "is available in {}", "is dyed {}"],
    ),
    "material": (
        _one_of("nylon polyester canvas cotton denim leather twill corduroy hemp linen"),
        ["is made of {}", "has a shell of {}", "is cut from {}"],
    ),
    "lining": (
        _one_of("fleece mesh silk flannel down satin taffeta wool velour merino"),
        ["is lined with {}", "has a lining of {}", "has {} on the inside"],
    ),
    "weight": (_number(200, 1900), ["weighs {} g", "has a weight of {} g", "comes to {} g on the scales"]),
    "length": (_number(55, 120), ["measures {} cm", "has a length of {} cm", "is {} cm long"]),
    "pockets": (_number(2, 12), ["has {} pockets", "offers {} pockets", "comes with {} pockets"]),
    "price": (_number(40, 900, "${}"), ["costs {}", "sells for {}", "is priced at {}"]),
    "warranty": (
        _number(13, 48),
        ["is guaranteed for {} months", "has a warranty of {} months", "is covered for {} months"],
    ),
}
# Values that a text puts in other words.
CLOSED: dict[str, Mapping[str, Sequence[str]]] = {
    "waterproof": {
        "yes": ["is waterproof", "is fully waterproof"],
        "no": ["is not waterproof", "is not a waterproof jacket"],
    },
    "hood": {"yes": ["has a hood", "comes with a hood"], "no": ["has no hood", "does not have a hood"]},
    "washable": {
        "yes": ["is machine washable", "is washable"],
        "no": ["is not machine washable", "is not washable"],
    },
    "packable": {
        "yes": ["folds into a pouch", "folds away into a pouch"],
        "no": ["does not fold into a pouch", "does not fold away"],
    },
    "season": {
        "winter": ["is built for cold weather", "suits cold days"],
        "summer": ["is built for hot weather", "suits hot days"],
        "spring": ["is built for mild weather", "suits mild days"],
    },
    "fit": {
        "S": ["has a slim cut", "has a slim shape"],
        "R": ["has a classic cut", "has a classic shape"],
        "L": ["has a roomy cut", "has a roomy shape"],
    },
    "audience": {
        "W": ["is meant for women", "is aimed at women"],
        "M": ["is meant for men", "is aimed at men"],
        "K": ["is meant for children", "is aimed at children"],
    },
    "delivery": {
        "express": ["ships overnight", "arrives overnight"],
        "standard": ["ships within the week", "arrives within the week"],
        "pickup": ["must be collected from the shop", "is collected from the shop"],
    },
}
FIELDS = ("name", *OPEN, *CLOSED)

# Ten more, for the catalogue on which the search is timed.
OPEN |= {
    "sleeve": (_number(121, 160), ["has sleeves of {} cm", "has a sleeve length of {} cm"]),
    "chest": (_number(161, 199), ["spans {} cm at the chest", "has a chest of {} cm"]),
    "stock": (_number(2100, 9000), ["is limited to {} pieces", "has a run of {} pieces"]),
    "designer": (invent, ["was drawn by {}", "was styled by {}"]),
    "retailer": (invent, ["is stocked by {}", "is sold through {}"]),
    "trim": (
        _one_of("brass copper steel horn pewter bronze bamboo nickel chrome walnut"),
        ["is trimmed with {}", "has a trim of {}"],
    ),
}
CLOSED |= {
    "reflective": {"yes": ["is reflective", "is highly reflective"], "no": ["is not reflective"]},
    "vents": {"yes": ["has vents", "comes with vents"], "no": ["has no vents", "does not have vents"]},
    "belt": {"yes": ["has a belt", "comes with a belt"], "no": ["has no belt", "does not have a belt"]},
    "closure": {"Z": ["closes with a zip", "has a zip"], "B": ["closes with buttons", "has buttons"]},
}
ALL_FIELDS = tuple(dict.fromkeys((*FIELDS, *OPEN, *CLOSED)))
TOPICS = (
    ("brand", "audience", "year", "country"),
    ("colour", "material", "lining"),
    ("waterproof", "season", "hood"),
    ("fit", "length", "pockets"),
    ("weight", "packable", "washable"),
    ("price", "warranty", "delivery"),
    ("sleeve", "chest", "belt"),
    ("closure", "trim", "vents", "reflective"),
    ("designer", "retailer", "stock"),
)


def rows(count: int, seed: int, fields: Sequence[str] = FIELDS) -> list[Row]:
    rng = random.Random(seed)
    # The name is never empty, so the other fields make up its share.
    chance = EMPTY_SHARE * len(fields) / (len(fields) - 1)
    return [
        {field: None if field != "name" and rng.random() < chance else _value(field, rng) for field in fields}
        for _ in range(count)
    ]


def record_of(size: int, rng: random.Random) -> Row:
    """The name and other fields of the widest catalogue, `size` in all."""
    chosen = {"name", *rng.sample(ALL_FIELDS[1:], size - 1)}
    return {field: _value(field, rng) for field in ALL_FIELDS if field in chosen}


def with_texts(plain: Sequence[Row], seed: int) -> list[Row]:
    rng = random.Random(seed)
    return [{**row, "text": _text(row, rng)} for row in plain]


def shape(row: Row) -> tuple[str | bool | None, ...]:
    return tuple(row.get(field) if field in CLOSED else bool(row.get(field)) for field in ALL_FIELDS)


def _value(field: str, rng: random.Random) -> str:
    if field in CLOSED:
        return rng.choice(list(CLOSED[field]))
    return OPEN[field][0](rng) if field in OPEN else invent(rng)


def _text(row: Row, rng: random.Random) -> str:
    sentences = []
    for place, fields in enumerate(_plan(row, rng)):
        named = f"The {row['name']}"
        subject = rng.choice(["It", "It", "It", "This jacket", "The jacket"]) if place else named
        *others, last = [_predicate(field, str(row[field]), rng) for field in fields] or ["is a jacket"]
        if not place and fields and rng.random() < 0.4:
            subject += " is a jacket that"
        sentences.append(f"{subject} {', '.join(others)} and {last}." if others else f"{subject} {last}.")
    return " ".join(sentences)


def _plan(row: Row, rng: random.Random) -> list[list[str]]:
    """The fields of each sentence: 4 to 7 sentences for 20 columns, unless too many of them are empty."""
    topics = [[field for field in _shaken(topic, rng, 1.0) if row.get(field)] for topic in TOPICS]
    groups = [group for group in _shaken(topics, rng, 0.8) if group]
    wanted = min(rng.randint(4, 7) * len(row) // len(FIELDS), sum(map(len, groups)))
    while len(groups) > wanted:
        at = min(range(len(groups) - 1), key=lambda i: len(groups[i]) + len(groups[i + 1]))
        groups[at : at + 2] = [groups[at] + groups[at + 1]]
    while len(groups) < wanted:
        at = max(range(len(groups)), key=lambda i: len(groups[i]))
        half = len(groups[at]) // 2
        groups[at : at + 1] = [groups[at][:half], groups[at][half:]]
    return groups or [[]]


def _shaken(items: Sequence[T], rng: random.Random, spread: float) -> list[T]:
    """Mostly in the given order."""
    places = [rng.gauss(place, spread) for place in range(len(items))]
    return [items[at] for at in sorted(range(len(items)), key=places.__getitem__)]


def _predicate(field: str, value: str, rng: random.Random) -> str:
    return rng.choice(CLOSED[field][value]) if field in CLOSED else rng.choice(OPEN[field][1]).format(value)
