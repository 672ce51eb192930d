// One frame's toolbar, panes and readout.

const MODES = { side: "Side by side", slider: "Slider", flicker: "Flicker", difference: "Difference" };
const LARGEST_SCALE = 96;
const FLICKER_MS = 450;

/** The view and the overlays hold for every frame, and carry over from scene to scene. */
const chosen = { mode: "side", overlays: new Set(["illegal"]) };
/** @type {Viewer[]} */
const viewers = [];

/** @param {string} mode */
function chooseMode(mode) {
  chosen.mode = mode;
  viewers.forEach((viewer) => viewer.layOut());
}

/** @param {string} kind */
function toggleOverlay(kind) {
  if (!chosen.overlays.delete(kind)) chosen.overlays.add(kind);
  viewers.forEach((viewer) => viewer.update({}));
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Node[]} before
 */
function button(label, action, ...before) {
  const made = element("button", "", ...before, label);
  return Object.assign(made, { type: "button", onclick: action });
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

class Viewer {
  /** @type {Place | null} */
  pointer = null;
  pointedPane = "";
  split = 0.5;
  zoom = 1;
  showsExpected = false;
  /** Which of the faults' spots was last gone to. */
  spot = -1;
  flickering = 0;
  /** @type {Pane[]} */
  panes = [];
  /** @type {(() => void)[]} */
  refreshers = [];

  /** @param {Frame} frame */
  constructor(frame) {
    this.frame = frame;
    this.sides = [frame.width, frame.height];
    this.center = this.sides.map((side) => side / 2);
    this.compares = "difference" in frame.pictures;
    this.stage = element("div", "stage");
    this.stage.style.setProperty("--shape", String(frame.width / frame.height));
    const ariaLabel = "Pictures. Arrows move the inspected pixel, and with Shift they pan.";
    Object.assign(this.stage, { tabIndex: 0, role: "group", ariaLabel });
    this.readout = Object.assign(element("div", "readout"), { role: "status" });
    this.element = element("div", "viewer", this.toolbar(), this.stage, this.readout);
    this.resizing = new ResizeObserver(() => this.update({}));
    this.resizing.observe(this.stage);
  }

  close() {
    clearInterval(this.flickering);
    this.resizing.disconnect();
    this.element.remove();
  }

  toolbar() {
    const { marks, owners } = this.frame;
    /** @type {(made: HTMLElement, isOn: () => boolean) => HTMLElement} */
    const toggle = (made, isOn) => {
      this.refreshers.push(() => { made.ariaPressed = String(isOn()); });
      return made;
    };
    const modes = Object.entries(this.compares ? MODES : {}).map(([mode, label]) =>
      toggle(button(label, () => chooseMode(mode)), () => chosen.mode === mode));
    /** @type {(kind: string, label: string, count: number, icon: Node) => HTMLElement} */
    const overlay = (kind, label, count, icon) => {
      const made = toggle(button(label, () => toggleOverlay(kind), icon), () => chosen.overlays.has(kind));
      made.append(" ", element("small", "", count.toLocaleString("en")));
      return made;
    };
    const overlays = marks.map((mark) => overlay(mark.kind, mark.label, mark.count, swatch(mark.color)));
    if (owners) {
      const label = owners.picture === "actual" ? "Draw calls" : "refrast's draw calls";
      overlays.push(overlay("calls", label, owners.count, element("i", "swatch rainbow")));
    }
    const groups = [modes, overlays, this.zoomControls()].filter((group) => group.length);
    return element("div", "toolbar", ...groups.map((group) => element("div", "group", ...group)));
  }

  zoomControls() {
    const level = element("output", "");
    this.refreshers.push(() => { level.value = `${Math.round(100 * this.panes[0].placing.scale)}%`; });
    const controls = [
      Object.assign(button("−", () => this.zoomBy(0.5)), { ariaLabel: "Zoom out" }),
      level,
      Object.assign(button("+", () => this.zoomBy(2)), { ariaLabel: "Zoom in" }),
      button("Fit", () => this.zoomBy(0)),
    ];
    const { faults } = this.frame;
    if (!faults) return controls;
    const [next, count] = [button(`Next ${faults.kind}`, () => this.goToSpot(1)), element("small", "")];
    next.append(" ", count);
    const spots = faults.spots.length.toLocaleString("en");
    this.refreshers.push(() => { count.textContent = this.spot < 0 ? spots : `${this.spot + 1} of ${spots}`; });
    return [...controls, next];
  }

  /** Makes the panes of the chosen view. */
  layOut() {
    const mode = this.compares ? chosen.mode : "side";
    const hadFocus = this.stage.contains(document.activeElement);
    const names = mode === "side" ? Object.keys(this.frame.pictures) : [mode];
    this.panes = names.map((name) => new Pane(this, name));
    this.stage.replaceChildren(...this.panes.map((pane) => pane.element));
    if (hadFocus) this.stage.focus({ preventScroll: true });
    clearInterval(this.flickering);
    if (mode === "flicker") {
      const flip = () => this.update({ showsExpected: !this.showsExpected });
      this.flickering = setInterval(flip, FLICKER_MS);
    }
    this.update({ pointedPane: "" });
  }

  /**
   * @param {number} factor
   * @param {Place} fixed What stays still on the screen.
   */
  zoomBy(factor, fixed = this.pointer?.map((value) => value + 0.5) ?? this.center) {
    const zoom = clamp(this.zoom * factor, 1, LARGEST_SCALE / this.panes[0].fit);
    const center = fixed.map((value, i) => value + (this.center[i] - value) * this.zoom / zoom);
    this.update({ zoom, center });
  }

  /**
   * Inspects the next group of faulty pixels, close enough to read its values.
   * @param {number} offset 1, or -1 to go back.
   */
  goToSpot(offset) {
    const spots = this.frame.faults?.spots ?? [];
    if (!spots.length) return;
    const spot = (Math.max(this.spot + offset, -1) + spots.length) % spots.length;
    const pointer = spots[spot].first;
    const zoom = this.zoom > 1 ? this.zoom : Math.max(1, VALUES_FROM_SCALE * 1.01 / this.panes[0].fit);
    this.update({ spot, zoom, center: pointer.map((value) => value + 0.5), pointer, pointedPane: "" });
  }

  /** How many of the frame's pixels lie between a pane's middle and its edges. */
  get reach() {
    const [{ canvas, placing }] = this.panes;
    return [canvas.clientWidth, canvas.clientHeight].map((side) => side / placing.scale / 2);
  }

  /**
   * Moves the inspected pixel, and the view if it would leave it. The first move only shows it.
   * @param {Place} step
   */
  movePointer(step) {
    const wanted = this.pointer?.map((value, i) => value + step[i]) ?? this.center.map(Math.floor);
    const pointer = wanted.map((value, i) => clamp(value, 0, this.sides[i] - 1));
    const center = this.reach.map((reach, i) => clamp(this.center[i], pointer[i] + 1 - reach, pointer[i] + reach));
    this.update({ pointer, center, pointedPane: "" });
  }

  /**
   * Moves the view by an eighth of a pane, and the inspected pixel as far.
   * @param {Place} step
   */
  panByKey(step) {
    const [across, down] = this.reach.map((reach, i) => step[i] * Math.ceil(reach / 4));
    this.panBy(across, down);
    this.movePointer([across, down]);
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  panBy(across, down) {
    this.update({ center: [this.center[0] + across, this.center[1] + down] });
  }

  /** @param {Partial<Viewer>} changes */
  update(changes) {
    Object.assign(this, changes);
    if (!this.stage.clientWidth || !this.panes.length) return;
    this.center = this.reach.map((reach, i) => {
      const margin = Math.min(reach, this.sides[i] / 2);
      return clamp(this.center[i], margin, this.sides[i] - margin);
    });
    this.refreshers.forEach((refresh) => refresh());
    this.panes.forEach((pane) => pane.draw());
    // A screen reader reads the readout again whenever it is replaced.
    const facts = describePixel(this.frame, this.pointer, this.pointedPane);
    const isSame = facts.map((one) => one.textContent).join("") === this.readout.textContent;
    if (!isSame) this.readout.replaceChildren(...facts);
  }
}

