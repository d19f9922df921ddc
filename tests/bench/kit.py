"""A small game kit, modelled as artists do: parts that overlap, hidden faces deleted, cloth and leaves as sheets."""

from collections.abc import Callable, Sequence

import numpy as np
from meshes import CUBE, CUBE_SIDES, Mesh, joined, triangles_of

# Rows of CUBE_SIDES.
X_ENDS, UNDERSIDE, TOP = (0, 1), (4,), (5,)


def block(corner: Sequence[float], size: Sequence[float], without: Sequence[int] = ()) -> Mesh:
    return Mesh(CUBE * size + corner, triangles_of(np.delete(CUBE_SIDES, list(without), axis=0)))


def sheet(x: object, y: object, z: object) -> Mesh:
    """The surface through a grid of points."""
    points = np.stack(np.broadcast_arrays(np.asarray(x), np.asarray(y), np.asarray(z)), axis=-1)
    n = np.arange(points[..., 0].size).reshape(points.shape[:2])
    quads = np.stack([n[:-1, :-1], n[1:, :-1], n[1:, 1:], n[:-1, 1:]], axis=-1).reshape(-1, 4)
    return Mesh(points.reshape(-1, 3), triangles_of(quads))


def lathe(radii: Sequence[float], heights: Sequence[float], x: float = 0, y: float = 0) -> Mesh:
    """An upright tube, open at each end whose radius is not 0."""
    angles = (np.arange(17) % 16 * np.pi / 8)[:, None]
    return sheet(x + np.cos(angles) * radii, y + np.sin(angles) * radii, heights)


def barrel() -> Mesh:
    hoops = [lathe((0.42, 0.49, 0.49, 0.42), (z, z, z + 0.08, z + 0.08)) for z in (0.25, 0.87)]
    return joined([lathe((0.38, 0.46, 0.48, 0.46, 0.38, 0), (0, 0.3, 0.6, 0.9, 1.2, 1.2)), *hoops])


def crate_stack() -> Mesh:
    parts = []
    for x, y, z in ((0, 0, 0), (1.02, 0.1, 0), (0.45, 0.05, 1)):
        parts.append(block((x + 0.05, y + 0.05, z), (0.9, 0.9, 0.95), UNDERSIDE))
        for a, b in ((0, 0), (0, 0.88), (0.88, 0), (0.88, 0.88)):
            parts.append(block((x + a, y + b, z), (0.12, 0.12, 1), UNDERSIDE))
            parts.append(block((x + 0.06, y + a, z + b), (0.88, 0.12, 0.12), X_ENDS))
    return joined(parts)


def fence() -> Mesh:
    posts = [block((x, -0.1, 0), (0.2, 0.2, 1.3), UNDERSIDE) for x in (0, 2.8)]
    rails = [block((0.1, -0.05, z), (2.8, 0.1, 0.1), X_ENDS) for z in (0.2, 1)]
    return joined(posts + rails + [lathe((0.03, 0.03), (0.25, 1.05), x / 4) for x in range(2, 11)])


def table() -> Mesh:
    legs = [block((x, y, 0), (0.1, 0.1, 0.75), TOP) for x in (-0.7, 0.6) for y in (-0.4, 0.3)]
    across, drop = np.array([-0.55, -0.51, 0.51, 0.55]), np.array([0.5, 0.81, 0.81, 0.5])
    cloth = sheet(np.array([[-0.4], [0.4]]), across, drop)
    return joined([block((-0.8, -0.5, 0.72), (1.6, 1, 0.08)), cloth, *legs])


def banner() -> Mesh:
    x, z = np.mgrid[0:1:17j, 1:2:5j]
    return joined([lathe((0.04, 0.04, 0), (0, 2.1, 2.2)), sheet(x, 0.1 * x * np.sin(9 * x), z)])


def pine() -> Mesh:
    tiers = [lathe((0.9 - 0.18 * n, 0), (0.5 + 0.45 * n, 1.4 + 0.45 * n)) for n in range(4)]
    return joined([lathe((0.16, 0.1), (0, 1.2)), *tiers])


def potted_plant() -> Mesh:
    along, across = np.mgrid[0:1:7j, -0.05:0.05:2j]
    leaves = []
    for n in range(12):
        cos, sin, height = np.cos(2.4 * n), np.sin(2.4 * n), 0.3 + (1 + n / 8) * along * (1 - 0.7 * along)
        leaves.append(sheet(0.6 * along * cos - across * sin, 0.6 * along * sin + across * cos, height))
    return joined([lathe((0, 0.2, 0.3, 0.26, 0.25, 0), (0, 0, 0.4, 0.4, 0.33, 0.33)), *leaves])


def paved_floor() -> Mesh:
    stones = [
        block((0.05 + 0.39 * i, 0.05 + 0.39 * j, 0.08), (0.34, 0.34, 0.05 + 0.01 * ((i + 2 * j) % 3)), UNDERSIDE)
        for i, j in np.ndindex(5, 5)
    ]
    return joined([block((0, 0, 0), (2, 2, 0.1), UNDERSIDE), *stones])


KIT: tuple[Callable[[], Mesh], ...] = (banner, barrel, crate_stack, fence, paved_floor, pine, potted_plant, table)
