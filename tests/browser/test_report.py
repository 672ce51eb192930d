"""Drives the HTML report in Chromium. `ci/report` runs it.

Usage: test_report.py REFRAST CHROMIUM SCREENSHOT_FOLDER
"""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

MARKUP = "</script><img src=x onerror=\"document.title='run'\">&amp;"
RED, BLUE, BLACK = [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255]
WIDTH, HEIGHT = 80, 60
SPECKS = [(3, 4), (60, 30), (15, 55)]
# Draws `cubes()` with those specks.
BACKEND = f"""
import json, sys
def color(x, y):
    if (x, y) in {SPECKS}:
        return [0, 255, 0, 255]
    inside = 20 <= y < 40
    return [255 * (inside and 10 <= x < 30), 0, 255 * (inside and 50 <= x < 70), 255]
for line in sys.stdin:
    asked = json.loads(line)
    reply = dict(type="hello", version=1, name="specks", format="rgba8")
    if asked["type"] == "draw":
        pixels = [color(x, y) for y in range({HEIGHT}) for x in range({WIDTH})]
        with open(asked["output"], "wb") as output:
            output.write(bytes(value for pixel in pixels for value in pixel))
        reply = dict(type="frame", id=asked["id"])
    print(json.dumps(reply), flush=True)
"""


def cubes(second_x: int = 20, **changes: object) -> dict[str, Any]:
    """One unit to a pixel. Red fills columns 10 to 29, and blue 50 to 69."""
    return {
        "version": 1,
        "size": [WIDTH, HEIGHT],
        "camera": {
            "position": [0, 0, 50],
            "look_at": [0, 0, 0],
            "orthographic": {"height": HEIGHT},
        },
        "materials": {"plain": {"shading": "unlit"}},
        "meshes": {"box": {"cube": {"size": [20, 20, 20]}, "material": "plain"}},
        "models": [
            {"name": MARKUP, "mesh": "box", "position": [-20, 0, 0], "color": "#ff0000"},
            {"name": "blue", "mesh": "box", "position": [second_x, 0, 0], "color": "#0000ff"},
            {"name": "level"},
        ],
        **changes,
    }


def two_frames(second_x: int) -> dict[str, Any]:
    scene = cubes(second_x, steps=[{"frame": "one"}, {"frame": "two"}])
    scene["models"][1]["name"] = "toy\x7f"
    return scene


def make_reports(refrast: str, home: Path) -> None:
    """Blesses a corpus, breaks it in every way, and runs each check on it."""

    def run(status: int, line: str) -> None:
        words = [refrast, *shlex.split(line)]
        done = subprocess.run(words, cwd=home, capture_output=True, check=False)
        assert done.returncode == status, done

    def write(name: str, scene: dict[str, Any]) -> None:
        (home / "corpus" / name).write_text(json.dumps(scene))

    run(0, "init")
    merge = [{"merge": {"into": "level", "models": [MARKUP, "blue"]}}]
    for name in ["a-passes.json", "moved.json", "resized.json", "broken.json", "gone.json"]:
        write(name, cubes())
    write("<b>calls.json", cubes(steps=merge))
    write("alpha.json", cubes(background="#ff000003"))
    write("two\x7f.json", two_frames(20))
    run(0, "bless")

    write("moved.json", cubes(second_x=25))
    write("resized.json", cubes(size=[100, 50]))
    write("broken.json", cubes(modles=[]))
    write("<b>calls.json", cubes())
    write("alpha.json", cubes(background="#ff000004"))
    write("new.json", cubes())
    write("two\x7f.json", two_frames(22))
    (home / "corpus/gone.json").unlink()
    crates = json.loads((home / "corpus/models/crates.json").read_text())
    crates["models"][3]["rotation"] = [0, -25, 0]
    crates["steps"][0]["merge"]["models"].remove("top")
    write("models/crates.json", crates)
    run(2, "test --report test")
    run(1, "verify corpus/moved.json snapshots/moved.png --report verify")
    run(1, "test --filter moved --filter resized --report fewer")
    (home / "backend.py").write_text(BACKEND)
    run(1, f"conform corpus/a-passes.json --backend '{sys.executable} backend.py' --report conform")


