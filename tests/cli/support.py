"""What the command-line tests share: the program, the sample meshes and a reader of raw fields."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
DATA = ROOT / "data"
PROGRAM = Path(os.environ.get("SDFBAKE", ROOT / "build" / "sdfbake")).resolve()

CUBE = CASES / "geometry" / "cube.obj"
KNOT = DATA / "knot.obj"
BRACKET = DATA / "bracket.stl"  # closed, with no symmetry: a swapped or mirrored axis shows

HANG_SECONDS = 300


class Program:
    def __call__(self, *arguments, code=0, **options):
        """Runs sdfbake and checks its exit code, unless `code` is None. Output is text."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(
            self.command(*arguments), encoding="utf-8", errors="replace", timeout=HANG_SECONDS, check=False, **options
        )
        assert code is None or done.returncode == code, f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *arguments, **options):
        """Runs sdfbake with --json and returns the objects that it printed."""
        return [json.loads(line) for line in self(*arguments, "--json", **options).stdout.split("\n")[:-1]]

    @staticmethod
    def command(*arguments):
        return [str(PROGRAM), *map(str, arguments)]


def read_raw(path):
    """A raw field's values, indexed [x, y, z], and its sidecar."""
    about = json.loads(Path(f"{path}.json").read_text())
    return np.fromfile(path, np.dtype(about["dtype"])).reshape(about["dims"][::-1]).T, about


def contents(folder):
    """Every file below the folder, hidden ones too, by relative path."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
