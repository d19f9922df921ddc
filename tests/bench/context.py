"""What every section works with."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from measure import Programs, Sample, launch
from mesh_files import write_obj
from meshes import Mesh
from peers import Peer, peer_entrants
from race import Entrant, Timing
from scoreboard import Scoreboard
from workloads import Inputs, Workload

Results = dict[str, Any]


def as_results(timings: dict[str, Timing]) -> Results:
    return {name: asdict(timing) for name, timing in timings.items()}


@dataclass(frozen=True)
class Setup:
    programs: Programs
    inputs: Inputs
    peers: list[Peer]
    baseline: str | None
    modes: list[str]
    match: re.Pattern[str]
    stride: int
    limit_s: float
    peer_batch: int
    board: Scoreboard = field(default_factory=Scoreboard)

    @property
    def has_gpu(self) -> bool:
        return "cuda" in self.programs.backends

    @property
    def default_backend(self) -> str:
        """That of a command without --backend."""
        return "auto" if self.has_gpu else "cpu"

    @property
    def backends(self) -> list[str]:
        return ["auto", "cpu", "cuda"] if self.has_gpu else ["cpu"]

    def chosen(self, workloads: list[Workload]) -> list[Workload]:
        return [workload for workload in workloads if self.match.search(workload.name)]

    def save(self, name: str, mesh: Mesh) -> Path:
        return write_obj(mesh, self.programs.scratch / f"{name}.obj")

    def bake_on_each(self, source: Path, *options: object) -> dict[str, Sample]:
        return {backend: self.programs.bake(source, backend, *options) for backend in self.programs.backends}

    def bake_entrant(self, mesh: Path, backend: str, *options: object, program: str | None = None) -> Entrant:
        programs, command = self.programs, (mesh, "--backend", backend, *options)
        path = program or programs.find("sdfbake")
        return Entrant(lambda: programs.bake_once(path, *command, limit_s=self.limit_s), programs.repeats)

    def info_entrant(self, mesh: Path, *options: object) -> Entrant:
        command = (self.programs.find("sdfbake"), "info", mesh, *options, "--json")
        return Entrant(lambda: (launch(*command, limit_s=self.limit_s)[0], ""), self.programs.repeats)

    def peer_entrants(self, workload: Workload) -> dict[str, Entrant]:
        return peer_entrants(self.peers, self.programs, workload, self.limit_s)
