from collections import Counter, defaultdict
from itertools import chain

import pytest

from dnlg.deep_generation import fitting, store, training
from dnlg.deep_generation.finishing.writing import Lexicon
from dnlg.deep_generation.generator import load_generator
from dnlg.tree_model import TreeModel


@pytest.fixture(scope="session")
def train_generator(tmp_path_factory):
    """The training job's steps, with no engine."""

    def train(lessons):
        counts = Counter(event for lesson in lessons for event in training.events(lesson))
        lexicon = Lexicon.of(counts)
        examples = defaultdict(list)
        for example in chain.from_iterable(training.examples(lessons, lexicon)):
            for name in fitting.classifiers_of(example):
                examples[name].append(example)
        folder = tmp_path_factory.mktemp("generator")
        store.write_counts(folder, counts)
        store.write_weights(folder, [fitting.fit(*entry) for entry in examples.items()])
        return TreeModel("digest", None, load_generator(folder))

    return train
