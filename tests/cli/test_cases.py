"""Every case in tests/cases, on every back end."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from support import CASES, contents, read_raw

ALL = {case["file"]: case for case in json.loads((CASES / "cases.json").read_text())}
BAND_VOXELS = 3


def cases_with(key):
    return pytest.mark.parametrize("name", [name for name, case in ALL.items() if key in case])


def arguments_of(name, backend):
    return [CASES / name, "--voxel-size", ALL[name]["voxel_size"], *ALL[name]["args"], "--backend", backend]


def baked(sdfbake, name, backend):
    """The case's samples in voxels, and the index of the first."""
    sdfbake(*arguments_of(name, backend), "-o", "field.raw")
    values, about = read_raw("field.raw")
    size = ALL[name]["voxel_size"]
    assert about["voxel_size"] == size
    first = [round(position / size) for position in about["origin"]]
    np.testing.assert_allclose(np.divide(about["origin"], size), first, rtol=0, atol=1e-4)
    return values.astype(np.float64) / size, np.array(first)


def spread(field, low, high):
    """The field's samples from index `low` to before `high`, a box that holds the field's own."""
    values, first = field
    margins = np.stack([first - low, high - first - values.shape], axis=1)
    return np.pad(values, margins, constant_values=BAND_VOXELS)


@cases_with("probes")
def test_probes_hold_the_true_distance(sdfbake, backend, name):
    values, first = baked(sdfbake, name, backend)
    for *index, expected in ALL[name]["probes"]:
        at = np.array(index) - first
        found = values[tuple(at)] if all(at >= 0) and all(at < values.shape) else BAND_VOXELS
        assert abs(found - expected) <= ALL[name]["tolerance"], index


@cases_with("like")
def test_variant_gives_the_field_of_its_clean_twin(sdfbake, backend, name):
    fields = [baked(sdfbake, case, backend) for case in (name, ALL[name]["like"])]
    low = np.min([first for _, first in fields], axis=0)
    high = np.max([first + values.shape for values, first in fields], axis=0)
    np.testing.assert_allclose(*(spread(field, low, high) for field in fields), rtol=0, atol=0.001)


@cases_with("says")
def test_broken_file_is_refused_with_its_cause(sdfbake, name):
    message = sdfbake(*arguments_of(name, "cpu"), "-o", "field.raw", code=3).stderr
    assert str(CASES / name) in message
    assert re.search(ALL[name]["says"], message.replace(str(CASES / name), ""), re.IGNORECASE)
    assert not contents(Path())
