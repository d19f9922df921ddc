"""The sections that describe sdfbake's speed, without targets. Each prints its tables and returns what it measured."""

import shutil
import statistics
from pathlib import Path

import meshes
from context import Results, Setup
from measure import Sample
from mesh_files import read_mesh, write_ply
from tables import print_table
from workloads import Workload


def stage_cells(sample: Sample) -> list[object]:
    stages = [sample.get(f"{stage}_ms") or "" for stage in ("read", "compute", "device", "write")]
    return [sample["ms"], *stages, sample["peak_mb"], sample["file_mb"]]


def print_runs(title: str, runs: dict[str, dict[str, Sample]]) -> None:
    rows = [[job, name, *stage_cells(sample)] for job, samples in runs.items() for name, sample in samples.items()]
    print_table(title, "job | on | wall ms | read | compute | device | write | peak MB | file MB", rows)


def print_ratios(runs: dict[str, dict[str, Sample]], backends: list[str]) -> None:
    """Against vdb_tool, and auto against the better back end."""
    ours = ["auto", *backends]
    speedups = {job: [run["vdb_tool"]["ms"] / run[name]["ms"] for name in ours] for job, run in runs.items()}
    rows: list[list[object]] = []
    for job, run in runs.items():
        best_ms = min(run[backend]["ms"] for backend in backends)
        lag = f"{run['auto']['ms'] - best_ms:+.0f} ms, {run['auto']['ms'] / best_ms - 1:+.0%}"
        shares = [run["cpu"][key] / run["vdb_tool"][key] for key in ("peak_mb", "file_mb")]
        rows.append([job, *speedups[job], lag, *shares])
    rows.append(["geometric mean", *map(statistics.geometric_mean, zip(*speedups.values(), strict=True)), "", "", ""])
    header = f"job | {' | '.join(ours)} | auto beside the better | cpu's memory / vdb_tool's | file / vdb_tool's"
    print_table("Whole command: times faster than vdb_tool", header, rows)


def print_computing(runs: dict[str, dict[str, Sample]], unsigned: Results, openvdb: dict[str, Sample]) -> None:
    rows: list[list[object]] = []
    for job, run in runs.items():
        cpu, peer_ms = run["cpu"], openvdb[job]["ms"]
        rows.append([job, int(cpu["triangles"]), int(cpu["active_voxels"]), peer_ms, cpu["compute_ms"]])
        rows[-1] += [peer_ms / cpu["compute_ms"], unsigned[job]["cpu"]["compute_ms"]]
        if "cuda" in run:
            rows[-1] += [run["cuda"]["device_ms"], unsigned[job]["cuda"]["device_ms"]]
    header = "job | triangles | active voxels | meshToLevelSet | cpu compute | times faster | cpu compute, unsigned"
    if any("cuda" in run for run in runs.values()):
        header += " | device | device, unsigned"
    print_table("Computing alone, in ms", header, rows)


def command(setup: Setup) -> Results:
    programs = setup.programs
    runs, unsigned, openvdb = {}, {}, {}
    for workload in setup.chosen(setup.inputs.workloads):
        job, mesh, grid = workload.name, workload.mesh, ("-r", workload.resolution)
        # Coming first, these also bring the program and the mesh into the page cache.
        unsigned[job] = setup.bake_on_each(mesh, *grid, "--unsigned")
        run = runs[job] = {"auto": programs.bake(mesh, "auto", *grid)} | setup.bake_on_each(mesh, *grid)
        run["vdb_tool"] = programs.vdb_tool(mesh, run["cpu"]["voxel_size"])
        ply = write_ply(read_mesh(mesh), programs.scratch / "copy.ply")
        openvdb[job] = programs.mesh_to_level_set(ply, run["cpu"]["voxel_size"])
    if not runs:
        return {}
    print_runs("Whole command, OBJ to VDB", runs)
    print_ratios(runs, programs.backends)
    print_computing(runs, unsigned, openvdb)
    return {"signed": runs, "unsigned": unsigned, "meshToLevelSet": openvdb}


