from collections import Counter, defaultdict

import pytest

from dnlg.data_to_text.grammar.parsed import Node
from dnlg.data_to_text.paper import events, tagged
from dnlg.lm import LanguageModel, ngrams, write_arpa


def _node(spec):
    word, tag, head, relation = spec.split("/")
    if word.startswith("@"):
        return Node(f" ⟦{word[1:]}⟧", word[1:], tag, int(head), relation)
    return Node(word if word == "." else f" {word}", "", tag, int(head), relation)


@pytest.fixture(scope="session")
def parse():
    """A text from `word/tag/head/relation` nodes, with `@` before a label and `|` between sentences."""
    return lambda spec: [tuple(map(_node, sentence.split())) for sentence in spec.split("|")]


@pytest.fixture(scope="session")
def count():
    def count(texts):
        counts = defaultdict(Counter)
        for text in texts:
            for table, key in events(text):
                counts[table][key] += 1
        return dict(counts)

    return count


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    def language_model(texts):
        path = tmp_path_factory.mktemp("lm") / "words.arpa"
        write_arpa(Counter(gram for text in texts for gram in ngrams(tagged(text), 3)), 3, path)
        return LanguageModel(path)

    return language_model