class Report:
    """An open page, with the ways in which a reader acts on it."""

    def __init__(self, page: Page, home: Path, screenshots: Path) -> None:
        self.page = page
        self.home = home
        self.screenshots = screenshots

    def open(self, scene: str) -> None:
        self.page.locator("nav a", has_text=scene).click()
        expect(self.find("h1")).to_have_text(scene)

    def find(self, selector: str) -> Locator:
        return self.page.locator(f"article:not([hidden]) {selector}")

    def press(self, label: str) -> None:
        self.find(".viewer").get_by_role("button", name=label).click()

    def type(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def is_ringed(self, pane: str, x: int, y: int) -> bool:
        """Whether there is magenta a ring's radius to the right of a pixel."""
        across, down = self.place(pane, x, y)
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 10, 1).data]"
        row = self.find(f".pane.{pane} canvas").evaluate(read, [across + 6, down])
        return any(
            r > 150 and g < 80 and b > 120
            for r, g, b in zip(row[::4], row[1::4], row[2::4], strict=True)
        )

    def place(self, pane: str, x: int, y: int) -> tuple[float, float]:
        """Where a pixel's centre lies in a pane that is not zoomed."""
        box = self.find(f".pane.{pane} canvas").bounding_box()
        assert box
        scale = min(box["width"] / WIDTH, box["height"] / HEIGHT)
        return (
            box["width"] / 2 + (x + 0.5 - WIDTH / 2) * scale,
            box["height"] / 2 + (y + 0.5 - HEIGHT / 2) * scale,
        )

    def point(self, pane: str, x: int, y: int) -> None:
        across, down = self.place(pane, x, y)
        self.find(f".pane.{pane} canvas").hover(position={"x": across, "y": down})

    def shown(self, pane: str, x: int, y: int) -> list[int]:
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        return list(self.find(f".pane.{pane} canvas").evaluate(read, list(self.place(pane, x, y))))

    def readout(self, fact: str) -> Locator:
        return self.find(f".readout .{fact} span")

    def shoot(self, name: str) -> None:
        self.page.screenshot(path=self.screenshots / f"{name}.png")


def check_overview(report: Report) -> None:
    links = report.page.locator("nav a")
    kinds = [link.get_attribute("class") for link in links.all()]
    assert kinds == ["error"] + ["fail"] * 7 + ["pass"] * 2, kinds
    sorts = ["draw calls", "missing goldens", "pixels", "pixels and draw calls", "size"]
    headings = ["could not be checked", *(f"failed: {sort}" for sort in sorts), "passed"]
    expect(report.page.locator("nav h3")).to_have_text(headings)
    expect(report.find(".problem")).to_have_count(2)
    expect(report.find(".card")).to_have_count(8)
    report.shoot("overview")
    report.page.get_by_label("Filter scenes").fill("MOVED")
    expect(report.page.locator("nav a:visible")).to_have_text(["moved.json"])
    report.page.get_by_label("Filter scenes").fill("calls went")
    expect(report.page.locator("nav a:visible")).to_have_text(
        ["<b>calls.json", "models/crates.json"]
    )
    expect(report.find(".card:visible")).to_have_count(2)
    report.page.get_by_label("Filter scenes").clear()
    report.open("broken.json")
    expect(report.find(".summary")).to_contain_text("modles")
    report.shoot("error")
    report.page.keyboard.press("j")
    expect(report.find("h1")).to_have_text("<b>calls.json")


def check_side_by_side(report: Report) -> None:
    report.open("moved.json")
    expect(report.find(".pane figcaption")).to_have_text(["expected", "actual", "difference"])
    assert [report.shown(pane, 52, 30) for pane in ["expected", "actual"]] == [BLUE, BLACK]
    assert report.shown("difference", 52, 30) == RED
    report.point("actual", 72, 30)
    expect(report.readout("pixel")).to_have_text("72, 30 changed")
    expect(report.readout("expected")).to_have_text("#000000")
    expect(report.readout("actual")).to_have_text("#0000ff")
    expect(report.readout("object")).to_have_text("blue")
    expect(report.readout("draw-call")).to_contain_text("1: ")
    report.point("actual", 15, 30)
    expect(report.readout("object")).to_have_text(MARKUP)
    # The golden has the background here, and today's frame the blue cube.
    report.point("expected", 72, 30)
    expect(report.readout("pixel")).to_have_text("72, 30 changed")
    expect(report.readout("object")).to_have_count(0)
    expect(report.find(".command code").last).to_contain_text("refrast bless --filter=")


def check_overlays(report: Report) -> None:
    report.open("moved.json")
    report.press("Changed pixels 200")
    assert report.shown("actual", 52, 25) != BLACK
    assert report.shown("actual", 60, 25) == BLUE
    report.press("Changed pixels")
    report.press("Draw calls 2")
    first, second = report.shown("actual", 20, 25), report.shown("actual", 60, 25)
    assert first not in (RED, second)
    assert second != BLUE
    assert report.shown("actual", 40, 25) == BLACK


