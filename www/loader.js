// Starts the page, and gives it a way to start the worker. Old browsers must get as far as their message,
// so this file keeps to the syntax of 2017.

const BUILD = new URL(/** @type {HTMLScriptElement} */ (document.currentScript).src || location.href).search;

/**
 * One of the site's files. The offline page holds them itself, gzipped.
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function download(name) {
  const embedded = document.getElementById(name);
  if (embedded) {
    const letters = atob(String(embedded.textContent));
    const bytes = new Uint8Array(letters.length).map((_, place) => letters.charCodeAt(place));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  }
  const response = await fetch(name + BUILD);
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response;
}

/**
 * The page's Content-Security-Policy binds a worker made from a blob, and would not bind one loaded from a URL.
 * @param {{ script: Blob, module: WebAssembly.Module }} engine
 * @param {string} [name]
 * @returns {Promise<Worker>} Once it is listening.
 */
async function startWorker(engine, name) {
  const url = URL.createObjectURL(engine.script);
  const worker = new Worker(url, { name });
  worker.postMessage(engine);
  await new Promise((ready, fail) => {
    worker.addEventListener("message", ready, { once: true });
    worker.addEventListener("error", fail, { once: true });
  }).finally(() => URL.revokeObjectURL(url));
  return worker;
}

// Runs in a worker, after wasm-bindgen's glue. The first message is the engine, from which it starts its pool.
const BOOT = `
${startWorker}
onmessage = ({ data }) => {
  onmessage = null;
  self.startPoolWorker = () => startWorker(data, "pool");
  wasm_bindgen({ module_or_path: data.module }).then(() => postMessage(null), reportError);
};`;

/** @type {Promise<[string, WebAssembly.Module]> | undefined} */
let engine;

/** @returns {Promise<[string, WebAssembly.Module]>} The worker's glue and its module. A failure is not kept. */
function loadEngine() {
  if (engine) return engine;
  engine = Promise.all([
    download("worker.js").then((response) => response.text()),
    // It compiles as it arrives, whatever type the host gives the file.
    download("worker_bg.wasm").then(({ body }) =>
      WebAssembly.compileStreaming(new Response(body, { headers: { "Content-Type": "application/wasm" } })),
    ),
  ]);
  engine.catch(() => {
    engine = undefined;
  });
  return engine;
}

/** @returns {Promise<Worker>} */
async function startSkipmapWorker() {
  const [glue, module] = await loadEngine();
  return startWorker({ script: new Blob([glue, BOOT], { type: "text/javascript" }), module });
}

// A module of one function, which makes a vector.
const SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11];

/** @returns {string[]} What the page needs and this browser lacks. */
function missingFeatures() {
  const has = {
    WebAssembly: typeof WebAssembly === "object",
    "WebAssembly SIMD": typeof WebAssembly === "object" && WebAssembly.validate(new Uint8Array(SIMD)),
    "Web Workers": typeof Worker === "function",
    ResizeObserver: typeof ResizeObserver === "function",
    DecompressionStream: typeof DecompressionStream === "function" || !document.getElementById("app_bg.wasm"),
    "CSS nesting": CSS.supports("selector(&)"),
  };
  return Object.entries(has)
    .filter(([, isThere]) => !isThere)
    .map(([name]) => name);
}

/**
 * @param {string} id Of a message in `index.html`.
 * @param {string} cause
 */
function giveUp(id, cause) {
  for (const part of Array.from(document.querySelectorAll(".starting > div"))) {
    part.toggleAttribute("hidden", part.id !== id);
    for (const place of Array.from(part.querySelectorAll("code"))) place.textContent = cause;
  }
}

/** @param {string} cause Why the page's own code has stopped. */
function showCrash(cause) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("crash"));
  const message = /** @type {Element} */ (template.content.children[0].cloneNode(true));
  for (const place of Array.from(message.querySelectorAll("code"))) place.textContent = cause;
  for (const button of Array.from(message.querySelectorAll("button"))) button.onclick = () => location.reload();
  document.body.replaceChildren(message);
}

async function start() {
  const missing = missingFeatures();
  if (missing.length > 0) return giveUp("unsupported", missing.join(", "));
  const wasm = await (await download("app_bg.wasm")).arrayBuffer();
  // Only now, so that on a slow line the first screen has the bandwidth.
  loadEngine();
  await wasm_bindgen({ module_or_path: wasm });
}

/** @param {unknown} error */
function failToStart(error) {
  giveUp("failed", String(error));
}

Object.assign(window, { download, loadEngine, startSkipmapWorker, showCrash, failToStart });
// Until the page takes files, a drop would make the browser open the file in its place.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer || !document.querySelector(".starting")) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = "none";
});
addEventListener("DOMContentLoaded", () => start().catch(failToStart));
