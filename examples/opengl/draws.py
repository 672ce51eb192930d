"""Turns runs into as few OpenGL draws as keep their order."""

from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from batcher import Call, Run
from draw_list import DrawList, Geometry, Json, Words, uv_name


@dataclass(slots=True)
class Draw:
    """The same triangles of one geometry, once for each item."""

    call: Call
    geometry: int
    texture: int | None
    mirrored: bool
    # Whether a call starts here that may share no draw with the one before.
    opens: bool
    items: list[int]
    # The first triangle and the end of each stretch.
    stretches: list[tuple[int, int]] = field(default_factory=list)
    # Whether it only stores the depth of a call that is already painted, last triangle first.
    backwards: bool = False

    def follows(self, other: "Draw") -> bool:
        mine = (self.call.state, self.geometry, self.texture, self.mirrored)
        theirs = (other.call.state, other.geometry, other.texture, other.mirrored)
        return not self.opens and mine == theirs

    def extend(self, first: int, end: int) -> None:
        if self.stretches and self.stretches[-1][1] == first:
            first = self.stretches.pop()[0]
        self.stretches.append((first, end))

    def indices(self, geometry: Geometry) -> Words:
        order = np.concatenate([geometry.triangles[first:end] for first, end in self.stretches])
        return order[::-1] if self.backwards else order


def plan(frame: DrawList, runs: list[Run]) -> list[Draw]:
    """Neighbours that are placed alike share indices; those with the same indices are instanced."""
    draws: list[Draw] = []
    for draw in _by_placement(frame, runs):
        if draws and draw.follows(draws[-1]) and draw.stretches == draws[-1].stretches:
            draws[-1].items += draw.items
        else:
            draws.append(draw)
    calls = (list(same) for _, same in groupby(draws, lambda draw: draw.call))
    return [draw for call in calls for draw in call + _depth_pass(frame, call)]


def _depth_pass(frame: DrawList, call: list[Draw]) -> list[Draw]:
    """Under `less_than_earlier_calls` the last fragment that passes gives the depth.

    So the call is painted without storing any, and then drawn backwards, when the first fragment
    to pass at a sample stores its depth and closes the sample through the stencil.
    """
    depth = frame.states[call[0].call.state]["depth"]
    if depth["test"] != "less_than_earlier_calls" or not depth["write"]:
        return []
    return [replace(d, items=d.items[::-1], opens=False, backwards=True) for d in reversed(call)]


def _by_placement(frame: DrawList, runs: list[Run]) -> list[Draw]:
    items = frame.items
    geometries, mirrored = items["geometry"].tolist(), items["mirrored"].tolist()
    placements = np.hstack([items["transform"].reshape(-1, 12), items["color"]]).tolist()
    apart = [state["depth"]["test"] == "less_than_earlier_calls" for state in frame.states]
    draws: list[Draw] = []
    previous = None
    for run in runs:
        call, item = run.call, run.item
        opens = call is not previous and bool(call.clear_stencil or apart[call.state])
        texture = frame.texture(item, call.state)
        draw = Draw(call, geometries[item], texture, bool(mirrored[item]), opens, [item])
        last = draws[-1] if draws else None
        if not (last and draw.follows(last) and placements[item] == placements[last.items[0]]):
            draws.append(draw)
        draws[-1].extend(run.first, run.first + run.count)
        previous = call
    return draws


def unshared(geometry: Geometry, triangles: Words) -> Geometry:
    """These triangles, in this order, each with vertices of its own."""
    corners = triangles.ravel()
    attributes = {name: values[corners] for name, values in geometry.attributes.items()}
    return Geometry(attributes, np.arange(len(corners), dtype=np.uint32).reshape(-1, 3))


def widened(geometry: Geometry, lines: Words) -> Geometry:
    """Two triangles for each of these lines. The vertex shader moves their corners apart."""
    ends = np.array([0, 0, 1, 1, 0, 1])
    quads = unshared(geometry, lines[:, ends])
    others = geometry.attributes["positions"][lines[:, 1 - ends].ravel()]
    sides = np.tile([1, -1, -1, -1, -1, 1], len(lines))[:, np.newaxis]
    quads.attributes["other_ends"] = np.hstack([others, sides], dtype=np.float32)
    return quads


def faceted(geometry: Geometry) -> Geometry:
    """The geometry with vertices that carry their triangle's centre and its plane's normal."""
    facets = unshared(geometry, geometry.triangles)
    corners = facets.attributes["positions"].astype(np.float64).reshape(-1, 3, 3)
    a, b, c = corners.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    for name, values in (("normals", normals), ("centers", (a + b + c) / 3)):
        facets.attributes[name] = np.repeat(values, 3, axis=0).astype(np.float32)
    return facets


def with_derived_tangents(geometry: Geometry, normal_map: Json) -> Geometry:
    """The geometry with each triangle's own tangent for a map. It must have normals."""
    facets = unshared(geometry, geometry.triangles)
    corners = facets.attributes["positions"].astype(np.float64).reshape(-1, 3, 3)
    uvs = facets.attributes.get(uv_name(normal_map["uv_set"]), np.zeros((len(corners) * 3, 2)))
    uvs = uvs.reshape(-1, 3, 2) @ np.array(normal_map["transform"])[:, :2].T
    (p1, p2), (t1, t2) = ((x[:, 1] - x[:, 0], x[:, 2] - x[:, 0]) for x in (corners, uvs))
    side = np.sign(t1[:, :1] * t2[:, 1:] - t2[:, :1] * t1[:, 1:])
    right = np.repeat((p1 * t2[:, 1:] - p2 * t1[:, 1:]) * side, 3, axis=0)
    up = np.repeat((p1 * t2[:, :1] - p2 * t1[:, :1]) * side, 3, axis=0)
    right /= np.maximum(np.linalg.norm(right, axis=1, keepdims=True), 1e-300)
    agrees = (np.cross(facets.attributes["normals"], right) * up).sum(axis=1, keepdims=True) >= 0
    facets.attributes["tangents"] = np.hstack([right, np.where(agrees, 1, -1)], dtype=np.float32)
    return facets
