"""Verify a renderer's frame with the `refrast` command, which this package holds.

>>> refrast.assert_legal("level.glb", pixels, profile="vulkan", samples=4)  # doctest: +SKIP
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

from PIL import Image

__all__ = ["Flag", "Frame", "RefrastError", "Verdict", "assert_legal", "command", "verify"]


class _Array(Protocol):
    @property
    def __array_interface__(self) -> dict[str, Any]: ...

    def tobytes(self) -> bytes: ...


_Path: TypeAlias = str | os.PathLike[str]

Frame: TypeAlias = _Array | Image.Image | bytes | _Path
"""A NumPy array, a PIL image, a raw framebuffer's bytes, or a file."""

Flag: TypeAlias = bool | float | _Path | tuple[int, int] | Sequence[str] | None
"""A flag's value. `True` is a bare flag, a pair of numbers is a size, and a list repeats it."""

_BAD_INPUT = 2


class RefrastError(Exception):
    """The command gave no verdict, such as for a missing scene or a frame of the wrong size."""


@dataclass(frozen=True)
class Verdict:
    """What `refrast verify --json` says. It is true only if the frame passed."""

    verdict: Literal["pass", "fail", "inconclusive"]
    illegal_pixels: int
    weakly_checked: int
    unchecked_pixels: int
    drawn_pixels: int
    causes: list[dict[str, Any]]
    hints: list[str]
    json: dict[str, Any] = field(repr=False)
    """Every key of the output."""

    def __bool__(self) -> bool:
        return self.verdict == "pass"


def command() -> Path:
    """The `refrast` executable that was installed with this package, whatever is on PATH."""
    for file in metadata.files("refrast") or []:
        if file.name in ("refrast", "refrast.exe"):
            return Path(file.locate()).resolve()
    raise RefrastError("this installation of refrast does not list its command")


def verify(scene: _Path, frame: Frame, **flags: Flag) -> Verdict:
    """Decide whether `frame` is a legal rendering of `scene`.

    Each keyword is a flag of `refrast verify`, as `subpixel_bits=4` is `--subpixel-bits 4`.
    """
    said = json.loads(_run(scene, frame, {**flags, "json": True}, keep_failure=False).stdout)
    names = ("verdict", "illegal_pixels", "weakly_checked", "unchecked_pixels", "drawn_pixels")
    counts = {name: said[name] for name in names}
    return Verdict(**counts, causes=said.get("causes", []), hints=said["hints"], json=said)


def assert_legal(scene: _Path, frame: Frame, **flags: Flag) -> None:
    """As `verify`, but unless the frame passes, raise `AssertionError` with the command's words.

    The frame is then left in a temporary file, so that the commands in the message work.
    """
    __tracebackhide__ = True  # pytest then points at the caller.
    result = _run(scene, frame, flags, keep_failure=True)
    if result.returncode != 0:
        raise AssertionError(result.stdout.rstrip())


def _run(
    scene: _Path, frame: Frame, flags: Mapping[str, Flag], *, keep_failure: bool
) -> subprocess.CompletedProcess[str]:
    if isinstance(frame, str | os.PathLike):
        return _call(scene, frame, flags)
    handle, name = tempfile.mkstemp(".raw" if flags.get("format") else ".png", "refrast-")
    os.close(handle)
    path, keep = Path(name), False
    try:
        result = _call(scene, path, _save(frame, path, dict(flags)))
        keep = keep_failure and result.returncode != 0
        return result
    finally:
        if not keep:
            path.unlink()


def _save(
    frame: _Array | Image.Image | bytes, path: Path, flags: dict[str, Flag]
) -> dict[str, Flag]:
    """Write the frame as the command reads it, and give the flags that then apply."""
    if flags.get("format"):
        path.write_bytes(frame if isinstance(frame, bytes) else frame.tobytes())
        return flags
    if isinstance(frame, bytes):
        raise TypeError('bytes need a format, such as format="rgba8"')
    image = frame if isinstance(frame, Image.Image) else _as_image(frame)
    if image.mode not in ("RGB", "RGBA", "L", "LA", "P", "1"):
        raise TypeError(f"an image must have 8-bit colours, and this one's mode is {image.mode}")
    if flags.get("origin") in ("top-left", "bottom-left") and flags.pop("origin") == "bottom-left":
        image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    image.save(path, compress_level=1)
    return flags


def _as_image(array: _Array) -> Image.Image:
    layout = getattr(array, "__array_interface__", None)
    if layout is None:
        raise TypeError(f"a frame is a NumPy array or a PIL image, not a {type(array).__name__}")
    shape, element = layout["shape"], layout["typestr"]
    if element != "|u1" or shape[2:] not in ((3,), (4,)):
        raise TypeError(
            f"an array must be uint8, with shape (height, width, 3 or 4), not {element} {shape}"
        )
    return Image.fromarray(array)


def _call(
    scene: _Path, frame: _Path, flags: Mapping[str, Flag]
) -> subprocess.CompletedProcess[str]:
    words = [word for name, value in flags.items() for word in _words(name, value)]
    result = subprocess.run(
        [command(), "verify", *words, "--", scene, frame],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if not 0 <= result.returncode < _BAD_INPUT:
        raise RefrastError(result.stderr.rstrip() or f"refrast ended with {result.returncode}")
    sys.stderr.write(result.stderr)
    return result


def _words(name: str, value: Flag) -> list[str]:
    flag = "--" + name.replace("_", "-")
    match value:
        case None | False:
            return []
        case True:
            return [flag]
        case (int(width), int(height)):
            return [f"{flag}={width}x{height}"]
        case [*items]:
            return [f"{flag}={item}" for item in items]
        case os.PathLike():
            return [f"{flag}={os.fspath(value)}"]
        case _:
            return [f"{flag}={value}"]
