"""The meshes that the benchmark generates, and the ones that it derives from others."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Mesh:
    points: Array  # a row for each point
    faces: Array  # a row of point numbers, from 0, for each face

    def write(self, path: Path) -> Path:
        with path.open("w") as file:
            for line, rows in (
                ("v %.8f %.8f %.8f\n", self.points),
                ("f" + " %d" * len(self.faces[0]) + "\n", self.faces + 1),
            ):
                for chunk in np.array_split(rows, 64):
                    file.write(line * len(chunk) % tuple(chunk.ravel().tolist()))
        return path


@cache
def read_obj(path: Path) -> Mesh:
    """Enough of OBJ for well-formed files. Polygons are cut as fans."""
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


def tilted(points: Array) -> Array:
    """Turned so that no flat face lines up with the grid."""
    rotation = np.array([[15, -12, 16], [20, 9, -12], [0, 20, 15]]) / 25
    return np.asarray(points @ rotation.T)


def ring_angles(triangles: int) -> tuple[Array, Array]:
    """A grid of angles around a ring and around its tube, for about that many triangles."""
    steps = max(4, round((triangles / 4) ** 0.5))
    around, tube = np.mgrid[: 2 * steps, :steps] * np.pi / steps
    return around, 2 * tube


def ring(around: Array, radius: Array, height: Array) -> Mesh:
    """The closed surface through a grid of points that wraps both ways."""
    points = np.stack([radius * np.cos(around), radius * np.sin(around), height], axis=-1)
    a = np.arange(around.size).reshape(around.shape)
    b, d = np.roll(a, -1, axis=0), np.roll(a, -1, axis=1)
    c = np.roll(b, -1, axis=1)
    return Mesh(tilted(points.reshape(-1, 3)), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def bumpy_ring(triangles: int) -> Mesh:
    around, tube = ring_angles(triangles)
    thickness = 0.13 + 0.02 * np.sin(5 * around) * np.cos(3 * tube)
    return ring(around, 0.35 + thickness * np.cos(tube), thickness * np.sin(tube))


def gear(triangles: int) -> Mesh:
    """A ring of square section, with teeth."""
    around, tube = ring_angles(triangles)
    to_square = 1 / np.maximum(abs(np.cos(tube)), abs(np.sin(tube)))
    outward = np.cos(tube) * to_square
    teeth = 0.04 * (np.sin(12 * around) > 0) * np.maximum(outward, 0)
    return ring(around, 0.36 + 0.1 * outward + teeth, 0.1 * np.sin(tube) * to_square)


def box() -> Mesh:
    corners = np.array([[x, y, z] for x in (0, 1) for y in (0, 0.8) for z in (0, 0.6)])
    sides = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return Mesh(tilted(corners), sides[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def with_holes(mesh: Mesh) -> Mesh:
    """Five round holes."""
    centres = mesh.points[mesh.faces].mean(axis=1)
    holes = centres[:: len(centres) // 5 + 1]
    return Mesh(mesh.points, mesh.faces[np.linalg.norm(centres[:, None] - holes, axis=2).min(axis=1) > 0.04])


def cracked(mesh: Mesh) -> Mesh:
    """Every triangle shrunk by 1%, so that none touches another."""
    corners = mesh.points[mesh.faces]
    points = (0.99 * corners + 0.01 * corners.mean(axis=1, keepdims=True)).reshape(-1, 3)
    return Mesh(points, np.arange(len(points)).reshape(-1, 3))


def first_tenth(mesh: Mesh) -> Mesh:
    used, faces = np.unique(mesh.faces[: len(mesh.faces) // 10 + 1], return_inverse=True)
    return Mesh(mesh.points[used], faces.reshape(-1, 3))


def star(corners: int) -> Mesh:
    """One polygon, with every other corner concave."""
    numbers = np.arange(corners)
    angle, radius = numbers * 2 * np.pi / corners, 1 - 0.1 * (numbers % 2)
    return Mesh(np.stack([radius * np.cos(angle), radius * np.sin(angle), 0 * angle], axis=-1), numbers[None])
