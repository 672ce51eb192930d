// Reads an exported draw list of sprites as quads. docs/export.md defines the files.

/**
 * @typedef {{ image: string, min_filter: string, mag_filter: string, wrap_u: string, wrap_v: string }} Texture
 * @typedef {{ offset: number, count: number }} Records
 * @typedef {{ position: number[], uv: number[], color: number[] }} Vertex
 */

/**
 * A rectangle of a texture on a parallelogram, in pixels from the frame's top left.
 * @typedef {object} Quad
 * @property {string} name
 * @property {number | null} texture
 * @property {number[]} uvs Left, top, right and bottom.
 * @property {number[]} corner Where the rectangle's top left corner goes.
 * @property {number[]} across Where its top side leads from there.
 * @property {number[]} down Where its left side does.
 * @property {number[]} color Premultiplied.
 */

const ITEM_WORDS = 23;
const SOURCE_WORDS = 6;

/** The scene has something that is not a sprite. */
export class Inexpressible extends Error {}

/**
 * @param {string} manifest Its address.
 * @returns {Promise<{ textures: Texture[], calls: { barrier: boolean, blend: string, quads: Quad[] }[] }>}
 */
export async function submissions(manifest) {
  const frame = await (await fetch(manifest)).json();
  const buffer = await (await fetch(new URL(frame.buffer, manifest))).arrayBuffer();
  /** @type {(kind: typeof Float32Array | typeof Uint32Array, table: Records, width: number, at: number) => number[]} */
  const record = (kind, table, width, at) => [
    ...new kind(buffer, table.offset + 4 * width * at, width),
  ];

  /** @type {(item: number, state: any) => Quad[]} */
  const quads = (item, state) => {
    const reals = record(Float32Array, frame.items, ITEM_WORDS, item);
    const [number, first, count] = record(Uint32Array, frame.items, ITEM_WORDS, item).slice(16);
    const geometry = frame.geometries[number];
    // A sprite node's item has one source.
    const name = frame.names[record(Uint32Array, frame.sources, SOURCE_WORDS, item)[2]];
    const [own] = frame.item_textures ? record(Uint32Array, frame.item_textures, 1, item) : [];
    const texture = own < frame.textures.length ? own : state.texture;
    /** @type {(index: number) => Vertex} */
    const vertex = (index) => {
      const [x, y] = record(Float32Array, geometry.positions, 3, index);
      const [right, up] = [0, 4].map((row) => reals[row] * x + reals[row + 1] * y + reals[row + 3]);
      const color = record(Float32Array, geometry.colors, 4, index).map(
        (c, at) => c * reals[12 + at],
      );
      return {
        position: [right, frame.size[1] - up],
        uv: record(Float32Array, geometry.uvs, 2, index),
        color,
      };
    };
    return Array.from({ length: Math.ceil(count / 2) }, (_, pair) => {
      const triangles = [2 * pair, 2 * pair + 1].filter((at) => at < count);
      const indices = triangles.flatMap((at) =>
        record(Uint32Array, geometry.triangles, 3, first + at),
      );
      return { name, texture, ...quad([...new Set(indices)].map(vertex), texture !== null) };
    });
  };

  return {
    textures: frame.textures.map((/** @type {Texture} */ t) => ({
      ...t,
      image: new URL(t.image, manifest).href,
    })),
    calls: frame.calls.map((/** @type {any} */ call) => {
      const state = frame.states[call.state];
      if (state.texture_mode !== "modulate") {
        throw new Inexpressible("a sprite cannot use alpha alone");
      }
      // The canvas is opaque, so the equation for alpha does not show.
      const { source = "one", destination = "zero", op = "add" } = state.blend.color ?? {};
      const blend = `${source} ${destination}${op === "add" ? "" : ` ${op}`}`;
      return { barrier: call.barrier === true, blend, quads: quads(call.items[0], state) };
    }),
  };
}

/**
 * @param {Vertex[]} vertices Those of two triangles, the first one's first.
 * @param {boolean} isTextured
 */
function quad(vertices, isTextured) {
  const { color } = vertices[0];
  if (vertices.some((vertex) => `${vertex.color}` !== `${color}`)) {
    throw new Inexpressible("a sprite has one colour");
  }
  const [us, vs] = [0, 1].map((axis) => vertices.map(({ uv }) => uv[axis]));
  const uvs = [Math.min(...us), Math.min(...vs), Math.max(...us), Math.max(...vs)];
  const byUv = [
    [0, 1],
    [2, 1],
    [0, 3],
    [2, 3],
  ].map(([u, v]) => vertices.find(({ uv }) => uv[0] === uvs[u] && uv[1] === uvs[v]));
  // Without a texture any corner will do as the first, so long as its opposite comes last.
  const orders = isTextured
    ? [byUv]
    : [
        [0, 1, 2, 3],
        [0, 1, 3, 2],
        [0, 2, 3, 1],
      ].map((o) => o.map((at) => vertices[at]));
  for (const order of vertices.length === 4 ? orders : []) {
    const [corner, right, below, opposite] = order.map((vertex) => vertex?.position ?? [NaN, NaN]);
    const [across, down] = [right, below].map((end) => end.map((x, axis) => x - corner[axis]));
    const closes = opposite.every((x, axis) => Math.abs(right[axis] + down[axis] - x) < 1e-3);
    if (closes && new Set(order).size === 4) return { uvs, corner, across, down, color };
  }
  throw new Inexpressible("a sprite is a rectangle of a texture");
}
