"""Ordinary meshes on which signs and repairs can grow faster than the job."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from meshes import CUBE, CUBE_SIDES, Array
from numpy.random import Generator

# Points, and faces of any number of corners.
Part = tuple[Array, list[list[int]]]
SIDES: list[list[int]] = CUBE_SIDES.tolist()


def rotation(rng: Generator) -> Array:
    q, _ = np.linalg.qr(rng.normal(size=(3, 3)))
    return np.asarray(q * np.sign(np.linalg.det(q)))


def foliage(count: int, rng: Generator) -> Iterator[Part]:
    """A ball of separate leaves."""
    leaf = np.array([[-1, -0.6, 0], [1, -0.6, 0], [1, 0.6, 0], [-1, 0.6, 0]]) * (5 / count) ** 0.5
    for _ in range(count):
        yield leaf @ rotation(rng) + rotation(rng)[0] * rng.random() ** (1 / 3), [[0, 1, 2, 3]]


def crates(count: int, rng: Generator) -> Iterator[Part]:
    """Overlapping boxes of one height on a floor; a third are mirrored."""
    for n in range(count):
        sides = [side[::-1] for side in SIDES] if n % 3 == 0 else SIDES
        yield CUBE * [0.2, 0.2, 0.1] + [rng.random(), rng.random(), 0], sides


def rubble(count: int, rng: Generator) -> Iterator[Part]:
    """Boxes that cross each other at every angle."""
    for _ in range(count):
        yield (CUBE - 0.5) * (1 + 2 * rng.random(3)) * 0.6 / count ** (1 / 3) @ rotation(rng) + rng.random(3), SIDES


def railings(count: int, rng: Generator) -> Iterator[Part]:
    """Crossed bars whose hidden ends were deleted."""
    rows = round((count / 2) ** 0.5)
    for i, j in np.ndindex(rows, rows):
        bar = CUBE * [rows, 0.3, 0.3] + [0, i + 0.2 * rng.random(), j]
        yield bar, SIDES[2:]
        yield bar[:, [1, 0, 2]] + [0, 0, 0.1], [side[::-1] for side in SIDES[2:]]


def shaft(count: int, rng: Generator) -> Iterator[Part]:
    """A CAD cylinder: long slivers, and a fan at each end."""
    angles = np.arange(count) * 2 * np.pi / count
    ring = np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    faces = []
    for i in range(count):
        j = (i + 1) % count
        faces += [[i, j, count + j, count + i], [2 * count, j, i], [2 * count + 1, count + i, count + j]]
    yield np.vstack([ring, ring + [0, 0, 3], [[0, 0, 0], [0, 0, 3]]]) @ rotation(rng), faces


def cells(count: int, rng: Generator) -> Iterator[Part]:
    """A volume mesh saved with all its cells' faces, each facing the same way along its axis."""
    side = round(count ** (1 / 3))
    for corner in np.ndindex(side, side, side):
        yield CUBE + corner, [SIDES[n] for n in (1, 3, 5)] + [SIDES[n][::-1] for n in (0, 2, 4)]


def soup(count: int, rng: Generator, miss: float = 1e-6) -> Iterator[Part]:
    """A torus whose triangles miss each other by a millionth."""
    around = round(count**0.5)
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, around + 1), np.linspace(0, 2 * np.pi, around // 2 + 1), indexing="ij")
    grid = np.stack([(1 + 0.45 * np.cos(v)) * np.cos(u), (1 + 0.45 * np.cos(v)) * np.sin(u), 0.45 * np.sin(v)], -1)
    for i, j in np.ndindex(around, around // 2):
        for corners in (grid[[i, i + 1, i + 1], [j, j, j + 1]], grid[[i, i + 1, i], [j, j + 1, j + 1]]):
            yield corners + rng.normal(size=(3, 3)) * miss, [[0, 1, 2]]


def shards(count: int, rng: Generator) -> Iterator[Part]:
    """The same, but by about a fiftieth of a voxel at 128."""
    return soup(count, rng, 4e-4)


def saved_turned(parts: Iterator[Part], rng: Generator) -> Iterator[Part]:
    """Off the axes, and with five decimals: faces that were flush no longer are."""
    turn = rotation(rng)
    return ((np.round(points @ turn, 5), faces) for points, faces in parts)


def turned_crates(count: int, rng: Generator) -> Iterator[Part]:
    return saved_turned(crates(count, rng), rng)


def turned_railings(count: int, rng: Generator) -> Iterator[Part]:
    return saved_turned(railings(count, rng), rng)


def turned_cells(count: int, rng: Generator) -> Iterator[Part]:
    return saved_turned(cells(count, rng), rng)


# The number of parts at scale 1.
KINDS: dict[Callable[[int, Generator], Iterator[Part]], int] = {
    foliage: 5000,
    crates: 1000,
    rubble: 5000,
    railings: 500,
    shaft: 5000,
    cells: 8000,
    soup: 100_000,
    shards: 100_000,
    turned_crates: 1000,
    turned_railings: 500,
    turned_cells: 8000,
}
NAMES = [kind.__name__ for kind in KINDS]


def write_all(folder: Path, scale: float) -> None:
    """NAME.obj for each kind. They draw on one stream of random numbers, so their order matters."""
    rng = np.random.default_rng(1)
    folder.mkdir(exist_ok=True)
    for kind, count in KINDS.items():
        with (folder / f"{kind.__name__}.obj").open("w") as file:
            first = 1
            for points, faces in kind(round(count * scale), rng):
                file.write("v %.9g %.9g %.9g\n" * len(points) % tuple(points.ravel()))
                file.writelines("f " + " ".join(str(first + i) for i in face) + "\n" for face in faces)
                first += len(points)
