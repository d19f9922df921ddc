"""Where a field lies: --up, --axes, --normalize, --fit and --tight, and the record's matrix and box."""

import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import BRACKET, FORMATS, ROOT, contents, read_raw, write_box, write_collada_box, write_gltf_box

SIZE = np.array([3.0, 2.0, 1.25])
PLACINGS = [
    "-r 40",
    "--fit 48 --scale -2.5",
    "--fit 48 --tight",
    "--fit 50,30,41 --padding 4",
    "--fit 48 --up y",
    "--fit 48 --up z",
    "--fit 48 --axes -x,y,z --trust-normals",
    "--fit 48 --axes z,-x,y --solid",
    "--voxel-size 0.05 --normalize box",
    "--fit 48 --normalize sphere",
    "--fit 50 --tight --normalize grid --full --half",
    "--fit 40,60,50 --up y --axes y,x,-z --normalize grid --scale 3",
]
WRITERS = {
    "obj": lambda path: write_box(path, SIZE),
    "gltf": lambda path: write_gltf_box(path, SIZE),
    "dae": lambda path: write_collada_box(path, SIZE, metres=0.0254),
}


def sample_as_an_engine(path, points):
    """Trilinear samples of a DDS texture at points of the mesh's file, in voxels, and the file's unit in voxels."""
    about = json.loads(Path(f"{path}.json").read_text())
    matrix, low, high = (np.array(about[key]) for key in ("mesh_to_field", "box_min", "box_max"))
    texture = np.frombuffer(Path(path).read_bytes()[148:], about["dtype"]).reshape(about["dims"][::-1]).T
    uvw = (points @ matrix[:3, :3].T + matrix[:3, 3] - low) / (high - low)
    texels = uvw * texture.shape - 0.5
    first = np.floor(texels).astype(int)
    total = 0.0
    for corner in itertools.product((0, 1), repeat=3):
        weight = np.where(corner, texels - first, 1 - (texels - first)).prod(axis=1)
        total = total + weight * texture[tuple((first + corner).T)]
    return total / about["voxel_size"], np.linalg.norm(matrix[:3, 0]) / about["voxel_size"]


@pytest.mark.parametrize("options", PLACINGS)
@pytest.mark.parametrize("extension", WRITERS)
def test_an_engine_finds_the_true_distance_to_flat_faces(sdfbake, extension, options):
    WRITERS[extension](f"box.{extension}")
    sdfbake(f"box.{extension}", "-o", "a.dds", *options.split(), "--strict")
    random = np.random.default_rng(1)
    points = random.uniform(0.4, 0.6, (300, 3)) * SIZE
    axis, side, distance = np.arange(300) % 3, np.arange(300) % 2, random.uniform(-0.07, 0.07, 300)
    points[np.arange(300), axis] = np.where(side, SIZE[axis] + distance, -distance)
    found, unit_voxels = sample_as_an_engine("a.dds", points)
    assert abs(found - distance * unit_voxels).max() < 0.005


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    """A sphere of radius 2 around (5, -3, 1)."""
    rows, columns = 64, 128
    down, around = np.meshgrid(np.linspace(0, np.pi, rows + 1), np.arange(columns) * 2 * np.pi / columns, indexing="ij")
    points = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    number = np.arange(1, points[..., 0].size + 1).reshape(down.shape)
    after = np.roll(number, -1, axis=1)
    quads = np.stack([number[:-1], number[1:], after[1:], after[:-1]], axis=-1)
    path = tmp_path_factory.mktemp("ball") / "ball.obj"
    with path.open("w") as file:
        np.savetxt(file, points.reshape(-1, 3) * 2 + (5, -3, 1), "v %.9f %.9f %.9f")
        np.savetxt(file, quads.reshape(-1, 4), "f %d %d %d %d")
    return path


@pytest.mark.parametrize("options", PLACINGS)
def test_an_engine_finds_the_true_distance_to_a_sphere(sdfbake, ball, options):
    sdfbake(ball, "-o", "a.dds", *options.split())
    random = np.random.default_rng(2)
    directions, distance = random.normal(size=(500, 3)), random.uniform(-0.08, 0.08, 500)
    points = directions * ((2 + distance) / np.linalg.norm(directions, axis=1))[:, None] + (5, -3, 1)
    found, unit_voxels = sample_as_an_engine("a.dds", points)
    assert abs(found - distance * unit_voxels).max() < 0.05


