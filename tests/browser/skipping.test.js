import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { drop, fixtures, follow, press, sees, visit } from "./site.js";

const JULY = "data BETWEEN '2026-07-01' AND '2026-07-31'";

test("a dropped Delta table answers a typed predicate, down to a file's row groups", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await sees(page, ".table-facts", /^vendas_demo Delta, version · 24 files/);
  await page.getByLabel("WHERE").pressSequentially(JULY);
  await sees(page, "h1", /^Reads 3 of 24 files, /);
  await sees(page, ".funnel", /not partitioned File statistics 3 of 24 files left Row groups 9 of 12 row groups/);
  await sees(page, ".reason", /^Why this file is read part-00011.* runs from Jun 17, 2026 to Jul 2, 2026/);

  await page.locator("canvas").click({ position: { x: 300, y: 4 } });
  await sees(
    page,
    ".reason",
    /^Why this file is skipped part-00000.* Jan 1, 2026 to Jan 16, 2026, so no row can match/,
  );
  await page.locator("canvas").dblclick({ position: { x: 300, y: 4 } });
  await sees(page, ".breadcrumb", /^All files › part-00000/);
  await sees(page, "figcaption", /^data · rules out 4 row groups$/);
  await sees(page, ".reason", /^Why this row group is skipped .*Its whole file is skipped/);

  await press(page, "All files");
  await press(page, "Row groups");
  await sees(page, "figcaption", /^data · rules out 87 row groups$/);
});

test("the samples show a wall and then a staircase", async (t) => {
  const page = await visit(t);
  await page.getByText("Orders, as they arrived").click();
  await sees(page, "h1", /^Reads 24 of 24 files/);
  assert.equal(await page.getByLabel("WHERE").inputValue(), "state = 'RS'");
  await press(page, "See the same rows sorted");
  await sees(page, "h1", /^Reads 2 of 24 files/);
});

test("one picked Parquet file opens on its row groups, by keyboard and as a table too", async (t) => {
  const page = await visit(t);
  const chooser = page.waitForEvent("filechooser");
  await press(page, "Choose files");
  await (await chooser).setFiles(join(fixtures, "vendas_demo.parquet"));
  await page.getByLabel("WHERE").fill("pedido_id BETWEEN 7501 AND 22500");
  await sees(page, "h1", /^Reads 2 of 8 row groups/);
  await sees(page, ".reason", /is read .*row group 1 /);
  await page.locator(".chart").press("ArrowUp");
  await sees(page, ".reason", /is skipped .*row group 0 .*runs from 1 to 7,500/);
  await press(page, "List");
  await press(page, "Verdict");
  await sees(
    page,
    ".bar-table tbody",
    /^row group 1 read 7,500 .* 7,501 15,000 row group 2 read .* row group 0 skipped/,
  );
});

test("a mistake is explained while the last answer stays, marked stale", async (t) => {
  const page = await visit(t);
  await page.getByText("The same, sorted by state").click();
  await sees(page, "h1", /^Reads 2 of 24 files/);
  await page.getByLabel("WHERE").fill("stete = 'ZZ'");
  await sees(page, ".sql-message", /^No column stete; did you mean state\?/);
  await sees(page, ".mistake", /^stete$/);
  await sees(page, ".headline", /^This is for the last valid query Reads 2 of 24 files/);
  await press(page, "Use state");
  await sees(page, ".headline", /^Reads 0 of 24 files/);
});

