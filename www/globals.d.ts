// What the page's classic scripts share.

/** From `app.js`, which wasm-bindgen writes. */
declare function wasm_bindgen(options: { module_or_path: ArrayBuffer }): Promise<unknown>;

/** From `loader.js`. */
declare function download(name: string): Promise<Response>;
