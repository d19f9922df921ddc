#!/usr/bin/env python3
"""Times sdfbake beside OpenVDB, tinyobjloader and an older sdfbake, and says which speed targets are met.

Prints Markdown tables, and writes results.json and, with matplotlib, chart.svg. Meshes and fields go to a temporary
folder; TMPDIR says where. scripts/bench builds the programs first; by itself, this needs only numpy.
Exits 1 if two runs of one job gave different hashes, but not for a missed target.

Sections with targets. On a GPU, each also times auto beside both back ends.
  assets     real assets at 256, by default and with --solid, beside OpenVDB
  hard       meshes that are hard to sign or repair, at 128, beside OpenVDB; and how their times grow
  workloads  the five workloads, beside --baseline
  full       those and a shaft with --fit 256 --full, beside --baseline; on a GPU, the open one at 512 too
  dense      the largest workload at 256, beside --baseline; on a GPU, 16 times its triangles at 1024 too
  remesh     the open workload to a watertight PLY, from the mesh and from its field, beside vdb_tool
  diff       two folders of VDB files, small and large, equal and different, beside the bake of one
  fbx        200 FBX files beside the same meshes as OBJ
  python     the first three workloads through the Python package: queries beside libigl; with PyTorch, on the card

Other sections:
  tidy       the five workloads beside vdb_tool and --openvdb
  command    the five workloads stage by stage, beside vdb_tool and meshToLevelSet
  reading    OBJ files, beside tinyobjloader
  dirty      a cracked mesh, and an open one with no band
  batch      200 meshes in one command, beside a shell loop over vdb_tool
  scaling    ten times the triangles, and ten times the voxels
"""

import argparse
import importlib.util
import json
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import baseline_suites
import diff_suite
import fbx_suite
import peer_suites
import python_suite
import remesh_suite
import sections
from context import Results, Setup
from measure import Programs, RunFailed, launch
from peers import find_peers
from workloads import MODELS, Inputs, Workload, find_meshes

