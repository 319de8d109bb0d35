import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnlg.data_to_text.grammar.parsed import Node
from dnlg.data_to_text.paper import Paper

CORPUS = [
    "@name/N/1/subj sells/V/-1/root @item/N/1/obj ./X/1/punct",
    "@name/N/1/subj sells/V/-1/root @item/N/1/obj from/P/2/prep @town/N/3/pobj ./X/1/punct",
    "@name/N/1/subj sells/V/-1/root @item/N/1/obj ./X/1/punct"
    " | it/P/1/subj costs/V/-1/root @price/N/1/obj ./X/1/punct",
]
LABELS = ["a", "b c", 'quote"\t', "⟦é⟧", "<first>"]


@pytest.fixture
def paper(parse, count, language_model):
    def paper(corpus):
        texts = [parse(text) for text in corpus]
        return Paper(count(texts), language_model(texts))

    return paper


def written(realisation):
    return "".join(word for sentence in realisation.sentences for word in sentence)


def test_a_new_combination_of_labels(paper):
    best = paper(CORPUS).generate(["price", "town", "item", "name"])[0]
    assert written(best) == " ⟦name⟧ sells ⟦item⟧ from ⟦town⟧. it costs ⟦price⟧."
    assert len(best.sentences) == 2


def test_unknown_and_repeated_labels(paper):
    assert paper(CORPUS).generate(["name", "item", "name", "colour"])[0].labels == {"name", "item"}
    assert paper(CORPUS).generate(["colour"]) == []


def test_no_labels(paper):
    assert paper(CORPUS).generate([]) == []
    assert [written(r) for r in paper([*CORPUS, "goodbye/I/-1/root"]).generate([])] == [" goodbye"]


def test_no_counts(parse, language_model):
    empty = Paper({}, language_model([parse(CORPUS[0])]))
    assert empty.generate(["name"]) == empty.generate([]) == []


def test_thirty_labels_never_seen_together(paper):
    labels = [f"f{i}" for i in range(30)]
    corpus = [f"it/P/1/subj has/V/-1/root @{label}/N/1/obj ./X/1/punct" for label in labels]
    assert paper(corpus).generate(labels)[0].labels == set(labels)


@st.composite
def sentences(draw):
    nodes = []
    for i in range(draw(st.integers(1, 5))):
        label = draw(st.sampled_from(["", "", "", *LABELS]))
        word = f" ⟦{label}⟧" if label else draw(st.sampled_from([" x", " y", ","]))
        head = draw(st.integers(0, i - 1)) if i else -1
        nodes.append(Node(word, label, draw(st.sampled_from("NV")), head, draw(st.sampled_from("rs"))))
    return tuple(nodes)


@given(
    texts=st.lists(st.lists(sentences(), min_size=1, max_size=2), min_size=1, max_size=6),
    asked=st.lists(st.sampled_from(LABELS), unique=True),
    beam=st.integers(1, 5),
)
def test_texts_say_what_they_claim_whatever_the_order_of_the_input(count, language_model, texts, asked, beam):
    counts, lm = count(texts), language_model(texts)
    found = Paper(counts, lm).generate(asked, beam)

    assert len({r.sentences for r in found}) == len(found) <= beam
    assert [r.score for r in found] == sorted((r.score for r in found), reverse=True)
    for r in found:
        said = [word[2:-1] for sentence in r.sentences for word in sentence if word.startswith(" ⟦")]
        assert sorted(said) == sorted(r.labels)
        assert r.labels <= set(asked)
        assert bool(r.labels) == bool(asked)

    backwards = {table: dict(reversed(rows.items())) for table, rows in counts.items()}
    assert Paper(backwards, lm).generate(asked[::-1], beam) == found
