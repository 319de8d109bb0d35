"""What a wording file does to texts. The corpora are model-written, or made by rule."""

import csv
import random
import re
from pathlib import Path

import pyarrow as pa
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import dnlg
from dnlg.choices import Choices
from dnlg.data_to_text.bans import bans_of
from dnlg.data_to_text.review.verdicts import Verdicts
from dnlg.errors import RowError
from dnlg.formats import parse_record
from dnlg.languages import language
from dnlg.records import Row
from dnlg.wording.reading import parse_wording

CASES, GAMES = Path(__file__).parent / "cases", Path(__file__).parents[2] / "examples" / "boardgames"


def rows_in(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def trained(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")

    def trained(case):
        data = GAMES if case == "games" else CASES / case
        if not (folder / case).exists():
            cli("train", data / "train.csv", "--model", folder / case, "--parser", "spacy", "--workers", 1)
        return folder / case, rows_in(data / "new.csv")

    return trained


@pytest.fixture
def under(tmp_path):
    def under(*entries, **derive):
        (file := tmp_path / "own.yaml").write_text(yaml.safe_dump({"derive": derive, "wording": entries}))
        return file

    return under


@pytest.fixture
def lamp_says(lamps, lamp, under):
    def lamp_says(*entries, derive=None, options=None, **cells):
        return lamps.generate(lamp | cells, wording=under(*entries, **derive or {}), **options or {})

    return lamp_says


def test_the_users_sentences_say_new_fields_and_derived_ones(lamp_says, lamps, lamp):
    entries = [
        {"say": "It was designed by {designer}."},
        {"say": "You save ${saving}.", "when": "saving > 5"},
        {"say": "Order it tonight.", "always": True},
    ]
    derive, usual = {"saving": "list_price - price"}, lamps.generate(lamp).text
    found = lamp_says(*entries, derive=derive, designer="Ida Roe", list_price="1306.50")
    assert found.text == f"{usual} It was designed by Ida Roe. You save $7.50. Order it tonight."
    assert (found.status, found.omitted) == ("composed", ("list_price",))
    assert lamp_says(*entries, derive=derive, list_price=1304).text == f"{usual} Order it tonight."
    assert lamp_says(*entries, derive=derive, designer="N/A").text == f"{usual} Order it tonight."


def test_the_users_wording_wins_for_its_facts_and_takes_their_place(lamp_says):
    text = lamp_says({"say": "It offers {ports} sockets."}).text
    assert re.fullmatch(r"The Vega is a lamp from Tamura\. It offers 2 sockets\. .*March 2024\..*", text)
    assert "port" not in text
    assert text.count(" B") == text.count("$1,299") == 1


def test_a_sentence_that_names_the_subject_and_the_first_facts_opens_the_text(lamp_says):
    text = lamp_says({"say": "{maker} makes the {name}."}).text
    assert text.startswith("Tamura makes the Vega. It ")
    assert text.count("Vega") == text.count("Tamura") == 1


def test_of_entries_for_the_same_facts_the_fullest_and_then_the_conditional_wins(lamp_says):
    entries = [
        {"say": "It costs ${price}."},
        {"say": "It is a steal at ${price}.", "when": "price < 500"},
        {"say": "It costs ${price} at {shop}."},
    ]
    for cells, wanted in (
        ({}, "It costs $1,299."),
        ({"price": 400}, "steal at $400."),
        ({"shop": "Ash"}, "at Ash."),
    ):
        text = lamp_says(*entries, **cells).text
        assert wanted in text
        assert text.count("$") == 1


@pytest.mark.parametrize(
    ("say", "cells", "wanted"),
    [
        ("It takes {bulbs} bulbs.", {"bulbs": 1}, "It takes 1 bulb."),
        ("It has a {finish} finish.", {"finish": "oak"}, "It has an oak finish."),
        ("An {finish} base is included", {"finish": "teak"}, "A teak base is included."),
        ("It has a {cut} sleeves.", {"cut": "long"}, "It has long sleeves."),
        ("{finish} suits it.", {"finish": "oak"}, "Oak suits it."),
        ("It is made in {origin}.", {"origin": "Netherlands"}, "It is made in the Netherlands."),
        ("It comes with {extras}.", {"extras": ["a cord", "a bulb"]}, "It comes with a cord and a bulb."),
        ("The change is ${change}.", {"change": "-3.5"}, "The change is -$3.50."),
        ("See example.com, e.g. for {part} {{sic}}!", {"part": "x"}, "See example.com, e.g. for x {sic}!"),
        ("{subject}'s base is {finish}.", {"finish": "oak"}, "Its base is oak."),
    ],
)
def test_the_users_words_agree_with_the_values(lamp_says, say, cells, wanted):
    assert lamp_says({"say": say}, **cells).text.endswith(f". {wanted}")


def test_a_pronoun_is_the_subjects_own(trained, under):
    folder, rows = trained("pronoun-gender-column")
    file, model = under({"say": "He keeps his {pet} near him."}), dnlg.load(folder)
    wanted = {"male": "He keeps his cat near him.", "female": "She keeps her cat near her."}
    wanted[""] = "Kim Roe keeps Kim Roe's cat near Kim Roe."
    for gender, sentence in wanted.items():
        row = rows[0] | {"name": "Kim Roe", "gender": gender, "pet": "cat"}
        assert model.generate(row, wording=file).text.endswith(sentence)


def test_a_plural_subject_takes_plural_verbs(trained, under):
    folder, rows = trained("plural-product")
    file = under({"say": "It is woven in {mill}."})
    text = dnlg.load(folder).generate(rows[0] | {"kind": "jeans", "mill": "Leeds"}, wording=file).text
    assert text.endswith("They are woven in Leeds.")


def test_a_sentence_under_a_yes_or_a_no_is_that_facts_wording(rentals, rental_rows, under):
    file = under({"say": "Bring your dog.", "when": "pets"})
    row = rental_rows[5] | {"pets": "yes"}
    found = rentals.generate(row, wording=file)
    assert found.text.lower().count("dog") == 1
    assert "Bring your dog." in found.text
    assert "pets" not in found.omitted
    assert rentals.generate(row | {"pets": "no"}, wording=file) == rentals.generate(row | {"pets": "no"})


def test_no_sentence_asserts_what_an_act_denies(dialogue, under):
    file = under({"say": "you will find it in {town}"})
    assert "you will find it in york" in dialogue.generate("inform(name=elby;town=york)", wording=file).text
    assert dialogue.generate("no_match(town=york)", wording=file).text == "there are no campsites in york"


def test_explaining_names_the_entry_and_its_reasons(lamp_says):
    entry = {"say": "You save ${saving}.", "when": "saving > 5"}
    found = lamp_says(entry, derive={"saving": "was - price"}, options={"explain": True}, was=1400)
    own = [(found.text[s.start : s.end], s.origin, s.support) for s in found.spans if s.fragment[:2] == "u-"]
    assert own == [
        ("You save $", "user", "user: because saving > 5"),
        ("101", "value", "computed: was - price"),
        (".", "user", "user: because saving > 5"),
    ]
    assert found.tree[-1].words == "You save $[saving]"


@pytest.mark.parametrize(
    "case", ["games", "markdown-bullets", "html-body", "computed-numbers", "several-acts"]
)
def test_approving_what_is_listed_gives_the_same_texts(trained, review, case):
    round = review(*trained(case))
    usual, entries = round.run(wording=False), round.list()
    assert [entry["rows"] for entry in entries] == sorted((entry["rows"] for entry in entries), reverse=True)
    assert round.run() == usual
    assert round.run("--approved-only") == []
    assert {row["code"] for row in round.rejected} == {"not_approved"}
    assert any(entry["id"] in round.rejected[0]["message"] for entry in entries)
    round.approve()
    assert round.run("--approved-only") == usual


def test_a_changed_say_replaces_and_needs_no_approval(trained, review):
    round = review(*trained("games"))
    usual = round.run(wording=False)
    round.list()
    round.edit("takes", say=("takes", "lasts"))
    round.approve()
    round.edit("lasts", use="yes")
    texts = round.run("--approved-only")
    assert len(texts) == len(usual)
    assert [("lasts" in text, "takes" in text) for text in texts] == [("takes" in t, False) for t in usual]


def test_a_rewritten_clause_keeps_its_pronoun_and_can_gain_or_lose_a_field(cli, review, tmp_path):
    people = [
        {"name": "Ida Roe", "gender": "female", "birth_place": "Bath", "team": "Otters", "coach": "Al Finn"},
        {"name": "Kim Low", "gender": "other", "birth_place": "York", "team": "Herons", "coach": "Bo Hale"},
    ]
    round = review(tmp_path / "model", people)
    cli("train", round.input, "--model", round.model)
    round.list()
    round.edit("{team}", say="{name} plays for the {team} and is coached by {coach}.")
    assert round.run() == [
        "Ida Roe was born in Bath. She plays for the Otters and is coached by Al Finn.",
        "Kim Low was born in York. They play for the Herons and are coached by Bo Hale.",
    ]
    round.edit("born", say="{name} is a native.")
    assert round.run()[0].startswith("Ida Roe is a native. She plays")
    assert "birth_place" in round.rows[0]["omitted"]


def test_a_banned_phrase_gives_way_and_banned_plain_wording_leaves_its_fact_unsaid(trained, review):
    folder, rows = trained("games")
    round = review(folder, rows := [row for row in rows if row["minutes"]])
    round.list("--require", "warehouse")
    round.edit("takes", use="no")
    round.edit("{warehouse}", use="no")
    assert round.run("--require", "warehouse") == []
    assert {row["code"] for row in round.rejected} == {"banned"}
    texts = round.run()
    assert len(texts) == len(rows)
    assert [text for text in texts if "minute" not in text or "takes" in text] == []
    for _ in range(6):
        round.list()
        round.edit("{minutes}", use="no")
    assert not any("minute" in text for text in round.run())
    assert all("minutes" in row["omitted"] for row in round.rows)
    assert len(round.rows) == len(rows)


def test_a_ban_holds_though_its_words_are_in_an_approved_phrase():
    english, id = language("en"), "f-0123456789"
    approved = {"id": "f-9876543210", "say": "It folds up.", "use": "approved"}
    listed = yaml.safe_dump({"wording": [{"id": id, "say": "and folds up", "use": False}, approved]})
    verdicts = Verdicts(parse_wording(listed, "wording.yaml"), capitals=True)
    bans = bans_of((), lambda _: [((" and", " folds", " up"),)], english, verdicts)
    assert bans.allows((" it", " folds", " up", "."))
    assert not bans.allows((" it", " rolls", " and", " folds", " up", "."))


def test_a_listed_phrase_can_be_put_under_a_condition(trained, review):
    folder, rows = trained("games")
    round = review(folder, rows)
    round.list()
    round.edit("takes", when="minutes > 30")
    taking = [int(row["minutes"]) for row, text in zip(rows, round.run(), strict=True) if "takes" in text]
    assert taking
    assert min(taking) > 30


@pytest.mark.parametrize(
    ("case", "wanted"),
    [
        ("markdown-bullets", r"\*\*.+\*\* is .*\. Tom & Al like it\.\n\n- .*"),
        ("html-body", r"<p>.*\. Tom &amp; Al like it\.</p>.*"),
    ],
)
def test_the_layout_holds(trained, review, case, wanted):
    round = review(*trained(case))
    usual = round.run(wording=False)
    round.save([*round.list(), {"say": "Tom & Al like it.", "always": True}])
    say = next(entry["say"] for entry in round.entries if "{width}" in entry["say"])
    round.edit("{width}", say=(say.partition(":")[0], "Breadth"))
    texts = round.run()
    assert "Breadth: 45 cm" in "".join(texts)
    for text, before in zip(texts, usual, strict=True):
        assert re.fullmatch(wanted, text, re.DOTALL)
        assert re.sub(" Tom &.* Al like it.", "", text).replace("Breadth", "Width") == before


GRAMMAR = {"a", "an", "the", "and", "it", "its", "this", "they", "their", "which", "no"}


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 10**6), case=st.sampled_from(["games", "pronoun-gender-column", "html-body"]))
def test_with_approved_only_every_word_is_a_value_grammar_or_approved(trained, under, seed, case):
    draw, (folder, rows) = random.Random(seed), trained(case)
    model = dnlg.load(folder)
    cells = [
        {k: v for k, v in draw.choice(rows).items() if k == "name" or draw.random() < 0.8} for _ in range(12)
    ]
    rows = [Row(str(at), "", at, model.parse(row)) for at, row in enumerate(cells)]
    entries, allowed = [], set(GRAMMAR)
    for phrase in model.list_phrases(rows, Choices())[0]:
        use = draw.choices(["approved", "yes", "no", "rewritten"], [12, 2, 1, 2])[0]
        say = (
            re.sub(r"(?<![{\w])[a-z]{4,}(?![\w}])", "zork", phrase.say) if use == "rewritten" else phrase.say
        )
        entries.append({"id": phrase.id, "say": say, "use": use.replace("rewritten", "yes")})
        if use == "approved" or say != phrase.say:
            allowed.update(re.findall(r"[a-z]+", re.sub(r"\{.*?\}", "", say.lower())))
    allowed |= {word.removesuffix("s") for word in allowed} | {"he", "she", "his", "her"}
    file = under(*entries)
    for row in cells:
        try:
            found = model.generate(row, top=3, wording=file, approved_only=True)
        except RowError as error:
            assert error.code in ("not_approved", "banned", "nothing_to_say")
            continue
        values = set(re.findall(r"[a-z]+", " ".join(row.values()).lower()))
        for text in (found.text, *found.alternatives):
            words = set(re.findall(r"[a-z]+", re.sub(r"</?\w+>|&amp;", " ", text).lower()))
            assert words <= allowed | values, text


