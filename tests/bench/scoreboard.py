"""Collects what a run's jobs say about the targets, about `auto`, and about the hashes."""

from dataclasses import dataclass, field

from race import Timing
from tables import print_table
from targets import AUTO_SLACK_MS, AUTO_SLACK_SHARE, Target, auto_over_allowance, print_targets

AUTO_RULE = f"the better back end's time plus {AUTO_SLACK_SHARE:.0%} or {AUTO_SLACK_MS} ms"


@dataclass
class Scoreboard:
    targets: dict[str, Target] = field(default_factory=dict)
    hashes: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    auto_rows: list[list[object]] = field(default_factory=list)

    def score(self, target: Target, job: str, figure: float) -> float:
        """Targets with one title are the same target."""
        self.targets.setdefault(target.title, target).figures[job] = figure
        return figure

    def check_bakes(self, suite: str, job: str, bakes: dict[str, Timing]) -> None:
        """`bakes` are of one field, by back end or by any other name."""
        hashes = {name: timing.hashes for name, timing in bakes.items() if timing.hashes}
        if sum(map(len, hashes.values())) > 1:
            self.hashes[f"{suite}: {job}"] = hashes
        if {"auto", "cpu", "cuda"} <= bakes.keys():
            auto, cpu, cuda = bakes["auto"], bakes["cpu"], bakes["cuda"]
            target = Target(f"{suite}: auto / allowance", at_most=1)
            share = self.score(target, job, auto_over_allowance(auto, (cpu, cuda)))
            choice = "-" if auto.failure else "cuda" if auto.medians["device_ms"] else "cpu"
            self.auto_rows.append([job, choice, auto.cell(), cpu.cell(), cuda.cell(), share])

    @property
    def disagreements(self) -> dict[str, dict[str, list[str]]]:
        return {job: found for job, found in self.hashes.items() if len(set().union(*found.values())) > 1}

    def print_auto(self) -> None:
        """The jobs since the last call."""
        if self.auto_rows:
            title = f"auto, in ms. Its allowance is {AUTO_RULE}"
            print_table(title, "job | auto took | auto | cpu | cuda | auto / allowance", self.auto_rows)
            self.auto_rows.clear()

    def print_summary(self) -> None:
        print_targets(list(self.targets.values()))
        if self.hashes:
            agreed = len(self.hashes) - len(self.disagreements)
            print(f"\nThe hashes of all runs agree for {agreed} of {len(self.hashes)} fields compared.")
        for job, found in self.disagreements.items():
            print(f"- HASHES DIFFER for {job}: {found}")
