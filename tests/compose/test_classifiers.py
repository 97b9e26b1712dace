import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch

from drcove import InputError, RelationClassifier, WordVectors, read_triplets
from drcove.compose import training
from drcove.compose.examples import read_examples
from drcove.compose.parsing import parse
from drcove.compose.scoring import score
from drcove.compose.sentiment import SCHEDULE, SentimentClassifier, read_trees, root_accuracy
from drcove.core import downloads
from drcove.relations import features
from drcove.vectors.sources import SpacyVectors

EXAMPLES = Path(__file__).parents[2] / "nbs/tutorials/relations.csv"
PARSER = "en_core_web_sm"
UNSEEN = {
    "<e1>Frost</e1> causes <e2>cracks</e2>.": "Causes(e1,e2)",
    "The <e1>flood</e1> was caused by a <e2>storm</e2>.": "Causes(e2,e1)",
    "<e1>Honey</e1> relieves <e2>hoarseness</e2>.": "Treats(e1,e2)",
    "His <e1>gout</e1> was treated with <e2>colchicine</e2>.": "Treats(e2,e1)",
}


def small(preset="paper", vectors=None, **settings):
    sizes = {"n": 12, "learning_rate": 0.02} | ({"width": 32} if preset == "default" else {})
    return RelationClassifier(preset, vectors, PARSER, **sizes | settings)


@pytest.fixture(scope="module", autouse=True)
def short_training_and_a_small_wordnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnet")
    (folder / "index.noun").write_text("  licence\ncough n 1 1 @ 1 0 2\nsymptom n 1 0 1 0 1\n")
    (folder / "data.noun").write_text("1 26 n 01 symptom 0 000 |\n2 26 n 01 cough 0 001 @ 1 n 0 |")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "MIN_STEPS", 50)
        patch.setattr(downloads, "_WORDNET_FOLDERS", (folder,))
        features.wordnet.cache_clear()
        yield
    features.wordnet.cache_clear()


@pytest.fixture(scope="module")
def parsed():
    return parse(EXAMPLES, PARSER)


@pytest.fixture(scope="module")
def trained(parsed):
    return small("default").fit(parsed)


@pytest.mark.parametrize("preset", ["paper", "paper-features", "default"])
def test_each_preset_learns_and_survives_saving(preset, parsed, tmp_path):
    classifier = small(preset).fit(parsed)
    assert classifier.predict(list(UNSEEN)) == list(UNSEEN.values())
    classifier.save(tmp_path)
    loaded = RelationClassifier.load(tmp_path)
    assert np.array_equal(loaded.predict_proba(parsed), classifier.predict_proba(parsed))
    assert np.allclose(loaded.predict_proba(parsed).sum(1), 1)


@pytest.mark.parametrize(
    "settings",
    [{"composition": name} for name in ("addition", "rnn", "lin-mvr", "rntn")]
    + [{"rank": None, "trees": "span"}],
)
def test_each_composition_learns(settings, parsed):
    answers = small(**settings).fit(parsed).predict(parsed)
    assert score(answers, [example.label for example in parsed]).f1 > 90


