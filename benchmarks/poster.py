"""The poster's results on SemEval-2010 Task 8 and SemEval-2007 Task 4: `make poster`."""

import re
import tarfile
import time
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.runs import Row, arguments, record
from drcove.compose.examples import OTHER, Example, from_marked, undirected
from drcove.compose.parsing import Parsed, parse
from drcove.compose.scoring import score
from drcove.core.public_data import data_file
from drcove.relations.classifier import RelationClassifier
from drcove.relations.features import describe

_2010 = (
    "https://raw.githubusercontent.com/sahitya0000/Relation-Classification/"
    "8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_"
)
TRAIN = (
    "semeval2010/TRAIN_FILE.TXT",
    _2010 + "training/TRAIN_FILE.TXT",
    "c22fee88957d245a4b1650c6743eb8c594dcdeffc6a2aa1fa6cced059eebf0e3",
)
TEST = (
    "semeval2010/TEST_FILE_FULL.TXT",
    _2010 + "testing_keys/TEST_FILE_FULL.TXT",
    "9ec7a35d5582b4da0fb72aa55a6121bc414ade573459e1dcf68bf189f8c18ae8",
)
TASK_2007 = (
    "semeval2007/SemEval2007-Task4.tar.gz",
    "https://raw.githubusercontent.com/davidsbatista/Annotated-Semantic-Relationships-Datasets/"
    "ad883cbbaf4e342326b444347cf7d035012a4f4e/datasets/SemEval2007-Task4.tar.gz",
    "8e29352b80b401d427dae84dee16886280b3f68951b55732e23071416541cfd2",
)
AS_2007 = {
    "Cause-Effect": "Cause-Effect",
    "Instrument-Agency": "Instrument-Agency",
    "Product-Producer": "Product-Producer",
    "Entity-Origin": "Origin-Entity",
    "Component-Whole": "Part-Whole",
    "Member-Collection": "Part-Whole",
    "Content-Container": "Content-Container",
}

_LOCAL = ("pos", "wordnet", "ner", "syntax")
MODELS: dict[str, dict[str, Any]] = {
    "default": {"preset": "default"},
    "MV-RNN": {"preset": "paper"},
    "MV-RNN + features": {"preset": "paper-features"},
    "RNN": {"preset": "paper", "composition": "rnn"},
    "RNN + features": {"preset": "paper-features", "composition": "rnn"},
    "Lin.MVR": {"preset": "paper", "composition": "lin-mvr"},
    "Lin.MVR + features": {"preset": "paper-features", "composition": "lin-mvr"},
    "MV-RNN, span": {"preset": "paper", "trees": "span"},
    "addition": {"preset": "paper", "composition": "addition"},
    "default, no context": {"features": _LOCAL},
    "default, no context, RNN": {"features": _LOCAL, "composition": "rnn"},
}
SVMS = {"SVM": ("pos",), "SVM + features": ("pos", "wordnet", "ner")}
SEEDS = (0, 1)
Predict = Callable[[list[Parsed]], list[str]]


def read_2007() -> list[Example]:
    """The test sentences of 2007. One that is a false case of its relation is Other."""
    entry = re.compile(r'^\d+ "(.*)"\s*\n.*?(\w+-\w+)\(e\d, ?e\d\) *= *"(true|false)"', re.M)
    examples = []
    with (
        tarfile.open(data_file(*TASK_2007)) as outer,
        tarfile.open(fileobj=outer.extractfile("SemEval2007-Task4/key.tar.gz")) as key,
    ):
        for name in sorted(key.getnames()):
            if file := key.extractfile(name):
                # The first relation's file is not all UTF-8.
                for text, relation, holds in entry.findall(file.read().decode(errors="replace")):
                    examples.append(from_marked(text, relation if holds == "true" else OTHER))
    return examples


def svm(train: list[Parsed], features: tuple[str, ...]) -> Predict:
    """A linear SVM on the nominals, the lemmas around them and the dependency path."""

    def names(parsed: Parsed) -> list[str]:
        path, lemmas = parsed.path, parsed.lemmas
        between = [lemmas[i] for i in parsed.around(0)][1:-1]
        arcs = [describe(parsed, i, ["syntax"]).arc for i in path]
        found = [f"between={x}" for x in (*between, *pairwise(between), between)]
        found += [f"near={lemmas[i]}" for i in parsed.around(2)]
        found += [f"path={arc} {lemmas[i]}" for arc, i in zip(arcs, path, strict=True)]
        found += [f"pattern={arcs}", f"tags={[parsed.tags[i] for i in parsed.around(0)]}"]
        for name, i in (("e1", path[0]), ("e2", path[-1])):
            found += [f"{name} {x}" for x in (lemmas[i], *describe(parsed, i, features).features)]
        return found

    model = make_pipeline(
        CountVectorizer(analyzer=names, binary=True), LinearSVC(C=0.1, random_state=0)
    )
    model.fit(train, [example.label for example in train])
    return lambda examples: model.predict(examples).tolist()


@cache
def prepared(dev: bool) -> tuple[list[Parsed], list[Parsed], list[Parsed], float]:
    """The training, test and 2007 sentences, and the seconds that parsing the first two took."""
    start = time.process_time()
    train = parse(data_file(*TRAIN))
    if dev:
        shuffled = [train[i] for i in np.random.default_rng(0).permutation(len(train))]
        train, test = shuffled[2000:], shuffled[:2000]
    else:
        test = parse(data_file(*TEST))
    seconds = time.process_time() - start
    return train, test, parse(read_2007()), seconds


def _letters(parsed: Parsed) -> str:
    return re.sub(r"\W", "", "".join(parsed.words).lower())


def transfer(predict: Predict, train: list[Parsed], older: list[Parsed]) -> Row:
    """F1 without direction on 2007, and on its sentences that the training set does not reuse."""
    answers = [AS_2007.get(undirected(label), OTHER) for label in predict(older)]
    seen = set(map(_letters, train))
    unseen = [i for i, example in enumerate(older) if _letters(example) not in seen]
    figures: Row = {}
    for name, part in (("2007", range(len(older))), ("2007 unseen", unseen)):
        scores = score([answers[i] for i in part], [older[i].label for i in part])
        figures |= {f"f1 {name}": round(scores.f1, 2), f"size {name}": len(part)}
    return figures


def measure(model: str, seed: int, dev: bool) -> Row:
    """Train one model and score it."""
    train, test, older, parsing = prepared(dev)
    start = time.process_time()
    predict: Predict
    if model in SVMS:
        predict = svm(train, SVMS[model])
    else:
        predict = RelationClassifier(seed=seed, **MODELS[model]).fit(train).predict
    scores = score(predict(test), [example.label for example in test])
    figures: Row = {
        "seconds": round(parsing + time.process_time() - start, 1),
        "f1": round(scores.f1, 2),
        "accuracy": round(scores.accuracy, 2),
    }
    if seed == 0 and model in ("default", "MV-RNN + features"):
        figures["confusion"] = [[*pair, count] for pair, count in sorted(scores.confusion.items())]
    return figures | transfer(predict, train, older)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--dev", action="store_true", help="score 2,000 held-out training sentences"
    )
    args = parser.parse_args()
    runs = [(svm, 0) for svm in SVMS] + [(model, seed) for seed in SEEDS for model in MODELS]
    name = "mvrnn-poster-dev.jsonl" if args.dev else "mvrnn-poster.jsonl"
    record(name, runs, lambda model, seed: measure(model, seed, args.dev), args.resume)


if __name__ == "__main__":
    main()
