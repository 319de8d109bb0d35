"""A wording file, for a model of triples."""

import dnlg

GAME = [["Iron_Gate", "designer", "Ada_Quill"], ["Iron_Gate", "playingTime", "45"]]
ROWS = [
    {"triples": GAME},
    {"triples": [*GAME, ["Ada_Quill", "home", "Oslo"], ["Iron_Gate", "theme", "Ships"]]},
]


def test_phrases_are_listed_by_property_and_can_be_rewritten_and_added_to(game_model, review):
    round = review(game_model, ROWS)
    usual = round.run(wording=False)
    round.approve()
    assert round.run("--approved-only") == usual
    round.edit("{playingTime}", say=("lasts", "runs for"))
    round.save([*round.entries, {"say": "It is about {theme}.", "when": "playingTime > 30"}])
    round.approve()
    first, second = round.run("--approved-only")
    assert "runs for 45 minutes" in first
    assert "Ada Quill" in first
    assert second.endswith("Iron Gate is about Ships.")
    assert [second.count(value) for value in ("Ships", "Oslo", "45")] == [1, 1, 1]


def test_a_shortened_graph_keeps_its_main_subject(game_model):
    found = dnlg.load(game_model).generate(ROWS[1], max_chars=60)
    assert found.text.startswith("Iron Gate ")
    assert len(found.text) <= 60
    assert "home" in found.omitted
