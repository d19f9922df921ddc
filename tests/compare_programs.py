"""compare_programs.py EXPECTED OTHER [FOLDER]: holds two builds of sdfbake to the same results.

They are given all of tests/cases, and a sample of the meshes in FOLDER.
"""

import json
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

CASES = Path(__file__).resolve().parent / "cases"
SUFFIXES = (".3mf", ".dae", ".fbx", ".glb", ".gltf", ".obj", ".off", ".ply", ".stl", ".usda", ".usdc", ".usdz")
SAMPLE_SIZE = 24
COMMANDS = (
    "bake -r 48",
    "bake -r 48 --solid",
    "bake -r 16 --full",
    "bake -r 32 --fill-holes",
    "bake -r 32 --union --closest-face --half",
    "query -r 32 --normalize box --points points.csv --format csv",
    "sample -r 32 --solid --surface 200 --near 200 --volume 200",
    "remesh -r 24",
)


def suffix_of(path: Path) -> str:
    return path.suffix.lower()


def meshes_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.resolve().rglob("*") if suffix_of(path) in SUFFIXES)


def results_of(program: Path, command: str, folder: Path, meshes: list[Path]) -> dict[Path, object]:
    """A field's hash, or another output's bytes. None for a mesh that is refused."""
    results: dict[Path, object] = {}
    with tempfile.TemporaryDirectory() as work:
        dice = random.Random(0)
        rows = (",".join(f"{dice.uniform(-1.2, 1.2):.4f}" for _ in "xyz") + "\n" for _ in range(500))
        Path(work, "points.csv").write_text("".join(rows))
        # A batch for each format, since scene.obj and scene.glb would have one output.
        for suffix, group in groupby(sorted(meshes, key=suffix_of), suffix_of):
            picks = [f"--include={mesh.name}" for mesh in group]
            words = [*command.split(), str(folder), *picks, "-o", f"out{suffix}/", "--json", "-q", "--backend", "cpu"]
            run = subprocess.run([program, *words], cwd=work, capture_output=True, text=True, errors="replace")
            if run.returncode not in (0, 3):
                sys.exit(f"{program} {command}, on {suffix} files: exit code {run.returncode}\n{run.stderr}")
            for line in map(json.loads, run.stdout.splitlines()):
                result = None
                if line["status"] == "ok":
                    result = line["hash"] if words[0] == "bake" else Path(work, line["output"]).read_bytes()
                results[Path(line["input"])] = result
    return results


def count_differences(programs: list[Path], command: str, folder: Path, meshes: list[Path]) -> int:
    with ThreadPoolExecutor() as pool:
        expected, other = pool.map(lambda program: results_of(program, command, folder, meshes), programs)
    done = [mesh for mesh in meshes if expected[mesh] is not None]
    if unread := set(map(suffix_of, meshes)) - set(map(suffix_of, done)):
        sys.exit(f"{programs[0]} {command}: refused every file of {sorted(unread)}")
    different = [mesh for mesh in meshes if expected[mesh] != other[mesh]]
    print(f"{folder.name}, {command}: {len(done)} done, {len(meshes) - len(done)} refused, {len(different)} differ")
    for mesh in different:
        print(f"  {mesh}", flush=True)
    return len(different)


def main() -> int:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    programs = [Path(name).absolute() for name in sys.argv[1:3]]
    inputs = {CASES: meshes_in(CASES)}
    for folder in (Path(name).resolve() for name in sys.argv[3:]):
        meshes = meshes_in(folder) or sys.exit(f"{folder} has no meshes")
        inputs[folder] = random.Random(0).sample(meshes, min(SAMPLE_SIZE, len(meshes)))
    counts = [count_differences(programs, command, *given) for given in inputs.items() for command in COMMANDS]
    return 1 if any(counts) else 0


if __name__ == "__main__":
    sys.exit(main())
