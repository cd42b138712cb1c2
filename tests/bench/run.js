// `./dev bench [NAME…]`: prints each case's figures, as medians of `$RUNS` runs.
import { ours, refused, theirs } from "./answers.js";
import { median, table } from "./harness.js";
import { IMPORTS } from "./imports.js";
import { LAKEHOUSES } from "./lakehouse.js";
import { REMOTES } from "./remote.js";
import { ROW_READS } from "./rows.js";
import { VIEWS } from "./views.js";

/** @typedef {import("./harness.js").Figures} Figures */

/** @type {import("./answers.js").Question[]} */
const [FOOTERS, LOG] = [{ depth: "row_groups" }, { depth: "files" }];
const BY_DAY = { layout: "PARTITIONED BY (day)" };
const Z_ORDER = { layout: "ZORDER BY (rider, fare)" };

/**
 * The table's kind and size, the question and its answer, and the peer with the most that the ratio should be.
 * @type {Record<string, [string, number, import("./answers.js").Question, number, string?, number?]>}
 */
const ANSWERS = {
  footers: ["small_files", 5_000, FOOTERS, 2, "hyparquet", 0.75],
  "footers-tenfold": ["small_files", 50_000, FOOTERS, 2],
  wide: ["wide_file", 1_000, FOOTERS, 1, "hyparquet", 0.25],
  "wide-files": ["wide_files", 5_000, FOOTERS, 500],
  "wide-files-fourfold": ["wide_files", 20_000, FOOTERS, 2_000],
  checkpoint: ["checkpoint", 100_000, LOG, 2, "delta-explain", 0.33],
  "checkpoint-tenfold": ["checkpoint", 1_000_000, LOG, 2, "delta-explain", 0.25],
  commits: ["commits", 5_000, LOG, 2, "reads alone", 1.5],
  "commits-tenfold": ["commits", 50_000, LOG, 2],
  iceberg: ["iceberg", 100_000, LOG, 2, "pyiceberg", 0.33],
  partition: ["large_files", 5_000_000, BY_DAY, 5_000_000, "DuckDB", 0.5],
  "partition-tenfold": ["large_files", 50_000_000, BY_DAY, 50_000_000],
  zorder: ["large_files", 5_000_000, Z_ORDER, 5_000_000, "delta-rs", 0.33],
  "zorder-tenfold": ["large_files", 50_000_000, Z_ORDER, 50_000_000],
};

/** @type {Record<string, () => Promise<Figures>>} */
const OTHERS = {
  "commits-over-limit": () => refused(table("bare_commits", 5_000_001)),
  ...VIEWS,
  ...ROW_READS,
  ...IMPORTS,
  ...LAKEHOUSES,
  ...REMOTES,
};

/**
 * @param {string} name
 * @returns {Promise<Figures>}
 */
async function run(name) {
  if (name in OTHERS) return OTHERS[name]();
  const [kind, size, question, expected, peer] = ANSWERS[name];
  const figures = await ours(table(kind, size), question, expected);
  return peer ? { ...figures, [`${peer} ms`]: await theirs(peer, table(kind, size)) } : figures;
}

const [all, asked] = [Object.keys({ ...ANSWERS, ...OTHERS }), process.argv.slice(2)];
if (!asked.every((name) => all.includes(name))) {
  console.error(`The cases are: ${all.join(" ")}`);
  process.exit(2);
}
for (const name of asked.length > 0 ? asked : all) {
  /** @type {Figures[]} */
  const runs = [];
  while (runs.length < Number(process.env.RUNS ?? 3)) runs.push(await run(name));
  const middle = (/** @type {string} */ figure) => median(runs.map((figures) => figures[figure]));
  const parts = Object.keys(runs[0]).map((figure) => `${Math.round(middle(figure))} ${figure}`);
  const [peer, goal] = ANSWERS[name]?.slice(4) ?? [];
  if (peer) parts.push(`ratio ${(middle("ms") / middle(`${peer} ms`)).toFixed(2)} (goal ${goal})`);
  console.log(`${name}: ${parts.join(", ")}`);
}