def reading(setup: Setup) -> Results:
    mesh, read = setup.inputs.largest.mesh, setup.programs.read
    corners = 100_000 // setup.inputs.shrink
    runs = {
        "ours": read(mesh, "ours"),
        "tinyobjloader": read(mesh, "tinyobj"),
        "ours, a tenth of the triangles": read(setup.save("tenth", meshes.first_tenth(read_mesh(mesh))), "ours"),
        f"ours, a polygon of {corners:,} corners": read(setup.save("star", meshes.star(corners)), "ours"),
    }
    rows = [
        [name, int(run["triangles"]), run["ms"], run["file_mb"] / run["ms"] * 1000, run["peak_mb"] / run["file_mb"]]
        for name, run in runs.items()
    ]
    speedup = runs["tinyobjloader"]["ms"] / runs["ours"]["ms"]
    title = f"Reading {mesh.name}: {speedup:.1f} times as fast as tinyobjloader"
    print_table(title, "reader | triangles | ms | MB/s | peak memory / file size", rows)
    return runs


def dirty(setup: Setup) -> Results:
    whole = setup.inputs.largest.mesh
    pieces = setup.save(f"{whole.stem}-cracked", meshes.cracked(read_mesh(whole)))
    cracked = Workload.of_file(pieces, 512 // setup.inputs.shrink)
    cracks = setup.bake_on_each(cracked.mesh, "-r", cracked.resolution)
    cracks["vdb_tool"] = setup.programs.vdb_tool(cracked.mesh, cracks["cpu"]["voxel_size"])
    open_mesh = setup.inputs.open.mesh
    options = ["--fit", str(256 // setup.inputs.shrink), "--full"]
    runs = {cracked.name: cracks, " ".join([open_mesh.stem, *options]): setup.bake_on_each(open_mesh, *options)}
    print_runs("Dirty meshes: every triangle shrunk by 1%, and an open mesh with no band", runs)
    return runs


def batch(setup: Setup) -> Results:
    programs, mesh = setup.programs, setup.inputs.workloads[0].mesh
    resolution, counts = 128 // setup.inputs.shrink, (20, 200)
    folder = programs.scratch / "batch"
    folder.mkdir()
    runs: dict[str, dict[str, Sample]] = {}
    for count in counts:
        copies = [Path(shutil.copyfile(mesh, folder / f"{number}.obj")) for number in range(count)]
        auto = {"auto": programs.bake(folder, "auto", "-r", resolution)}
        runs[str(count)] = auto | setup.bake_on_each(folder, "-r", resolution)
    few, many = runs.values()
    timed = copies[: setup.peer_batch]
    loop = programs.vdb_tool_loop(timed, many["cpu"]["voxel_size"])
    loop_ms = loop["ms"] * len(copies) / len(timed)
    rows: list[list[object]] = [
        [name, run["ms"], loop_ms / run["ms"], few[name]["peak_mb"], run["peak_mb"]] for name, run in many.items()
    ]
    note = f" (scaled up from {len(timed)} files)" if len(timed) < len(copies) else ""
    rows.append([f"a shell loop over vdb_tool{note}", loop_ms, 1, "", loop["peak_mb"]])
    header = f"on | wall ms | times faster | peak MB for {counts[0]} | peak MB for {counts[1]}"
    print_table(f"A batch of {len(copies)} copies of {mesh.name} at {resolution}", header, rows)
    return runs | {"vdb_tool": loop | {"files": len(timed)}}


def scaling(setup: Setup) -> Results:
    def bake(triangles: int, resolution: int) -> dict[str, Sample]:
        mesh = setup.save("scaling", meshes.bumpy_ring(triangles // setup.inputs.shrink**2))
        return setup.bake_on_each(mesh, "-r", resolution // setup.inputs.shrink)

    # The active voxels grow with the square of the resolution.
    base = bake(150_000, 512)
    grown = {"triangles": bake(1_500_000, 512), "active_voxels": bake(150_000, round(512 * 10**0.5))}
    rows = [
        [what.replace("_", " "), name, *(run[key] / base[name][key] for key in (what, "ms", "compute_ms", "peak_mb"))]
        for what, runs in grown.items()
        for name, run in runs.items()
    ]
    print_table("Scaling, as ratios", "more | on | count | wall time | compute | peak memory", rows)
    return {"base": base} | grown
