// Tables, and a new browser for each measurement.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { launch, PROJECT } from "../browser/host.js";

/** @typedef {Awaited<ReturnType<Awaited<ReturnType<typeof launch>>["newPage"]>>} Page */
/** @typedef {Record<string, number>} Figures */

const HOME = process.env.SKIPMAP_BENCH ?? "";

/**
 * @param {string} script
 * @param {...string} options
 * @returns {string}
 */
export function python(script, ...options) {
  return execFileSync(join(HOME, "bin/python"), [join(PROJECT, "tests/bench", script), ...options]).toString();
}

/**
 * @param {string} kind A function of `workloads.py`.
 * @param {number} size
 * @returns {string} Its folder, which is written once.
 */
export function table(kind, size) {
  const folder = join(HOME, "tables", `${kind}-${size}`);
  if (!existsSync(folder)) {
    rmSync(`${folder}.new`, { recursive: true, force: true });
    python("workloads.py", kind, String(size), `${folder}.new`);
    renameSync(`${folder}.new`, folder);
  }
  return folder;
}

/**
 * @param {Page} page
 * @param {string} folder
 */
export async function choose(page, folder) {
  const input = await page.evaluateHandle(() => {
    document.body.insertAdjacentHTML("beforeend", "<input type=file webkitdirectory hidden>");
    return /** @type {HTMLInputElement} */ (document.body.lastElementChild);
  });
  await input.setInputFiles(folder, { timeout: 0 });
  // The page empties its own input too. Chromium saves the files of one that stays with every change of the address.
  return input.evaluateHandle((element) => {
    element.remove();
    return Array.from(element.files ?? []);
  });
}

/**
 * @param {Page} page
 * @param {"VmHWM" | "VmRSS"} field The peak, or the present.
 * @returns {Promise<number>} The tab's megabytes, as Linux counts them. Elsewhere, NaN.
 */
export async function memory(page, field) {
  const session = await page.context().browser()?.newBrowserCDPSession();
  const tabs = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo.filter((it) => it.type === "renderer");
  const kilobytes = (/** @type {string} */ path) =>
    existsSync(path) ? Number.parseInt(readFileSync(path, "utf8").split(`${field}:`)[1], 10) : Number.NaN;
  return Math.max(...(tabs ?? []).map((tab) => kilobytes(`/proc/${tab.id}/status`))) / 1024;
}

/**
 * @param {string} address
 * @param {(page: Page) => Promise<Figures>} work
 * @returns {Promise<Figures>} Its figures, with the page's longest task and the tab's peak memory.
 */
export async function inNewBrowser(address, work) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ locale: "en-US", viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(600_000);
    await page.goto(address);
    const tasks = await page.evaluateHandle(() => {
      /** @type {PerformanceEntry[]} */
      const seen = [];
      new PerformanceObserver((list) => seen.push(...list.getEntries())).observe({ type: "longtask" });
      return seen;
    });
    const figures = await work(page);
    const freeze = await tasks.evaluate((seen) => {
      const start = performance.getEntriesByName("start")[0]?.startTime ?? 0;
      return Math.max(0, ...seen.filter((task) => task.startTime >= start).map((task) => task.duration));
    });
    return { ...figures, "freeze ms": freeze, "peak MB": await memory(page, "VmHWM") };
  } finally {
    await browser.close();
  }
}

/**
 * @param {number[]} numbers
 * @returns {number}
 */
export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}
