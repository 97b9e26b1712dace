"""One convention for the three estimators."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

from drcove import DRCoVe, InputError, RelationClassifier, SentimentClassifier
from drcove.compose.training import Schedule

TABLE = pd.read_csv(Path(__file__).parents[2] / "nbs" / "tutorials" / "relations.csv")
SMALL = {"preset": "paper", "vectors": None, "parser": "en_core_web_sm", "n": 8}
KINDS = [DRCoVe, RelationClassifier, SentimentClassifier]
FILMS = ["A dull film.", "A fair film.", "A fine film."]
MARKED = [
    "<e1>Rain</e1> made <e2>floods</e2>.",
    "A <e1>wheel</e1> is part of a <e2>car</e2>.",
    "A <e1>cat</e1> sat near a <e2>dog</e2>.",
]
# scikit-learn's other checks fit on a matrix of numbers, which it skips for an estimator of text.
CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
    "check_estimators_unfitted",
]


def small(kind):
    """A quick estimator, and three sentences that it can tell apart."""
    if kind is RelationClassifier:
        return kind(**SMALL, learning_rate=0.03, epochs=25), MARKED
    if kind is SentimentClassifier:
        return kind(n=6, schedule=Schedule(25, 32, 0.03, 0, 0)), FILMS
    return kind("glove", dim=2, min_count=1), FILMS


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learns_checks(kind, check):
    getattr(estimator_checks, check)(kind.__name__, kind())


@pytest.mark.parametrize("kind", KINDS)
def test_fitting_keeps_scikit_learns_conventions(kind):
    model, X = small(kind)
    method = "transform" if kind is DRCoVe else "predict_proba"
    with pytest.raises(NotFittedError) as caught:
        getattr(model, method)(X)
    assert isinstance(caught.value, InputError)
    with pytest.raises(InputError, match="seed"):
        clone(model).set_params(seed=-1).fit(X, [0, 1, 2])

    before = dict(vars(model))
    assert model.fit(X, [0, 1, 2]) is model
    check_is_fitted(model)
    assert all(vars(model)[name] is value for name, value in before.items())
    assert all("_" in (name[0], name[-1]) for name in vars(model).keys() - before.keys())
    rows = getattr(model, method)(X)
    assert np.allclose(getattr(model, method)(X[:0:-1]), rows[:0:-1], atol=1e-6)
    assert np.array_equal(getattr(pickle.loads(pickle.dumps(model)), method)(X), rows)
    assert np.array_equal(getattr(model.fit(X, [0, 1, 2]), method)(X), rows)


@pytest.mark.parametrize(
    "labels",
    [
        [10, 3, 4],
        [2.0, -1.0, -2.0],
        [True, False, False],
        ["causes", "Part  of", "other"],
        ["causes", "part", "no_relation"],
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", KINDS[1:])
def test_labels_come_back_as_they_were_given(kind, labels, tmp_path):
    model, X = small(kind)
    X, y = X * 4, labels * 4
    model.fit(X, pd.Series(y)).save(tmp_path / "model")
    for each in (model, kind.load(tmp_path / "model")):
        assert repr(each.predict(X)) == repr(y)
        assert repr(each.classes_) == repr(np.unique(y))
        assert each.classes_[each.predict_proba(X).argmax(1)].tolist() == y
        assert each.score(X, y) == get_scorer("roc_auc_ovr")(each, X, y) == 1


def test_labels_that_come_with_the_examples_are_kept_too():
    model, X = small(RelationClassifier)
    table = pd.DataFrame({"text": X * 4, "label": [10, 3, 4] * 4})
    assert model.fit(table).predict(X) == [10, 3, 4]
    assert model.fit([*zip(X, ["a", "b", "other"], strict=True)] * 4).labels == ["a", "b", "other"]


@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_table_is_read_by_its_rows(kind):
    model, X = small(kind)
    table, y = pd.DataFrame({"year": 1990, "text": X * 4}), [True, False, False] * 4
    assert model.fit(table, pd.DataFrame({"good": y})).predict(table) == y
    assert model.score(table, np.array(y, int)) == 1
    with pytest.raises(InputError, match="named text"):
        model.predict(table.set_axis(["a", "b"], axis=1))
    for wrong in (0.5, np.nan, None):
        with pytest.raises(InputError, match="Label 2 is"):
            model.fit(X, [0, wrong, 1])


@pytest.mark.parametrize("kind", KINDS)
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
