"""The suites that time sdfbake beside OpenVDB, a command for each mesh."""

from collections.abc import Callable

import hard_meshes
import targets
from context import Results, Setup, as_results
from peers import VDB_TOOL
from race import Entrant, Timing, race
from tables import print_header, print_row, print_table
from targets import Target, growth, speedup
from workloads import Workload

BAKE_OPTIONS = {"default": [], "solid": ["--solid"]}
MODES = [*BAKE_OPTIONS, "info"]
# The target against vdb_tool, from its title, the mode and the mesh.
Goal = Callable[[str, str, Workload], Target]


def own_entrants(setup: Setup, workload: Workload, modes: list[str], backends: list[str]) -> dict[str, Entrant]:
    """Named "MODE BACKEND". `info` has no back end, and goes by the default one."""
    mesh, grid = workload.mesh, ("-r", workload.resolution)
    entrants = {}
    for mode in modes:
        if mode == "info":
            entrants[f"info {setup.default_backend}"] = setup.info_entrant(mesh, *grid)
            continue
        for backend in backends:
            entrants[f"{mode} {backend}"] = setup.bake_entrant(mesh, backend, *grid, *BAKE_OPTIONS[mode])
    return entrants


def race_peers(
    setup: Setup, suite: str, workloads: list[Workload], modes: list[str], goal: Goal
) -> dict[str, dict[str, Timing]]:
    peers = [peer.name for peer in setup.peers]
    ratio_names = [f"{peer} / {mode}" for peer in peers for mode in modes]
    print_header(f"{suite}: the whole command, in ms", " | ".join(["mesh", *modes, *peers, *ratio_names]))
    runs = {}
    for workload in workloads:
        job, entrants = workload.name, own_entrants(setup, workload, modes, setup.backends)
        timings = runs[job] = race(entrants | setup.peer_entrants(workload))
        ours = {mode: timings[f"{mode} {setup.default_backend}"] for mode in modes}
        row = [job, *(timing.cell() for timing in ours.values()), *(timings[peer].cell() for peer in peers)]
        for peer in dict.fromkeys([VDB_TOOL, *peers]):
            for mode in modes:
                title = f"{suite}, {mode}: times as fast as {peer}"
                target = goal(title, mode, workload) if peer == VDB_TOOL else Target(title)
                ratio = speedup(ours[mode], timings.get(peer, Timing(failure="not installed")))
                setup.board.score(target, job, ratio)
                row += [ratio] if peer in peers else []
        print_row(row)
        for mode in modes:
            if mode in BAKE_OPTIONS:
                bakes = {backend: timings[f"{mode} {backend}"] for backend in setup.backends}
                setup.board.check_bakes(suite, f"{job}, {mode}", bakes)
    return runs


def assets(setup: Setup) -> Results:
    def goal(title: str, mode: str, workload: Workload) -> Target:
        return Target(title, at_least=targets.ASSET_SPEEDUP, mean_at_least=targets.ASSET_MEAN_SPEEDUP)

    workloads = setup.chosen(setup.inputs.assets())[:: setup.stride]
    modes = [mode for mode in setup.modes if mode in BAKE_OPTIONS]
    return {job: as_results(run) for job, run in race_peers(setup, "assets", workloads, modes, goal).items()}


def hard(setup: Setup) -> Results:
    def goal(title: str, mode: str, workload: Workload) -> Target:
        # The one exemption: loose leaves have no inside, so their default signs are costly and mean little.
        if (workload.stem, mode) == ("foliage", "default"):
            return Target(f"{title}, foliage alone")
        return Target(title, at_least=targets.HARD_SPEEDUP)

    workloads = setup.chosen([setup.inputs.hard(name) for name in hard_meshes.NAMES])
    runs = race_peers(setup, "hard", workloads, setup.modes, goal)
    results, rows = {job: as_results(run) for job, run in runs.items()}, []
    for workload in workloads:
        job, backend = workload.name, setup.default_backend
        tenth = own_entrants(setup, setup.inputs.hard(workload.stem, 0.1), setup.modes, [backend])
        whole = own_entrants(setup, workload, setup.modes, [backend])
        # The whole mesh runs again, so that the two sizes take turns.
        both = race(tenth | {f"whole {name}": entrant for name, entrant in whole.items()})
        results[f"{job}, a tenth"] = as_results(both)
        row: list[object] = [job]
        for mode in setup.modes:
            small, large = both[f"{mode} {backend}"], both[f"whole {mode} {backend}"]
            target = Target(f"hard, {mode}: growth for ten times the parts", at_most=targets.HARD_GROWTH)
            row += [small.cell(), setup.board.score(target, job, growth(small, large))]
        rows.append(row)
    header = " | ".join(["mesh", *(f"{mode} | growth" for mode in setup.modes)])
    print_table("hard: ms with a tenth of the parts, and how many times as long the whole mesh takes", header, rows)
    return results


def tidy(setup: Setup) -> Results:
    """The workloads beside every peer."""
    runs = race_peers(setup, "tidy", setup.chosen(setup.inputs.workloads), ["default"], lambda title, *_: Target(title))
    return {job: as_results(run) for job, run in runs.items()}
