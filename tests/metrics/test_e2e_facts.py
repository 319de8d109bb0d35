from dataclasses import astuple

import pytest

from dnlg.formats import parse_record
from dnlg.metrics import check_facts


def errors(mr, text):
    return [astuple(error) for error in check_facts(parse_record(f"name[The Owl], {mr}"), text)]


@pytest.mark.parametrize(
    ("mr", "text"),
    [
        ("eatType[coffee shop], food[English]", "The Owl is a coffee-shop with British dishes."),
        ("eatType[pub]", "The Owl is a pub. This restaurant is open."),
        ("food[Fast food]", "The Owl is a fast-food restaurant."),
        ("food[North Indian], area[old docks]", "The Owl serves North Indian food in the old docks."),
        ("near[Café Indian Five]", "Close to Cafe Indian Five is the Owl."),
        ("near[The Owl]", "The Owl is near The Owl."),
        ("area[riverside]", "The Owl is not far from the river."),
        ("area[city centre]", "The Owl is in the heart of town."),
        ("priceRange[£20-25]", "The Owl has an average price of between £20 and £25."),
        ("priceRange[£40-45]", "The Owl costs 40 to 45 pounds."),
        ("priceRange[less than £20]", "The Owl is cheap, at under twenty pounds."),
        ("priceRange[moderate]", "The Owl is affordable."),
        ("priceRange[high], customer rating[low]", "The Owl has high prices and low ratings."),
        ("priceRange[cheap], customer rating[high]", "Prices are low and the rating is high at The Owl."),
        ("priceRange[high]", "The Owl has above average prices."),
        ("customer rating[1 out of 5]", "The Owl has an average rating of one out of five."),
        ("customer rating[3 out of 5]", "The Owl scores 3/5."),
        ("customer rating[5 out of 5]", "The Owl is a five-star place."),
        ("customer rating[low]", "Customers rate The Owl as poor."),
        ("familyFriendly[yes], priceRange[cheap]", "The Owl is not expensive but welcomes children."),
        ("familyFriendly[yes]", "The Owl is not only kid friendly."),
        ("familyFriendly[no]", "The Owl isn’t very kid-friendly."),
        ("familyFriendly[no]", "The Owl is non-family-friendly."),
        ("familyFriendly[no]", "The Owl does not cater for families with small children."),
        ("familyFriendly[no]", "Children are not allowed at The Owl, which is for adults only."),
        ("familyFriendly[no], priceRange[cheap]", "The Owl is not expensive or family friendly."),
    ],
)
def test_paraphrases_are_right(mr, text):
    assert errors(mr, text) == []


@pytest.mark.parametrize(
    ("mr", "text", "error"),
    [
        ("food[Thai]", "The Owl is open.", ("missing", "food", "Thai", "")),
        ("food[Thai]", "It serves Thai food.", ("missing", "name", "The Owl", "")),
        ("food[Thai]", "The Owlet serves Thai food.", ("wrong", "name", "The Owl", "Owlet")),
        ("food[Thai]", "The Owl serves French food.", ("wrong", "food", "Thai", "french")),
        ("food[Thai]", "The Owl does not serve Thai food.", ("wrong", "food", "Thai", "not thai")),
        ("food[Thai]", "The Owl serves cheap Thai food.", ("added", "priceRange", "", "cheap")),
        ("food[Thai]", "The Owl serves Thai food near Mill Yard.", ("added", "near", "", "Mill Yard")),
        ("eatType[pub]", "The Owl is a restaurant.", ("wrong", "eatType", "pub", "restaurant")),
        ("eatType[pub]", "The Owl is a pub and coffee shop.", ("added", "eatType", "", "coffee shop")),
        ("near[Fox Inn]", "The Owl is in Fox Inn.", ("wrong", "near", "Fox Inn", "not near Fox Inn")),
        ("near[Fox Inn]", "The Owl is not near Fox Inn.", ("wrong", "near", "Fox Inn", "not near Fox Inn")),
        ("priceRange[£20-25]", "The Owl costs £20-35.", ("wrong", "priceRange", "£20-25", "£20-35")),
        ("priceRange[cheap]", "The Owl is not cheap.", ("wrong", "priceRange", "cheap", "not cheap")),
        ("priceRange[high]", "The Owl is affordable.", ("wrong", "priceRange", "high", "affordable")),
        ("customer rating[low]", "The Owl has 4 stars.", ("wrong", "customer rating", "low", "4 out of 5")),
        ("familyFriendly[no]", "The Owl is kid friendly.", ("wrong", "familyFriendly", "no", "yes")),
        ("familyFriendly[yes]", "The Owl is not for kids.", ("wrong", "familyFriendly", "yes", "no")),
        (
            "familyFriendly[yes]",
            "The Owl is for kids and not for kids.",
            ("added", "familyFriendly", "", "no"),
        ),
    ],
)
def test_errors_are_named(mr, text, error):
    assert errors(mr, text) == [error]


def test_a_word_serves_one_fact_only():
    found = errors("priceRange[high], customer rating[high]", "The Owl has a high customer rating.")
    assert found == [("missing", "priceRange", "high", "")]


def test_a_landmark_says_nothing_of_the_food():
    assert errors("food[Indian], near[Indian Arch]", "The Owl is near Indian Arch.") == [
        ("missing", "food", "Indian", "")
    ]


def test_swapped_venues_are_both_wrong():
    assert errors("near[Fox Inn]", "Fox Inn is near The Owl.") == [
        ("wrong", "name", "The Owl", "Fox Inn"),
        ("wrong", "near", "Fox Inn", "The Owl"),
    ]


def test_an_empty_text_misses_every_fact():
    assert [error[0] for error in errors("food[Thai], familyFriendly[no]", "")] == ["missing"] * 3
