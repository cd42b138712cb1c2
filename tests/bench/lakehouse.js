// Opening a lakehouse of many tables.
import { SITE } from "../browser/host.js";
import { theirs } from "./answers.js";
import { choose, inNewBrowser, python, table } from "./harness.js";

/** @typedef {import("./harness.js").Figures} Figures */

/**
 * @param {number} tables Of 1,000 files each.
 * @returns {Promise<Figures>}
 */
function listed(tables) {
  return inNewBrowser(SITE, async (page) => {
    await page.locator(".welcome").waitFor();
    const files = await choose(page, table("lakehouse", tables));
    return files.evaluate(async (files) => {
      const start = performance.mark("start").startTime;
      const until = async (/** @type {string} */ selector) => {
        while (!document.querySelector(selector)) await new Promise((later) => setTimeout(later, 10));
        return performance.now() - start;
      };
      /** @type {any} */ (globalThis).skipmap.open(files);
      return { "first rows ms": await until(".tables tbody tr"), ms: await until(".storage-map") };
    });
  });
}

/** @type {Record<string, () => Promise<Figures>>} */
export const LAKEHOUSES = {
  lakehouse: async () => ({
    ...(await listed(200)),
    "reads alone ms": await theirs("reads alone", table("lakehouse", 200)),
    "delta-rs ms": Number(python("peers.py", "delta-rs loop", table("lakehouse", 200))),
  }),
  "lakehouse-tenfold": () => listed(2_000),
};
