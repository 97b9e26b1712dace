"""A file of results that grows run by run, so that a long experiment can be resumed."""

import argparse
import json
import time
from collections.abc import Callable, Iterable
from typing import Any

from benchmarks.common import RESULTS, hardware
from drcove.core.files import read_jsonl
from drcove.core.storage import atomic_file

Row = dict[str, Any]


def arguments(description: str | None) -> argparse.ArgumentParser:
    """The options that every such experiment has."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--resume", action="store_true", help="keep the runs that are done")
    return parser


def record(
    name: str, runs: Iterable[tuple[str, int]], measure: Callable[[str, int], Row], resume: bool
) -> None:
    """Measure each (model, seed), and write the file again after each."""
    path = RESULTS / name
    rows = [row for _, row in read_jsonl(path)] if resume and path.exists() else []
    for model, seed in runs:
        if any((row["model"], row["seed"]) == (model, seed) for row in rows):
            continue
        start = time.process_time()
        figures = measure(model, seed)
        seconds = round(time.process_time() - start, 1)
        rows.append({"model": model, "seed": seed, "seconds": seconds, "on": hardware()} | figures)
        with atomic_file(path, overwrite=True) as scratch:
            scratch.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        print({k: v for k, v in rows[-1].items() if not isinstance(v, list)}, flush=True)
