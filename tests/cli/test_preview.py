"""The pictures of sdfbake preview and of diff --picture, decoded by Pillow."""

from pathlib import Path

import numpy as np
import pytest
from support import BRACKET, read_raw

Image = pytest.importorskip("PIL.Image")

MARGIN, TOP = 16, 34


def panels(path):
    """The four panels, each indexed [row, column, channel]."""
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    side = (pixels.shape[1] - 5 * MARGIN) // 4
    return [pixels[TOP : TOP + side, MARGIN + n * (side + MARGIN) :][:, :side] for n in range(4)]


def blue(panel):
    return panel[..., 2] > panel[..., 0] + 30


def test_slices_show_the_inside_where_it_is(sdfbake):
    sdfbake(BRACKET, "--fit", 100, "-o", "a.raw")
    values, about = read_raw("a.raw")
    index = np.array([15, 28, 45])
    at = ",".join(map(str, about["origin"] + index * about["voxel_size"]))
    sdfbake("preview", "a.raw", "-o", "out/a.png", f"--at={at}", "--size", 300)
    # Rows run down the vertical axis; columns along z, x and x.
    slices = [values[index[0]], values[:, index[1]].T, values[:, :, index[2]].T]
    for panel, expected in zip(panels("out/a.png")[1:], slices, strict=True):
        clear = abs(expected[::-1]) > about["voxel_size"]
        clear[-20:, :20] = False  # the axes' names
        np.testing.assert_array_equal(blue(panel[1::3, 1::3])[clear], (expected[::-1] < 0)[clear])
        assert blue(panel).any()


@pytest.mark.parametrize("options", [[], ["--unsigned"], ["--full"], ["--bounds", "0,0,-1,1,1,1"]])
def test_the_shaded_view_shows_a_lit_solid(sdfbake, options):
    sdfbake(BRACKET, "-r", 48, "-o", "a.vdb", *options)
    sdfbake("preview", "a.vdb", "--size", 160)
    view = panels("a.png")[0]
    assert 0.1 < blue(view).mean() < 0.8
    assert view[blue(view)][:, 1].std() > 10


def test_a_field_with_no_surface_has_an_empty_view(sdfbake):
    sdfbake(BRACKET, "--voxel-size", 0.1, "--bounds", "5,5,5,6,6,6", "-o", "a.vdb")
    sdfbake("preview", "a.vdb", "--size", 160)
    assert not any(blue(panel).any() for panel in panels("a.png"))


def test_the_difference_picture_centres_on_the_worst_sample(sdfbake):
    for name in ("a.raw", "b.raw"):
        sdfbake(BRACKET, "--fit", 64, "-o", name)
    values = read_raw("b.raw")[0]
    values[10, 30, 30] = 0.01
    values.T.tofile("b.raw")
    for other, code in (("a.raw", 0), ("b.raw", 1)):
        sdfbake("diff", "a.raw", other, "--picture", "worst.png", code=code)
        red, green, _ = panels("worst.png")[3][200, 200]
        assert (red > green + 100) == (other == "b.raw")


def test_wrong_requests_write_nothing(sdfbake):
    sdfbake(BRACKET, "-r", 8, "-o", "a.vdb")
    assert "bake it first" in sdfbake("preview", BRACKET, "-o", "a.png", code=3).stderr
    sdfbake("preview", "a.vdb", "-o", "a.vdb", code=2)
    sdfbake("preview", "a.vdb", "-o", "a.vdb/a.png", code=4)
    assert [path.name for path in Path().iterdir()] == ["a.vdb"]
