#!/usr/bin/env python3
"""A refrast backend on OpenGL 3.3. docs/protocol.md defines what it reads and writes."""

import argparse
import json
import resource
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from PIL import Image

import batcher
import picking
from draw_list import DrawList, Json
from programs import why_not
from renderer import Device, Uploaded

PROTOCOL_VERSION = 1
SUPPORTS = ["mipmaps", "lines", "points", "encoded_blending", "pbr", "item_textures"]
SUPPORTS += ["premultiply", "soft_bounded_falloff", "fog_window"]
# No format has both a stencil and 16 bits of depth.
NEED_STENCIL = ["stencil", "depth_between_calls"]


def hello(device: Device, options: argparse.Namespace) -> Json:
    return {
        "type": "hello",
        "version": PROTOCOL_VERSION,
        "name": f"OpenGL on {device.name}",
        "input": options.input,
        "format": "rgba8",
        "origin": "bottom-left",
        "subpixel_bits": min(device.context.info["GL_SUBPIXEL_BITS"], 8),
        "subtexel_bits": 8,
        "depth_bits": options.depth_bits,
        "sample_positions": device.sample_positions,
        "mip_chain": "exported",
        "supports": SUPPORTS + (["multisampling"] if device.sample_positions else []),
        "unsupported": ["custom_shader"] + (NEED_STENCIL if options.depth_bits == 16 else []),
        "max_size": list(device.context.info["GL_MAX_VIEWPORT_DIMS"]),
        "picks": not options.no_picks,
    }


def draw(device: Device, options: argparse.Namespace, request: Json) -> Json:
    frame = DrawList(Path(request["draw_list"]))
    if reason := why_not(frame):
        return {"type": "skip", "reason": reason}
    runs = batcher.batch(frame, options.bug, joining=request["batching"])
    reply: Json = {"type": "frame"}
    device.programs.trim()
    with Uploaded(device, frame, runs) as uploaded:
        uploaded.draw()
        Path(request["output"]).write_bytes(uploaded.pixels())
        if request["picks"]:
            ordinals = picking.ordinals(device, uploaded, request["picks"])
            reply["picks"] = batcher.pick(frame, runs, ordinals, options.bug)
    if options.input == "scene":
        reply["draw_calls"] = batcher.report(frame, runs)
    if (error := device.context.error) != "GL_NO_ERROR":
        return {"type": "error", "message": error}
    return reply


def serve(options: argparse.Namespace) -> None:
    device = Device(options.device, options.depth_bits, options.driver_lines)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request["type"] == "hello":
            reply = hello(device, options)
        else:
            reply = draw(device, options, request) | {"id": request["id"]}
        print(json.dumps(reply), flush=True)


def measure(options: argparse.Namespace) -> None:
    frame = DrawList(options.time / "draw_list.json")
    runs = batcher.batch(frame, options.bug, joining=False)
    started = time.perf_counter()
    device = Device(options.device, options.depth_bits, options.driver_lines)
    with Uploaded(device, frame, runs) as uploaded:
        uploaded.draw()
        marks = [time.perf_counter()]
        for _ in range(options.frames):
            uploaded.draw()
            marks.append(time.perf_counter())
        if options.output:
            image = Image.frombytes("RGBA", frame.size, uploaded.pixels())
            image.transpose(Image.Transpose.FLIP_TOP_BOTTOM).convert("RGB").save(options.output)
    times = [(end - start) * 1000 for start, end in pairwise(marks)]
    result = {
        "version": 1,
        "renderer": device.name,
        "frames": options.frames,
        "median_ms": statistics.median(times),
        "min_ms": min(times),
        "cold_start_ms": (marks[0] - started) * 1000,
        "peak_memory_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
    }
    print(json.dumps(result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", type=int, default=0, metavar="N", help="which EGL device to use")
    add("--depth-bits", type=int, choices=[16, 24], default=24, help="the depth buffer's size")
    add("--driver-lines", action="store_true", help="leave multisampled lines to the driver")
    add("--input", choices=["draw_list", "scene"], default="draw_list", help="what to ask for")
    add("--no-picks", action="store_true", help="answer no picks, which saves a pass")
    add("--bug", choices=batcher.BUGS, action="append", default=[], help="make this mistake")
    add("--time", type=Path, metavar="EXPORT_DIR", help="time an export and print JSON")
    add("--frames", type=int, default=11, metavar="N", help="with --time: frames after the first")
    add("-o", "--output", type=Path, metavar="PNG", help="with --time: save the picture")
    options = parser.parse_args()
    if options.frames < 1:
        parser.error("--frames must be at least 1")
    if options.time and not (options.time / "draw_list.json").is_file():
        parser.error(f"{options.time} has no draw_list.json; `refrast export` writes one")
    (measure if options.time else serve)(options)


if __name__ == "__main__":
    main()
