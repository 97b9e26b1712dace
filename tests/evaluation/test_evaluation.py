import numpy as np
import pooch
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score
from sklearn.metrics.cluster import contingency_matrix

from drcove import InputError, WordVectors
from drcove.core.public_data import public_files
from drcove.evaluation import sets
from drcove.evaluation.categories import in_majority, score_categories
from drcove.evaluation.classification import ohsumed
from drcove.evaluation.retrieval import average_precision, score_retrieval
from drcove.evaluation.similarity import score_similarity
from drcove.evaluation.suite import evaluate

WORDS = [f"w{i}" for i in range(40)]


def random_vectors(words, seed=0):
    return WordVectors(words, np.random.default_rng(seed).normal(size=(len(words), 5)))


def rows(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def pairs():
    random = np.random.default_rng(1)
    return [(*random.choice(WORDS, 2, replace=False), random.integers(10)) for _ in range(200)]


@pytest.fixture
def offline(monkeypatch, tmp_path):
    def refuse(*args, **kwargs):
        raise ConnectionError

    monkeypatch.delenv("DRCOVE_DATA", raising=False)
    monkeypatch.setattr(pooch, "retrieve", refuse)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")


def test_spearman_and_coverage_agree_with_gensim(pairs, tmp_path):
    (file := tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\t{s}\n" for a, b, s in pairs))
    ours, theirs = random_vectors(WORDS[:30]), KeyedVectors(5)
    theirs.add_vectors(ours.words, ours.vectors)
    _, spearman, unknown_percent = theirs.evaluate_word_pairs(str(file))
    scores = score_similarity({"m": ours}, sets.read_pairs(file), resamples=0)
    assert scores["m"] == pytest.approx(spearman.statistic, abs=1e-4)
    assert 100 * (1 - scores.used / scores.total) == pytest.approx(unknown_percent)


def test_the_interval_is_scipys(pairs):
    vectors = random_vectors(WORDS)
    samples = [vectors.similarity(a, b) for a, b, _ in pairs], [s for _, _, s in pairs]
    expected = stats.bootstrap(
        samples, lambda x, y: stats.spearmanr(x, y)[0], paired=True, n_resamples=999, rng=0
    ).confidence_interval
    frame = score_similarity({"m": vectors}, pairs).to_frame()
    assert [frame.low[0], frame.high[0]] == pytest.approx(list(expected), abs=0.025)


def test_models_are_compared_on_the_same_items(pairs):
    whole = random_vectors(WORDS)
    part = WordVectors(WORDS[:25], whole.vectors[:25])
    scores = score_similarity({"whole": whole, "part": part}, pairs, resamples=50)
    assert scores.used == sum(a in part and b in part for a, b, _ in pairs) < 200
    assert scores.difference("whole", "part") == (0, 0, 0)


def test_the_papers_rule_gives_unknown_words_the_mean_vector(pairs):
    known = random_vectors(WORDS[:39])
    filled = WordVectors(WORDS, np.vstack([known.vectors, known.vectors.mean(axis=0)]))
    scores = score_similarity({"known": known, "filled": filled}, pairs, terms="mean", resamples=0)
    assert (scores.used, scores["known"]) == (200, pytest.approx(scores["filled"]))


def test_with_all_items_an_unknown_pair_takes_the_median_cosine(pairs):
    whole = random_vectors(WORDS)
    part = WordVectors(WORDS[:25], whole.vectors[:25])
    scores = score_similarity({"whole": whole, "part": part}, pairs, terms="all", resamples=0)
    for name, vectors in [("whole", whole), ("part", part)]:
        known = {(a, b): whole.similarity(a, b) for a, b, _ in pairs if {a, b} <= {*vectors}}
        cosines = [known.get((a, b), np.nan) for a, b, _ in pairs]
        filled = np.nan_to_num(cosines, nan=np.nanmedian(cosines))
        expected = stats.spearmanr(filled, [rating for _, _, rating in pairs]).statistic
        assert (scores.used, scores[name]) == (200, pytest.approx(expected, abs=1e-3))


def test_with_all_items_an_unknown_query_scores_as_chance_and_an_unknown_answer_in_the_middle():
    points = {"flu": [1, 0], "cold": [1, 0], "cough": [1, 0.1], "rash": [0, 1]}
    vectors = WordVectors(list(points), np.array(list(points.values())))
    links = [("flu", "cough"), ("cold", "sneezing"), ("gout", "rash")]
    scores = score_retrieval({"m": vectors}, links, resamples=0, terms="all")
    assert (scores.used, scores["m"]) == (3, pytest.approx((1 + 1 / 2 + 1 / 3) / 3))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=2))
def test_purity_and_average_precision_agree_with_sklearn(items):
    left, right = np.array(items).T
    purity = contingency_matrix(left, right).max(axis=1).sum() / len(items)
    assert in_majority(left, right).mean() == pytest.approx(purity)
    true = right == right[0]
    assert average_precision(left, true) == pytest.approx(average_precision_score(true, left))


def test_a_symptom_that_shares_a_word_is_not_ranked():
    points = {"yellow": [1, 0], "fever": [1, 0.1], "jaundice": [1, 1], "cough": [0, 1]}
    points |= {"flu": [0, 1], "cold": [0, 1]}
    vectors = WordVectors(list(points), np.array(list(points.values())))
    links = [("Yellow fever", "jaundice"), ("flu", "cough"), ("cold", "cough"), ("gout", "fever")]
    scores = score_retrieval({"m": vectors}, links, resamples=0)
    assert (scores["m"], scores.used, scores.total) == (1, 3, 4)


