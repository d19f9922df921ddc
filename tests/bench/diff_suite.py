"""Times `sdfbake diff` of two folders of VDB files beside the bake that makes one of them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import targets
from context import Results, Setup, as_results
from measure import RunFailed, Sample, launch
from race import Entrant, race
from tables import print_table
from targets import Target
from workloads import Workload

SMALL_COPIES, LARGE_COPIES = 200, 2


def comparer(setup: Setup, program: str, golden: Path, other: Path, status: str, pairs: int) -> Entrant:
    """Every pair has to get that status."""

    def run() -> tuple[Sample, str]:
        command = (program, "diff", golden, other, "--json")
        sample, lines = launch(*command, limit_s=setup.limit_s, code=0 if status == "equal" else 1)
        if [json.loads(line)["status"] for line in lines] != [status] * pairs:
            raise RunFailed("wrong verdict", " ".join(map(str, command)))
        return sample, ""

    return Entrant(run, setup.programs.repeats)


def entrants_for(setup: Setup, workload: Workload, copies: int, folder: Path) -> dict[str, Entrant]:
    sdfbake, meshes = setup.programs.find("sdfbake"), folder / "meshes"
    golden, same, moved = folder / "golden", folder / "same", folder / "moved"
    meshes.mkdir(parents=True)
    for number in range(copies):
        (meshes / f"{number}.obj").symlink_to(workload.mesh.resolve())
    grid = ("-r", workload.resolution)
    for output, options in ((golden, ()), (same, ()), (moved, ("--offset-voxels", 0.25))):
        launch(sdfbake, meshes, *grid, *options, "-q", "-o", output)
    entrants = {
        "bake": setup.bake_entrant(meshes, "cpu", *grid),
        "equal": comparer(setup, sdfbake, golden, same, "equal", copies),
        "different": comparer(setup, sdfbake, golden, moved, "different", copies),
    }
    if setup.baseline:
        entrants["baseline"] = replace(comparer(setup, setup.baseline, golden, same, "equal", copies), repeats=1)
    return entrants


def diff(setup: Setup) -> Results:
    shrink, workloads = setup.inputs.shrink, setup.inputs.workloads
    small = [replace(workloads[0], resolution=max(resolution // shrink, 8)) for resolution in (32, 128)]
    results: Results = {}
    rows: list[list[object]] = []
    for workload in setup.chosen([*small, *workloads[1:]]):
        copies = SMALL_COPIES // shrink if workload in small else LARGE_COPIES
        job, folder = f"{copies} × {workload.name}", setup.programs.scratch / "diff"
        timings = race(entrants_for(setup, workload, copies, folder))
        shutil.rmtree(folder)
        results[job] = as_results(timings)
        rows.append([job, timings["bake"].cell("file_mb"), timings["bake"].cell()])
        for kind in ("equal", "different"):
            target = Target(f"diff of {kind} folders: time / the bake's", at_most=targets.DIFF_BAKES)
            share = setup.board.score(target, job, targets.growth(timings["bake"], timings[kind]))
            rows[-1] += [timings[kind].cell(), share]
        rows[-1] += [timings["equal"].cell("peak_mb"), timings["baseline"].cell() if setup.baseline else "-"]
    header = "job | folder MB | bake | equal | / bake | all samples differ | / bake | peak MB | baseline, equal"
    print_table("diff of two folders of VDB files, beside baking one on the CPU, in ms", header, rows)
    return results
