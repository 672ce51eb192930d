"""Reads an exported draw list. docs/export.md defines the files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Floats = NDArray[np.float32]
Words = NDArray[np.uint32]

VERSION = 1
NONE = 0xFFFFFFFF
# What the keys that an export may lack stand for.
_FRAME: Json = {"samples": 1, "blend_space": "linear", "item_textures": None}
_STATE: Json = {"topology": "triangles", "premultiply": False, "pbr": None}
_TEXTURE: Json = {"mipmaps": "none", "levels": []}

ITEM = np.dtype(
    [
        ("transform", "<f4", (3, 4)),
        ("color", "<f4", 4),
        ("geometry", "<u4"),
        ("first_triangle", "<u4"),
        ("triangles", "<u4"),
        ("first_vertex", "<u4"),
        ("vertices", "<u4"),
        ("call", "<u4"),
        ("mirrored", "<u4"),
    ]
)


@dataclass(eq=False)
class Geometry:
    """Vertex attributes, by their names in the export, and the triangles that index them."""

    attributes: dict[str, Floats]
    triangles: Words


def uv_name(uv_set: int) -> str:
    """The attribute that holds a set of texture coordinates."""
    return f"uvs{uv_set or ''}"


class DrawList:
    """One frame, with its binary tables as arrays."""

    def __init__(self, manifest: Path) -> None:
        self.folder = manifest.parent
        self.json: Json = _FRAME | json.loads(manifest.read_bytes())
        if self.json["version"] != VERSION:
            raise ValueError(f"{manifest} has version {self.json['version']}, not {VERSION}")
        self._buffer = (self.folder / self.json["buffer"]).read_bytes()
        self.size: tuple[int, int] = tuple(self.json["size"])
        self.states: list[Json] = [_STATE | state for state in self.json["states"]]
        linear = self.json["color_space"] == "linear"
        self.textures = [_TEXTURE | {"srgb": linear} | record for record in self.json["textures"]]
        # Whether the shader encodes to sRGB, or the target does.
        self.encoded: bool = linear and self.json["blend_space"] == "encoded"
        self.srgb_target: bool = linear and not self.encoded
        own = self.json["item_textures"]
        self._item_textures: list[int] = self._table(own, np.dtype("<u4")).tolist() if own else []
        self.items = self._table(self.json["items"], ITEM).copy()
        self.runs: Words = self._table(self.json["runs"], ("<u4", 3))
        self.geometries = [self._geometry(record) for record in self.json["geometries"]]
        self._sources: Words = self._table(self.json["sources"], ("<u4", 6))
        self._source_keys = (self._sources[:, 0].astype(np.int64) << 32) | self._sources[:, 1]

    def _table(self, view: Json, record: np.dtype[Any] | tuple[str, int]) -> NDArray[Any]:
        return np.frombuffer(self._buffer, np.dtype(record), view["count"], view["offset"])

    def _geometry(self, record: Json) -> Geometry:
        widths = {"positions": 3, "normals": 3, "uvs": 2, "colors": 4, "tangents": 4}
        spans = {name: record.get(name) for name in widths}
        spans |= {f"uvs{n}": span for n, span in enumerate(record.get("more_uvs", []), 1)}
        attributes = {
            name: self._table(span, ("<f4", widths.get(name, 2)))
            for name, span in spans.items()
            if span
        }
        return Geometry(attributes, self._table(record["triangles"], ("<u4", 3)))

    def texture(self, item: int, state: int) -> int | None:
        """The index of the texture that an item has under a state."""
        own = self._item_textures[item] if self._item_textures else NONE
        return self.states[state]["texture"] if own == NONE else own

    def _source_row(self, item: int, triangle: int) -> int:
        return int(self._source_keys.searchsorted(item << 32 | triangle, "right")) - 1

    def source(self, item: int, triangle: int) -> Json:
        """Where one of an item's triangles came from, in the form of a pick."""
        row = self._sources[self._source_row(item, triangle)]
        _, start, name, mesh, instance, original = row.tolist()
        return {
            "object": self.json["names"][name],
            "mesh": None if mesh == NONE else self.json["names"][mesh],
            "instance": -1 if instance == NONE else instance,
            "triangle": original + triangle - start,
        }

    def objects(self, item: int, first: int, count: int) -> list[str]:
        """The objects that some consecutive triangles of an item came from."""
        rows = slice(self._source_row(item, first), self._source_row(item, first + count - 1) + 1)
        return [self.json["names"][name] for name in self._sources[rows, 2].tolist()]
