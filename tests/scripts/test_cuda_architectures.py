"""The default build has machine code for every family of GPUs that its toolkit knows."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("known", "chosen"),
    [
        ("50 52 53 60 61 62 70 72 75 80 86 87 89 90", "60-real;70-real;80;90-real"),  # CUDA 12.0
        ("75 80 86 87 88 89 90 100 110 103 120 121", "75-real;80;90-real;100-real;110-real;120-real"),  # 13.0
    ],
)
def test_each_family_is_covered(tmp_path, known, chosen):
    names = " ".join(f"sm_{number}" for number in known.split())
    script = tmp_path / "choose.cmake"
    script.write_text(
        "cmake_minimum_required(VERSION 3.22)\n"
        f"include([[{ROOT}/cmake/CudaArchitectures.cmake]])\n"
        f'choose_cuda_architectures(chosen {names})\nmessage("${{chosen}}")\n'
    )
    assert subprocess.run(["cmake", "-P", script], capture_output=True, text=True).stderr.strip() == chosen
