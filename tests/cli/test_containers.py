"""The defaults in a container, whose cgroup is a stand-in folder. tests/core/os has the kinds of cgroups."""

import os
from pathlib import Path

import pytest
from support import CASES, KNOT, SANITIZED, write_box

CORES = len(os.sched_getaffinity(0))
MB = 1 << 20

needs_cores = pytest.mark.skipif(CORES < 2, reason="one core is all that there is anyway")


@pytest.fixture
def container(stand_in, tmp_path):
    """Options for a run in a cgroup with these files."""

    def options(**files):
        for folder in ("proc/self", "cgroup"):
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / "proc/self/cgroup").write_text("0::/\n")
        mount = str(tmp_path / "cgroup").replace(" ", r"\040")
        (tmp_path / "proc/self/mountinfo").write_text(f"30 20 0:26 / {mount} rw - cgroup2 cgroup2 rw\n")
        for name, text in files.items():
            (tmp_path / "cgroup" / name.replace("_", ".")).write_text(f"{text}\n")
        (tmp_path / "threads").write_text("")
        return {"env": stand_in(root=tmp_path, threads=tmp_path / "threads") | {"CUDA_VISIBLE_DEVICES": ""}}

    return options


def threads_started():
    return Path("threads").stat().st_size


@needs_cores
@pytest.mark.parametrize(
    ("quota", "options", "threads"),
    [
        ("50000 100000", [], 1),
        ("100001 100000", [], 2),
        ("max 100000", [], CORES),
        ("900000000 100000", [], CORES),
        ("50000 100000", ["--threads", 2], 2),
    ],
)
def test_the_default_number_of_threads_follows_the_quota(sdfbake, container, quota, options, threads):
    assert sdfbake.json("devices", *options, **container(cpu_max=quota))[0]["threads"] == threads


@needs_cores
def test_the_affinity_mask_holds_beside_a_wider_quota(sdfbake, container):
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    assert sdfbake.json("devices", **container(cpu_max="200000 100000"), **one_core)[0]["threads"] == 1


@needs_cores
@pytest.mark.parametrize("command", ["bake in -o out -r 128 --backend cpu", "diff fields fields"])
def test_a_quota_of_one_core_starts_no_thread(sdfbake, container, command):
    for number in range(3):
        write_box(f"in/{number}.obj")
    sdfbake("in", "-o", "fields", "-r", 128)
    sdfbake(*command.split(), **container(cpu_max="max 100000"))
    assert threads_started() > 0
    sdfbake(*command.split(), **container(cpu_max="100000 100000"))
    assert threads_started() == 0


@needs_cores
@pytest.mark.parametrize(("options", "started"), [([], 1), (["--threads", 1], 0), (["--max-memory", "2G"], 0)])
def test_the_thread_that_warms_up_heeds_the_limits(sdfbake, container, options, started):
    sdfbake("missing.obj", *options, code=3, **container(cpu_max="max 100000"))
    assert threads_started() == (0 if SANITIZED else started)


@pytest.mark.parametrize("name", ["scene-draco.glb", "scene.dae", "scene.fbx", "scene.usdc"])
def test_the_helpers_start_no_thread_either(sdfbake, container, name):
    done = sdfbake("info", CASES / "exported" / name, code=None, **container(cpu_max="100000 100000"))
    if "needs the Python package" in done.stderr:
        pytest.skip("its reader is not installed")
    assert done.returncode == 0 and threads_started() == 0


def test_the_default_memory_limit_heeds_memory_high_and_counts_slab_as_free(sdfbake, container):
    limits = container(
        memory_max=900 * MB, memory_high=60 * MB, memory_current=50 * MB, memory_stat=f"slab_reclaimable {30 * MB}"
    )
    assert sdfbake.json("devices", **limits)[0]["memory_bytes"] == 40 * MB
    assert "only 40" in sdfbake(KNOT, "-o", "a.vdb", "-r", 2000, code=4, **limits).stderr
