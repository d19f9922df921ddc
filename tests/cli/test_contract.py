"""What scripts rely on: flags, exit codes and JSON fields. Add to these lists; never take from them."""

import json
import os
import re
from pathlib import Path

import pytest
from support import CUBE, KNOT, ROOT, contents, write_box, write_broken

COMMON_FLAGS = "--help --version --config --json --quiet --verbose --threads --max-memory"
BAKE_FLAGS = """--output --format --resolution --voxel-size --fit --padding --origin --dims --like --bounds --scale
    --band --inside-band --outside-band --band-units --full --unsigned --offset --offset-voxels --union --fill-holes
    --closest-face --half --name --compression --backend --device --max-device-memory --strict --skip-unchanged
    --shard --shard-by --up --axes --normalize --tight --quantize --tiles --include --exclude --reference-root"""
FLAGS = {
    "bake": BAKE_FLAGS,
    "verify": BAKE_FLAGS,
    "remesh": """--output --format --level --resolution --voxel-size --fit --solid --thickness --fill-cavities
        --unsigned --backend --strict --skip-unchanged --shard --shard-by --include --exclude""",
    "query": """--points --output --format --resolution --solid --unsigned --offset --backend --skip-unchanged --shard
        --shard-by""",
    "sample": """--surface --near --sigma --volume --seed --output --resolution --solid --unsigned --offset --backend
        --skip-unchanged --shard --shard-by""",
    "diff": "--tolerance --common-band --picture --junit",
    "info": "--resolution --voxel-size --strict --include --exclude --reference-root",
    "preview": "--output --at --size",
    "devices": "",
}
REPORT_FIELDS = ["status", "backend", "triangles", "voxel_size", "active_voxels", "hash", "warnings", "error"]
BAKE_FIELDS = ["schema", "input", "output", *REPORT_FIELDS, "timings_ms"]

# The fields of every other kind of line, by the command that prints it.
OTHER_FIELDS = {
    "diff a.raw a.raw": """schema a b status equal max_error rms_error compared over_tolerance sign_flips not_finite
        other_faces worst_position reasons warnings error""",
    "info a.obj": """schema input status kind triangles vertices patches bounds size area closed holes open_edges
        buried_triangles shared_walls inside_out reversed_triangles mirrored_parts unorientable_patches
        degenerate_triangles duplicate_triangles opposite_twins non_manifold_edges bake.voxel_size bake.dims
        bake.active_voxels bake.memory_bytes bake.vdb_bytes warnings error unit_metres up_axis""",
    "info a.raw": """schema input status kind format name dims origin voxel_size inside_band outside_band signed half
        closest_face active_voxels range hash made_by.version made_by.options made_by.input_hash warnings error
        largest_jump jumps jump_position has_inside mesh_to_field box_min box_max quantize value_scale
        made_by.references""",
    "sample a.obj -o a.npz --near 1": """schema input output surface near volume seed mesh_to_field status backend
        triangles voxel_size warnings error timings_ms.total""",
    "info missing.obj": "schema input status error",
    "preview a.raw --size 160": "schema input output width height",
    "preview a.raw a.raw": "schema input output width height status largest_jump jumps has_inside",
    "devices": "schema backend threads instruction_sets memory_bytes",
}
SIDECAR_FIELDS = """format_version dims origin voxel_size dtype signed band_units inside_band outside_band inside_limit
    outside_limit half closest_face first_index lattice_origin active_voxels hash sdfbake_version input_hash options
    files mesh_to_field box_min box_max"""


def fields_in(line):
    nested = {f"{name}.{inner}" for name, value in line.items() if isinstance(value, dict) for inner in value}
    return set(line) | nested


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


@pytest.mark.parametrize("subcommand", FLAGS)
def test_flags_stay_and_are_documented(sdfbake, subcommand):
    offered = flags_in(sdfbake(subcommand, "--help").stdout)
    assert flags_in(f"{COMMON_FLAGS} {FLAGS[subcommand]}") <= offered
    assert offered <= flags_in((ROOT / "docs" / "commands.md").read_text())


def test_short_flags_stay(sdfbake):
    write_box("a.obj")
    assert sdfbake("a.obj", "-o", "short.vdb", "-r", 8, "-q").stderr == ""
    sdfbake("a.obj", "--output", "long.vdb", "--resolution", 8)
    assert Path("short.vdb").read_bytes() == Path("long.vdb").read_bytes()
    assert sdfbake("info", "a.obj", "-r", 8).stdout == sdfbake("info", "a.obj", "--resolution", 8).stdout
    assert sdfbake("-h").stdout == sdfbake("--help").stdout


def test_help_names_every_subcommand(sdfbake):
    assert set(FLAGS) <= set(sdfbake("--help").stdout.split())


def test_version_names_what_is_built_in(sdfbake):
    pattern = r"sdfbake \d+\.\d+\.\d+\nCUDA architectures: (none.*|.*sm_\d+.*)\nOpenVDB: \d+\.\d+.*\n"
    assert re.fullmatch(pattern, sdfbake("--version").stdout)


def test_bake_json_has_its_fields(sdfbake, backend):
    (line,) = sdfbake.json(CUBE, "-o", "cube.vdb", "--voxel-size", 0.1, "--backend", backend)
    assert list(line) == BAKE_FIELDS
    timings, digest, active = line.pop("timings_ms"), line.pop("hash"), line.pop("active_voxels")
    assert list(line.values()) == [1, str(CUBE), "cube.vdb", "ok", backend, 12, 0.1, [], None]
    assert re.fullmatch("[0-9a-f]{32}", digest)
    assert active > 0
    assert list(timings) == ["read", "compute", "write", "total", *(["device"] if backend == "cuda" else [])]


