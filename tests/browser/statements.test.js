// Whole statements on a lakehouse of three tables. `tests/native/support/shop.rs` describes their rows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { drop, follow, press, sees, visit } from "./site.js";

/**
 * @param {import("node:test").TestContext} t
 * @param {string} sql
 */
async function onSales(t, sql) {
  const page = await visit(t);
  await drop(page, "shop");
  await press(page, "sales");
  await page.getByLabel("WHERE").fill(sql);
  return page;
}

test("each scan is listed, and can be charted and verified", async (t) => {
  const page = await onSales(t, "SELECT * FROM sales WHERE id = 3 UNION ALL SELECT * FROM sales WHERE id > 45");
  await sees(page, "h1", /^Reads 3 of 6 files in 2 scans/);
  await sees(page, ".scans [aria-pressed=true]", /id = 3.* 1 of 6 files/);
  await press(page, /id > 45/);
  await sees(page, ".funnel", /File statistics 2 of 6 files/);
  await press(page, "Verify on the rows");
  await sees(page, ".scans [aria-pressed=true]", /id > 45.* 2 of 6 files.* 14 rows/);
});

test("a statement about another table offers that table, and keeps its text there", async (t) => {
  const page = await onSales(t, "SELECT * FROM updates WHERE id = 12");
  await sees(page, "h1", /^This statement has no scan of sales/);
  await press(page, "See what it reads of updates");
  await sees(page, "h1", /^Reads 1 of 1 file/);
  assert.equal(await page.getByLabel("WHERE").inputValue(), "SELECT * FROM updates WHERE id = 12");
});

test("a table under another name is taken for the open one, until the user says otherwise", async (t) => {
  const page = await visit(t);
  await drop(page, "shop/sales");
  await page.getByLabel("WHERE").fill("SELECT * FROM gold.facts f JOIN dim d ON f.store = d.key WHERE f.id < 10");
  await sees(page, ".table-choice", /gold.facts is taken to be the open table, sales/);
  await sees(page, "h1", /1 of 6 files/);
  await page.getByLabel("In the statement, this table is").selectOption("");
  await sees(page, "h1", /has no scan of sales/);
});

test("parameters become fields, a bad value keeps the answer, and a link holds the values", async (t) => {
  const page = await onSales(t, 'spark.sql(f"""SELECT * FROM sales WHERE day = :day AND id >= {least}""")');
  await sees(page, "h1", /^Reads at most 6 of 6 files/);
  await page.getByLabel("day").fill("2026-01-02");
  await page.getByLabel("least").fill("15");
  await sees(page, "h1", /^Reads 1 of 6 files/);
  const link = await page.waitForURL(/least/).then(() => page.url());
  await page.getByLabel("least").fill("15 +");
  await page.locator(".headline .badge").waitFor();
  await sees(page, "h1", /^Reads 1 of 6 files/);

  const other = await follow(t, link);
  await other.locator(".welcome").waitFor();
  await drop(other, "shop");
  await sees(other, "h1", /^Reads 1 of 6 files/);
  assert.equal(await other.getByLabel("day").inputValue(), "2026-01-02");
});

test("with ANSI mode off, a list of text skips nothing until the hint types it", async (t) => {
  const page = await onSales(t, "day IN ('2026-01-02', '2026-01-03')");
  await sees(page, "h1", /^Reads 2 of 6 files/);
  await press(page, /^Settings/);
  await page.getByLabel("ANSI mode").selectOption({ label: "Off" });
  await page.keyboard.press("Escape");
  await sees(page, "h1", /^Reads 6 of 6 files/);
  await sees(page, ".headline", /assumes that ANSI mode is off/);
  await press(page, "Use these constants");
  await sees(page, "h1", /^Reads 2 of 6 files/);
});

test("dynamic pruning stands beside the static figure", async (t) => {
  const page = await onSales(t, "SELECT * FROM sales JOIN stores ON region = area WHERE name = 'Recife'");
  await sees(page, "h1", /^Reads at most 6 of 6 files/);
  await sees(page, ".run-time", /Spark first reads stores.* 3 of 6 files/);
});

test("a MERGE shows what it rewrites, and the offered condition skips what it promised", async (t) => {
  const page = await onSales(t, "MERGE INTO sales t USING updates s ON t.id = s.id WHEN MATCHED THEN DELETE");
  await sees(page, ".run-time", /rewrites 2 files.* copies 17 rows to change 3\..* it scans 2 files/);
  await press(page, "Add it to ON");
  await sees(page, ".run-time", /It scans 2 files for rows to change/);
});
