// Reads one frame's embedded pictures into exact pixels and layers that a canvas can draw.

/**
 * @typedef {number[]} Color Red, green, blue and alpha, out of 255.
 * @typedef {number[]} Place Across and down, in the frame's pixels.
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Box
 * @typedef {Box & { first: Place, count: number }} Spot Marked pixels that touch each other.
 * @typedef {{ kind: string, label: string, color: Color, count: number, spots: Spot[], layer: Layer }} Mark
 * @typedef {{ object: string, instance: number | null, call: number, color: Color, reason: string }} Owner
 * @typedef {{ picture: string, layer: Layer, count: number, at: (x: number, y: number) => Owner | null }} Owners
 * @typedef {{ ranges: Color[][], more: number }} Allowed Each range is its least and its greatest colour.
 * @typedef {object} Frame
 * @property {Record<string, Layer>} pictures
 * @property {Mark[]} marks
 * @property {Mark | undefined} faults The mark that says what is wrong.
 * @property {Owners | null} owners
 * @property {((x: number, y: number) => Allowed | null) | null} allowedAt
 * @property {number} width
 * @property {number} height
 */

const FAULT_COLOR = [255, 43, 214, 255];
const DOUBT_COLORS = new Map([["weak", [56, 189, 248, 255]], ["unchecked", [250, 204, 21, 255]]]);

/**
 * What the page's own markup is sure to hold.
 * @template T
 * @param {T | null | undefined} value
 */
function present(value) {
  if (value === null || value === undefined) throw new Error("the page lacks one of its parts");
  return value;
}

/**
 * The bytes of an opaque image, which a canvas returns unchanged.
 * @param {HTMLImageElement} img
 */
async function readBytes(img) {
  await img.decode();
  const context = present(new OffscreenCanvas(img.naturalWidth, img.naturalHeight).getContext("2d"));
  context.drawImage(img, 0, 0);
  return context.getImageData(0, 0, img.naturalWidth, img.naturalHeight);
}

/** Pixels to look up, and a canvas of them to draw. */
class Layer {
  /** @param {ImageData} pixels */
  constructor(pixels) {
    this.pixels = pixels;
    this.width = pixels.width;
    this.height = pixels.height;
    this.canvas = new OffscreenCanvas(this.width, this.height);
    present(this.canvas.getContext("2d")).putImageData(pixels, 0, 0);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Color | null}
   */
  at(x, y) {
    if (x < 0 || y < 0 || x >= this.width || y >= this.height) return null;
    const start = 4 * (y * this.width + x);
    return [...this.pixels.data.subarray(start, start + 4)];
  }
}

/** @param {HTMLElement} figure */
async function readPicture(figure) {
  const [color, alpha] = await Promise.all([...figure.querySelectorAll("img")].map(readBytes));
  for (let i = 0; alpha && i < color.data.length; i += 4) color.data[i + 3] = alpha.data[i];
  return new Layer(color);
}

/**
 * The groups of opaque pixels, in reading order.
 * @param {ImageData} mask
 */
function findSpots({ data, width, height }) {
  const met = new Uint8Array(width * height);
  /** @type {Spot[]} */
  const spots = [];
  for (let start = 0; start < met.length; start++) {
    if (met[start] || !data[4 * start + 3]) continue;
    const first = [start % width, Math.floor(start / width)];
    const spot = { first, count: 0, left: first[0], top: first[1], right: 0, bottom: 0 };
    met[start] = 1;
    for (const pending = [start]; pending.length;) {
      const at = present(pending.pop());
      const [x, y] = [at % width, Math.floor(at / width)];
      spot.count++;
      spot.left = Math.min(spot.left, x);
      spot.right = Math.max(spot.right, x + 1);
      spot.bottom = Math.max(spot.bottom, y + 1);
      for (let row = Math.max(0, y - 1); row < Math.min(height, y + 2); row++) {
        for (let column = Math.max(0, x - 1); column < Math.min(width, x + 2); column++) {
          const near = row * width + column;
          if (!met[near] && data[4 * near + 3]) pending.push(near);
          met[near] = 1;
        }
      }
    }
    spots.push(spot);
  }
  return spots;
}

