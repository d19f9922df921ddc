"""Fixtures for the command-line tests. SDFBAKE names the program; the default is build/sdfbake."""

import os
import subprocess
import sys

import pytest
from support import ROOT, Program

sys.path.append(str(ROOT / "build" / "test-python"))  # where scripts/test puts the readers that Debian lacks


@pytest.fixture
def sdfbake(tmp_path, monkeypatch):
    """The program, run in an empty folder that is the test's working folder too."""
    monkeypatch.chdir(tmp_path)
    return Program()


@pytest.fixture(scope="session")
def has_gpu():
    return any(device["backend"] == "cuda" for device in Program().json("devices"))


@pytest.fixture(params=["cpu", "reference", "cuda"])
def backend(request, has_gpu):
    if request.param == "cuda" and not has_gpu:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    """stand_in(locks="local") is an environment in which stand_in.c has STAND_IN_LOCKS=local."""
    library = tmp_path_factory.mktemp("stand-in") / "stand_in.so"
    source = ROOT / "tests" / "cli" / "stand_in.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-Wall", "-Werror", "-o", library, source, "-ldl"], check=True)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    preloaded = {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer}
    return lambda **settings: preloaded | {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
