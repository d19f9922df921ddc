"""--max-memory is a promise: the peak stays within a tenth of it, or the job exits 4 and writes nothing."""

import contextlib
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import HANG_SECONDS, KNOT, SANITIZED, Program, contents, write_box

pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizers take several times the memory")

MB = 1 << 20


def status_bytes(process, key):
    """One of the sizes that the kernel keeps of a process; 0 once it has ended."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"{key}:\s*(\d+) kB", Path(f"/proc/{process}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def family_of(process):
    with contextlib.suppress(OSError):
        lists = Path(f"/proc/{process}/task").glob("*/children")  # any thread may start a helper
        return [process, *(int(child) for path in lists for child in path.read_text().split())]
    return []


# A process inherits its parent's peak, so the command's parent has to be a small one. It prints the
# command's number, and then the kernel's exact figure for the largest single process.
LAUNCHER = """
import os, sys
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
print(child, flush=True)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024)
"""


def measured(*arguments):
    """The exit code, the peak of the command and its helpers together, and its messages."""
    command = [sys.executable, "-S", "-c", LAUNCHER, *Program.command(*arguments)]
    deadline, together = time.monotonic() + HANG_SECONDS, 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as launcher:
        process = int(launcher.stdout.readline())
        while launcher.poll() is None:
            together = max(together, sum(status_bytes(member, "VmRSS") for member in family_of(process)))
            if time.monotonic() > deadline:
                os.kill(process, 9)
            time.sleep(0.002)
        code, alone = map(int, launcher.stdout.read().split())
        return code, max(alone, together), launcher.stderr.read()


def keeps_promise(megabytes, *arguments):
    """Returns whether the job ran."""
    before = contents(Path())
    code, peak, messages = measured(*arguments, "--max-memory", f"{megabytes}M")
    assert peak <= 1.1 * megabytes * MB, f"{peak / MB:.1f} MB under a limit of {megabytes}: {messages}"
    assert code in (0, 4), messages
    if code == 4:
        assert re.search(r"needs (about |at least )?[\d.]+ [MG]B of memory", messages)
        assert contents(Path()) == before
    return code == 0


def stated_need(megabytes, *arguments):
    messages = Program()(*arguments, "--max-memory", f"{megabytes}M", code=4).stderr
    return float(re.search(r"([\d.]+) MB of memory", messages)[1]) * MB


def holds_at_any_limit(*arguments):
    """Tries limits around what the job takes when it is free to. With twice that, it has to run."""
    code, peak, messages = measured(*arguments)
    assert code == 0, messages
    for share in (0.5, 0.8, 0.95):
        keeps_promise(round(share * peak / MB), *arguments)
    assert keeps_promise(round(2 * peak / MB), *arguments)


@pytest.mark.parametrize(
    "options",
    [
        "-r 600",
        "-r 400 --inside-band full",
        "-r 400 --closest-face --format nrrd",
        "-r 500 --half --format nvdb",
        "-r 500 --solid --fill-cavities",
    ],
)
def test_bake(sdfbake, options):
    holds_at_any_limit(KNOT, "-o", "out", "--backend", "cpu", *options.split())


def test_verify(sdfbake):
    write_box("box.obj")
    holds_at_any_limit("verify", "box.obj", "-r", 200, "--backend", "cpu")


def test_full_interior_of_a_mesh_whose_volume_is_misjudged(sdfbake):
    write_box("box.obj")
    lines = Path("box.obj").read_text().splitlines()
    turned = [" ".join(["f", *line.split()[:0:-1]]) for line in lines[9::2]]
    Path("box.obj").write_text("\n".join([*lines[:8], *lines[8::2], *turned, ""]))
    bake = ["box.obj", "-r", 400, "--inside-band", "full", "--backend", "cpu"]
    assert not keeps_promise(100, *bake)
    assert stated_need(100, *bake) == pytest.approx(measured(*bake)[1], rel=0.3)


def test_a_vdb_file_that_is_too_large_is_refused_with_all_that_it_needs(sdfbake):
    sdfbake(KNOT, "-o", "a.vdb", "-r", 800)
    assert stated_need(40, "info", "a.vdb") == pytest.approx(measured("info", "a.vdb")[1], rel=0.15)


def test_batch(sdfbake):
    for number in range(4):
        write_box(f"in/{number}.obj", (1, 1, 1 - number / 8))
    bake = ["-o", "out", "-r", 400, "--backend", "cpu"]
    alone = measured("in/0.obj", *bake)[1]
    assert keeps_promise(round(1.5 * alone / MB), "in", *bake)


def test_folders_are_compared_within_the_memory_of_one_pair(sdfbake):
    for number in range(4):
        sdfbake(KNOT, "-o", f"a/{number}.vdb", "-r", 500)
    alone = measured("diff", "a/0.vdb", "a/0.vdb")[1]
    assert keeps_promise(round(1.3 * alone / MB), "diff", "a", "a")


@pytest.mark.parametrize(
    "command", ["info a.vdb", "info a.nvdb", "info a.raw", "diff a.vdb a.vdb", "preview a.nvdb --size 600"]
)
def test_commands_that_read_fields(sdfbake, command):
    field = command.split()[1]
    grid = ["--fit", 200, "--band", 40] if field == "a.raw" else ["-r", 600]
    sdfbake(KNOT, "-o", field, *grid)
    holds_at_any_limit(*command.split())


def write_mesh(path, points, faces):
    lines = [f"v {x} {y} {z}" for x, y, z in points] + ["f " + " ".join(str(i + 1) for i in face) for face in faces]
    Path(path).write_text("\n".join([*lines, ""]))


def test_info_on_a_large_mesh(sdfbake):
    side = 320
    points = [(x, y, x * y / side) for x in range(side) for y in range(side)]
    cells = [x * side + y for x in range(side - 1) for y in range(side - 1)]
    write_mesh("a.obj", points, [(i, i + 1, i + side + 1, i + side) for i in cells])
    holds_at_any_limit("info", "a.obj")


def test_union_of_crossing_planks(sdfbake):
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-0.05, 0.05) for z in (-0.01, 0.01)])
    quads = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    random = np.random.default_rng(1)
    turns = [np.linalg.qr(random.normal(size=(3, 3)))[0] for _ in range(500)]
    points = np.concatenate([corners @ (turn * np.linalg.det(turn)) for turn in turns])
    write_mesh("planks.obj", points, np.concatenate([quads + 8 * n for n in range(500)]))
    keeps_promise(48, "planks.obj", "--union", "-r", 64)


def test_fill_holes_of_a_thin_hoop(sdfbake):
    count = 256
    angles = np.arange(count) * 2 * np.pi / count
    points = [(np.cos(angle), np.sin(angle), z) for angle in angles for z in (0, 0.004)]
    faces = [(2 * i, 2 * ((i + 1) % count), 2 * ((i + 1) % count) + 1, 2 * i + 1) for i in range(count)]
    write_mesh("hoop.obj", points, faces)
    keeps_promise(100, "hoop.obj", "--fill-holes", "-r", 3000)


@pytest.mark.parametrize("command", ["sample --surface 0 --near 0 --volume 2000000", "query --points points.npy"])
def test_many_points(sdfbake, command):
    write_box("box.obj")
    np.save("points.npy", np.zeros((500_000, 3)))
    holds_at_any_limit(*command.split(), "box.obj", "-o", "out.npz")


@pytest.mark.parametrize("mesh", [KNOT, "box.obj"])
def test_remesh_is_refused_before_the_bake_with_a_setting_that_fits(sdfbake, mesh):
    write_box("box.obj")
    job = ["remesh", mesh, "-o", "a.ply", "--backend", "cpu", "-r"]
    megabytes = round(0.7 * measured(*job, 600)[1] / MB)
    (refused,) = sdfbake.json(*job, 600, "--max-memory", f"{megabytes}M", code=4)
    assert refused["backend"] is None
    assert keeps_promise(megabytes, *job, re.search(r"--resolution (\d+) would fit", refused["error"])[1])