def check_slider_and_flicker(report: Report) -> None:
    report.open("moved.json")
    report.press("Slider")
    assert report.shown("slider", 52, 30) == BLACK
    box = report.find(".handle").bounding_box()
    assert box
    middle = box["y"] + box["height"] / 2
    report.page.mouse.move(box["x"] + box["width"] / 2, middle)
    report.page.mouse.down()
    report.page.mouse.move(box["x"] + box["width"] * 0.9, middle)
    report.page.mouse.up()
    assert report.shown("slider", 52, 30) == BLUE

    report.page.clock.pause_at(report.page.evaluate("Date.now()") / 1000 + 60)
    report.press("Flicker")
    seen = {}
    for _ in range(2):
        seen[report.find(".pane figcaption").text_content()] = report.shown("flicker", 52, 30)
        report.page.clock.run_for(450)
    assert seen == {"expected": BLUE, "actual": BLACK}, seen


def check_zoom(report: Report) -> None:
    report.open("moved.json")
    fitted = report.find("output").inner_text()
    report.press("Next changed")
    expect(report.readout("pixel")).to_have_text("50, 20 changed")
    canvas = report.find(".pane.actual canvas")
    canvas.hover()
    box = canvas.bounding_box()
    assert box
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    report.page.mouse.move(middle[0] + 2 * 57, middle[1])
    expect(report.readout("pixel")).to_have_text("52, 20 changed")
    report.page.mouse.down()
    report.page.mouse.move(*middle)
    report.page.mouse.up()
    report.page.mouse.move(middle[0], middle[1] - 57)
    expect(report.readout("pixel")).to_have_text("52, 19")
    report.page.keyboard.press("0")
    expect(report.find("output")).to_have_text(fitted)


def check_other_failures(report: Report) -> None:
    report.open("<b>calls.json")
    expect(report.find(".calls del").first).to_have_text("frame main: calls 1")
    expect(report.find(".calls ins").first).to_have_text("frame main: calls 2")
    expect(report.find(".pane")).to_have_count(1)
    report.shoot("calls")
    report.open("alpha.json")
    report.point("actual", 2, 2)
    expect(report.readout("expected")).to_have_text("#ff000003")
    expect(report.readout("actual")).to_have_text("#ff000004")
    for scene, panes in [("new.json", 1), ("resized.json", 3)]:
        report.open(scene)
        expect(report.find(".pane")).to_have_count(panes)
        report.shoot(Path(scene).stem)


def check_looks(report: Report) -> None:
    report.open("models/crates.json")
    report.point("actual", 30, 20)
    report.shoot("side-by-side")
    report.press("Next changed")
    report.shoot("zoomed")
    report.press("Fit")
    report.page.emulate_media(color_scheme="dark")
    report.press("Slider")
    report.press("Draw calls")
    report.shoot("slider-dark")
    report.press("Side by side")
    report.page.set_viewport_size({"width": 400, "height": 1400})
    assert report.page.evaluate("document.documentElement.scrollWidth") <= 400
    report.shoot("phone")


def check_verdict(report: Report) -> None:
    illegal = report.find(".viewer").get_by_role("button", name="Illegal pixels")
    expect(illegal).to_have_attribute("aria-pressed", "true")
    assert report.shown("actual", 52, 30) != BLUE
    report.point("actual", 72, 30)
    expect(report.readout("pixel")).to_have_text("72, 30 illegal")
    report.shoot("verify")


def check_frames_agree(report: Report) -> None:
    report.open("two\\u{7f}.json")
    overlays = report.find(".viewer").get_by_role("button", name="Draw calls")
    expect(overlays).to_have_count(2)
    overlays.first.click()
    expect(overlays.last).to_have_attribute("aria-pressed", "true")
    report.find(".viewer").get_by_role("button", name="Slider").last.click()
    expect(report.find(".pane.slider")).to_have_count(2)
    report.find(".stage").first.focus()
    report.type("Control+Alt+]")
    expect(report.find(".stage").last).to_be_focused()
    report.type("[", "]", "n", "n")
    expect(report.readout("object")).to_have_text("toy\\u{7f}")
    expect(report.find(".hint")).to_have_count(1)


def check_links(report: Report) -> None:
    report.open("resized.json")
    anchor = report.page.url.partition("#")[2]
    report.page.goto(f"{(report.home / 'fewer/index.html').as_uri()}#{anchor}")
    expect(report.find("h1")).to_have_text("resized.json")


def check_conformance(report: Report) -> None:
    expect(report.find(".pane")).to_have_count(3)
    assert all(report.is_ringed("actual", x, y) for x, y in SPECKS)
    assert not report.is_ringed("actual", 40, 10)
    report.shoot("conform")
    report.press("refrast's draw calls")
    assert report.shown("actual", 20, 25) == RED
    assert report.shown("expected", 20, 25) != RED
    for (x, y), allowed in zip(SPECKS, ["#000000", "#0000f", "#000000"], strict=True):
        report.type("n")
        expect(report.readout("pixel")).to_have_text(f"{x}, {y} illegal")
        expect(report.readout("allowed")).to_contain_text(allowed)
    report.type("p")
    expect(report.find(".readout .draw-call small")).to_have_text("refrast's draw call")
    report.shoot("allowed")
    report.type("ArrowLeft")
    expect(report.readout("allowed")).to_have_count(0)


