import assert from "node:assert/strict";
import { test } from "node:test";
import { drop, follow, press, sees, visit } from "./site.js";

test("findings lead, each with a next step", async (t) => {
  const page = await visit(t);
  await page.getByRole("button", { name: /A month of upkeep/ }).click();
  await press(page, "Table");
  await sees(page, "h1", /^3 things deserve attention/);
  await page.getByText("Show the commands").last().click();
  await sees(page, ".findings", /missing for amount.*REORG TABLE sales APPLY/);
  await sees(page, "aside", /tableFeatures appendOnly, changeDataFeed, deletionVectors/);
  await press(page, "Plan a VACUUM");
  await sees(page, "h1", /^VACUUM frees/);
});

test("a column shows whether it skips, and a click filters on it", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await press(page, "Table");
  await sees(
    page,
    ".columns",
    /pedido_id BIGINT well A lookup of one value opens ≈ ?1\.0 files, at most 1 100% .*estado STRING hardly/,
  );
  await press(page, "pedido_id");
  await sees(page, "h1", /^Reads 1 of 24 files/);
  assert.match(await page.getByLabel("WHERE").inputValue(), /^pedido_id = \d+$/);
});

test("a footer opens on demand, and the log alone says what it lacks", async (t) => {
  const page = await visit(t);
  await drop(page, "hive");
  await press(page, "Table");
  await sees(page, "aside", /Largest partitions 5 partitions.*Ação S\.A\./);
  await page.locator(".footer input").fill("2");
  await page.keyboard.press("Enter");
  await page.getByText("Columns: codecs").click();
  await sees(page, ".footer", /year=2021.* 30 rows in 3 row groups, written by parquet-rs.* n INT64 ZSTD/);
  await press(page, "History and VACUUM");
  await sees(page, "h1", /^Only a Delta or Iceberg table has a history$/);

  await drop(page, "vendas_demo/_delta_log");
  await sees(page, ".table-facts", /log only/);
  await press(page, "Table");
  await sees(page, ".footer", /Add the data files too/);
});

test("a version whose files are gone is not called healthy", async (t) => {
  const page = await follow(t, "#v=1&sample=orders&did=cluster:estado,optimize,week,vacuum&at=3&view=table");
  await sees(page, ".findings", /^The folder lacks 4 of 4 files/);
  await sees(page, "h1", /deserves? attention/);
});
