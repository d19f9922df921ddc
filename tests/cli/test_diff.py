"""sdfbake diff, on files and on folders."""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from support import BRACKET, read_raw

VOXEL = 0.05
SAMPLE = (20, 7, 3)  # just below the bracket's long arm


def bake(sdfbake, output, *options):
    sdfbake(BRACKET, "--voxel-size", VOXEL, "-o", output, *options)


def change_sample(path, change):
    """Changes SAMPLE in a raw file, and returns its position."""
    values, about = read_raw(path)
    values[SAMPLE] = change(values[SAMPLE])
    values.T.tofile(path)
    return np.array(about["origin"]) + np.array(SAMPLE) * VOXEL


@pytest.mark.parametrize("other", ["b.vdb", "b.raw", "b.nvdb", "b.npy", "b.nrrd", "b.sdf"])
def test_formats_are_equal_with_unequal_bands_too(sdfbake, other):
    for name in ("a.vdb", other):
        bake(sdfbake, name, "--inside-band", 2, "--outside-band", 4)
    (found,) = sdfbake.json("diff", "a.vdb", other)
    assert found["schema"] == 1 and found["equal"] and found["compared"] > 0
    assert (found["max_error"], found["rms_error"], found["over_tolerance"], found["sign_flips"]) == (0, 0, 0, 0)


def test_one_changed_sample_is_found_and_placed(sdfbake):
    for name in ("a.vdb", "b.raw"):
        bake(sdfbake, name)
    position = change_sample("b.raw", lambda value: value + 0.25 * VOXEL)
    (found,) = sdfbake.json("diff", "a.vdb", "b.raw", code=1)
    assert not found["equal"] and found["over_tolerance"] == 1
    assert found["max_error"] == pytest.approx(0.25, abs=1e-5)
    assert found["rms_error"] == pytest.approx(0.25 / found["compared"] ** 0.5, rel=1e-4)
    assert found["worst_position"] == pytest.approx(position)
    assert "does not match the hash" in found["warnings"][0]
    assert "worst at ({:g}, {:g}, {:g})".format(*position) in sdfbake("diff", "a.vdb", "b.raw", code=1).stdout
    sdfbake("diff", "a.vdb", "b.raw", "--tolerance", 0.24, code=1)
    sdfbake("diff", "a.vdb", "b.raw", "--tolerance", 0.26)


def test_a_sample_changed_with_openvdb_is_found(sdfbake):
    openvdb = pytest.importorskip("pyopenvdb")
    bake(sdfbake, "a.vdb")
    grid = openvdb.read("a.vdb", "surface")
    grid.getAccessor().setValueOn((5000, -9000, 7), -VOXEL)
    openvdb.write("b.vdb", grid)
    (found,) = sdfbake.json("diff", "a.vdb", "b.vdb", "--picture", "worst.png", code=1)
    assert found["over_tolerance"] == found["sign_flips"] == 1
    assert found["worst_position"] == pytest.approx([250, -450, 0.35])


def test_a_nan_is_a_difference(sdfbake):
    bake(sdfbake, "a.raw")
    change_sample("a.raw", lambda value: np.nan)
    (found,) = sdfbake.json("diff", "a.raw", "a.raw", "--tolerance", 100, "--picture", "worst.png", code=1)
    assert found["not_finite"] == found["over_tolerance"] == 1


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--band", 4], "bands differ"),
        (["--unsigned"], "unsigned"),
        (["--closest-face"], "closest faces"),
        (["--voxel-size", 0.06], "voxel sizes are 0.05 and 0.06"),
        (["--origin", "0.01,0,-0.5", "--dims", "50,40,30"], "origins"),
    ],
)
def test_other_kinds_of_field_differ_at_any_tolerance(sdfbake, options, says):
    bake(sdfbake, "a.vdb")
    bake(sdfbake, "b.vdb", *options)
    assert says in sdfbake("diff", "a.vdb", "b.vdb", "--tolerance", 100, code=1).stdout


@pytest.mark.parametrize(
    ("options", "leniency"),
    [
        (["--full"], ["--common-band"]),
        (["--band", 2], ["--common-band"]),
        (["--half"], []),
        (["--origin", "-0.35,0.05,-0.55", "--dims", "60,40,30"], []),
    ],
)
def test_the_same_surface_stored_otherwise_is_equal(sdfbake, options, leniency):
    bake(sdfbake, "a.vdb")
    bake(sdfbake, "b.npy", *options)
    sdfbake("diff", "a.vdb", "b.npy", "--tolerance", 0.003, *leniency)


