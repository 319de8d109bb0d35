from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from dnlg.deep_generation.finishing.writing import Lexicon, count_writing, text_of, write, writing_examples
from dnlg.deep_generation.svm.classifiers import Classifiers
from dnlg.deep_generation.svm.fit import fit
from dnlg.deep_generation.svm.weights import tabulate
from dnlg.treebank import Multiword, Node, Sentence


def sentence_of(line):
    """Words are `form;lemma;UPOS;feats`, then `~` for no space. A multiword token is `du<=word+word`."""
    nodes, multiwords = [], []
    for token in line.split():
        space = not token.endswith("~")
        written, _, words = token.removesuffix("~").rpartition("<=")
        first = len(nodes) + 1
        for word in words.split("+"):
            form, lemma, upos, feats = [*word.split(";"), "", "", ""][:4]
            upos = upos or ("X" if any(map(str.isalnum, lemma or form)) else "PUNCT")
            head, relation = (1, "dep") if nodes else (0, "root")
            spaced = space or bool(written)
            nodes.append(Node(lemma or form, upos, head, relation, feats, form=form, space_after=spaced))
        if written:
            multiwords.append(Multiword(first, len(nodes), written, space))
    return Sentence(tuple(nodes), tuple(multiwords))


class Writer:
    """Trained on lines in the notation of `sentence_of`, and asked in it too, without seeing the forms."""

    def __init__(self, lines):
        corpus = [sentence_of(line) for line in lines]
        self.lexicon = Lexicon.of(Counter(event for each in corpus for event in count_writing(each)))
        groups = defaultdict(list)
        for sentence in corpus:
            for example in writing_examples(sentence, self.lexicon):
                groups[example.step, example.category].append(example)
        self.weights = [fit(*name, groups[name]) for name in sorted(groups)]
        listing = [(each.step, each.category, each.labels) for each in self.weights]
        self.classifiers = Classifiers(listing, tabulate(self.weights))

    def sentence(self, line):
        nodes = tuple(replace(node, form="", space_after=True) for node in sentence_of(line).nodes)
        return write(nodes, self.lexicon, self.classifiers)

    def __call__(self, line):
        return text_of(self.sentence(line))


@pytest.fixture(scope="session")
def train_writer():
    return Writer
