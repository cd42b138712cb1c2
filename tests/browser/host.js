// The built site, served under a subpath, and a Chromium to open it in.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const DIST = process.env.SKIPMAP_DIST ?? join(PROJECT, "dist");
const SUBPATH = "/some/where/";
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

/**
 * @param {import("node:http").RequestListener} listener
 * @returns {Promise<string>} The origin, on loopback.
 */
export async function serve(listener) {
  const server = createServer(listener).unref();
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/**
 * @param {string} folder
 * @returns {Promise<string>} Its address.
 */
export async function serveFolder(folder) {
  const origin = await serve((request, response) => {
    const path = new URL(request.url ?? "", origin).pathname;
    try {
      assert(path.startsWith(SUBPATH));
      const file = join(folder, path.slice(SUBPATH.length) || "index.html");
      const body = readFileSync(file);
      response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  return origin + SUBPATH;
}

export const SITE = await serveFolder(DIST);
/** The same server under a name that the browser does not trust, as on a workshop's network. */
const PLAIN_HTTP_HOST = "workshop.test";
export const PLAIN_HTTP_SITE = SITE.replace("127.0.0.1", PLAIN_HTTP_HOST);

/** @returns {Promise<import("playwright-core").Browser>} */
export function launch() {
  // Without a UTF-8 locale, Chromium cannot open files whose names hold accents.
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  const args = [`--host-resolver-rules=MAP ${PLAIN_HTTP_HOST} 127.0.0.1`, `--proxy-bypass-list=${PLAIN_HTTP_HOST}`];
  return chromium.launch({ executablePath: process.env.CHROMIUM, env, args });
}
