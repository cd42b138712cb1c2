// Opens a file or a folder in the built site, makes the calls given on standard input, and prints their answers.
import { readFileSync, statSync } from "node:fs";
import { launch, SITE } from "./host.js";

const [path] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage();
await page.goto(SITE);
await page.locator(".welcome").waitFor();
await page.evaluate((webkitdirectory) => {
  document.body.append(Object.assign(document.createElement("input"), { type: "file", webkitdirectory, id: "own" }));
}, statSync(path).isDirectory());
await page.locator("#own").setInputFiles(path);
const answers = await page.evaluate(
  async (/** @type {[string, object][]} */ calls) => {
    const { skipmap, own } = /** @type {any} */ (globalThis);
    const answers = [await skipmap.open(own.files)];
    for (const [name, options] of calls) {
      answers.push(await skipmap[name](options).catch((/** @type {Error} */ error) => ({ error: error.message })));
    }
    return answers;
  },
  JSON.parse(readFileSync(0, "utf8")),
);
console.log(JSON.stringify(answers));
await browser.close();
