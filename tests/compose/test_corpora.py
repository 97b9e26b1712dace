"""Annotated corpora, from their files to a table of relations."""

import contextlib
import json
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from drcove import DRCoVe, InputError, RelationClassifier, SentimentClassifier, read_triplets
from drcove.compose import training
from drcove.compose.examples import Example, Mention, read_examples
from drcove.compose.parsing import parse_examples
from drcove.compose.scoring import score, score_pairs
from drcove.compose.trees import from_brackets
from drcove.compose.words import Word
from drcove.relations.classifier import as_task
from drcove.relations.ngrams import NGramModel, ngram_features
from drcove.relations.pairs import make_pairs
from drcove.relations.settings import PRESETS

SMALL = {"vectors": None, "parser": "en_core_web_sm", "width": 32, "n": 8}
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DRUGS, ILLS = (
    ["aspirin", "lithium", "heparin", "nitric oxide"],
    ["ulcers", "tremor", "renal failure"],
)
VERBS = {"caused": True, "induced": True, "did not cause": False, "relieved": False}


def sentences(count, seed=0):
    """Text, the spans of a drug and of a disease, and whether they are related."""
    rng = random.Random(seed)
    for _ in range(count):
        drug, verb, ill = rng.choice(DRUGS), rng.choice(list(VERBS)), rng.choice(ILLS)
        text = f"In 1990 {drug} {verb} {ill} in rats."
        yield text, *((text.index(x), text.index(x) + len(x)) for x in (drug, ill)), VERBS[verb]


def pubtator(folder, rows):
    lines = []
    for n, (text, a, b, holds) in enumerate(rows):
        ids = f"D1{DRUGS.index(text[slice(*a)])}", f"D2{ILLS.index(text[slice(*b)])}"
        lines += [f"{n}|t|Ré", f"{n}|a|{text}"]
        for (start, end), type, id in zip((a, b), ("Chemical", "Disease"), ids, strict=True):
            lines.append(f"{n}\t{start + 3}\t{end + 3}\t{text[start:end]}\t{type}\t{id}")
        lines += [f"{n}\tCID\t{ids[0]}\t{ids[1]}"] * holds + [""]
    (folder / "corpus.txt").write_text("\n".join(lines), "utf-8")
    return folder / "corpus.txt"


def brat(folder, rows):
    for n, (text, a, b, holds) in enumerate(rows):
        (folder / f"{n:03}.txt").write_text(f"Ré\n{text}", "utf-8")
        ends = enumerate([("Chemical", *a), ("Disease", *b)], 1)
        lines = [f"T{k}\t{t} {x + 3} {y + 3}\t{text[x:y]}" for k, (t, x, y) in ends]
        (folder / f"{n:03}.ann").write_text("\n".join(lines + ["R1\tCID Arg1:T1 Arg2:T2"] * holds))
    return folder


def ddi(folder, rows):
    parts = []
    for n, (text, a, b, holds) in enumerate(rows):
        ends = [("a", "chemical", *a), ("b", "disease", *b)]
        inner = "".join(
            f'<entity id="{k}" type="{t}" charOffset="{x}-{y - 1}"/>' for k, t, x, y in ends
        )
        inner += f'<pair id="d.s{n}.p0" e1="a" e2="b" ddi="{str(holds).lower()}" type="CID"/>'
        parts.append(f'<sentence id="d.s{n}" text="{text}">{inner}</sentence>')
    (folder / "d.xml").write_text(f'<document id="d">{"".join(parts)}</document>')
    return folder


def chemprot(folder, rows):
    files = {"abstracts": "", "entities": "", "relations": ""}
    for n, (text, a, b, holds) in enumerate(rows):
        files["abstracts"] += f"{n}\tRé\t{text}\n"
        for k, (type, (x, y)) in enumerate([("CHEMICAL", a), ("DISEASE", b)], 1):
            files["entities"] += f"{n}\tT{k}\t{type}\t{x + 3}\t{y + 3}\t{text[x:y]}\n"
        files["relations"] += f"{n}\tCID\t{'NY'[holds]} \tX\tArg1:T1\tArg2:T2\n"
    for name, content in files.items():
        (folder / f"toy_{name}.tsv").write_text(content, "utf-8")
    return folder


