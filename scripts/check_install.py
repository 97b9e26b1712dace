"""Install the last commit in new environments, from a wheel and from a git URL, and use it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "DRCOVE_DATA")}


def expect(text: str, *command: str | Path, status: int = 0) -> None:
    """Run a command, and stop unless it ends with this status and prints `text`."""
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode != status or text not in done.stdout + done.stderr:
        sys.exit(f"{done.stdout}{done.stderr}Expected {text!r} and status {status} from {command}")


def check(name: str, source: str | Path) -> None:
    """Do what a new user does, in the working folder."""
    print(f"Installing from the {name}.", flush=True)
    python, drcove = Path(name, "bin", "python"), Path(name, "bin", "drcove")
    expect("", sys.executable, "-m", "venv", name)
    # Only torch is pinned, as the one large download. The rest are the newest that drcove allows.
    (torch,) = re.findall(r"^torch==\S+", Path("clone/constraints.txt").read_text(), re.MULTILINE)
    expect("", python, "-m", "pip", "install", "--no-compile", torch, source)

    expect("Run: drcove fetch parser", drcove, "demo", status=1)
    expect("is ready", drcove, "fetch", "parser")
    expect("Nearest words", drcove, "demo")
    expect("Wrote", drcove, "report", "demo-model", "--out", "report.html")
    # The README's example is the home page's, where a hidden cell first fetches the export.
    cells = json.loads(Path("clone/nbs/index.ipynb").read_bytes())["cells"]
    setup, example, *_ = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    Path("example.py").write_text(f"{setup}\n{example}", encoding="utf-8")
    expect(
        "fever: ", "env", f"DRCOVE_DATA={os.environ.get('DRCOVE_DATA', '')}", python, "example.py"
    )
    print("The demo, a report and the README's example work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        expect("", "git", "clone", ROOT, "clone")
        expect("", sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone")
        check("wheel", *Path().glob("drcove-*.whl"))
        check("url", f"git+{Path(scratch, 'clone').as_uri()}")
