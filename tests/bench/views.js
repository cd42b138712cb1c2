// What a person does on the page, from the action until the answer is shown.
import { SITE } from "../browser/host.js";
import { choose, inNewBrowser, median, memory, table } from "./harness.js";

/** @typedef {import("./harness.js").Page} Page */
/** @typedef {import("./harness.js").Figures} Figures */

/**
 * @param {Page} page
 * @param {string} selector Of an element whose text the action changes.
 * @param {() => Promise<unknown>} action
 * @returns {Promise<number>} Milliseconds.
 */
async function timed(page, selector, action) {
  const before = await page.evaluate((selector) => document.querySelector(selector)?.textContent, selector);
  const start = performance.now();
  await action();
  const hasChanged = (/** @type {{ selector: string, before?: string }} */ { selector, before }) =>
    (document.querySelector(selector)?.textContent ?? before) !== before &&
    !document.querySelector(".answer[aria-busy=true]");
  await page.waitForFunction(hasChanged, { selector, before });
  return performance.now() - start;
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {(turn: number) => Promise<unknown>} action
 * @returns {Promise<number>} The median of five turns, a second apart.
 */
async function repeated(page, selector, action) {
  const times = [];
  for (let turn = 1; turn <= 5; turn++) {
    await page.waitForTimeout(1000);
    times.push(await timed(page, selector, () => action(turn)));
  }
  return median(times);
}

/**
 * @param {string} folder
 * @param {(page: Page, press: (name: string) => Promise<void>) => Promise<Figures>} work
 * @returns {Promise<Figures>}
 */
function onTable(folder, work) {
  return inNewBrowser(SITE, async (page) => {
    await page.locator("[webkitdirectory]").setInputFiles(folder);
    await page.locator("h1", { hasText: "Reads" }).waitFor();
    await page.evaluate(() => performance.mark("start"));
    return work(page, (name) => page.getByRole("button", { name, exact: true }).click());
  });
}

/** @type {Record<string, () => Promise<Figures>>} */
export const VIEWS = {
  chart: () =>
    onTable(table("checkpoint", 1_000_000), async (page, press) => {
      const type = (/** @type {number} */ turn) => page.locator("#where").fill(`trip < ${turn}0000000`);
      return {
        "new column ms": await timed(page, "h1", () => type(9)),
        "next predicate ms": await repeated(page, "h1", type),
        "select ms": await repeated(page, ".reason", () => page.locator(".chart").press("ArrowDown")),
        "list ms": await timed(page, "tbody:has([aria-rowindex])", () => press("List")),
        "scroll ms": await repeated(page, ".scroller", (turn) =>
          page.locator(".scroller").evaluate((list, turn) => list.scrollTo(0, turn * 1_000_000), turn),
        ),
        "sort ms": await timed(page, ".scroller", () => press("Size")),
      };
    }),
  "long-list": () =>
    onTable(table("checkpoint", 100_000), async (page) => {
      const values = Array.from({ length: 20_000 }, (_, index) => index * 977);
      return { ms: await timed(page, "h1", () => page.locator("#where").fill(`trip IN (${values.join(", ")})`)) };
    }),
  zoom: () =>
    onTable(table("small_files", 50_000), async (page, press) => ({
      "all row groups ms": await timed(page, ".bars", () => press("Row groups")),
      "all files ms": await timed(page, ".bars", () => press("Files")),
      "one file ms": await timed(page, ".bars", () => page.locator(".chart").press("Enter")),
    })),
  slider: () =>
    onTable(table("tombstones", 1_000_000), async (page, press) => {
      const first = await timed(page, ".timeline-axis", () => press("History and VACUUM"));
      await page.locator("[type=datetime-local]").fill("2026-01-13T00:00");
      return {
        "history ms": first,
        "slide ms": await repeated(page, "h1", () => page.locator("[type=range]").press("ArrowLeft")),
      };
    }),
  "twenty-tables": () =>
    inNewBrowser(SITE, async (page) => {
      await page.locator(".welcome").waitFor();
      const folders = [
        table("checkpoint", 100_000),
        table("wide_file", 1_000),
        table("commits", 5_000),
        table("small_files", 5_000),
      ];
      const tables = [];
      for (const folder of folders) tables.push(await choose(page, folder));
      await page.evaluate(() => performance.mark("start"));
      /** @type {Figures} */
      const figures = {};
      for (let opened = 1; opened <= 20; opened++) {
        await tables[opened % 4].evaluate(async (files) => {
          const { skipmap } = /** @type {any} */ (globalThis);
          await skipmap.open(files);
          await skipmap.scan({ where: "trip < 1000" });
        });
        if (opened % 4 === 0) figures[`MB after ${opened}`] = await memory(page, "VmRSS");
      }
      return figures;
    }),
};
