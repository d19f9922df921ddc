"""remesh: watertight meshes from fields and meshes."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import BRACKET, CUBE, DATA, FORMATS, KNOT, SANITIZED, contents, write_box, write_broken
from test_memory import holds_at_any_limit
from watertight import checked_volume, read, volume_of, welded

MESH_FORMATS = ["ply", "obj", "stl", "glb"]


def write_array(path, values, origin=(0, 0, 0), voxel_size=1.0):
    """As another tool would."""
    np.save(path, values)
    Path(f"{path}.json").write_text(json.dumps({"dims": values.shape, "origin": origin, "voxel_size": voxel_size}))


def noise(seed):
    """A third of its samples are exactly 0."""
    return np.random.default_rng(seed).integers(-1, 2, (14, 13, 12)).astype(np.float32)


def same_mesh(path, other):
    return all(map(np.array_equal, read(path), read(other)))


def test_checker_finds_each_fault():
    points = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    faces = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    assert checked_volume(points, faces) == pytest.approx(1 / 6)
    two = np.r_[faces, faces + 4]
    for fault, mesh in {
        "is open": (points, faces[1:]),
        "inward": (points, faces[:, ::-1]),
        "two fans": (np.r_[points, points + [1, 0, 0]], two),
        "one direction": (np.r_[points, points * [1, -1, -1]], two),
        "no area": (np.r_[points[:3], [[2, 0, 0]]], faces),
    }.items():
        with pytest.raises(AssertionError, match=fault):
            checked_volume(*mesh)


@pytest.mark.parametrize("extension", MESH_FORMATS)
def test_every_format_holds_the_same_mesh(sdfbake, extension):
    sdfbake("remesh", BRACKET, "-o", "first.ply", "-r", 32)
    (line,) = sdfbake.json("remesh", BRACKET, "-o", "out", "--format", extension, "-r", 32)
    points, triangles = read(line["output"])
    assert checked_volume(points, triangles) == pytest.approx(volume_of("first.ply"))
    assert (line["vertices"], line["triangles"]) == (len(welded(points, triangles)[0]), len(triangles))
    first_points, first_triangles = read("first.ply")
    assert np.array_equal(points.astype(np.float32)[triangles], first_points[first_triangles])
    (facts,) = sdfbake.json("info", line["output"])
    assert facts["closed"] and not facts["inside_out"] and facts["triangles"] == len(triangles)


@pytest.mark.parametrize("extension", MESH_FORMATS)
@pytest.mark.parametrize("origin", [0, 3e4, -9e5])
def test_samples_on_the_level_leave_it_manifold(sdfbake, extension, origin):
    write_array("noise.npy", noise(1), (origin, origin, 0))
    sdfbake("remesh", "noise.npy", "-o", f"noise.{extension}")
    points, triangles = read(f"noise.{extension}")
    for stored in (points, points.astype(np.float32).astype(float)):
        checked_volume(stored, triangles)


def test_far_mesh_gets_doubles_or_a_refusal(sdfbake):
    write_array("far.npy", noise(2), (4e6, 5e5, 0), 0.01)
    write_array("near.npy", noise(2), (0, 0, 0), 0.01)
    sdfbake("remesh", "near.npy")
    for extension in ("ply", "obj"):
        assert "float64" in sdfbake("remesh", "far.npy", "--format", extension).stderr
        assert volume_of(f"far.{extension}") == pytest.approx(volume_of("near.ply"), rel=1e-4)
    for extension in ("stl", "glb"):
        assert "too far from the origin" in sdfbake("remesh", "far.npy", "--format", extension, code=3).stderr
        assert not Path(f"far.{extension}").exists()


def test_bytes_are_pinned_for_any_threads_and_back_end(sdfbake, backend):
    for threads in (1, 3):
        sdfbake("remesh", KNOT, "-o", "knot.ply", "-r", 48, "--threads", threads, "--backend", backend)
        body = Path("knot.ply").read_bytes().split(b"end_header\n")[1]
        assert hashlib.sha256(body).hexdigest()[:16] == "31d5c4ce7f132950"


def test_mesh_gives_what_its_solid_field_gives_in_any_format(sdfbake):
    sdfbake("remesh", DATA / "cup.ply", "-o", "direct.ply", "-r", 40)
    for extension in FORMATS:
        sdfbake(DATA / "cup.ply", "-o", f"cup.{extension}", "-r", 40, "--solid")
        sdfbake("remesh", f"cup.{extension}", "-o", f"{extension}.ply")
        assert same_mesh(f"{extension}.ply", "direct.ply")
    assert len({Path(f"{extension}.ply").read_bytes() for extension in FORMATS}) == 1
    sdfbake(DATA / "cup.ply", "-o", "half.vdb", "-r", 40, "--solid", "--half")
    sdfbake("remesh", "half.vdb")
    assert volume_of("half.ply") == pytest.approx(volume_of("direct.ply"), rel=1e-3)


@pytest.mark.parametrize("bits", [8, 16])
def test_quantised_texture(sdfbake, bits):
    sdfbake("remesh", BRACKET, "-o", "direct.ply", "--fit", 48)
    sdfbake(BRACKET, "-o", "texture.ktx2", "--fit", 48, "--quantize", bits)
    sdfbake("remesh", "texture.ktx2")
    assert volume_of("texture.ply") == pytest.approx(volume_of("direct.ply"), rel=0.005)


def test_mirrored_and_normalised_mesh_faces_outward(sdfbake):
    write_box("box.obj", (4, 2, 1))
    sdfbake("remesh", "box.obj", "-r", 32, "--axes", "z,y,x", "--normalize", "box")
    assert volume_of("box.ply") == pytest.approx(1, rel=0.005)
    assert np.allclose(read("box.ply")[0].max(axis=0), (0.25, 0.5, 1), atol=0.001)


def test_open_mesh_and_its_plain_field_are_closed(sdfbake):
    write_box("open.obj", faces=5)
    sdfbake("remesh", "open.obj", "-o", "solid.ply", "-r", 32)
    assert volume_of("solid.ply") == pytest.approx(1, rel=0.002)
    sdfbake("open.obj", "-r", 32)
    assert "--solid" in sdfbake("remesh", "open.vdb").stderr
    assert volume_of("open.ply") == pytest.approx(1, rel=0.05)


def grown_cube(distance):
    return 1 + 6 * distance + 3 * np.pi * distance**2 + 4 / 3 * np.pi * distance**3


@pytest.mark.parametrize(
    ("options", "volume"),
    [
        ("--level 0.3", grown_cube(0.3)),
        ("--level -0.25", 0.5**3),
        ("--level 0.2 --offset 0.1", grown_cube(0.3)),
        ("--level 0.2 --offset-voxels 4", grown_cube(0.325)),
        ("--level 0.125 --unsigned", grown_cube(0.125) - 0.75**3),
        ("--bounds -1,-1,-1,0.5,2,2", 0.5),
        ("--fill-cavities --thickness 0.1", 1),
    ],
)
def test_no_band_limits_a_meshs_level(sdfbake, options, volume):
    write_box("cube.obj")
    sdfbake("remesh", "cube.obj", "-r", 32, "--strict", *options.split())
    assert volume_of("cube.ply") == pytest.approx(volume, rel=0.005)


def test_other_tools_level_set(sdfbake):
    vdb = pytest.importorskip("pyopenvdb")
    vdb.write("ball.vdb", vdb.createLevelSetSphere(2.0, (1, 2, 3), 0.1))
    assert sdfbake.json("remesh", "ball.vdb", "--level", 0.15)[0]["warnings"] == []
    assert volume_of("ball.ply") == pytest.approx(4 / 3 * np.pi * 2.15**3, rel=0.005)
    assert np.allclose(np.linalg.norm(read("ball.ply")[0] - (1, 2, 3), axis=1), 2.15, atol=0.002)
    fog = vdb.FloatGrid(0.0)
    fog.fill((0, 0, 0), (9, 9, 9), 1.0)
    vdb.write("fog.vdb", fog)
    assert "fog volume" in sdfbake("remesh", "fog.vdb", "--level", 0.5, code=3).stderr


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("cube.vdb --level 0.5", 3, "cube.vdb: the level 0.5 is outside the field's band"),
        ("cube.vdb --level -0.5", 3, "outside the field's band"),
        ("unsigned.vdb", 3, "only a level above 0"),
        ("cube.obj -r 16 --level -0.6", 3, "cube.obj: the level set is empty"),
        ("cube.obj --voxel-size 0.1 --bounds 5,5,5,6,6,6", 3, "the level set is empty"),
        ("missing.vdb", 3, "missing.vdb"),
        ("cube.obj --unsigned", 2, "only a level above 0"),
        ("cube.obj --unsigned --level 0.1 --thickness 1", 2, "no meaning together"),
        ("cube.vdb -r 64", 2, "--resolution is for baking a mesh"),
        ("cube.obj --half", 2, "--half"),
        ("cube.obj --level nan", 2, "--level"),
        ("cube.obj -o a.vdb", 2, "none of ply, obj, stl or glb"),
        ("cube.obj -o a.stl --format obj", 2, "the extension picks it"),
        ("cube.obj cube.vdb", 2, "would write this output"),
    ],
)
def test_refusal_writes_nothing(sdfbake, arguments, code, words):
    write_box("cube.obj")
    sdfbake("cube.obj", "-r", 16)
    sdfbake("cube.obj", "-r", 16, "--unsigned", "-o", "unsigned.vdb")
    before = contents(".")
    assert words in sdfbake("remesh", *arguments.split(), code=code).stderr
    assert contents(".") == before


@pytest.mark.parametrize(
    "arguments",
    [
        "in/cup.ply",
        "in/cup.ply -o ./in/../in/cup.ply",
        "in/cup.ply -o link.ply",
        "link.ply -o in/cup.ply",
        "in -o in",
        "in -o linked",
        "in/box.obj in/cup.ply -o in --shard 0/2",
        "in --format obj",
        "in/cup.vdb",
        "in -o linked --include *.vdb",
    ],
)
def test_input_is_never_overwritten(sdfbake, arguments):
    write_box("in/box.obj")
    shutil.copy(DATA / "cup.ply", "in")
    if "vdb" in arguments:
        sdfbake("in/cup.ply", "-r", 16)
    os.symlink("in/cup.ply", "link.ply")
    os.symlink("in", "linked")
    before = contents("in")
    assert "would overwrite" in sdfbake("remesh", *arguments.split(), code=2).stderr
    assert contents("in") == before


def test_original_in_the_output_folder_is_an_input(sdfbake):
    write_box("in/a.obj")
    write_box("in/out/a.obj")
    assert "would overwrite" in sdfbake("remesh", "in", "-o", "in/out", "--format", "obj", code=2).stderr


@pytest.mark.parametrize("output", [[], ["-o", "in/closed"]])
def test_outputs_do_not_take_the_place_of_newer_formats(sdfbake, output):
    Path("in").mkdir()
    Path("in/a.off").write_text("OFF 4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 0 3 2\n")
    for status in ("ok", "skipped"):
        lines = sdfbake.json("remesh", "in", *output, "-r", 16, "--skip-unchanged")
        assert [(line["input"], line["status"]) for line in lines] == [("in/a.off", status)]
    assert [line["input"] for line in sdfbake.json("in", "-o", "fields", "-r", 8)] == ["in/a.off"]


def test_folder_gives_its_meshes_and_fields(sdfbake):
    write_box("in/a.obj")
    write_broken("in/b.obj")
    sdfbake(KNOT, "-o", "in/below/c.raw", "-r", 24, "--closest-face")
    for _ in range(2):  # the second run passes over the first one's outputs
        lines = sdfbake.json("remesh", "in", "-o", "in/out", "-r", 16, code=3)
        assert [(line["input"], line["status"]) for line in lines] == [
            ("in/a.obj", "ok"),
            ("in/b.obj", "failed"),
            ("in/below/c.raw", "ok"),
        ]
    assert sorted(contents("in/out")) == ["a.ply", "below/c.ply"]
    fields = "schema input output level vertices status backend triangles voxel_size warnings error timings_ms"
    assert all(set(fields.split()) <= set(line) for line in lines)
    assert [line["input"] for line in sdfbake.json("remesh", "in", "-o", "b", "--include", "*.raw")] == [
        "in/below/c.raw"
    ]


@pytest.mark.parametrize("extension", MESH_FORMATS)
@pytest.mark.parametrize("name", ["box.obj", "box.raw"])
def test_skip_unchanged_follows_the_input_the_options_and_the_file(sdfbake, name, extension):
    def make(size):
        write_box("box.obj", size)
        sdfbake("box.obj", "-o", "box.raw", "-r", 16)

    def run(*options):
        grid = ["-r", 16] if name == "box.obj" else []
        (line,) = sdfbake.json("remesh", name, "-o", output, "--skip-unchanged", *grid, *options)
        assert line["triangles"] == len(read(output)[1])
        return line["status"]

    output = Path(f"out.{extension}")
    make((1, 1, 1))
    assert [run(), run(), run("--level", 0.1), run("--level", 0.1), run()] == ["ok", "skipped", "ok", "skipped", "ok"]
    output.write_bytes(output.read_bytes()[:-5])
    assert run() == "ok"
    make((1, 1, 0.5))
    assert run() == "ok"


def test_skip_unchanged_follows_the_files_that_a_mesh_refers_to(sdfbake):
    def run():
        return sdfbake.json("remesh", "box.gltf", "-r", 16, "--skip-unchanged")[0]["status"]

    write_box("box.obj")
    sdfbake("remesh", "box.obj", "-o", "box.glb", "-r", 4)
    data = Path("box.glb").read_bytes()
    json_end = 20 + int.from_bytes(data[12:16], "little")
    scene, binary = json.loads(data[20:json_end]), data[json_end + 8 :]
    scene["buffers"][0]["uri"] = "box.bin"
    Path("box.gltf").write_text(json.dumps(scene))
    Path("box.bin").write_bytes(binary)
    assert [run(), run()] == ["ok", "skipped"]
    Path("box.bin").write_bytes(bytes([binary[0] ^ 1]) + binary[1:])
    assert [run(), run()] == ["ok", "skipped"]


def test_configuration_file_has_a_section(sdfbake):
    write_box("cube.obj")
    Path("a.toml").write_text("resolution = 32\n[bake]\nhalf = true\n[remesh]\nlevel = -0.25\nformat = stl\n")
    sdfbake("remesh", "cube.obj", "--config", "a.toml")
    assert volume_of("cube.stl") == pytest.approx(0.125, rel=0.005)


@pytest.mark.skipif(SANITIZED, reason="the sanitizers take several times the memory")
def test_memory_limit_holds(sdfbake):
    holds_at_any_limit("remesh", KNOT, "-o", "out/knot.ply", "-r", 400)
    sdfbake(KNOT, "-o", "knot.nvdb", "-r", 300)
    holds_at_any_limit("remesh", "knot.nvdb", "-o", "out/knot.obj")


def test_a_level_that_removes_the_solid_is_not_blamed_on_another_option(sdfbake):
    messages = sdfbake("remesh", CUBE, "-o", "a.ply", "-r", 16, "--level", -1.2, code=3).stderr
    assert "the level set is empty" in messages and "--offset" not in messages
