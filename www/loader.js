// Starts the page, and gives it a way to start the worker.

/**
 * @param {string} name
 * @returns {string} The address of one of the site's files, with this build's id.
 */
function address(name) {
  return new URL(name + new URL(import.meta.url).search, import.meta.url).href;
}

/**
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function download(name) {
  const response = await fetch(address(name));
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return response;
}

// Runs in the worker, after wasm-bindgen's glue. The first message is the compiled engine.
const BOOT = `
onmessage = ({ data }) => {
  onmessage = null;
  wasm_bindgen({ module_or_path: data }).then(() => postMessage(null), reportError);
};`;

/** @type {Promise<[string, WebAssembly.Module]> | undefined} */
let engine;

/** @returns {Promise<[string, WebAssembly.Module]>} The worker's glue and its module. A failure is not kept. */
function loadEngine() {
  engine ??= Promise.all([
    download("worker.js").then((response) => response.text()),
    download("worker_bg.wasm").then(async (response) => WebAssembly.compile(await response.arrayBuffer())),
  ]);
  engine.catch(() => {
    engine = undefined;
  });
  return engine;
}

/**
 * The page's Content-Security-Policy binds a worker made from a blob, and would not bind one loaded from a URL.
 * @returns {Promise<Worker>} Once it is listening.
 */
async function startSkipmapWorker() {
  const [glue, module] = await loadEngine();
  const script = URL.createObjectURL(new Blob([glue, BOOT], { type: "text/javascript" }));
  const worker = new Worker(script);
  worker.postMessage(module);
  await new Promise((ready, fail) => {
    worker.addEventListener("message", ready, { once: true });
    worker.addEventListener("error", fail, { once: true });
  }).finally(() => URL.revokeObjectURL(script));
  return worker;
}

Object.assign(globalThis, { startSkipmapWorker });
const [app, wasm] = await Promise.all([
  import(address("app.js")),
  download("app_bg.wasm").then((response) => response.arrayBuffer()),
]);
// Only now, so that on a slow line the first screen has all the bandwidth.
loadEngine();
await app.default({ module_or_path: wasm });
