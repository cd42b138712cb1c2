// From files handed over to the first answer, for Skipmap and for its peers.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PROJECT, SITE, serveFolder } from "../browser/host.js";
import { choose, inNewBrowser, median, python } from "./harness.js";

/** @typedef {import("./harness.js").Figures} Figures */
/** @typedef {{ depth?: "files" | "row_groups", layout?: string }} Question */

const TESTS = await serveFolder(join(PROJECT, "tests"));

/**
 * Runs in the page.
 * @param {{ files: File[] } & Question} job
 * @returns {Promise<[number, number][]>} For each of four predicates, or one layout: the milliseconds and the answer.
 */
async function ask({ files, depth, layout }) {
  const { skipmap } = /** @type {any} */ (globalThis);
  await new Promise((later) => setTimeout(later));
  let last = performance.mark("start").startTime;
  await skipmap.open(files);
  /** @type {[number, number][]} */
  const results = [];
  for (const first of layout ? [0] : [1000, 2000, 3000, 4000]) {
    const answer = layout
      ? (await skipmap.simulate({ layout, rows_per_file: 50_000, where: ["rider = 42"] })).rows
      : (await skipmap.scan({ depth, where: `trip BETWEEN ${first} AND ${first + 999}` })).files.read;
    results.push([performance.now() - last, answer]);
    last = performance.now();
  }
  return results;
}

/**
 * @param {string} folder
 * @param {Question} question
 * @param {number} expected The files read, or the rows laid out.
 * @returns {Promise<Figures>}
 */
export function ours(folder, question, expected) {
  return inNewBrowser(SITE, async (page) => {
    await page.locator(".welcome").waitFor();
    const [first, ...later] = await page.evaluate(ask, { files: await choose(page, folder), ...question });
    for (const [, answer] of [first, ...later]) assert.equal(answer, expected);
    return { ms: first[0], ...(later.length > 0 && { "next predicate ms": median(later.map(([ms]) => ms)) }) };
  });
}

/**
 * @param {string} folder Of a table that is just over the limit on files.
 * @returns {Promise<Figures>}
 */
export function refused(folder) {
  return inNewBrowser(SITE, async (page) => {
    await page.locator(".welcome").waitFor();
    const [files, start] = [await choose(page, folder), performance.now()];
    const opening = files.evaluate((files) => /** @type {any} */ (globalThis).skipmap.open(files));
    await assert.rejects(opening, /over the limit of 5,000,000 files/);
    return { ms: performance.now() - start };
  });
}

/**
 * @param {string} peer
 * @param {string} folder
 * @returns {Promise<number>} Its milliseconds.
 */
export async function theirs(peer, folder) {
  if (peer !== "hyparquet" && peer !== "reads alone") return Number(python("peers.py", peer, folder));
  const library = peer === "hyparquet" ? `${TESTS}browser/node_modules/hyparquet/src/index.js` : undefined;
  const script = `${TESTS}bench/peer-worker.js`;
  const { ms } = await inNewBrowser(script, async (page) =>
    page.evaluate(
      async ({ script, library, files }) => {
        const worker = new Worker(script, { type: "module" });
        const send = (/** @type {object} */ message) =>
          new Promise((done) => Object.assign(worker, { onmessage: done }).postMessage(message));
        await send({ library });
        const start = performance.now();
        await send({ files });
        return { ms: performance.now() - start };
      },
      { script, library, files: await choose(page, folder) },
    ),
  );
  return ms;
}
