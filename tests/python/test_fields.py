"""bake, load and diff, and what a Field gives."""

import gc
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import sdfbake
from common import BOX, BOX_SIZE, BRACKET, CASES, CUP, KNOT, around_box, box_distance, command


def positions(field):
    return field.origin + np.moveaxis(np.indices(field.dims), 0, -1) * field.voxel_size


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"resolution": 40}, "-r 40"),
        ({"resolution": np.int64(30), "solid": True, "thickness_voxels": 3}, "-r 30 --solid --thickness-voxels 3"),
        ({"fit": (20, 24, 16), "full": True, "normalize": "grid"}, "--fit 20,24,16 --full --normalize grid"),
        ({"fit": 24, "axes": ("x", "-z", "y"), "inside_band": "full"}, "--fit 24 --axes x,-z,y --inside-band full"),
        ({"fit": 24, "unsigned": True, "half": np.True_, "union": False, "band": None}, "--fit 24 --unsigned --half"),
        ({"resolution": 30, "scale": 0.1 + 0.2, "threads": 1}, "-r 30 --scale 0.30000000000000004"),
        ({"resolution": 30, "bounds": np.array([[-9, -9, -9], [9, 0, 9]])}, "-r 30 --bounds=-9,-9,-9,9,0,9"),
    ],
)
def test_a_saved_field_is_the_commands_file(options, words):
    field = sdfbake.bake(CUP, **options)
    field.save("ours/cup.vdb")
    report = command(CUP, *words.split(), "-o", "cup.vdb")
    assert (field.hash, field.voxel_size, field.warnings) == (report["hash"], report["voxel_size"], report["warnings"])
    assert Path("ours/cup.vdb").read_bytes() == Path("cup.vdb").read_bytes()
    assert field.mesh_to_field.tolist() == command("info", "cup.vdb")["mesh_to_field"]


def test_every_option_of_the_table_is_documented():
    for keyword in ("fill_cavities", "reference_root", "max_device_memory"):
        assert f"{keyword}=" in sdfbake.bake.__doc__
        assert f"{keyword}=" in sdfbake.Shape.__doc__
    assert "quantize=8|16" in sdfbake.Field.save.__doc__


def test_dense_is_indexed_by_x_y_z():
    field = sdfbake.bake(BOX, resolution=37)
    values, limit = field.dense(), 3 * field.voxel_size
    assert (values.shape, values.dtype, values.flags.c_contiguous) == (field.dims, np.float32, True)
    np.testing.assert_allclose(values, box_distance(positions(field)).clip(-limit, limit), atol=1e-5)


def test_sparse_has_the_active_samples_of_dense():
    field = sdfbake.bake(KNOT, resolution=150)
    (indices, values), dense = field.sparse(), field.dense()
    assert np.array_equal(dense[tuple(indices.T)], values)
    assert len(np.unique(indices, axis=0)) == len(values) == (np.abs(dense) < dense.max()).sum()


def test_closest_faces_are_in_the_order_of_sparse():
    field = sdfbake.bake(BOX, resolution=20, closest_face=True)
    indices, values = field.sparse()
    at, corners = field.origin + indices * field.voxel_size, BOX[0][BOX[1][field.closest_faces()]]
    nearest_of_side = at.clip(corners.min(axis=1), corners.max(axis=1))
    np.testing.assert_allclose(np.linalg.norm(at - nearest_of_side, axis=1), np.abs(values), atol=1e-5)


def test_sample_is_trilinear():
    field = sdfbake.bake(BRACKET, resolution=30)
    dense, random = field.dense(), np.random.default_rng(2)
    low, share = random.integers(0, np.array(field.dims) - 1, (9000, 3)), random.random((9000, 3))
    expected = sum(
        np.where(corner, share, 1 - share).prod(axis=1) * dense[tuple((low + corner).T)]
        for corner in np.ndindex(2, 2, 2)
    )
    found = field.sample(field.origin + (low + share) * field.voxel_size)
    np.testing.assert_allclose(found, expected, atol=1e-9 * field.voxel_size)


def test_sample_gives_the_signed_limit_beyond_the_band():
    field = sdfbake.bake(BOX, resolution=40)
    limit = field.dense().max()
    assert field.sample([BOX_SIZE / 2, [5, 5, 5], [-1e300, 0, 1e300]]).tolist() == [-limit, limit, limit]
    assert field.sample(around_box(5, np.float32)).dtype == np.float32
    assert field.sample(np.empty((0, 3))).shape == (0,)


