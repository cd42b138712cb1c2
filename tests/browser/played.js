// For the comparison with Spark: presses every button on each sample, and saves it with the rows that the page finds.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch, SITE } from "./host.js";

const SAMPLES = { orders: "estado", sorted: "data", "one-file": "estado", transactions: "cpf", month: "estado" };
const BUTTONS = [
  "Append",
  "Reset",
  "Append",
  "Update",
  "Delete",
  "Optimize",
  "Apply",
  "Optimize",
  "Let a week pass",
  "Vacuum",
  "Append",
  "Delete",
];
const [folder, browser] = [process.argv[2], await launch()];
for (const [sample, key] of Object.entries(SAMPLES)) {
  const page = await browser.newPage({ locale: "en-US" });
  const press = (/** @type {string} */ name) => page.getByRole("button", { name, exact: true }).click();
  await page.goto(`${SITE}#v=1&sample=${sample}`);
  for (const button of BUTTONS) {
    if (button === "Apply") for (const before of ["Change clustering keys", key]) await press(before);
    const address = page.url();
    await press(button);
    await page.waitForURL((now) => now.href !== address && (button === "Reset") !== now.hash.includes("did="));
  }
  const conditions =
    sample === "transactions" ? ["status = 'reversed'", "amount > 500"] : ["estado = 'RS'", "status = 'pendente'"];
  /** @type {Record<string, number>} */
  const rows = {};
  for (const where of ["true", ...conditions]) {
    await page.locator("#where").fill(where);
    await page.waitForURL((now) => decodeURIComponent(now.hash).endsWith(`where=${where}`));
    await press("Verify on the rows");
    await page.waitForURL(/verify=1/);
    await page.locator(".answer[aria-busy=false] h1", { hasText: "to find" }).waitFor();
    rows[where] = Number((await page.locator("h1").innerText()).replace(/.*to find|,| matching/g, ""));
  }
  await press("Share");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Save the sample as a Delta zip")]);
  await download.saveAs(join(folder, `${sample}.zip`));
  writeFileSync(join(folder, `${sample}.json`), JSON.stringify(rows));
}
await browser.close();
