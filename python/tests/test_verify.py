"""The installed wheel, with each kind of frame. `ci/install` runs these."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import refrast
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]


@pytest.fixture
def scene(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A red bar along the bottom of a blue frame, in a file whose name looks like a flag."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    bar = {"name": "bar", "color_rect": {"size": [8, 2]}, "color": "#ff0000", "anchor": [0, 0]}
    document = {"version": 1, "size": [8, 6], "background": "#0000ff", "sprites": [bar]}
    path = Path("-bar é.json")
    path.write_text(json.dumps(document))
    return path


@pytest.fixture
def pixels() -> Pixels:
    frame = np.full((6, 8, 4), (0, 0, 255, 255), np.uint8)
    frame[4:] = (255, 0, 0, 255)
    return frame


def test_every_kind_of_frame_passes_and_leaves_no_file(scene: Path, pixels: Pixels) -> None:
    image = Image.fromarray(pixels)
    frames: list[refrast.Frame] = [pixels, pixels[:, ::-1, :3], image, image.quantize()]
    for frame in frames:
        assert refrast.verify(scene, frame)
    assert refrast.verify(scene, pixels[::-1], origin="bottom-left")
    assert refrast.verify(scene, pixels[..., [2, 1, 0, 3]], format="bgra8")
    assert refrast.verify(scene, pixels[::-1].tobytes(), format="rgba8", origin="bottom-left")
    assert list(Path().iterdir()) == [scene]
    image.save("shot.png")
    refrast.assert_legal(scene, "shot.png", size=(8, 6), no_mipmaps=True, samples=None)


def test_a_failure_is_false_and_says_why(scene: Path, pixels: Pixels) -> None:
    verdict = refrast.verify(scene, pixels[::-1])
    assert not verdict
    assert (verdict.verdict, verdict.illegal_pixels) == ("fail", 32)
    assert verdict.hints == ["flipped_vertically"]


def test_a_list_repeats_its_flag(scene: Path, pixels: Pixels) -> None:
    pixels[0, 0] = pixels[2, 3] = 99
    verdict = refrast.verify(scene, pixels, mask=["0,0,1x1", "3,2,1x1"])
    assert (verdict.illegal_pixels, verdict.unchecked_pixels) == (0, 2)


def test_a_failed_assertion_keeps_the_frame_that_it_names(scene: Path, pixels: Pixels) -> None:
    pixels[5, 0, 1] = 9
    with pytest.raises(AssertionError, match="1 illegal pixel") as failure:
        refrast.assert_legal(scene, pixels)
    (kept,) = Path().glob("refrast-*.png")
    assert kept.name in str(failure.value)
    assert np.array_equal(Image.open(kept), pixels)


def test_bad_input_is_an_error_and_no_verdict(scene: Path, pixels: Pixels) -> None:
    with pytest.raises(refrast.RefrastError, match=re.escape("missing.json")):
        refrast.assert_legal("missing.json", pixels)
    with pytest.raises(refrast.RefrastError, match="8x5"):
        refrast.verify(scene, pixels[1:])
    with pytest.raises(refrast.RefrastError, match="--sampels"):
        refrast.verify(scene, pixels, sampels=4)
    assert list(Path().iterdir()) == [scene]


def test_pixels_are_never_converted_silently(scene: Path, pixels: Pixels) -> None:
    deep = Image.new("I;16", (8, 6))
    frames: list[Any] = [pixels / 255, pixels[..., 0], pixels.tobytes(), pixels.tolist(), deep]
    for frame in frames:
        with pytest.raises(TypeError):
            refrast.verify(scene, frame)