@pytest.mark.parametrize("level", [0, 0.03])
def test_mesh_is_the_level_set(level):
    field = sdfbake.bake(BOX, resolution=50)
    points, triangles = field.mesh(level)
    assert np.abs(box_distance(points) - level).max() < field.voxel_size
    edges = {tuple(edge) for edge in triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)}
    assert edges == {(b, a) for a, b in edges}
    assert np.linalg.det(points[triangles]).sum() / 6 == pytest.approx((BOX_SIZE + 2 * level).prod(), rel=0.03)


@pytest.mark.parametrize("extension", ["vdb", "nvdb", "raw", "npy", "nrrd", "sdf", "ktx2", "dds", "exr", "vf"])
def test_load_reads_what_save_wrote(extension):
    field = sdfbake.bake(sdfbake.read_mesh(BRACKET), fit=24, normalize="box")
    field.save(f"a.{extension}")
    loaded = sdfbake.load(Path(f"a.{extension}"))
    assert (loaded.hash, loaded.dims, loaded.origin, loaded.warnings) == (field.hash, field.dims, field.origin, [])
    assert np.array_equal(loaded.dense(), field.dense())
    assert np.array_equal(loaded.mesh_to_field, field.mesh_to_field)
    assert sdfbake.diff(field, f"a.{extension}").equal


def test_save_takes_the_options_of_the_output():
    sdfbake.bake(KNOT, resolution=20).save("a.vdb", name="größe, 1", compression="zip")
    assert command("info", "a.vdb")["name"] == "größe, 1"


def test_diff_reports_what_the_command_does():
    a, b = (sdfbake.bake(BOX, voxel_size=0.05, offset=offset) for offset in (0, 0.01))
    a.save("a.vdb")
    b.save("b.vdb")
    found, report = asdict(sdfbake.diff(a, b)), command("diff", "a.vdb", "b.vdb")
    found["worst_position"] = list(found["worst_position"])
    assert found == {name: report[name] for name in found}
    assert not found["equal"]
    assert sdfbake.diff(a, b, tolerance=0.3).over_tolerance == 0 < found["over_tolerance"]
    assert sdfbake.diff(a, sdfbake.bake(BOX, voxel_size=0.07)).max_error is None


def test_a_field_with_no_samples_gives_empty_arrays():
    field = sdfbake.bake(BOX, voxel_size=0.1, origin=(9, 9, 9), dims=(2, 3, 4))
    indices, values = field.sparse()
    assert (indices.shape, values.shape, field.dense().shape) == ((0, 3), (0,), (2, 3, 4))


def test_arrays_outlive_their_field_and_do_not_change_it():
    field = sdfbake.bake(BOX, resolution=60)
    field.dense()[...] = 7
    values, copy = field.dense(), field.dense().copy()
    del field
    gc.collect()
    sdfbake.bake(KNOT, resolution=60).dense()
    assert np.array_equal(values, copy)
    assert values.min() < 0


@pytest.mark.parametrize("name", ["scene-draco.glb", "scene.dae", "scene.gltf"])
def test_read_mesh_finds_the_helpers(name):
    path = CASES / "exported" / name
    points, triangles = sdfbake.read_mesh(path)
    assert (points.dtype, triangles.dtype) == (np.float64, np.int64)
    assert sdfbake.bake((points, triangles), resolution=24).hash == command(path, "-r", 24, "-o", "a.vdb")["hash"]


def test_read_mesh_warns():
    Path("a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 0\nf 1 2 3\n")
    with pytest.warns(UserWarning, match="a.obj:4"):
        sdfbake.read_mesh("a.obj")


def test_whole_floats_are_counts():
    assert sdfbake.bake(BOX, resolution=1.6e1).hash == sdfbake.bake(BOX, resolution=16).hash
    assert len(sdfbake.Shape(BOX).sample(surface=0, near=1e3, volume=0).near_points) == 1000


def test_likely_slips_are_explained():
    field = sdfbake.bake(BOX, resolution=16)
    with pytest.raises(ValueError, match="backend picks"):
        sdfbake.bake(BOX, device="cuda")
    with pytest.raises(ValueError, match="give the path"):
        sdfbake.bake(BOX, like=field)
    with pytest.raises(TypeError, match="equal"):
        bool(sdfbake.diff(field, field))
