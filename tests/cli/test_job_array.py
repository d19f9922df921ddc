"""The job-array script, in the environment that Slurm gives a task. tests/slurm/run has a real Slurm."""

import os
import subprocess
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, contents, write_box


@pytest.fixture
def run_array(sdfbake):
    """Runs the tasks over six meshes, and gives the set of their exit codes."""
    for number in range(6):
        write_box(f"in/{number}.obj", (1, 1, 1 + number))

    def run(tasks, *arguments, step=1, **variables):
        array = {"COUNT": len(tasks), "MIN": min(tasks), "MAX": max(tasks), "STEP": step}
        command = [ROOT / "packaging" / "bake-array.sbatch", "in", "-o", "out", "-r", "8", *arguments]
        codes = set()
        for task in tasks:
            slurm = {f"SLURM_ARRAY_TASK_{name}": str(value) for name, value in {**array, "ID": task}.items()}
            environment = {**os.environ, "SDFBAKE": str(PROGRAM), **slurm, **variables}
            codes.add(subprocess.run(["bash", *command], env=environment, check=False).returncode)
        return codes

    return run


@pytest.mark.parametrize("tasks", [range(4), range(1, 5), range(2, 9, 3), range(1), range(9)])
def test_any_range_gives_the_files_of_one_run(sdfbake, run_array, tasks):
    assert run_array(tasks, step=tasks.step) == {0}
    sdfbake("in", "-o", "whole", "-r", 8)
    assert contents("out") == contents("whole")


def test_some_shards_can_be_rerun(run_array):
    assert run_array([1, 3], SHARDS="4") == {0}
    assert set(contents("out")) == {"1.vdb", "3.vdb", "5.vdb"}


def test_array_that_would_miss_meshes_is_refused(run_array):
    assert run_array([0, 1, 5]) == run_array(range(1, 5), SHARDS="4") == run_array(range(2), "--shard=0/2") == {2}
    assert not Path("out").exists()