@pytest.mark.parametrize("saved", ["as is", "Windows", "mark"])
@pytest.mark.parametrize("write", [pubtator, brat, ddi, chemprot])
def test_every_format_gives_the_same_questions(write, saved, tmp_path):
    rows = list(sentences(12))
    path = write(tmp_path, rows)
    for file in tmp_path.iterdir() if saved != "as is" else ():
        content = file.read_bytes()
        file.write_bytes(
            content.replace(b"\n", b"\r\n") if saved == "Windows" else b"\xef\xbb\xbf" + content
        )
    task = as_task(path, None)
    found = [
        (e.text[slice(*e.e1)], e.text[slice(*e.e2)], e.label)
        for q in task.questions
        for e in q.examples
    ]
    assert found == [
        (t[slice(*a)], t[slice(*b)], "CID" if holds else "Other") for t, a, b, holds in rows
    ]
    assert (task.schema.types, task.unreached) == ((("chemical", "disease"),), [])


def test_awkward_mentions_and_directions(tmp_path):
    text = "Ca2+ binds the Ca channel. Na is bound by alpha and beta pumps."
    spans = ["0 2", "15 25", "15 17", "27 29", "42 47;57 62", "52 62"]
    lines = [f"T{n}\tThing {span}" for n, span in enumerate(spans, 1)]
    links = [(1, 2), (3, 2), (5, 4), (5, 6), (1, 6)]
    lines += [f"R{n}\tBinds Arg1:T{a} Arg2:T{b}" for n, (a, b) in enumerate(links)]
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "a.ann").write_text("\n".join(lines))

    def positives():
        task = as_task(tmp_path, None)
        examples = [q.examples[0] for q in task.questions if q.labels]
        assert task.unreached == ["Binds"]
        parsed = parse_examples(examples, "en_core_web_sm")
        return {(p.words[p.e1[0]], p.words[p.e2[0]]): p.label for p in parsed}

    assert positives() == {
        ("Ca", "Ca channel"): "Binds(e1,e2)",
        ("Ca", "channel"): "Binds(e1,e2)",
        ("Na", "alpha"): "Binds(e2,e1)",
        ("alpha", "beta"): "Binds(e1,e2)",
    }
    (tmp_path / "annotation.conf").write_text("Binds Arg1:Thing, Arg2:Thing, <REL-TYPE>:symmetric")
    assert set(positives().values()) == {"Binds"}


def test_shifted_offsets_and_mixed_parts_are_refused(tmp_path):
    path = pubtator(tmp_path, sentences(9))
    shutil.copy(path, tmp_path / "train.txt")
    shutil.copy(path, tmp_path / "test.txt")
    with pytest.raises(InputError, match="several parts"):
        as_task(tmp_path, None)
    path.write_text(path.read_text("utf-8").replace("|Ré", "|A title"))
    with pytest.raises(InputError, match="most other offsets are wrong"):
        as_task(path, None)


@pytest.mark.parametrize("write", [pubtator, brat, ddi, chemprot])
def test_a_zip_gives_each_use_its_own_part(write, tmp_path):
    for name, count in (("Train", 12), ("Test", 5)):
        (folder := tmp_path / "whole/corpus" / name).mkdir(parents=True)
        write(folder, sentences(count))
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "whole")
    assert [len(as_task(archive, None, p).questions) for p in ("train", "test")] == [12, 5]
    assert as_task(f"{archive}/corpus/Test", None) == as_task(folder, None)
    with pytest.raises(InputError, match=r"Give .*all.zip/corpus/Train or .*all.zip/corpus/Test\."):
        RelationClassifier(**SMALL).fit(archive, dev=archive)
    classifier = RelationClassifier(**SMALL, epochs=1).fit(archive)
    assert len(classifier.predict(archive)) == classifier.evaluate(archive).confusion.total() == 5


def test_a_zip_that_is_cut_short_or_holds_no_corpus_is_refused(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "a.zip", "w") as file:
        file.writestr("notes.txt", "Nothing is marked here.")
    with pytest.raises(InputError, match=r"a\.zip holds no PubTator"):
        as_task(archive, None)
    (tmp_path / "b.zip").write_bytes(archive.read_bytes()[:40])
    with pytest.raises(InputError, match=r"Could not unpack .*b\.zip"):
        as_task(tmp_path / "b.zip", None)


