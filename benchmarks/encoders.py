"""What an encoder costs and what helps it, on DDI's training part: `python -m benchmarks.encoders`.

`subset` compares its inputs and networks, `memory` gives the peak size of the process in training,
and `speed` times prediction against the default classifier. All three fit on a CPU.
"""

import argparse
import resource
import time
import zlib
from collections import Counter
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

VARIANTS: dict[str, dict[str, Any]] = {
    "no markers, trees": TREES | {"markers": False},
    "markers, trees": TREES,
    "markers, no tree": {},
}


def ddi() -> Task:
    return as_task(paths("DDI")[0], None)


def short_sentences(task: Task, documents: range) -> Task:
    """The sentences of at most ten pairs, in the documents whose hashes fall in this range."""
    sizes = Counter(q.examples[0].text for q in task.questions)
    kept = [
        (q, id)
        for q, id in zip(task.questions, task.documents, strict=True)
        if zlib.crc32(id.encode()) % 100 in documents and sizes[q.examples[0].text] <= 10
    ]
    return replace(task, questions=[q for q, _ in kept], documents=[id for _, id in kept])


def subset(name: str, seed: int) -> Row:
    """MiniLM, trained on a tenth of the documents and scored on some others."""
    train, dev = (short_sentences(ddi(), own) for own in (range(90, 100), range(7)))
    options: dict[str, Any] = VARIANTS[name] | {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
    classifier = RelationClassifier(seed=seed, epochs=2, other_bias=0, **options).fit(train)
    sizes = {"training pairs": len(train.questions), "scored pairs": len(dev.questions)}
    return sizes | {"f1": round(classifier.evaluate(dev).f1, 2)}


def memory(steps: int) -> Row:
    """RoBERTa on full batches of the pairs whose ends are farthest apart, the longest inputs."""
    task, size = ddi(), 16
    by_text = {q.examples[0].text: q for q in sorted(task.questions, key=_gap)}
    longest = sorted(by_text.values(), key=_gap)[-size * steps :]
    labels = [number % 2 for number in range(len(longest))]
    task = Task(task.schema, longest, [q.id for q in longest], [])
    RelationClassifier(**ROBERTA, epochs=1, other_bias=0, device="cpu").fit(task, labels)
    return {"steps": steps, "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10}


def _gap(question: Any) -> int:
    return abs(question.examples[0].e1[0] - question.examples[0].e2[0])


def speed() -> Row:
    """Sentences a CPU second, parsing included. It does not depend on how long training was."""
    task = short_sentences(ddi(), range(1))
    examples, result = examples_of(task), dict[str, Any]()
    sentences = len({example.text for example in examples})
    few = replace(task, questions=task.questions[:16], documents=task.documents[:16])
    parse_examples(examples, MODELS["relations"])  # the parser's first call is slow
    for name, options in {"default": {}, "RoBERTa": ROBERTA}.items():
        classifier = RelationClassifier(**options, epochs=1, other_bias=0, device="cpu")
        classifier.fit(few, [0, 1] * 8)
        start = time.process_time()
        classifier.predict(task)
        result[name] = round(sentences / (time.process_time() - start), 1)
    return {"sentences": sentences, "pairs": len(examples), "sentences a CPU second": result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["subset", "memory", "speed"])
    parser.add_argument("--steps", type=int, default=24, help="for memory")
    parser.add_argument("--resume", action="store_true", help="keep the runs that are done")
    args = parser.parse_args()
    torch.set_num_threads(1)
    if args.what == "subset":
        record("mvrnn-markers.jsonl", [(name, 0) for name in VARIANTS], subset, args.resume)
    else:
        result = speed() if args.what == "speed" else memory(args.steps)
        save_json(f"encoder-{args.what}.json", result)


if __name__ == "__main__":
    main()
