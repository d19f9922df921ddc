"""The speed targets, and whether the figures meet them."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field

from race import Timing
from tables import cell, print_table

ASSET_MEAN_SPEEDUP = 15
ASSET_SPEEDUP = 5
HARD_SPEEDUP = 1
HARD_GROWTH = 15
WORKLOAD_SPEEDUP = 1
FULL_CPU_SPEEDUP = 2
FULL_DEVICE_SPEEDUP = 2.5
LARGE_FULL_DEVICE_MS = 60
DENSE_SPEEDUP = 2.0
DENSEST_MS = 550.0
REMESH_SPEEDUP = 8
REMESH_MEMORY_SHARE = 0.5
DIFF_BAKES = 3
QUERY_SPEEDUP = 3
# On an H100: cumesh2sdf's time for a dense 512³, and a fifth of cubvh's for a million signed queries.
CARD_MS: dict[str, dict[str, float]] = {
    "spot": {"dense": 4.3, "queries": 19, "Shape": 100},
    "stanford-bunny": {"dense": 7.8, "queries": 30, "Shape": 100},
    "spot-1.5m": {"dense": 70, "queries": 49, "Shape": 100},
}
AUTO_SLACK_SHARE = 0.15
AUTO_SLACK_MS = 20

MET, MISSED, UNDECIDED = "met", "MISSED", "undecided"
# What a figure is when there is none: a failure of ours misses the target, and one of a peer's leaves it undecided.
WE_FAILED, PEER_FAILED = math.inf, math.nan


def speedup(ours: Timing, peer: Timing, key: str = "ms") -> float:
    if ours.failure or peer.failure:
        return WE_FAILED if ours.failure else PEER_FAILED
    return peer.medians[key] / ours.medians[key]


def memory_share(ours: Timing, peer: Timing) -> float:
    if ours.failure or peer.failure:
        return WE_FAILED if ours.failure else PEER_FAILED
    return ours.medians["peak_mb"] / peer.medians["peak_mb"]


def growth(small: Timing, large: Timing) -> float:
    return WE_FAILED if small.failure or large.failure else large.medians["ms"] / small.medians["ms"]


def time_of(ours: Timing, key: str = "ms") -> float:
    return WE_FAILED if ours.failure else ours.medians[key]


def auto_over_allowance(auto: Timing, backends: Iterable[Timing]) -> float:
    best_ms = min(map(time_of, backends))
    if auto.failure or best_ms == WE_FAILED:
        return WE_FAILED
    return auto.medians["ms"] / (best_ms + max(AUTO_SLACK_SHARE * best_ms, AUTO_SLACK_MS))


@dataclass
class Target:
    """A figure for each job. Higher is better, unless there is an `at_most`. Without bounds it is only reported."""

    title: str
    at_least: float = 0
    mean_at_least: float = 0
    at_most: float = math.inf
    figures: dict[str, float] = field(default_factory=dict)

    @property
    def measured(self) -> dict[str, float]:
        return {job: figure for job, figure in self.figures.items() if math.isfinite(figure)}

    @property
    def mean(self) -> float:
        return statistics.geometric_mean(self.measured.values()) if self.measured else math.nan

    @property
    def goal(self) -> str:
        goals = [f"mean ≥ {self.mean_at_least:g}"] if self.mean_at_least else []
        goals += [f"each ≥ {self.at_least:g}"] if self.at_least else []
        goals += [f"each ≤ {self.at_most:g}"] if self.at_most < math.inf else []
        return ", ".join(goals)

    @property
    def misses(self) -> list[str]:
        return [
            job
            for job, figure in self.figures.items()
            if figure == WE_FAILED or figure < self.at_least or figure > self.at_most
        ]

    @property
    def worst(self) -> str:
        failed = [job for job, figure in self.figures.items() if figure == WE_FAILED]
        if failed or not self.measured:
            return f"no time ({failed[0]})" if failed else "-"
        job = (max if self.at_most < math.inf else min)(self.measured, key=self.figures.__getitem__)
        return f"{cell(self.figures[job])} ({job})"

    @property
    def verdict(self) -> str:
        if not self.goal:
            return ""
        if self.misses or self.mean < self.mean_at_least:
            return MISSED
        return MET if self.figures and len(self.measured) == len(self.figures) else UNDECIDED

    def summary(self) -> dict[str, object]:
        return {
            "target": self.title,
            "jobs timed": f"{len(self.measured)} of {len(self.figures)}",
            "geometric mean": self.mean if self.measured else "-",
            "worst": self.worst,
            "goal": self.goal,
            "jobs that miss": len(self.misses) if self.goal else "",
            "verdict": self.verdict,
        }


def print_targets(targets: list[Target]) -> None:
    if summaries := [target.summary() for target in targets]:
        print_table("Targets", " | ".join(summaries[0]), [list(summary.values()) for summary in summaries])
