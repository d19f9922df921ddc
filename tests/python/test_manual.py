"""Runs the code of docs/python.md as it is written."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import sdfbake
from common import ROOT, has_gpu

BLOCKS = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / "python.md").read_text(), re.MULTILINE | re.DOTALL)


def run_blocks(with_torch):
    for name in ("meshes", "data"):
        shutil.copytree(ROOT / "data", name)
    names = {"sdfbake": sdfbake}
    exec("".join(block for block in BLOCKS if ("torch" in block) == with_torch), names)
    return names


def test_examples_on_the_host():
    run_blocks(with_torch=False)
    assert Path("knot.vdb").exists()
    assert np.load("training/knot.npz")["near_points"].shape == (100_000, 3)
    assert Path("training/cup.npz").exists()


def test_examples_on_the_gpu():
    if not has_gpu():
        pytest.skip("no GPU")
    pytest.importorskip("torch")
    names = run_blocks(with_torch=True)
    assert (names["grid"].shape, names["distance"].is_cuda) == ((256, 256, 256), True)
