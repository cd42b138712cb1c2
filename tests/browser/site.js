// The built site, served under a subpath and driven in Chromium, with tables on disk to drop on it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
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

export const fixtures = mkdtempSync(join(tmpdir(), "skipmap-"));
execFileSync("cargo", ["run", "--quiet", "--locked", "--example", "fixtures", fixtures], { cwd: PROJECT });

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

// Without a UTF-8 locale, Chromium cannot open files whose names hold accents.
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  env: { ...process.env, LC_ALL: "C.UTF-8" },
});
after(async () => {
  await browser.close();
  rmSync(fixtures, { recursive: true });
});

/**
 * Opens the first screen in a new profile.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @param {(page: Page) => Promise<unknown>} [prepare] Runs before the page loads.
 * @returns {Promise<Page>}
 */
export async function visit(test, options, prepare) {
  const context = await browser.newContext({ locale: "en-US", viewport: { width: 1440, height: 900 }, ...options });
  test.after(() => context.close());
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(origin + SUBPATH);
  await page.locator(".welcome").waitFor();
  return page;
}

/**
 * A real drop from the desktop.
 * @param {Page} page
 * @param {...string} paths Within the fixtures.
 */
export async function drop(page, ...paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths.map((path) => join(fixtures, path)), dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 500, data });
  }
}

/**
 * Waits until the first element at `selector` shows the text.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp} expected
 */
export async function sees(page, selector, expected) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const [text = ""] = await page.locator(selector).allInnerTexts();
    const shown = text.replace(/\s+/g, " ").trim();
    if (expected.test(shown) || Date.now() > deadline) return assert.match(shown, expected);
    await page.waitForTimeout(25);
  }
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}
