"""Fits the reader's classifiers to the corpus's own pairs, noise and all."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.support.cues import Cues
from dnlg.data_to_text.support.reader import ACT_QUESTION, UNSTATED, Classifier, features, stated
from dnlg.languages.neutral import NO

MAX_ANSWERS = 200  # a field's rarer worded values go unlearned, and are said in plain wording
SMALL = 500  # examples; up to here every feature counts, and the weights are held back less
C_SMALL, C_LARGE = 4.0, 1.0  # scikit-learn's inverse strength of regularisation
EXAMPLES_PER_SIGHTING = 4_000  # a feature must be seen once more for each so many, to keep the model small
MOST_BOOST = 10.0  # of a rare answer's examples, lest a few noisy ones rule
NEGLIGIBLE = 0.03  # a feature whose weights differ by less is left out
ITERATIONS = 300  # of the solver, whose default can stop short

Example = tuple[str, tuple[str, ...]]  # an answer, and the features of a text that has it


def examples_of(text: Parsed, ontology: Ontology, cues: Cues) -> Iterator[tuple[str, Example]]:
    """What one pair teaches each classifier. A text without a field's cue words states nothing of it."""
    words = text.words
    fields = [name for name, field in ontology.fields.items() if field.worded]
    if text.act in cues.denying and sum(word in ontology.language.negators for word in words) == 1:
        # Its one negator is the denial's, so a `no` went unsaid, and would cast doubt on how `yes` is said.
        fields = [name for name in fields if stated(name, text.labels) != f"={NO}"]
    for question in [*fields, *([ACT_QUESTION] if len(cues.stock) > 1 else [])]:
        if found := features(question, words, cues, ontology.language):
            yield (
                question,
                (text.act if question == ACT_QUESTION else stated(question, text.labels), tuple(found)),
            )


def fit_classifier(question: str, examples: Sequence[Example]) -> Classifier:
    examples = sorted(examples)  # the solver depends on their order
    sizes = Counter(answer for answer, _ in examples)
    common = dict(sizes.most_common(MAX_ANSWERS))
    examples = [example for example in examples if example[0] in common]
    if len(common) == 1:
        return Classifier(question, tuple(common), (1.0,), (0.0,), {})
    counts = Counter(feature for _, found in examples for feature in found)
    least = 1 + (len(examples) > SMALL) + len(examples) // EXAMPLES_PER_SIGHTING
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform({f: 1 for f in found if counts[f] >= least} for _, found in examples)
    # A rare answer is as plausible as a common one, given its wording; only silence keeps its prior.
    shares = {
        a: 1.0 if a == UNSTATED else min(MOST_BOOST, (max(common.values()) / n) ** 0.5)
        for a, n in common.items()
    }
    freedom = C_LARGE if len(examples) > SMALL else C_SMALL
    model = LogisticRegression(C=freedom, max_iter=ITERATIONS, class_weight=shares)
    answers = np.array([answer for answer, _ in examples])
    chances = model.fit(matrix, answers).predict_proba(matrix)
    typical = tuple(
        round(float(np.median(chances[answers == a, i])), 3) for i, a in enumerate(model.classes_)
    )
    table = np.column_stack([model.coef_, model.intercept_])
    if len(common) == 2:
        table = np.vstack([np.zeros_like(table), table])
    *columns, bias = (tuple(column) for column in table.round(3).T.tolist())
    weights = zip(vectoriser.feature_names_, columns, strict=True)
    kept = {feature: row for feature, row in weights if max(row) - min(row) > NEGLIGIBLE}
    return Classifier(question, tuple(model.classes_.tolist()), typical, bias, kept)
