"""Classifiers of format 2 give the answers of the release that wrote them, in tests/saved."""

from pathlib import Path

import numpy as np
import pytest

from drcove import RelationClassifier, SentimentClassifier

SAVED = Path(__file__).parents[1] / "saved"
MARKED = [
    "<e1>Lithium</e1> caused <e2>tremor</e2>.",
    "The <e2>fever</e2> was not relieved by <e1>aspirin</e1>.",
]
# Each label's probability for the two sentences. That release put 10 before 3.
ANSWERS = {
    "classifier-2-typed": {"CID": [0.841614, 0.091361], "Other": [0.158386, 0.908639]},
    "classifier-2-numbers": {
        3: [0.590335, 0.470905],
        4: [0.167701, 0.452345],
        10: [0.241964, 0.07675],
    },
    "classifier-2-encoder": {
        "causes": [0.296589, 0.231451],
        "no_relation": [0.370234, 0.362643],
        "treats": [0.333177, 0.405907],
    },
    "sentiment-2": {3: [0.883444, 0.125106], 4: [0.033304, 0.094052], 10: [0.083252, 0.780842]},
}


@pytest.mark.parametrize("name", ANSWERS)
def test_it_gives_the_same_answers_and_survives_saving_again(name, tmp_path):
    kind, X = RelationClassifier, MARKED
    if name == "sentiment-2":
        kind, X = SentimentClassifier, ["A dull film.", "A fine plot."]
    kind.load(SAVED / name).save(tmp_path / "again")
    tolerance = 1e-2 if "encoder" in name else 1e-5  # some processors run an encoder in bfloat16
    for classifier in (kind.load(SAVED / name), kind.load(tmp_path / "again")):
        assert classifier.classes_.tolist() == list(ANSWERS[name])
        assert np.allclose(classifier.predict_proba(X).T, [*ANSWERS[name].values()], atol=tolerance)
