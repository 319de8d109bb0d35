"""Strict support for tables, in a model-written corpus of a ski slope's bulletins made by rule."""

import random
import re

import pytest

import dnlg
from dnlg.data_to_text.alignment.cells.learn import learn_aligner
from dnlg.data_to_text.search.neighbours.usage import Usage
from dnlg.data_to_text.settings import Settings
from dnlg.records import Fact, Record


def slope(cover="full", depth=40, wind=10, cold=3, lift="chair", hours="8-16"):
    return [
        {"type": "base", "hours": hours, "depth": depth, "cover": cover},
        {"type": "air", "hours": hours, "wind": wind},
        {"type": "ground", "hours": hours, "cold": cold},
        {"type": "transport", "hours": hours, "kind": lift},
    ]


def _bulletin(draw):
    """Three synonyms qualify a thin cover. Three numbers together foretell ice, which no cell says."""
    cover, hours = draw.choice(["full", "full", "thin"]), draw.choice(["8-16", "17-22"])
    depth, wind, cold = draw.randint(25, 99), draw.randint(1, 20), draw.randint(1, 9)
    how = draw.choice(["partly ", "partly ", "barely ", "scarcely "]) if cover == "thin" else ""
    text = f"The slope is {how}covered with {depth} inches."
    text += " Skiing is by floodlight." if hours == "17-22" else " Skiing is by daylight."
    text += " Ice is forming." * (depth > 60 and wind > 11 and cold > 5)
    return {"records": slope(cover, depth, wind, cold, hours=hours), "text": text}


@pytest.fixture(scope="module")
def bulletins(train_tables):
    draw = random.Random(0)
    return dnlg.load(train_tables([_bulletin(draw) for _ in range(400)]))


def say(model, **cells):
    return model.generate({"records": slope(**cells)}, top=10)


@pytest.mark.parametrize("depth", [30, 45, 60, 90])
def test_a_qualifier_is_kept_though_synonyms_share_its_uses(bulletins, depth):
    assert say(bulletins, cover="thin", depth=depth).text.startswith("The slope is partly covered")
    assert say(bulletins, cover="full", depth=depth).text.startswith("The slope is covered")


def test_what_only_several_numbers_foretell_is_not_said(bulletins):
    found = say(bulletins, depth=90, wind=18, cold=8)
    assert not any("Ice" in text for text in (found.text, *found.alternatives))


def test_a_period_that_all_records_share_is_not_spelled_out_as_one_s_own(bulletins):
    assert "floodlight" in say(bulletins, hours="17-22").text
    found = bulletins.generate({"records": slope(hours="17-22")}, ban=["floodlight"])
    assert not re.search("hours|17", found.text)


def test_a_range_is_no_time_where_its_field_s_others_cannot_be():
    def record(band):
        return Record((Fact("band", band, 0, "cover"), Fact("hours", "6-18", 1, "lift")))

    records = [record(band) for band in ("0-25", "25-50", "50-75")]
    aligner = learn_aligner(records, ["Closed after midnight."] * 3, Settings())
    _, [said] = aligner.align(records[0], "Closed after midnight.")
    assert not said.value
    _, [said] = aligner.align(records[0], "Closed after 6pm.")
    assert said.value == "18"


def tokens(sentence):
    return tuple(f" {word}" for word in sentence.replace("_", "⟦a[#1]digits⟧").split())


def test_usage_knows_what_editing_must_not_make():
    corpus = [tokens(f"a risk of thing{n} from _ to _ .") for n in range(20)] + [tokens("a gust near _ .")]
    usage = Usage(corpus, [[number] for number in range(len(corpus))])
    assert usage.needs(" risk", " of") and not usage.needs(" gust", " near")
    assert usage.strange_frames(tokens("a gust near _ to _ .")) == 1
    assert usage.echoes(tokens("a risk of risk .")) == 1
    assert usage.strange_frames(corpus[0]) == usage.echoes(corpus[0]) == 0
