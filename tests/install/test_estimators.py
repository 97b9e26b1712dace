"""One convention for the three estimators."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import cross_val_score

from drcove import DRCoVe, InputError, RelationClassifier, SentimentClassifier

TABLE = pd.read_csv(Path(__file__).parents[2] / "nbs" / "tutorials" / "relations.csv")
SMALL = {"preset": "paper", "vectors": None, "parser": "en_core_web_sm", "n": 8}


@pytest.mark.parametrize("kind", [DRCoVe, RelationClassifier, SentimentClassifier])
def test_keywords_are_explicit_documented_and_cloned(kind):
    keywords = inspect.signature(kind).parameters
    assert all(f"{name} : default" in kind.__doc__ for name in keywords)
    copy = clone(kind().set_params(seed=7))
    assert copy.get_params() == {name: p.default for name, p in keywords.items()} | {"seed": 7}
    assert pickle.loads(pickle.dumps(copy)).seed == 7
    assert is_classifier(copy) == (kind is not DRCoVe)
    with pytest.raises(InputError, match="no setting 'sede'"):
        copy.set_params(sede=1)


def test_a_fitted_model_keeps_the_settings_that_made_it(tmp_path):
    model = DRCoVe("glove", dim=2, min_count=1).fit(["fever rash cough", "fever chills"])
    model.set_params(dim=3).save(tmp_path / "model")
    assert DRCoVe.load(tmp_path / "model").settings.dim == 2
    assert model.fit(["fever rash cough", "fever chills"]).vectors.vector_size == 3


def test_relations_with_labels_apart():
    numbers = (TABLE.label != "Other").to_numpy().astype(int)
    classifier = RelationClassifier(**SMALL, learning_rate=0.02).fit(TABLE.text, numbers)
    assert classifier.classes_.tolist() == [0, 1]
    accuracy = np.mean(classifier.predict(TABLE.text) == numbers)
    assert classifier.score(TABLE.text, numbers) == accuracy > 0.9
    assert cross_val_score(RelationClassifier(**SMALL), TABLE.text, TABLE.label, cv=2).min() > 0.2


def test_sentiment_from_plain_sentences_to_a_folder_and_back(tmp_path):
    X, y = ["A fine film.", "A fine plot.", "A dull film.", "A dull plot."], [1, 1, 0, 0]
    classifier = SentimentClassifier(n=6).fit(X, y)
    classifier.save(tmp_path / "model")
    loaded = SentimentClassifier.load(tmp_path / "model")
    assert (loaded.predict(X), loaded.score(X, y)) == (y, 1)
    assert loaded.predict("A dull film.") == [0]
    assert np.array_equal(loaded.predict_proba(X), classifier.predict_proba(X))
