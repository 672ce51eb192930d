"""The OpenGL calls that moderngl does not wrap: stencil, logic ops, sRGB targets and the like."""

import ctypes
import os
from collections.abc import Callable
from ctypes.util import find_library
from functools import cache

BLEND = 0x0BE2
CLIP_DISTANCE0 = 0x3000
COLOR_ATTACHMENT0 = 0x8CE0
COLOR_BUFFER_BIT = 0x4000
COLOR_LOGIC_OP = 0x0BF2
CULL_FACE = 0x0B44
DEPTH24_STENCIL8 = 0x88F0
DEPTH_ATTACHMENT = 0x8D00
DEPTH_BUFFER_BIT = 0x0100
DEPTH_CLAMP = 0x864F
DEPTH_COMPONENT, DEPTH_COMPONENT16 = 0x1902, 0x81A5
DEPTH_STENCIL, UNSIGNED_INT_24_8 = 0x84F9, 0x84FA
DEPTH_STENCIL_ATTACHMENT = 0x821A
DEPTH_TEST = 0x0B71
DITHER = 0x0BD0
DRAW_FRAMEBUFFER, READ_FRAMEBUFFER = 0x8CA9, 0x8CA8
FRAMEBUFFER = 0x8D40
FRAMEBUFFER_COMPLETE = 0x8CD5
FRAMEBUFFER_SRGB = 0x8DB9
RGBA, RGBA8, SRGB8_ALPHA8, UNSIGNED_BYTE = 0x1908, 0x8058, 0x8C43, 0x1401
SAMPLE_POSITION = 0x8E50
STENCIL_BUFFER_BIT = 0x0400
STENCIL_TEST = 0x0B90
TEXTURE0, TEXTURE_2D, TEXTURE_2D_MULTISAMPLE = 0x84C0, 0x0DE1, 0x9100
TEXTURE_MAG_FILTER, TEXTURE_MIN_FILTER = 0x2800, 0x2801
TEXTURE_WRAP_S, TEXTURE_WRAP_T = 0x2802, 0x2803
ALWAYS, EQUAL, LESS = 0x0207, 0x0202, 0x0201
KEEP, REPLACE, INVERT = 0x1E00, 0x1E01, 0x150A
CW, CCW = 0x0900, 0x0901
MAX, XOR = 0x8008, 0x1506

FACES = {"front": 0x0404, "back": 0x0405}
FILTERS = {"nearest": 0x2600, "bilinear": 0x2601}
MIN_FILTERS = {
    "none": FILTERS,
    "nearest": {"nearest": 0x2700, "bilinear": 0x2701},
    "linear": {"nearest": 0x2702, "bilinear": 0x2703},
}
# Each one's mode, and how many indices of a triple it takes.
TOPOLOGIES = {"points": (0, 1), "lines": (1, 2), "triangles": (4, 3)}
WRAPS = {"repeat": 0x2901, "clamp": 0x812F, "mirror": 0x8370}
OPS = {"add": 0x8006, "subtract": 0x800A, "reverse_subtract": 0x800B}
FACTORS = {
    "zero": 0,
    "one": 1,
    "half": 0x8001,  # The constant blend colour.
    "source_color": 0x0300,
    "one_minus_source_color": 0x0301,
    "source_alpha": 0x0302,
    "one_minus_source_alpha": 0x0303,
    "destination_alpha": 0x0304,
    "one_minus_destination_alpha": 0x0305,
    "destination_color": 0x0306,
    "one_minus_destination_color": 0x0307,
}


@cache
def _address_of() -> Callable[[bytes], int | None]:
    # The same library that moderngl opens.
    egl = ctypes.CDLL(os.environ.get("GLCONTEXT_LINUX_LIBEGL") or find_library("EGL"))
    egl.eglGetProcAddress.restype = ctypes.c_void_p
    return egl.eglGetProcAddress


@cache
def _function(name: str) -> Callable[..., int]:
    address = _address_of()(f"gl{name}".encode())
    if not address:
        raise RuntimeError(f"the driver has no gl{name}")
    return ctypes.CFUNCTYPE(ctypes.c_uint)(address)


def call(name: str, *arguments: object) -> int:
    """Calls glNAME. A Python float is passed as a GLfloat."""
    typed = (ctypes.c_float(value) if isinstance(value, float) else value for value in arguments)
    return _function(name)(*typed)


def switch(capability: int, on: object) -> None:
    call("Enable" if on else "Disable", capability)


def generate(kind: str) -> int:
    """Makes one of glGenKIND's objects."""
    name = ctypes.c_uint()
    call(f"Gen{kind}", 1, ctypes.byref(name))
    return name.value


def delete(kind: str, name: int) -> None:
    call(f"Delete{kind}", 1, ctypes.byref(ctypes.c_uint(name)))


def bind_texture(unit: int, name: int, kind: int = TEXTURE_2D) -> None:
    call("ActiveTexture", TEXTURE0 + unit)
    call("BindTexture", kind, name)


def upload(level: int, storage: int, size: tuple[int, int], texels: bytes) -> None:
    """Fills a level of the bound texture."""
    call("TexImage2D", TEXTURE_2D, level, storage, *size, 0, RGBA, UNSIGNED_BYTE, texels)


def sample_position(sample: int) -> tuple[float, float]:
    """Where a sample of the bound framebuffer lies, from its pixel's bottom left corner."""
    place = (ctypes.c_float * 2)()
    call("GetMultisamplefv", SAMPLE_POSITION, sample, place)
    return place[0], place[1]


def read_pixels(width: int, height: int) -> bytes:
    """The bound framebuffer's stored codes, bottom row first."""
    pixels = ctypes.create_string_buffer(width * height * 4)
    call("ReadPixels", 0, 0, width, height, RGBA, UNSIGNED_BYTE, pixels)
    return pixels.raw
