import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drop, follow, press, saved, sees, visit } from "./site.js";

test("the sample lakehouse is ranked, sorted and searched, and Back returns to its list", async (t) => {
  const page = await visit(t);
  await press(page, /A lakehouse of eight tables/);
  await sees(page, "h1", /^1 of 8 tables causes about \d+% of the avoidable reading$/);
  await sees(page, ".headline", /No query of the workload names these tables \(2\): inventory, prices/);
  await sees(page, ".tables tbody", /^sales Avoidable reading .* customers Dead files .* shipments/);
  await press(page, "Files");
  await sees(page, ".tables tbody", /^events Small files .* 3,600 /);
  await page.getByLabel("Find a table").fill("ICE");
  await sees(page, ".tables tbody", /^prices Too many partitions [^a-z]*$/);
  await page.getByLabel("Find a table").fill("");
  await press(page, "Direct Lake");
  await sees(page, ".tables tbody", /^events Small files ≥ ?3\.6 times the limit/);
  await page.getByLabel("Fabric capacity").selectOption("F64");
  await sees(page, "main", /On F64, .* 5,000 files.* Tables past a guardrail: /);
  await press(page, "customers");
  await sees(page, ".table-facts", /24 files/);
  await page.waitForURL(/table=/);
  const other = await follow(t, page.url());
  await sees(other, ".table-facts", /24 files/);
  await page.goBack();
  await sees(page, "h1", /^1 of 8 tables/);
});

test("the plan follows the ticks, the platform and the location, on a phone too", async (t) => {
  const page = await follow(t, "#v=1&sample=lakehouse&screen=lakehouse", { viewport: { width: 390, height: 800 } });
  await sees(page, ".plan pre", /^OPTIMIZE events; REORG TABLE inventory APPLY \(PURGE\);$/);
  await sees(page, ".plan", /VACUUM customers\. This deletes .* cannot be undone.* folder is not all here/);
  await page.getByLabel("VACUUM customers").check();
  await page.getByLabel("OPTIMIZE events").uncheck();
  await page.getByLabel("Platform").selectOption("Databricks");
  await page.getByLabel("Catalog, schema or path").fill("prod.shop");
  await page.keyboard.press("Enter");
  await sees(
    page,
    ".plan pre",
    /^ANALYZE TABLE prod\.shop\.legacy_orders .* \(PURGE\); VACUUM prod\.shop\.customers;$/,
  );
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
});

test("a report is handed on, and compared with later tables", async (t) => {
  const page = await follow(t, "#v=1&sample=lakehouse");
  await sees(page, "h1", /^1 of 8 tables/);
  const report = readFileSync(await saved(page, "Save the report as Markdown"), "utf8");
  assert.match(
    report,
    /^# \*\*1 of 8\*\* .*\| `events` \*\*Small files\*\* \|.*## Direct Lake.*- \[ \] VACUUM.*```sql/s,
  );
  const csv = readFileSync(await saved(page, "Save all tables as CSV"), "utf8");
  assert.match(csv, /\r\nlegacy_orders,true,avoidable_reading no_statistics,/);
  const analysis = await saved(page, "Save the analysis");
  await drop(page, "shop");
  await sees(page, "h1", /^This folder holds 3 tables$/);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Compare with a saved analysis")]);
  await chooser.setFiles(analysis);
  await sees(page, ".headline", /Since the analysis of .* New tables: .*stores.* Tables that are gone: /);
  await sees(page, ".tables tbody", /^sales −\d+ GB −714 /);
});
