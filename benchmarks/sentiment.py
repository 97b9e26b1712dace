"""Root accuracy on the Stanford Sentiment Treebank: `python -m benchmarks.sentiment`."""

from functools import cache

from benchmarks.runs import Row, arguments, record
from drcove.compose.sentiment import SentimentClassifier, read_trees, root_accuracy
from drcove.compose.trees import Tree, from_brackets
from drcove.core.public_data import data_file
from drcove.vectors.sources import SpacyVectors

_URL = (
    "https://raw.githubusercontent.com/Shawn1993/cnn-text-classification-pytorch/"
    "555a0d9d2cf74b0322a3366da927cc0d61dda171/trees"
)
_SHA256 = {
    "train": "e2f3f41b0b1e6d4dddc0effe3bfc2d27ed8928079aa9a03d652311614fc5feb7",
    "dev": "0e9336aed6e4730e19f58d00a77b3f0297efdb755f7b5e598c98a05e3f97ea40",
    "test": "6e54806dee95cf80cd918e7dfb3f6770f6df24bf826f289a4d1f709e1c8f6761",
}
ADJECTIVES = ("terrible", "bad", "dull", "good", "funny", "wonderful")


@cache
def treebank(split: str) -> list[Tree]:
    """One of the three splits."""
    return read_trees(data_file(f"sst/{split}.txt", f"{_URL}/{split}.txt", _SHA256[split]))


def measure(composition: str, seed: int) -> Row:
    """Train one model, score it, and ask it what "not" and "very" do to some adjectives."""
    model = SentimentClassifier(composition, SpacyVectors(), seed=seed).fit(treebank("train"))
    figures: Row = {}
    for split in ("dev", "test"):
        five, two = root_accuracy(model, treebank(split))
        figures |= {f"{split} five": round(five, 2), f"{split} two": round(two, 2)}
    phrases = [(modifier, word) for word in ADJECTIVES for modifier in ("", "not", "very")]
    d = model.predict_proba([from_brackets(f"( {modifier} {word})") for modifier, word in phrases])
    stars = (d @ [int(label) for label in model.labels]).round(2).tolist()
    return figures | {"phrases": [[*pair, x] for pair, x in zip(phrases, stars, strict=True)]}


if __name__ == "__main__":
    others = ("rnn", "rntn", "addition")
    runs = [("mv-rnn", seed) for seed in range(3)] + [(c, s) for s in range(3) for c in others]
    record("mvrnn-sentiment.jsonl", runs, measure, arguments(__doc__).parse_args().resume)
