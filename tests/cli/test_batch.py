"""Several inputs and folders, --skip-unchanged and --shard."""

import contextlib
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import BRACKET, CASES, FORMATS, bound_by_permissions, contents, write_box, write_broken

NAMES = [
    "-dash",
    "a b",
    "a/twin",
    "b/twin",
    "café",
    'it\'s "quoted" \\ $x {}',
    "line\nbreak",
    os.fsdecode(b"\xe9t\xe9"),
]
SMALL = ["-r", 16]


@pytest.fixture
def folder(sdfbake):
    for number, name in enumerate(NAMES):
        write_box(f"in/{name}.obj", (1, 1 + number / 8, 1.5))
    Path("in/notes.txt").write_text("not a mesh")
    Path("in/._a b.obj").write_bytes(b"\x00\x05\x16\x07")
    return "in"


def statuses(sdfbake, *arguments):
    return [line["status"] for line in sdfbake.json(*arguments, "--skip-unchanged")]


def test_folder_gives_the_bytes_of_baking_one_by_one(sdfbake, folder, backend):
    write_broken("in/b/broken.obj")
    lines = sdfbake.json(folder, "-o", "batch", *SMALL, "--backend", backend, code=3)
    for name in NAMES:
        sdfbake(f"in/{name}.obj", "-o", f"single/{name}.vdb", *SMALL, "--backend", "cpu")
    assert contents("batch") == contents("single")
    inputs = sorted(os.fsencode(f"in/{name}.obj") for name in [*NAMES, "b/broken"])
    assert [line["input"] for line in lines] == [name.decode(errors="replace") for name in inputs]
    assert [line["input"] for line in lines if line["status"] != "ok"] == ["in/b/broken.obj"]


def test_log_has_a_plain_line_for_each_mesh_and_a_summary(sdfbake, folder):
    write_broken("in/broken.obj")
    lines = sdfbake(folder, *SMALL, code=3).stderr.splitlines()
    assert len(lines) == len(NAMES) + 2
    assert lines[0].startswith("[1/9] in/-dash.obj -> in/-dash.vdb: ")
    assert lines[-1].startswith("8 baked, 1 failed")


def on_a_terminal(command):
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        os.close(terminal)
        with contextlib.suppress(OSError):  # how a terminal says that its other end has closed
            while text := os.read(screen, 4096):
                shown += text
    os.close(screen)
    return shown


def test_failures_are_listed_again_on_a_terminal_or_beside_warnings(sdfbake, folder):
    write_broken("in/broken.obj")
    assert b"1 mesh needs a look:\r\n  failed: broken.obj\r\n" in on_a_terminal(sdfbake.command(folder, *SMALL))
    write_box("in/open.obj", faces=5)
    assert "2 meshes need a look:\n  failed: broken.obj\n" in sdfbake(folder, *SMALL, code=3).stderr


def test_meshes_of_one_name_are_told_apart_by_their_folders(sdfbake):
    write_box("in/chairs/model.obj", faces=5)
    write_box("in/tables/model.obj", faces=5)
    assert "): chairs/model.obj, tables/model.obj\n" in sdfbake("in", *SMALL).stderr


def test_batch_ends_with_the_meshes_that_need_a_look(sdfbake):
    for number in range(6):
        write_box(f"in/open{number}.obj", faces=5)
    write_box("in/sound.obj")
    for case in ("overlap", "inside-out"):
        shutil.copy(CASES / "signs" / f"{case}.obj", "in")
    messages = sdfbake("in", *SMALL).stderr
    review = messages[messages.index("7 meshes need a look:") :]
    assert re.search(r"\n  open \(see --[a-z-]+\): open0.obj, .*open3.obj and 2 more\n", review)
    assert re.search(r"\n  overlapping parts \(see --[a-z-]+\): overlap.obj\n", review)
    assert "sound" not in review and "inside-out" not in review
    assert "a look" not in sdfbake("in/sound.obj", "in/inside-out.obj", *SMALL).stderr
    assert "a look" not in sdfbake("in/open0.obj", *SMALL).stderr
    assert sdfbake("in", *SMALL, "-q").stderr == ""


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["in", *SMALL], b"of 8 meshes"),
        (["in/a b.obj", *SMALL], b"% a b.obj: measuring"),
        (["info", "a.vdb"], b"% a.vdb: checking"),
        (["diff", "a.vdb", "a.vdb"], b"% a.vdb: comparing"),
        (["preview", "a.vdb", "--size", 160], b"% a.vdb: drawing"),
    ],
)
def test_terminal_gets_a_progress_bar(sdfbake, folder, arguments, label):
    sdfbake(BRACKET, "-o", "a.vdb", *SMALL)
    shown = on_a_terminal(sdfbake.command(*arguments))
    assert b"\r[####" in shown
    assert label in shown
    assert shown.rfind(b"\r\x1b[K") > shown.rfind(b"\r["), "the bar is wiped at the end"


