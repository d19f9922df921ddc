"""Which meshes the benchmark runs on. Those that it makes itself are written when first needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import hard_meshes
import meshes
from kit import KIT
from mesh_files import read_mesh, write_obj, write_ply

MODELS = ("spot.obj", "stanford-bunny.obj", "fandisk.obj")
MESH_SUFFIXES = (".obj", ".stl", ".ply", ".glb")
ASSET_RESOLUTION = 256
HARD_RESOLUTION = 128


@dataclass(frozen=True)
class Workload:
    stem: str
    resolution: int
    provide: Callable[[], Path]

    @staticmethod
    def of_file(mesh: Path, resolution: int, stem: str = "") -> "Workload":
        return Workload(stem or mesh.stem, resolution, lambda: mesh)

    @property
    def name(self) -> str:
        return f"{self.stem}@{self.resolution}"

    @property
    def mesh(self) -> Path:
        return self.provide()


def find_meshes(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in MESH_SUFFIXES and path.is_file())


@dataclass
class Inputs:
    cache: Path  # where generated meshes go
    shrink: int
    given: list[Workload]
    models_folder: Path | None
    assets_folder: Path | None

    @cached_property
    def workloads(self) -> list[Workload]:
        return self.given or (self._models(self.models_folder) if self.models_folder else self._stand_ins())

    @property
    def open(self) -> Workload:
        return self.workloads[:2][-1]

    @cached_property
    def largest(self) -> Workload:
        return max(self.workloads, key=lambda workload: workload.mesh.read_bytes().count(b"\nf "))

    def densest(self, resolution: int) -> Workload:
        """The largest workload with 16 times its triangles, as binary PLY."""
        source = self.largest.mesh

        def write(path: Path) -> None:
            write_ply(meshes.subdivided(read_mesh(source), 2), path)

        name = f"{source.stem}-{source.stat().st_size}-x16.ply"
        return Workload(f"{self.largest.stem}-x16", resolution // self.shrink, partial(self._cached, name, write))

    def assets(self) -> list[Workload]:
        folder, resolution = self.assets_folder, ASSET_RESOLUTION // self.shrink
        if folder:
            return [Workload.of_file(path, resolution, str(path.relative_to(folder))) for path in find_meshes(folder)]
        return [self._generated(make.__name__, ASSET_RESOLUTION, make) for make in KIT]

    def hard(self, name: str, scale: float = 1) -> Workload:
        write = partial(hard_meshes.write_all, scale=scale / self.shrink)
        return Workload(
            name, HARD_RESOLUTION // self.shrink, lambda: self._cached(f"hard-{scale:g}", write) / f"{name}.obj"
        )

    def _cached(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file or a folder, which gets its name only once it is whole."""
        path = self.cache / f"shrink-{self.shrink}" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_name(f"unfinished-{name}")
            write(unfinished)
            unfinished.rename(path)
        return path

    def _generated(self, stem: str, resolution: int, make: Callable[[], meshes.Mesh], decimals: int = 8) -> Workload:
        provide = partial(self._cached, f"{stem}.obj", lambda path: write_obj(make(), path, decimals))
        return Workload(stem, resolution // self.shrink, provide)

    def _models(self, folder: Path) -> list[Workload]:
        spot, bunny, fandisk = (folder / name for name in MODELS)
        splits = 5 - self.shrink.bit_length()
        return [
            Workload.of_file(spot, 256 // self.shrink),
            Workload.of_file(bunny, 1024 // self.shrink),
            self._generated("spot-1.5m", 1024, lambda: meshes.subdivided(read_mesh(spot), splits), decimals=7),
            self._generated("tilted-box", 1024, meshes.tilted_cube, decimals=7),
            Workload.of_file(fandisk, 2048 // self.shrink),
        ]

    def _stand_ins(self) -> list[Workload]:
        area = self.shrink**2
        return [
            self._generated("small-closed", 256, lambda: meshes.bumpy_ring(6_000 // area)),
            self._generated("open", 1024, lambda: meshes.with_holes(meshes.bumpy_ring(70_000 // area))),
            self._generated("tiny-triangles", 1024, lambda: meshes.bumpy_ring(1_500_000 // area)),
            self._generated("huge-triangles", 1024, meshes.box),
            self._generated("sharp-edges", 2048, lambda: meshes.gear(13_000 // area)),
        ]
