"""The pictures of sdfbake preview and of diff --picture, decoded by Pillow."""

from pathlib import Path

import numpy as np
import pytest
from support import BRACKET, read_raw, write_box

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


SIDE, CELL_WIDTH, CELL_HEIGHT = 160, 322, 202


def cells(path):
    """A contact sheet's cells, row by row, with their labels."""
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    tops = range(MARGIN, pixels.shape[0], CELL_HEIGHT + MARGIN)
    lefts = range(MARGIN, pixels.shape[1], CELL_WIDTH + MARGIN)
    return [pixels[top : top + CELL_HEIGHT, left : left + CELL_WIDTH] for top in tops for left in lefts]


def is_flagged(cell):
    note = cell[SIDE + 24 :]
    return (note[..., 0] > note[..., 1] + 100).any()


def test_a_contact_sheet_flags_what_needs_a_look_and_goes_on_past_a_bad_file(sdfbake):
    for name, faces in (("b-closed", 6), ("c-open", 5), ("d-sheet", 1)):
        write_box(f"kit/{name}.obj", faces=faces)
    sdfbake("kit", "-r", 16, "--format", "raw", "--closest-face")
    Path("kit/a-broken.vdb").write_text("not a field")
    lines = sdfbake.json("preview", "kit", code=3)
    assert [line["status"] for line in lines] == ["failed", "ok", "ok", "ok"]
    assert [(line["jumps"] > 0, line["has_inside"]) for line in lines[1:]] == [(0, 1), (1, 1), (0, 0)]
    assert {line["output"] for line in lines[1:]} == {"kit/contact-sheet.png"}
    found = cells("kit/contact-sheet.png")
    assert [is_flagged(cell) for cell in found] == [True, False, True, True]
    assert blue(found[1][:SIDE, :SIDE]).any() and blue(found[1][:SIDE, SIDE:]).any()


def test_a_large_folder_takes_several_sheets(sdfbake):
    sdfbake(BRACKET, "-r", 8, "-o", "kit/0.nrrd")
    for number in range(1, 4):
        Path(f"kit/{number}.nrrd").write_bytes(Path("kit/0.nrrd").read_bytes())
    lines = sdfbake.json("preview", "kit", "-o", "out/kit.png", "--size", 440)
    assert [line["output"] for line in lines] == ["out/kit-1.png"] * 2 + ["out/kit-2.png"] * 2
    assert all(Image.open(line["output"]).size == (line["width"], line["height"]) for line in lines)


def test_different_names_get_different_labels_that_fit(sdfbake):
    names = ["cafe", "café", "куб", "шар", "中", "文", "\udce9", "\udce8", "long" * 30 + "1", "long" * 30 + "2"]
    sdfbake(BRACKET, "-r", 8, "-o", "a.nrrd")
    for name in names:
        Path(f"{name}.nrrd").write_bytes(Path("a.nrrd").read_bytes())
    sdfbake("preview", *(f"{name}.nrrd" for name in names))
    assert len({cell[SIDE:].tobytes() for cell in cells("contact-sheet.png")}) == len(names)
    pixels = np.asarray(Image.open("contact-sheet.png"))
    assert (pixels[:, -MARGIN + 1 :] == 255).all()


def test_no_sheet_is_written_without_a_field(sdfbake):
    write_box("kit/a.obj")
    assert "holds no field" in sdfbake("preview", "kit", code=3).stderr
    assert "-o before the output" in sdfbake("preview", "a.vdb", "a.png", code=2).stderr
    assert not list(Path().rglob("*.png"))
