import assert from "node:assert/strict";
import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drop, fixtures, press, sees, visit } from "./site.js";

test("layouts, picked or typed, stay side by side", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await page.getByLabel("WHERE").fill("estado = 'RS'");
  await sees(page, "h1", /^Reads 24 of 24 files/);
  await press(page, "Layout");
  await sees(page, ".advice", /is too small for the usual files of 1 GB\. So Skipmap simulates files of \d+ KB/);
  await press(page, "Use files of 1 GB");
  await press(page, "estado 27");
  await press(page, "Simulate");
  await sees(
    page,
    ".outcomes tbody",
    /^As it is now .* – 24 .* 100% .*PARTITIONED BY \(estado\) .* 27 27 .* 5% 1 file/,
  );
  await sees(page, ".before-after", /^Now · 24 of 24 files.*After · 1 of 27 files/);
  await sees(page, ".map .read", /^RS$/);
  await sees(page, ".checklist", /^no The table is 1 TB or more.* yes Most queries filter on the key/);
  await sees(page, ".snippet", /CREATE TABLE vendas_demo_new USING DELTA PARTITIONED BY \(estado\)/);

  const box = page.locator("#layout");
  await box.fill("(months(valor))");
  await box.press("Enter");
  await sees(page, "#layout-message", /^valor is a DECIMAL\(10,2\)/);
  await box.fill("partitioned by (status) zorder by (estado)");
  await box.press("Enter");
  await sees(page, ".outcomes .selected", /^PARTITIONED BY \(status\) ZORDER BY \(estado\) .* 3 3 .* holds 90%/);
  await press(page, "Remove PARTITIONED BY (status) ZORDER BY (estado)");
  await sees(page, ".outcomes .selected", /^PARTITIONED BY \(estado\)/);
});

test("the advice follows the table's size and its queries", async (t) => {
  const page = await visit(t, { viewport: { width: 1280, height: 800 } });
  await page.getByText("2 TB of transactions").click();
  await sees(page, "h1", /^Partition by business_date\.$/);
  assert(await page.locator(".wide:has(.outcomes)").evaluate((box) => box.scrollWidth <= box.clientWidth));
  await press(page, "Table of 2 TB");
  await page.getByLabel("As if the table were").fill("40gb");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Table of 40 GB" }).click();
  await press(page, "Suggest layouts");
  await sees(page, "h1", /^Do not partition\. Cluster by business_date\.$/);

  await page.locator("#query").fill("SELECT * FROM transactions WHERE tax_id = '499.780.000-XX';");
  const shown = await page.evaluateHandle(() => {
    /** @type {Set<string | null | undefined>} */
    const texts = new Set();
    const observer = new MutationObserver(() => texts.add(document.querySelector(".toast")?.textContent));
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    return texts;
  });
  // Another query makes the search run again.
  await press(page, "Add query");
  await sees(page, ".outcomes thead", /3\. SELECT .* tax_id = /);
  await sees(page, "h1", /^Do not partition\. Cluster by business_date and tax_id\.$/);
  assert.match(await shown.evaluate((texts) => [...texts].join("\n")), /Best so far: (CLUSTER|PARTITIONED) BY/);
  await sees(page, ".snippet", /CLUSTER BY \(business_date, tax_id\).* OPTIMIZE/);
});

test("forty queries fit the screen, and the advice says its gain and its payback", async (t) => {
  const page = await visit(t, { viewport: { width: 1280, height: 800 } });
  await drop(page, "vendas_demo");
  await press(page, "Layout");
  const queries = Array.from({ length: 40 }, (_, n) => `-- report ${n + 1}\nestado = '${n % 2 ? "RS" : "BA"}'`);
  await page.locator("#query").fill(queries.join(";\n"));
  await press(page, "Add query");
  await page.getByLabel("The query that is shown").selectOption({ label: "40. report 40" });
  await press(page, "Suggest layouts");
  await sees(page, "h1", /Cluster by estado\.$/);
  await sees(
    page,
    ".headline > p:first-of-type",
    /^Together, .* would be about \d+% lower.* pays back after about 1 run/,
  );
  await page.locator(".headline summary").press("Enter");
  await sees(page, ".headline .term", /not money.* the new order\.$/);
  await page.locator(".headline summary").press("Escape");
  await page.locator(".headline .term p").waitFor({ state: "hidden" });
  assert(await page.locator(".wide:has(.outcomes)").evaluate((box) => box.scrollWidth <= box.clientWidth));
  await press(page, /^Compare with version/);
  await sees(page, ".outcomes tbody", /VERSION AS OF \d+ .* 23 /);
});

