#!/usr/bin/env python3
"""Time an exported draw list of unlit triangles on OpenGL, with as little work as will draw it.

The adapter in examples/opengl is general: it has a stencil, gives every item a colour and a matrix
as vertex attributes, and keeps the order of opaque draws. Each costs llvmpipe time, so a program
that is written for these scenes is the harder peer. It prints what the adapter's --time does, or
`null` for a frame that it cannot draw.
"""

from __future__ import annotations

import argparse
import json
import resource
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "examples/opengl"))
import batcher
import draws
import gl
from draw_list import DrawList, Json

VERTEX = """
uniform mat4 matrix;
in mat4 own_matrix;
in vec3 positions;
in vec2 uvs;
in vec4 colors;
out vec2 uv;
out vec4 color;
void main() {
    gl_Position = vec4(positions, 1) * (INSTANCED ? own_matrix : matrix);
    uv = uvs;
    color = colors;
}"""
FRAGMENT = """
uniform vec4 tint;
uniform sampler2D image;
in vec2 uv;
in vec4 color;
out vec4 result;
void main() {
    result = tint;
    if (COLORS) result *= color;
    if (TEXTURED) result *= texture(image, uv);
    if (CUTOFF > 0.0 && result.a < CUTOFF) discard;
    if (OPAQUE) result.a = 1.0;
}"""
# The export's clip space has depth from 0 to w, and OpenGL's from -w to w.
DEPTH_RANGE = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 2, -1], [0, 0, 0, 1]])


@dataclass
class Step:
    draw: draws.Draw
    state: Json
    array: moderngl.VertexArray
    uniforms: list[tuple[Any, bytes]]


def is_simple(state: Json) -> bool:
    return bool(
        (state["surface"]["shading"], state["topology"]) == ("unlit", "triangles")
        and (state["texture_mode"], state["texel_alpha_threshold"]) == ("modulate", None)
        and state["depth"]["test"] in ("off", "less")
        and state["blend"]["kind"] != "xor"
        and not (state["premultiply"] or state["depth"]["offset"] or any(state["stencil"].values()))
    )


def regrouped(frame: DrawList) -> Iterator[draws.Draw]:
    """Draws of one colour each. Solid ones that are alike are instanced, whatever their order."""
    colors = [tuple(color) for color in frame.items["color"].tolist()]

    def is_solid(draw: draws.Draw) -> bool:
        state = frame.states[draw.call.state]
        tests = state["depth"]["test"], state["depth"]["write"]
        return bool(state["blend"]["kind"] == "replace" and tests == ("less", True))

    planned = draws.plan(frame, batcher.batch(frame, [], joining=False))
    for solid, run in groupby(planned, is_solid):
        groups: dict[object, draws.Draw] = {}
        for draw in run:
            look = draw.geometry, draw.texture, draw.mirrored, str(frame.states[draw.call.state])
            for color, items in groupby(draw.items, colors.__getitem__):
                key = (*look, color, *draw.stretches) if solid else len(groups)
                alike = draws.Draw(draw.call, *look[:3], False, [], draw.stretches)
                groups.setdefault(key, alike).items += items
        yield from groups.values()


