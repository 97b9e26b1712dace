"""Relations on DDI-2013, ChemProt and CDR: `python -m benchmarks.biomedical [--resume]`."""

import resource
import time
from functools import cache
from pathlib import Path
from typing import Any

from more_itertools import divide
from torch.optim.optimizer import register_optimizer_step_post_hook

from benchmarks import poster
from benchmarks.common import bench_file
from benchmarks.runs import Row, arguments, record
from drcove.core.public_data import data_file, github_file
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.model import DRCoVe
from drcove.evaluation.term_sets import cdr_file
from drcove.relations.annotated import Annotated
from drcove.relations.classifier import RelationClassifier
from drcove.relations.corpora import annotated_files, read_annotated

ROBERTA: dict[str, Any] = {"encoder": "FacebookAI/roberta-base"}
TREES: dict[str, Any] = {"composition": "mv-rnn", "trees": ("path", "span")}
MODELS: dict[str, dict[str, Any]] = {
    "default": {},
    "DRCoVe vectors": {},
    "RoBERTa, no tree": ROBERTA,
    "RoBERTa, trees": ROBERTA | TREES,
}
_ENCODER_RUNS = [f"{corpus}: RoBERTa, no tree" for corpus in ("SemEval", "DDI", "ChemProt")]
_DDI = "isegura/DDICorpus/819b0fa538ed83ab2a8b4f5417bba3c03249b7f3/DDICorpus-2013.zip"
_CHEMPROT = "ChrisC1224/ChemProt/fb5bad792138ff6bafa486a2fb90a5b7c31269ac"
_CHEMPROT_FILES = {
    "training_abstracts": ("2eef8782dc6c1474115ce5b780d6b4bc8f68d98e34fbf1619b9502fafc97685b"),
    "training_entities": ("ec01f954803d6854965b36b4c222001246b93b683a8fde4f4944132779161a7e"),
    "training_gold_standard": ("dc1333bf582ecf67ca1a1fe05c27bfaa03969a5ef3d70543d0c7a90e2dd9896e"),
    "development_abstracts": ("186a45a6b604d602c3fcf2a04fe6cc9b5f5d6dbe5542babfc685d56db1fd617d"),
    "development_entities": ("7b75bd8e5397a72a29a387bb12f847487938b7469c84d04b289ccaa8009ec12a"),
    "development_gold_standard": (
        "7fc258e29160c18807b12cb34e30fce6a4c26df835247febaafa21dc49e6ec60"
    ),
    "test_abstracts_gs": ("9b7de664f0b4231d6e58992f091aa36bc577ca3f12f0565bc2d898af3982645b"),
    "test_entities_gs": ("37a9addd54822a1fd8636cddca01dd9ddadc0776b76140271869bf9e02203d99"),
    "test_gold_standard": ("3dc760bf88a0a9b3ef4b2374b97d67c89bb8f4309905729546bab10beccb236b"),
}


def _chemprot(part: str) -> Path:
    folder = f"chemprot_{part}" + "_gs" * (part == "test")
    files = [
        github_file(
            f"relations/chemprot/chemprot_{name}.tsv",
            f"{_CHEMPROT}/{folder}/chemprot_{name}.tsv",
            sha256,
        )
        for name, sha256 in _CHEMPROT_FILES.items()
        if name.startswith(part)
    ]
    return files[0]


@cache
def paths(corpus: str) -> tuple[Any, Path]:
    """What to train on, which includes any development part, and the official test set."""
    if corpus == "SemEval":
        return data_file(*poster.TRAIN), data_file(*poster.TEST)
    if corpus == "CDR":
        return [cdr_file("Training"), cdr_file("Development")], cdr_file("Test")
    if corpus == "ChemProt":
        return [_chemprot("training"), _chemprot("development")], _chemprot("test")
    sha256 = "87fc63e32ebce20d9841c372e0c594ec72d60882ab5621550ca73c3eaf80ab60"
    archive = github_file("relations/ddi2013/DDICorpus-2013.zip", _DDI, sha256)
    return [archive / "DDICorpus/Train"], archive / "DDICorpus/Test"


def training_texts(corpus: str) -> list[Annotated]:
    return list(read_annotated(annotated_files(paths(corpus)[0])))


@cache
def domain_vectors(corpus: str) -> Any:
    """DRCoVe's default on all of OHSUMED and the task's training texts, without their labels."""
    own = [each.text for each in training_texts(corpus)]
    return DRCoVe(threads=1).fit([*read_corpus(bench_file()), *own]).vectors


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def measure(name: str, seed: int) -> Row:
    """Train one model from the files, and score it. The minutes are CPU time."""
    corpus, model = name.split(": ")
    (train, test), options = paths(corpus), dict(MODELS[model])
    if model == "DRCoVe vectors":
        options["vectors"] = domain_vectors(corpus)
    start, peaks = time.process_time(), list[int]()
    with register_optimizer_step_post_hook(lambda *_: peaks.append(_peak_megabytes())):
        classifier = RelationClassifier(seed=seed, **options).fit(train)
    minutes, scores = (time.process_time() - start) / 60, classifier.evaluate(test)
    row: Row = {"f1": scores.f1, "precision": scores.micro[0], "recall": scores.micro[1]}
    row = {k: round(v, 2) for k, v in (row | {"minutes": minutes}).items()}
    if "encoder" in options:
        row["peak MB by epoch"] = [max(own) for own in divide(classifier.settings.epochs, peaks)]
    return row | {"unreached": scores.unreached}


def main() -> None:
    parser = arguments(__doc__)
    about = 'the runs with RoBERTa, or only these, such as "DDI: RoBERTa, no tree"'
    parser.add_argument("--encoder", nargs="*", metavar="RUN", help=about)
    args = parser.parse_args()
    if args.encoder is not None:
        file, runs = "encoder", [(name, 0) for name in args.encoder or _ENCODER_RUNS]
    else:
        file, corpora = "biomedical", ("DDI", "ChemProt", "CDR")
        runs = [(f"{c}: {model}", 0) for model in ("default", "DRCoVe vectors") for c in corpora]
    record(f"mvrnn-{file}.jsonl", runs, measure, args.resume)


if __name__ == "__main__":
    main()
