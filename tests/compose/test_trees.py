import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from drcove import InputError
from drcove.compose.batching import compose, random_tree, roots
from drcove.compose.composition import COMPOSITIONS, compose_recursively
from drcove.compose.sentiment import read_trees
from drcove.compose.trees import Tree, binarize, draw, from_brackets
from drcove.corpus.parses import dependency_path, depths


@st.composite
def parses(draw):
    """The heads of any dependency tree, crossing arcs included."""
    order = draw(st.permutations(range(draw(st.integers(1, 12)))))
    heads = {word: order[draw(st.integers(0, max(k - 1, 0)))] for k, word in enumerate(order)}
    return [heads[word] for word in range(len(order))]


def phrases(tree):
    below = [[word] for word in tree.words]
    for left, right in tree.children:
        below.append(below[left] + below[right])
    return below


@given(parses())
def test_binarizing_keeps_every_word_in_order(heads):
    words = [str(i) for i in range(len(heads))]
    tree = binarize(words, heads)
    assert len(tree) == 2 * len(words) - 1
    assert phrases(tree)[-1] == words


@given(parses(), st.data())
def test_the_dependency_path_is_the_shortest_path(heads, data):
    size = len(heads)
    start, end = (data.draw(st.integers(0, size - 1)) for _ in range(2))
    graph = coo_array((np.ones(size), (range(size), heads)), (size, size)).toarray()
    path = dependency_path(heads, depths(heads), start, end)
    assert (path[0], path[-1]) == (start, end)
    assert len(path) == 1 + shortest_path(graph, directed=False)[start, end]
    assert all(heads[a] == b or heads[b] == a for a, b in zip(path, path[1:], strict=False))


@given(st.integers(0, 999), st.sets(st.integers(0, 9), min_size=1))
def test_keeping_words_keeps_their_phrases(seed, kept):
    tree = random_tree(10, np.random.default_rng(seed))
    names = {tree.words[i] for i in kept}
    expected = {tuple(word for word in phrase if word in names) for phrase in phrases(tree)} - {()}
    assert set(map(tuple, phrases(tree.keep(kept)))) == expected


@pytest.mark.parametrize("heads", [[1, 0], [0, 1]])
def test_a_cycle_or_a_second_root_is_refused(heads):
    with pytest.raises(InputError, match="root"):
        binarize(["a", "b"], heads)


def test_penn_trees_with_unary_and_wide_nodes(tmp_path):
    (tmp_path / "t").write_text("( (S (NP (N 1\xa0/2))\n  (VP (V a) (N b) (N c))) )\n\n(3 ok)\n")
    first, second = read_trees(tmp_path / "t")
    assert repr(first) == "(1\xa0/2 (a (b c)))"
    assert first.labels == ("NP", "V", "N", "N", "VP", "VP", "S")
    assert second == Tree(("ok",), (), ("3",))


def test_a_broken_tree_names_its_line(tmp_path):
    (tmp_path / "t").write_text("(3 ok)\n(3 (2 a) (2 b)\n(3 ok)\n")
    with pytest.raises(InputError, match="line 2"):
        read_trees(tmp_path / "t")


@given(st.text("() ab\n", max_size=20))
def test_any_brackets_give_a_tree_or_a_message(text):
    try:
        tree = from_brackets(text)
    except InputError:
        return
    assert len(tree.labels) == len(tree) == 2 * len(tree.words) - 1
    assert phrases(tree)[-1] == list(tree.words)


def test_a_tree_deeper_than_the_recursion_limit():
    depth = sys.getrecursionlimit() + 100
    tree = from_brackets("(1 (1 w) " * depth + "(1 w)" + ")" * depth)
    assert tree.heights[-1] == depth
    assert len(tree.span(1, depth).path(0, depth - 1)) == depth + 1
    assert repr(tree).count("w") == draw(tree).count(">w<") == depth + 1


def test_words_stay_text_in_a_drawing():
    words = ("<script>", "a&b", "bell\x07")
    picture = ElementTree.fromstring(draw(Tree(words, ((0, 1), (3, 2)))))
    assert [node.text for node in picture if node.text] == ["<script>", "a&b", "bell\ufffd"]


@pytest.mark.parametrize("kind", COMPOSITIONS.values())
@pytest.mark.parametrize("sizes", [[1], [1, 1], [2, 9, 1, 5, 14]])
def test_batches_give_the_values_and_gradients_of_the_recursion(kind, sizes):
    torch.manual_seed(0)
    rng, f, words = np.random.default_rng(0), kind(3).double(), sum(sizes)
    trees = [random_tree(size, rng) for size in sizes]
    shapes = [(words, 3), (words, 3, 3)][: 1 + f.uses_matrices]
    leaves = tuple(torch.randn(shape, dtype=torch.double, requires_grad=True) for shape in shapes)
    each = zip(trees, *(part.split(sizes) for part in leaves), strict=True)
    plain = torch.cat([compose_recursively(f, tree, own) for tree, *own in each])
    weights, inputs = torch.randn_like(plain), [*leaves, *f.parameters()]

    def gradients(nodes):
        return torch.autograd.grad((nodes * weights).sum(), inputs, materialize_grads=True)

    batched = compose(f, trees, leaves)
    torch.testing.assert_close(batched, plain)
    torch.testing.assert_close(gradients(batched), gradients(plain))


def test_batches_stay_on_their_device_and_never_read_from_it():
    trees = [random_tree(size, np.random.default_rng(0)) for size in (4, 6)]
    leaves = (torch.empty(10, 3, device="meta"), torch.empty(10, 3, 3, device="meta"))
    nodes = compose(COMPOSITIONS["mv-rnn"](3).to("meta"), trees, leaves)
    assert (nodes.device.type, nodes[roots(trees)].shape) == ("meta", (2, 3))


def test_the_networks_import_with_numpy_and_torch_alone():
    absent = "spacy pandas tqdm matplotlib sklearn pooch numba"
    code = f"import sys; sys.modules.update(dict.fromkeys({absent.split()}))\n"
    code += "import drcove.relations.networks, benchmarks.batching as b\n"
    code += "print(b.compare('cpu', n=4, trees=3, repeats=1)['difference'] < 1e-4)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "True\n", result.stderr
