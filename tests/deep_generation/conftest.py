from collections import Counter, defaultdict
from itertools import chain

import pytest

from dnlg.deep_generation.finishing.writing import Lexicon
from dnlg.deep_generation.generator import load_generator
from dnlg.deep_generation.training import examples, fitting
from dnlg.models.tree_model import TreeModel


@pytest.fixture(scope="session")
def train_generator(tmp_path_factory):
    """The training job's steps, with no engine."""

    def train(pairs):
        counts = Counter(event for pair in pairs for event in examples.events(pair))
        lexicon = Lexicon.of(counts)
        taught = defaultdict(list)
        for example in chain.from_iterable(examples.examples(pairs, lexicon)):
            for name in fitting.classifiers_of(example):
                taught[name].append(example)
        folder = tmp_path_factory.mktemp("generator")
        fitting.write(folder, counts, [fitting.fit(*entry) for entry in taught.items()])
        return TreeModel("digest", None, load_generator(folder))

    return train
