"""What the benchmarks share: the bench corpus, the place for results, and a meter."""

import json
import platform
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from drcove.corpus.documents import Document
from drcove.corpus.readers.reading import Corpus, read_corpus
from drcove.corpus.tokens import tokenize
from drcove.evaluation.gold import ohsumed_file

RESULTS = Path(__file__).parents[1] / "nbs" / "experiments" / "results"
BENCH_SIZE = 16_337


def bench_file() -> Path:
    return ohsumed_file()


def bench_corpus() -> Corpus:
    """As many OHSUMED abstracts as the paper had from PubMed."""
    return read_corpus(bench_file(), BENCH_SIZE)


def tokens_of(documents: Iterable[Document]) -> list[list[str]]:
    return [tokenize(document.text) for document in documents]


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next(line.split(": ")[1] for line in lines if line.startswith("model name"))
    return f"{psutil.cpu_count()} cores of {name}"


def save_json(name: str, result: dict[str, Any]) -> None:
    text = json.dumps({"hardware": hardware(), **result}, indent=1)
    (RESULTS / name).write_text(text + "\n", encoding="utf-8")
    print(text)


class Meter:
    """Wall time, CPU time and peak resident memory of a process and its children, lap by lap."""

    def __init__(self, pid: int | None = None) -> None:
        self._process, self._peak, self._started = psutil.Process(pid), 0, time.perf_counter()
        self._cpu: Counter[int] = Counter()
        self._sample()
        self._before = self._cpu.copy()
        threading.Thread(target=self._watch, daemon=True).start()

    def _sample(self) -> None:
        with suppress(psutil.Error):  # a process may end between the listing and the reading
            family = [self._process, *self._process.children(recursive=True)]
            self._peak = max(self._peak, sum(member.memory_info().rss for member in family))
            for member in family:
                self._cpu[member.pid] = round(100 * sum(member.cpu_times()[:2]))

    def _watch(self) -> None:
        while self._process.is_running():
            self._sample()
            time.sleep(0.1)

    def lap(self) -> dict[str, float]:
        """Seconds and peak GB since the last lap."""
        self._sample()
        seconds, peak = time.perf_counter() - self._started, self._peak
        self._started, self._peak = time.perf_counter(), 0
        used, self._before = self._cpu.copy() - self._before, self._cpu.copy()
        own = used.pop(self._process.pid, 0)
        figures = {"seconds": seconds, "CPU": own / 100, "workers' CPU": used.total() / 100}
        return {name: round(value, 2) for name, value in (figures | {"GB": peak / 1e9}).items()}
