from itertools import product

from dnlg.output.content_hashes import content_hash
from dnlg.records import Fact, Record


def hashed(*facts, act=""):
    return content_hash(Record(tuple(Fact(*fact) for fact in facts), act))


def test_the_hash_that_outputs_hold_does_not_change():
    assert hashed(("name", "Écran"), ("colour", "red"), ("colour", "blue")) == "15811e93f7c7cfd7"


def test_only_the_order_of_fields_says_nothing():
    name, red, blue = ("name", "Vega"), ("colour", "red"), ("colour", "blue")
    assert hashed(name, red, blue) == hashed(red, blue, name)
    different = [
        hashed(name, red, blue),
        hashed(name, blue, red),
        hashed(name, ("colour", "redblue")),
        hashed(name, red),
        hashed(("name", "red"), ("colour", "Vega")),
        hashed(name, red, act="inform"),
        hashed(name, (*red, 1)),
        hashed(name, (*red, 0, "lamp")),
        hashed(name, (*red, 0, "", "lamp")),
        hashed(name, ("colour", "")),
        hashed(name),
    ]
    assert len(set(different)) == len(different)


def test_near_values_have_different_hashes():
    values = ["".join(letters) for letters in product("abc", repeat=9)]
    assert len({hashed(("name", value)) for value in values}) == len(values)
