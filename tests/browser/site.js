// Drives the built site, with tables on disk to drop on it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { launch, PROJECT, SITE } from "./host.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
export const fixtures = mkdtempSync(join(tmpdir(), "skipmap-"));
execFileSync("cargo", ["run", "--quiet", "--locked", "--example", "fixtures", fixtures], { cwd: PROJECT });

after(async () => {
  await browser.close();
  rmSync(fixtures, { recursive: true });
});

/**
 * Opens an address in a new profile.
 * @param {import("node:test").TestContext} test
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @param {(page: Page) => Promise<unknown>} [prepare] Runs before the page loads.
 * @returns {Promise<Page>}
 */
export async function follow(test, address, options, prepare) {
  const context = await browser.newContext({ locale: "en-US", viewport: { width: 1440, height: 900 }, ...options });
  test.after(() => context.close());
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(new URL(address, SITE).href);
  return page;
}

/**
 * Opens the first screen in a new profile.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @param {(page: Page) => Promise<unknown>} [prepare]
 * @returns {Promise<Page>}
 */
export async function visit(test, options, prepare) {
  const page = await follow(test, SITE, options, prepare);
  await page.locator(".welcome").waitFor();
  return page;
}

/**
 * A real drop from the desktop.
 * @param {Page} page
 * @param {...string} paths Within the fixtures, unless absolute.
 */
export async function drop(page, ...paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths.map((path) => resolve(fixtures, path)), dragOperationsMask: 1 };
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
  const deadline = Date.now() + 60_000;
  for (;;) {
    const [text = ""] = await page.locator(selector).allInnerTexts();
    const shown = text.replace(/\s+/g, " ").trim();
    if (expected.test(shown) || Date.now() > deadline) return assert.match(shown, expected);
    await page.waitForTimeout(25);
  }
}

/**
 * @param {Page} page
 * @param {string | RegExp} name
 */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/**
 * @param {Page} page
 * @param {string} name Of a button that saves a file.
 * @returns {Promise<string>} The file's path, among the fixtures.
 */
export async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  const path = join(fixtures, "saved", download.suggestedFilename());
  await download.saveAs(path);
  return path;
}
