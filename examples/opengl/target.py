"""A framebuffer with colour, depth and stencil, at one sample a pixel or four."""

from collections.abc import Iterator
from contextlib import ExitStack

import moderngl

import gl

# By the bits of depth: an attachment point and a storage format.
_DEPTHS = {
    16: (gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT16),
    24: (gl.DEPTH_STENCIL_ATTACHMENT, gl.DEPTH24_STENCIL8),
}
# By attachment point: the format and type that glTexImage2D asks for, even without data.
_LAYOUTS = {
    gl.COLOR_ATTACHMENT0: (gl.RGBA, gl.UNSIGNED_BYTE),
    gl.DEPTH_ATTACHMENT: (gl.DEPTH_COMPONENT, gl.UNSIGNED_BYTE),
    gl.DEPTH_STENCIL_ATTACHMENT: (gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8),
}
# In sixteenths of a pixel, from its top left corner.
_STANDARD = {(6, 2), (14, 6), (2, 10), (10, 14)}
_COVER = """#version 330 core
void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); }"""
_FETCH = """#version 330 core
uniform sampler2DMS source;
uniform int number;
out vec4 result;
void main() { result = texelFetch(source, ivec2(gl_FragCoord.xy), number); }"""


def sample_positions(context: moderngl.Context) -> str | None:
    """The protocol's word for where the device puts four samples, if it can have four."""
    if context.max_samples < 4:
        return None
    with ExitStack() as owner:
        Target(owner, (1, 1), srgb=False, samples=4, depth_bits=24, spare=False)
        places = {(16 * x, 16 * y) for x, y in map(gl.sample_position, range(4))}
    # OpenGL counts from the bottom.
    if places == _STANDARD:
        return "flipped"
    return "standard" if {(x, 16 - y) for x, y in places} == _STANDARD else "unknown"


class Target:
    def __init__(
        self,
        owner: ExitStack,
        size: tuple[int, int],
        srgb: bool,
        samples: int,
        depth_bits: int,
        spare: bool,
    ) -> None:
        """`spare` makes room for a copy of the depth."""
        self._owner, self._size, self._srgb, self._samples = owner, size, srgb, samples
        color = gl.SRGB8_ALPHA8 if srgb else gl.RGBA8
        self._spare = self._framebuffer()
        if spare:
            self._attach(*_DEPTHS[depth_bits], samples)
        self._resolved = self._main = self._framebuffer()
        if samples > 1:
            self._attach(gl.COLOR_ATTACHMENT0, color, 1)
            self._main = self._framebuffer()
        self._attach(*_DEPTHS[depth_bits], samples)
        self._color = self._attach(gl.COLOR_ATTACHMENT0, color, samples)
        if gl.call("CheckFramebufferStatus", gl.FRAMEBUFFER) != gl.FRAMEBUFFER_COMPLETE:
            raise RuntimeError(f"the driver cannot draw to {size[0]}x{size[1]} pixels")

    def _framebuffer(self) -> int:
        name = gl.generate("Framebuffers")
        self._owner.callback(gl.delete, "Framebuffers", name)
        gl.call("BindFramebuffer", gl.FRAMEBUFFER, name)
        return name

    def _attach(self, point: int, storage: int, samples: int) -> int:
        name = gl.generate("Textures")
        self._owner.callback(gl.delete, "Textures", name)
        kind = gl.TEXTURE_2D_MULTISAMPLE if samples > 1 else gl.TEXTURE_2D
        gl.bind_texture(0, name, kind)
        if samples > 1:
            gl.call("TexImage2DMultisample", kind, samples, storage, *self._size, 1)
        else:
            gl.call("TexImage2D", kind, 0, storage, *self._size, 0, *_LAYOUTS[point], None)
        gl.call("FramebufferTexture2D", gl.FRAMEBUFFER, point, kind, name, 0)
        gl.bind_texture(0, 0, kind)
        return name

    def begin(self, codes: list[int]) -> None:
        """Binds the framebuffer and clears it to these stored codes."""
        gl.call("BindFramebuffer", gl.FRAMEBUFFER, self._main)
        gl.call("Viewport", 0, 0, *self._size)
        gl.switch(gl.FRAMEBUFFER_SRGB, False)
        gl.call("ColorMask", 1, 1, 1, 1)
        gl.call("DepthMask", 1)
        gl.call("StencilMask", 0xFF)
        gl.call("ClearColor", *(code / 255 for code in codes))
        gl.call("Clear", gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT)

    def copy_depth(self) -> None:
        self._blit(self._main, self._spare, gl.DEPTH_BUFFER_BIT)

    def restore_depth(self) -> None:
        self._blit(self._spare, self._main, gl.DEPTH_BUFFER_BIT)

    def resolve(self) -> None:
        """Averages each pixel's samples, if it has several."""
        if self._samples > 1:
            gl.switch(gl.FRAMEBUFFER_SRGB, self._srgb)
            self._blit(self._main, self._resolved, gl.COLOR_BUFFER_BIT)

    def _blit(self, source: int, destination: int, buffers: int) -> None:
        whole = (0, 0, *self._size)
        gl.call("BindFramebuffer", gl.READ_FRAMEBUFFER, source)
        gl.call("BindFramebuffer", gl.DRAW_FRAMEBUFFER, destination)
        gl.call("BlitFramebuffer", *whole, *whole, buffers, gl.FILTERS["nearest"])
        gl.call("BindFramebuffer", gl.FRAMEBUFFER, self._main)

    def read(self) -> bytes:
        """The resolved codes, bottom row first."""
        gl.call("BindFramebuffer", gl.FRAMEBUFFER, self._resolved)
        gl.switch(gl.FRAMEBUFFER_SRGB, False)
        return gl.read_pixels(*self._size)

    def each_sample(self, context: moderngl.Context) -> Iterator[bytes]:
        """The codes of every pixel's first sample, then those of the second, and so on."""
        if self._samples == 1:
            yield self.read()
            return
        program = context.program(vertex_shader=_COVER, fragment_shader=_FETCH)
        array = context.vertex_array(program, [])
        self._owner.callback(program.release)
        self._owner.callback(array.release)
        gl.call("BindFramebuffer", gl.FRAMEBUFFER, self._resolved)
        gl.bind_texture(0, self._color, gl.TEXTURE_2D_MULTISAMPLE)
        gl.call("ColorMask", 1, 1, 1, 1)
        for capability in (gl.BLEND, gl.CULL_FACE, gl.CLIP_DISTANCE0, gl.CLIP_DISTANCE0 + 1):
            gl.switch(capability, False)
        for number in range(self._samples):
            program["number"] = number
            array.render(vertices=3)
            yield self.read()
