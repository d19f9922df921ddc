"""Reads and writes well-formed mesh files. sdfbake's own readers forgive far more."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from glb import read_glb
from meshes import Mesh

STL_HEADER_BYTES = 84
STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
PLY_FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])
PLY_HEADER = """ply
format binary_little_endian 1.0
element vertex {}
property float x
property float y
property float z
element face {}
property list uchar int vertex_indices
end_header
"""


def read_obj(path: Path) -> Mesh:
    """Polygons are cut as fans."""
    points: list[list[bytes]] = []
    triangles: list[tuple[int, int, int]] = []
    for line in path.read_bytes().splitlines():
        keyword, *words = line.partition(b"#")[0].split() or [b""]
        if keyword == b"v":
            points.append(words[:3])
        elif keyword == b"f":
            numbers = [int(word.partition(b"/")[0]) for word in words]
            corners = [number - 1 if number > 0 else len(points) + number for number in numbers]
            for last in range(2, len(corners)):
                triangles.append((corners[0], corners[last - 1], corners[last]))
    return Mesh(np.array(points).astype(float), np.array(triangles))


def read_stl(path: Path) -> Mesh:
    data = path.read_bytes()
    count = int.from_bytes(data[STL_HEADER_BYTES - 4 : STL_HEADER_BYTES], "little")
    if STL_HEADER_BYTES + count * STL_RECORD.itemsize <= len(data):
        corners = np.frombuffer(data, STL_RECORD, count, STL_HEADER_BYTES)["corners"]
    else:
        corners = np.array(re.findall(rb"vertex\s+(\S+)\s+(\S+)\s+(\S+)", data, re.IGNORECASE))
    points = corners.reshape(-1, 3).astype(float)
    return Mesh(points, np.arange(len(points)).reshape(-1, 3))


READERS = {".obj": read_obj, ".stl": read_stl, ".glb": read_glb}


@lru_cache(maxsize=8)
def read_mesh(path: Path) -> Mesh:
    return READERS[path.suffix.lower()](path)


def write_obj(mesh: Mesh, path: Path, decimals: int = 8) -> Path:
    with path.open("w") as file:
        for line, rows in (
            ("v" + f" %.{decimals}f" * 3 + "\n", mesh.points),
            ("f" + " %d" * len(mesh.faces[0]) + "\n", mesh.faces + 1),
        ):
            for chunk in np.array_split(rows, 64):
                file.write(line * len(chunk) % tuple(chunk.ravel().tolist()))
    return path


def write_ply(mesh: Mesh, path: Path) -> Path:
    """Binary, with float32 coordinates. The faces must be triangles."""
    faces = np.empty(len(mesh.faces), PLY_FACE)
    faces["count"], faces["corners"] = 3, mesh.faces
    with path.open("wb") as file:
        file.write(PLY_HEADER.format(len(mesh.points), len(faces)).encode())
        mesh.points.astype("<f4").tofile(file)
        faces.tofile(file)
    return path
