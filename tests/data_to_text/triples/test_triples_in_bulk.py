"""A set of triples in a table gets just what it would get alone."""

import random

import pyarrow as pa
import pytest

import dnlg

_TERMS = (
    "Oak|oak|Elm_Guild|Ash_Guilds|Iris_Guild|The_Mill|the_mill|Hour_Glass|Ann_Hall|Ann_Hall_(writer)|Ghent|"
    "Ghent,_Belgium|Belgium|Ayr,_Ghent|Irish_language|Irish|Bank_of_Cork|Acme_Inc.|James|Moss|Levi's|A|"
    'MP3|Écran|male|Female|yes|No|true|none|1|one|8|11|1.0|1984|"2004-03-08"|"8 March 2004"|"5"(minutes)|'
    "An_Post|Minutes|By|In_York|Oak Guild|Oak_Guild|http://example.org/Oak|ex:Oak|red; blue|it is in a box"
)
TERMS = _TERMS.split("|")


@pytest.mark.parametrize("choices", [{}, {"ban": ("oak", "is sold")}, {"max_chars": 60}])
def test_graphs_get_their_own_texts(game_model, game_rows, choices):
    draw, model, sets = random.Random(0), dnlg.load(game_model), []
    shapes = [row["triples"] for row in game_rows[:14]]
    shapes += [[*triples, [triples[0][2], "gender", "male"]] for triples in shapes[:2]]
    for triples in draw.choices(shapes, k=900):
        terms = dict.fromkeys(term for triple in triples for term in triple[::2])
        new = {term: draw.choice(TERMS) if draw.random() < 0.5 else term for term in terms}
        sets.append([[new[subject], name, new[value]] for subject, name, value in triples])

    def alone(triples):
        try:
            found = model.generate({"triples": triples}, **choices)
        except dnlg.DataError:
            return None
        return {
            "text": found.text,
            "score": found.score,
            "status": found.status,
            "omitted": list(found.omitted),
        }

    expected = [(triples, text) for triples in sets if (text := alone(triples))]
    table = model.generate_table(pa.table({"triples": [triples for triples, _ in expected]}), **choices)
    assert len(expected) > 500
    assert table.select(list(expected[0][1])).to_pylist() == [text for _, text in expected]


def test_new_names_share_one_plan(game_model, monkeypatch):
    model, names = (
        dnlg.load(game_model),
        [f"{a}{b}" for a in ("Vor", "Tel", "Mar") for b in ("an", "ik", "ow")],
    )
    writer, asked = model.generator.writer, []
    candidates = writer.candidates
    monkeypatch.setattr(writer, "candidates", lambda *given: asked.append(given) or candidates(*given))
    table = pa.table({"triples": [[[name, "playingTime", str(at + 20)]] for at, name in enumerate(names)]})
    texts = model.generate_table(table)["text"].to_pylist()
    assert texts == [f"{name} lasts {at + 20} minutes." for at, name in enumerate(names)]
    assert len(asked) == 1
