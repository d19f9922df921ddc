"""A job that will not fit is refused before it starts, with a setting that does fit."""

import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from support import KNOT, SANITIZED, contents, with_ulimit, write_box

needs_ulimit = pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes of address space")
FOUR_GB = with_ulimit(resource.RLIMIT_AS, 4 << 30)


@pytest.mark.parametrize("grid", [("--resolution", 2000), ("--voxel-size", 0.003), ("--fit", 2000)])
def test_job_past_max_memory_is_refused_with_a_setting_that_fits(sdfbake, grid):
    limit = ["-o", "a.vdb", "--max-memory", "64M"]
    message = sdfbake(KNOT, *grid, *limit, code=4).stderr
    assert re.search(r"needs about [\d.]+ [MG]B of memory, and only 64 MB", message)
    assert not contents(Path())
    sdfbake(KNOT, *re.search(rf"({grid[0]}) ([\d.]+)", message).groups(), *limit)


def test_wide_band_is_named_as_the_cause(sdfbake):
    assert "--band 3" in sdfbake(KNOT, "-o", "a.vdb", "--band", 200, "--max-memory", "200M", code=4).stderr


def test_mesh_too_large_for_max_memory_is_not_read(sdfbake):
    assert "memory" in sdfbake(KNOT, "-o", "a.vdb", "--max-memory", "10K", code=4).stderr


def test_batch_whose_meshes_fit_only_one_at_a_time_finishes(sdfbake):
    Path("in").mkdir()
    for number in range(6):
        shutil.copy(KNOT, f"in/{number}.obj")
    estimate = re.search(r"about ([\d.]+) MB of memory", sdfbake("in/0.obj", "-r", 200, "-v").stderr)[1]
    sdfbake("in", "-o", "out", "-r", 200, "--max-memory", f"{float(estimate) * 1.02}M")
    assert list(contents("out").values()) == [Path("in/0.vdb").read_bytes()] * 6


@needs_ulimit
def test_default_bake_works_under_ulimit(sdfbake):
    sdfbake(KNOT, "-o", "a.vdb", **FOUR_GB)
    sdfbake(KNOT, "-o", "b.vdb", **with_ulimit(resource.RLIMIT_AS, 200 << 20))
    assert Path("a.vdb").read_bytes() == Path("b.vdb").read_bytes()


@needs_ulimit
@pytest.mark.parametrize("option", [("--voxel-size", "1e-9"), ("--resolution", 16000), ("--band", "1e6")])
def test_huge_job_is_refused_under_ulimit(sdfbake, option):
    done = sdfbake(KNOT, "-o", "a.vdb", *option, code=None, **FOUR_GB)
    assert done.returncode in (3, 4)
    assert re.search(rf"{option[0]} .*\d", done.stderr)
    assert "ran out" not in done.stderr
    assert not contents(Path())


def test_output_larger_than_the_disk_is_refused(sdfbake):
    write_box("box.obj")
    grid = ["--voxel-size", 0.1, "--origin", "0,0,0", "--dims", "16000,16000,16000"]
    if shutil.disk_usage(".").free > 4 * 16000**3:
        pytest.skip("this disk has room for the largest dense field")
    message = sdfbake("box.obj", "-o", "a.raw", *grid, code=4).stderr
    assert re.search(r"needs about 14.9 TB of disk space.*--format vdb would fit", message)


@pytest.mark.parametrize(("disk", "grid", "says"), [("size=1m", 300, "--resolution"), ("nr_inodes=2", 20, "no space")])
def test_full_disk_keeps_the_earlier_output(sdfbake, disk, grid, says):
    Path("disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "mount", "-t", "tmpfs", "none", "disk"], check=False).returncode != 0:
        pytest.skip("cannot mount a small disk here")
    script = f'mount -t tmpfs -o {disk} none disk; echo old >disk/a.vdb; "$@"; echo $?; ls -A disk; cat disk/a.vdb'
    command = [*private, "sh", "-c", script, "sh", *sdfbake.command(KNOT, "-o", "disk/a.vdb", "-r", grid)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["4", "a.vdb", "old"]
    assert says in done.stderr