class Painter:
    def __init__(self, frame: DrawList) -> None:
        settings: Json = {"backend": "egl"}
        self.context = context = moderngl.create_context(330, standalone=True, **settings)
        self.frame, self.programs = frame, dict[str, moderngl.Program]()
        storage, samples = gl.SRGB8_ALPHA8 if frame.srgb_target else gl.RGBA8, frame.json["samples"]
        self.resolved = context.framebuffer(context.texture(frame.size, 4, internal_format=storage))
        samples = samples if samples > 1 else 0
        colors = context.texture(frame.size, 4, samples=samples, internal_format=storage)
        depths = context.depth_renderbuffer(frame.size, samples=samples)
        self.target = context.framebuffer(colors, depths)
        self.resolved = self.resolved if samples else self.target
        self.textures = [self.upload(record) for record in frame.textures]
        self.steps = [self.prepare(draw) for draw in regrouped(frame)]

    def upload(self, record: Json) -> int:
        name = gl.generate("Textures")
        gl.bind_texture(0, name)
        for number, level in enumerate([record, *record["levels"]]):
            image = Image.open(self.frame.folder / level["image"])
            storage = gl.SRGB8_ALPHA8 if record["srgb"] else gl.RGBA8
            gl.upload(number, storage, image.size, image.tobytes())
        settings = {
            gl.TEXTURE_MIN_FILTER: gl.MIN_FILTERS[record["mipmaps"]][record["min_filter"]],
            gl.TEXTURE_MAG_FILTER: gl.FILTERS[record["mag_filter"]],
            gl.TEXTURE_WRAP_S: gl.WRAPS[record["wrap_u"]],
            gl.TEXTURE_WRAP_T: gl.WRAPS[record["wrap_v"]],
        }
        for setting in settings.items():
            gl.call("TexParameteri", gl.TEXTURE_2D, *setting)
        return name

    def prepare(self, draw: draws.Draw) -> Step:
        frame, context = self.frame, self.context
        state, geometry = frame.states[draw.call.state], frame.geometries[draw.geometry]
        macros = {
            "INSTANCED": len(draw.items) > 1,
            "COLORS": bool((geometry.attributes.get("colors", np.ones(1)) != 1).any()),
            "TEXTURED": draw.texture is not None,
            "CUTOFF": float(state["alpha_cutoff"] or 0),
            "OPAQUE": state["force_opaque"],
        }
        head = "#version 330 core\n"
        head += "".join(f"#define {name} {json.dumps(value)}\n" for name, value in macros.items())
        if head not in self.programs:
            self.programs[head] = context.program(head + VERTEX, head + FRAGMENT)
        program, items = self.programs[head], frame.items[draw.items]
        to_clip = DEPTH_RANGE @ frame.json["view"][f"{state['space']}_to_clip"]
        matrices = to_clip[:, :3] @ items["transform"]
        matrices[:, :, 3] += to_clip[:, 3]
        inputs = [(v, f"{v.shape[1]}f", name) for name, v in geometry.attributes.items()]
        inputs.append((matrices.astype("f4"), "16f/i", "own_matrix"))
        content = [(context.buffer(v.tobytes()), f, n) for v, f, n in inputs if n in program]
        small = len(geometry.attributes["positions"]) < 65535
        indices = draw.indices(geometry).astype("u2" if small else "u4")
        array = context.vertex_array(program, content, context.buffer(indices), indices.itemsize)
        values = {"matrix": matrices[0], "tint": items["color"][0]}
        uniforms = [
            (program[n], v.astype("f4").tobytes()) for n, v in values.items() if n in program
        ]
        return Step(draw, state, array, uniforms)

    def draw(self) -> None:
        self.target.use()
        gl.switch(gl.FRAMEBUFFER_SRGB, False)
        self.target.depth_mask = True
        self.target.clear(*(code / 255 for code in self.frame.json["clear"]))
        gl.switch(gl.FRAMEBUFFER_SRGB, self.frame.srgb_target)
        for step in self.steps:
            state, draw, blend = step.state, step.draw, step.state["blend"]
            gl.switch(gl.DEPTH_TEST, state["depth"]["test"] == "less")
            self.target.depth_mask = state["depth"]["write"]
            gl.switch(gl.CULL_FACE, state["cull"] != "none")
            gl.call("CullFace", gl.FACES.get(state["cull"], gl.FACES["back"]))
            gl.call("FrontFace", gl.CW if draw.mirrored else gl.CCW)
            gl.switch(gl.BLEND, blend["kind"] == "equations")
            if color := blend.get("color"):
                # The picture is opaque, so alpha may take the colour's factors, which is quicker.
                self.context.blend_func = (
                    gl.FACTORS[color["source"]],
                    gl.FACTORS[color["destination"]],
                )
                gl.call("BlendEquation", gl.OPS[color["op"]])
            if draw.texture is not None:
                gl.bind_texture(0, self.textures[draw.texture])
            for uniform, value in step.uniforms:
                uniform.write(value)
            step.array.render(instances=len(draw.items))
        if self.resolved is not self.target:
            self.context.copy_framebuffer(self.resolved, self.target)
        self.context.finish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=Path, required=True, metavar="EXPORT_DIR")
    parser.add_argument("--frames", type=int, default=11, help="frames after the first")
    parser.add_argument("-o", "--output", type=Path, metavar="PNG", help="save the picture")
    options = parser.parse_args()
    frame = DrawList(options.time / "draw_list.json")
    if frame.encoded or frame.json["fog"] or not all(map(is_simple, frame.states)):
        print("null")
        return
    painter, times = Painter(frame), []
    for _ in range(1 + options.frames):
        start = time.perf_counter()
        painter.draw()
        times.append((time.perf_counter() - start) * 1000)
    if options.output:
        image = Image.frombytes("RGB", frame.size, painter.resolved.read())
        image.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(options.output)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    renderer = painter.context.info["GL_RENDERER"]
    print(json.dumps({"renderer": renderer, "min_ms": min(times[1:]), "peak_memory_bytes": peak}))


if __name__ == "__main__":
    main()
