"""Scoring files of texts. Output folders need a model, and are scored in tests/jobs."""

import pytest

from dnlg.errors import DataError, UsageError
from dnlg_pipelines.engines.local_engine import LocalEngine
from dnlg_pipelines.evaluation.evaluate import evaluate

AROMI = "name[Aromi], eatType[pub]", "Aromi is a pub that people like."
COTTO = "name[Cotto], food[Indian]", "Cotto serves Indian food all day."
OTHER = "There is a pub called Aromi."


@pytest.fixture
def score(tmp_path):
    def score(content, protocol, extra=""):
        rows = [AROMI, COTTO, (AROMI[0], OTHER)]
        references = tmp_path / "references.csv"
        references.write_text("mr,ref\n" + extra + "".join(f'"{mr}",{text}\n' for mr, text in rows))
        (tmp_path / "output").write_text(content)
        engine = LocalEngine(tmp_path / "cache", workers=1)
        return evaluate(engine, tmp_path / "output", [str(references)], protocol=protocol, max_rejected=0.5)

    return score


def test_a_line_for_each_row(score):
    scores = score(f"{OTHER}\r\n{COTTO[1]}\r\n{AROMI[1]}", None)
    assert (scores["bleu"], scores["rows"]) == (pytest.approx(100), 3)
    assert scores["signature"].startswith("plain")


def test_a_line_for_each_distinct_record(score):
    scores = score(f"{AROMI[1]}\n{COTTO[1]}\n", "e2e")
    assert (scores["bleu"], scores["err"], scores["rows"]) == (pytest.approx(100), 0, 2)


def test_an_empty_line_stays_in_the_denominators(score):
    scores = score(f"{AROMI[1]}\n\n", "e2e")
    assert (scores["err"], scores["rows"], scores["rows_without_text"]) == (50, 2, 1)


def test_a_rejected_reference_keeps_its_line(score):
    scores = score(f"skipped\n{AROMI[1]}\n{COTTO[1]}\n{OTHER}\n", "plain", extra="name[Broken,A text.\n")
    assert (scores["bleu"], scores["rows"]) == (pytest.approx(100), 3)


@pytest.mark.parametrize(
    ("lines", "protocol", "message"),
    [
        (2, "plain", "has 2 lines, but .* has 3 rows"),
        (4, "e2e", "3 rows and 2 distinct"),
        (0, "e2e", "0 lines"),
    ],
)
def test_any_other_count_is_an_error(score, lines, protocol, message):
    with pytest.raises(DataError, match=message):
        score("A text.\n" * lines, protocol)


def test_a_table_is_matched_by_record(score, caplog):
    table = f"MR\toutput\nname[Else]\tElse.\n{COTTO[0]}\t{COTTO[1]}\neatType[pub], name[Aromi]\t{AROMI[1]}\n"
    scores = score(table, "e2e")
    assert (scores["bleu"], scores["rows"]) == (pytest.approx(100), 2)
    assert "name[Else], is not among the references" in caplog.text


def test_a_table_of_other_records_is_an_error(score):
    with pytest.raises(DataError, match=r"No text in .* matches"):
        score("mr,output\nname[Else],Else.\n", "e2e")


def test_two_texts_for_one_reference_are_an_error(score):
    with pytest.raises(DataError, match="different texts"):
        score(f"mr\toutput\n{COTTO[0]}\tOne.\n{COTTO[0]}\tTwo.\n", "e2e")


def test_an_unknown_protocol_lists_the_known(score):
    with pytest.raises(UsageError, match="e2e, plain, plain-lc, rnnlg"):
        score("", "bleu")


def test_tgen_gets_its_published_score(shared, tmp_path):
    (references,) = (shared / "corpora" / "e2e").glob("testset_w_refs.csv*")
    output = shared / "calibration" / "e2e" / "primary" / "tgen.tsv"
    scores = evaluate(LocalEngine(tmp_path, workers=1), output, [str(references)], protocol="e2e")
    assert (round(scores["bleu"], 2), scores["rows"]) == (65.93, 630)