def placed(sdfbake, mesh, options):
    sdfbake(mesh, "-o", "a.raw", *options.split())
    return read_raw("a.raw")[1]


@pytest.mark.parametrize(
    ("declared", "options", "rows"),
    [
        ("Z", "--up y", [[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
        ("Y", "--up z", [[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
        ("X", "--up y", [[0, -1, 0], [1, 0, 0], [0, 0, 1]]),
        ("X", "--up z", [[0, -1, 0], [0, 0, -1], [1, 0, 0]]),
        ("Z", "--up z", np.eye(3)),
        ("Y", "--up y", np.eye(3)),
        ("Z", "", np.eye(3)),
        ("Z", "--up y --axes z,-x,y", [[0, -1, 0], [-1, 0, 0], [0, 0, 1]]),
    ],
)
def test_the_matrix_has_the_unit_and_the_turn(sdfbake, declared, options, rows):
    write_collada_box("a.dae", SIZE, metres=0.5, up=declared)
    expected = np.eye(4)
    expected[:3, :3] = np.array(rows) * 0.5
    assert placed(sdfbake, "a.dae", f"-r 8 {options}")["mesh_to_field"] == expected.tolist()


def test_up_leaves_a_file_that_declares_none(sdfbake):
    hashes = {placed(sdfbake, BRACKET, f"-r 16 {up}")["hash"] for up in ("", "--up y", "--up z")}
    assert len(hashes) == 1


def test_info_reports_what_a_file_declares(sdfbake):
    for extension, write in WRITERS.items():
        write(f"box.{extension}")
    found = sdfbake.json("info", "box.obj", "box.gltf", "box.dae")
    assert [about["up_axis"] for about in found] == [None, "y", "z"]
    assert (found[0]["unit_metres"], found[2]["unit_metres"]) == (None, pytest.approx(0.0254))
    assert "0.0254 m" in sdfbake("info", "box.dae").stdout


@pytest.mark.parametrize("signs", ["", "--trust-normals", "--solid"])
@pytest.mark.parametrize("axes", ["-x,y,z", "y,x,z", "z,x,y", "-z,-y,-x"])
def test_axes_move_the_samples_and_keep_the_inside(sdfbake, axes, signs):
    grid = f"--voxel-size 0.0625 {signs} --strict"
    placed(sdfbake, BRACKET, grid)
    expected = read_raw("a.raw")[0].transpose(["xyz".index(axis[-1]) for axis in axes.split(",")])
    expected = np.flip(expected, [i for i, axis in enumerate(axes.split(",")) if "-" in axis])
    placed(sdfbake, BRACKET, f"{grid} --axes {axes}")
    assert expected.min() < 0
    np.testing.assert_allclose(read_raw("a.raw")[0], expected, atol=1e-6)


def test_axes_round_nothing(sdfbake):
    mirrored = placed(sdfbake, BRACKET, "-r 30 --axes -x,-y,-z --closest-face")
    assert mirrored["hash"] == placed(sdfbake, BRACKET, "-r 30 --scale -1 --closest-face")["hash"]


@pytest.mark.parametrize(("kind", "factor"), [("box", 2 / 3), ("sphere", 2 / np.linalg.norm(SIZE))])
def test_normalize_centres_and_scales_what_faces_use(sdfbake, kind, factor):
    write_box("box.obj", SIZE)
    with Path("box.obj").open("a") as file:
        file.write("v 100 100 100\n")
    matrix = np.array(placed(sdfbake, "box.obj", f"-r 8 --normalize {kind} --scale 3")["mesh_to_field"])
    np.testing.assert_allclose(matrix[:3], 3 * factor * np.column_stack([np.eye(3), -SIZE / 2]), rtol=1e-15)


@pytest.mark.parametrize("fit", ["32", "32 --tight", "30 --padding 0", "20,50,31"])
def test_normalize_grid_gives_a_centred_box_whose_longest_side_is_1(sdfbake, fit):
    about = placed(sdfbake, BRACKET, f"--normalize grid --fit {fit}")
    half = np.array(about["dims"]) / max(about["dims"]) / 2
    np.testing.assert_allclose([about["box_min"], about["box_max"]], [-half, half], rtol=1e-14)


def test_a_point_cannot_be_normalised(sdfbake):
    Path("point.obj").write_text("v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n")
    assert "no extent" in sdfbake("point.obj", "--normalize", "box", "--voxel-size", 1, code=3).stderr


@pytest.mark.parametrize(
    ("options", "dims", "voxel_size"),
    [
        ("--fit 31,15,40", [31, 15, 40], 0.25),
        ("--fit 19,64,64", [19, 64, 64], 0.25),
        ("--fit 64,64,6 --padding 0", [64, 64, 6], 0.25),
        ("--fit 19 --tight", [19, 16, 12], 0.25),  # z fits exactly
        ("--fit 31 --tight", [31, 24, 20], 0.125),
        ("--fit 8 --tight", [8, 8, 8], 3),
    ],
)
def test_fit_takes_the_smallest_voxels_and_centres_the_mesh(sdfbake, options, dims, voxel_size):
    write_box("box.obj", SIZE)
    about = placed(sdfbake, "box.obj", options)
    assert (about["dims"], about["voxel_size"]) == (dims, voxel_size)
    half = np.array(dims) * voxel_size / 2
    assert [about["box_min"], about["box_max"]] == [(SIZE / 2 - half).tolist(), (SIZE / 2 + half).tolist()]


def test_three_equal_sides_are_the_cube(sdfbake):
    assert placed(sdfbake, BRACKET, "--fit 21,21,21") == placed(sdfbake, BRACKET, "--fit 21")


def test_dimensions_that_do_not_fit_the_memory_get_some_that_do(sdfbake):
    limit = ["--full", "--max-memory", "1G", "-o", "a.vdb"]
    advice = sdfbake(BRACKET, "--fit", "2000,1000,500", *limit, code=4).stderr
    assert not contents(Path())
    dims = [int(side) for side in advice.split("--fit ")[1].split()[0].split(",")]
    assert dims == pytest.approx([dims[0], dims[0] / 2, dims[0] / 4], rel=0.2)


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_records_the_placing(sdfbake, extension):
    options = "--fit 20 --tight --axes y,-z,x --normalize sphere"
    expected = placed(sdfbake, BRACKET, options)
    sdfbake(BRACKET, "-o", f"b.{extension}", *options.split())
    (about,) = sdfbake.json("info", f"b.{extension}")
    assert all(about[key] == expected[key] for key in ("mesh_to_field", "box_min", "box_max"))


def test_a_field_of_1_0_0_has_the_matrix_of_its_scale(sdfbake):
    shutil.copy(ROOT / "tests/stored/1.0.0/bracket.raw", "a.raw")
    record = (ROOT / "tests/stored/1.0.0/bracket.raw.json").read_text()
    Path("a.raw.json").write_text(record.replace(" --inside-band", " --scale -0.5 --inside-band"))
    (about,) = sdfbake.json("info", "a.raw")
    assert about["mesh_to_field"] == np.diag([-0.5, -0.5, -0.5, 1]).tolist()
    assert (about["box_min"], about["box_max"]) == ([-0.0625, 0.1875, -0.4375], [2.3125, 1.8125, 0.6875])


def test_verify_takes_the_new_options(sdfbake, backend):
    options = "--fit 20,16,12 --axes -x,z,y --normalize grid --up z --quantize 8 --tiles 2 --backend"
    assert sdfbake.json("verify", BRACKET, *options.split(), backend)[0]["equal"]


def test_up_says_where_it_has_no_effect(sdfbake):
    write_collada_box("a.dae")
    lines = sdfbake.json("a.dae", BRACKET, "-o", "out", "-r", 16, "--up", "y", "--strict")
    assert [["declares no up axis" in text for text in line["warnings"]] for line in lines] == [[], [True]]
