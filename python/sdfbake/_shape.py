"""Shapes: exact distances at any point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import FEW_POINTS, CudaArray, as_floats, like, rows_of, to_card, to_host
from ._calls import run, warn
from ._handle import Handle
from ._mesh import Mesh, source_of
from ._options import BAKING, limits_in, on_card, text_of


class Answers(NamedTuple):
    """What is known of N points, as arrays of the points' library, on their device."""

    distance: Any
    """N values, negative inside."""
    gradient: Any
    """N×3 unit vectors toward rising distance."""
    closest: Any
    """N×3 nearest points of the surface."""
    face: Any
    """N int32 numbers of the faces that those lie on; -2 for surface that was added."""


@dataclass(frozen=True, eq=False)
class Samples(Mapping[str, NDArray[np.float32]]):
    """The arrays of `sdfbake sample`. As a mapping, they can be saved with numpy.savez(path, **samples)."""

    surface_points: NDArray[np.float32]
    surface_normals: NDArray[np.float32]
    near_points: NDArray[np.float32]
    near_distance: NDArray[np.float32]
    volume_points: NDArray[np.float32]
    volume_distance: NDArray[np.float32]
    mesh_to_field: NDArray[np.float32]
    box_min: NDArray[np.float32]
    box_max: NDArray[np.float32]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        array: NDArray[np.float32] = vars(self)[name]
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


@BAKING.document
class Shape(Handle):
    """A mesh made ready for exact answers at any point. It never changes, and threads may share it.

    The mesh is a path, or (points, triangles) as N×3 arrays on the host or on a GPU. Inside is what a bake with the
    same options says, and coordinates are that field's. No band limits the distance.
    """

    warnings: list[str]
    """What the command would have warned of."""

    _instead_of_pickling = "send the mesh and make the Shape in the worker, or start workers with fork"

    def __init__(self, mesh: Mesh, **options: Any) -> None:
        self._texts = BAKING.texts(options)
        source, device = source_of(mesh, self._texts)
        self._shape, self.warnings = run(_core.prepare, on_card(self._texts, device), source)

    @property
    def mesh_to_field(self) -> NDArray[np.float64]:
        """The 4×4 matrix from the mesh's coordinates to those of queries."""
        return np.array(self._shape.mesh_to_field)

    def query(self, points: object) -> Answers:
        """Answers for N×3 points, where they lie: in float32 if they are, and otherwise in float64."""
        rows, limits = rows_of(points, "points"), limits_in(self._texts)
        is_brief = rows.shape[0] <= FEW_POINTS
        if isinstance(rows, CudaArray):
            if rows.dtype not in (np.float32, np.float64):
                rows = to_card(as_floats(to_host(rows, limits)), rows.device, limits)
            texts = self._texts | on_card({}, rows.device)
            parts, warnings = run(_core.query, texts, self._shape, rows._exporter, is_brief=is_brief)
            parts = tuple(map(CudaArray, parts))
        else:
            parts, warnings = run(_core.query, self._texts, self._shape, as_floats(rows), is_brief=is_brief)
        warn(warnings)
        return Answers(*(like(points, part) for part in parts))

    def sample(
        self,
        *,
        surface: int = 100_000,
        near: int = 100_000,
        volume: int = 100_000,
        sigma: float | Sequence[float] = (0.005, 0.05),
        seed: int = 0,
    ) -> Samples:
        """Draws so many points: even on the surface, near it, and even in the field's box.

        The near ones are moved off the surface by Gaussian noise. They take the sigmas in turn, which are shares of
        the mesh's longest side. One seed gives the same bits on every machine.
        """
        given = {"--surface": surface, "--near": near, "--volume": volume, "--sigma": sigma, "--seed": seed}
        texts = {name: text_of(value) for name, value in given.items()}
        arrays, box, warnings = run(_core.sample, self._texts, self._shape, texts)
        warn(warnings)
        placing = (np.array(numbers, np.float32) for numbers in (self._shape.mesh_to_field, *box))
        return Samples(*arrays, *placing)
