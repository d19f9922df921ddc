"""--solid and its options, as the command takes them."""

from pathlib import Path

import numpy as np
import pytest
from support import contents, read_raw, write_box

SHEET = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--solid --unsigned", "--unsigned"),
        ("--trust-normals --unsigned", "--unsigned"),
        ("--thickness 0.1", "--solid"),
        ("--thickness-voxels 2", "--solid"),
        ("--fill-cavities", "--solid"),
        ("--solid --thickness 0.1 --thickness-voxels 2", "--thickness-voxels"),
        *[
            (f"--solid {option}={value}", option)
            for option in ("--thickness", "--thickness-voxels")
            for value in ("0", "-1", "nan", "inf", "thick")
        ],
    ],
)
def test_options_with_no_meaning_are_refused(sdfbake, options, named):
    write_box("box.obj")
    assert named in sdfbake("box.obj", *options.split(), code=2).stderr
    assert list(contents(Path())) == ["box.obj"]


@pytest.mark.parametrize(
    ("options", "thickness"), [("", 0.175), ("--thickness 0.5", 0.5), ("--thickness-voxels 3", 0.3)]
)
def test_sheet_gets_the_thickness(sdfbake, backend, options, thickness):
    Path("sheet.obj").write_text(SHEET)
    sdfbake("sheet.obj", "--solid", "--voxel-size", 0.1, *options.split(), "--backend", backend, "-o", "sheet.raw")
    values, about = read_raw("sheet.raw")
    column = values[values.shape[0] // 2, values.shape[1] // 2]
    heights = about["origin"][2] + 0.1 * np.arange(len(column))
    np.testing.assert_allclose(column, np.minimum(abs(heights) - thickness / 2, 0.3), atol=1e-5)


def test_solid_covers_union_and_fill_holes_and_leaves_nothing_to_warn_of(sdfbake):
    write_box("open.obj", faces=5)
    assert "--solid" in sdfbake("open.obj", "-r", 16).stderr
    [alone] = sdfbake.json("open.obj", "-r", 16, "--solid", "--strict")
    [together] = sdfbake.json("open.obj", "-r", 16, "--solid", "--union", "--fill-holes")
    assert alone["hash"] == together["hash"]


def test_skip_unchanged_notices_another_thickness(sdfbake):
    Path("sheet.obj").write_text(SHEET)
    files = []
    for thickness in (2, 3):
        sdfbake("sheet.obj", "-r", 16, "--solid", "--thickness-voxels", thickness, "--skip-unchanged")
        files.append(Path("sheet.vdb").read_bytes())
    assert files[0] != files[1]
