// Gives PixiJS a sprite for each quad that a scene submits. Its own loader, scene graph and batcher
// do the rest, with their defaults, and its draw calls are counted as they reach WebGL.
import * as PIXI from "pixi.js";

import { device } from "../browser/device.mjs";
import { Inexpressible, submissions } from "./submissions.mjs";

/** @type {Record<string, PIXI.BLEND_MODES>} By the colour's source and destination factor. */
const BLEND_MODES = {
  "one one_minus_source_alpha": "normal",
  "one one": "add",
  "one zero": "none",
  "one one_minus_source_color": "screen",
  "destination_color one_minus_source_alpha": "multiply",
  "source_alpha one_minus_source_alpha": "normal-npm",
  "source_alpha one": "add-npm",
};
/** @type {Record<string, PIXI.WRAP_MODE>} */
const WRAP_MODES = { repeat: "repeat", clamp: "clamp-to-edge", mirror: "mirror-repeat" };

const renderer = new PIXI.WebGLRenderer();
await renderer.init({});
const { gl } = renderer;

/** @type {number[]} The triangles of each draw call. */
const drawn = [];
const drawElements = gl.drawElements.bind(gl);
gl.drawElements = (mode, count, type, offset) => {
  drawn.push(count / 3);
  drawElements(mode, count, type, offset);
};

export function hello() {
  return {
    ...device(`PixiJS ${PIXI.VERSION}`, gl),
    input: "scene",
    profile: "pixi",
    textures_per_call: renderer.limits.maxBatchableTextures,
    unsupported: [
      "models",
      "linear_color",
      "transparent_background",
      "alpha_test",
      "stencil",
      "custom_shader",
    ],
  };
}

/**
 * @param {import("../browser/host.mjs").Request} request
 * @returns {Promise<import("../browser/host.mjs").Reply>}
 */
export async function draw(request) {
  const stage = new PIXI.Container();
  /** @type {string[]} The object of each sprite, in order. */
  const names = [];
  try {
    const { textures, calls } = await submissions(request.draw_list);
    const sources = await Promise.all(textures.map(load));
    let layer = stage;
    for (const call of calls) {
      // Where the scene itself parts two calls, so does a render group.
      if (call.barrier) layer = stage.addChild(new PIXI.Container({ isRenderGroup: true }));
      const blendMode = BLEND_MODES[call.blend];
      if (!blendMode) throw new Inexpressible(`PixiJS has no blend mode for ${call.blend}`);
      for (const quad of call.quads) {
        layer.addChild(Object.assign(sprite(quad, sources[quad.texture ?? -1]), { blendMode }));
        names.push(quad.name);
      }
    }
    renderer.resize(...request.size);
    renderer.background.color = request.clear.map((code) => code / 255);
    drawn.length = 0;
    renderer.render(stage);
    const png = renderer.canvas.toDataURL?.() ?? "";
    sources.forEach((source) => source.unload());
    const draw_calls = drawn.map((triangles) => ({
      objects: names.splice(0, triangles / 2),
      triangles,
    }));
    return { type: "frame", png, draw_calls };
  } catch (error) {
    if (error instanceof Inexpressible) return { type: "skip", reason: error.message };
    throw error;
  } finally {
    stage.destroy({ children: true });
  }
}

/**
 * @param {import("./submissions.mjs").Texture} texture
 * @param {number} number
 */
async function load({ image, min_filter, mag_filter, wrap_u, wrap_v }, number) {
  /** @type {PIXI.Texture} Two textures may share an image, and PixiJS keeps one for each address. */
  const { source } = await PIXI.Assets.load({
    src: `${image}?${number}`,
    data: { alphaMode: "premultiplied-alpha" },
  });
  Object.assign(source.style, {
    minFilter: min_filter === "nearest" ? "nearest" : "linear",
    magFilter: mag_filter === "nearest" ? "nearest" : "linear",
    addressModeU: WRAP_MODES[wrap_u],
    addressModeV: WRAP_MODES[wrap_v],
  });
  return source;
}

/**
 * @param {import("./submissions.mjs").Quad} quad
 * @param {PIXI.TextureSource | undefined} source
 */
function sprite({ corner, across, down, uvs: [left, top, right, bottom], color }, source) {
  const [w, h] = [source?.width ?? 1, source?.height ?? 1];
  const frame = new PIXI.Rectangle(left * w, top * h, (right - left) * w, (bottom - top) * h);
  const sprite = new PIXI.Sprite(source ? new PIXI.Texture({ source, frame }) : PIXI.Texture.WHITE);
  const { width, height } = sprite.texture;
  const sides = [...across.map((x) => x / width), ...down.map((x) => x / height)];
  sprite.setFromMatrix(new PIXI.Matrix(...sides, ...corner));
  const [r, g, b] = color.map((premultiplied) =>
    Math.round((255 * premultiplied) / (color[3] || 1)),
  );
  if (Math.max(r, g, b) > 255) throw new Inexpressible("a tint cannot brighten");
  return Object.assign(sprite, { tint: (r << 16) | (g << 8) | b, alpha: color[3] });
}
