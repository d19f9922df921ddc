"""bundle.py PREFIX: gives an installation its own Python, its libraries and their licences.

They come from the conda environment whose Python runs this.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import Any

ENVIRONMENT = Path(sys.prefix)
TOOLS = "x86_64-conda-linux-gnu-"
GLIBC = {
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
}

# The packages whose code is in our own programs, as headers or static libraries.
COMPILED_IN = {
    *("cli11", "fast_float", "font-ttf-dejavu-sans-mono", "libboost-headers", "nlohmann_json"),
    *("spdlog", "xxhash", "cccl", "cuda-cudart-static_linux-64"),
}
# GCC's runtime has only the exception to its licence. The linker's package has the licence itself.
GCC_LICENCE = "ld_impl_linux-64", "COPYING3"

# Of the standard library, the readers need no more than the top-level modules and these.
PYTHON_PACKAGES = ("collections", "ctypes", "encodings", "importlib", "re", "urllib")
PYTHON_EXTENSIONS = ("_codecs_*", "_ctypes", "_multibytecodec", "_opcode", "_struct", "array", "math")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_elf(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def add_python(home: Path) -> None:
    source = Path(sysconfig.get_path("stdlib"))
    library = home / source.relative_to(ENVIRONMENT)
    for folder in (home / "bin", library / "lib-dynload"):
        folder.mkdir(parents=True)
    shutil.copy(sys.executable, home / "bin/python3")
    for module in source.glob("[a-z_]*.py"):
        if not module.name.startswith("_sysconfigdata"):  # which describes the machine that built it
            shutil.copy(module, library)
    for package in PYTHON_PACKAGES:
        shutil.copytree(source / package, library / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in PYTHON_EXTENSIONS:
        for extension in source.glob(f"lib-dynload/{name}.*"):
            shutil.copy(extension, library / "lib-dynload")


def compile_python(helpers: Path) -> None:
    """The archive may be unpacked read-only, and with other dates, so nothing can be compiled later."""
    for cache in list(helpers.rglob("__pycache__")):
        shutil.rmtree(cache)
    for folder in ("python", "readers"):
        if not compileall.compile_dir(
            helpers / folder,
            quiet=1,
            legacy=folder == "python",
            stripdir=str(helpers),
            invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
        ):
            sys.exit(f"cannot compile the modules in {helpers / folder}")
    for source in list((helpers / "python").rglob("*.py")):
        source.unlink()


def add_libraries(prefix: Path, folder: Path) -> set[Path]:
    """Copies what the programs need, and makes each look there. Returns the files that were taken."""
    folder.mkdir(parents=True)
    waiting = sorted(filter(is_elf, prefix.rglob("*")))
    in_wheels = {path.name for path in waiting}
    taken: set[Path] = set()
    for binary in waiting:
        needed = set(output_of("patchelf", "--print-needed", binary).split()) - GLIBC - in_wheels
        for source in sorted({ENVIRONMENT / "lib" / name for name in needed} - taken):
            taken.add(source)
            waiting.append(Path(shutil.copy(source, folder)))
        own_paths = []
        if "wheels" in binary.relative_to(prefix).parts:
            own_paths = [*output_of("patchelf", "--print-rpath", binary).split(), "$ORIGIN"]
        else:
            output_of(TOOLS + "strip", "--strip-unneeded", binary)
        paths = ":".join([*own_paths, f"$ORIGIN/{os.path.relpath(folder, binary.parent)}"])
        # Unlike a RUNPATH, an RPATH wins over LD_LIBRARY_PATH, where Houdini and Maya put their own TBB.
        output_of("patchelf", "--force-rpath", "--set-rpath", paths, binary)
    return taken


def add_licences(libraries: set[Path], folder: Path) -> None:
    records = (json.loads(path.read_text()) for path in (ENVIRONMENT / "conda-meta").glob("*.json"))
    packages: dict[str, Any] = {record["name"]: record for record in records}
    owners = {ENVIRONMENT / file: name for name, record in packages.items() for file in record["files"]}
    listing = ""
    for name in sorted({"python", *COMPILED_IN, *(owners[library.resolve()] for library in libraries)}):
        record = packages[name]
        unpacked = Path(record["extracted_package_dir"])
        texts = [path for top in ("info", "share") for path in unpacked.glob(f"{top}/licenses/**/*") if path.is_file()]
        if not texts:
            sys.exit(f"{unpacked} has no licence: remove {ENVIRONMENT}, so that it is installed again")
        if "GCC-exception" in record["license"]:
            texts.append(Path(packages[GCC_LICENCE[0]]["extracted_package_dir"], "info/licenses", GCC_LICENCE[1]))
        (folder / name).mkdir(parents=True)
        for text in texts:
            with (folder / name / text.name).open("ab") as copy:  # two may have one name
                copy.write(text.read_bytes())
        listing += f"{name} {record['version']} {record['build']}: {record['license']}\n"
    (folder / "packages.txt").write_text(listing)


def main() -> None:
    prefix = Path(sys.argv[1])
    helpers = prefix / "libexec/sdfbake"
    add_python(helpers / "python")
    compile_python(helpers)
    libraries = add_libraries(prefix, prefix / "lib/sdfbake")
    add_licences(libraries, prefix / "share/doc/sdfbake/licenses")


if __name__ == "__main__":
    main()
