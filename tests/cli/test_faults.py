"""Whatever goes wrong, the earlier output stays whole and nothing is left lying about.

A full disk is in test_limits.py, and a failing GPU in tests/app.
"""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import FORMATS, KNOT, bound_by_permissions, contents, stopped_while_writing, with_ulimit, write_box

SLOW_WRITE = ["knot.obj", "-o", "out/knot.sdf", "-r", 300, "--threads", 1, "--backend", "cpu"]


@pytest.fixture
def earlier(sdfbake):
    """The files of an earlier run."""
    shutil.copy(KNOT, "knot.obj")
    sdfbake("knot.obj", "-o", "out/knot.sdf", "-r", 8)
    return contents("out")


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM", "SIGHUP"])
def test_signal_during_the_write_keeps_the_earlier_output(sdfbake, earlier, name):
    def as_from_a_terminal():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    process = stopped_while_writing(sdfbake.command(*SLOW_WRITE), preexec_fn=as_from_a_terminal)
    process.send_signal(signal.Signals[name])
    process.send_signal(signal.SIGCONT)
    assert process.wait() == -signal.Signals[name]
    if name == "SIGKILL":  # some file systems keep its temporary file until the next run
        sdfbake("knot.obj", "-o", "out/other.vdb", "-r", 8)
        Path("out/other.vdb").unlink()
    assert contents("out") == earlier


def test_hangup_is_ignored_under_nohup(sdfbake, earlier):
    process = stopped_while_writing(["nohup", *sdfbake.command(*SLOW_WRITE)], stdout=subprocess.DEVNULL)
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0


def test_killed_run_s_temporary_file_is_removed_even_if_all_is_skipped(sdfbake, earlier):
    Path("out/.sdfbake-1-2-3.tmp").write_text("half a field")
    assert sdfbake.json("knot.obj", "-o", "out/knot.sdf", "-r", 8, "--skip-unchanged")[0]["status"] == "skipped"
    assert contents("out") == earlier


def test_input_that_changes_during_the_run_is_baked_again_by_the_next(sdfbake, earlier):
    process = stopped_while_writing(sdfbake.command(*SLOW_WRITE))
    write_box("knot.obj", (1, 0.1, 0.1))
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0
    assert sdfbake.json(KNOT, *SLOW_WRITE[1:], "--skip-unchanged")[0]["status"] == "skipped"
    assert sdfbake.json(*SLOW_WRITE, "--skip-unchanged")[0]["status"] == "ok"


@pytest.mark.parametrize("extension", FORMATS)
def test_write_that_fails_halfway_keeps_the_earlier_output(sdfbake, extension):
    sdfbake(KNOT, "-o", f"out/a.{extension}", "-r", 8)
    before = contents("out")
    done = sdfbake(KNOT, "-o", f"out/a.{extension}", "-r", 64, code=4, **with_ulimit(resource.RLIMIT_FSIZE, 20_000))
    assert f"out/a.{extension}: cannot write" in done.stderr
    assert contents("out") == before


def test_read_only_folder_keeps_the_earlier_output(sdfbake, earlier):
    Path("out").chmod(0o555)
    done = sdfbake(*SLOW_WRITE, code=4, **bound_by_permissions())
    Path("out").chmod(0o755)
    assert "out/knot.sdf: cannot write: permission denied" in done.stderr
    assert contents("out") == earlier


def test_sidecar_from_another_bake_is_noticed(sdfbake):
    write_box("a.obj")
    bake = ["a.obj", "--format", "raw", "--fit", 12, "--skip-unchanged"]
    sdfbake(*bake)
    sdfbake(KNOT, "-o", "other.raw", "--fit", 12)
    os.replace("other.raw", "a.raw")
    assert "hash" in sdfbake("info", "a.raw").stderr
    assert sdfbake.json(*bake)[0]["status"] == "ok"


@pytest.mark.parametrize(("stream", "code"), [("stdout", 4), ("stderr", 0)])
def test_closed_pipe_does_not_stop_the_batch(sdfbake, stream, code):
    for number in range(5):
        write_box(f"in/{number}.obj")
    sdfbake("in", "-o", "whole", "-r", 16)
    reader, writer = os.pipe()
    os.close(reader)
    sdfbake("in", "-o", "out", "-r", 16, "--json", code=code, **{stream: writer})
    os.close(writer)
    assert contents("out") == contents("whole")


def test_messages_never_land_in_an_output_when_the_streams_are_closed(sdfbake):
    for number in range(20):
        write_box(f"in/{number}.obj", faces=5)
    sdfbake("in", "-o", "whole", "-r", 16)
    sdfbake("in", "-o", "out", "-r", 16, "-v", preexec_fn=lambda: os.closerange(0, 3))
    assert contents("out") == contents("whole")


def test_batch_killed_at_random_and_resumed_ends_like_an_undisturbed_one(sdfbake):
    generator = random.Random(7)
    for number in range(1000):
        write_box(f"in/{number % 10}/{number}.obj", [generator.uniform(0.5, 1) for _ in range(3)])
    bake = ["in", "-r", 10, "--format", "raw", "--closest-face", "--skip-unchanged"]
    sdfbake(*bake, "-o", "whole")

    kills = 0
    for lines in sorted(generator.sample(range(1, 700), 8)):
        with subprocess.Popen(sdfbake.command(*bake, "-o", "out", "--json", "-q"), stdout=subprocess.PIPE) as process:
            for _ in range(lines):
                process.stdout.readline()
            time.sleep(generator.uniform(0, 0.002))
            process.kill()
        kills += process.returncode == -signal.SIGKILL
    assert kills > 0
    assert {line["status"] for line in sdfbake.json(*bake, "-o", "out")} == {"skipped", "ok"}
    assert contents("out") == contents("whole")