/**
 * @param {HTMLImageElement} img
 * @returns {Promise<Mark>}
 */
async function readMark(img) {
  const mask = await readBytes(img);
  const kind = present(img.dataset.mark);
  const color = DOUBT_COLORS.get(kind) ?? FAULT_COLOR;
  let count = 0;
  for (let i = 0; i < mask.data.length; i += 4) {
    if (mask.data[i]) {
      mask.data.set(color, i);
      count++;
    } else {
      mask.data[i + 3] = 0;
    }
  }
  const spots = color === FAULT_COLOR ? findSpots(mask) : [];
  return { kind, label: img.alt, color, count, spots, layer: new Layer(mask) };
}

/**
 * @param {HTMLImageElement} img
 * @returns {Promise<Owners>}
 */
async function readOwners(img) {
  /** @type {{ picture: string, owners: [string, number | null, number][], calls: [Color, string][] }} */
  const { picture, owners, calls } = JSON.parse(present(img.dataset.owners));
  const { data, width, height } = await readBytes(img);
  const ownerOf = (/** @type {number} */ i) => owners[(data[i] << 16 | data[i + 1] << 8 | data[i + 2]) - 1];
  const colors = new ImageData(width, height);
  for (let i = 0; i < data.length; i += 4) {
    const owner = ownerOf(i);
    if (owner) colors.data.set(calls[owner[2]][0], i);
  }
  const layer = new Layer(colors);
  /** @type {Owners["at"]} */
  const at = (x, y) => {
    const owner = layer.at(x, y) && ownerOf(4 * (y * width + x));
    if (!owner) return null;
    const [object, instance, call] = owner;
    return { object, instance, call, color: calls[call][0], reason: calls[call][1] };
  };
  return { picture, layer, at, count: calls.length };
}

/**
 * Reads the records that `Exhibit::allowed` describes.
 * @param {HTMLImageElement} img
 * @returns {Promise<Frame["allowedAt"]>}
 */
async function readAllowed(img) {
  const bytes = (await readBytes(img)).data.filter((_, i) => i % 4 < 3);
  const view = new DataView(bytes.buffer);
  /** @type {Map<number, number>} */
  const records = new Map();
  for (let at = 0, place = 0; bytes[at + 4]; at += 6 + 8 * bytes[at + 4]) {
    place += view.getUint32(at);
    records.set(place, at);
  }
  return (x, y) => {
    const at = records.get(y * 0x10000 + x);
    if (at === undefined) return null;
    const color = (/** @type {number} */ n) => [...bytes.subarray(at + 6 + 4 * n, at + 10 + 4 * n)];
    const ranges = Array.from({ length: bytes[at + 4] }, (_, n) => [color(2 * n), color(2 * n + 1)]);
    return { ranges, more: bytes[at + 5] };
  };
}

/**
 * Everything in a `.pictures` element.
 * @param {Element} source
 * @returns {Promise<Frame>}
 */
async function readFrame(source) {
  /** @type {Frame["pictures"]} */
  const pictures = {};
  for (const figure of source.querySelectorAll("figure")) {
    pictures[present(figure.dataset.picture)] = await readPicture(figure);
  }
  const holding = (/** @type {string} */ key) =>
    [...source.querySelectorAll("img")].filter((img) => key in img.dataset);
  const marks = await Promise.all(holding("mark").map(readMark));
  const [owners = null] = await Promise.all(holding("owners").map(readOwners));
  const [allowedAt = null] = await Promise.all(holding("allowed").map(readAllowed));
  const layers = Object.values(pictures);
  return {
    pictures,
    marks,
    faults: marks.find((mark) => mark.spots.length),
    owners,
    allowedAt,
    width: Math.max(...layers.map((layer) => layer.width)),
    height: Math.max(...layers.map((layer) => layer.height)),
  };
}

