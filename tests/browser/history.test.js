import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { drop, follow, press, sees, visit } from "./site.js";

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
  await sees(page, "h1", /^VACUUM frees (about )?[\d.]+ \wB; time travel to versions \d+–28 is lost$/);
  return page;
}

test("the sample opens on what VACUUM frees, with the stranger set apart", async (t) => {
  const page = await visit(t);
  await page.getByRole("button", { name: /A month of upkeep/ }).click();
  await sees(page, "h1", /^VACUUM frees [\d.]+ \wB; time travel to versions \d+–\d+ is lost$/);
  await sees(page, ".risky", /notes\.txt .* Never committed Spark does not name its data files like this/);
  await sees(page, ".files", /Removed by OPTIMIZE \(version 29\) on/);
  await sees(page, ".commits", /14–15 .* VACUUM/);
  await press(page, "PT");
  await sees(page, "h1", /^O VACUUM libera [\d,]+ \wB; perde-se o time travel para as versões \d+–\d+$/);
});

test("a typed retention warns, follows the platform, and gives the commands", async (t) => {
  const page = await history(t);
  await sees(page, ".headline", /ages come from the log/);
  const box = page.getByLabel("SQL", { exact: true });
  await box.fill("vacuum loja.vendas retain 2 months");
  await sees(page, "#vacuum-message", /^Write a period as 168 HOURS or 7 DAYS/);
  await box.fill("vacuum loja.vendas\nretain 0 hours dry run; -- now");
  await sees(page, ".banner.problem", /^A retention of 0 hours can corrupt .* concurrent .*retentionDurationCheck/);
  await sees(page, ".commands", /enabled = false; VACUUM loja\.vendas RETAIN 0 HOURS DRY RUN;.*RETAIN 0 HOURS; SET/);

  await page.getByRole("slider").focus();
  for (let step = 0; step < 4; step++) await page.keyboard.press("ArrowRight");
  await sees(
    page,
    ".banner.caution",
    /^From Delta 4\.1, RETAIN is ignored unless it is 0 hours\. The figures show the worse case/,
  );
  assert.equal(await box.inputValue(), "VACUUM loja.vendas RETAIN 24 HOURS DRY RUN");
  await sees(page, "h1", /28 versions between 2 and 33 is lost$/);
  await press(page, "Confirm");
  await sees(page, ".banner.caution", /^Delta 4\.1 or later ignores RETAIN/);
  await sees(page, "h1", /–28 is lost$/);
  await press(page, "Try it as the property");
  await sees(page, "h1", /28 versions between 2 and 33 is lost$/);
  await press(page, "PySpark");
  await sees(page, ".commands", /spark\.sql\("ALTER TABLE loja\.vendas SET TBLPROPERTIES .*'interval 24 hours'/);
});

test("a version opens everywhere, and can be kept", async (t) => {
  const page = await history(t);
  await page.getByTitle("Open version 28").click();
  await sees(page, ".open-version", /^You are viewing version 28 would stop working/);
  await page.getByLabel(/^Still needed/).check();
  await sees(page, ".banner.problem", /^Version 28 is still needed, and this run does not keep it/);
  await sees(page, ".banner.problem", /Enter the last day/);
  await page.getByLabel("Needed until").fill("2027-01-20");
  await page.getByRole("button", { name: /^Try \d+ days$/ }).click();
  await sees(
    page,
    ".banner:has-text('Unmark')",
    /^This run keeps version 28, .* protects it until Jan 21, 2027 .* That is long enough/,
  );

  await press(page, "See what a query reads here");
  await page.getByLabel("WHERE").fill("estado = 'RS'");
  await sees(page, "h1", /^Reads (\d+) of \1 files/);
  await press(page, "History and VACUUM");
  await page.getByTitle(/^Version 29 · OPTIMIZE/).click();
  await sees(page, ".open-version", /^You are viewing version 29/);
  await press(page, "Skipping");
  await sees(page, "h1", /^Reads [12] of 9 files/);
});

test("the log alone gives an estimate, an empty list is normal, and the list exports", async (t) => {
  const page = await history(t, "vendas/_delta_log");
  await sees(page, ".headline", /Estimated from the log .* cannot see untracked files/);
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

test("the findings print the commands that the page shows beside the same figures", async (t) => {
  const page = await follow(t, "#v=1&sample=month&view=history&property=504", {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await sees(page, ".commands", /ALTER TABLE vendas SET TBLPROPERTIES .*'interval 504 hours'/);
  const [, count] = /It deletes (\d+) files/.exec(await page.locator(".headline").innerText()) ?? [];
  await press(page, "Share");
  await press(page, "Copy the findings as Markdown");
  await sees(page, ".popover", /Copied/);
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  const printed = [...markdown.slice(markdown.indexOf("## VACUUM")).matchAll(/```sql\n(.*?)\n```/gs)];
  assert.deepEqual(
    printed.map(([, code]) => code),
    await page.locator(".commands code").allInnerTexts(),
  );
  assert.match(markdown, new RegExp(`It deletes \\W*${count} files`));
  await page.keyboard.press("Escape");
  await press(page, "Vacuum, 21 days");
  await sees(page, ".playground", new RegExp(`Deleted ${count} files`));
});

test("a date can be typed into Now, key by key", async (t) => {
  const page = await follow(t, "#v=1&sample=month&view=history");
  const now = page.getByLabel("Now (UTC)");
  await sees(page, "h1", /^VACUUM frees/);
  await now.focus();
  await page.keyboard.type("03152031", { delay: 120 });
  await page.waitForURL(/now=19313/);
  assert.match(await now.inputValue(), /^2031-03-15T/);
  assert(await now.evaluate((input) => input === document.activeElement));
});

test("a late page of the delete list gives way when another platform shortens the list", async (t) => {
  const [plays, later] = [`${"append,".repeat(12)}optimize`, Date.now() + 7_200_000];
  const page = await follow(t, `#v=1&sample=month&did=${plays}&view=history&retain=1&now=${later}`);
  await page.locator(".files").getByRole("button", { name: "Next" }).click();
  await sees(page, ".files", /51–\d+ of/);
  await press(page, "Confirm");
  await sees(page, ".banner.caution", /ignores RETAIN/);
  await sees(page, ".files tbody", /part-\d+/);
  await sees(page, ".files", /^(?!.* 51–)/);
});

test("on a phone, each commit shows what the VACUUM does to it, and the letters have a legend", async (t) => {
  const page = await follow(t, "#v=1&sample=month&view=history", { viewport: { width: 390, height: 800 } });
  await sees(page, ".letters", /D DELETE M MERGE O OPTIMIZE/);
  const box = await page.getByRole("columnheader", { name: "After this VACUUM" }).boundingBox();
  assert.ok(box && box.x + box.width <= 390);
});
