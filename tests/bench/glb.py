"""Enough of binary glTF for the files that game kits ship: plain triangles, placed by the scene's nodes."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from meshes import Array, Mesh, joined

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TRIANGLES_MODE = 4


def node_matrix(node: dict[str, Any]) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def read_glb(path: Path) -> Mesh:
    data = path.read_bytes()
    json_end = 20 + struct.unpack_from("<I", data, 12)[0]
    root, binary = json.loads(data[20:json_end]), data[json_end + 8 :]

    def rows(index: int, columns: int) -> Array:
        accessor = root["accessors"][index]
        if "sparse" in accessor:
            raise ValueError("it has a sparse accessor")
        view, kind = root["bufferViews"][accessor["bufferView"]], np.dtype(COMPONENT_TYPES[accessor["componentType"]])
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", columns * kind.itemsize), kind.itemsize
        values: Array = np.ndarray((accessor["count"], columns), kind, binary, offset, strides)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    def place(index: int, parent: Array) -> Iterator[Mesh]:
        node = root["nodes"][index]
        matrix = parent @ node_matrix(node)
        for primitive in root["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            mode = primitive.get("mode", TRIANGLES_MODE)
            if mode > TRIANGLES_MODE:
                raise ValueError("it has strips or fans")
            if mode == TRIANGLES_MODE:
                points = rows(primitive["attributes"]["POSITION"], 3) @ matrix[:3, :3].T + matrix[:3, 3]
                corners = rows(primitive["indices"], 1) if "indices" in primitive else np.arange(len(points))
                yield Mesh(points, corners.reshape(-1, 3).astype(int))
        for child in node.get("children", []):
            yield from place(child, matrix)

    return joined(part for index in root["scenes"][root.get("scene", 0)]["nodes"] for part in place(index, np.eye(4)))
