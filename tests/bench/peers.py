"""The OpenVDB programs that are timed as whole commands, and the files that they are handed."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from measure import Programs, RunFailed, Sample, launch, vdb_tool_arguments
from mesh_files import read_mesh, write_ply
from race import Entrant
from workloads import Workload

VDB_TOOL = "vdb_tool"
# vdb_tool reads no GLB and misreads some STL.
VDB_TOOL_SUFFIXES = (".obj", ".ply")


@dataclass(frozen=True)
class Peer:
    name: str
    program: str

    @property
    def is_vdb_tool(self) -> bool:
        return Path(self.program).name == VDB_TOOL


def find_peers(programs: Programs, second: str | None) -> list[Peer]:
    """`second` is another vdb_tool, or a build of openvdb_bench.cpp."""
    first = programs.look_for(VDB_TOOL)
    peers = [Peer(VDB_TOOL, first)] if first else []
    if second:
        peer = Peer(f"second {VDB_TOOL}", second)
        peers.append(peer if peer.is_vdb_tool else Peer(launch(second, "--version")[1][0], second))
    return peers


def copy_as_ply(workload: Workload, voxel_size: float, path: Path) -> Path:
    try:
        mesh = read_mesh(workload.mesh)
        longest_side = np.ptp(mesh.points[mesh.faces.ravel()], axis=0).max()
    except (ValueError, LookupError, TypeError, struct.error) as error:
        raise RunFailed("no copy", f"the benchmark cannot convert {workload.mesh}: {error!r}") from error
    if not np.isclose(longest_side / workload.resolution, voxel_size, rtol=1e-4, atol=0):
        raise RunFailed("no copy", f"the benchmark and sdfbake read {workload.mesh} differently")
    return write_ply(mesh, path)


def peer_entrants(peers: list[Peer], programs: Programs, workload: Workload, limit_s: float) -> dict[str, Entrant]:
    """Each converts the mesh at sdfbake's voxel size: from its own file if it can, or else from a binary PLY."""
    output = programs.outputs / "peer.vdb"

    @cache
    def voxel_size() -> float:
        options = ("-r", workload.resolution, "--unsigned", "--backend", "cpu")
        return programs.bake_once(programs.find("sdfbake"), workload.mesh, *options, limit_s=limit_s)[0]["voxel_size"]

    @cache
    def copy() -> Path:
        return copy_as_ply(workload, voxel_size(), programs.scratch / "copy.ply")

    def convert(peer: Peer, mesh: Path) -> tuple[Sample, str]:
        arguments = vdb_tool_arguments(mesh, voxel_size(), output) if peer.is_vdb_tool else [mesh, voxel_size(), output]
        return programs.write_once(peer.program, *arguments, limit_s=limit_s)[0], ""

    def runner(peer: Peer) -> Callable[[], tuple[Sample, str]]:
        reads_original = peer.is_vdb_tool and workload.mesh.suffix.lower() in VDB_TOOL_SUFFIXES

        def run() -> tuple[Sample, str]:
            nonlocal reads_original
            if reads_original:
                try:
                    return convert(peer, workload.mesh)
                except RunFailed as error:
                    if error.timed_out:
                        raise
                    reads_original = False
            return convert(peer, copy())

        return run

    return {peer.name: Entrant(runner(peer), programs.peer_repeats) for peer in peers}
