"""Runs the commands and the code in the manual as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import DATA, PROGRAM, ROOT, contents, write_box


def blocks(page, language, heading=None):
    """The page's code in that language, from the section with that heading or from all."""
    text = (ROOT / page).read_text()
    if heading:
        text = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def recipe(heading, language="sh"):
    return blocks("docs/recipes.md", language, heading)


def need(program):
    if not shutil.which(program):
        pytest.skip(f"no {program}")


@pytest.fixture
def shell(sdfbake):
    """Runs a script in a folder that has meshes/, data/ and build/sdfbake, with sdfbake on the PATH."""
    for name in ("meshes", "data"):
        shutil.copytree(DATA, name, ignore=shutil.ignore_patterns("*.vdb"))
    Path("build").mkdir()
    Path("build/sdfbake").symlink_to(PROGRAM)
    environment = {**os.environ, "PATH": f"{Path('build').resolve()}:{os.environ['PATH']}"}

    def run(script, code=0):
        done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stderr
        return done.stdout

    return run


def test_readme_examples(shell):
    shell(blocks("README.md", "sh")[1])
    assert Path("knot.png").exists()
    assert len(contents("fields")) == 3


@pytest.mark.parametrize("page", ["signs", "solids", "determinism"])
def test_manual_examples(shell, page):
    for script in blocks(f"docs/{page}.md", "sh"):
        assert shell(script)


@pytest.mark.parametrize(
    ("engine", "texture"), [("Godot", "exr"), ("Unity", "vf"), ("Unreal", "dds"), ("three.js", "ktx2")]
)
def test_engine_recipes(shell, sdfbake, engine, texture):
    shell(*blocks("docs/engines.md", "sh", engine))
    (about,) = sdfbake.json("info", f"knot.{texture}", "--strict")
    assert (about["has_inside"], about["jumps"], max(about["dims"])) == (True, 0, 64)


def test_unity_s_two_boxes_are_one(shell, sdfbake):
    shell(*blocks("docs/engines.md", "sh", "Unity"))
    boxes = [
        np.linalg.solve(about["mesh_to_field"], np.transpose([[*about[end], 1] for end in ("box_min", "box_max")]))
        for about in sdfbake.json("info", "knot.vf", "box.vdb")
    ]
    np.testing.assert_allclose(*boxes, atol=1e-6)


def test_remesh_examples(shell, sdfbake):
    shell(*blocks("docs/remesh.md", "sh"))
    assert all(about["closed"] for about in sdfbake.json("info", "cup.stl", "padded.glb"))


def test_points_examples(shell):
    training_set, queries = blocks("docs/points.md", "sh")
    shell(training_set + queries)
    assert set(contents("training")) == set(contents("answers")) == {"bracket.npz", "cup.npz", "knot.npz"}
    assert len(Path("answers.csv").read_text().splitlines()) == 3
    names = {}
    exec(*blocks("docs/points.md", "python"), names)
    assert names["points"].shape == (200_000, 3)
    assert names["distances"].min() < 0 < names["distances"].max()


def test_closest_faces_example(shell):
    shell(*blocks("docs/formats.md", "sh"))
    names = {}
    exec(*blocks("docs/formats.md", "python"), names)
    np.testing.assert_array_equal(names["active"], names["faces"] >= 0)


def test_example_configuration(sdfbake):
    Path("bake.toml").write_text(*blocks("docs/commands.md", "toml"))
    write_box("box.obj")
    assert sdfbake.json("box.obj", "--config", "bake.toml")[0]["voxel_size"] == 0.02


def test_migration_examples(shell):
    need("vdb_tool")
    for script in blocks("docs/migrating.md", "sh"):
        shell(script)
    assert Path("knot.sdf").exists()


def test_folder_bake_resumes(shell):
    for status in ("ok", "skipped"):
        shell(*recipe("Bake a folder"))
        assert Path("report.jsonl").read_text().count(f'"status":"{status}"') == 3


def test_make_rule(shell):
    need("make")
    Path("Makefile").write_text(*recipe("A Make rule", "make"))
    shell("make && make --question")
    assert set(contents("baked")) == {"knot.vdb"}


def test_ci_job_fails_when_a_mesh_changes(shell):
    make_golden, job, investigate = recipe("Golden files in CI")
    shell(make_golden + job + investigate)
    shell(investigate.replace("knot.obj", "cup.ply").replace("knot", "cup"))  # --fill-holes matters to this one
    write_box("meshes/knot.obj")
    shell(job, code=1)
    assert "<failure" in Path("report.xml").read_text()
    shell(investigate, code=1)
    assert Path("worst.png").exists()


def test_golden_files_are_refreshed(shell):
    make_golden, job, _ = recipe("Golden files in CI")
    shell(make_golden)
    with Path("bake.toml").open("a") as settings:
        settings.write("offset-voxels = 0.001\n")
    shell(job, code=1)
    shell(*recipe("Refreshing golden files"))
    shell(job)


def test_dirty_and_thin_meshes(shell, sdfbake):
    shell(*recipe("Dirty and thin meshes"))
    sdfbake("diff", "solid.vdb", "shell.vdb", code=1)


@pytest.fixture
def cube(shell):
    shell(recipe("Load each format")[0])
    return np.load("cube.npy")


def test_numpy_loads_the_dense_formats(cube):
    names = {}
    exec(recipe("Load each format", "python")[0], names)
    for name in ("from_raw", "from_sdf"):
        np.testing.assert_array_equal(names[name], cube)


def test_openvdb_loads_vdb(cube):
    pytest.importorskip("pyopenvdb")
    names = {}
    exec(recipe("Load each format", "python")[1], names)
    np.testing.assert_array_equal(names["from_vdb"], cube)


def test_teem_loads_nrrd(cube, shell):
    need("teem-unu")
    printed = re.findall(r"m..: (\S+)", shell(recipe("Load each format")[1]))
    assert [np.float32(value) for value in printed] == [cube.min(), cube.max()]


def test_nanovdb_loads_nvdb(cube, shell):
    if "found" not in shell("g++ -M -include nanovdb/NanoVDB.h -x c++ /dev/null >/dev/null && echo found; true"):
        pytest.skip("g++ finds no NanoVDB")
    Path("load.cpp").write_text(*recipe("Load each format", "cpp"))
    assert np.float32(shell("g++ -std=c++17 load.cpp -pthread -o load && ./load")) == cube[5, 9, 14]


def test_sample_meshes_come_from_their_script(tmp_path):
    subprocess.run([sys.executable, DATA / "generate.py", tmp_path], check=True)
    assert contents(tmp_path) == {name: (DATA / name).read_bytes() for name in ("knot.obj", "bracket.stl", "cup.ply")}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("pre", "preview"),
        ("a.obj --fill", "--fill-holes"),
        ("a.obj --solid --fill-c", "--fill-cavities"),
        ("remesh --thickness-", "--thickness-voxels"),
        ("diff --tol", "--tolerance"),
        ("--backend r", "reference"),
        ("--json diff --tol", "--tolerance"),
        ("--format = nv", "nvdb"),
        ("remesh --format s", "stl"),
        ("query --format c", "csv"),
        ("--normalize s", "sphere"),
    ],
)
def test_shell_completion(shell, line, offered):
    script = f"""source {ROOT / "packaging" / "completion.bash"}
        COMP_WORDS=(sdfbake {line}); COMP_CWORD={len(line.split())}
        _sdfbake sdfbake "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}" || true; echo "${{COMPREPLY[@]}}" """
    assert shell(script).split() == [offered]
