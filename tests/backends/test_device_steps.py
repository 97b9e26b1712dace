"""The torch path from token ids to vectors: its results, its traffic and its memory."""

import weakref
from collections import Counter
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from drcove.embedding import contract, counts, svd
from drcove.embedding.backends import CPU, Backend, Job
from drcove.embedding.default import passages
from drcove.embedding.engine import run, torch_counts
from drcove.embedding.engine.row_blocks import Spill
from drcove.embedding.engine.torch_backend import Graphed
from drcove.embedding.engine.torch_spans import padded, passage_step, torch_spans
from drcove.embedding.settings import Settings
from drcove.embedding.steps import Steps

TORCH, WEIGHTS = Backend("torch", "cpu"), counts.window_weights(5, 0.75)


def corpus(entries, documents, length=50):
    ids, ends = contract._skewed(entries, documents * length), np.arange(1, documents + 1) * length
    return lambda: [(ids, ends)]


def shards_of(documents):
    def shard(some):
        return np.array(sum(some, []), np.int32), np.cumsum([len(d) for d in some], dtype=int)

    return lambda: [shard(documents[:2]), shard(documents[2:])]


@settings(max_examples=60, deadline=None)
@given(
    documents=st.lists(st.lists(st.integers(0, 11), max_size=25), min_size=1, max_size=6),
    words=st.integers(1, 12),
    window=st.integers(1, 30),
    block=st.sampled_from([1, 100, 1 << 24]),
    room=st.sampled_from([0, 200, np.inf]),
)
def test_counts_and_ppmi_are_the_plain_ones_however_they_are_cut(
    documents, words, window, block, room
):
    shards, s = shards_of([[0], *documents]), Settings(window=window)
    plain = Steps(s).count(SimpleNamespace(entries=range(12), words=words, shards=shards))
    _, expected, telling = Steps(s).ppmi(plain)
    job = Job(TORCH, shards, room=room, spill=Spill(0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch_counts, "DEVICE_BLOCK", block)
        n = job.count((12, words), counts.window_weights(window, s.taper))
    assert n.nnz == plain.nnz
    assert np.allclose(n.tocsr().toarray(), plain.toarray())
    M, contexts = job.ppmi(n)
    assert np.allclose(M.tocsr().toarray(), expected.toarray(), atol=1e-5)
    assert np.allclose(contexts.toarray(), telling.toarray(), atol=1e-4)
    assert not n.blocks


def test_keys_do_not_overflow_in_a_large_vocabulary():
    job = Job(TORCH, shards_of([[2_999_999, 2_999_998]]))
    n = job.count((3_000_000, 3_000_000), WEIGHTS).tocsr()
    assert dict(n.todok()) == {(2_999_998, 2_999_999): 1, (2_999_999, 2_999_998): 1}


def test_ties_among_telling_contexts_go_to_the_first():
    w, x = torch.tensor([0, 0, 0, 0, 3]), torch.tensor([1.0, 1, 2, 1, 5])
    assert torch_counts._largest(w, torch.arange(5), x, keep=2)[1].tolist() == [0, 2, 4]


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("words", [40, 700])
def test_a_streamed_svd_is_the_plain_one(monkeypatch, tmp_path, words, balanced):
    monkeypatch.setattr(torch_counts, "DEVICE_BLOCK", 5_000)
    ids = contract._skewed(words // 4, 200, 100) * 4 + np.arange(200)[:, None] % 4  # four topics
    shard, results = (ids.ravel(), np.arange(100, 20_001, 100)), []
    for room in (np.inf, 1_000):
        job = Job(TORCH, lambda: [shard], room=room, spill=Spill(0, tmp_path))
        M = job.ppmi(job.count((words, words), WEIGHTS))[0]
        results.append(job.factorise(M, 4, balanced))
    assert np.array_equal(*results)
    W, C = svd.svd_vectors(svd.balance(M.tocsr()) if balanced else M.tocsr(), 4)
    assert np.allclose(results[0][0] @ results[0][1].T, W @ C.T, atol=1e-3)


def test_only_what_fits_stays_on_the_device(tmp_path):
    cells = [(torch.full((10,), row), torch.arange(10), torch.ones(10)) for row in range(4)]
    M = torch_counts.DeviceMatrix(cells, (4, 10), "cpu", 250, Spill(0, tmp_path))
    owned = [block.untyped_storage().resizable() for block in M.blocks]  # else it is the file's
    assert owned == [True, True, False, False]
    assert M.tocsr().toarray().tolist() == [[1] * 10] * 4


def as_batch(ids, spans):
    places, mask = (each.numpy() for each in padded(spans))
    parts = slice(passages.QUERY), slice(passages.QUERY, None)
    runs = [ids[p[m]] for part in parts for p, m in zip(places[part].T, mask[part].T, strict=True)]
    return passages.Batch(np.concatenate(runs), np.cumsum([len(each) for each in runs]))


@pytest.mark.parametrize("length", [2, 3, 15, 17, 41])
def test_spans_are_drawn_as_the_plain_ones_are(length):
    def tally(batch):
        runs = [tuple(each) for each in np.split(batch.ids, batch.ends[:-1])]
        return Counter(zip(runs[:4000], runs[4000:], strict=True))

    ids, starts, lengths = np.arange(60), np.full(4000, 7), np.full(4000, length)
    plain = tally(passages.draw_spans(ids, starts, lengths, np.random.default_rng(0)))
    own = torch.Generator().manual_seed(0)
    fast = tally(as_batch(ids, torch_spans(torch.tensor(np.c_[starts, lengths]), own)))
    assert fast.keys() == plain.keys()
    assert chi2_contingency([[plain[pair], fast[pair]] for pair in plain]).pvalue > 0.001


@pytest.mark.parametrize("dim", [1, 7, 256])
def test_steps_on_passages_are_the_plain_steps(dim):
    ids, plain = contract._skewed(300, 2000), contract._passage_start(301, dim)
    plain[5, :dim] = 0  # an entry of which the SVD knew nothing
    table, slots = torch.tensor(plain), torch.full((301,), -1)
    own, lengths = torch.Generator().manual_seed(0), torch.arange(2, 62)
    for _ in range(1 if dim == 1 else 4):
        spans = torch_spans(torch.stack([lengths.cumsum(0) - lengths, lengths], 1), own)
        loss = passage_step(table, slots, torch.tensor(ids), 0.05, spans)
        assert loss == pytest.approx(passages.step(plain, as_batch(ids, spans), 0.05), rel=1e-4)
    assert np.allclose(table[:, :-2], plain[:, :-2], atol=2e-3)


def test_a_corpus_without_passages_leaves_the_table_alone():
    table = contract._passage_start(3, 4)
    trainer = Job(TORCH, shards_of([[0], [], [2]])).passage_trainer(table.copy(), 0.05)
    assert trainer.epoch(0) == 0
    assert np.array_equal(trainer.parameters(), table)


class Traffic(TorchDispatchMode):
    """Counts the operations that copy to or from the host, or wait for the device."""

    def __init__(self):
        super().__init__()
        self.seen = Counter()

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        if op is torch.ops.aten._local_scalar_dense.default:
            self.seen["waits"] += 1
            return 0.0
        result = op(*args, **kwargs or {})
        tensors = [t for t in tree_leaves([args, kwargs, result]) if isinstance(t, torch.Tensor)]
        self.seen["copies"] += len({t.device for t in tensors if t.dim()}) > 1
        self.seen["operations"] += 1
        return result


def test_an_epoch_waits_once_and_copies_nothing(monkeypatch):
    """The meta device has no values, so a shape that depended on one would be an error."""
    for module in ("torch_backend", "torch_spans"):  # the meta device has no generator
        monkeypatch.setattr(f"drcove.embedding.engine.{module}.generator", lambda *_: None)
    seen = []
    for batches in (1, 3):
        job = Job(Backend("torch", "meta"), corpus(100, 256 * batches))
        trainer = job.passage_trainer(contract._passage_start(100, 256), 0.05)
        with Traffic() as traffic:
            trainer.epoch(0)
        assert (traffic.seen["waits"], traffic.seen["copies"]) == (1, 0)
        seen.append(traffic.seen["operations"])
    assert seen[1] > seen[0] + 100


def test_the_count_of_traffic_sees_a_copy_and_a_wait():
    with Traffic() as traffic:
        float(torch.ones(3).to("meta").sum())
    assert (traffic.seen["waits"], traffic.seen["copies"]) == (1, 1)


def test_the_token_ids_are_sent_once():
    asked, shards = [], corpus(30, 20)
    job = Job(TORCH, lambda: asked.append(1) or shards())
    job.factorise(job.ppmi(job.count((30, 30), WEIGHTS))[0], 4, True)
    job.passage_trainer(contract._passage_start(30, 4), 0.05).epoch(0)
    assert asked == [1]


def test_no_step_leaves_a_tensor_on_the_default_device():
    """One that did would land on the meta device here, and on the host beside a card."""
    torch.set_default_device("meta")
    try:
        contract.check_backend(TORCH)
    finally:
        torch.set_default_device(None)


class Recording(TorchDispatchMode):
    """A CUDA graph's rules on the CPU: recording changes nothing, and a replay runs no Python."""

    replays = 0

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        assert op is not torch.ops.aten._local_scalar_dense.default
        assert torch.Tag.nondeterministic_seeded not in op.tags
        if op._schema.is_mutable:
            self.before.append((args[0], args[0].clone()))
        result = op(*args, **kwargs or {})
        self.calls.append((op, args, kwargs or {}, result))
        return result

    @contextmanager
    def record(self, **_):
        self.calls, self.before = [], []
        with self:
            yield
        for tensor, values in reversed(self.before):
            tensor.copy_(values)

    def replay(self):
        Recording.replays += 1
        for op, args, kwargs, result in self.calls:
            if not op.is_view:
                pairs = zip(tree_leaves(result), tree_leaves(op(*args, **kwargs)), strict=True)
                for old, new in pairs:
                    assert old.shape == new.shape
                    old.copy_(new)


@pytest.mark.parametrize("kind", ["passages", "cells"])
def test_a_replayed_step_trains_as_the_step_itself_does(monkeypatch, kind):
    def trained():
        job = Job(TORCH, corpus(100, 800))
        if kind == "passages":
            trainer = job.passage_trainer(contract._passage_start(100, 8), 0.05)
        else:
            trainer = job.cell_trainer(contract._start(60, 6), contract._skewed_objective(60, 900))
        return [trainer.epoch(n) for n in range(2)], trainer.parameters().tobytes()

    expected, stream = trained(), SimpleNamespace(wait_stream=lambda other: None)
    card = {"CUDAGraph": Recording, "graph": Recording.record, "stream": nullcontext}
    card |= dict.fromkeys(["Stream", "current_stream", "synchronize"], lambda: stream)
    for name, value in card.items():
        monkeypatch.setattr(torch.cuda, name, value)
    monkeypatch.setattr(torch.Tensor, "is_cuda", True)
    monkeypatch.setattr(Recording, "replays", 0)
    assert trained() == expected
    assert Recording.replays >= 5


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a cuda device")
def test_a_real_graph_reads_each_new_batch():
    step, batches = Graphed(torch.sum), torch.arange(12, device="cuda").view(4, 3)
    assert [int(step(batch)) for batch in batches] == [3, 12, 21, 30]


class Peak(TorchDispatchMode):
    """The most bytes that tensors held at once."""

    def __init__(self):
        super().__init__()
        self.live, self.most = {}, 0

    def _note(self, tensor):
        if id(storage := tensor.untyped_storage()) not in self.live:
            self.live[id(storage)] = storage.nbytes()
            weakref.finalize(storage, self.live.pop, id(storage))

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        tree_map_only(torch.Tensor, self._note, result := op(*args, **kwargs or {}))
        self.most = max(self.most, sum(self.live.values()))
        return result


def test_the_estimate_covers_the_peak_of_memory(monkeypatch):
    for module in (run, torch_counts):
        monkeypatch.setattr(module, "DEVICE_BLOCK", 400_000)
    s, job = Settings(dim=16), Job(TORCH, corpus(3000, 1000))
    with Peak() as peak:
        n = job.count((3000, 3000), counts.window_weights(s.window))
        matrix = 12 * n.nnz
        job.factorise(job.ppmi(n)[0], s.working_dim, True)
        job.passage_trainer(contract._passage_start(3000, s.dim), 0.05).epoch(0)
    estimate = run.device_bytes(50_000, 3000, s)
    assert estimate / 5 < peak.most - matrix < estimate * 0.7  # a sort's own buffers are not seen


def test_apples_gpu_leaves_the_counts_to_the_cpu_kernel():
    ours, kernel = (Job(each, corpus(30, 20)) for each in (Backend("torch", "mps"), CPU))
    assert (ours.count((30, 30), WEIGHTS) != kernel.count((30, 30), WEIGHTS)).nnz == 0
