"""Outputs on NFS and on file systems without locks, from several hosts. stand_in.c plays those."""

import errno
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import KNOT, contents, stopped_while_writing, write_box

NO_LOCKS = [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP]
LOCKS = ["server", "local", *NO_LOCKS]
SLOW_WRITE = [KNOT, "-o", "out/knot.sdf", "-r", 200, "--threads", 1, "--backend", "cpu"]
QUICK_WRITE = [KNOT, "-o", "out/quick.vdb", "-r", 8]


@pytest.fixture
def host(stand_in, tmp_path):
    """Options for a run on the client with that number."""

    def options(number, locks, **settings):
        boot_id = tmp_path / f"host-{number}/proc/sys/kernel/random/boot_id"
        if not boot_id.exists():
            boot_id.parent.mkdir(parents=True)
            boot_id.write_text(f"{number:08}-0000-4000-8000-000000000000\n")
        return {"env": stand_in(root=tmp_path / f"host-{number}", host=number, locks=locks, **settings)}

    return options


def hidden():
    return list(Path("out").glob(".*"))


def kill_a_writer(sdfbake, options):
    writer = stopped_while_writing(sdfbake.command(*SLOW_WRITE), **options)
    writer.kill()
    writer.wait()
    assert len(hidden()) == 2  # the field and its sidecar


@pytest.mark.parametrize(
    ("locks", "others_locks", "other"),
    [*((locks, locks, other) for locks in LOCKS for other in (1, 2)), (errno.ENOLCK, "server", 1)],
)
def test_a_live_writer_keeps_its_file(sdfbake, host, locks, others_locks, other):
    writer = stopped_while_writing(sdfbake.command(*SLOW_WRITE), **host(1, locks))
    try:
        sdfbake(*QUICK_WRITE, **host(other, others_locks))
    finally:
        writer.send_signal(signal.SIGCONT)
    assert writer.wait() == 0
    assert set(contents("out")) == {"knot.sdf", "knot.sdf.json", "quick.vdb"}
    sdfbake("info", "--strict", "out")


def test_a_lock_that_is_held_outweighs_any_age(sdfbake, host):
    writer = stopped_while_writing(sdfbake.command(*SLOW_WRITE), **host(1, "server"))
    try:
        sdfbake(*QUICK_WRITE, **host(2, "server", hours=1000))
    finally:
        writer.send_signal(signal.SIGCONT)
    assert writer.wait() == 0


@pytest.mark.parametrize("locks", ["server", "local"])
def test_a_killed_writer_s_file_is_removed_at_once_on_its_own_host(sdfbake, host, locks):
    kill_a_writer(sdfbake, host(1, locks))
    sdfbake(*QUICK_WRITE, **host(1, locks))
    assert not hidden()


@pytest.mark.parametrize(("locks", "other"), [("server", 2), ("local", 2), *((locks, 1) for locks in NO_LOCKS)])
def test_a_killed_writer_s_file_is_otherwise_removed_after_a_day(sdfbake, host, locks, other):
    kill_a_writer(sdfbake, host(1, locks))
    sdfbake(*QUICK_WRITE, **host(other, locks, hours=23))
    assert len(hidden()) == 2  # the field and its sidecar
    sdfbake(*QUICK_WRITE, **host(other, locks, hours=25))
    assert not hidden()


@pytest.mark.parametrize("locks", LOCKS)
def test_hosts_with_one_process_number_and_one_clock_write_side_by_side(sdfbake, host, locks):
    now = int(time.time())
    first = stopped_while_writing(sdfbake.command(*SLOW_WRITE), **host(1, locks, twins=now))
    try:
        sdfbake(*SLOW_WRITE, **host(2, locks, twins=now))
        whole = Path("out/knot.sdf").read_bytes()
    finally:
        first.send_signal(signal.SIGCONT)
    assert first.wait() == 0
    assert Path("out/knot.sdf").read_bytes() == whole and not hidden()


@pytest.mark.parametrize("locks", ["server", "local", errno.ENOLCK])
def test_hosts_that_bake_the_same_folder_leave_the_files_of_one_run(sdfbake, host, locks):
    for number in range(30):
        write_box(f"in/{number}.obj", (1, 1 + number / 30, 1))
    bake = ["in", "-r", 16, "--format", "raw", "--closest-face", "-q", "-o"]
    sdfbake(*bake, "alone")
    now = int(time.time())
    writers = [subprocess.Popen(sdfbake.command(*bake, "out"), **host(n, locks, twins=now)) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert contents("out") == contents("alone")


@pytest.mark.parametrize("failing", ["a.raw", "a.face.raw", "a.raw.json"])
def test_a_failed_commit_puts_the_earlier_files_back(sdfbake, host, failing):
    sdfbake(KNOT, "-o", "out/a.raw", "-r", 8, "--closest-face")
    before = contents("out")
    sdfbake(KNOT, "-o", "out/a.raw", "-r", 12, "--closest-face", code=4, **host(1, "server", no_rename=failing))
    assert contents("out") == before


def test_a_run_does_not_sweep_away_its_own_files(sdfbake, host):
    """The sidecar's folder is the field's under another name, so it is swept while the field is in the making."""
    shutil.copy(KNOT, "knot.obj")
    Path("out").mkdir()
    Path("out/a.raw.json").symlink_to("../out/about")
    sdfbake("knot.obj", "-o", "out/a.raw", "-r", 8, **host(1, "server"))
    sdfbake("info", "--strict", "out/a.raw")
