// Draws a glTF file with three.js's own loader, materials and renderer, all with their defaults.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { device } from "../browser/device.mjs";

/** @typedef {[number, number, number]} Triple */

const draco = new DRACOLoader().setDecoderPath(
  import.meta.resolve("three/addons/libs/draco/gltf/"),
);
const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
const plain = new THREE.WebGLRenderer();
const antialiased = new THREE.WebGLRenderer({ antialias: true });

export function hello() {
  return {
    ...device(`three.js r${THREE.REVISION}`, plain.getContext()),
    input: "scene",
    scene_formats: ["gltf", "glb"],
    profile: "three",
    mip_chain: "generated",
    supports: ["pbr", "mipmaps", "multisampling", "encoded_blending", "lines", "points"],
    // Engines reflect a sky in so many ways that little could be checked under one. The last two
    // mark Tetra3D's levels, which are glTF files too.
    unsupported: ["sky", "transparent_background", "depth_between_calls", "fog"],
  };
}

/**
 * @param {import("../browser/host.mjs").Request} request
 * @returns {Promise<import("../browser/host.mjs").Reply>}
 */
export async function draw(request) {
  const frame = await (await fetch(request.draw_list)).json();
  if (request.shading || !request.mipmaps || frame.color_space !== "linear") {
    return { type: "skip", reason: "materials are drawn as the file has them" };
  }
  const gltf = await loader.loadAsync(request.scene);
  const scene = new THREE.Scene().add(chosen(gltf.scenes, request.gltf_scene) ?? gltf.scene);
  const lights = /** @type {THREE.Light[]} */ (scene.getObjectsByProperty("isLight", true));
  lights.forEach((own) => (own.intensity *= request.exposure ?? 1));
  for (const light of lights.length === 0 ? frame.lights : []) scene.add(lamp(light));
  const clip = chosen(gltf.animations, request.animation ?? 0);
  if (clip && request.time !== null) {
    const mixer = new THREE.AnimationMixer(scene);
    const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce, 1).play();
    action.clampWhenFinished = true;
    mixer.setTime(request.time);
  }

  const renderer = request.samples > 1 ? antialiased : plain;
  const [r, g, b] = request.clear;
  renderer.setSize(...request.size);
  renderer.setClearColor((r << 16) | (g << 8) | b);
  renderer.render(scene, camera(frame.view, request.size));
  const png = renderer.domElement.toDataURL();
  dispose(scene);
  return { type: "frame", png };
}

/**
 * The camera that refrast chose: the file's own, or one that frames the model.
 * @param {{ world_to_view: number[][], world_to_clip: number[][], perspective: boolean, near: number, far: number | null }} view
 * @param {[number, number]} size
 */
function camera(view, [width, height]) {
  const [aspect, near, far] = [width / height, view.near, view.far ?? 2e6];
  const top = 1 / Math.hypot(...view.world_to_clip[1].slice(0, 3));
  const camera = view.perspective
    ? new THREE.PerspectiveCamera(2 * THREE.MathUtils.radToDeg(Math.atan(top)), aspect, near, far)
    : new THREE.OrthographicCamera(-top * aspect, top * aspect, top, -top, near, far);
  camera.applyMatrix4(
    new THREE.Matrix4().fromArray(view.world_to_view.flat()).transpose().invert(),
  );
  return camera;
}

/**
 * One of the lights that refrast gives a file that has none. Its colours are three.js's over π.
 * @param {{ color: Triple, direction?: Triple }} light
 */
function lamp({ color, direction }) {
  if (!direction) return new THREE.AmbientLight(new THREE.Color(...color), Math.PI);
  const sun = new THREE.DirectionalLight(new THREE.Color(...color), Math.PI);
  sun.position.set(...direction).negate();
  return sun;
}

/**
 * @template {{ name: string }} T
 * @param {T[]} all
 * @param {string | number | null} choice A name or an index.
 */
function chosen(all, choice) {
  return all.find(({ name }, index) => choice === name || choice === index);
}

/** @param {THREE.Scene} scene */
function dispose(scene) {
  scene.traverse((object) => {
    const { geometry, material } = /** @type {THREE.Mesh} */ (object);
    geometry?.dispose();
    const maps = Object.values(material ?? {}).filter((value) => value instanceof THREE.Texture);
    maps.forEach((map) => map.dispose());
  });
}
