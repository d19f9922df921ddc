"""The suites that time sdfbake beside an older release of itself."""

from dataclasses import dataclass, field, replace

import targets
from context import Results, Setup, as_results
from race import Timing, race
from tables import print_header, print_row
from targets import Target, speedup, time_of
from workloads import Workload

# What is compared: a back end, and one of its times.
CLOCKS = {"auto": ("auto", "ms"), "cpu": ("cpu", "ms"), "cuda": ("cuda", "ms"), "device": ("cuda", "device_ms")}


@dataclass(frozen=True)
class Group:
    """Jobs that share their targets, which are given by clock."""

    title: str
    workloads: list[Workload]
    speedups: dict[str, float] = field(default_factory=dict)
    limits_ms: dict[str, float] = field(default_factory=dict)
    full: bool = False

    def options(self, workload: Workload) -> list[object]:
        return ["--fit", workload.resolution, "--full"] if self.full else ["-r", workload.resolution]


def race_baseline(setup: Setup, suite: str, group: Group, workload: Workload) -> dict[str, Timing]:
    job, mesh, options, entrants = workload.name, workload.mesh, group.options(workload), {}
    for backend in setup.backends:
        entrants[backend] = setup.bake_entrant(mesh, backend, *options)
        if setup.baseline:
            entrants[f"baseline {backend}"] = setup.bake_entrant(mesh, backend, *options, program=setup.baseline)
    timings = race(entrants)
    for clock, (backend, key) in CLOCKS.items():
        if backend not in timings:
            continue
        ours, old = timings[backend], timings.get(f"baseline {backend}", Timing(failure="no --baseline"))
        target = Target(f"{group.title}, {clock}: times as fast as the baseline", group.speedups.get(clock, 0))
        ratio = setup.board.score(target, job, speedup(ours, old, key))
        if clock in group.limits_ms:
            target = Target(f"{group.title}, {clock}: ms (the goal is for an H100)", at_most=group.limits_ms[clock])
            setup.board.score(target, job, time_of(ours, key))
        print_row([job, clock, ours.cell(key), old.cell(key), ratio, ours.cell("peak_mb"), old.cell("peak_mb")])
    setup.board.check_bakes(suite, job, timings)
    return timings


def run_groups(setup: Setup, suite: str, groups: list[Group]) -> Results:
    header = "job | on | ms | baseline's ms | times as fast | peak MB | baseline's peak MB"
    print_header(f"{suite}: the whole command, or the time on the device", header)
    return {
        workload.name: as_results(race_baseline(setup, suite, group, workload))
        for group in groups
        for workload in setup.chosen(group.workloads)
    }


def workloads(setup: Setup) -> Results:
    group = Group("workloads", setup.inputs.workloads, {setup.default_backend: targets.WORKLOAD_SPEEDUP})
    return run_groups(setup, "workloads", [group])


def full(setup: Setup) -> Results:
    inputs = setup.inputs
    jobs = [replace(job, resolution=256 // inputs.shrink) for job in (*inputs.workloads, inputs.hard("shaft"))]
    speedups = {"cpu": targets.FULL_CPU_SPEEDUP, "device": targets.FULL_DEVICE_SPEEDUP}
    groups = [Group("full fields", jobs, speedups, full=True)]
    if setup.has_gpu:
        large = replace(inputs.open, resolution=512 // inputs.shrink)
        groups.append(Group("large full field", [large], limits_ms={"device": targets.LARGE_FULL_DEVICE_MS}, full=True))
    return run_groups(setup, "full", groups)


def dense(setup: Setup) -> Results:
    inputs = setup.inputs
    job = replace(inputs.largest, resolution=256 // inputs.shrink)
    groups = [Group("dense mesh", [job], {"cpu": targets.DENSE_SPEEDUP})]
    if setup.has_gpu:
        speedups, limits_ms = {"auto": targets.DENSE_SPEEDUP}, {"auto": targets.DENSEST_MS}
        groups.append(Group("densest mesh", [inputs.densest(1024)], speedups, limits_ms))
    return run_groups(setup, "dense", groups)
