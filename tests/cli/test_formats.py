"""Each format is read back by something that we did not write, and we read what others write."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import BRACKET, FORMATS, KNOT, PROGRAM, ROOT, read_raw

VOXEL = 0.05


def bake(sdfbake, output, *options):
    return sdfbake.json(BRACKET, "--voxel-size", VOXEL, "-o", output, *options)[0]


def unu(*arguments):
    if not shutil.which("teem-unu"):
        pytest.skip("no teem-unu")
    return subprocess.run(["teem-unu", *arguments], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def openvdb():
    return pytest.importorskip("pyopenvdb")


@pytest.fixture
def raw(sdfbake):
    bake(sdfbake, "a.raw")
    return read_raw("a.raw")


def test_raw_has_each_axis_where_the_sidecar_says(raw):
    values, about = raw
    assert about["format_version"] == 1 and about["signed"] and about["inside_band"] == about["outside_band"] == 3
    for position, distance in [((2.0, 0.55, 0.0), -0.125), ((0.35, 1.7, 0.0), 0.075), ((1.0, 0.55, -0.3), 0.05)]:
        index = np.rint((np.array(position) - about["origin"]) / VOXEL).astype(int)
        assert values[tuple(index)] == pytest.approx(distance, abs=1e-3 * VOXEL)


def test_numpy_reads_npy(sdfbake, raw):
    bake(sdfbake, "a.npy")
    np.testing.assert_array_equal(np.load("a.npy"), raw[0], strict=True)
    assert json.loads(Path("a.npy.json").read_text())["origin"] == raw[1]["origin"]


def test_sdf_has_sdfgens_layout(sdfbake, raw):
    values, about = raw
    bake(sdfbake, "a.sdf")
    dims, origin, voxel_size, *lines = Path("a.sdf").read_text().splitlines()
    assert [int(word) for word in dims.split()] == about["dims"]
    assert [float(word) for word in origin.split()] == about["origin"]
    assert float(voxel_size) == VOXEL
    np.testing.assert_array_equal(np.array(lines, np.float32), values.ravel("F"))


def test_teem_reads_nrrd(sdfbake, raw):
    values, about = raw
    bake(sdfbake, "a.nrrd")
    unu("save", "-i", "a.nrrd", "-f", "nrrd", "-e", "raw", "-en", "little", "-o", "teem.nhdr")
    header = dict(line.split(": ", 1) for line in Path("teem.nhdr").read_text().splitlines() if ": " in line)

    def numbers(field):
        return [float(word) for word in header[field].translate(str.maketrans("(),", "   ")).split()]

    assert numbers("sizes") == about["dims"]
    assert numbers("space origin") == about["origin"]
    assert numbers("space directions") == list(np.eye(3).ravel() * VOXEL)
    np.testing.assert_array_equal(np.fromfile("teem.raw", "<f4"), values.ravel("F"))


@pytest.mark.parametrize("compression", ["blosc", "zip", "none"])
def test_openvdb_reads_vdb(sdfbake, raw, openvdb, compression):
    values, about = raw
    report = bake(sdfbake, "a.vdb", "--compression", compression, "--name", "skin é")
    grid = openvdb.read("a.vdb", "skin é")
    assert grid.gridClass == "level set"
    assert grid.activeVoxelCount() == report["active_voxels"]
    assert compression.replace("none", "active") in grid.metadata["file_compression"]
    copy = np.empty(values.shape, np.float32)
    grid.copyToArray(copy, grid.transform.worldToIndexCellCentered(about["origin"]))
    np.testing.assert_array_equal(copy, values)


def test_vdb_print_reads_vdb(sdfbake):
    if not shutil.which("vdb_print"):
        pytest.skip("no vdb_print")
    active = bake(sdfbake, "a.vdb")["active_voxels"]
    printed = subprocess.run(["vdb_print", "-l", "a.vdb"], capture_output=True, text=True, check=True).stdout
    assert f"{active:,}" in printed and "class: level set" in printed


def test_a_mesh_taken_out_of_the_field_has_the_meshs_volume(sdfbake, openvdb):
    def volume(points, faces):
        corners = np.asarray(points, float)[np.asarray(faces)]
        return sum(np.linalg.det(corners[:, [0, i, i + 1]]).sum() / 6 for i in range(1, corners.shape[1] - 1))

    lines = [line.split() for line in KNOT.read_text().splitlines()]
    points = [words[1:] for words in lines if words[:1] == ["v"]]
    faces = [[int(word) - 1 for word in words[1:]] for words in lines if words[:1] == ["f"]]
    sdfbake(KNOT, "-o", "knot.vdb")
    assert abs(volume(*openvdb.read("knot.vdb", "surface").convertToQuads())) == pytest.approx(
        volume(points, faces), rel=0.01
    )


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--half"],
        ["--fit", "24", "--full", "--half"],
        ["--inside-band", "full"],
        ["--unsigned"],
        ["--offset", ".1"],
    ],
)
def test_every_format_gives_back_the_same_hash(sdfbake, options):
    grid = [] if "--fit" in options else ["-r", "40"]
    baked = {sdfbake.json(BRACKET, *grid, *options, "-o", f"a.{name}")[0]["hash"] for name in FORMATS}
    described = sdfbake.json("info", *(f"a.{name}" for name in FORMATS))
    assert len(baked) == 1 and {about["hash"] for about in described} == baked
    assert not any(about["warnings"] for about in described)


def test_half_is_numpys_rounding(sdfbake, raw):
    bake(sdfbake, "half.npy", "--half")
    half, exact = np.load("half.npy"), raw[0]
    limit = json.loads(Path("half.npy.json").read_text())["outside_limit"]
    active = abs(exact) < raw[1]["outside_limit"]
    assert half.dtype == np.float16 and np.nextafter(np.float16(limit), np.float16(0)) < 3 * VOXEL <= limit
    np.testing.assert_array_equal(half, np.where(active, exact.astype(np.float16), np.copysign(limit, exact)))


def test_closest_faces_load_as_the_manual_says(sdfbake, raw):
    for name in ("bracket.raw", "bracket.npy"):
        bake(sdfbake, name, "--closest-face")
    names = {}
    exec((ROOT / "docs" / "formats.md").read_text().split("```python\n")[1].split("```")[0], names)
    np.testing.assert_array_equal(names["faces"], np.load("bracket.face.npy"), strict=True)
    np.testing.assert_array_equal(names["faces"] >= 0, abs(raw[0]) < raw[1]["outside_limit"])
    np.testing.assert_array_equal(names["active"], names["faces"] >= 0)


@pytest.mark.parametrize(
    ("output", "options", "code", "says"),
    [
        ("a.nvdb", ["--closest-face"], 2, "no place for --closest-face"),
        ("a.sdf", ["--closest-face"], 2, "no place for --closest-face"),
        ("a.vdb", ["--scale", "1e-4"], 3, "--scale"),
        ("a.raw", ["--scale", "1e7", "--half"], 3, "float16"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(sdfbake, output, options, code, says):
    assert says in sdfbake(BRACKET, "-r", 32, "-o", output, *options, code=code).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("encoding", "endian", "kind"), [("gzip", "big", "double"), ("ascii", "little", "float")])
def test_we_read_teems_nrrd(sdfbake, encoding, endian, kind):
    bake(sdfbake, "a.nrrd")
    unu("convert", "-i", "a.nrrd", "-t", "double", "-o", "b.nrrd")
    unu("save", "-i", "b.nrrd", "-f", "nrrd", "-e", encoding, "-en", endian, "-o", "b.nrrd")
    Path("b.nrrd").write_bytes(Path("b.nrrd").read_bytes().replace(b"type: double", b"type: " + kind.encode()))
    sdfbake("diff", "a.nrrd", "b.nrrd", "--common-band")


def test_we_read_sdfgens_text_with_no_sidecar(sdfbake, raw):
    values, about = raw
    header = "{} {} {}\r\n{:g} {:g} {:g}\r\n{:g}\r\n".format(*about["dims"], *about["origin"], VOXEL)
    Path("b.sdf").write_bytes((header + "".join(f"{value:g}\r\n" for value in values.ravel("F"))).encode())
    sdfbake("diff", "a.raw", "b.sdf", "--common-band", "--tolerance", 1e-4)


@pytest.mark.parametrize(("dtype", "order"), [("<f8", "C"), (">f4", "F")])
def test_we_read_numpys_npy(sdfbake, raw, dtype, order):
    np.save("b.npy", raw[0].astype(dtype, order=order))
    Path("b.npy.json").write_text(json.dumps({key: raw[1][key] for key in ("dims", "origin", "voxel_size")}))
    sdfbake("diff", "a.raw", "b.npy", "--common-band")


NRRD = b"NRRD0004\ntype: float\ndimension: 3\nsizes: 2 2 2\nendian: little\nencoding: raw\n\n" + bytes(32)


def test_gzip_may_have_several_members_and_padding_but_no_cut(sdfbake):
    values = np.random.default_rng(1).random(100_000, np.float32).tobytes()
    header = NRRD[:-32].replace(b"2 2 2", b"50 50 40")
    Path("plain.nrrd").write_bytes(header + values)
    packed = header.replace(b"raw", b"gzip") + gzip.compress(values[:1001]) + gzip.compress(values[1001:])
    Path("packed.nrrd").write_bytes(packed + bytes(9))
    sdfbake("diff", "plain.nrrd", "packed.nrrd")
    for missing in (1, 4, 8, 9, 5000):
        Path("packed.nrrd").write_bytes(packed[:-missing])
        assert "truncated" in sdfbake("info", "packed.nrrd", code=3).stderr


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("b.raw", bytes(32), "b.raw.json, is missing"),
        ("b.vdb", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("b.nvdb", b"", "empty"),
        ("b.sdf", b"2 1 1\n0 0 0\n1\n0.5\nx\n", "b.sdf:5: expected a value"),
        ("b.sdf", b"1 1 1\n0 0 0\n1\n0.5\n0.5\n", "more values"),
        ("b.sdf", b"1 1 1\n0 0 0\n0\n0.5\n", "voxel size"),
        ("b.sdf", b"99999 99999 99999\n0 0 0\n1\n0.5\n", "truncated"),
        ("b.nrrd", NRRD + bytes(4), "too long"),
        ("b.nrrd", NRRD.replace(b"float", b"short"), 'type is "short"'),
        ("b.nrrd", NRRD.replace(b"raw", b"bzip2"), 'encoding is "bzip2"'),
        ("b.nrrd", NRRD.replace(b"endian", b"spacings: 1 1 2\nendian"), "not uniform"),
        ("b.nrrd", NRRD[:-32].replace(b"raw", b"gzip") + gzip.compress(bytes(32))[:-6], "truncated"),
        ("b.txt", b"notes", "extension"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_are_refused_with_the_cause(sdfbake, name, content, says):
    Path(name).write_bytes(content)
    message = sdfbake("info", name, code=3).stderr
    assert name in message and says in message


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"dims": [9, 9, 9]}, "9 x 9 x 9"),
        ({"dims": [1e15, 1, 1]}, "too large"),
        ({"dims": [9, 9]}, "three numbers"),
        ({"voxel_size": -1}, "voxel size"),
        ({"dtype": "uint8"}, "uint8"),
        ({"format_version": 2}, "format_version"),
        ({"closest_face": True}, "a.face.raw"),
    ],
)
def test_a_sidecar_that_does_not_fit_is_refused(sdfbake, raw, change, says):
    Path("a.raw.json").write_text(json.dumps({**raw[1], **change}))
    assert says in sdfbake("info", "a.raw", code=3).stderr


def test_without_its_helper_the_program_bakes_and_says_what_it_lacks(sdfbake):
    alone = shutil.copy(PROGRAM, "./alone")
    subprocess.run([alone, BRACKET, "-r", "16", "-o", "a.vdb"], check=True)
    done = subprocess.run([alone, "info", "a.vdb"], capture_output=True, text=True, check=False)
    assert done.returncode == 4 and "sdfbake-vdb-reader" in done.stderr


def test_a_fog_volume_is_not_taken_for_distances(sdfbake):
    vdb = pytest.importorskip("pyopenvdb")
    fog = vdb.FloatGrid(0.0)
    fog.fill((0, 0, 0), (9, 9, 9), 1.0)
    vdb.write("fog.vdb", fog)
    assert "fog volume" in sdfbake("info", "fog.vdb").stderr
    assert sdfbake(BRACKET, "--like", "fog.vdb", "-o", "a.vdb", code=3).stderr.startswith("fog.vdb: its background")
    sdfbake(BRACKET, "--like", "fog.vdb", "--unsigned", "--outside-band", 3, "-o", "a.vdb")
    sdfbake(BRACKET, "--like", "fog.vdb", "--band", 3, "-o", "a.vdb")
    assert sdfbake.json("info", "a.vdb", "--strict")[0]["voxel_size"] == 1


@pytest.mark.parametrize("compression", ["blosc", "zip"])
def test_blosc_is_loaded_only_to_read_it(sdfbake, compression):
    env = {**os.environ, "LD_DEBUG": "files"}
    assert "libblosc" not in sdfbake(BRACKET, "-r", 16, "-o", "a.vdb", "--compression", compression, env=env).stderr
    assert ("libblosc" in sdfbake("info", "a.vdb", env=env).stderr) == (compression == "blosc")


@pytest.mark.parametrize(
    "name", ["half", "half-saved-as-half", "half-uncompressed", "half-streamed", "float-saved-as-half"]
)
def test_we_read_the_half_grids_of_openvdb_13(sdfbake, name):
    path = ROOT / "tests" / "io" / "field" / "openvdb13" / f"{name}.vdb"
    offsets = np.indices((25, 25, 25)).transpose(1, 2, 3, 0) - (12, 11.5, 11.75)
    ball = ((np.linalg.norm(offsets, axis=-1) - 9.1) * 0.1).astype("f4")
    active = abs(ball) < np.float32(0.195)
    np.save("ball.npy", np.where(active, ball, np.copysign(0.2, ball)).astype("f2"))
    Path("ball.npy.json").write_text(json.dumps({"dims": [25] * 3, "origin": [0] * 3, "voxel_size": 0.1}))
    sdfbake("diff", "ball.npy", path, "--common-band")
    (about,) = sdfbake.json("info", path, "--strict")
    assert (about["name"], about["half"], about["inside_band"], about["outside_band"]) == ("ball", True, 2, 2)
    assert (about["active_voxels"], about["jumps"]) == (active.sum(), 0)


@pytest.mark.parametrize("name", ["b.nrrd", "B.NRRD", "b.face.nrrd", "b.nhdr"])
def test_a_renamed_nrrd_is_the_same_field(sdfbake, name):
    baked = bake(sdfbake, "a.nrrd")
    Path("a.nrrd").rename(name)
    assert sdfbake.json("info", name, "--strict")[0]["hash"] == baked["hash"]


@pytest.mark.parametrize("kind", ["nrrd", "vdb", "nvdb", "npy", "ktx2"])
def test_a_field_under_another_extension_is_refused_as_what_it_is(sdfbake, kind):
    bake(sdfbake, f"a.{kind}")
    bake(sdfbake, "b.raw")  # its sidecar stays
    for other in {*FORMATS, "dat"} - {kind}:
        shutil.copy(f"a.{kind}", f"b.{other}")
        message = sdfbake("info", f"b.{other}", code=3).stderr
        assert f"b.{other}: its content is in the {kind} format" in message and f"end in .{kind}" in message


def test_a_nrrd_that_was_renamed_without_its_faces_says_so(sdfbake):
    baked = bake(sdfbake, "a.nrrd", "--closest-face")
    Path("a.nrrd").rename("b.nrrd")
    assert "b.nrrd: its closest faces, b.face.nrrd, are missing" in sdfbake("info", "b.nrrd", code=3).stderr
    assert "integers, not distances" in sdfbake("info", "a.face.nrrd", code=3).stderr
    Path("a.face.nrrd").rename("b.face.nrrd")
    assert sdfbake.json("info", "b.nrrd", "--strict")[0]["hash"] == baked["hash"]


def test_a_nrrd_is_not_read_with_the_faces_of_another(sdfbake):
    bake(sdfbake, "a.nrrd", "--closest-face")
    bake(sdfbake, "b.nrrd", "--closest-face", "--unsigned")
    Path("a.nrrd").rename("b.nrrd")
    assert "b.face.nrrd: it holds the closest faces of another field" in sdfbake("info", "b.nrrd", code=3).stderr


@pytest.mark.parametrize("name", ["b.nhdr", "c.nrrd"])
def test_a_detached_header_is_refused_with_a_remedy_that_works(sdfbake, name):
    bake(sdfbake, "a.nrrd")
    unu("save", "-i", "a.nrrd", "-f", "nrrd", "-o", "b.nhdr")
    Path("b.nhdr").rename(name)
    message = sdfbake("info", name, code=3).stderr
    assert "detached header" in message and "unu save -f nrrd" in message
    assert "b.raw.json, is missing" in sdfbake("info", "b.raw", code=3).stderr
    unu("save", "-f", "nrrd", "-i", name, "-o", "joined.nrrd")
    sdfbake("diff", "a.nrrd", "joined.nrrd")
