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
  await page.getByLabel("A WHERE clause").fill('state = "RS"');
  await sees(page, ".snippet", /TABLE = "main.shop.orders" .* WHERE = "state = \\"RS\\"" .* SAMPLE_ROWS = 0 /);
  await page.getByLabel("Include a sample").check();
  await sees(page, ".snippet", /SAMPLE_ROWS = 200000 .* OUTPUT = "\/Volumes\/main\/default\/files\/skipmap.zip"/);

  await drop(page, join(ARCHIVES, "v1-by-path.zip"));
  await sees(page, ".headline", /^Reads at most [12] of \d+ files.* This export has the row groups of/);
  await press(page, "Layout");
  await press(page, "state 27");
  await press(page, "Simulate");
  await sees(
    page,
    ".headline",
    /Sampled: the export's \d+ rows stand for the table.* PARTITIONED BY \(state\) ≈.* files 27 ≈/,
  );
  await press(page, "History and VACUUM");
  await sees(page, ".headline", /by the files' own times/);

  await drop(page, join(ARCHIVES, "v1-by-name.zip"));
  await sees(page, ".headline", /computed min and max from the rows/);
  await press(page, "History and VACUUM");
  await sees(page, ".headline", /exported by name, since its path is closed/);
});
