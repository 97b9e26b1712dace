"""What 0.1.0 saved still opens whole. The folders in tests/saved were written by that release."""

from pathlib import Path

import numpy as np
import pytest

from drcove import DRCoVe, RelationClassifier, WordVectors

SAVED = Path(__file__).parents[1] / "saved"


def test_a_model_of_format_1(tmp_path):
    model = DRCoVe.load(SAVED / "model-1")
    assert np.array_equal(model.vectors.vectors, np.load(SAVED / "model-1" / "vectors.npy"))
    assert np.array_equal(model.W.vectors, np.load(SAVED / "model-1" / "W.npy"))
    assert model.vectors.most_similar("cholera", topn=1) == [("diarrhea", pytest.approx(0.742255))]
    assert (len(model.triplets), len(model.losses), model.settings.window) == (13, 4, 20)
    assert model.triplets.trace("measles").triplets[0].sentence.count("\0") == 1
    assert model.explain("cholera", "diarrhea").triplets

    model.save(tmp_path / "again")
    assert WordVectors.load(tmp_path / "again").words == model.vectors.words
    assert DRCoVe.load(tmp_path / "again").settings == model.settings


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pooled", [[0.348533, 0.049495, 0.290976], [0.360274, 0.075495, 0.164451]]),
        ("poster", [[0.911198, 0.019347, 0.007153], [0.418275, 0.054128, 0.144710]]),
    ],
)
def test_a_classifier_of_format_1_gives_the_same_answers(name, expected):
    sentences = [
        "<e1>Cholera</e1> causes <e2>diarrhea</e2>.",
        "The <e2>fever</e2> was not relieved by <e1>aspirin</e1>.",
    ]
    found = RelationClassifier.load(SAVED / f"classifier-1-{name}").predict_proba(sentences)
    assert np.allclose(found[:, :3], expected, atol=1e-5)