def test_meshes_in_other_formats_are_passed_over_aloud(sdfbake):
    write_box("in/a.obj")
    for name in ("b.FBX", "c.gltf", "a.mtl"):
        Path("in", name).touch()
    assert "in: passed over 2 files" in sdfbake("in", "-o", "out", *SMALL).stderr
    assert set(contents("out")) == {"a.vdb"}


def test_batch_exits_with_its_highest_code(sdfbake):
    write_broken("in/a.obj")
    write_box("in/b.obj")
    write_box("in/c.obj")
    Path("out/b.vdb").mkdir(parents=True)
    lines = sdfbake.json("in", "missing.obj", "-o", "out", *SMALL, code=4)
    assert [line["status"] for line in lines] == ["failed", "failed", "ok", "failed"]


def test_link_loops_and_pipes_do_not_trap_the_search(sdfbake):
    write_box("in/sub/a.obj")
    write_box("elsewhere/b.obj")
    Path("in/sub/up").symlink_to("..")
    Path("in/above").symlink_to("..")
    Path("in/itself").symlink_to("itself")
    Path("in/linked").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../in")
    os.mkfifo("in/pipe.obj")
    sdfbake("in", "-o", "out", *SMALL)
    assert set(contents("out")) == {"sub/a.vdb", "linked/b.vdb"}


def test_what_cannot_be_read_is_reported_and_the_rest_go_on(sdfbake):
    for name in ("a", "locked/b", "secret", "z"):
        write_box(f"in/{name}.obj")
    Path("in/dangling.obj").symlink_to("nowhere")
    Path("in/locked").chmod(0)
    Path("in/secret.obj").chmod(0)
    lines = sdfbake.json("in", "-o", "out", *SMALL, code=3, **bound_by_permissions())
    Path("in/locked").chmod(0o700)
    assert {line["input"] for line in lines if line["error"]} == {"in/dangling.obj", "in/locked", "in/secret.obj"}
    assert set(contents("out")) == {"a.vdb", "z.vdb"}


def test_mesh_that_is_named_twice_is_baked_once(sdfbake):
    write_box("in/a.obj")
    assert len(sdfbake.json("in", "./in/a.obj", *SMALL)) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "twins",
        "twins --shard 0/2",
        "one/a.obj two/a.obj -o out",
        "faces --format raw --closest-face",
        "one -o a.vdb",
        "one/a.obj two/a.obj -o a.vdb",
        "one/a.obj -o link.vdb",
        "one/a.obj -o sidecar.raw",
        "one/a.obj --like golden.vdb -o golden.vdb",
    ],
)
def test_clash_is_refused_before_any_work(sdfbake, arguments):
    for name in ("one/a", "two/a", "twins/0", "twins/a", "faces/a", "faces/a.face"):
        write_box(f"{name}.obj")
    Path("twins/a.stl").write_bytes(BRACKET.read_bytes())
    Path("link.vdb").symlink_to("one/a.obj")
    Path("sidecar.raw.json").symlink_to("one/a.obj")
    sdfbake(BRACKET, "-o", "golden.vdb", *SMALL)
    before = contents(Path())
    sdfbake(*arguments.split(), code=2)
    assert contents(Path()) == before


