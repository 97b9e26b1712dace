"""Search and screening, from Python and from a spreadsheet."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest

from drcove import DRCoVe, InputError
from drcove.corpus.documents import Document
from drcove.queries.matching import bm25

TOPICS = {
    "water": "cholera well sewage chlorine latrine outbreak village pump",
    "bone": "femur fracture cast splint marrow plaster tibia surgeon",
    "lung": "inhaler wheeze pollen airway spirometry smoke bronchus mucus",
}
SPECIAL = [
    Document("007", "Registry\nWe met in May. Myocardial infarction was common. Costs rose."),
    Document("decoy", "Dogs\nAn attack by a dog is rare."),
    Document("rare", "One case\nThe femur was set. Xylotrix was given once. The cast came off."),
    Document("formula", '=HYPERLINK("x"), naïve\n+cmd; sewage in the well'),
    Document("defined", "Lavage\nPulsed saline rinse (PSR) was used. PSR helped."),
    Document("again", "Lavage again\nPulsed saline rinse (PSR) is cheap."),
    Document("short", "Note\nWe prefer PSR."),
    Document("empty", ""),
]


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    papers = [
        Document(f"{topic}{n}", f"Paper {n}\n{' '.join(random.choice(words.split(), 5, False))}.")
        for n in range(40)
        for topic, words in TOPICS.items()
    ]
    return DRCoVe(dim=16, pull=0, threads=1).fit(papers + SPECIAL)


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("search") / "model")
    return folder


def test_bm25_matches_its_formula():
    texts = ["tibia femur femur", "femur cast", "cast cast cast pump tibia", "pump"]
    model = DRCoVe("glove", dim=2, min_count=1, epochs=0).fit(texts)
    expected = np.zeros(4)
    for word in ("femur", "tibia"):
        for number, words in enumerate(map(str.split, texts)):
            n, relative = words.count(word), len(words) / (11 / 4)
            expected[number] += math.log(2) * n * 2.2 / (n + 1.2 * (0.25 + 0.75 * relative))
    scores, _ = bm25(model._fitted.collection, "the Femurs and tibia", [], [])
    assert scores == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("query", "id", "sentence"),
    [
        ("heart attack", "007", "Myocardial infarction was common."),
        ("xylotrix", "rare", "Xylotrix was given once."),
        ("femur cast xylotrix", "rare", "Xylotrix was given once."),
    ],
)
def test_a_synonym_and_a_word_without_a_vector_come_first(model, query, id, sentence):
    assert "xylotrix" not in model.vectors
    table = model.search(query)
    assert list(table.columns) == ["id", "title", "score", "sentence"]
    assert table.loc[0, ["id", "sentence"]].tolist() == [id, sentence]
    assert table["score"].is_monotonic_decreasing


@pytest.mark.parametrize("query", ["pulsed saline rinse", "PSR"])
def test_an_abbreviation_and_its_long_form_find_each_other(model, query):
    assert set(model.search(query, 3)["id"]) == {"defined", "again", "short"}


def test_an_absent_word_is_replaced_or_left_out_and_said_so(model, capsys):
    assert model.search("spirometri")["id"].str.startswith("lung").all()
    assert model.search("spyrometry")["id"].str.startswith("lung").all()
    assert "'spirometry' stands in" in capsys.readouterr().err
    assert model.search("zebra").empty
    assert "'zebra', so it is left out" in capsys.readouterr().err
    assert model.search("of the ...").empty


@pytest.mark.parametrize("unlike", [[], ["bone0"]])
def test_screening_ranks_the_unread_of_the_liked_topic_first(model, unlike):
    ids = model.search(like=["lung0"], unlike=unlike, topn=None)["id"]
    assert len(ids) == len(set(ids) - {"lung0", *unlike}) == 127 - len(unlike)
    assert ids[:39].str.startswith("lung").all()


def test_a_query_and_judgements_both_count(model):
    assert model.search("femur fracture", unlike="lung0")["id"].str.startswith("bone").all()
    judged = {"like": [f"lung{n}" for n in range(20)], "unlike": [f"bone{n}" for n in range(20)]}
    assert model.search("femur fracture", **judged)["id"].str.startswith("lung").all()


def test_a_model_without_text_ranks_the_same(model, tmp_path):
    model.save(tmp_path / "bare", text=False)
    bare = DRCoVe.load(tmp_path / "bare")
    for asked in ({"query": "heart attack in the village"}, {"like": ["bone1"]}):
        table = bare.search(**asked)
        assert table[["id", "score"]].equals(model.search(**asked)[["id", "score"]])
        assert {*table["title"], *table["sentence"]} == {""}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Give a query"),
        ({"query": ["lung0"]}, "like="),
        ({"query": "well", "topn": 0}, "topn is 0"),
        ({"like": [12]}, "No document has the id '12'"),
        ({"like": ["bone1"], "unlike": ["bone1"]}, "both relevant and not"),
    ],
)
def test_a_mistake_is_named(model, asked, message):
    with pytest.raises(InputError, match=message):
        model.search(**asked)


def test_a_model_without_an_index_asks_to_be_trained_again():
    with pytest.raises(InputError, match="Train it again"):
        DRCoVe.load(Path(__file__).parents[1] / "saved/model-1").search("fever")


def test_the_command_prints_a_table(cli, saved):
    status, out, _ = cli("search", saved, "xylotrix", "--topn=1")
    header, row = (line.split("\t") for line in out.splitlines())
    assert (status, header, row[:2]) == (
        0,
        ["id", "title", "score", "sentence"],
        ["rare", "One case"],
    )


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_a_spreadsheet_reads_back_with_its_judgements(cli, model, saved, tmp_path):
    first, second, third = (tmp_path / f"{n}.csv" for n in range(3))
    assert cli("search", saved, "sewage", "--out", first)[0] == 0
    assert first.read_bytes().startswith(b"\xef\xbb\xbfid,label,")
    rows = rows_of(first)
    assert rows["formula"]["title"] == '\'=HYPERLINK("x"), naïve'
    assert rows["formula"]["sentence"].startswith("'+cmd")
    rows["water1"]["label"] = "Yes"
    rows["007"] |= {"id": "7", "label": "0"}  # as Excel saves it
    with first.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [rows["007"], *(r.values() for r in rows.values())]
        )
    assert cli("search", saved, "--labels", first, "--out", second)[0] == 0
    rows, expected = rows_of(second), model.search(like="water1", unlike="007", topn=None)
    assert list(rows)[:-2] == expected["id"].tolist()
    assert {id: r["label"] for id, r in rows.items() if r["label"]} == {"water1": "1", "007": "0"}
    assert cli("search", saved, "--labels", second, "--out", third)[0] == 0
    assert third.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(
    ("text", "out", "message"),
    [
        ("id,label\nbone1,maybe\n", "new.csv", "line 2"),
        ("id,label\n,1\n", "new.csv", "line 2"),
        ("id,label\nbone1,1\nbone1,0\n", "new.csv", "both labels"),
        ("id,label\nbone99,1\n", "new.csv", "bone99"),
        ("id,verdict\nbone1,1\n", "new.csv", "no column named label"),
        ("id,label,notes\nbone1,1,mine\n", "labels.csv", "same file"),
    ],
)
def test_bad_labels_are_one_line_and_lose_nothing(cli, saved, tmp_path, text, out, message):
    (labels := tmp_path / "labels.csv").write_text(text)
    status, _, err = cli("search", saved, "--labels", labels, "--out", tmp_path / out, "--force")
    assert (status, err.count("\n"), message in err) == (1, 1, True)
    assert (labels.read_text(), [*tmp_path.iterdir()]) == (text, [labels])


def test_a_record_without_an_abstract_shows_its_title():
    records = [Document("bare", "Cholera in a port"), Document("untitled", "A femur. It broke.")]
    model = DRCoVe(dim=2, min_count=1, pull=0, terms=False).fit(records)
    table = model.search("cholera femur")
    assert dict(zip(table["id"], table["title"], strict=True)) == {
        "bare": "Cholera in a port",
        "untitled": "",
    }
