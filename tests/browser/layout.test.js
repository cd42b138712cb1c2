import assert from "node:assert/strict";
import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drop, fixtures, press, sees, visit } from "./site.js";

test("partitionings, picked or typed, stay side by side", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  await page.getByLabel("WHERE").fill("estado = 'RS'");
  await press(page, "Layout");
  await press(page, "estado");
  await press(page, "Simulate");
  await sees(page, "h1", /^With 27 partitions, reads 5% of the rows. Now: 100%$/);
  await sees(page, ".before-after", /^Now · reads 24 of 24 files .*Partitioned · reads 1 of 27 files/);
  await sees(page, ".map .read", /^RS$/);

  const box = page.getByLabel("PARTITIONED BY", { exact: true });
  await box.fill("(months(valor))");
  await box.press("Enter");
  await sees(page, "#layout-message", /^valor is a DECIMAL\(10,2\)/);
  await box.fill("(status, years(data))");
  await box.press("Enter");
  await sees(
    page,
    ".outcomes tbody",
    /\(estado\) 27 27 .* 22% 5% .*\(status, years\(data\)\) 3 3 .* One partition holds 90%/,
  );
  assert.equal(await page.locator(".map li").count(), 3);

  await page.getByLabel("WHERE").fill("status = 'cancelado'");
  await sees(page, "h1", /^With 3 partitions, reads 3% of the rows/);
  await press(page, "Remove PARTITIONED BY (status, years(data))");
  await sees(page, "h1", /^With 27 partitions, reads 100% of the rows/);
});

test("long work shows its progress and can be cancelled", async (t) => {
  mkdirSync(join(fixtures, "long"));
  for (let copy = 0; copy < 500; copy++) {
    linkSync(join(fixtures, "long.parquet"), join(fixtures, `long/${copy}.parquet`));
  }
  const page = await visit(t);
  await drop(page, "long");
  await press(page, "Layout");
  await press(page, "n");
  await press(page, "Simulate");
  await sees(page, ".toast", /^Reading rows: [\d,]+ of 500,000,000/);
  await press(page, "Cancel");
  await page.locator(".toast").waitFor({ state: "detached" });
  await press(page, "Skipping");
  await page.getByLabel("WHERE").fill("n > 6");
  await sees(page, "h1", /^Reads 0 of 500 files/);
  await press(page, "Verify on the rows");
  await sees(page, ".toast", /^Reading rows/);
  await press(page, "Cancel");
  await page.getByRole("button", { name: "Verify on the rows", pressed: false }).waitFor();
  await sees(page, ".answer:not(.stale) h1", /^Reads 0 of 500 files/);
});