def test_the_real_corpora_have_their_published_sizes(data):
    tasks = {
        979: as_task(data / "relations/ddi2013/DDICorpus-2013.zip", None, "test"),
        3458: as_task(data / "relations/chemprot/chemprot_test_gold_standard.tsv", None),
        1066: as_task(data / "relations/cdr/CDR_TestSet.PubTator.txt.gz", None),
    }
    for size, task in tasks.items():
        assert sum(len(q.labels) for q in task.questions) + len(task.unreached) == size
    assert len(tasks[979].questions) == 979 + 4737
    names = ("Test.PubTator", "Test.BioC.XML.gz", "Test.BioC.JSON.gz")
    first, *rest = (as_task(data / "relations/biored" / name, None).questions for name in names)
    assert all(
        [(q.id, q.labels) for q in each] == [(q.id, q.labels) for q in first] for each in rest
    )


def test_opennre_and_a_label_in_front(tmp_path):
    ends = [
        {"h": {"pos": [0, 4]}, "t": {"pos": [10, 16]}},
        {"h": {"pos": [0, 1]}, "t": {"pos": [2, 3]}},
    ]
    rows = [ends[0] | {"text": "Rain made floods"}, ends[1] | {"token": ["Rain", "made", "floods"]}]
    (tmp_path / "a.jsonl").write_text(
        "\n".join(json.dumps(row | {"relation": "NA"}) for row in rows)
    )
    assert {(e.e1, e.e2, e.label) for e in read_examples(tmp_path / "a.jsonl")} == {
        ((0, 4), (10, 16), "NA")
    }
    (tmp_path / "b.tsv").write_text("Causes(e1,e2)\t<e1>Rain</e1> made <e2>floods</e2>.\n")
    with pytest.raises(InputError, match="stands before the sentence"):
        read_examples(tmp_path / "b.tsv", labelled=True)


