"""Scoring triples and tables, and the sharded passes against one process."""

import json
import random

import pyarrow as pa
import pytest

from dnlg.errors import DataError, UsageError
from dnlg.formats import ReadOptions, parse_record, plan_pieces
from dnlg.metrics import Item, open_protocol, score_in_full, scorer
from dnlg_jobs.summaries import of_scores
from dnlg_pipelines.engines.local_engine import LocalEngine
from dnlg_pipelines.evaluation import evaluate_tallies
from dnlg_pipelines.evaluation.evaluate import evaluate
from dnlg_pipelines.inputs import reading
from dnlg_pipelines.results import parts, publishing
from dnlg_pipelines.results.gates import Gates

ADA, BEN = "Ada | birthPlace | Bath", "Ben | birthPlace | Cork"
# The same triple is in two entries, whose texts must not be pooled.
ENTRIES = [
    ("Astronaut", ADA, "Ada was born in Bath.", "Bath is where Ada was born."),
    ("Artist", BEN, "Ben was born in Cork."),
    ("Artist", ADA, "The birthplace of Ada is Bath.", "Ada comes from the city of Bath."),
]
TEXTS = [entry[-1] for entry in ENTRIES]


def xml(entries):
    body = "".join(
        f'<entry category="{category}" eid="Id{at}">'
        f"<modifiedtripleset><mtriple>{triple}</mtriple></modifiedtripleset>"
        f"{''.join(f'<lex>{text}</lex>' for text in texts)}</entry>"
        for at, (category, triple, *texts) in enumerate(entries, 1)
    )
    return f"<benchmark><entries>{body}</entries></benchmark>"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content)
        return str(tmp_path / name)

    return write


@pytest.fixture
def score(tmp_path, write):
    def score(output, *references, workers=1, **options):
        if isinstance(output, list):
            write("output", "".join(f"{text}\n" for text in output))
            output = tmp_path / "output"
        engine = LocalEngine(tmp_path / f"cache-{workers}", workers=workers)
        return evaluate(engine, output, references, max_rejected=0.5, **options)

    return score


def test_a_line_for_each_entry(score, write):
    scores = score(TEXTS, write("test.xml", xml(ENTRIES)))
    assert scores["signature"].startswith("webnlg2017")
    assert [scores[key] for key in ("bleu", "bleu_seen", "bleu_unseen")] == pytest.approx([100] * 3)
    assert [scores[key] for key in ("ter", "err", "rows", "rows_seen", "rows_unseen")] == [0, 0, 3, 1, 2]


def test_entries_with_the_same_triples_stay_apart_across_files(score, write):
    files = [write(f"{at}.xml", xml([entry])) for at, entry in enumerate(ENTRIES)]
    scores = score([TEXTS[0], TEXTS[1], TEXTS[0]], *files)
    assert (scores["rows"], scores["ter_seen"]) == (3, 0)
    assert scores["ter_unseen"] > 0.2


def test_a_line_for_each_text_is_an_error(score, write):
    with pytest.raises(DataError, match=r"has 5 lines, but .* has 3 rows"):
        score(["A text."] * 5, write("test.xml", xml(ENTRIES)))


def test_a_subset_with_no_rows_is_left_out(score, write):
    scores = score(TEXTS[1:], write("test.xml", xml(ENTRIES[1:])))
    assert {"bleu_unseen", "ter_unseen"} <= scores["intervals"].keys()
    assert not [key for key in scores if key.endswith("_seen")]


def test_rejected_texts_and_entries_shift_nothing(score, write):
    entries = [("Astronaut", ADA, "", TEXTS[0]), ("Artist", "no triple", "One.", "Two."), *ENTRIES[1:]]
    scores = score([TEXTS[0], "skipped", *TEXTS[1:]], write("test.xml", xml(entries)))
    assert (scores["bleu"], scores["rows"]) == (pytest.approx(100), 3)


