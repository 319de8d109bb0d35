"""Scoring against a treebank. Output folders are written here, so that no model is needed."""

import gzip

import pyarrow as pa
import pytest

from dnlg.errors import DataError, UsageError
from dnlg.formats import ReadOptions, plan_pieces
from dnlg.formats.trees import format_conllu
from dnlg.records import Rejected
from dnlg_pipelines.engines.local_engine import LocalEngine
from dnlg_pipelines.evaluation.evaluate import evaluate
from dnlg_pipelines.inputs import reading, reading_trees
from dnlg_pipelines.results import parts, publishing, rejections


def rows(text):
    return "".join("\t".join(line.split()) + "\n" for line in text.strip().splitlines())


DOGS = rows("""
    1   Dogs  dog   NOUN  _ _ 4 nsubj  _ _
    2-3 don't _     _     _ _ _ _      _ _
    2   do    do    AUX   _ _ 4 aux    _ _
    3   n't   not   PART  _ _ 4 advmod _ _
    4   sing  sing  VERB  _ _ 0 root   _ SpaceAfter=No
    4.1 loud  loud  ADV   _ _ _ _      _ _
    5   .     .     PUNCT _ _ 4 punct  _ _
""")
CATS = rows("""
    1 The   the  DET   _ _ 2 det   _ _
    2 cats  cat  NOUN  _ _ 3 nsubj _ _
    3 ate   eat  VERB  _ _ 0 root  _ _
    4 fish  fish NOUN  _ _ 3 obj   _ SpaceAfter=No
    5 !     !    PUNCT _ _ 3 punct _ _
""")
CYCLE = rows("1 a a X _ _ 2 dep _ _\n2 b b X _ _ 1 dep _ _")
LEMMAS_ONLY = rows("1 sing _ VERB _ _ 0 root _ _\n2 dog _ NOUN _ _ 1 nsubj _ _")
DEEP = rows("1 sing sing VERB _ _ 0 ROOT _ _\n2 dog dog NOUN _ _ 1 I _ _")
WORDS = "dogs do n't sing .", "the cats ate fish !"


def treebank(*trees, ids=""):
    comments = [f"# sent_id = {id}\n" for id in ids] or [""] * len(trees)
    return "".join(f"{comment}{tree}\n" for comment, tree in zip(comments, trees, strict=True))


def submission(*texts, ids):
    return treebank(*(f"# text = {text}\n" for text in texts), ids=ids)


NAMED, UNNAMED = treebank(DOGS, CATS, ids="ab"), treebank(DOGS, CATS)


@pytest.fixture
def score(tmp_path):
    def score(output, references=NAMED, protocol=None, name="references.conllu"):
        (tmp_path / name).write_text(references)
        if isinstance(output, str | bytes):
            content, output = output, tmp_path / "output"
            output.write_bytes(content if isinstance(content, bytes) else content.encode())
        engine = LocalEngine(tmp_path / "cache", workers=1)
        return evaluate(engine, output, [str(tmp_path / name)], protocol=protocol, max_rejected=0.5)

    return score


@pytest.fixture
def folder(tmp_path):
    def folder(trees, limit=None):
        """What a generator that copies its input would write."""
        source, out = tmp_path / "input.conllu", tmp_path / "out"
        source.write_text(trees)
        pieces = plan_pieces([str(source)], ReadOptions())
        read = list(reading_trees.stream(pieces))[:limit]
        table = pa.Table.from_pylist(
            [
                {"id": row.id, "source": row.source, "row": row.row, "text": "The cats ate fish!"}
                | {"tokens": [node.form for node in row.sentence.nodes], "conll": format_conllu(row.sentence)}
                for row in read
                if not isinstance(row, Rejected)
            ]
        )

        def build(candidate):
            parts.write_parts(candidate / "texts", table.schema, [table])
            rejections.write_rejected(
                candidate / "rejected", (row for row in read if isinstance(row, Rejected))
            )
            return {"format_version": 1, "inputs": reading.list_inputs(pieces), "settings": {"limit": limit}}

        publishing.produce(out, "texts", repr((trees, limit)), build)
        return out

    return folder


def outcome(scores):
    return scores["exact"], scores["rows"], scores["rows_without_text"]


@pytest.mark.parametrize(
    "output",
    [
        "\r\n".join(WORDS).upper(),
        gzip.compress(submission(*WORDS, ids="12").encode()),
        submission(*WORDS[::-1], ids="ba"),
        submission(*WORDS, ids="bb"),
        treebank(CATS, DOGS, ids="ba"),
        UNNAMED,
    ],
    ids=["lines", "numbered submission", "named submission", "repeated ids", "named trees", "unnamed trees"],
)
def test_every_kind_of_file_is_scored_under_sr(score, output):
    scores = score(output)
    assert (scores["bleu"], outcome(scores)) == (pytest.approx(100), (100, 2, 0))
    assert scores["nist"] > 0
    assert scores["signature"].startswith("sr|")


def test_numbers_are_ids_where_the_other_side_has_them(score):
    assert outcome(score(submission(*WORDS[::-1], ids="12"), treebank(DOGS, CATS, ids="21"))) == (100, 2, 0)
    assert outcome(score(submission(*WORDS, ids="12"), treebank(DOGS, CATS, ids="23"))) == (100, 2, 0)


@pytest.mark.parametrize(
    "output",
    [
        f"\n{WORDS[1]}\n",
        submission("", WORDS[1], ids="12"),
        f"# sent_id = 1\n\n# sent_id = 2\n# text = {WORDS[1]}\n",
        treebank(CYCLE, CATS),
        treebank(CATS, ids="b"),
    ],
)
def test_a_reference_with_no_text_counts_against_the_score(score, output):
    scores = score(output)
    assert outcome(scores) == (50, 2, 1)
    assert scores["bleu"] < 50


