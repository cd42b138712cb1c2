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

const origin = await serve((request, response) => {
  const path = new URL(request.url ?? "", origin).pathname;
  try {
    assert(path.startsWith(SUBPATH));
    const file = join(DIST, path.slice(SUBPATH.length) || "index.html");
    const body = readFileSync(file);
    response.writeHead(200, { "content-type": TYPES[extname(file)] }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});

export const SITE = origin + SUBPATH;

// Without a UTF-8 locale, Chromium cannot open files whose names hold accents.
export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  env: { ...process.env, LC_ALL: "C.UTF-8" },
});
