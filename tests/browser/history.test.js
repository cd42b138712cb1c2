import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drop, press, sees, visit } from "./site.js";

/**
 * Drops the sample as a download, whose files have lost their times, and goes to the day after its last commit.
 * @param {import("node:test").TestContext} t
 * @param {string} path
 */
async function history(t, path = "vendas") {
  const page = await visit(t);
  await drop(page, path);
  await press(page, "History and VACUUM");
  await page.locator(".timeline").waitFor();
  await page.getByLabel("Now (UTC)").fill("2027-01-01T00:00");
  await sees(page, "h1", /^VACUUM frees (about )?[\d.]+ \wB; versions \d+–28 stop working$/);
  return page;
}

test("the sample opens on what VACUUM frees, with the stranger set apart", async (t) => {
  const page = await visit(t);
  await page.getByRole("button", { name: /A month of upkeep/ }).click();
  await sees(page, "h1", /^VACUUM frees [\d.]+ \wB; versions \d+–\d+ stop working$/);
  await sees(page, ".risky", /notes\.txt .* Never committed It does not look like table data/);
  await sees(page, ".files", /Removed by OPTIMIZE \(version 29\) on/);
  await sees(page, ".commits", /14–15 .* VACUUM/);
  await press(page, "PT");
  await sees(page, "h1", /^O VACUUM libera [\d,]+ \wB; as versões \d+–\d+ deixam de funcionar$/);
});

test("a typed retention warns, follows the platform, and gives the commands", async (t) => {
  const page = await history(t);
  await sees(page, ".headline", /ages by the log's clock/);
  const box = page.getByLabel("SQL", { exact: true });
  await box.fill("vacuum loja.vendas retain 2 months");
  await sees(page, "#vacuum-message", /^Write a period as 168 HOURS or 7 DAYS/);
  await box.fill("vacuum loja.vendas\nretain 0 hours dry run; -- now");
  await sees(page, ".banner.problem", /^A retention of 0 hours can corrupt .* concurrent .*retentionDurationCheck/);
  await sees(page, ".commands", /enabled = false; VACUUM loja\.vendas RETAIN 0 HOURS DRY RUN;.*RETAIN 0 HOURS; SET/);

  await page.getByRole("slider").focus();
  for (let step = 0; step < 4; step++) await page.keyboard.press("ArrowRight");
  await sees(page, ".banner.caution", /^From Delta 4\.1, RETAIN is ignored\. Shown is the worse case/);
  assert.equal(await box.inputValue(), "VACUUM loja.vendas RETAIN 24 HOURS DRY RUN");
  await sees(page, "h1", /28 of versions 2–33 stop working$/);
  await press(page, "Confirm");
  await sees(page, ".banner.caution", /^Delta 4\.1 or later ignores RETAIN/);
  await sees(page, "h1", /–28 stop working$/);
  await press(page, "Try it as the property");
  await sees(page, "h1", /28 of versions 2–33 stop working$/);
  await press(page, "PySpark");
  await sees(page, ".commands", /spark\.sql\("ALTER TABLE loja\.vendas SET TBLPROPERTIES .*'interval 24 hours'/);
});

test("a version opens everywhere, and can be kept", async (t) => {
  const page = await history(t);
  await page.getByTitle("Open version 28").click();
  await sees(page, ".open-version", /^Version 28 is open broken by this run/);
  await page.getByLabel(/^Still needed/).check();
  await sees(page, ".banner.problem", /^Version 28 is still needed, and this run does not keep it/);
  await page.getByRole("button", { name: /^Try \d+ hours$/ }).click();
  await sees(page, ".banner:has-text('Unmark')", /^This run keeps version 28/);

  await press(page, "See what a query reads here");
  await page.getByLabel("WHERE").fill("estado = 'RS'");
  await sees(page, "h1", /^Reads (\d+) of \1 files/);
  await press(page, "History and VACUUM");
  await page.getByTitle(/^Version 29 · OPTIMIZE/).click();
  await sees(page, ".open-version", /^Version 29 is open/);
  await press(page, "Skipping");
  await sees(page, "h1", /^Reads [12] of 9 files/);
});

test("the log alone gives an estimate, an empty list is normal, and the list exports", async (t) => {
  const page = await history(t, "vendas/_delta_log");
  await sees(page, ".headline", /Estimated from the log .* untracked files cannot be seen/);
  const download = page.waitForEvent("download");
  await press(page, "Export CSV");
  assert.match(
    readFileSync(await (await download).path(), "utf8"),
    /\ndelete,part-\d+\.snappy\.parquet,\d+,removed,,29,OPTIMIZE,/,
  );
  await page.getByLabel("Now (UTC)").fill("2026-12-13T00:00");
  await sees(
    page,
    ".headline",
    /^VACUUM has nothing to delete That is normal: .* The first can go on Dec 13, 2026 12:00/,
  );
});

test("a script gets the list, or Spark's refusal", async (t) => {
  const page = await history(t);
  const vacuum = (/** @type {object} */ options) =>
    page.evaluate(`skipmap.vacuum(${JSON.stringify(options)}).catch((error) => error.message)`);
  const answer = /** @type {any} */ (await vacuum({ now: Date.UTC(2027, 0, 1), clock: "log" }));
  assert.equal(answer.oldest_readable_version, 29);
  assert.equal(answer.delete.find((/** @type {any} */ file) => file.path === "notes.txt").risk, "not_table_data");
  assert.match(String(await vacuum({ retain_hours: 1, delta_release: "4.0" })), /under the table's 168 hours/);
});
