"""Fields: distances on a grid."""

import re
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import FEW_POINTS, CudaArray, as_floats, device_of, like, rows_of, to_card, to_host
from ._calls import run, warn
from ._handle import Handle
from ._mesh import Mesh, MeshArrays, source_of
from ._options import BAKING, LOADING, SAVING, Path, Texts, encoded, is_on, limits_in, on_card, text_of


class Field(Handle):
    """Distances on a box of samples, negative inside. bake() and load() make one, and it never changes.

    Sample (x, y, z) lies at origin + (x, y, z) * voxel_size. Samples within the band are active and hold their
    distance. The others hold the band's width with their sign, and take no memory.
    """

    warnings: list[str]
    """What the command would have warned of."""

    _instead_of_pickling = "send its dense() or sparse() arrays, or save() it and load() it in the other process"

    def __init__(self, field: _core.Field, warnings: list[str], texts: Texts) -> None:
        self._field, self.warnings, self._limits = field, warnings, limits_in(texts)
        self._hash = ""

    @property
    def voxel_size(self) -> float:
        """The distance between neighbouring samples."""
        return self._field.voxel_size

    @property
    def origin(self) -> tuple[float, float, float]:
        """Where sample (0, 0, 0) lies."""
        return self._field.origin

    @property
    def dims(self) -> tuple[int, int, int]:
        """The number of samples along x, y and z."""
        return self._field.dims

    @property
    def mesh_to_field(self) -> NDArray[np.float64] | None:
        """The 4×4 matrix from the mesh's coordinates to the field's. None for another tool's field."""
        rows = self._field.mesh_to_field
        return None if rows is None else np.array(rows)

    @property
    def backend(self) -> str | None:
        """What baked it, such as "cpu" or "cuda". None if it was loaded."""
        return self._field.backend

    @property
    def hash(self) -> str:
        """32 hexadecimal digits for the grid and the values: what the command prints for this field."""
        self._hash = self._hash or run(_core.hash, self._limits, self._field)
        return self._hash

    @overload
    def dense(self, device: Literal["cpu"] = "cpu") -> NDArray[np.float32]: ...
    @overload
    def dense(self, device: object) -> Any: ...
    def dense(self, device: object = "cpu") -> Any:
        """Every sample, as a new float32 array that is indexed [x, y, z].

        On "cpu" that is NumPy's. On "cuda" or "cuda:N" it is a CudaArray, for torch.from_dlpack and its like.
        """
        if str(device) == "cpu":
            return run(_core.dense, self._limits, self._field, None)
        named = re.fullmatch(r"cuda(?::([0-9]{1,9}))?", str(device))
        if not named:
            raise ValueError(f"device {device!r}: expected cpu, cuda or cuda:N")
        number = int(named[1] or self._field.device)
        return CudaArray(run(_core.dense, self._limits, self._field, number, is_brief=self.backend == "cuda"))

    def sparse(self) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The active samples: their N×3 indices into dense(), and their N values."""
        return run(_core.sparse, self._limits, self._field)

    def closest_faces(self) -> NDArray[np.int32]:
        """After a bake with closest_face=True: each active sample's nearest face, in the order of sparse()."""
        return run(_core.closest_faces, self._limits, self._field)

    def sample(self, points: object) -> Any:
        """Interpolates trilinearly at N×3 points. Beyond the band, that gives its width with the side's sign.

        The N values are of the points' library, device and type. They are worked out on the host.
        """
        rows = rows_of(points, "points")
        at, device = as_floats(to_host(rows, self._limits)), device_of(rows)
        values = run(_core.interpolate, self._limits, self._field, at, is_brief=len(at) <= FEW_POINTS)
        return like(points, values if device is None else to_card(values, device, self._limits))

    def mesh(self, level: float = 0) -> MeshArrays:
        """The surface where the field has this value, as N×3 points and triangles: closed, manifold, facing out."""
        points, triangles, warnings = run(_core.level_set, self._limits, self._field, text_of(level))
        warn(warnings)
        return points, triangles.astype(np.int64)

    @SAVING.document
    def save(self, path: Path, **options: Any) -> None:
        """Writes the format that the extension names. Folders are made, and the file appears whole or not at all."""
        warn(run(_core.save, self._limits | SAVING.texts(options), self._field, encoded(path)))

    def __repr__(self) -> str:
        return f"<sdfbake.Field of {'×'.join(map(str, self.dims))} samples, {self.voxel_size:g} apart>"


@dataclass(frozen=True)
class Difference:
    """What `sdfbake diff --json` reports. Errors are in voxels. The figures are None if the grids do not line up."""

    equal: bool
    reasons: list[str]
    max_error: float | None = None
    rms_error: float | None = None
    compared: int | None = None
    over_tolerance: int | None = None
    sign_flips: int | None = None
    not_finite: int | None = None
    other_faces: int | None = None
    worst_position: tuple[float, float, float] | None = None

    def __bool__(self) -> bool:
        raise TypeError("a Difference is neither true nor false; test its `equal`")


@BAKING.document
def bake(mesh: Mesh, **options: Any) -> Field:
    """Bakes a mesh: a path, or (points, triangles) as N×3 arrays on the host or on a GPU.

    Arrays on a GPU are baked there. The values then stay there until the host needs them, as with backend="cuda".
    """
    texts = BAKING.texts(options)
    source, device = source_of(mesh, texts)
    return Field(*run(_core.bake, on_card(texts, device), source), texts)


@LOADING.document
def load(path: Path, **options: Any) -> Field:
    """Reads a field in any of the command's formats, whichever tool wrote it."""
    texts = LOADING.texts(options)
    return Field(*run(_core.load, texts, encoded(path)), texts)


def diff(a: Field | Path, b: Field | Path, *, tolerance: float = 0, common_band: bool = False) -> Difference:
    """Compares two fields, or their files.

    Errors of up to `tolerance` voxels are no difference. `common_band` clamps both to the narrower band first.
    """
    settings = text_of(tolerance), is_on("common_band", common_band)
    first, second = (given if isinstance(given, Field) else load(given) for given in (a, b))
    return Difference(**run(_core.diff, first._limits, first._field, second._field, *settings))