def test_a_seed_decides_the_model_and_leaves_torch_alone(parsed):
    before = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (small(seed=s).fit(parsed[::4]).predict_proba(parsed) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == torch.get_num_threads()


def test_saved_vectors_carry_words_that_training_never_saw(tmp_path):
    drugs, germs = ["aspirin", "insulin", "quinine"], ["measles", "cholera", "typhus"]
    WordVectors(drugs + germs, np.repeat(np.eye(2), 3, axis=0)).export(tmp_path / "v.txt")
    sentence = "We saw <e1>{}</e1> and <e2>fever</e2>.".format
    examples = [(sentence(w), "drug" if w in drugs else "germ") for w in drugs[:2] + germs[:2]]
    small(vectors=tmp_path / "v.txt").fit(examples).save(tmp_path / "model")
    (tmp_path / "v.txt").unlink()
    loaded = RelationClassifier.load(tmp_path / "model")
    assert loaded.predict([sentence("Quinine"), sentence("typhus")]) == ["drug", "germ"]


def test_spacy_vectors_are_saved_by_name(parsed, tmp_path):
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("fever", np.array([1, 2], np.float32))
    nlp.to_disk(tmp_path / "spacy")
    classifier = small(vectors=SpacyVectors(str(tmp_path / "spacy"))).fit(parsed[::4])
    classifier.save(tmp_path / "model")
    loaded = RelationClassifier.load(tmp_path / "model")
    assert loaded.trained_.vectors["fever"].tolist() == [1, 2]
    assert np.array_equal(loaded.predict_proba(parsed), classifier.predict_proba(parsed))


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_labels_without_direction_can_depend_on_which_nominal_is_e1(preset):
    forward = [example for example in read_examples(EXAMPLES) if example.label == "Causes(e1,e2)"]
    examples = [replace(example, label="causes", id="") for example in forward]
    examples += [replace(example.swapped(), label="caused by", id="") for example in forward]
    asked = ["<e1>Frost</e1> causes <e2>cracks</e2>.", "<e2>Frost</e2> causes <e1>cracks</e1>."]
    assert small(preset).fit(examples).predict(asked) == ["causes", "caused by"]


def test_renaming_the_nominals_in_training_changes_nothing(parsed, trained):
    renamed = small("default").fit([example.swapped() for example in parsed])
    assert np.array_equal(renamed.predict_proba(parsed), trained.predict_proba(parsed))


@pytest.mark.parametrize(
    ("sentence", "e1", "e2"),
    [
        ("The<e1>sore throat</e1> followed a <e2>bad cold</e2>.", "sore throat", "bad cold"),
        ("<e1>anti</e1><e2>body</e2>", "anti", "body"),
        ("A cold is a <e2>cold</e2>.\n\nA cold brings a\t<e1> cough </e1>!", "cough", "cold"),
        ("<e1>Me\u0301nie\u0300re</e1> 😀 <e2>?</e2>", "Ménière", "?"),
        ("<e1>Rain</e1> fell. " + "It fell. " * 300 + "<e2>Mud</e2> came.", "Rain", "Mud"),
    ],
    ids=["glued", "one word", "repeated", "unicode", "long"],
)
def test_any_sentence_gets_an_answer(sentence, e1, e2, trained):
    (one,) = parse([sentence], PARSER)
    assert [" ".join(one.words[i] for i in span) for span in (one.e1, one.e2)] == [e1, e2]
    assert one.path[0] in one.e1
    assert one.path[-1] in one.e2
    assert trained.predict_proba([one]).sum() == pytest.approx(1)


def test_extracted_rows_keep_their_relation_and_direction(trained, tmp_path):
    (terms := tmp_path / "l.tsv").write_text("cholera\tdisease\nthirst\tsymptom\nhoney\tdrug\n")
    texts = ["Cholera causes thirst.", "Thirst causes cholera.", "Honey relieves thirst."]
    trained.extract(texts, terms, 0).save(tmp_path / "t.tsv")
    assert [(t.disease, t.relation, t.symptom) for t in read_triplets(tmp_path / "t.tsv")] == [
        ("cholera", "Causes", "thirst"),
        ("thirst", "Causes", "cholera"),
        ("honey", "Treats", "thirst"),
    ]


def test_the_label_0_is_not_extracted():
    X = ["<e1>Cholera</e1> causes <e2>fever</e2>.", "<e1>Cholera</e1> is not <e2>fever</e2>."]
    classifier = small().fit(X * 4, [1, 0] * 4)
    found = classifier.extract(["Cholera causes fever.", "Cholera is not fever."], (), 0)
    assert [(t.relation, t.sentence) for t in found] == [("1", "Cholera causes fever.")]


def test_nothing_in_gives_nothing_out(trained):
    assert trained.predict([]) == []


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a", "a"], "two labels"), (["a", "A"], "only in case"), (["a", ""], "Example 2: .* label")],
)
def test_a_failed_fit_leaves_the_classifier_whole(labels, message, trained):
    with pytest.raises(InputError, match=message):
        trained.fit(list(zip(UNSEEN, labels, strict=False)))
    assert trained.predict(list(UNSEEN)) == list(UNSEEN.values())


def test_divergence_is_an_error(parsed):
    with pytest.raises(InputError, match="diverged"):
        small(composition="lin-mvr", learning_rate=1e6).fit(parsed)


def test_an_untrained_classifier_says_so(tmp_path):
    with pytest.raises(InputError, match="not trained"):
        small().save(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "Upgrade"), ({"labels": ["a", "b"]}, "damaged"), ({}, "damaged")],
)
def test_a_newer_or_damaged_model_is_refused(change, message, trained, tmp_path):
    trained.save(tmp_path)
    manifest = tmp_path / "drcove.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    if not change:
        np.savez(tmp_path / "weights.npz", pickled=np.array([{}]))
    with pytest.raises(InputError, match=message):
        RelationClassifier.load(tmp_path)


def test_train_predict_and_score_on_the_command_line(cli, tmp_path):
    model, answers = tmp_path / "model", tmp_path / "answers.txt"
    options = ["--preset", "paper", "--vectors", "none", "--parser", PARSER, "--features", "pos"]
    assert cli("relations", "train", EXAMPLES, "--out", model, *options)[0] == 0
    assert cli("relations", "predict", model, EXAMPLES, "--out", answers)[0] == 0
    assert cli("relations", "predict", model, EXAMPLES)[1] == answers.read_text()
    assert answers.read_text().startswith("1\tCauses(e1,e2)\n")
    status, out, _ = cli("relations", "score", answers, EXAMPLES)
    assert status == 0
    assert float(out.split()[-1]) > 90

    mine = shutil.copy(EXAMPLES, tmp_path)
    status, _, error = cli("relations", "predict", model, mine, "--out", mine)
    assert (status, Path(mine).read_text()) == (1, EXAMPLES.read_text())
    assert "--force" in error


def test_a_missing_wordnet_names_its_command(monkeypatch):
    monkeypatch.setattr(downloads, "_WORDNET_FOLDERS", ())
    features.wordnet.cache_clear()
    with pytest.raises(InputError, match="Run: drcove fetch relations"):
        small("paper-features").fit(EXAMPLES)


def test_a_small_model_learns_semeval(data):
    examples = parse(read_examples(data / "semeval2010/TRAIN_FILE.TXT")[1000:1600], PARSER)
    train, test = examples[:450], examples[450:]
    answers = small("default", features=["pos", "syntax"], epochs=10).fit(train).predict(test)
    assert score(answers, [example.label for example in test]).f1 > 30  # chance is about 5


@pytest.mark.parametrize(("composition", "n"), [("mv-rnn", 8), ("rntn", 25)])
def test_a_small_model_learns_the_sentiment_treebank(composition, n, data):
    train, dev = read_trees(data / "sst/train.txt")[::4], read_trees(data / "sst/dev.txt")
    schedule = replace(SCHEDULE, epochs=2, learning_rate=0.02)
    model = SentimentClassifier(composition, n=n, schedule=schedule).fit(train)
    assert root_accuracy(model, dev)[1] > 60  # chance is 50