@pytest.mark.parametrize("none", ["no_relation", "NA", "false", "Other"])
def test_the_negative_class_earns_nothing(none):
    assert score([none] * 4, ["treats", none, none, none]).f1 == 0
    answers, key = np.random.default_rng(0).choice(["a", "b", none], (2, 200)).tolist()
    ours = score_pairs(answers, [[] if label == none else [label] for label in key]).f1
    assert ours == pytest.approx(100 * f1_score(key, answers, labels=["a", "b"], average="micro"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    RelationClassifier(**SMALL).fit(pubtator(folder, sentences(200))).save(folder / "model")
    return folder / "model"


def test_it_tells_causing_from_not_causing_for_new_names(trained, cli, tmp_path):
    marked = [f"<e1>Codeine</e1> {verb} <e2>itching</e2>." for verb in VERBS]
    assert RelationClassifier.load(trained).predict(marked) == ["CID", "CID", "Other", "Other"]
    test = pubtator(tmp_path, sentences(20, seed=1))
    assert cli("relations", "evaluate", trained, test)[1].endswith(
        "(micro-F1 without Other): 100.00\n"
    )
    first = (
        cli("relations", "predict", trained, test, "--confidence")[1].splitlines()[0].split("\t")
    )
    assert first[0].startswith("0:D1")
    assert 0.5 < float(first[2]) <= 1


def test_extracted_triplets_train_vectors_and_give_pairs(trained, cli, tmp_path):
    (tmp_path / "c.txt").write_text(
        "Lithium caused tremors.\nHeparin relieved tremor.\nLithium induced tremor.\n"
    )
    (tmp_path / "l.tsv").write_text("lithium\tdrug\nheparin\tdrug\ntremor\tsymptom\n")
    command = ["relations", "extract", trained, tmp_path / "c.txt", "--out", tmp_path / "t.tsv"]
    (tmp_path / "s.tsv").write_text("tremor\tsymptom\n")
    assert "relates chemical and disease" in cli(*command, "--lexicon", tmp_path / "s.tsv")[2]
    assert cli(*command, "--lexicon", tmp_path / "l.tsv", "--pairs", tmp_path / "p.csv")[0] == 0
    pairs = pd.read_csv(tmp_path / "p.csv")
    assert pairs[["chemical", "disease", "documents"]].values.tolist() == [["lithium", "tremor", 2]]
    model = DRCoVe(dim=2, min_count=1, triplets=tmp_path / "t.tsv").fit(tmp_path / "c.txt")
    assert model.related("lithium")["term"][0] == "tremor"
    answer = model.related("lithium", relation="CID")
    assert answer[["term", "relation"]].values.tolist() == [["tremor", "CID"]]

    rows = list(sentences(20, seed=2))
    assert (
        cli("relations", "extract", trained, pubtator(tmp_path, rows), "--out", tmp_path / "u.tsv")[
            0
        ]
        == 0
    )
    found = read_triplets(tmp_path / "u.tsv")
    assert [(t.document, t.sentence) for t in found] == [
        (str(n), r[0]) for n, r in enumerate(rows) if r[3]
    ]
    assert all(t.disease_id.startswith("D1") and t.pmid == t.document for t in found)
    assert not any(t.pmid for t in read_triplets(tmp_path / "t.tsv"))


def test_extraction_needs_a_sentence_that_states_the_relation(trained, tmp_path):
    (terms := tmp_path / "l.tsv").write_text("lithium\tdrug\ntremor\tsymptom\n")
    classifier = RelationClassifier.load(trained)
    assert not classifier.extract(["Lithium was given. It caused tremor."], terms, 0)
    text = "Lithium relieved tremor. Lithium caused tremor. Lithium relieved tremor."
    (found,) = classifier.extract([text], terms)
    assert found.sentence == "Lithium caused tremor."
    assert classifier.extract(["Lithium caused tremor."], terms).triplets[0].confidence == (
        pytest.approx(found.confidence, abs=0.002)
    )
    assert not classifier.extract([text], terms, min_confidence=found.confidence + 0.01)
    with pytest.raises(InputError, match="from 0 to 1"):
        classifier.extract([text], terms, min_confidence=75)


def test_a_background_teaches_that_its_wordings_are_no_relation(cli, tmp_path):
    (terms := tmp_path / "l.tsv").write_text("codeine\tdrug\nitching\tsymptom\n")
    (ordinary := tmp_path / "c.txt").write_text(
        "".join(f"In 1990 codeine induced itching in rats. Study {n}.\n" for n in range(300))
    )
    options = ["--vectors", "none", "--parser", "en_core_web_sm", "--epochs", 1, "--lexicon", terms]
    command = ["relations", "train", pubtator(tmp_path, sentences(200)), "--out", tmp_path / "m"]
    assert "serves only a background" in cli(*command, *options)[2]
    (empty := tmp_path / "e.txt").write_text("Codeine was given.\n")
    assert "No sentence of the background" in cli(*command, *options, "--background", empty)[2]
    assert cli(*command, *options, "--background", ordinary)[0] == 0
    classifier = RelationClassifier.load(tmp_path / "m")
    texts = [f"In 1990 codeine {verb} itching in rats." for verb in VERBS]
    assert [t.sentence for t in classifier.extract(texts, terms)] == texts[:1]
    assert classifier.trained_.min_confidence == 0.65


def test_each_pair_of_a_sentence_has_its_own_marks_unless_the_model_is_older():
    text, spans = "Lithium caused tremor and ulcers.", [(0, 7), (15, 21), (26, 32)]
    drug, *ills = map(Mention, spans, ["chemical", "disease", "disease"])
    examples = [
        Example(text, drug.span, a.span, mentions=(drug, a, b)) for a, b in (ills, ills[::-1])
    ]
    parsed = parse_examples(examples, "en_core_web_sm")

    def shown(settings):
        pairs, _ = make_pairs(parsed, None, settings.change(margin=20))
        return [" ".join(pair.tokens.sentences[0][0]) for pair in pairs]

    assert shown(PRESETS["default"]) == [
        "$ * chemical * Lithium $ caused # ^ disease ^ tremor # and ulcers .",
        "$ * chemical * Lithium $ caused tremor and # ^ disease ^ ulcers # .",
    ]
    older = RelationClassifier.load(Path(__file__).parents[1] / "saved/classifier-2-typed")
    assert shown(older.settings) == ["Lithium caused tremor and ulcers ."] * 2


@pytest.mark.parametrize("labels", [[0, 2], [0, 1, 3]])
def test_the_linear_model_has_the_probabilities_of_scikit_learn(labels, tmp_path):
    task = as_task(ddi(tmp_path, sentences(24)), None)
    parsed = parse_examples([q.examples[0] for q in task.questions], "en_core_web_sm")
    y = np.random.default_rng(0).choice(labels, len(parsed)).tolist()
    counts = TfidfVectorizer(analyzer=ngram_features, binary=True, use_idf=False, min_df=2)
    expected = LogisticRegression(C=30).fit(X := counts.fit_transform(parsed), y).predict_proba(X)
    found = NGramModel.fit(parsed, y, K=4)(parsed).softmax(1).numpy()
    assert found[:, labels] == pytest.approx(expected, abs=0.01)


def tiny_encoder(folder):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "caused", "not", "relieved"]
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=8, **sizes)).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("through", ["command", "encoder"])
def test_an_interrupted_run_resumes_with_the_same_result(through, cli, tmp_path, monkeypatch):
    train, step, steps = pubtator(tmp_path, sentences(24)), training._Optimiser.step, []
    options = {**SMALL, "epochs": 6, "batch_size": 4, "encoder": tiny_encoder(tmp_path / "bert")}
    command = ["--vectors", "none", "--parser", "en_core_web_sm", "--epochs", 50]

    def run(name, stop=None):
        def counted(self, loss):
            if len(steps) == stop:
                raise KeyboardInterrupt
            steps.append(step(self, loss))

        steps.clear()
        monkeypatch.setattr(training._Optimiser, "step", counted)
        if through == "command":
            cli("relations", "train", train, "--out", tmp_path / name, *command)
        else:
            with contextlib.suppress(KeyboardInterrupt):
                kept = tmp_path / f"{name}.checkpoint"
                RelationClassifier(**options).fit(train, checkpoint=kept).save(tmp_path / name)
        return len(steps)

    total = run("whole")
    run("parts", stop=total // 2)
    assert not (tmp_path / "parts").exists()
    assert total // 2 <= run("parts") < 0.7 * total
    assert not list(tmp_path.glob("*.checkpoint"))
    whole, parts = (RelationClassifier.load(tmp_path / name) for name in ("whole", "parts"))
    assert whole.history == parts.history
    assert np.array_equal(whole.predict_proba(train), parts.predict_proba(train))


def test_a_checkpoint_serves_only_its_own_run(tmp_path, monkeypatch, capsys):
    train, kept = pubtator(tmp_path, sentences(20)), tmp_path / "kept"
    classifier = RelationClassifier(**SMALL, epochs=2)
    with pytest.raises(InputError, match="is not a checkpoint"):
        classifier.fit(train, checkpoint=train)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", lambda *_, **__: None)
        classifier.fit(train, checkpoint=kept)
    train.write_text(train.read_text("utf-8").replace("rats", "mice"), "utf-8")
    assert classifier.fit(train, checkpoint=kept).history == classifier.fit(train).history
    assert "from other data or settings" in capsys.readouterr().err


def test_a_sentence_alone_is_judged_without_its_names(trained):
    pairs = [("Lithium", "tremor"), ("Codeine", "itching")]
    marked = [f"<e1>{chemical}</e1> caused <e2>{disease}</e2>." for chemical, disease in pairs]
    first, second = RelationClassifier.load(trained).predict_proba(marked)
    assert first == pytest.approx(second, abs=1e-6)


def test_an_encoder_is_tuned_saved_and_loaded(tmp_path):
    train = ddi(tmp_path, sentences(80))
    classifier = RelationClassifier(**SMALL, encoder=ENCODER, epochs=12).fit(train)
    assert classifier.evaluate(train).f1 > 90
    classifier.save(tmp_path / "model")
    marked = ["<e1>Codeine</e1> caused " + "very " * 300 + "bad <e2>itching</e2>."]
    loaded = RelationClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(marked), classifier.predict_proba(marked))


