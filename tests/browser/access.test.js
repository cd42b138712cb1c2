import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { follow, press, sees, visit } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

const ORDERS = "sample=orders&did=append,update&where=upper(status) = 'PAGO' AND estado = 'RS'";
// A link, what shows that it is ready, and the buttons to press then.
/** @type {[string, string, ...(string | RegExp)[]][]} */
const SCENES = [
  ["", ".welcome", "My table is in the cloud"],
  ["v=0", ".problem"],
  ["v=1&view=table", ".advice"],
  [`v=1&${ORDERS}`, ".hint", "Share", /^Settings/, "Open", "Change clustering keys"],
  [`v=1&${ORDERS}&list=1&verify=1`, ".bar-table"],
  ["v=1&sample=one-file&where=nope = 1", ".stale"],
  ["v=1&lesson=partitioning&step=1", ".outcomes", "Kilobytes", "Gigabytes"],
  [`v=1&${ORDERS}&view=layout&layout=CLUSTER BY (estado)&layout=PARTITIONED BY (status)`, ".map"],
  ["v=1&sample=workload&view=workload", ".shapes"],
  ["v=1&sample=lakehouse", ".storage-map", "Direct Lake"],
  ["v=1&sample=month&view=table", ".columns"],
  ["v=1&sample=month&view=history&retain=24&needed=20", ".commits"],
];

/**
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: Page, scene: string) => Promise<void>} check
 */
async function eachScene(t, options, check) {
  for (const [link, ready, ...buttons] of SCENES) {
    const page = await follow(t, `#${link}`, options);
    for (const button of [undefined, ...buttons]) {
      await (button ? press(page, button) : page.locator(ready).first().waitFor());
      await page.waitForFunction(() => !document.querySelector("[aria-busy=true], .waiting"));
      await check(page, `${link} ${button ?? ""}`);
      await page.keyboard.press("Escape");
    }
    await page.context().close();
  }
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`axe finds no violation in any view, ${colorScheme}`, async (t) => {
    const found = new Set();
    await eachScene(t, { colorScheme }, async (page) => {
      await page.evaluate(axe.source);
      for (const { id, nodes } of (await page.evaluate("axe.run()")).violations) {
        found.add(`${id}: ${nodes[0].target} ${nodes[0].failureSummary}`);
      }
    });
    assert.deepEqual([...found], []);
  });
}

test("nothing sticks out of a screen of 390 px, in either language", async (t) => {
  /** @type {string[]} */
  const tooWide = [];
  await eachScene(t, { viewport: { width: 390, height: 800 } }, async (page, scene) => {
    const fits = () =>
      document.documentElement.scrollWidth <= 390 &&
      (document.querySelector(".popover")?.getBoundingClientRect().left ?? 0) >= 0;
    for (const [button, next] of [
      ["PT", "pt-BR"],
      ["EN", "en"],
    ]) {
      if (!(await page.evaluate(fits))) tooWide.push(`${scene}, before ${button}`);
      await page.getByRole("button", { name: button, exact: true }).dispatchEvent("click");
      await page.locator(`html[lang=${next}]`).waitFor();
    }
  });
  assert.deepEqual(tooWide, []);
});

test("a lesson can be taken with the keyboard alone, and the focus always shows", async (t) => {
  const page = await visit(t);
  const enter = async (/** @type {string} */ name) => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      const [text, outline] = await page.evaluate(() => {
        const focused = document.activeElement ?? document.body;
        return [focused.textContent, getComputedStyle(focused).outlineStyle];
      });
      if (text !== name) continue;
      assert.equal(outline, "solid");
      return page.keyboard.press("Enter");
    }
    assert.fail(`Tab never reaches ${name}`);
  };
  await enter("1. Min and max");
  await sees(page, ".lesson", /Each bar/);
  await enter("A quarter or less");
  await sees(page, ".verdict", /^Right/);
  await enter("Next step");
  await sees(page, ".lesson", /same rows/);
  await enter("Share");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(":focus").innerText(), "Share");
});
