"""A renderer's test with no golden picture and no threshold. `draw` stands for your renderer."""

from pathlib import Path

import numpy as np
import refrast
from numpy.typing import NDArray

SCENE = Path(__file__).with_name("panel.json")


def draw(opacity: float = 0.5) -> NDArray[np.uint8]:
    """The scene, from the bottom row up as OpenGL reads it: a translucent panel on dark blue."""
    canvas = np.full((48, 64, 3), (16.0, 32.0, 64.0))
    panel = canvas[4:24, 8:40]
    panel += (np.array((255, 128, 0)) - panel) * opacity
    return canvas.round().astype(np.uint8)


def test_the_frame_is_legal() -> None:
    refrast.assert_legal(SCENE, draw(), origin="bottom-left")


def test_a_slightly_fainter_panel_is_caught() -> None:
    verdict = refrast.verify(SCENE, draw(opacity=0.48), origin="bottom-left")
    assert verdict.illegal_pixels == 32 * 20
    assert verdict.json["findings"][0]["object"] == "panel"