def test_a_moved_origin_in_a_sidecar_is_a_difference(sdfbake):
    for name in ("a.raw", "b.raw"):
        bake(sdfbake, name)
    about = read_raw("b.raw")[1]
    about["origin"][0] += VOXEL
    Path("b.raw.json").write_text(json.dumps(about))
    assert sdfbake.json("diff", "a.raw", "b.raw", code=1)[0]["max_error"] == pytest.approx(1, abs=0.01)


@pytest.fixture
def folders(sdfbake):
    bake(sdfbake, "a/same.raw", "--closest-face")
    bake(sdfbake, "a/deep/other.vdb")
    shutil.copytree("a", "b")
    Path("a/notes.txt").write_text("not a field")


def test_equal_folders_may_hold_other_formats(sdfbake, folders):
    os.remove("b/deep/other.vdb")
    bake(sdfbake, "b/deep/other.nrrd")
    assert [found["b"] for found in sdfbake.json("diff", "a", "b")] == ["b/deep/other.nrrd", "b/same.raw"]


def test_folders_report_every_pair(sdfbake, folders):
    odd = os.fsdecode(b'<&"\xc3\xa9\xff\x01>.vdb')
    change_sample("b/same.raw", lambda value: value + 0.01)
    shutil.copy("a/deep/other.vdb", f"a/{odd}")
    shutil.copy("a/deep/other.vdb", "b/new.vdb")
    statuses = [found["status"] for found in sdfbake.json("diff", "a", "b", code=1)]
    assert statuses == ["missing", "equal", "extra", "different"]

    os.truncate("b/deep/other.vdb", 5000)
    assert "truncated" in sdfbake("diff", "a", "b", "--junit", "out/report.xml", code=3).stderr
    suite = ElementTree.parse("out/report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("4", "3", "1")
    assert {case.get("name"): case[0].tag for case in suite} == {
        '<&"é\ufffd\ufffd>.vdb': "failure",
        "deep/other.vdb": "error",
        "new.vdb": "failure",
        "same.raw": "failure",
    }


def test_comparing_nothing_is_an_error(sdfbake, folders):
    os.mkdir("empty")
    sdfbake("diff", "empty", "empty", code=3)
    sdfbake("diff", "a", "nowhere", code=3)
    sdfbake("diff", "a/same.raw", "nowhere.vdb", code=3)
    sdfbake("diff", "a", "b/same.raw", code=2)
    sdfbake("diff", "a", "b", "--tolerance", -1, code=2)


@pytest.mark.parametrize("sides", [("a", "nowhere"), ("nowhere", "a"), ("empty", "empty")])
def test_folder_that_gives_nothing_to_compare_reaches_the_reports(sdfbake, folders, sides):
    os.mkdir("empty")
    (found,) = sdfbake.json("diff", *sides, "--junit", "report.xml", code=3)
    assert (found["status"], found["equal"]) == ("failed", False)
    assert ElementTree.parse("report.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize("name", ["hero.obj", "hero.STL", "hero.vdb", "hero.raw.json"])
def test_report_never_replaces_a_mesh_or_a_field(sdfbake, folders, name):
    Path(name).write_text("precious")
    sdfbake("diff", "a", "b", "--junit", name, code=2)
    assert Path(name).read_text() == "precious"


def test_a_vdb_file_is_judged_by_its_samples_and_not_by_its_recorded_hash(sdfbake):
    bake(sdfbake, "a/field.vdb", "--compression", "none")
    data = bytearray(Path("a/field.vdb").read_bytes())
    data[-4] ^= 1  # the last bit of the last value
    os.mkdir("b")
    Path("b/field.vdb").write_bytes(data)
    (found,) = sdfbake.json("diff", "a", "b", code=1)
    assert found["over_tolerance"] == 1 and "does not match the hash" in found["warnings"][0]


def test_pairs_side_by_side_give_the_reports_of_one_thread(sdfbake):
    for number in range(12):
        bake(sdfbake, f"a/{number}.vdb", "--scale", 1 + number % 3)
        bake(sdfbake, f"b/{number}.vdb", "--scale", 1 + number % 3, "--offset-voxels", number % 2 / 4)
    os.truncate("b/5.vdb", 5000)
    results = []
    for threads in (1, 8):
        done = sdfbake("diff", "a", "b", "--picture", "worst.png", "--threads", threads, code=3)
        results.append((done.stdout, done.stderr, Path("worst.png").read_bytes()))
    assert results[0] == results[1] and "6 equal, 5 different, 1 failed" in results[0][1]
