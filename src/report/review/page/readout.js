// What is known of the inspected pixel.

/** @param {Color} color */
function swatch(color) {
  const made = element("i", "swatch");
  made.style.background = cssColor(color);
  return made;
}

/** @param {Color} color */
function hexColor(color) {
  const channels = color.slice(0, color[3] === 255 ? 3 : 4);
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * @param {string} kind
 * @param {string} label
 * @param {(Node | string)[]} value
 */
function fact(kind, label, ...value) {
  return element("p", kind, element("small", "", label), element("span", "", ...value));
}

/** @param {Allowed} allowed */
function describeAllowed({ ranges, more }) {
  const parts = ranges.map((range, i) => {
    const ends = [...new Set(range.map(hexColor))].join(" to ");
    return element("b", "", i ? " or " : "", swatch(range[0]), ends);
  });
  return fact("allowed", "allowed", ...parts, more ? ` or ${more} more` : "");
}

/**
 * Only refrast's own rendering of today's scene has objects and draw calls, so the labels say whose
 * they are.
 * @param {Owners} owners
 * @param {Place} place
 */
function describeOwner({ picture, at }, [x, y]) {
  const whose = picture === "actual" ? "actual" : "refrast's";
  const owner = at(x, y);
  if (!owner) return [fact("object", `${whose} object`, "(background)")];
  const instance = owner.instance === null ? "" : `, instance ${owner.instance}`;
  return [
    fact("object", `${whose} object`, owner.object + instance),
    fact("draw-call", `${whose} draw call`, swatch(owner.color), `${owner.call}: ${owner.reason}`),
  ];
}

/**
 * @param {Frame} frame
 * @param {Place | null} place
 * @param {string} pane The pane that is pointed at, if any is.
 */
function describePixel({ pictures, marks, owners, allowedAt, width, height }, place, pane) {
  const [x, y] = place ?? [-1, -1];
  if (x < 0 || y < 0 || x >= width || y >= height) {
    const hint = "Point at a pixel, or press an arrow key, to see what drew it. Double-click to zoom, drag to pan.";
    return [element("p", "hint", `${width}×${height}. ${hint}`)];
  }
  const marked = marks.filter((mark) => mark.layer.at(x, y)?.[3]).map((mark) => ` ${mark.kind}`);
  const facts = [fact("pixel", "pixel", `${x}, ${y}`, element("em", "", ...marked))];
  for (const name of ["expected", "actual"]) {
    const color = pictures[name]?.at(x, y);
    if (color) facts.push(fact(name, name, swatch(color), hexColor(color)));
  }
  const allowed = allowedAt?.(x, y);
  if (allowed) facts.push(describeAllowed(allowed));
  // A golden keeps no objects, and today's may lie elsewhere.
  const isOnGolden = pane === "expected" && owners?.picture === "actual";
  if (owners && !isOnGolden) facts.push(...describeOwner(owners, [x, y]));
  return facts;
}