def check_narrow_screen(report: Report) -> None:
    report.page.set_viewport_size({"width": 420, "height": 740})
    report.open("moved.json")
    for pane in ["expected", "actual", "difference"]:
        report.point(pane, 52, 22)
        expect(report.readout("pixel")).to_have_text("52, 22 changed")
        expect(report.find(".readout")).to_be_in_viewport(ratio=0.99)
        report.shoot(f"narrow-{pane}")


def check_review_by_keyboard(report: Report) -> None:
    """Finds a failure, studies it and accepts it, without the mouse."""
    page, focused = report.page, report.page.locator(":focus")
    report.type("/")
    page.keyboard.type("pixels differ")
    report.type("Escape", "j")
    expect(report.find("h1")).to_have_text("alpha.json")
    report.type("j")
    expect(report.find("h1")).to_have_text("moved.json")
    expect(report.find(".pane")).to_have_count(3)
    report.type("Tab")
    expect(focused).to_have_text("Side by side")
    report.type("Tab", "Enter")
    expect(report.find(".pane.slider")).to_have_count(1)
    report.type("1", "m")
    assert report.shown("actual", 52, 25) != BLACK

    report.type("ArrowRight")
    expect(report.readout("pixel")).to_have_text("40, 30")
    report.type("n", "n", "ArrowLeft", "ArrowDown")
    expect(report.readout("pixel")).to_have_text("69, 21")
    expect(report.readout("object")).to_have_text("blue")
    middle = "c => [...c.getContext('2d').getImageData(c.width / 2 + 20, c.height / 2, 1, 1).data]"
    assert report.find(".pane.actual canvas").evaluate(middle) == BLUE
    report.type(*["Shift+ArrowRight"] * 6)
    assert report.find(".pane.actual canvas").evaluate(middle) == BLACK
    expect(report.readout("object")).to_have_text("(background)")

    report.type("j")
    expect(report.find(".viewer")).to_have_count(2)
    expect(report.find("h1")).to_contain_text("two")
    report.type(*["Tab"] * report.find(":is(button, [tabindex])").count())
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    report.type("Enter")
    expect(focused).to_have_text("Copied")
    accept = page.evaluate("navigator.clipboard.readText()")
    line = f'refrast() {{ "$0" "$@"; }}; {accept}'
    said = subprocess.check_output(["sh", "-c", line, sys.argv[1]], cwd=report.home, text=True)
    assert "1 scene: 1 blessed" in said, said
    report.type("o")
    expect(report.find("h1")).to_have_text("refrast test")


def run_check(browser: Browser, file: Path, check: Callable[[Report], None], shots: Path) -> None:
    """Opens the page afresh, offline, and fails on any script error or request."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    noise: list[object] = []
    requests: list[str] = []
    page.on("pageerror", lambda error: noise.append(error))
    page.on("console", lambda line: noise.append(line.text) if line.type == "error" else None)
    page.on("request", lambda request: requests.append(request.url))
    opened: list[str] = []
    page.on("load", lambda page: opened.append(page.url.partition("#")[0]))
    page.clock.install()
    page.goto(file.as_uri())
    check(Report(page, file.parent.parent, shots))
    assert not noise, noise
    fetched = [url for url in requests if not url.startswith("data:")]
    assert fetched == opened, fetched
    assert page.title().startswith("refrast "), "a name was run as markup"
    page.close()


def run_checks(browser: Browser, home: Path, screenshots: Path) -> None:
    for check in [
        check_overview,
        check_side_by_side,
        check_overlays,
        check_slider_and_flicker,
        check_zoom,
        check_other_failures,
        check_looks,
        check_frames_agree,
        check_links,
        check_narrow_screen,
        check_review_by_keyboard,
    ]:
        run_check(browser, home / "test/index.html", check, screenshots)
    run_check(browser, home / "verify/index.html", check_verdict, screenshots)
    run_check(browser, home / "conform/index.html", check_conformance, screenshots)

    page = browser.new_page(java_script_enabled=False)
    page.goto((home / "test/index.html").as_uri())
    moved = page.locator("article.scene", has_text="moved.json")
    expect(moved.locator("img:visible")).to_have_count(3)


def main() -> None:
    refrast, chromium, screenshots = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        make_reports(refrast, Path(home))
        browser = playwright.chromium.launch(executable_path=chromium)
        run_checks(browser, Path(home), Path(screenshots))


if __name__ == "__main__":
    main()