test("the commands follow the advice when another file size changes it, unless the user chose a layout", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await page.getByLabel("WHERE").fill("estado = 'RS'");
  await press(page, "Layout");
  await press(page, "Suggest layouts");
  await sees(page, "h1", /Cluster by estado\.$/);
  await sees(page, ".split", /^How to get it: CLUSTER BY \(estado\)/);
  await press(page, "Use files of 1 GB");
  await sees(page, "h1", /Run OPTIMIZE\.$/);
  await sees(page, ".split", /^How to get it: OPTIMIZE/);
  assert.doesNotMatch(await page.locator(".split").innerText(), /CLUSTER BY|not the one that is advised/);
  await page.locator(".outcomes").getByText("CLUSTER BY (estado)", { exact: true }).click();
  await sees(page, ".split", /^How to get it: CLUSTER BY \(estado\).*not the one that is advised/);
  await sees(page, ".beside-picture", /“After” shows CLUSTER BY \(estado\), which is not the advised layout/);
});

test("a layout that does not help is not taken for proof that none does", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await page.getByLabel("WHERE").fill("estado = 'RS'");
  await press(page, "Layout");
  await page.locator("#layout").fill("CLUSTER BY (pedido_id)");
  await press(page, "Simulate");
  await sees(page, ".headline", /^No layout tried so far is worth a rewrite\..* Press Suggest layouts to search/);
  assert.doesNotMatch(await page.locator(".outcomes").innerText(), /Recommended/);
  await press(page, "Suggest layouts");
  await sees(page, "h1", /Cluster by estado\.$/);
  assert.doesNotMatch(await page.locator(".headline").innerText(), /Only the layouts below/);
});

test("the advice names the queries that it makes worse, and explains a gain that reads more bytes", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await press(page, "Layout");
  await page.locator("#query").fill(`${"estado = 'RS';\n".repeat(30)}-- one order\npedido_id = 5`);
  await press(page, "Add query");
  await page.locator("#layout").fill("CLUSTER BY (estado)");
  await press(page, "Simulate");
  await sees(
    page,
    ".headline > p:first-of-type",
    /this layout raises the cost of one order \(from ≈ .+ KB to ≈ .+ KB\)/,
  );
  await press(page, "Use files of 1 GB");
  await sees(page, ".headline > p:first-of-type", /more bytes, but .* since opening a file counts as 4 MB/);
});

test("long work shows its progress and gives way to Cancel or to another table", async (t) => {
  mkdirSync(join(fixtures, "long"));
  for (let copy = 0; copy < 500; copy++) {
    linkSync(join(fixtures, "long.parquet"), join(fixtures, `long/${copy}.parquet`));
  }
  const page = await visit(t);
  await drop(page, "long");
  await press(page, "Layout");
  await page.locator("#layout").fill("PARTITIONED BY (n)");
  await press(page, "Simulate");
  await sees(page, ".toast", /^Reading rows: [\d,]+ of 500,000,000/);
  await press(page, "Cancel");
  await page.locator(".toast").waitFor({ state: "detached" });
  for (let round = 0; round < 2; round++) {
    await press(page, "Suggest layouts");
    await sees(page, ".toast", /^Reading rows/);
    await press(page, "Cancel");
    await page.locator(".toast").waitFor({ state: "detached" });
  }
  await press(page, "Skipping");
  await page.getByLabel("WHERE").fill("n > 6");
  await sees(page, "h1", /^Reads 0 of 500 files/);
  await press(page, "Verify on the rows");
  await sees(page, ".toast", /^Reading rows/);
  await press(page, "Cancel");
  await page.getByRole("button", { name: "Verify on the rows", pressed: false }).waitFor();
  await sees(page, ".answer:not(.stale) h1", /^Reads 0 of 500 files/);

  await press(page, "Verify on the rows");
  await sees(page, ".toast", /^Reading rows/);
  await drop(page, "vendas_demo.parquet");
  await sees(page, "h1", /^Reads 8 of 8 row groups/);
});
