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


def launch(*command: object) -> tuple[Sample, list[str]]:
    """The wall time and peak memory of a command, and the lines that it printed."""
    words = [str(word) for word in command]
    launcher = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py"))]
    done = subprocess.run(launcher + words, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"{shlex.join(words)} exited with {done.returncode}:\n{done.stderr}")
    *lines, last = filter(None, done.stdout.splitlines())
    wall_ms, peak_kib = map(float, last.split())
    return {"ms": wall_ms, "peak_mb": peak_kib * 1024 / BYTES_PER_MB}, lines


def medians(repeats: int, run: Callable[..., Sample], *arguments: object) -> Sample:
    samples = [run(*arguments) for _ in range(repeats)]
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


@dataclass
class Programs:
    """Each method gives the medians of repeated runs. Every run writes to an empty folder."""

    folder: Path | None
    scratch: Path
    repeats: int
    peer_repeats: int

    def find(self, name: str) -> str:
        path = shutil.which(name, path=self.folder) or shutil.which(name)
        return path or sys.exit(f"{name} is neither in --programs nor on PATH; scripts/bench provides it")

    @cached_property
    def devices(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in launch(self.find("sdfbake"), "devices", "--json")[1]]

    @property
    def backends(self) -> list[str]:
        """cpu, and cuda if there is a GPU."""
        return sorted({device["backend"] for device in self.devices})

    def bake(self, source: Path, backend: str, *options: object) -> Sample:
        """`source` is a mesh, or a folder of them; the stage times are then the last one's."""
        return medians(self.repeats, self._bake, source, "--backend", backend, *options)

    def vdb_tool(self, mesh: Path, voxel_size: float) -> Sample:
        command = ["-quiet", "-read", mesh, "-mesh2ls", f"voxel={voxel_size!r}", "width=3", "-write"]
        return self._peer(self.find("vdb_tool"), *command, self._outputs / "peer.vdb")

    def vdb_tool_loop(self, meshes: list[Path], voxel_size: float) -> Sample:
        loop = """tool=$1 voxel=$2 outputs=$3; shift 3
            for mesh; do
              "$tool" -quiet -read "$mesh" -mesh2ls "voxel=$voxel" width=3 -write "$outputs/${mesh##*/}.vdb"
            done"""
        return self._peer(self.find("sh"), "-ec", loop, "sh", self.find("vdb_tool"), voxel_size, self._outputs, *meshes)

    def mesh_to_level_set(self, mesh: Path, voxel_size: float) -> Sample:
        return medians(self.peer_repeats, self._self_timed, "sdfbake_openvdb_bench", mesh, voxel_size)

    def read(self, mesh: Path, reader: str) -> Sample:
        repeats = self.repeats if reader == "ours" else self.peer_repeats
        sample = medians(repeats, self._self_timed, "sdfbake_read_bench", mesh, reader)
        return sample | {"file_mb": mesh.stat().st_size / BYTES_PER_MB}

    @property
    def _outputs(self) -> Path:
        return self.scratch / "outputs"

    def _write(self, *command: object) -> tuple[Sample, list[str]]:
        self._outputs.mkdir()
        sample, lines = launch(*command)
        size = sum(path.stat().st_size for path in self._outputs.rglob("*.vdb"))
        shutil.rmtree(self._outputs)
        if size == 0:
            sys.exit(f"{shlex.join(map(str, command))} wrote no field")
        return sample | {"file_mb": size / BYTES_PER_MB}, lines

    def _peer(self, *command: object) -> Sample:
        return medians(self.peer_repeats, lambda: self._write(*command)[0])

    def _bake(self, *arguments: object) -> Sample:
        sample, lines = self._write(self.find("sdfbake"), *arguments, "-q", "--json", "-o", f"{self._outputs}{os.sep}")
        report = json.loads(lines[-1])
        sample |= {key: report[key] for key in ("triangles", "voxel_size", "active_voxels")}
        # Every back end but cuda spends no time on a device.
        sample |= {
            f"{stage}_ms": report["timings_ms"].get(stage, 0) for stage in ("read", "compute", "write", "device")
        }
        return sample

    def _self_timed(self, name: str, *arguments: object) -> Sample:
        sample, lines = launch(self.find(name), *arguments)
        return sample | dict(json.loads(lines[-1]))