@pytest.mark.parametrize("command", OTHER_FIELDS)
def test_other_json_keeps_its_fields(sdfbake, command):
    write_box("a.obj")
    sdfbake("a.obj", "-o", "a.raw", "-r", 8)
    line = sdfbake.json(*command.split(), code=3 if "missing" in command else 0)[0]
    assert set(OTHER_FIELDS[command].split()) <= fields_in(line)
    assert line["schema"] == 1


def test_sidecar_keeps_its_fields(sdfbake):
    sdfbake(CUBE, "-o", "a.raw", "-r", 8)
    assert set(SIDECAR_FIELDS.split()) <= fields_in(json.loads(Path("a.raw.json").read_text()))


def test_each_exit_code_keeps_its_meaning(sdfbake):
    sdfbake(CUBE, "-o", "a.raw", "-r", 8, code=0)
    sdfbake(CUBE, "-o", "b.raw", "-r", 8, "--offset-voxels", 0.5)
    sdfbake("diff", "a.raw", "b.raw", code=1)
    sdfbake(CUBE, "--no-such-option", code=2)
    sdfbake("missing.obj", code=3)
    sdfbake(CUBE, "-o", "a.raw/b.raw", "-r", 8, code=4)


def test_failed_and_skipped_lines_have_the_same_fields(sdfbake):
    write_box("in/a.obj")
    write_broken("in/b.obj")
    baked, _ = sdfbake.json("in", "-r", 16, code=3)
    skipped, failed = sdfbake.json("in", "-r", 16, "--skip-unchanged", code=3)
    assert list(skipped) == list(failed) == BAKE_FIELDS
    assert (skipped["status"], failed["status"], failed["hash"]) == ("skipped", "failed", None)
    assert all(skipped[name] == baked[name] for name in ("hash", "voxel_size", "active_voxels"))
    assert failed["error"].startswith("in/b.obj:4: ")


def test_verify_compares_with_the_reference_and_writes_nothing(sdfbake, backend):
    write_box("in/a.obj")
    write_box("in/deeper/b.obj", (1, 2, 3))
    before = contents(Path())
    lines = sdfbake.json("verify", "in", "-r", 24, "--closest-face", "--backend", backend)
    assert list(lines[0]) == ["schema", "input", "equal", "difference", *REPORT_FIELDS, "timings_ms"]
    assert [(line["equal"], line["backend"]) for line in lines] == [(True, backend)] * 2
    assert contents(Path()) == before


@pytest.mark.parametrize(
    "options", ["--half", "--half --full --closest-face", "--quantize 8", "--quantize 16 --format dds"]
)
def test_verify_reports_the_hash_that_a_bake_with_its_options_writes(sdfbake, backend, options):
    shared = [KNOT, "-r", 24, "--backend", backend, *options.split()]
    (baked,) = sdfbake.json(*shared, "-o", "a.dds" if "--quantize" in options else "a.vdb")
    (verified,) = sdfbake.json("verify", *shared)
    assert verified["equal"] and verified["active_voxels"] == baked["active_voxels"]
    assert verified["hash"] == baked["hash"] == sdfbake.json("info", baked["output"])[0]["hash"]


def test_results_go_to_stdout_and_messages_to_stderr(sdfbake):
    write_box("open.obj", faces=5)
    done = sdfbake("open.obj", "-r", 16)
    assert done.stdout == ""
    assert "warning: open.obj: " in done.stderr
    assert "open.obj -> open.vdb" in done.stderr
    assert sdfbake("open.obj", "-r", 16, "-q").stderr == ""
    assert "triangles" in sdfbake("open.obj", "-r", 16, "-v").stderr


def test_common_options_may_come_before_the_subcommand(sdfbake):
    assert sdfbake("--json", "--threads", 1, "devices").stdout.startswith('{"schema":1,"backend":"cpu","threads":1,')


@pytest.mark.parametrize(
    ("slip", "meant"), [("ifno", "info"), ("verfy", "verify"), ("Diff", "diff"), ("bakes", "bake")]
)
def test_mistyped_subcommand_bakes_nothing(sdfbake, slip, meant):
    write_box("a.obj")
    assert f"sdfbake {meant}" in sdfbake(slip, "a.obj", code=2).stderr
    assert not Path("a.vdb").exists()
    write_box(f"{slip}/b.obj")
    sdfbake(slip, "-r", 8)


def test_cuda_never_falls_back(sdfbake):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    assert "GPU" in sdfbake(CUBE, "-o", "a.vdb", "--backend", "cuda", env=hidden, code=4).stderr
    assert not contents(Path())
    assert sdfbake.json(CUBE, "-o", "a.vdb", "-r", 16, env=hidden)[0]["backend"] == "cpu"


@pytest.mark.parametrize("name", ["missing.obj", "broken.obj", "notes.txt", "empty-folder"])
def test_bad_input_exits_3_and_is_named(sdfbake, name):
    write_broken("broken.obj")
    Path("notes.txt").write_text("not a mesh")
    Path("empty-folder").mkdir()
    assert sdfbake(name, "-o", "out", code=3).stderr.startswith(f"{name}:")
    assert not Path("out").exists()


def test_output_that_cannot_be_written_exits_4(sdfbake):
    Path("file").touch()
    assert "file/a.vdb: cannot write" in sdfbake(CUBE, "-o", "file/a.vdb", "-r", 16, code=4).stderr
