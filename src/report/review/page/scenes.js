// Shows one scene at a time, so that only its pictures are decoded, and gives every action a key.

const sceneList = present(document.querySelector("nav"));
const links = [...sceneList.querySelectorAll("a")];
const cards = [...document.querySelectorAll("a")].filter((link) => link.matches(".card"));
const search = present(document.querySelector("aside")?.querySelector("input"));
const sceneOf = (/** @type {HTMLAnchorElement} */ link) => present(document.getElementById(link.hash.slice(1)));
let visit = 0;

async function showScene() {
  const thisVisit = ++visit;
  const named = document.getElementById(location.hash.slice(1));
  // A run of one scene has nothing to choose from.
  const isLone = links.length === 1 && !location.hash && !document.querySelector(".problem");
  const opening = isLone ? sceneOf(links[0]) : present(document.getElementById("overview"));
  const article = named?.matches("article") ? named : opening;
  viewers.splice(0).forEach((viewer) => viewer.close());
  for (const other of document.querySelectorAll("article")) other.hidden = other !== article;
  for (const link of links) link.ariaCurrent = sceneOf(link) === article ? "page" : null;
  const current = links.find((link) => link.ariaCurrent);
  // Tab passes over the list in one step, since `j` and `k` move within it.
  for (const link of links) link.tabIndex = link === (current ?? links[0]) ? 0 : -1;
  current?.scrollIntoView({ block: "nearest" });
  article.focus({ preventScroll: true });
  // On a narrow screen the list lies above the scene.
  scrollTo(0, current ? article.offsetTop : 0);
  for (const source of article.querySelectorAll(".pictures")) {
    const frame = await readFrame(source);
    if (thisVisit !== visit) return;
    const viewer = new Viewer(frame);
    source.toggleAttribute("hidden", true);
    source.after(viewer.element);
    viewer.layOut();
    if (viewers.push(viewer) === 1 && current) scrollTo(0, article.offsetTop);
  }
}

/** @param {number} offset */
function goToScene(offset) {
  const shown = links.filter((link) => !link.hidden);
  const next = shown[shown.findIndex((link) => link.hash === location.hash) + offset];
  if (next) location.hash = next.hash;
}

/**
 * Acts on the frame that has the focus, or else on the first that is in sight.
 * @param {(viewer: Viewer) => void} action
 */
function onViewer(action) {
  const focused = viewers.find((viewer) => viewer.element.contains(document.activeElement));
  const viewer = focused ?? viewers.find((one) => one.stage.getBoundingClientRect().bottom > 0);
  if (viewer) action(viewer);
}

/** @param {number} offset */
function goToFrame(offset) {
  const at = viewers.findIndex((viewer) => viewer.element.contains(document.activeElement));
  viewers[Math.max(0, at) + offset]?.stage.focus();
}

/** @type {Record<string, () => void>} */
const KEYS = {
  "j": () => goToScene(1),
  "k": () => goToScene(-1),
  "]": () => goToFrame(1),
  "[": () => goToFrame(-1),
  "o": () => { location.hash = "overview"; },
  "/": () => search.select(),
  "n": () => onViewer((viewer) => viewer.goToSpot(1)),
  "p": () => onViewer((viewer) => viewer.goToSpot(-1)),
  "m": () => onViewer(({ frame }) => frame.faults && toggleOverlay(frame.faults.kind)),
  "d": () => toggleOverlay("calls"),
  "+": () => onViewer((viewer) => viewer.zoomBy(2)),
  "=": () => onViewer((viewer) => viewer.zoomBy(2)),
  "-": () => onViewer((viewer) => viewer.zoomBy(0.5)),
  "0": () => onViewer((viewer) => viewer.zoomBy(0)),
};
Object.keys(MODES).forEach((mode, i) => { KEYS[i + 1] = () => chooseMode(mode); });

/** @type {Record<string, Place>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

addEventListener("keydown", (event) => {
  const { key, target } = event;
  // Many keyboards need AltGr or Option for brackets.
  const isBracket = (key === "[" || key === "]") && event.altKey;
  if (target === search || event.metaKey || ((event.ctrlKey || event.altKey) && !isBracket)) return;
  // The slider's handle, and whatever scrolls, need the arrows for themselves.
  const takesArrows = target instanceof Element && target.matches("input, .calls, .problems");
  if (Object.hasOwn(KEYS, key)) {
    event.preventDefault();
    KEYS[key]();
  } else if (Object.hasOwn(ARROWS, key) && !takesArrows) {
    onViewer((viewer) => {
      event.preventDefault();
      if (event.shiftKey) viewer.panByKey(ARROWS[key]);
      else viewer.movePointer(ARROWS[key]);
    });
  }
});

search.oninput = () => {
  const wanted = search.value.toLowerCase().split(/\s+/);
  for (const link of [...links, ...cards]) {
    const scene = sceneOf(link);
    const said = [...scene.querySelectorAll(":scope > :is(header, .cause, .summary)")];
    const words = [scene.dataset.kind, ...said.map((part) => part.textContent)].join(" ").toLowerCase();
    link.hidden = !wanted.every((word) => words.includes(word));
  }
};

search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  // Escape would also empty the filter, which is there for `j` and `k` to keep to.
  event.preventDefault();
  document.querySelectorAll("article").forEach((article) => article.hidden || article.focus());
  const first = links.find((link) => !link.hidden);
  if (event.key === "Enter" && first) location.hash = first.hash;
});

for (const command of document.querySelectorAll(".command")) {
  const [line, copy] = [present(command.querySelector("code")), present(command.querySelector("button"))];
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(line);
    await navigator.clipboard.writeText(line.textContent ?? "");
    copy.textContent = "Copied";
    setTimeout(() => { copy.textContent = "Copy"; }, 1500);
  };
}

for (const card of cards) {
  for (const name of ["actual", "difference"]) {
    const [color, alpha] = sceneOf(card).querySelector(`[data-picture=${name}]`)?.querySelectorAll("img") ?? [];
    if (!color) continue;
    const preview = Object.assign(element("img", ""), { src: color.src, alt: color.alt });
    if (alpha) preview.style.maskImage = `url(${alpha.src})`;
    present(card.firstElementChild).append(preview);
  }
}

document.body.classList.add("live");
addEventListener("hashchange", showScene);
showScene();