FOLDER_RESOLUTION = 512
SECTIONS: dict[str, Callable[[Setup], Results]] = {
    section.__name__: section
    for section in (
        *(peer_suites.assets, peer_suites.hard),
        *(baseline_suites.workloads, baseline_suites.full, baseline_suites.dense, remesh_suite.remesh),
        *(diff_suite.diff, fbx_suite.fbx, python_suite.python),
        *(peer_suites.tidy, sections.command, sections.reading, sections.dirty, sections.batch, sections.scaling),
    )
}
# The other sections time whichever peers there are.
NEEDED_PROGRAMS = {
    "remesh": ["vdb_tool"],
    "command": ["vdb_tool", "sdfbake_openvdb_bench"],
    "reading": ["sdfbake_read_bench"],
    "dirty": ["vdb_tool"],
    "batch": ["vdb_tool"],
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def executable(text: str) -> str:
    path = shutil.which(text)
    if not path:
        raise argparse.ArgumentTypeError(f"there is no program {text}")
    return path


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def workload(text: str) -> Workload:
    mesh, _, resolution = text.rpartition(":")
    if not mesh.lower().endswith(".obj"):
        raise argparse.ArgumentTypeError("give an OBJ file and a resolution, such as knot.obj:512")
    return Workload.of_file(Path(mesh), positive(resolution))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--programs", type=Path, metavar="FOLDER", help="where to look for the programs, before PATH")
    add("--output", type=Path, metavar="FOLDER", default=Path("build/bench"), help="for results.json and chart.svg")
    add(
        "--meshes", type=Path, metavar="FOLDER", help=f"where the workloads are; alone, its OBJs at {FOLDER_RESOLUTION}"
    )
    add(
        "--workload",
        type=workload,
        action="append",
        default=[],
        metavar="FILE:RESOLUTION",
        help="in place of the generated ones; repeatable. The batch copies the first; the second should be open",
    )
    add("--models", type=Path, metavar="FOLDER", help=f"make the five workloads from {', '.join(MODELS)} in it")
    add("--assets", type=Path, metavar="FOLDER", help="real assets, at any depth (default: a small generated kit)")
    add("--cache", type=Path, metavar="FOLDER", help="keep generated meshes there, for later runs")
    add("--baseline", type=executable, metavar="PROGRAM", help="an older sdfbake; the targets are set against 1.0.0")
    add("--openvdb", type=executable, metavar="PROGRAM", help="a second peer: a vdb_tool, or build-openvdb-peer's")
    add("--only", nargs="+", action="extend", choices=SECTIONS, metavar="SECTION", help="run these sections")
    add("--modes", nargs="+", choices=peer_suites.MODES, default=peer_suites.MODES, help="for assets and hard")
    add("--match", type=pattern, metavar="REGEX", default="", help="only the jobs whose MESH@RESOLUTION has a match")
    add("--stride", type=positive, metavar="N", default=1, help="only every Nth asset")
    add("--no-gpu", action="store_true", help="run as on a machine without one")
    add("--time-limit", type=positive, metavar="S", default=60, help="for a run, from assets to tidy (default: 60)")
    add("--repeats", type=positive, metavar="N", default=5, help="take the median of N runs of sdfbake (default: 5)")
    add("--peer-repeats", type=positive, metavar="N", default=3, help="the same for other projects (default: 3)")
    add("--peer-batch", type=positive, metavar="N", default=200, help="time the loop over vdb_tool on only N files")
    add("--shrink", type=int, choices=(1, 2, 4, 8, 16), default=1, help="divide the built-in sizes, for a quick trial")
    options = parser.parse_args()

    folder = options.meshes or Path()
    options.workload = [Workload.of_file(folder / given.mesh, given.resolution) for given in options.workload]
    if options.meshes and not options.workload:
        options.workload = [Workload.of_file(mesh, FOLDER_RESOLUTION) for mesh in sorted(folder.glob("*.[oO][bB][jJ]"))]
        if not options.workload:
            parser.error(f"there is no OBJ file in {folder}")
    for given in options.workload:
        if not given.mesh.is_file():
            parser.error(f"there is no file {given.mesh}")
    if options.models and options.workload:
        parser.error("--models cannot be given with --meshes or --workload")
    for name in MODELS if options.models else ():
        if not (options.models / name).is_file():
            parser.error(f"there is no file {options.models / name}")
    if options.assets and not find_meshes(options.assets):
        parser.error(f"there is no mesh in {options.assets}")
    return options


def describe_machine(programs: Programs) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpu, *gpus = programs.devices
    parts = [f"{model[1] if model else platform.machine()}, {cpu['threads']} threads"]
    return ", ".join(parts + [gpu["name"] for gpu in gpus[:1]])


def make_setup(options: argparse.Namespace, scratch: Path) -> Setup:
    programs = Programs(options.programs, scratch, options.repeats, options.peer_repeats, not options.no_gpu)
    return Setup(
        programs,
        Inputs(options.cache or scratch, options.shrink, options.workload, options.models, options.assets),
        find_peers(programs, options.openvdb),
        options.baseline,
        options.modes,
        options.match,
        options.stride,
        options.time_limit,
        options.peer_batch,
    )


def describe_run(setup: Setup) -> Results:
    programs = setup.programs
    return {
        "machine": describe_machine(programs),
        "devices": programs.devices,
        "version": launch(programs.find("sdfbake"), "--version")[1],
        "baseline": launch(setup.baseline, "--version")[1] if setup.baseline else None,
        "peers": [peer.name for peer in setup.peers],
        "repeats": programs.repeats,
        "peer_repeats": programs.peer_repeats,
        "arguments": sys.argv[1:],
    }


def run_sections(setup: Setup, names: list[str], output: Path) -> Results:
    """Saves the results after each section, so that a run that is cut short still leaves them."""
    results, programs = describe_run(setup), setup.programs
    print(f"{results['machine']}. Medians of {programs.repeats} runs; of {programs.peer_repeats} for the peers.")
    for name in names:
        if missing := [program for program in NEEDED_PROGRAMS.get(name, []) if not programs.look_for(program)]:
            print(f"\n{name}: left out, for lack of {' and '.join(missing)}")
            continue
        if measured := SECTIONS[name](setup):
            results[name] = measured
        setup.board.print_auto()
        results["targets"] = [target.summary() for target in setup.board.targets.values()]
        results["different_hashes"] = setup.board.disagreements
        output.write_text(json.dumps(results, indent=1) + "\n")
    return results


def main() -> int:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="sdfbake-bench-") as scratch:
        setup = make_setup(options, Path(scratch))
        results = run_sections(setup, list(dict.fromkeys(options.only or SECTIONS)), options.output / "results.json")
    setup.board.print_summary()
    if setup.board.targets and (options.shrink > 1 or options.stride > 1 or options.match.pattern):
        print("\nThe targets are set for whole suites at full size; these verdicts cover only what was run.")
    if "command" in results and importlib.util.find_spec("matplotlib"):
        from chart import draw

        draw([results], options.output / "chart.svg")
    return 1 if setup.board.disagreements else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RunFailed as error:
        sys.exit(str(error))
