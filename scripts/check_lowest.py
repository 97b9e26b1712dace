"""Install the lowest version of each requirement in a scratch environment, and test with them.

Give a folder to keep the environment for the next run.
"""

import re
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = [
    "tests/install/test_estimators.py",
    "tests/files/test_released_formats.py",
    "tests/compose/test_encoders.py",
    "tests/compose/test_saved_classifiers.py",
]


def floors() -> list[str]:
    """Each requirement, and transformers, pinned to the lowest version that drcove allows."""
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    extra = re.findall(r'"(transformers>=.*)"', (ROOT / "setup.py").read_text(encoding="utf-8"))
    ranges = [*settings["DEFAULT"]["requirements"].split(), *extra]
    return [each.split(",")[0].replace(">=", "==") for each in ranges]


def run(*command: str | Path) -> None:
    """Run a command on the working copy, and stop if it fails."""
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def check(folder: Path) -> None:
    """Make the environment in `folder`, and run the demo and the tests in it."""
    python, drcove = folder / "bin" / "python", folder / "bin" / "drcove"
    run(sys.executable, "-m", "venv", folder)
    wanted = [*floors(), "pytest", "hypothesis", "--editable", "."]
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *wanted)
    run(drcove, "fetch", "parser")
    with tempfile.TemporaryDirectory() as out:
        run(drcove, "demo", "--out", Path(out, "model"))
        run(drcove, "report", Path(out, "model"), "--out", Path(out, "report.html"))
    run(python, "-m", "pytest", "-q", *TESTS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
