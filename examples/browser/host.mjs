// Speaks refrast's protocol for a page in headless Chromium. docs/protocol.md defines the messages.
//
// The page is the adapter's `page.mjs`, which exports `hello()` and `draw(request)`. No server runs:
// each address is answered from the file at that path, and nothing else can be reached.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";

/**
 * The keys of a request that the pages use. `scene` and `draw_list` reach them as addresses.
 * @typedef {object} Request
 * @property {string} scene
 * @property {string} draw_list
 * @property {[number, number]} size
 * @property {[number, number, number, number]} clear
 * @property {number} samples
 * @property {boolean} mipmaps
 * @property {string | null} shading
 * @property {number | null} exposure
 * @property {number | null} time
 * @property {string | number | null} animation
 * @property {string | number | null} gltf_scene
 */

/**
 * A frame is the canvas's data URL.
 * @typedef {{ type: "frame", png: string, draw_calls?: object[] } | { type: "skip", reason: string }} Reply
 */

const ORIGIN = "http://refrast.localhost";
const FLAGS = [
  `--use-angle=${process.env.ANGLE ?? "swiftshader"}`,
  "--enable-unsafe-swiftshader",
  "--ignore-gpu-blocklist",
];

/** @param {URL} file */
const address = (file) => ORIGIN + file.pathname;

/**
 * Answers requests until standard input closes.
 * @param {import("../three/node_modules/playwright-core").BrowserType} chromium
 * @param {URL} module The page's module.
 * @param {Record<string, URL>} imports Its import map.
 */
export async function serve(chromium, module, imports) {
  const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  const page = await browser.newPage();
  page.on("console", (message) => console.error(message.text()));
  const map = Object.entries(imports).map(([name, file]) => [name, address(file)]);
  const body = `<script type="importmap">${JSON.stringify({ imports: Object.fromEntries(map) })}</script>`;
  await page.route("**", (route) => {
    const { origin, pathname } = new URL(route.request().url());
    if (origin !== ORIGIN) return route.abort();
    if (pathname === "/") return route.fulfill({ contentType: "text/html", body });
    const path = fileURLToPath(`file://${pathname}`);
    return route.fulfill(existsSync(path) ? { path } : { status: 404 });
  });
  await page.goto(ORIGIN);

  /** @type {(name: string, argument?: object) => Promise<any>} */
  const call = (name, argument) =>
    page.evaluate(async (job) => (await import(job.module))[job.name](job.argument), {
      module: address(module),
      name,
      argument,
    });
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const reply =
      request.type === "hello"
        ? { type: "hello", version: 1, format: "png", ...(await call("hello")) }
        : { id: request.id, ...(await draw(call, request).catch(failure)) };
    console.log(JSON.stringify(reply));
  }
  await browser.close();
}

/**
 * @param {(name: string, argument: object) => Promise<Reply>} call
 * @param {Request & { output: string }} request
 */
async function draw(call, request) {
  const [scene, draw_list] = [request.scene, request.draw_list].map((path) =>
    address(pathToFileURL(path)),
  );
  const reply = await call("draw", { ...request, scene, draw_list });
  if (reply.type === "skip") return reply;
  const { png, ...rest } = reply;
  await writeFile(request.output, Buffer.from(png.split(",")[1], "base64"));
  return rest;
}

/** @param {Error} error */
function failure(error) {
  console.error(error.stack);
  return { type: "error", message: error.message.split("\n")[0] };
}
