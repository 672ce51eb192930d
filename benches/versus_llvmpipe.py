#!/usr/bin/env python3
"""Time refrast and Mesa's llvmpipe in turn on the same scenes, and print the ratios.

llvmpipe draws each scene's exported draw list through examples/opengl, which names what it needs,
and through lean_gl.py, and the faster counts. refrast plans every frame as well. All are pinned to
the same cores, and each side's best frame is taken.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PEERS = (ROOT / "examples/opengl/backend.py", ROOT / "benches/lean_gl.py")
MEBIBYTE = 1 << 20
IS_X86 = platform.machine() == "x86_64"


@dataclass(frozen=True)
class Setting:
    refrast: Path
    size: str
    samples: str
    simd: str | None
    frames: int
    rounds: int


@dataclass(frozen=True)
class Race:
    """The least over the rounds, with refrast's figure first in each pair."""

    frame_ms: tuple[float, float]
    peak_mib: tuple[float, float]

    @property
    def speedup(self) -> float:
        return self.frame_ms[1] / self.frame_ms[0]


def run(command: list[str | Path], threads: int) -> str:
    cores = sorted(os.sched_getaffinity(0))[-threads:]
    environment = os.environ | {
        "GALLIUM_DRIVER": "llvmpipe",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "LP_NATIVE_VECTOR_WIDTH": "256" if IS_X86 else "128",
        "LP_NUM_THREADS": str(threads),
        "MESA_SHADER_CACHE_DISABLE": "true",
    }
    return subprocess.run(
        command,
        check=True,
        env=environment,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        stdout=subprocess.PIPE,
        text=True,
    ).stdout


def race(setting: Setting, scene: Path, space: str, threads: int) -> Race:
    what: list[str | Path] = [scene, "--size", setting.size, "--color-space", space]
    what += ["--samples", setting.samples]
    frames = ["--frames", str(setting.frames)]
    bench: list[str | Path] = [setting.refrast, "bench", *what, *frames, "--json"]
    bench += ["--raster", "fast", "--threads", str(threads)]
    bench += ["--simd", setting.simd] if setting.simd else []
    ours: list[Any] = []
    theirs: list[Any] = []
    with tempfile.TemporaryDirectory() as export:
        run([setting.refrast, "export", *what, "-o", export], threads)
        for _ in range(setting.rounds):
            ours.append(json.loads(run(bench, threads)))
            replies = (run([sys.executable, p, "--time", export, *frames], threads) for p in PEERS)
            theirs += filter(None, map(json.loads, replies))
    if "llvmpipe" not in (renderer := theirs[0]["renderer"]):
        sys.exit(f"the OpenGL driver is {renderer}, not llvmpipe")

    def least(key: str, unit: int = 1) -> tuple[float, float]:
        return min(each[key] for each in ours) / unit, min(each[key] for each in theirs) / unit

    return Race(least("min_ms"), least("peak_memory_bytes", MEBIBYTE))


def compare(setting: Setting, scenes: list[Path], columns: list[tuple[str, int]]) -> None:
    headings = [f"{space.capitalize()}, {threads}" for space, threads in columns]
    print_row(["Scene", *headings, "Peak MiB"])
    print_row(["---"] * (len(columns) + 2))
    speedups = []
    for scene in scenes:
        races = [race(setting, scene, *column) for column in columns]
        speedups.append([each.speedup for each in races])
        times = ["{:.1f}x ({:.1f}, {:.1f})".format(r.speedup, *r.frame_ms) for r in races]
        print_row([scene.stem, *times, "{:.0f}, {:.0f}".format(*races[-1].peak_mib)])
    means = [f"{statistics.geometric_mean(column):.1f}x" for column in zip(*speedups, strict=True)]
    print_row(["Geometric mean", *means, ""])


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, spaces = parser.add_argument, ["gamma", "linear"]
    add("scenes", nargs="*", type=Path, help="default: benches/scenes/peer")
    add("--size", default="1280x720", metavar="WxH")
    add("--samples", default="1", choices=["1", "4"])
    add("--spaces", nargs="+", default=spaces, choices=spaces)
    add("--threads", type=int, nargs="+", default=[1, 2], metavar="N")
    same_width = "avx2" if IS_X86 else None
    add("--simd", default=same_width, help="default: avx2 on x86-64, as wide as llvmpipe's")
    add("--frames", type=int, default=4, help="timed frames in each turn")
    add("--rounds", type=int, default=2, help="turns for each side")
    add("--refrast", type=Path, help="default: build target/release/refrast")
    args = parser.parse_args()
    scenes = args.scenes or sorted((ROOT / "benches/scenes/peer").glob("*.json"))
    binary = args.refrast or ROOT / "target/release/refrast"
    setting = Setting(binary, args.size, args.samples, args.simd, args.frames, args.rounds)
    try:
        if args.refrast is None:
            build = ["cargo", "build", "--release", "--target-dir", "target"]
            subprocess.run(build, check=True, cwd=ROOT)
        compare(setting, scenes, [(s, threads) for s in args.spaces for threads in args.threads])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