@pytest.mark.parametrize("protocol", ["webnlg2017", "plain"])
@pytest.mark.parametrize("source", ["test.xml", "no_texts.xml"])
def test_a_folder_has_a_row_for_each_entry(score, write, tmp_path, source, protocol):
    references = write("test.xml", xml(ENTRIES))
    write("no_texts.xml", xml([entry[:2] for entry in ENTRIES]))
    source, out = str(tmp_path / source), tmp_path / "out"
    rows = [
        {"id": str(at), "source": source, "row": at, "text": text, "alternatives": []}
        for at, text in enumerate(TEXTS)
    ]

    def build(candidate):
        texts = pa.Table.from_pylist(rows)
        parts.write_parts(candidate / "texts", texts.schema, [texts])
        inputs = reading.list_inputs(plan_pieces([source], ReadOptions()))
        return {
            "format_version": 1,
            "inputs": inputs,
            "settings": {"ignore": []},
            "unseen_columns": [],
            "model": {"text_column": "text"},
        }

    publishing.produce(out, "texts", source, build)
    scores = score(out, references, protocol=protocol)
    assert (scores["bleu"], scores["rows"]) == (pytest.approx(100), 3)


def test_a_line_file_is_scored_against_each_rows_own_text(score, write):
    data = write("events.data", "kick.arg1: pink4\n" * 2)
    texts = ["pink4 boots the ball away", "a long kick by pink4"]
    options = ReadOptions("robocup", text_files=((data, write("events.text", "\n".join(texts))),))
    assert score(texts, data, options=options)["bleu"] == pytest.approx(100)
    scores = score([texts[1], "pink5 boots the ball away"], data, options=options)
    assert (scores["bleu"], scores["added_names"], scores["rows"]) == (0, 1, 2)


def table(rows):
    return "mr,ref\n" + "".join(f"{mr},{reference}\n" for mr, reference, _ in rows)


def random_rows(count):
    draw = random.Random(0)
    texts = ([" ".join(draw.choices("abcdefgh", k=draw.randint(2, 7))) for _ in "12"] for _ in range(count))
    return [(f"name[{draw.randrange(count)}]", *pair) for pair in texts]


@pytest.mark.parametrize(("workers", "most_units"), [(1, 100), (2, scorer.MOST_UNITS)])
def test_shards_workers_and_order_change_nothing(score, write, tmp_path, monkeypatch, workers, most_units):
    monkeypatch.setattr(evaluate_tallies, "_ROWS_A_SHARD", 300)
    monkeypatch.setattr(scorer, "MOST_UNITS", most_units)
    rows = random_rows(600)
    items = [Item(parse_record(mr), reference, (text,), at) for at, (mr, reference, text) in enumerate(rows)]
    expected = score_in_full(open_protocol("plain", tmp_path), items, training=[row[1] for row in rows[:400]])
    training = [write("train.csv", table(rows[:400]))]
    rows.reverse()
    scores = score(
        [row[2] for row in rows], write("test.csv", table(rows)), workers=workers, training=training
    )
    assert scores == expected
    assert 0.5 < scores["novel"] < 1 and scores["cider"] > 0


def test_training_data_of_another_kind_is_an_error(score, write):
    trees = write("train.conllu", "1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n\n")
    with pytest.raises(UsageError, match="is not records with texts"):
        score(TEXTS, write("test.xml", xml(ENTRIES)), training=[trees])
    assert score(["HI"], trees, training=[trees])["novel"] == 0


@pytest.mark.corpora
def test_meteor_in_worker_processes(score, write):
    scores = score([*TEXTS[:2], "Zebra."], write("test.xml", xml(ENTRIES)), workers=2, meteor=True)
    assert scores["meteor_unseen"] < scores["meteor"] < scores["meteor_seen"] == pytest.approx(1)
    assert "meteor" in scores["intervals"] and "meteor:webnlg" in scores["signature"]


def test_intervals_are_printed_and_are_not_gated(tmp_path):
    scores = {"bleu": 45.126, "ter": 0.47444, "rows": 3, "intervals": {"bleu": [44.0, 46.25]}}
    assert of_scores(scores, as_json=False).splitlines() == [
        "bleu       45.13   (95%: 44.00 to 46.25)",
        "ter        0.4744",
        "rows       3",
    ]
    assert json.loads(of_scores(scores, as_json=True)) == scores
    with pytest.raises(UsageError, match=r"gives: bleu, ter, rows\.$"):
        Gates(min_scores={"intervals": 1}).check_scores(scores, tmp_path)