def test_nothing_in_common_is_no_score():
    models = {"m": random_vectors(WORDS)}
    found = [
        score_similarity(models, [("a", "b", 1)]),
        score_categories(models, [("a", "b")]),
        score_retrieval(models, [("cholera", "fever")]),
    ]
    assert all(np.isnan(scores["m"]) and scores.used == 0 for scores in found)


@pytest.mark.parametrize(
    "text",
    [
        "null\tNA\t7.5\nnan\tchest pain\t2\n",
        "\ufeffWord1,WORD2,Score\r\n\r\nnull,NA,7.5\r\nnan,chest pain,2\r\n",
        "My ratings\nword 1;word 2;score\nnull;NA;7,5\nnan;chest pain;2\n",
    ],
)
def test_pairs_as_people_save_them(text, tmp_path):
    (file := tmp_path / "pairs.csv").write_bytes(text.encode())
    assert sets.read_pairs(file) == [("null", "NA", 7.5), ("nan", "chest pain", 2)]


@pytest.mark.parametrize("row", ["a\tb\thigh", "a\tb\tnan", "a\t\t1", "a\tb\t1,250"])
def test_a_bad_pair_is_named_by_its_line(row, tmp_path):
    (file := tmp_path / "pairs.tsv").write_text(f"a\tb\t1\n{row}\n")
    with pytest.raises(InputError, match="line 2"):
        sets.read_pairs(file)


def test_a_missing_set_is_named_with_its_place(offline, capsys):
    with pytest.raises(InputError, match="Nothing could be scored"):
        evaluate({"m": random_vectors(WORDS)}, ["symptoms"])
    err = capsys.readouterr().err
    assert "hetionet is left out" in err
    assert "$DRCOVE_DATA/gold/raw/do-disease-symptom.tsv" in err


def test_the_sets_equal_their_normalised_copies(data):
    for name in sets.SIMILARITY:
        expected = [(a, b, float(s)) for a, b, s in rows(data / f"similarity/tsv/{name}.tsv")]
        assert sets.similarity_set(name) == expected, name
    for name in sets.CATEGORIES:
        expected = rows(data / f"categorization/tsv/{name}.tsv")
        assert sorted(map(sorted, sets.category_set(name))) == sorted(map(sorted, expected)), name
    for name in ("do-axioms", "hetionet"):
        assert set(sets.symptom_set(name)) == set(map(tuple, rows(data / f"gold/{name}.tsv")))
    assert len(set(sets.symptom_set("do-report")) - set(sets.symptom_set("do-axioms"))) <= 1
    assert list(map(len, ohsumed(titles_only=True))) == [3357, 4043]


def test_the_checksums_are_those_of_the_files(data):
    sources = "".join(path.read_text() for path in data.glob("SOURCES-*.md"))
    kept = {name: row for name, row in public_files().items() if (data / row[0]).exists()}
    assert {*sets.SIMILARITY, *sets.CATEGORIES, "do-report", "EHR-RelB", "drugs"} <= kept.keys()
    for name, (path, source, sha256) in kept.items():
        assert pooch.file_hash(data / path) == sha256, name
        assert source.split("/")[2] in sources, name  # the commit
    assert len(sets.symptom_set("do-report")) == 2222


def test_the_command_puts_files_side_by_side(cli, data, tmp_path):
    links = sets.symptom_set("hetionet")
    words = sorted({name.lower() for link in links for name in link if name.isalpha()})
    for seed, format in enumerate(["word2vec", "glove"]):
        random_vectors(words, seed).export(tmp_path / format, format)
    status, out, _ = cli("evaluate", tmp_path / "word2vec", tmp_path / "glove", "--tasks=symptoms")
    line = next(line for line in out.splitlines() if line.startswith("hetionet"))
    expected = score_retrieval({"m": random_vectors(words, 1)}, links, resamples=0)
    assert status == 0
    assert f"{expected.used}/133" in line
    assert f"{expected['m']:.3f} (" in line


@pytest.mark.parametrize(
    "content",
    [
        "# A set\n# Word 1\tWord 2\tHuman (mean)\nfever\tchills\t8.5\n",
        "Word 1,Word 2,Human (mean)\nfever,chills,8.5\n",
        "word1\tword2\tPOS\tSimLex999\nfever\tchills\tN\t8.5\n",
        "Mean,Stdev,Term1,Term2\r8.5,1.0,fever,chills",
        "fever chills 8.5\n",
        "fever-n chills-n 8.5\n",
        "fever\tchills\t8.5\t9\t8\n",
    ],
)
def test_pairs_in_the_layouts_of_the_published_sets(tmp_path, content):
    (tmp_path / "pairs").write_text(content)
    assert sets.read_pairs(tmp_path / "pairs") == [("fever", "chills", 8.5)]


def test_a_decimal_comma_between_commas_is_refused(tmp_path):
    (tmp_path / "pairs.csv").write_text("fever,chills,7,9\n")
    with pytest.raises(InputError, match="expected 3 cells .* found 4"):
        sets.read_pairs(tmp_path / "pairs.csv")


def test_the_published_pair_files_open(data):
    from gensim.test.utils import datapath

    raw = data / "similarity" / "raw"
    sizes = {
        datapath("wordsim353.tsv"): 353,
        raw / "SimLex-999/SimLex-999.txt": 999,
        raw / "MEN/MEN_dataset_lemma_form_full": 3000,
        raw / "UMNSRS/UMNSRS_similarity_mod449_word2vec.csv": 449,
        data / "terms/ehr-rel/EHR-RelB.tsv": 3630,
    }
    assert {path: len(sets.read_pairs(path)) for path in sizes} == sizes
