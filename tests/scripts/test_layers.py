"""scripts/check-layers passes this tree, and fails each kind of fault."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def check(root):
    return subprocess.run([sys.executable, ROOT / "scripts/check-layers", root], capture_output=True, text=True)


def test_this_tree_keeps_its_layers():
    done = check(ROOT)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("core/mesh/a.cpp", '"io/mesh/read_mesh.hpp"'),
        ("core/mesh/a.cpp", '"sdfbake/sdfbake.hpp"'),
        ("core/mesh/a.cpp", '"core/../app/limits.hpp"'),
        ("io/a.hpp", "<cuda/cuda_backend.hpp>"),
        ("cuda/a.cu", '"io/field/field_file.hpp"'),
        ("api/a.cpp", '"app/report/console.hpp"'),
        ("app/a.cpp", '"cuda/cuda_backend.hpp"'),
        ("io/file/a.cpp", "<unistd.h>"),
        ("core/support/a.cpp", "<sys/mman.h>"),
        ("api/a.cpp", "<CLI/CLI.hpp>"),
        ("api/include/sdfbake/a.hpp", '"core/field/field.hpp"'),
        ("api/include/sdfbake/a.hpp", "<fmt/core.h>"),
    ],
)
def test_an_include_against_the_layers_fails(tmp_path, source, header):
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(f"#include <vector>\n#include {header}\n")
    done = check(tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{source}:2: ")


def test_a_seventeenth_unit_in_a_folder_fails(tmp_path):
    (tmp_path / "core").mkdir()
    for number in range(16):
        for suffix in ("cpp", "hpp"):
            (tmp_path / f"core/{number}.{suffix}").touch()
    assert check(tmp_path).returncode == 0
    (tmp_path / "core/16.hpp").touch()
    assert check(tmp_path).returncode == 1
