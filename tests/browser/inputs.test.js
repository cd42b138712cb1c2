import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drop, fixtures, press, sees, visit } from "./site.js";

test("a zip opens, and a date typed the local way is offered as SQL", async (t) => {
  const page = await visit(t);
  await drop(page, "download.zip");
  const box = page.getByLabel("WHERE");
  await box.fill("estado = 'RS' AND data >= 01/02/2026");
  await sees(page, ".sql-message", /^This could mean '2026-02-01' or '2026-01-02'/);
  await press(page, "Use '2026-02-01'");
  await sees(page, "h1", /^Reads 2 of 24 files/);
  await box.fill('col("estado") == "RS"');
  await sees(page, ".sql-message", /^This looks like PySpark\. The box takes SQL/);
});

test("a predicate at the limits of depth and length is answered", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await page.getByLabel("WHERE").fill(`pedido_id = 1 AND ${"abs(".repeat(190)}valor${")".repeat(190)} >= 0`);
  await sees(page, "h1", /^Reads 1 of 24 files/);
  await page.getByLabel("WHERE").fill(`pedido_id IN (${Array.from({ length: 10_000 }, (_, n) => n + 1)})`);
  await sees(page, "h1", /^Reads 4 of 24 files/);
});

test("data files dropped after the log join it, and outlive the worker", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo/_delta_log");
  await page.getByLabel("WHERE").fill("pedido_id = 1");
  await sees(page, ".funnel", /add the data files to see/);
  await drop(page, "vendas_demo/part-00000.snappy.parquet");
  await sees(page, ".funnel", /Row groups 1 of 4 row groups/);
  await page.workers()[0].evaluate(() => {
    setTimeout(() => reportError(new Error("out of memory")), 50);
  });
  await sees(page, "[role=alert]", /started again/);
  await page.getByLabel("WHERE").fill("pedido_id <= 700");
  await sees(page, ".funnel", /Row groups 2 of 4 row groups/);
});

test("the page asks before it opens large data files, and shows the last commit's age", async (t) => {
  const page = await visit(t);
  await drop(page, "heavy");
  await sees(page, ".table-facts", /log only · last commit [\d,]+ days ago/);
  await page.getByLabel("WHERE").fill("n = 1");
  await sees(page, ".advice", /^Only the log has been read\. The data files total 2 GB/);
  await press(page, "Open the data files");
  await sees(page, ".funnel", /Row groups 1 of 3 row groups/);
});

test("a file that changes on disk is named", async (t) => {
  copyFileSync(join(fixtures, "vendas_demo.parquet"), join(fixtures, "changing.parquet"));
  const page = await visit(t);
  await drop(page, "changing.parquet");
  await page.getByLabel("WHERE").fill("pedido_id = 1");
  await sees(page, "h1", /^Reads 1 of 8 row groups/);
  appendFileSync(join(fixtures, "changing.parquet"), "more");
  await press(page, "Verify on the rows");
  await sees(page, "[role=alert]", /changing\.parquet\. It may have changed on disk/);
});

test("large column chunks are verified, and named too if their file changes", async (t) => {
  copyFileSync(join(fixtures, "large-chunks.parquet"), join(fixtures, "growing.parquet"));
  const page = await visit(t);
  await drop(page, "growing.parquet");
  await page.getByLabel("WHERE").fill("n % 1000 = 7");
  await press(page, "Verify on the rows");
  await sees(page, "h1", /to find 600 matching/);
  appendFileSync(join(fixtures, "growing.parquet"), "more");
  await page.getByLabel("WHERE").fill("n % 1000 = 8");
  await press(page, "Verify on the rows");
  await sees(page, "[role=alert]", /growing\.parquet\. It may have changed on disk/);
});

test("hostile names stay text in the page, in SQL, in Python and in CSV", async (t) => {
  const page = await visit(t);
  const column = "`<img src=x onerror=alert(1)>``'`";
  const hasNoMarkup = async () => assert.equal(await page.locator("body :is(img, script)").count(), 0);
  await drop(page, "hostile");
  await press(page, "Table");
  await press(page, column);
  await sees(page, "h1", /^Reads 1 of 2 files/);
  assert.match(await page.getByLabel("WHERE").inputValue(), /^`<img .*``'` = '=1\+1<b>\\'\d'$/);
  await hasNoMarkup();

  await press(page, "Layout");
  await page.locator("#layout").fill(`PARTITIONED BY (${column})`);
  await press(page, "Simulate");
  await sees(page, ".snippet", /CREATE TABLE hostile_new /);
  await page.locator("main").getByLabel("Table name").fill('`x"); <script>```');
  await page.keyboard.press("Enter");
  await sees(page, ".snippet", /CREATE TABLE `x"\); <script>``_new` .*PARTITIONED BY \(`<img .*``'`\)/);
  await hasNoMarkup();

  await press(page, "History and VACUUM");
  await press(page, "PySpark");
  await sees(page, ".commands", /spark\.sql\("VACUUM `x\\"\); <script>``` DRY RUN"\)/);
  await hasNoMarkup();
  const download = page.waitForEvent("download");
  await press(page, "Export CSV");
  assert.match(readFileSync(await (await download).path(), "utf8"), /,'=1\+1\.parquet,/);
});
