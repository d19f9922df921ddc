"""sdfbake info, on meshes and on fields."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import BRACKET, CASES, FORMATS, read_raw, write_box, write_broken


def test_a_clean_mesh(sdfbake):
    (about,) = sdfbake.json("info", BRACKET)
    assert (about["kind"], about["triangles"], about["vertices"]) == ("mesh", 20, 12)
    assert about["bounds"][0] == [0.125, 0.375, -0.25] and about["size"][:2] == [2, 1.25]
    assert about["closed"] and not about["inside_out"]
    assert about["holes"] == about["buried_triangles"] == about["reversed_triangles"] == 0
    assert "none: it is closed" in sdfbake("info", BRACKET).stdout


@pytest.mark.parametrize(
    ("case", "key", "says"),
    [
        ("no-lid", "holes", "--fill-holes"),
        ("overlap", "buried_triangles", "--union"),
        ("inside-out", "inside_out", "inside out"),
        ("mixed-winding", "reversed_triangles", "reversed"),
        ("mirrored-part", "mirrored_parts", "mirrored"),
        ("duplicated", "duplicate_triangles", "duplicate"),
    ],
)
def test_a_meshs_defects(sdfbake, case, key, says):
    path = CASES / "signs" / f"{case}.obj"
    assert sdfbake.json("info", path)[0][key]
    assert says in sdfbake("info", path).stdout


def test_the_estimate_is_near_the_bake(sdfbake):
    estimate = sdfbake.json("info", BRACKET, "-r", 200)[0]["bake"]
    baked = sdfbake.json(BRACKET, "-r", 200, "-o", "a.vdb", "--compression", "none")[0]
    assert estimate["voxel_size"] == baked["voxel_size"]
    assert estimate["active_voxels"] == pytest.approx(baked["active_voxels"], rel=0.3)
    assert estimate["vdb_bytes"] == pytest.approx(os.path.getsize("a.vdb"), rel=0.3)
    assert all(isinstance(estimate[count], int) for count in ("active_voxels", "memory_bytes", "vdb_bytes"))
    assert estimate["memory_bytes"] > 4 * baked["active_voxels"]


def test_a_mesh_that_cannot_be_baked_is_still_described(sdfbake):
    (about,) = sdfbake.json("info", BRACKET, "--voxel-size", 1e-9)
    assert about["triangles"] == 20 and about["bake"] is None and "refused" in about["warnings"][0]


def test_a_field(sdfbake):
    options = [BRACKET, "--voxel-size", 0.05, "--inside-band", "full"]
    baked = sdfbake.json(*options, "-o", "a.vdb", "--name", "skin")[0]
    sdfbake(*options, "-o", "a.raw")
    values, sidecar = read_raw("a.raw")
    (about,) = sdfbake.json("info", "a.vdb")
    assert (about["kind"], about["format"], about["name"]) == ("field", "vdb", "skin")
    assert (about["inside_band"], about["outside_band"]) == (None, 3)
    assert all(about[key] == baked[key] for key in ("hash", "active_voxels", "voxel_size"))
    assert all(about[key] == sidecar[key] for key in ("dims", "origin", "signed"))
    assert about["range"] == [values.min(), values[values < sidecar["outside_limit"]].max()]
    assert "--inside-band full" in about["made_by"]["options"]
    assert baked["hash"] in sdfbake("info", "a.vdb").stdout


@pytest.mark.parametrize("extension", FORMATS)
def test_the_jumps_of_an_open_meshs_field_are_counted(sdfbake, extension):
    write_box("open.obj", faces=5)
    for name in ("a.raw", f"a.{extension}"):
        sdfbake("open.obj", "-r", 20, "--inside-band", 5, "-o", name)
    values, sidecar = read_raw("a.raw")
    steps = np.concatenate([abs(np.diff(values, axis=axis)).ravel() for axis in range(3)]) / sidecar["voxel_size"]
    (about,) = sdfbake.json("info", f"a.{extension}", "--strict")
    assert about["jumps"] == (steps > 1.02).sum() > 0
    assert about["largest_jump"] == pytest.approx(steps.max())
    assert about["jump_position"][2] == pytest.approx(1, abs=0.06)
    assert about["has_inside"] and about["warnings"] == []
    assert f"{about['jumps']} pairs of neighbours differ" in sdfbake("info", f"a.{extension}").stdout


@pytest.mark.parametrize(
    "options",
    ["--inside-band 1 --outside-band 6", "--bounds 0,0,-1,1,1,0.1", "--full --half --padding 60", "--unsigned"],
)
def test_a_sound_field_has_no_jumps(sdfbake, options):
    sdfbake(BRACKET, "-r", 24, "-o", "a.vdb", *options.split())
    (about,) = sdfbake.json("info", "a.vdb")
    assert (about["jumps"], about["jump_position"], about["has_inside"]) == (0, None, options != "--unsigned")
    assert 0.99 < about["largest_jump"] < 1.1


def test_another_tools_field(sdfbake):
    Path("a.sdf").write_text("2 1 1\n1 2 3\n0.5\n-0.25\n0.25\n")
    (about,) = sdfbake.json("info", "a.sdf")
    assert (about["made_by"], about["origin"], about["range"]) == (None, [1, 2, 3], [-0.25, 0.25])


def test_a_bad_file_does_not_stop_the_rest(sdfbake):
    write_broken("all/a.obj")
    write_box("all/b.obj")
    sdfbake("all/b.obj", "-r", 8, "--format", "raw", "--closest-face")
    found = [(about["input"], about["status"]) for about in sdfbake.json("info", "all", code=3)]
    assert found == [("all/a.obj", "failed"), ("all/b.obj", "ok"), ("all/b.raw", "ok")]


@pytest.mark.parametrize("extension", FORMATS)
def test_strict_fails_on_a_field_that_was_damaged_in_the_middle(sdfbake, extension):
    path = Path(f"a.{extension}")
    sdfbake(BRACKET, "-r", 64, "-o", path)
    sdfbake("info", path, "--strict")
    content = bytearray(path.read_bytes())
    start = len(content) * 9 // 10
    content[start : start + 4096] = bytes(4096)
    path.write_bytes(content)
    assert sdfbake.json("info", path, "--strict", code=3)[0]["status"] == "failed"
