#!/usr/bin/env python3
"""Times sdfbake beside vdb_tool, OpenVDB's meshToLevelSet and tinyobjloader.

Prints Markdown tables, and writes results.json and chart.svg. Meshes and fields go to a temporary folder; TMPDIR
says where. scripts/bench builds the programs first; by itself, this needs only numpy and matplotlib.
"""

import argparse
import json
import platform
import re
import tempfile
from pathlib import Path

import meshes
from chart import draw
from measure import Programs, launch
from sections import SECTIONS, Results, Setup, Workload

FOLDER_RESOLUTION = 512


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def workload(text: str) -> Workload:
    mesh, _, resolution = text.rpartition(":")
    if not mesh.lower().endswith(".obj"):
        raise argparse.ArgumentTypeError("give an OBJ file and a resolution, such as knot.obj:512")
    return Workload(Path(mesh), positive(resolution))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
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
    add("--only", nargs="+", action="extend", choices=SECTIONS, help="run these sections")
    add("--repeats", type=positive, metavar="N", default=5, help="take the median of N runs of sdfbake (default: 5)")
    add("--peer-repeats", type=positive, metavar="N", default=3, help="the same for the others (default: 3)")
    add("--peer-batch", type=positive, metavar="N", default=200, help="time the loop over vdb_tool on only N files")
    add("--shrink", type=int, choices=(1, 2, 4, 8, 16), default=1, help="divide the built-in sizes, for a quick trial")
    options = parser.parse_args()

    folder = options.meshes or Path()
    options.workload = [Workload(folder / given.mesh, given.resolution) for given in options.workload]
    if options.meshes and not options.workload:
        options.workload = [Workload(mesh, FOLDER_RESOLUTION) for mesh in sorted(folder.glob("*.[oO][bB][jJ]"))]
        if not options.workload:
            parser.error(f"there is no OBJ file in {folder}")
    for given in options.workload:
        if not given.mesh.is_file():
            parser.error(f"there is no file {given.mesh}")
    return options


def generate_workloads(folder: Path, shrink: int) -> list[Workload]:
    area = shrink**2
    kinds = [
        ("small-closed", meshes.bumpy_ring(6_000 // area), 256),
        ("open", meshes.with_holes(meshes.bumpy_ring(70_000 // area)), 1024),
        ("tiny-triangles", meshes.bumpy_ring(1_500_000 // area), 1024),
        ("huge-triangles", meshes.box(), 1024),
        ("sharp-edges", meshes.gear(13_000 // area), 2048),
    ]
    return [Workload(mesh.write(folder / f"{name}.obj"), resolution // shrink) for name, mesh, resolution in kinds]


def describe_machine(programs: Programs) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpu, *gpus = programs.devices
    parts = [f"{model[1] if model else platform.machine()}, {cpu['threads']} threads"]
    return ", ".join(parts + [gpu["name"] for gpu in gpus[:1]])


def main() -> None:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="sdfbake-bench-") as scratch:
        programs = Programs(options.programs, Path(scratch), options.repeats, options.peer_repeats)
        results: Results = {
            "machine": describe_machine(programs),
            "devices": programs.devices,
            "version": launch(programs.find("sdfbake"), "--version")[1],
            "repeats": options.repeats,
            "peer_repeats": options.peer_repeats,
        }
        print(f"{results['machine']}. Medians of {options.repeats} runs; of {options.peer_repeats} for the peers.")
        workloads = options.workload or generate_workloads(Path(scratch), options.shrink)
        setup = Setup(programs, workloads, options.shrink, options.peer_batch)
        for name in dict.fromkeys(options.only or SECTIONS):
            results[name] = SECTIONS[name](setup)
            (options.output / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    if "command" in results:
        draw([results], options.output / "chart.svg")


if __name__ == "__main__":
    main()