test("the box completes names and marks what cannot skip, and the axis writes a predicate", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await press(page, "Best case");
  const box = page.getByLabel("WHERE");
  await box.pressSequentially("month(da");
  await page.getByRole("listbox").getByText("data").waitFor();
  await box.press("Tab");
  await box.pressSequentially(") = 7 AND valor > 0");
  await sees(page, ".sql-message", /^month\(data\) = 7 is not tested against min and max,/);

  await page.locator("figcaption", { hasText: "valor" }).waitFor();
  const axis = await page.locator(".axis").first().boundingBox();
  assert(axis);
  await page.mouse.move(axis.x + 1, axis.y + 10);
  await page.mouse.down();
  await page.mouse.move(axis.x + axis.width / 2, axis.y + 10, { steps: 3 });
  await page.mouse.up();
  await sees(page, "h1", /^Reads 1[23] of 24 files/);
  assert.match(await box.inputValue(), /^data BETWEEN '2026-01-0\d' AND '2026-07-0\d' AND valor > 0$/);
});

test("a Hive folder in five codecs opens without its broken file, and is verified on the rows", async (t) => {
  const page = await visit(t);
  await drop(page, "hive");
  await sees(page, ".notices", /^Left out: year=2020\/cut.parquet is cut short/);
  await page.getByLabel("WHERE").fill("year >= 2022 AND co = 'Ação S.A.' AND n < 100 AND kind >= 'r'");
  await sees(page, ".funnel", /^Partitions at least 3 of 5 files .* Row groups at least 4 of 9 row groups/);
  await sees(page, ".reason", /kind runs from <b>usual<\/b> to rare/);
  await press(page, "Verify on the rows");
  await sees(page, "h1", /^Reads at least 40 rows to find at least 4 matching$/);
});

test("a picked log alone answers, and every view follows the version", async (t) => {
  const page = await visit(t);
  const chooser = page.waitForEvent("filechooser");
  await press(page, "Choose a folder");
  await (await chooser).setFiles(join(fixtures, "vendas_demo/_delta_log"));
  await page.getByLabel("WHERE").fill(JULY);
  await sees(
    page,
    ".headline",
    /^Reads at most 3 of 24 files.* Exact for partitions and file statistics.* Row groups add the data files to see/,
  );
  assert(await page.getByRole("button", { name: "Verify on the rows" }).isDisabled());
  await page.getByLabel("version").fill("11");
  await page.getByLabel("version").press("Enter");
  await sees(page, "h1", /^Reads at most 1 of 12 files/);
  await press(page, "Layout");
  await sees(page, ".comparison", /From the log alone/);
});

test("the time zone setting moves a timestamp", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await page.getByLabel("WHERE").fill("criado_em < '2026-01-01'");
  await sees(page, "h1", /^Reads 0 of 24 files/);
  await press(page, "Settings · UTC");
  await page.getByLabel("Time zone").selectOption("America/Sao_Paulo");
  await sees(page, "h1", /^Reads 1 of 24 files/);
});

test("a drop that cannot be opened says why, and what was open stays open", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo.parquet");
  await sees(page, "h1", /^Reads 8 of 8 row groups/);
  await drop(page, "hive/year=2020/cut.parquet");
  await sees(page, "[role=alert]", /^cut.parquet is cut short/);
  await page.getByLabel("WHERE").fill("pedido_id = 1");
  await sees(page, "h1", /^Reads 1 of 8 row groups/);
});

test("a stage explains itself by keyboard, and an old link keeps its Portuguese names", async (t) => {
  const page = await follow(t, "#v=1&sample=orders&where=estado = 'RS'");
  await sees(page, "h1", /^Reads 24 of 24 files/);
  await page.locator(".funnel summary", { hasText: "Row groups" }).press("Enter");
  await sees(page, ".funnel", /A row group is a block of rows/);
});

test("a pasted list of thousands of values is legible, and a mistake in it is still underlined", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  const list = Array.from({ length: 12_000 }, (_, index) => -1 - index).join(", ");
  await page.locator("#where").fill(`pedido_id IN (${list})`);
  await sees(page, "h1", /^Reads 0 of 24 files/);
  assert.notEqual(await page.locator("#where").evaluate((box) => getComputedStyle(box).color), "rgba(0, 0, 0, 0)");
  await page.locator("#where").fill(`pedido_id IN (${list}) AND nope = 1`);
  await sees(page, ".sql-text .mistake", /^nope$/);
});
