#!/usr/bin/env node
// A refrast backend on PixiJS. page.mjs does the drawing.
import { chromium } from "playwright-core";

import { serve } from "../browser/host.mjs";

await serve(chromium, new URL("page.mjs", import.meta.url), {
  "pixi.js": new URL("../dist/pixi.mjs", import.meta.resolve("pixi.js")),
});