@pytest.mark.parametrize("extension", FORMATS)
def test_skip_unchanged_goes_by_content(sdfbake, extension):
    for name in "abcde":
        write_box(f"in/{name}.obj")
    bake = ["in", "-o", "out", "--format", extension, *SMALL]
    assert statuses(sdfbake, *bake) == ["ok"] * 5
    assert statuses(sdfbake, *bake, "--threads", 1, "--backend", "reference", "--band", 3) == ["skipped"] * 5

    dates = Path("in/a.obj").stat()
    write_box("in/a.obj", (1.0, 1.0, 2.0))
    os.utime("in/a.obj", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    Path(f"out/b.{extension}").unlink()
    os.truncate(f"out/c.{extension}", Path(f"out/c.{extension}").stat().st_size - 5)
    Path("in/d.obj").touch()
    assert statuses(sdfbake, *bake) == ["ok", "ok", "ok", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("before", "changes"),
    [
        ("", "-r 9 | --fit 12 | --voxel-size 0.25 | --like like.raw"),
        ("--fit 12", "--fit 13 | --padding 2"),
        ("--like like.raw", "--like other.raw"),
        ("--voxel-size 0.25", "--voxel-size 0.2 | --origin 0.1,0,0 | --bounds 0,0,0,1,1,0.5 | --scale 2"),
        ("--voxel-size 0.25 --origin 0,0,0", "--dims 3,3,3"),
        ("-r 8", "--band 4 | --inside-band 4 | --outside-band 4 | --inside-band full | --band 3 --band-units world"),
        ("-r 8", "--full | --unsigned | --offset 1 | --union | --fill-holes | --closest-face"),
        ("-r 8", "--half | --name other | --name \udcff | --compression zip"),
        ("-r 8 --offset-voxels 1", "--offset-voxels 2"),
    ],
)
def test_option_that_changes_the_output_bakes_again(sdfbake, before, changes):
    write_box("a.obj")
    sdfbake("a.obj", "--fit", 14, "-o", "like.raw")
    sdfbake("a.obj", "--fit", 15, "-o", "other.raw")
    for change in changes.split("|"):
        sdfbake("a.obj", *before.split())
        for status in ("ok", "skipped"):
            assert statuses(sdfbake, "a.obj", *before.split(), *change.split()) == [status], change


def test_shards_side_by_side_make_the_files_of_one_run(sdfbake, folder):
    sdfbake(folder, "-o", "whole", *SMALL)
    commands = [sdfbake.command(folder, "-o", "shared", *SMALL, "--json", "--shard", f"{i}/3") for i in range(3)]
    shards = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
    assert [shard.communicate()[0].count(b"\n") for shard in shards] == [3, 3, 2]
    assert [shard.returncode for shard in shards] == [0, 0, 0]
    assert contents("shared") == contents("whole")
    assert sdfbake.json(folder, "--shard", "20/21") == []


# The XXH64 of each name, as `printf %s NAME | xxhsum` prints it. Pipelines rely on these: never change one.
NAME_HASHES = {
    "props/a.obj": 0x0E12E800D75B3626,
    "café.obj": 0x8DF8D3FF1F57754F,
    "b.obj": 0x85D9FEC52A29E653,
    "a.obj": 0xDD0928214EEBFDE8,
    "A b.OBJ": 0xCE2BD2880AEAEAC6,
}


def shard_by_name(sdfbake, index, count, *arguments):
    lines = sdfbake.json(*arguments, *SMALL, "--shard", f"{index}/{count}", "--shard-by", "name")
    return [line["input"] for line in lines]


@pytest.mark.parametrize(
    "command", ["bake -o out", "verify", "remesh -o out", "query --points points.csv -o out", "sample --near 9 -o out"]
)
def test_shards_by_name_follow_the_pinned_hash_whatever_else_is_in_the_folder(sdfbake, command):
    Path("points.csv").write_text("0,0,0\n")
    command = command.replace("--near 9", "--near 9 --surface 9 --volume 9").split()
    names = []
    for name in NAME_HASHES:
        write_box(f"in/{name}")
        names.append(name)
        for index in range(3):
            expected = sorted(f"in/{name}" for name in names if NAME_HASHES[name] % 3 == index)
            assert shard_by_name(sdfbake, index, 3, *command, "in") == expected


def test_a_shard_by_name_does_not_depend_on_where_the_inputs_are(sdfbake):
    count = 2**31 - 1
    for name, number in NAME_HASHES.items():
        write_box(f"here/{name}")
        for folder in ("here", "./here/", Path("here").resolve()):
            assert len(shard_by_name(sdfbake, number % count, count, "verify", folder)) == 1
    named = "here/props/a.obj"  # a file that is named counts by its name alone
    assert shard_by_name(sdfbake, NAME_HASHES["a.obj"] % count, count, "verify", named) == [named]


def test_shard_by_needs_a_shard_and_a_known_rule(sdfbake, folder):
    sdfbake(folder, "--shard-by", "name", code=2)
    sdfbake(folder, "--shard", "0/2", "--shard-by", "size", code=2)
    in_turn = [folder, *SMALL, "-o", "out", "--shard", "1/3"]
    by_order = sdfbake.json(*in_turn, "--shard-by", "order")
    assert [line["input"] for line in by_order] == [line["input"] for line in sdfbake.json(*in_turn)]
