"""Answers sdfbake's requests for the format that the one argument names."""

import importlib
import os
import sys
from collections.abc import Callable

from .link import MACHINE_FAULT, Link, Refusal

# The wheel that each format needs, and its package.
LIBRARIES = {"FBX": ("ufbx", "ufbx"), "USD": ("usd-core", "pxr")}


def reader_for(format_name: str) -> Callable[[Link, str, bytes], None]:
    wheel, package = LIBRARIES[format_name]
    folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), "wheels", wheel)
    if folder not in sys.path:
        sys.path.append(folder)
        if not os.path.isdir(os.path.join(folder, package)):
            importlib.import_module("site").main()  # Python's own packages, which take longer to find
    try:
        read: Callable[[Link, str, bytes], None] = importlib.import_module(f".{format_name.lower()}", __package__).read
    except ImportError as error:
        words = [sys.executable, "-m", "pip", "install", "--upgrade", "--target", folder, wheel]
        install = importlib.import_module("shlex").join(words)  # slow to import, so not above
        raise Refusal(
            f"reading {format_name} needs the Python package {wheel}, which cannot be loaded: {error}",
            f"run `{install}`, or if this is the archive, unpack it again",
            MACHINE_FAULT,
        ) from error
    return read


def serve(version: str) -> None:
    if len(sys.argv) != 2 or sys.argv[1] not in LIBRARIES:
        sys.exit("This program is part of sdfbake, which runs it to read FBX and USD files.")
    os.environ["PXR_WORK_THREAD_LIMIT"] = "1"
    link = Link(version)
    while True:
        request = link.next_request()
        try:
            reader_for(sys.argv[1])(link, *request)
        except Refusal as refusal:
            link.fail(refusal)
        except Exception as error:  # such as an attribute of the wrong type
            reason = " ".join(str(error).split())[:200] or type(error).__name__
            link.fail(Refusal(f"the file is damaged, or not valid {sys.argv[1]}: {reason}"))
        del request
