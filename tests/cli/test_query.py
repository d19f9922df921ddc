"""sdfbake query: its answers, and the files that it reads and writes."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from brute_force import box_distances, distances_to_each, read_obj, signed_distances
from support import DATA, KNOT, contents, read_raw, write_box, write_broken

SIZE = (1, 2, 3)
POINTS = np.array([[0.25, 1.5, 2.125], [-1.5, 0.5, 1], [3, -4.75, 1e-3]])


@pytest.fixture
def query(sdfbake):
    write_box("box.obj", SIZE)

    def run(points, *options, mesh="box.obj"):
        if isinstance(points, np.ndarray):
            np.save("points.npy", points)
            points = "points.npy"
        sdfbake("query", mesh, "--points", points, "-o", "out.npz", *options)
        with np.load("out.npz") as answers:
            return dict(answers)

    return run


def points_read(answers):
    return answers["closest"] + answers["distance"][:, None] * answers["gradient"]


def test_answers_agree_with_brute_force(query, backend):
    triangles, faces = read_obj(KNOT)
    random = np.random.default_rng(1)
    some = triangles[random.choice(len(triangles), 15)]
    size = np.ptp(triangles.reshape(-1, 3), axis=0).max()
    near = some.mean(axis=1) + random.normal(0, 0.02 * size, (15, 3))
    on_edges = some[:5, :2].mean(axis=1)
    points = np.vstack([near, some[:5, 0], on_edges, *(random.normal(0, far * size, (5, 3)) for far in (0.3, 1e4))])
    answers = query(points, "--backend", backend, mesh=KNOT)

    expected = signed_distances(triangles, points)
    tolerance = 1e-5 * np.maximum(size, np.abs(expected))
    assert (expected < -1e-3 * size).any()
    assert (np.abs(answers["distance"] - expected) <= tolerance).all()
    np.testing.assert_allclose(np.linalg.norm(answers["gradient"], axis=1), 1, atol=1e-12)
    np.testing.assert_allclose(points_read(answers), points, atol=1e-9)
    for closest, face, allowed in zip(answers["closest"], answers["face"], tolerance, strict=True):
        assert distances_to_each(triangles[faces == face], closest).min() <= allowed


@pytest.mark.parametrize(
    "options", ["", "--solid", "--fill-holes --offset 0.05", "--unsigned", "--normalize box --axes -x,z,y --scale 2"]
)
def test_answers_agree_with_a_bake_at_its_samples(sdfbake, query, options):
    options = ["--fit", 20, "--full", *options.split()]
    sdfbake(DATA / "cup.ply", "-o", "cup.raw", *options)
    values, about = read_raw("cup.raw")
    points = about["origin"] + np.indices(values.shape).reshape(3, -1).T * about["voxel_size"]
    distances = query(points, *options, mesh=DATA / "cup.ply")["distance"]
    np.testing.assert_allclose(distances, values.ravel(), atol=1e-5 * 14 * about["voxel_size"])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f2", ">f4", "<f4", ">f8", "longdouble", "u1", ">i2", "<i8", "<u4"])
def test_any_array_of_numbers_is_read(query, dtype, order):
    points = np.random.default_rng(2).integers(0, 9, (9000, 3))
    answers = query(np.array(points, dtype, order=order))
    assert answers["distance"].dtype == ("f4" if dtype[1:] in ("f2", "f4") else "f8")
    assert answers["face"].dtype == "i4"
    np.testing.assert_allclose(points_read(answers), points, atol=1e-5)
    np.testing.assert_allclose(answers["distance"], box_distances(points, SIZE), atol=1e-5)


def test_an_array_may_hold_one_point_or_none(query):
    assert query(np.array([0.5, 1, 5]))["distance"] == pytest.approx([2])
    assert query(np.zeros((0, 3)))["gradient"].shape == (0, 3)


def table(row="{x},{y},{z}", header="", end="\n"):
    rows = [row.format(x=x, y=y, z=z, i=i, n=i + 1) for i, (x, y, z) in enumerate(POINTS.tolist())]
    return end.join([*header.splitlines(), *rows, ""])


TABLES = {
    "clean": table(),
    "header": table(header="x,y,z"),
    "other names": table(header="east,north,height"),
    "other order": table("{z},{x},{y}", "Z (mm),X (mm),Y (mm)"),
    "mark and crlf": "\ufeff" + table(header="x,y,z", end="\r\n"),
    "cr": table(end="\r"),
    "utf-16": table("{x}\t{y}\t{z}", "x\ty\tz", "\r\n").encode("utf-16"),
    "code page": table("{x},{y},{z},café", "x,y,z,Größe").encode("cp1252"),
    "decimal commas": table("{x};{y};{z}", "sep=;\nx;y;z").replace(".", ","),
    "decimal commas and spaces": table("{x} {y} {z}").replace(".", ","),
    "quoted decimal commas": table('"{x}","{y}","{z}"').replace(".", ","),
    "aligned": table("  {x:10}  {y:10}  {z:10e} "),
    "spaces after commas": table("{x}, {y}, {z}", "x, y, z"),
    "empty rows": table("{x};{y};{z};;\n;;;;\n", "\n;;;;\nx;y;z;;"),
    "titles and units": table(header="Scan 12 of 26 12 2026 in the hall,,\nRun,4\n\nx,y,z\nmm,mm,mm"),
    "savetxt": table("{x} {y} {z}", "# made on 1 2 3\n# x,y,z"),
    "pandas": table("{i},{x},{y},{z}", ",x,y,z"),
    "pandas without names": table("{i},{x},{y},{z}", ",0,1,2"),
    "r": table('"{n}" {x} {y} {z}', '"x" "y" "z"'),
    "bare index": table("{n},{x},{y},{z}"),
    "labels": table("P{n},{x},{y},{z}"),
    "normals": table("7,0,0,1,{x},{y},{z}", "id,nx,ny,nz,pos_x,pos_y,pos_z"),
    "paraview": table("5,{x},{y},{z}", '"T","Points:0","Points:1","Points:2"'),
    "notes": table('{x},{y},{z},"a ""b"", 1 2 3\nand more"', "x,y,z,note"),
    "notes first": table('"two\nlines",{x},{y},{z}', "note,x,y,z"),
    "units and spaces": table("{x} {y} {z}", "X (mm) Y (mm) Z [mm]"),
    "velocities": table("7,8,9,{x},{y},{z}", "vel_x,vel_y,vel_z,pos_x,pos_y,pos_z"),
    "pose": table("{x},{y},{z},0,0,0", "a.position.x,a.position.y,a.position.z,a.spin.x,a.spin.y,a.spin.z"),
    "colours": table("#00000{n},{x},{y},{z}", "colour,x,y,z"),
    "colours without names": table("#ff800{n};{x};{y};{z}"),
    "first label like a comment": table("P{n},{x},{y},{z}", "name,x,y,z").replace("P1", "#1"),
    "later label like a comment": table("P{n},{x},{y},{z}\n# P,1,2,3\n#a note").replace("P2", "#2"),
    "rows commented out": table("#9,1,2,3\n{n},{x},{y},{z}", "#origin,0,0,0\nid,x,y,z"),
    "joined": table("x,y,z\n{x},{y},{z}"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it_reads_like_a_clean_one(query, name):
    text = TABLES[name]
    Path("points.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    np.testing.assert_equal(query("points.csv", "--strict"), query(POINTS))


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("", "", "no points"),
        ("x,y,z\n", "", "no points"),
        ("1,2\n3,4\n", ":1", "expected three numbers"),
        ("1,2,three\n4,5,6\n", ":1", "z is .three."),
        ("x,y,z\n1,,3\n4,5,6\n", ":2", "y is missing"),
        ("x,y,z\r\n1,2,3\r\n\r\n4,5\r\n", ":4", "z is missing"),
        ("x,y,z\nNA,NA,NA\n4,5,6\n", ":2", "not a number"),
        ("NA,NA,NA\n4,5,6\n", ":1", "not a number"),
        ("1,2,3\n#N/A,#N/A,#N/A\n", ":2", "not a number"),
        ("#DIV/0!;2;3\n1;2;3\n", ":1", "not a number"),
        ("1,2,3\nnan,2,3\n", ":2", "not finite"),
        ("1,2,3\n1e999,2,3\n", ":2", "not finite"),
        ("1,2,3\n1e200,2,3\n", ":2", "too large"),
        ("x,y,z\n1,5,2,5,3,5\n", ":2", "decimal commas"),
        ("1;2,5;3\n1.234;2;3\n", ":2", "thousands"),
        ("1,2,3,4,5,6\n", ":1", "name the columns"),
        ("1,2,3,9\n4,5,6,9\n", ":2", "name the columns"),
        ("0.5m,1m,-2m\n3,4,5\n", ":1", "x is .0.5m."),
        ("a,b,c,normal_x,normal_y,normal_z\n1,2,3,0,0,1\n", ":2", "name the columns"),
        ("id,x,y\n1,2,3\n", ":1", "no column for z"),
        ("x,y,z,x\n1,2,3,4\n", ":1", "more than one column for x"),
        ('x,y,z,note\n1,2,3,"open\n4,5,6,a\n', ":2", "never closed"),
        ("PK\3\4", "", "spreadsheet"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(sdfbake, query, text, place, cause):
    Path("points.csv").write_bytes(text.encode())
    (line,) = sdfbake.json("query", "box.obj", "--points", "points.csv", "-o", "out.csv", code=3)
    assert line["status"] == "failed"
    assert line["error"].startswith(f"points.csv{place}: ")
    assert re.search(cause, line["error"])
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("text", ["0,0,0,0.05\n1,0,0,0.05\n2,0,0,0.05\n", "1,2,3,1\n"])
def test_a_count_that_may_be_x_is_warned_of(sdfbake, query, text):
    Path("points.csv").write_text(text)
    told = sdfbake("query", "box.obj", "--points", "points.csv", "-o", "out.csv").stderr
    assert "points.csv:1: took the first of four numbers to count the rows" in told


@pytest.mark.parametrize(
    ("array", "cut", "cause"),
    [
        (np.zeros((3, 5)), 0, "transpose"),
        (np.zeros((2, 2, 3)), 0, "not N x 3"),
        (np.zeros((2, 3), complex), 0, "c16"),
        (np.zeros(3, "f4,f4,f4"), 0, "elements are records"),
        (np.array([[0, 0, 0], [0, np.nan, 0]]), 0, "row 1"),
        (np.zeros((4, 3)), 1, "3 of its 4 points"),
    ],
)
def test_a_bad_array_is_refused(sdfbake, query, array, cut, cause):
    np.save("points.npy", array)
    os.truncate("points.npy", Path("points.npy").stat().st_size - cut)
    assert cause in sdfbake("query", "box.obj", "--points", "points.npy", "-o", "out.npz", code=3).stderr


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_csv_holds_the_same_numbers(sdfbake, query, dtype):
    answers = query(np.random.default_rng(3).normal(1, 2, (5000, 3)).astype(dtype))
    sdfbake("query", "box.obj", "--points", "points.npy", "-o", "out.csv")
    header = Path("out.csv").read_text().split("\n")[0]
    assert header == "distance,gradient_x,gradient_y,gradient_z,closest_x,closest_y,closest_z,face"
    expected = np.column_stack([answers[name] for name in ("distance", "gradient", "closest", "face")])
    np.testing.assert_array_equal(np.loadtxt("out.csv", dtype, delimiter=",", skiprows=1), expected)


def test_a_folder_gives_a_file_for_each_mesh_and_resumes(sdfbake):
    write_box("meshes/a.obj")
    write_box("meshes/deep/b.obj", SIZE)
    write_broken("meshes/z.obj")

    def statuses():
        lines = sdfbake.json("query", "meshes", "--points", "p.npy", "-o", "out", "--skip-unchanged", code=3)
        return [line["status"] for line in lines]

    np.save("p.npy", POINTS)
    assert statuses() == ["ok", "ok", "failed"]
    assert set(contents("out")) == {"a.npz", "deep/b.npz"}
    np.testing.assert_allclose(np.load("out/deep/b.npz")["distance"], box_distances(POINTS, SIZE))
    assert statuses() == ["skipped", "skipped", "failed"]
    np.save("p.npy", POINTS + 1)
    assert statuses() == ["ok", "ok", "failed"]


@pytest.mark.parametrize(
    "arguments",
    [
        "-o out.npz",
        "--points p.csv",
        "--points p.csv -o p.csv",
        "--points p.csv -o out.vdb",
        "--points p.csv -o out.npz --format csv",
        "--points p.csv -o out.csv --skip-unchanged",
        "--points p.csv -o out.npz --half",
        "--points p.csv -o out.npz --thickness 1",
    ],
)
def test_what_has_no_meaning_is_refused(sdfbake, query, arguments):
    Path("p.csv").write_text(table())
    before = contents(".")
    sdfbake("query", "box.obj", *arguments.split(), code=2)
    assert contents(".") == before
