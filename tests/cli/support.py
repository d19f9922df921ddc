"""What the command-line tests share: the program, the sample meshes and a reader of raw fields."""

import base64
import ctypes
import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
DATA = ROOT / "data"
PROGRAM = Path(os.environ.get("SDFBAKE", ROOT / "build" / "sdfbake")).resolve()

CUBE = CASES / "geometry" / "cube.obj"
KNOT = DATA / "knot.obj"
BRACKET = DATA / "bracket.stl"  # closed, with no symmetry: a swapped or mirrored axis shows

TEXTURES = ["ktx2", "dds", "exr", "vf"]
FORMATS = ["vdb", "raw", "nvdb", "npy", "nrrd", "sdf", *TEXTURES]
SANITIZED = bool(os.environ.get("SDFBAKE_SANITIZE"))
HANG_SECONDS = 300


class Program:
    def __call__(self, *arguments, code=0, **options):
        """Runs sdfbake and checks its exit code, unless `code` is None. Output is text."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(
            self.command(*arguments), encoding="utf-8", errors="replace", timeout=HANG_SECONDS, check=False, **options
        )
        assert code is None or done.returncode == code, f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *arguments, **options):
        """Runs sdfbake with --json and returns the objects that it printed."""
        return [json.loads(line) for line in self(*arguments, "--json", **options).stdout.split("\n")[:-1]]

    @staticmethod
    def command(*arguments):
        return [str(PROGRAM), *map(str, arguments)]


def read_raw(path):
    """A raw field's values, indexed [x, y, z], and its sidecar."""
    about = json.loads(Path(f"{path}.json").read_text())
    return np.fromfile(path, np.dtype(about["dtype"])).reshape(about["dims"][::-1]).T, about


def contents(folder):
    """Every file below the folder, hidden ones too, by relative path."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def write_box(path, size=(1.0, 1.0, 1.0), faces=6):
    """Writes a box as an OBJ file, and creates its folders. With fewer than six faces it is open."""
    corners = [f"v {x * size[0]} {y * size[1]} {z * size[2]}" for x in (0, 1) for y in (0, 1) for z in (0, 1)]
    quads = ["f 1 2 4 3", "f 5 7 8 6", "f 1 5 6 2", "f 3 4 8 7", "f 1 3 7 5", "f 2 6 8 4"]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join([*corners, *quads[:faces], ""]))


def write_gltf_box(path, size=(1.0, 1.0, 1.0), buffer=None):
    """Writes a box as a glTF file. `buffer` names a file for its data, relative to it; else that is embedded."""
    corners = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]) * size
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    data = corners[quads[:, [0, 1, 2, 0, 2, 3]]].astype("<f4").tobytes()
    embedded = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": buffer or embedded}],
    }
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(scene))
    if buffer:
        (Path(path).parent / buffer).parent.mkdir(parents=True, exist_ok=True)
        (Path(path).parent / buffer).write_bytes(data)


def write_collada_box(path, size=(1.0, 1.0, 1.0), metres=1.0, up="Z"):
    """Writes a box as a COLLADA file with that unit and up axis."""
    corners = " ".join(f"{x * size[0]} {y * size[1]} {z * size[2]}" for x in (0, 1) for y in (0, 1) for z in (0, 1))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metres}"/><up_axis>{up}_UP</up_axis></asset>
<library_geometries><geometry id="box"><mesh>
<source id="points"><float_array id="numbers" count="24">{corners}</float_array><technique_common>
<accessor source="#numbers" count="8" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#corners" offset="0"/>
<p>0 1 3 0 3 2 4 6 7 4 7 5 0 4 5 0 5 1 2 3 7 2 7 6 0 2 6 0 6 4 1 5 7 1 7 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node><instance_geometry url="#box"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>""")


def write_broken(path):
    """Writes an OBJ file whose fourth line has an index out of range."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n")


def stopped_while_writing(command, folder="out", **options):
    """Starts the program, and lets it run in short steps until it has written into the folder."""
    inside = f"{Path(folder).resolve()}/"
    process = subprocess.Popen(command, **options)
    while True:
        process.send_signal(signal.SIGSTOP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]), "it ended unobserved"
        for file in Path(f"/proc/{process.pid}/fd").iterdir():
            if os.readlink(file).startswith(inside) and file.is_file() and file.stat().st_size > 10_000:
                return process
        process.send_signal(signal.SIGCONT)
        time.sleep(0.001)


def with_ulimit(which, value):
    """Options for a run under one of the `resource` module's limits."""
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


def bound_by_permissions():
    """Options for a run that obeys files' permissions, even as root."""
    drop_capability, overriding_capabilities = 24, (1, 2)
    prctl = ctypes.CDLL(None).prctl

    def drop():
        for capability in overriding_capabilities:
            prctl(drop_capability, capability, 0, 0, 0)

    return {"preexec_fn": drop}
