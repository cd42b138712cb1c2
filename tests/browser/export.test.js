import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { PROJECT } from "./host.js";
import { drop, press, sees, visit } from "./site.js";

const ARCHIVES = join(PROJECT, "tests/native/recorded/export");

test("the cell is filled in from the form, and its archive lights up every view", async (t) => {
  const page = await visit(t);
  await press(page, "My table is in the cloud");
  await press(page, "Databricks");
  await page.getByLabel("The table's name or path").fill("main.shop.orders");
  await page.getByLabel("Your queries").fill('state = "RS";\nSELECT 1 FROM orders');
  await sees(
    page,
    ".snippet",
    /TABLE = "main.shop.orders" .* WHERE = "state = \\"RS\\"" .* "SELECT 1 FROM orders": 1, }/,
  );
  await sees(page, ".snippet", /SAMPLE_ROWS = 200000 .* OUTPUT = "\/Volumes\/main\/default\/files\/skipmap.zip"/);
  await page.getByLabel("Include a sample").uncheck();
  await sees(page, ".snippet", /SAMPLE_ROWS = 0 /);

  await drop(page, join(ARCHIVES, "v1-by-path.zip"));
  await sees(page, ".headline", /^Reads at most [12] of \d+ files.* This export has the row groups of/);
  await press(page, "Layout");
  await press(page, "state 27");
  await press(page, "Simulate");
  await sees(
    page,
    ".comparison",
    /PARTITIONED BY \(state\) ≈.* files 27 ≈.* estimated from the export’s sample of \d+ rows/,
  );
  await press(page, "History and VACUUM");
  await sees(page, ".headline", /by the files' modification times/);

  await drop(page, join(ARCHIVES, "v1-by-name.zip"));
  await sees(page, ".headline", /computed min and max from the rows/);
  await press(page, "History and VACUUM");
  await sees(page, ".headline", /exported by name, since the notebook may not read its path/);
});

test("the form stays across Back, and a schema's archive opens from its button", async (t) => {
  const page = await visit(t);
  await press(page, "My table is in the cloud");
  await press(page, "A whole schema");
  await page.getByLabel("The name of a schema").fill("main.few");
  await press(page, "Back");
  await press(page, "My table is in the cloud");
  await sees(page, ".snippet", /SCHEMA = "main.few" .* LOGS_ONLY = True .* SAMPLE_ROWS = 0 /);
  assert.doesNotMatch(page.url(), /few/);
  await page.goBack();
  await page.locator(".welcome").waitFor();
  await page.goForward();
  await sees(page, ".snippet", /SCHEMA = "main.few"/);

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Choose skipmap.zip")]);
  await chooser.setFiles(join(ARCHIVES, "v2-schema.zip"));
  await sees(page, ".tables", /totals The notebook could not export this table.* sales [\d.]+ KB 2 .* stores \d+ B 1 /);
  await press(page, "sales");
  await press(page, "Layout");
  await sees(page, ".outcomes thead", /3× SELECT \* FROM sales JOIN stores/);
});

test("a message that asks for an export leads to a cell for that query", async (t) => {
  const page = await visit(t);
  await drop(page, join(ARCHIVES, "v2-by-name.zip"));
  await sees(page, ".headline", /computed min and max/);
  await page.getByLabel("WHERE").fill("amount > 5");
  await page.getByRole("link", { name: "Get the notebook cell that exports it" }).click();
  await sees(page, ".snippet", /TABLE = "spark_catalog.default.orders" .* "amount > 5": 1, .*customer < 40000": 2,/);
  await page.goBack();
  await sees(page, ".headline", /no min and max of amount/);
});
