#!/usr/bin/env node
// A refrast backend on three.js. docs/three.md is the guide, and page.mjs does the drawing.
import { chromium } from "playwright-core";

import { serve } from "../browser/host.mjs";

const build = import.meta.resolve("three");
await serve(chromium, new URL("page.mjs", import.meta.url), {
  three: new URL(build),
  "three/addons/": new URL("../examples/jsm/", build),
});