def test_a_table_gets_what_its_rows_would_alone(lamps, lamp_rows, under):
    draw = random.Random(0)
    extras = ["oak", "Netherlands", "1", "2.5", "-4", "N/A", "the Mill", "ebony", None, "£3"]
    rows = [
        row | {"extra": draw.choice(extras), "was": draw.choice(["900.5", "3000", "x", None])}
        for row in lamp_rows * 3
    ]
    file = under(
        {"say": "It has a {extra} base, made in {extra} for ${extra}."},
        {"say": "You save ${saving}.", "when": "saving > 100"},
        {"say": "{ports} ports are built in.", "when": "maker = 'Tamura'"},
        saving="was - price",
    )
    for options in {}, {"max_chars": 150}, {"top": 2, "vary": True}:
        table = lamps.generate_table(pa.Table.from_pylist(rows), wording=file, **options).to_pylist()
        alone = [lamps.generate(row, wording=file, **options) for row in rows]
        assert [(row["text"], tuple(row["omitted"]), tuple(row["alternatives"])) for row in table] == [
            (text.text, text.omitted, text.alternatives) for text in alone
        ]
    assert sum("You save" in row["text"] for row in table) > 20


@pytest.mark.parametrize("limit", [40, 70, 100, 130, 1000])
def test_a_shortened_text_is_whole_sentences_and_says_what_it_gave_up(lamps, lamp, limit):
    found, whole = lamps.generate(lamp, max_chars=limit), lamps.generate(lamp)
    assert len(found.text) <= limit
    assert re.fullmatch(r".*Vega.*\w\.", found.text)
    said = {"maker": "Tamura", "price": "1,299", "released": "March", "colours": "green", "grade": " B "}
    assert {field for field, value in said.items() if value not in found.text} == {*found.omitted} - {"ports"}
    assert (found == whole) == (limit == 1000)


def test_the_least_said_goes_first_and_the_required_stays(trained, under):
    folder, rows = trained("games")
    model, row = dnlg.load(folder), rows[1]
    whole = model.generate(row)
    assert set(model.generate(row, max_chars=len(whole.text) - 25).omitted) - set(whole.omitted) <= {
        "contents",
        "solo_mode",
    }
    assert "wooden tokens" in model.generate(row, max_chars=70, require="contents").text
    file = under({"say": "Play it tonight.", "always": True}, {"say": "It is stored in {warehouse}."})
    text = model.generate(row, max_chars=70, wording=file).text
    assert text.endswith("Play it tonight.")
    assert "stored" not in text
    with pytest.raises(RowError, match="fits in 30 characters") as refused:
        model.generate(row, max_chars=30, require="contents")
    assert refused.value.code == "too_long"


def test_a_denial_is_not_shortened(dialogue):
    record = parse_record("no_match(town=york;dogs=yes)")
    with pytest.raises(RowError, match="fits in"):
        dialogue.generate(record, max_chars=len("there are no campsites in york"))
