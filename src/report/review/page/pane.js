// One window onto a frame. All of a viewer's panes show the same place at the same scale.

const GRID_FROM_SCALE = 12;
const VALUES_FROM_SCALE = 56;
/** A spot that is smaller on the screen, in CSS pixels, is easy to miss and gets a ring. */
const RING_BELOW = 24;
/** More rings than this would hide the picture, and such a fault needs none. */
const MOST_RINGS = 1000;

/**
 * Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {Color} color */
const cssColor = ([r, g, b, a]) => `rgb(${r} ${g} ${b} / ${a / 255})`;

class Pane {
  /**
   * @param {Viewer} viewer
   * @param {string} name The picture shown, or "slider" or "flicker" for both expected and actual.
   */
  constructor(viewer, name) {
    this.viewer = viewer;
    this.name = name;
    this.canvas = element("canvas", "");
    this.context = present(this.canvas.getContext("2d"));
    this.caption = element("figcaption", "");
    this.element = element("figure", `pane ${name}`, this.caption, this.canvas);
    if (name === "slider") this.addHandle();
    this.listen();
  }

  addHandle() {
    const handle = element("input", "handle");
    Object.assign(handle, { type: "range", min: 0, max: 1, step: 0.01, ariaLabel: "Divider" });
    handle.valueAsNumber = this.viewer.split;
    handle.oninput = () => this.viewer.update({ split: handle.valueAsNumber });
    this.element.append(handle);
  }

