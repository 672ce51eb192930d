"""Finds the triangle that is seen at a pixel, as its place in the drawing order, or -1.

A pass of its own draws each triangle's number. A fragment without alpha is seen only if it adds
colour, and some blend modes weigh that by the target's colour, which the pass does not have. Where
the answer turns on this, the picture is drawn again up to that triangle.
"""

from dataclasses import replace

from batcher import Run
from draw_list import DrawList
from programs import Weights, source_factor
from renderer import Device, Uploaded


def ordinals(device: Device, uploaded: Uploaded, pixels: list[list[int]]) -> list[int]:
    frame, runs = uploaded.frame, uploaded.runs
    hopeful = uploaded.ordinals(pixels, (1, 1, 1))
    if not any("destination" in source_factor(state) for state in frame.states):
        return hopeful
    sure = uploaded.ordinals(pixels, (0, 0, 0))
    return [
        ordinal if ordinal == other else _settle(device, frame, runs, pixel, ordinal)
        for pixel, ordinal, other in zip(pixels, hopeful, sure, strict=True)
    ]


def _settle(device: Device, frame: DrawList, runs: list[Run], pixel: list[int], last: int) -> int:
    """The pick, given that no triangle after `last` can be."""
    while last >= 0:
        through = _first(runs, last + 1)
        factor = source_factor(frame.states[through[-1].call.state])
        if "destination" not in factor:
            break
        with Uploaded(device, frame, _first(runs, last)) as before:
            before.draw()
            at = 4 * ((frame.size[1] - 1 - pixel[1]) * frame.size[0] + pixel[0])
            weights = _weights(factor, before.pixels()[at : at + 4])
            (earlier,) = before.ordinals([pixel], (1, 1, 1))
        with Uploaded(device, frame, through) as after:
            if after.ordinals([pixel], weights) == [last]:
                break
        last = earlier
    return last


def _weights(factor: str, codes: bytes) -> Weights:
    r, g, b = (codes[3 if factor.endswith("alpha") else channel] for channel in range(3))
    return (255 - r, 255 - g, 255 - b) if factor.startswith("one_minus") else (r, g, b)


def _first(runs: list[Run], triangles: int) -> list[Run]:
    kept = []
    for run in runs:
        if triangles > 0:
            kept.append(replace(run, count=min(run.count, triangles)))
        triangles -= run.count
    return kept
