"""Each stage against a calculation that shares no code with it."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_diag, csr_array, random_array
from scipy.sparse.linalg import svds

import drcove
from drcove.corpus.tokens import tokenize
from drcove.corpus.vocabulary import build_vocabulary, encode
from drcove.embedding.counts import count_contexts, count_texts, window_weights
from drcove.embedding.engine import row_blocks
from drcove.embedding.engine.counts import add_counts, count_pairs, fast_ppmi
from drcove.embedding.engine.cpu import CpuTrainer
from drcove.embedding.engine.lanczos import cpu_product, lanczos_vectors
from drcove.embedding.engine.table import cell_blocks, initial_table, plain_step
from drcove.embedding.paper.objectives import (
    glove_objective,
    paper_objective,
)
from drcove.embedding.ppmi import ppmi

corpora = st.lists(st.lists(st.sampled_from("abcdef"), max_size=12), max_size=6).map(
    lambda documents: [*documents, ["a", "b", "a"]]
)
OBJECTIVES = {
    "paper": lambda counts: paper_objective(ppmi(counts)),
    "glove": glove_objective,
}


def dense_ppmi(counts):
    with np.errstate(divide="ignore", invalid="ignore"):
        pmi = np.log(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)))
    return np.where(pmi > 0, pmi, 0)


def test_medical_tokens_stay_whole():
    text = "In 2009, H1N1 raised IL-6 and TNF-α (p < 0.05) in Guillain-Barre\u0301."
    assert tokenize(text) == ["h1n1", "raised", "il-6", "tnf-α", "p", "guillain-barré"]


@given(corpora, st.integers(1, 15), st.sampled_from([0, 1]), st.integers(1, 2))
def test_counts_and_ppmi_match_loops(documents, window, taper, min_count):
    shard = encode(documents)
    vocabulary = build_vocabulary([shard], min_count)
    expected = np.zeros((len(vocabulary),) * 2)
    for document in documents:
        rows = [vocabulary.words.index(word) for word in document if word in vocabulary.words]
        for i, w in enumerate(rows):
            for j, c in enumerate(rows):
                if 0 < abs(i - j) <= window:
                    expected[w, c] += abs(i - j) ** -taper
    for count, weigh in [(count_contexts, ppmi), (count_pairs, lambda n: fast_ppmi(n)[0])]:
        counts = count(*vocabulary.recode(shard), len(vocabulary), window_weights(window, taper))
        assert np.allclose(counts.toarray(), expected)
        assert np.allclose(weigh(counts).toarray(), dense_ppmi(expected), atol=1e-6)


def test_counts_of_a_wide_vocabulary_match_and_are_in_order():
    ids = np.random.default_rng(0).integers(9000, size=20_000, dtype=np.int32)
    arguments = ids, np.array([5, 5, 9000, 20_000]), 9000, window_weights(3)
    fast = count_pairs(*arguments, threads=2, contexts=8200)
    assert (fast != count_contexts(*arguments)[:, :8200]).nnz == 0
    assert fast.has_canonical_format


def test_counts_stay_exact_past_2_to_the_24():
    n = 2**21 + 1
    part = count_pairs(np.zeros(n, np.int32), np.array([n]), 1, window_weights(5))
    assert part[0, 0] == 10 * n - 30 > 2**24
    assert add_counts([part, csr_array([[1.0]])])[0, 0] == 10 * n - 29


def test_wide_indices_give_the_same_model(texts, links, monkeypatch):
    def fit():
        return drcove.DRCoVe(dim=8, triplets=links).fit(texts).learned

    narrow = fit()
    monkeypatch.setattr(row_blocks, "_NARROW_INDICES", 10)
    wide = fit()
    assert (narrow.contexts.indices.dtype, wide.contexts.indices.dtype) == (np.int32, np.int64)
    assert wide.vectors.tobytes() == narrow.vectors.tobytes()


def test_pairs_whose_flat_position_passes_2_to_the_31():
    size = 70_000
    counts = count_pairs(np.array([size - 1, size - 2], np.int32), np.array([2]), size, np.ones(1))
    (cells,) = cell_blocks(paper_objective(ppmi(counts)))
    assert cells[["row", "column"]].tolist() == [(size - 2, size - 1), (size - 1, size - 2)]


def test_svd_matches_scipy_on_a_clustered_matrix():
    blocks = [random_array((150, 150), density=0.1 + i / 100, rng=i) for i in range(12)]
    half = block_diag(blocks) + random_array((1800, 1800), density=0.005, rng=0)
    matrix = csr_array(half + half.T, dtype=np.float32)
    W, C = lanczos_vectors(cpu_product(matrix, threads=2), 1800, dim=12)
    U, sigma, Vt = svds(matrix, 12, rng=0)
    assert np.allclose(W @ C.T, U * sigma @ Vt, atol=2e-3)


@pytest.mark.parametrize("rank", [0, 3])
def test_svd_of_a_large_matrix_of_low_rank(rank):
    diagonal = np.zeros(1500, np.float32)
    diagonal[:rank] = [4, -9, 1][:rank]
    matrix = csr_array(np.diag(diagonal))
    W, C = lanczos_vectors(cpu_product(matrix), 1500, dim=6)
    assert np.allclose(W @ C.T, np.diag(diagonal), atol=1e-2)


def test_the_paper_preset_starts_from_the_merged_svds(texts, links):
    def start(documents, dim):
        vocabulary, counts = count_texts(documents)
        U, sigma, _ = np.linalg.svd(dense_ppmi(counts.toarray()))
        return vocabulary.rows, (U * sigma**0.5)[:, :dim]

    def fit(**options):
        return drcove.DRCoVe("paper", dim=5, min_count=1, epochs=0, **options).fit(texts).W

    (rows, W), alone, merged = start(texts, 5), fit(merge=False), fit(triplets=links)
    assert np.allclose(abs(alone[list(rows)]), abs(W), atol=1e-3)
    moved = {word for word in rows if not np.array_equal(alone[word], merged[word])}
    assert moved == {"t0w9", "t1w9"}
    own_rows, W_hat = start(["t0w9 causes t1w9"] * 9, 5)
    recovered = 2 * merged["t0w9"] - alone["t0w9"]
    assert recovered @ recovered == pytest.approx((W_hat[own_rows["t0w9"]] ** 2).sum(), rel=1e-3)


def test_step_is_torchs_adagrad():
    start = np.random.default_rng(0).normal(size=(2, 1, 4))
    parameters = initial_table(*start, eta=0.05, squares=1)
    w, c, b_w, b_c = (torch.tensor(x, requires_grad=True) for x in (*start[:, 0], 0.0, 0.0))
    adagrad = torch.optim.Adagrad([w, c, b_w, b_c], lr=0.05, initial_accumulator_value=1)
    for _ in range(5):
        adagrad.zero_grad()
        ((w @ c + b_w + b_c - 1) ** 2).backward()
        adagrad.step()
        plain_step(parameters, (0, 0, 2, 1))
    assert np.allclose(parameters.table[0, 0, 0, :5], [*w.tolist(), b_w.item()], atol=1e-6)
    assert np.allclose(parameters.view().C[0], c.tolist(), atol=1e-6)


@pytest.mark.parametrize("name", OBJECTIVES)
@pytest.mark.parametrize("dim", [6, 12])
def test_kernel_matches_the_plain_step(texts, name, dim):
    vocabulary, counts = count_texts(texts[:12])
    objective = OBJECTIVES[name](counts)
    start = np.random.default_rng(1).normal(scale=0.3, size=(2, len(vocabulary), dim))
    plain, fast = (initial_table(*start, eta=0.05, squares=0.01) for _ in range(2))
    trainer = CpuTrainer(fast, objective, seed=3, threads=2)
    for epoch in range(2):
        cells = trainer.order(epoch)
        total = sum(plain_step(plain, cell) for cell in cells)
        mass = cells["weight"].sum()
        assert trainer.epoch(epoch) == pytest.approx(total / mass, rel=1e-3)
    assert np.allclose(fast.learned(), plain.learned(), rtol=2e-3, atol=1e-3)


def test_an_epoch_meets_each_cell_once(texts):
    vocabulary, counts = count_texts(texts)
    parameters = initial_table(*np.zeros((2, len(vocabulary), 2000)), eta=0.05)  # many tiles

    def met(cells):
        return csr_array((cells["weight"], (cells["row"], cells["column"])), counts.shape).toarray()

    objective = glove_objective(counts)
    assert np.array_equal(
        met(CpuTrainer(parameters, objective).order(0)), met(*cell_blocks(objective))
    )
