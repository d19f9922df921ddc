#!/usr/bin/env python3
"""Writes the sample meshes: data/generate.py [FOLDER]. The default folder is this script's own."""

import math
import struct
import sys
from pathlib import Path

Point = tuple[float, float, float]
Face = tuple[int, ...]
Mesh = tuple[list[Point], list[Face]]


def minus(a: Point, b: Point) -> Point:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def cross(a: Point, b: Point) -> Point:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Point) -> Point:
    size = math.hypot(*a)
    return (a[0] / size, a[1] / size, a[2] / size)


def tube_faces(rings: int, sides: int, closed: bool) -> list[Face]:
    """The quads between rings of `sides` points each."""

    def at(ring: int, side: int) -> int:
        return ring % rings * sides + side % sides

    return [
        (at(ring, side), at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side))
        for ring in range(rings if closed else rings - 1)
        for side in range(sides)
    ]


def knot(rings: int = 192, sides: int = 20, radius: float = 0.38) -> Mesh:
    """A closed tube along a trefoil."""

    def centre(t: float) -> Point:
        reach = 2 + 0.9 * math.cos(3 * t)
        return (reach * math.cos(2 * t), reach * math.sin(2 * t), 0.9 * math.sin(3 * t))

    points: list[Point] = []
    for ring in range(rings):
        t = math.tau * ring / rings
        along = minus(centre(t + 1e-4), centre(t - 1e-4))
        u = unit(cross((0, 0, 1), along))
        v = unit(cross(along, u))
        for side in range(sides):
            a, b = radius * math.cos(math.tau * side / sides), radius * math.sin(math.tau * side / sides)
            x, y, z = (centre(t)[i] + a * u[i] + b * v[i] for i in range(3))
            points.append((x, y, z))
    return points, tube_faces(rings, sides, closed=True)


def bracket() -> Mesh:
    """A closed L with unequal arms and a sloping top, off the origin: it has no symmetry."""
    outline = [(0.625, 0.75), (0.625, 1.625), (0.125, 1.625), (0.125, 0.375), (2.125, 0.375), (2.125, 0.75)]
    points = [(x, y, -0.25) for x, y in outline] + [(x, y, 0.5 - x / 8 + y / 16) for x, y in outline]
    faces = [triangle for a, b, c, d in tube_faces(2, 6, closed=False) for triangle in ((a, b, c), (a, c, d))]
    caps = [triangle for i in range(1, 5) for triangle in ((0, i + 1, i), (6, 6 + i, 7 + i))]
    return points, [*faces, *caps]


def cup(rings: int = 12, sides: int = 32) -> Mesh:
    """A single wall with a bottom and an open top, for --fill-holes and for --unsigned --offset."""
    points: list[Point] = []
    for ring in range(rings):
        height = ring / (rings - 1)
        reach = 0.3 + 0.2 * math.sqrt(height)
        angles = (math.tau * side / sides for side in range(sides))
        points += [(reach * math.cos(angle), reach * math.sin(angle), height) for angle in angles]
    return points, [*tube_faces(rings, sides, closed=False), tuple(reversed(range(sides)))]


def point_text(point: Point) -> str:
    return " ".join(f"{round(value, 5) + 0.0:g}" for value in point)


def as_obj(mesh: Mesh) -> bytes:
    points, faces = mesh
    lines = [f"v {point_text(point)}" for point in points]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    return "\n".join([*lines, ""]).encode()


def as_ply(mesh: Mesh) -> bytes:
    points, faces = mesh
    lines = ["ply", "format ascii 1.0", f"element vertex {len(points)}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    lines += [point_text(point) for point in points]
    lines += [" ".join(map(str, (len(face), *face))) for face in faces]
    return "\n".join([*lines, ""]).encode()


def as_stl(mesh: Mesh) -> bytes:
    points, faces = mesh
    data = struct.pack("<80sI", b"sdfbake sample", len(faces))
    for a, b, c in ([points[corner] for corner in face] for face in faces):
        data += struct.pack("<12fH", *unit(cross(minus(b, a), minus(c, a))), *a, *b, *c, 0)
    return data


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    (folder / "knot.obj").write_bytes(as_obj(knot()))
    (folder / "bracket.stl").write_bytes(as_stl(bracket()))
    (folder / "cup.ply").write_bytes(as_ply(cup()))


if __name__ == "__main__":
    main()
