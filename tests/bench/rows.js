// The answers that read a table's rows, from the request on a table that is open.
import assert from "node:assert/strict";
import { SITE } from "../browser/host.js";
import { choose, inNewBrowser, python, table } from "./harness.js";

/** @typedef {import("./harness.js").Figures} Figures */

const ROWS = 5_000_000;
const QUERIES = Array.from({ length: 30 }, (_, index) =>
  [`rider = ${index * 49_999}`, `zone = 'Sul' AND fare > ${300 + index}`, `day = '2026-03-${index + 1}'`].at(index % 3),
);

/**
 * @param {"scan" | "advise"} call
 * @param {object} question
 * @param {(answer: any) => void} check
 * @param {string} peer
 * @returns {Promise<Figures>}
 */
async function answered(call, question, check, peer) {
  const folder = table("large_files", ROWS);
  const figures = await inNewBrowser(SITE, async (page) => {
    await page.locator(".welcome").waitFor();
    const files = await choose(page, folder);
    await files.evaluate((files) => /** @type {any} */ (globalThis).skipmap.open(files));
    await page.locator(".answer[aria-busy=false]").waitFor();
    const { ms, answer } = await page.evaluate(
      async ({ call, question }) => {
        const start = performance.mark("start").startTime;
        const answer = await /** @type {any} */ (globalThis).skipmap[call](question);
        return { ms: performance.now() - start, answer };
      },
      { call, question },
    );
    check(answer);
    return { ms };
  });
  return { ...figures, [`${peer} ms`]: Number(python("peers.py", peer, folder)) };
}

/** @type {Record<string, () => Promise<Figures>>} */
export const ROW_READS = {
  verify: () =>
    answered(
      "scan",
      { where: "zone = 'Sul' AND fare > 100", verify: true },
      ({ verified }) => assert(0 < verified.matching && verified.matching < ROWS),
      "DuckDB count",
    ),
  suggest: () =>
    answered(
      "advise",
      { where: QUERIES, rows_per_file: 50_000 },
      ({ layout }) => assert.match(layout, /rider/),
      "delta-rs",
    ),
};
