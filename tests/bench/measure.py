"""Runs the programs under test and takes their times and peak memory."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

# What one run measured: "ms" and "peak_mb", and whatever else the program reports.
Sample = dict[str, float]
BYTES_PER_MB = 1e6
# A grid with any voxel in it is larger: the masks of one upper node take 8 KiB.
EMPTY_VDB_BYTES = 4096


class RunFailed(Exception):
    """A run that gave no time."""

    def __init__(self, reason: str, details: str, timed_out: bool = False) -> None:
        super().__init__(f"{reason}: {details}")
        self.reason = reason  # short enough for a table's cell
        self.timed_out = timed_out


def launch(*command: object, limit_s: float = 0, code: int = 0) -> tuple[Sample, list[str]]:
    """The wall time and peak memory of a command that has to exit with `code`, and the lines that it printed."""
    words = [str(word) for word in command]
    launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py")), str(limit_s)]
    done = subprocess.run(launcher + words, capture_output=True, text=True, errors="replace")
    details = f"{shlex.join(words)}\n{done.stderr}".strip()
    if not done.stdout:
        raise RunFailed("did not start", details)
    *lines, last = filter(None, done.stdout.splitlines())
    wall_ms, peak_kib = map(float, last.split())
    if 0 < limit_s * 1000 <= wall_ms:
        raise RunFailed(f"over {limit_s:g} s", details, timed_out=True)
    if done.returncode != code:
        raise RunFailed(f"exit {done.returncode}", details)
    return {"ms": wall_ms, "peak_mb": peak_kib * 1024 / BYTES_PER_MB}, lines


def median_of(samples: list[Sample]) -> Sample:
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


def medians(repeats: int, run: Callable[..., Sample], *arguments: object) -> Sample:
    return median_of([run(*arguments) for _ in range(repeats)])


def vdb_tool_arguments(mesh: Path, voxel_size: float, output: Path) -> list[object]:
    return ["-quiet", "-read", mesh, "-mesh2ls", f"voxel={voxel_size!r}", "width=3", "-write", output]


@dataclass
class Programs:
    """Every run writes to an empty folder. Methods give the medians of repeated runs, unless named `_once`."""

    folder: Path | None
    scratch: Path
    repeats: int
    peer_repeats: int
    use_gpu: bool

    def look_for(self, name: str) -> str | None:
        return shutil.which(name, path=self.folder) or shutil.which(name)

    def find(self, name: str) -> str:
        return self.look_for(name) or sys.exit(f"{name} is not in --programs or on PATH; scripts/bench provides it")

    @cached_property
    def devices(self) -> list[dict[str, Any]]:
        devices = [json.loads(line) for line in launch(self.find("sdfbake"), "devices", "--json")[1]]
        return [device for device in devices if self.use_gpu or device["backend"] == "cpu"]

    @property
    def backends(self) -> list[str]:
        """cpu, and cuda if there is a GPU."""
        return sorted({device["backend"] for device in self.devices})

    def bake(self, source: Path, backend: str, *options: object) -> Sample:
        """`source` is a mesh, or a folder of them; the stage times are then the last one's."""
        return medians(
            self.repeats, lambda: self.bake_once(self.find("sdfbake"), source, "--backend", backend, *options)[0]
        )

    def vdb_tool(self, mesh: Path, voxel_size: float) -> Sample:
        return self._peer(self.find("vdb_tool"), *vdb_tool_arguments(mesh, voxel_size, self.outputs / "peer.vdb"))

    def vdb_tool_loop(self, meshes: list[Path], voxel_size: float) -> Sample:
        loop = """tool=$1 voxel=$2 outputs=$3; shift 3
            for mesh; do
              "$tool" -quiet -read "$mesh" -mesh2ls "voxel=$voxel" width=3 -write "$outputs/${mesh##*/}.vdb"
            done"""
        return self._peer(self.find("sh"), "-ec", loop, "sh", self.find("vdb_tool"), voxel_size, self.outputs, *meshes)

    def mesh_to_level_set(self, ply: Path, voxel_size: float) -> Sample:
        return medians(self.peer_repeats, self._self_timed, "sdfbake_openvdb_bench", ply, voxel_size)

    def read(self, mesh: Path, reader: str) -> Sample:
        repeats = self.repeats if reader == "ours" else self.peer_repeats
        sample = medians(repeats, self._self_timed, "sdfbake_read_bench", mesh, reader)
        return sample | {"file_mb": mesh.stat().st_size / BYTES_PER_MB}

    @property
    def outputs(self) -> Path:
        return self.scratch / "outputs"

    def write_once(self, *command: object, limit_s: float = 0) -> tuple[Sample, list[str]]:
        """Runs a command that must leave VDB files in `outputs`: vdb_tool exits 0 after some errors."""
        self.outputs.mkdir()
        try:
            sample, lines = launch(*command, limit_s=limit_s)
            size = sum(path.stat().st_size for path in self.outputs.rglob("*.vdb"))
        finally:
            shutil.rmtree(self.outputs)
        if size < EMPTY_VDB_BYTES:
            raise RunFailed("no field", shlex.join(map(str, command)))
        return sample | {"file_mb": size / BYTES_PER_MB}, lines

    def bake_once(self, program: str, *arguments: object, limit_s: float = 0) -> tuple[Sample, str]:
        """Also gives the field's hash."""
        output = f"{self.outputs}{os.sep}"
        sample, lines = self.write_once(program, *arguments, "-q", "--json", "-o", output, limit_s=limit_s)
        report = json.loads(lines[-1])
        sample |= {key: report[key] for key in ("triangles", "voxel_size", "active_voxels")}
        # Every back end but cuda spends no time on a device.
        sample |= {
            f"{stage}_ms": report["timings_ms"].get(stage, 0) for stage in ("read", "compute", "write", "device")
        }
        return sample, report["hash"]

    def _peer(self, *command: object) -> Sample:
        return medians(self.peer_repeats, lambda: self.write_once(*command)[0])

    def _self_timed(self, name: str, *arguments: object) -> Sample:
        sample, lines = launch(self.find(name), *arguments)
        return sample | dict(json.loads(lines[-1]))