def test_given_epochs_are_obeyed_and_an_absent_device_is_refused(tmp_path):
    path = pubtator(tmp_path, sentences(20))
    assert len(RelationClassifier(**SMALL, epochs=1).fit(path).history) == 1
    if not torch.cuda.is_available():
        for classifier in (
            RelationClassifier(**SMALL, device="cuda"),
            SentimentClassifier(device="cuda"),
        ):
            with pytest.raises(InputError, match="No cuda device"):
                classifier.fit(["<e1>a</e1> <e2>b</e2>"] * 2, ["x", "y"])


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_no_tensor_stays_on_the_cpu(preset, tmp_path):
    """torch's meta device holds no numbers, and like a card it refuses tensors from the CPU."""
    task = as_task(pubtator(tmp_path, sentences(20)), None)
    c = RelationClassifier(preset, **SMALL, epochs=1).fit(task).trained_
    parsed = parse_examples(task.questions[0].examples, "en_core_web_sm")
    assert c.module.to("meta")(make_pairs(parsed, None, c.settings, c.index)[0]).is_meta
    tree = from_brackets("(1 (2 not) (3 good))")
    s = SentimentClassifier().fit([tree]).trained_
    assert s.module.to("meta")([tree], s.index.encode([[Word("not"), Word("good")]], None)).is_meta
