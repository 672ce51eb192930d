"""Uploads a frame once, and draws it any number of times."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import draws
import gl
import programs
from batcher import Run
from draw_list import DrawList, Geometry, Json, Words
from target import Target, sample_positions

_ITEM_INPUTS = ["clip_x", "clip_y", "clip_z", "clip_w", "item_color"]
_ITEM_INPUTS += ["world_x", "world_y", "world_z"]
# The export's clip space has depth from 0 to w, and OpenGL's from -w to w.
_TO_GL = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 2, -1], [0, 0, 0, 1]], np.float64)
_OVER = {"source": "source_alpha", "destination": "one_minus_source_alpha", "op": "add"}
_PICK_BLEND = {"kind": "equations", "color": _OVER, "alpha": _OVER}
# The stencil bit that marks a sample whose depth a backwards draw has stored.
_CLOSED = 0x80


class Device:
    """An OpenGL 3.3 context on an EGL device, with no window."""

    def __init__(self, index: int, depth_bits: int, own_lines: bool) -> None:
        self.depth_bits, self.own_lines = depth_bits, own_lines
        settings: Json = {"backend": "egl", "device_index": index}
        self.context = moderngl.create_context(require=330, standalone=True, **settings)
        self.name = f"{self.context.info['GL_RENDERER']}, {self.context.info['GL_VERSION']}"
        self.programs = programs.Programs(self.context)
        self.sample_positions = sample_positions(self.context)
        gl.switch(gl.DITHER, False)
        gl.call("BlendColor", 0.5, 0.5, 0.5, 0.5)
        gl.call("LogicOp", gl.XOR)


@dataclass(slots=True)
class _Step:
    draw: draws.Draw
    array: moderngl.VertexArray
    # The uniforms that the step before did not already set.
    uniforms: list[tuple[moderngl.Uniform, Any]]


class Uploaded(ExitStack):
    """A frame on the device. Leaving the `with` block frees it."""

    def __init__(self, device: Device, frame: DrawList, runs: list[Run]) -> None:
        super().__init__()
        self._device, self.frame, self.runs = device, frame, runs
        self._draws = draws.plan(frame, runs)
        self._buffers: dict[object, moderngl.Buffer] = {}
        self._derived: dict[object, Geometry] = {}
        self._rows = {space: self._item_rows(space) for space in ("world", "screen")}
        self._textures = [self._texture(record) for record in frame.textures]

    @cached_property
    def _color(self) -> tuple[Target, list[_Step]]:
        return self._target(self.frame.srgb_target), self._steps(picking=False)

    def _target(self, srgb: bool) -> Target:
        frame = self.frame
        spare = "xor_blend" in frame.json["features"]
        return Target(self, frame.size, srgb, frame.json["samples"], self._device.depth_bits, spare)

    def draw(self) -> None:
        """Clears, draws, resolves, and waits for the device."""
        target, steps = self._color
        target.begin(self.frame.json["clear"])
        self._play(target, steps, picking=False)
        target.resolve()
        self._device.context.finish()

    def pixels(self) -> bytes:
        """The stored RGBA codes of the last `draw`, bottom row first."""
        return self._color[0].read()

    def ordinals(self, pixels: list[list[int]], weights: programs.Weights) -> list[int]:
        """For each pixel, the place in the drawing order of the triangle seen there, or -1.

        `weights` stand in for the blend factors that come from the target.
        """
        target = self._target(srgb=False)
        steps = self._steps(picking=True, weights=weights)
        target.begin([0, 0, 0, 0])
        self._play(target, steps, picking=True)
        width, height = self.frame.size
        samples = b"".join(target.each_sample(self._device.context))
        numbers = np.frombuffer(samples, "<u4").reshape(-1, height, width)[:, ::-1] & 0xFFFFFF
        seen = ([n for n in numbers[:, y, x].tolist() if n] for x, y in pixels)
        return [max(hits, key=hits.count, default=0) - 1 for hits in seen]

    def _item_rows(self, space: str) -> NDArray[np.float32]:
        """What `_ITEM_INPUTS` hold for every item."""
        items, to_clip = self.frame.items, self.frame.json["view"][f"{space}_to_clip"]
        matrix = _TO_GL @ np.array(to_clip)
        clip = matrix[:, :3] @ items["transform"]
        clip[:, :, 3] += matrix[:, 3]
        rows = [clip, items["color"][:, np.newaxis], items["transform"]]
        return np.concatenate(rows, axis=1, dtype=np.float32)

    def _texture(self, record: Json) -> int:
        name = gl.generate("Textures")
        self.callback(gl.delete, "Textures", name)
        gl.bind_texture(0, name)
        storage = gl.SRGB8_ALPHA8 if record["srgb"] else gl.RGBA8
        for number, level in enumerate([record, *record["levels"]]):
            with Image.open(self.frame.folder / level["image"]) as image:
                gl.upload(number, storage, image.size, image.tobytes())
        for which, value in (
            (gl.TEXTURE_MIN_FILTER, gl.MIN_FILTERS[record["mipmaps"]][record["min_filter"]]),
            (gl.TEXTURE_MAG_FILTER, gl.FILTERS[record["mag_filter"]]),
            (gl.TEXTURE_WRAP_S, gl.WRAPS[record["wrap_u"]]),
            (gl.TEXTURE_WRAP_T, gl.WRAPS[record["wrap_v"]]),
        ):
            gl.call("TexParameteri", gl.TEXTURE_2D, which, value)
        return name

    def _buffer(self, key: object, values: NDArray[Any] | bytes) -> moderngl.Buffer:
        if key not in self._buffers:
            self._buffers[key] = self._device.context.buffer(values)
            self.callback(self._buffers[key].release)
        return self._buffers[key]

    def _geometry(self, number: int, state: Json) -> Geometry:
        geometry, shading = self.frame.geometries[number], state["surface"]["shading"]
        if shading == "flat" or (shading != "unlit" and "normals" not in geometry.attributes):
            if geometry not in self._derived:
                self._derived[geometry] = draws.faceted(geometry)
            geometry = self._derived[geometry]
        normal_map = programs.maps(state).get("normal")
        if normal_map and "tangents" not in geometry.attributes:
            key = geometry, str(normal_map)
            if key not in self._derived:
                self._derived[key] = draws.with_derived_tangents(geometry, normal_map)
            geometry = self._derived[key]
        return geometry

    def _steps(self, picking: bool, weights: programs.Weights = (1, 1, 1)) -> list[_Step]:
        extra = {"PICK"} if picking else set()
        frame, steps, ordinal, last = self.frame, [], 0, None
        lights = self._buffer("lights", programs.light_block(frame.json["lights"]))
        lights.bind_to_uniform_block(0)
        for draw in self._draws:
            state = frame.states[draw.call.state]
            if draw.backwards or (picking and not programs.is_picked_by_color(state)):
                state = programs.unlit(state)
            geometry = self._geometry(draw.geometry, state)
            macros = programs.features(frame, state, geometry, draw.texture is not None)
            widens = self._widens(state)
            program = self._device.programs.get(macros | extra | ({"WIDENED"} if widens else set()))
            indices = draw.indices(geometry)
            triangles = len(indices)
            if widens:
                geometry = draws.widened(geometry, indices)
                indices = geometry.triangles
            elif picking:
                geometry = draws.unshared(geometry, indices)
                indices = geometry.triangles
            values = {"ordinals": (ordinal, triangles), "handedness": -1 if draw.mirrored else 1}
            if last != (program, draw.call.state):
                values |= programs.uniforms(frame, state, weights)
            members = ((program.get(name, None), value) for name, value in values.items())
            uniforms = [(u, value) for u, value in members if isinstance(u, moderngl.Uniform)]
            steps.append(_Step(draw, self._array(draw, geometry, indices, program), uniforms))
            ordinal += 0 if draw.backwards else triangles * len(draw.items)
            last = program, draw.call.state
        return steps

    def _widens(self, state: Json) -> bool:
        """Multisampled lines are drawn as the rectangles that they are, since Mesa 22's are not.

        corpus/found/drivers/level-multisampled-line.json shows the difference.
        """
        is_multisampled = self.frame.json["samples"] > 1
        return is_multisampled and state["topology"] == "lines" and not self._device.own_lines

    def _array(
        self, draw: draws.Draw, geometry: Geometry, indices: Words, program: moderngl.Program
    ) -> moderngl.VertexArray:
        state = self.frame.states[draw.call.state]
        mode, corners = gl.TOPOLOGIES["triangles" if self._widens(state) else state["topology"]]
        content: list[tuple[Any, ...]] = [
            (self._buffer((geometry, name), values), f"{values.shape[1]}f", name)
            for name, values in geometry.attributes.items()
            if program.get(name, None)
        ]
        used = [at for at, name in enumerate(_ITEM_INPUTS) if program.get(name, None)]
        rows = self._rows[state["space"]][draw.items][:, used].tobytes()
        items = self._buffer((program, *draw.items), rows)
        content.append((items, "4f " * len(used) + "/i", *(_ITEM_INPUTS[at] for at in used)))
        key = geometry, corners, draw.backwards, *draw.stretches
        buffer = self._buffer(key, indices[:, :corners].tobytes())
        array = self._device.context.vertex_array(program, content, buffer, 4, mode=mode)
        self.callback(array.release)
        return array

    def _play(self, target: Target, steps: list[_Step], picking: bool) -> None:
        last = None
        for step in steps:
            draw, state = step.draw, self.frame.states[step.draw.call.state]
            stale = _CLOSED if last and last.backwards and not draw.backwards else 0
            if bits := stale | (draw.call.clear_stencil if draw.opens else 0):
                gl.call("StencilMask", bits)
                gl.call("Clear", gl.STENCIL_BUFFER_BIT)
            if bits or not last or not draw.follows(last) or draw.backwards != last.backwards:
                self._set_state(draw, state, _PICK_BLEND if picking else state["blend"])
            for uniform, value in step.uniforms:
                uniform.value = value
            paints = not (picking or draw.backwards or state["stencil"]["set"])
            if state["blend"]["kind"] == "xor" and paints:
                _draw_xor(target, step, state)
            else:
                step.array.render(instances=len(draw.items))
            last = draw

    def _set_state(self, draw: draws.Draw, state: Json, blend: Json) -> None:
        depth, stencil = state["depth"], state["stencil"]
        paints = int(not stencil["set"] and not draw.backwards)
        stores = depth["write"] and paints and depth["test"] != "less_than_earlier_calls"
        if draw.backwards:
            stencil = {"mask": _CLOSED, "value": 0, "set": _CLOSED}
        for role, record in programs.maps(state).items():
            gl.bind_texture(1 + programs.MAP_ROLES.index(role), self._textures[record["texture"]])
        gl.bind_texture(0, 0 if draw.texture is None else self._textures[draw.texture])
        gl.call("FrontFace", gl.CW if draw.mirrored else gl.CCW)
        gl.switch(gl.CULL_FACE, state["cull"] != "none" and state["topology"] == "triangles")
        gl.call("CullFace", gl.FACES.get(state["cull"], gl.FACES["back"]))
        gl.switch(gl.DEPTH_TEST, depth["test"] != "off" or depth["write"])
        gl.call("DepthFunc", gl.ALWAYS if depth["test"] == "off" else gl.LESS)
        gl.call("DepthMask", int(stores or draw.backwards))
        for capability in (gl.DEPTH_CLAMP, gl.CLIP_DISTANCE0, gl.CLIP_DISTANCE0 + 1):
            gl.switch(capability, depth["offset"] != 0)
        gl.switch(gl.STENCIL_TEST, stencil["mask"] or stencil["set"])
        reference = stencil["value"] | (0 if draw.backwards else stencil["set"])
        gl.call("StencilFunc", gl.EQUAL, reference, stencil["mask"])
        gl.call("StencilOp", gl.KEEP, gl.KEEP, gl.INVERT if draw.backwards else gl.REPLACE)
        gl.call("StencilMask", stencil["set"])
        gl.call("ColorMask", paints, paints, paints, paints)
        gl.switch(gl.FRAMEBUFFER_SRGB, self.frame.srgb_target and blend["kind"] != "xor")
        gl.switch(gl.BLEND, blend["kind"] == "equations")
        if blend["kind"] == "equations":
            both = blend["color"], blend["alpha"]
            factors = (gl.FACTORS[part[end]] for part in both for end in ("source", "destination"))
            gl.call("BlendFuncSeparate", *factors)
            gl.call("BlendEquationSeparate", *(gl.OPS[part["op"]] for part in both))


def _draw_xor(target: Target, step: _Step, state: Json) -> None:
    """A logic op takes all channels, and alpha must keep its maximum, so alpha is drawn apart."""
    hides_itself = state["depth"]["test"] == "less" and state["depth"]["write"]
    if hides_itself:
        target.copy_depth()
    gl.call("ColorMask", 0, 0, 0, 1)
    gl.switch(gl.BLEND, True)
    gl.call("BlendEquation", gl.MAX)
    step.array.render(instances=len(step.draw.items))
    gl.switch(gl.BLEND, False)
    if hides_itself:
        target.restore_depth()
    gl.call("ColorMask", 1, 1, 1, 0)
    gl.switch(gl.COLOR_LOGIC_OP, True)
    step.array.render(instances=len(step.draw.items))
    gl.switch(gl.COLOR_LOGIC_OP, False)
