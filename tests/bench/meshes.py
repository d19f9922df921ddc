"""The meshes that the benchmark generates, and the ones that it derives from others."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
CUBE = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
CUBE_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


@dataclass(frozen=True)
class Mesh:
    points: Array  # a row for each point
    faces: Array  # a row of point numbers, from 0, for each face


def triangles_of(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def joined(parts: Iterable[Mesh]) -> Mesh:
    points, faces, first = [], [], 0
    for part in parts:
        points.append(part.points)
        faces.append(part.faces + first)
        first += len(part.points)
    return Mesh(np.vstack(points), np.vstack(faces))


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
    return Mesh(tilted(CUBE * [1, 0.8, 0.6]), triangles_of(CUBE_SIDES))


def tilted_cube() -> Mesh:
    """Twelve triangles, each spanning most of the grid along all three axes."""
    rotation = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
    return Mesh((2 * CUBE - 1) @ rotation.T, triangles_of(CUBE_SIDES))


def subdivided(mesh: Mesh, times: int) -> Mesh:
    """Each time, every triangle is split in four at its edges' midpoints. The surface stays the same."""
    for _ in range(times):
        points, count = mesh.points, len(mesh.points)
        edges = np.sort(mesh.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
        keys, numbers = np.unique(edges[:, 0] * count + edges[:, 1], return_inverse=True)
        middles = (points[keys // count] + points[keys % count]) / 2
        (a, b, c), (ab, bc, ca) = mesh.faces.T, (numbers.reshape(-1, 3) + count).T
        faces = np.stack([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca], axis=1).reshape(-1, 3)
        mesh = Mesh(np.vstack([points, middles]), faces)
    return mesh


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
