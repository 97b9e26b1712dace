"""What helps an encoder and what it costs, on DDI's training part: `python -m benchmarks.encoders`.

`subset` compares its inputs and networks, and `speed` times its predictions against the default's.
"""

import argparse
import time
import zlib
from dataclasses import replace
from typing import Any

import torch

from benchmarks.biomedical import ROBERTA, TREES, paths
from benchmarks.common import save_json
from benchmarks.runs import Row, record
from drcove.compose.parsing import parse_examples
from drcove.core.downloads import MODELS
from drcove.relations.candidates import Task
from drcove.relations.classifier import RelationClassifier, as_task
from drcove.relations.fitting import examples_of

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "with trees": TREES,
    "without markers": {"markers": False},
}


def ddi(hashes: range) -> Task:
    """The pairs of the training documents whose hashes, from 0 to 99, fall in this range."""
    task = as_task(paths("DDI")[0], None)
    pairs = zip(task.questions, task.documents, strict=True)
    kept = [(q, id) for q, id in pairs if zlib.crc32(id.encode()) % 100 in hashes]
    return replace(task, questions=[q for q, _ in kept], documents=[id for _, id in kept])


def subset(name: str, seed: int) -> Row:
    """MiniLM, trained on three quarters of the documents, at its best threshold on the others."""
    train, dev = ddi(range(25, 100)), ddi(range(25))
    classifier = RelationClassifier(seed=seed, encoder=MINILM, epochs=2, **VARIANTS[name])
    classifier.fit(train, dev=dev)
    sizes = {"training pairs": len(train.questions), "scored pairs": len(dev.questions)}
    return sizes | {"f1": round(classifier.evaluate(dev).f1, 2)}


def speed() -> Row:
    """Sentences a CPU second, parsing included. It does not depend on how long training was."""
    task = ddi(range(5))
    examples, result = examples_of(task), dict[str, Any]()
    sentences = len({example.text for example in examples})
    few = replace(task, questions=task.questions[:16], documents=task.documents[:16])
    parse_examples(examples, MODELS["relations"])  # the parser's first call is slow
    for name, options in {"default": {}, "RoBERTa": ROBERTA}.items():
        classifier = RelationClassifier(**options, epochs=1, device="cpu").fit(few, [0, 1] * 8)
        start = time.process_time()
        classifier.predict(task)
        result[name] = round(sentences / (time.process_time() - start), 1)
    return {"sentences": sentences, "pairs": len(examples), "sentences a CPU second": result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["subset", "speed"])
    parser.add_argument("--resume", action="store_true", help="keep the runs that are done")
    args = parser.parse_args()
    torch.set_num_threads(1)
    if args.what == "subset":
        record("mvrnn-markers.jsonl", [(name, 0) for name in VARIANTS], subset, args.resume)
    else:
        save_json("encoder-speed.json", speed())


if __name__ == "__main__":
    main()
