"""Turns keywords into the text that would be typed for the command, which the library then reads and checks."""

import difflib
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._handle import Handle

Texts = dict[str, bytes]
Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Documented = TypeVar("Documented", bound=Callable[..., Any])


def encoded(path: object) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise ValueError(f"expected a path, not {type(path).__name__}")
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError(f"{path!r} has a null character")
    return name


def text_of(value: Any) -> str:
    """Numbers keep every bit, and the items of a sequence or an array get commas between them."""
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(encoded(value))
    if hasattr(value, "tolist"):
        value = value.tolist()
    # 1e5 is a count too.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return f"{value:.0f}"
    if isinstance(value, Handle):
        raise ValueError(f"no option takes a {type(value).__name__}; save it, and give the path")
    return ",".join(map(text_of, value)) if isinstance(value, tuple | list) else str(value)


def is_on(keyword: str, value: object) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise ValueError(f"{keyword} is True or False, not {value!r}")
    return bool(value)


class Table:
    """The options that one function takes."""

    def __init__(self, *tables: Iterable[tuple[str, str, str]]) -> None:
        self.rows = {row[0][2:].replace("-", "_"): row for table in tables for row in table}

    def texts(self, keywords: Mapping[str, object]) -> Texts:
        texts = {}
        for keyword, value in keywords.items():
            if keyword not in self.rows:
                near = difflib.get_close_matches(keyword, self.rows, n=1)
                remedy = f"did you mean {near[0]}?" if near else "the options are " + ", ".join(self.rows)
                raise ValueError(f"unknown option {keyword}; {remedy}")
            if keyword == "device" and str(value).startswith(("cpu", "cuda")):
                raise ValueError(f"device is a GPU's number, not {value!r}; backend picks cpu or cuda")
            name, placeholder, _ = self.rows[keyword]
            if value is not None and (placeholder or is_on(keyword, value)):
                texts[name] = os.fsencode(text_of(value)) if placeholder else b""
        return texts

    def document(self, function: Documented) -> Documented:
        """Ends the docstring with the options."""
        lines = [f"    {keyword}={value or True}: {text}" for keyword, (_, value, text) in self.rows.items()]
        indent = "\n" if "\n    " not in (function.__doc__ or "") else "\n    "
        function.__doc__ = indent.join([(function.__doc__ or "").rstrip(), "", "Options:", *lines])
        return function


def limits_in(texts: Texts) -> Texts:
    """What holds for later calls on a result too."""
    return {name: text for name, text in texts.items() if name in LIMIT_NAMES}


def on_card(texts: Texts, device: int | None) -> Texts:
    """Arrays on a card pick that card, unless the caller has chosen."""
    if device is None or texts.get("--backend", b"auto").lower() not in (b"auto", b"cuda"):
        return texts
    return {"--device": b"%d" % device, **texts, "--backend": b"cuda"}


LIMIT_NAMES = ("--threads", "--max-memory")
LIMITS = [row for row in _core.CONTEXT_OPTIONS if row[0] in LIMIT_NAMES]
BAKING = Table(_core.READ_OPTIONS, _core.BAKE_OPTIONS, _core.CONTEXT_OPTIONS)
READING = Table(_core.READ_OPTIONS, LIMITS)
LOADING = Table(LIMITS)
SAVING = Table(_core.WRITE_OPTIONS, LIMITS)