  listen() {
    const { canvas, viewer } = this;
    /** @type {Place | null} */
    let grabbed = null;
    const inspect = (/** @type {Place} */ place) =>
      viewer.update({ pointer: place.map(Math.floor), pointedPane: this.name });
    canvas.onpointerdown = (event) => {
      grabbed = this.placeOf(event);
      canvas.setPointerCapture(event.pointerId);
      inspect(grabbed);
    };
    canvas.onpointerup = canvas.onpointercancel = () => { grabbed = null; };
    canvas.onpointermove = (event) => {
      const place = this.placeOf(event);
      if (grabbed) viewer.panBy(grabbed[0] - place[0], grabbed[1] - place[1]);
      else inspect(place);
    };
    canvas.ondblclick = (event) => viewer.zoomBy(4, this.placeOf(event));
    // Until the reader has zoomed in, the wheel still scrolls the page.
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && viewer.zoom === 1) return;
      event.preventDefault();
      viewer.zoomBy(2 ** (-Math.sign(event.deltaY) / 3), this.placeOf(event));
    };
  }

  /** The scale at which the whole frame fits. */
  get fit() {
    const { width, height } = this.viewer.frame;
    return Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  /** CSS pixels for each of the frame's, and where the frame's corner lies in the canvas. */
  get placing() {
    const scale = this.fit * this.viewer.zoom;
    const [x, y] = this.viewer.center;
    const { clientWidth, clientHeight } = this.canvas;
    return { scale, left: clientWidth / 2 - x * scale, top: clientHeight / 2 - y * scale };
  }

  /** @param {MouseEvent} event */
  placeOf(event) {
    const { scale, left, top } = this.placing;
    const box = this.canvas.getBoundingClientRect();
    return [(event.clientX - box.left - left) / scale, (event.clientY - box.top - top) / scale];
  }

  draw() {
    const { canvas, context, viewer } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    const flickered = viewer.showsExpected ? "expected" : "actual";
    const shown = { slider: ["expected", "actual"], flicker: [flickered] }[this.name] ?? [this.name];
    this.caption.replaceChildren(...shown.map((name) => element("span", name, name)));
    const divider = shown.length > 1 ? width * viewer.split : width;
    this.drawPicture(shown[0], 0, divider);
    if (shown.length > 1) {
      this.drawPicture(shown[1], divider, width);
      context.fillStyle = "#fff";
      context.fillRect(divider - 1, 0, 2, height);
    }
    if (viewer.frame.faults) this.drawRings(viewer.frame.faults);
    if (viewer.pointer) {
      const { scale, left, top } = this.placing;
      const [x, y] = viewer.pointer;
      context.beginPath();
      context.rect(left + x * scale - 1, top + y * scale - 1, scale + 2, scale + 2);
      this.strokeOnBlack("#fff");
    }
  }

  /**
   * @param {string} name
   * @param {number} from The left edge of the strip that it fills.
   * @param {number} to
   */
  drawPicture(name, from, to) {
    const { context, viewer: { frame } } = this;
    const picture = frame.pictures[name];
    const { scale, left, top } = this.placing;
    const paint = (/** @type {Layer} */ layer, /** @type {number} */ opacity) => {
      context.globalAlpha = opacity;
      context.drawImage(layer.canvas, left, top, layer.width * scale, layer.height * scale);
      context.globalAlpha = 1;
    };
    context.save();
    context.beginPath();
    context.rect(from, 0, to - from, this.canvas.clientHeight);
    context.clip();
    context.imageSmoothingEnabled = scale * devicePixelRatio < 1;
    context.fillStyle = present(context.createPattern(CHECKS, "repeat"));
    context.fillRect(left, top, picture.width * scale, picture.height * scale);
    paint(picture, 1);
    const marks = name === "expected" ? [] : frame.marks.filter((mark) => chosen.overlays.has(mark.kind));
    if (frame.owners?.picture === name && chosen.overlays.has("calls")) paint(frame.owners.layer, 0.8);
    if (scale < GRID_FROM_SCALE) marks.forEach((mark) => paint(mark.layer, 0.85));
    else this.drawCells(picture, marks);
    context.restore();
  }

  /**
   * Close up: a grid, a frame on each marked pixel so that its colour shows, then values.
   * @param {Layer} picture
   * @param {Mark[]} marks
   */
  drawCells(picture, marks) {
    const { context, placing: { scale, left, top } } = this;
    /** @type {(start: number, length: number, count: number) => number[]} */
    const range = (start, length, count) => {
      const first = Math.max(0, Math.floor(-start / scale));
      const end = Math.min(count, Math.ceil((length - start) / scale));
      return Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i);
    };
    context.font = "11px ui-monospace, monospace";
    context.textAlign = "center";
    for (const y of range(top, this.canvas.clientHeight, picture.height)) {
      for (const x of range(left, this.canvas.clientWidth, picture.width)) {
        const [cellLeft, cellTop] = [left + x * scale, top + y * scale];
        context.fillStyle = "rgb(128 128 128 / 0.3)";
        context.fillRect(cellLeft, cellTop, scale, 1);
        context.fillRect(cellLeft, cellTop, 1, scale);
        for (const mark of marks.filter((mark) => mark.layer.at(x, y)?.[3])) {
          context.strokeStyle = cssColor(mark.color);
          context.lineWidth = 2;
          context.strokeRect(cellLeft + 2, cellTop + 2, scale - 3, scale - 3);
        }
        if (scale < VALUES_FROM_SCALE || this.name === "difference") continue;
        const [r, g, b] = present(picture.at(x, y));
        context.fillStyle = 2 * r + 5 * g + b > 1000 ? "#000" : "#fff";
        [r, g, b].forEach((value, row) => {
          context.fillText(String(value), cellLeft + scale / 2, cellTop + scale / 2 - 9 + 13 * row);
        });
      }
    }
  }

  /** @param {Mark} faults */
  drawRings({ spots, color }) {
    const { context, placing: { scale, left, top } } = this;
    const { clientWidth, clientHeight } = this.canvas;
    const across = (/** @type {Box} */ box) => Math.hypot(box.right - box.left, box.bottom - box.top) * scale;
    const solid = spots.filter((spot) =>
      across(spot) >= RING_BELOW && 2 * spot.count > (spot.right - spot.left) * (spot.bottom - spot.top));
    const small = spots.filter((spot) => across(spot) < RING_BELOW);
    /** @type {{ x: number, y: number, radius: number }[]} */
    const rings = [];
    context.beginPath();
    for (const spot of small) {
      const [column, row] = [(spot.left + spot.right) / 2, (spot.top + spot.bottom) / 2];
      const [x, y, radius] = [left + column * scale, top + row * scale, across(spot) / 2 + 7];
      if (x < 0 || y < 0 || x > clientWidth || y > clientHeight) continue;
      // The eye is drawn there already.
      const margin = radius / scale;
      const isBeside = (/** @type {Box} */ box) =>
        Math.max(box.left - column, column - box.right, box.top - row, row - box.bottom) < margin;
      if (solid.some(isBeside) || rings.some((ring) => Math.hypot(ring.x - x, ring.y - y) < ring.radius - 2)) continue;
      if (rings.push({ x, y, radius }) > MOST_RINGS) return;
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    this.strokeOnBlack(cssColor(color));
  }

  /**
   * Strokes the current path so that it shows on any picture.
   * @param {string} color
   */
  strokeOnBlack(color) {
    for (const pen of [{ strokeStyle: "#000", lineWidth: 3.5 }, { strokeStyle: color, lineWidth: 1.5 }]) {
      Object.assign(this.context, pen).stroke();
    }
  }
}

/** What shows through a picture that is not opaque. */
const CHECKS = new OffscreenCanvas(16, 16);
present(CHECKS.getContext("2d")).putImageData(new ImageData(Uint8ClampedArray.from(
  { length: 16 * 16 * 4 },
  (_, i) => (i % 4 === 3 ? 255 : ((i >> 5) ^ (i >> 9)) & 1 ? 150 : 190),
), 16), 0, 0);

