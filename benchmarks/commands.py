"""Each command and method, on a small and a large corpus: `python -m benchmarks.commands`.

Both corpora are the end of OHSUMED, which is no part of the bench corpus.
"""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import drcove
from benchmarks.common import BENCH_SIZE, bench_file, save_json
from benchmarks.poster import TRAIN
from drcove.core.public_data import data_file

SIZES = (1000, BENCH_SIZE)
QUERY = "heart attack in young women"
COMMANDS = [
    "--help",
    "train corpus.jsonl --out model",
    "mentions corpus.jsonl --out mentions.tsv",
    "triplets corpus.jsonl --out triplets.tsv --pairs pairs.csv",
    "similar model asthma",
    "related model asthma",
    "related model asthma --type drug --through gene",
    f"search model '{QUERY}'",
    "search model --labels labels.csv --out next.csv",
    "report model --out report.html",
    "export model vectors.txt",
    "export model vectors.bin --format word2vec-binary",
    "evaluate model --tasks similarity symptoms terms",
    "relations train marked.txt --out classifier --epochs 1",
    "relations predict classifier marked.txt",
    "relations extract classifier some.jsonl --out extracted.tsv",
]
METHODS: dict[str, Callable[[Any, list[str]], Any]] = {
    "related": lambda model, _: model.related("asthma"),
    "related, through": lambda model, _: model.related("asthma", "drug", through="gene"),
    "pairs": lambda model, _: model.pairs(),
    "search": lambda model, _: model.search(QUERY),
    "search, like": lambda model, _: model.search(like=["0", "1"], unlike=["2"]),
    "explain": lambda model, _: model.explain("asthma", "cough"),
    "transform": lambda model, texts: model.transform(texts),
    "triplets.to_frame": lambda model, _: model.triplets.to_frame(),
    "most_similar": lambda model, _: model.vectors.most_similar("asthma"),
    "most_similar, type": lambda model, _: model.vectors.most_similar("asthma", type="drug"),
    "most_similar, guess": lambda model, _: model.vectors.most_similar("asthmoid", guess=True),
    "align": lambda model, _: model.vectors.align(model.vectors),
    "changes": lambda model, _: model.vectors.changes(model.vectors),
    "plot_map": lambda model, _: drcove.plot_map(model.vectors, model.vectors.words[:30]),
    "plot_spectrum": lambda model, _: drcove.plot_spectrum(model.vectors),
    "plot_triplets": lambda model, _: drcove.plot_triplets(model.triplets),
    "tag, one abstract": lambda _, texts: drcove.tag(texts[0]),
    "mentions": lambda _, texts: drcove.mentions(texts),
}


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return round(time.perf_counter() - start, 4)


def write_inputs(folder: Path, texts: list[str]) -> None:
    """The corpus, three judgements, and a marked sentence and an abstract for some of its texts."""
    records = [json.dumps({"id": str(n), "text": text}) + "\n" for n, text in enumerate(texts)]
    (folder / "some.jsonl").write_text("".join(records[::100]), encoding="utf-8")
    (folder / "corpus.jsonl").write_text("".join(records), encoding="utf-8")
    (folder / "labels.csv").write_text("id,label\n0,1\n1,1\n2,0\n")
    lines = data_file(*TRAIN).read_bytes().splitlines(keepends=True)
    (folder / "marked.txt").write_bytes(b"".join(lines[: 4 * (len(texts) // 10)]))


def measure(texts: list[str], folder: Path) -> dict[str, Any]:
    write_inputs(folder, texts)
    program = str(Path(sys.executable).with_name("drcove"))
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    commands = {each: seconds(partial(run, [program, *shlex.split(each)])) for each in COMMANDS}
    load = partial(drcove.DRCoVe.load, folder / "model")
    methods = {"load": [seconds(load), seconds(load)]}
    for name, method in METHODS.items():
        call = partial(method, load(), texts)
        methods[name] = [seconds(call), seconds(call)]
    save = partial(load().save, folder / "copy", overwrite=True)
    return {"commands": commands, "methods": methods | {"save": [seconds(save), seconds(save)]}}


def main() -> None:
    texts, runs = [each.text for each in drcove.read_corpus(bench_file())], {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            runs[f"{size:,}"] = measure(texts[-size:], Path(folder))
    save_json("commands.json", {"runs": runs})


if __name__ == "__main__":
    main()
