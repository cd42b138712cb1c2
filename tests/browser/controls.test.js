import assert from "node:assert/strict";
import { test } from "node:test";
import { PLAIN_HTTP_SITE } from "./host.js";
import { drop, follow, press, sees, visit } from "./site.js";

test("over plain HTTP, a link and a command are copied", async (t) => {
  const page = await follow(t, `${PLAIN_HTTP_SITE}#v=1&sample=month&view=history`);
  await sees(page, "h1", /^VACUUM frees/);
  assert.equal(await page.evaluate("isSecureContext"), false);
  const pasted = async () => {
    const blank = await page.context().newPage();
    await blank.setContent("<textarea></textarea>");
    await blank.locator("textarea").press("ControlOrMeta+v");
    return blank.locator("textarea").inputValue();
  };
  await page.locator(".commands").getByRole("button", { name: "Copy" }).first().click();
  await sees(page, ".commands", /Copied/);
  assert.equal(await pasted(), "VACUUM vendas DRY RUN;");
  await press(page, "Share");
  await press(page, "Copy link");
  await sees(page, ".popover", /Copied/);
  assert.equal(await pasted(), page.url());
});

test("a browser that refuses to copy or save says so, and the page goes on", async (t) => {
  const page = await follow(t, "#v=1&sample=month&view=history");
  await sees(page, "h1", /^VACUUM frees/);
  await page.evaluate(() => {
    const refuse = () => {
      throw new Error("Not here");
    };
    navigator.clipboard.writeText = refuse;
    URL.createObjectURL = refuse;
  });
  await page.locator(".commands").getByRole("button", { name: "Copy" }).first().click();
  await sees(page, ".commands", /Press Ctrl\+C/);
  assert.equal(await page.evaluate("String(getSelection())"), "VACUUM vendas DRY RUN;");
  await press(page, "Export CSV");
  await sees(page, "[role=alert]", /^The browser would not save the file: Not here/);
  await press(page, "Table");
  await sees(page, "h1", /deserve attention/);
});

test("the version box says what it takes, and goes back to the open version", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  const box = page.locator(".table-facts input");
  for (const typed of ["-1", "1.5", "", "99"]) {
    await box.fill(typed);
    await box.press("Enter");
    await sees(page, ".field-message", /^Type a whole number from 0 to 23/);
    assert.equal(await box.inputValue(), "23");
  }
});

test("a click on the axis keeps the rest of a statement, and Ctrl+Z takes it back", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  const [box, statement] = [
    page.getByLabel("WHERE"),
    "SELECT o.valor\nFROM vendas_demo o WHERE o.pedido_id < 9 LIMIT 5",
  ];
  await box.fill(statement);
  await sees(page, "h1", /^Reads (at most )?1 of 24/);
  await page.locator(".axis").first().click();
  await page.waitForURL(/pedido_id%20%3D/);
  assert.match(await box.inputValue(), /^SELECT o.valor\nFROM vendas_demo o WHERE o.pedido_id = \d+ LIMIT 5$/);
  await page.keyboard.press("ControlOrMeta+z");
  await page.waitForURL(/pedido_id%20%3C/);
  assert.equal(await box.inputValue(), statement);
});

test("one name for the table serves every command, and none runs without it", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas/_delta_log");
  await press(page, "History and VACUUM");
  await sees(page, ".commands", /do not say what this table is called.*VACUUM <table_name> DRY RUN/);
  const name = page.locator(".commands").getByLabel("Table name");
  await name.fill("prod.finance.país");
  await name.press("Enter");
  await sees(page, ".commands", /VACUUM prod\.finance\.`país` DRY RUN/);
  await press(page, "Layout");
  await page.locator("#layout").fill("OPTIMIZE");
  await page.locator("#layout").press("Enter");
  await sees(page, ".snippet", /OPTIMIZE prod\.finance\.`país`;/);
});

test("a WHERE that is still valid survives a move to a version with other columns", async (t) => {
  const page = await visit(t);
  await drop(page, "evolved");
  await page.getByLabel("WHERE").fill("n < 5");
  await sees(page, "h1", /^Reads (at most )?1 of 3 files/);
  await press(page, "Layout");
  await page.locator(".table-facts input").fill("1");
  await page.keyboard.press("Enter");
  await page.waitForURL(/at=1.*where=n%20%3C%205/);
  await sees(page, "main", /n < 5/);
});

test("a log with a gap offers its last whole version", async (t) => {
  const page = await visit(t);
  await drop(page, "gap");
  await sees(page, "[role=alert]", /^Commit 2 is missing from the log/);
  await press(page, "Open version 1");
  await sees(page, ".notices", /This is not the table's latest version/);
});

test("a mistyped function and unquoted text are corrected with a click", async (t) => {
  const page = await visit(t);
  await drop(page, "vendas_demo");
  const box = page.getByLabel("WHERE");
  await box.fill("yaer(data) = 2026 AND estado = RS");
  await sees(page, ".sql-message", /^Spark has no function yaer; did you mean year\?/);
  await page.locator(".sql-message button").click();
  await sees(page, ".sql-message", /^No column RS\. Text goes in single quotes/);
  await page.locator(".sql-message button").first().click();
  assert.equal(await box.inputValue(), "year(data) = 2026 AND estado = 'RS'");
});