def test_a_rejected_reference_keeps_its_place(score, caplog):
    assert outcome(score(f"skipped\n{WORDS[1]}\n", treebank(CYCLE, CATS))) == (100, 1, 0)
    assert "cycle" in caplog.text


def test_a_text_with_an_unknown_id_is_reported(score, caplog):
    assert outcome(score(treebank(DOGS, CATS, ids="az"))) == (50, 2, 1)
    assert "id 'z', is not among the references" in caplog.text


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (WORDS[0], "has 1 texts, but .* has 2 sentences"),
        ("", "has 0 texts"),
        (submission(WORDS[0], ids="1"), "cannot be matched by `sent_id`"),
        (treebank(DOGS, CATS, ids="yz"), "No text in .* matches"),
        (treebank(LEMMAS_ONLY, LEMMAS_ONLY), "no word forms .* what was generated"),
    ],
)
def test_outputs_that_do_not_fit_are_an_error(score, output, message):
    with pytest.raises(DataError, match=message):
        score(output)


@pytest.mark.parametrize("protocol", ["sr", "sr-lemma", "plain"])
@pytest.mark.parametrize(("tree", "message"), [(LEMMAS_ONLY, "has no word forms"), (DEEP, "is a deep tree")])
def test_a_generators_input_is_no_reference(score, protocol, tree, message):
    with pytest.raises(DataError, match=rf"references.conllu row 0 \(from 0\) {message}"):
        score("sing dog\n", treebank(tree), protocol)


def test_lemmas_are_scored_without_punctuation(score, folder):
    other_forms = treebank(DOGS.replace("Dogs", "Dog"), CATS.replace("!", "?"))
    for output in other_forms, folder(other_forms), "dog do not sing\nthe cat eat fish\n":
        assert outcome(score(output, protocol="sr-lemma")) == (100, 2, 0)
        assert outcome(score(output, protocol="sr")) == (0, 2, 0)


def test_blank_rows_of_the_14_columns_are_no_words(score):
    references = rows("""
        1 Por_eso por_eso _ RB  RB  _ _ 3 _ adv       adv       _ _
        2 _       _       _ _   _   _ _ 1 _ aux_phras aux_phras _ _
        3 canta   cantar  _ VV  VV  _ _ 0 _ ROOT      ROOT      _ _
        4 .       .       _ SYM SYM _ _ 3 _ punc      punc      _ _
    """)
    assert score("por_eso cantar", references, "sr-lemma", "references.conll")["exact"] == 100
    assert score("por_eso canta .", references, "sr", "references.conll")["exact"] == 100


def test_plain_takes_the_text_comment_or_else_the_spacing(score):
    references = treebank(DOGS, "# text = The cats ate some fish!\n" + CATS)
    scores = score("Dogs don't sing.\nThe cats ate some fish!\n", references, "plain")
    assert scores["bleu"] == pytest.approx(100)


def test_plain_does_not_pool_the_sentences(score):
    assert score("The cats ate fish!\nDogs don't sing.\n", protocol="plain")["bleu"] == 0


def test_plain_scores_a_folders_text(score, folder):
    assert score(folder(treebank(CATS)), treebank(CATS), "plain")["bleu"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("trees", "limit", "expected"),
    [
        (NAMED, None, (100, 2, 0)),
        (treebank(CATS, DOGS, ids="ba"), None, (100, 2, 0)),
        (UNNAMED, None, (100, 2, 0)),
        (treebank(CYCLE, CATS), None, (50, 2, 1)),
        (treebank(CATS, CYCLE, ids="ba"), None, (50, 2, 1)),
        (NAMED, 1, (50, 2, 1)),
        (UNNAMED, 1, (50, 2, 1)),
    ],
)
def test_a_folder_is_matched_by_id_or_position(score, folder, trees, limit, expected):
    assert outcome(score(folder(trees, limit))) == expected


def test_a_limit_does_not_hide_another_input(score, folder):
    with pytest.raises(DataError, match=r"The input of .* has 3 trees, but .* has 2 sentences"):
        score(folder(treebank(DOGS, CATS, CATS), limit=2))


@pytest.mark.parametrize("protocol", ["e2e", "rnnlg"])
def test_a_protocol_for_records_is_refused_for_trees(score, protocol):
    with pytest.raises(UsageError, match=r"holds trees\. Choose one of: plain, sr, sr-lemma"):
        score("", protocol=protocol)


def test_trees_are_not_scored_against_records_or_raw_text(score, folder):
    records = "mr,ref\nname[Aromi],Aromi.\n"
    with pytest.raises(UsageError, match=r"holds records\. Choose one of: e2e, plain, plain-lc, rnnlg"):
        score("Aromi.", records, "sr", "references.csv")
    with pytest.raises(UsageError, match="was generated from trees"):
        score(folder(NAMED), records, None, "references.csv")
    with pytest.raises(UsageError, match="is raw text"):
        score(folder(NAMED), "Dogs do not sing.\nThe cats ate fish.\n", None, "references.txt")


@pytest.mark.parametrize(
    ("system", "expected"), [("closed", (80.40, 13.47, 61.2)), ("open", (87.50, 13.81, 70.0))]
)
def test_adapt_gets_the_shared_tasks_scores(shared, tmp_path, system, expected):
    data = shared / "treebanks" / "srst" / "sr19" / "en_ewt"
    output = data / f"test.t1.adapt-sr20-{system}.txt.gz"
    scores = evaluate(LocalEngine(tmp_path, workers=1), output, [str(data / "test.ud.conllu.gz")])
    assert (round(scores["bleu"], 2), round(scores["nist"], 2), round(scores["exact"], 1)) == expected
