"""Which files and rows Spark reads for a query, and which filters it shows, against Skipmap's Spark view."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

import engine
from score import Score
from skipmap import Refused, Skipmap

from . import functions, played, predicates, tables
from .queries import QUERIES

PREDICATES_PER_TABLE = 50
# Those that skip nothing are needed too: they show that Skipmap skips no more than Spark.
IDLE_PER_TABLE = 15
MOST_DRAWS_PER_TABLE = 200
ZONE = "spark.sql.session.timeZone"
ZONES = ["UTC", "America/Sao_Paulo", "America/Los_Angeles", "Asia/Kolkata", "+14:00"]
FLOORS = {
    "samples open": 1.0,
    "played samples": 1.0,
    "functions known": 1.0,
    "predicates that skip": 2 / 3,
    "answered": 1.0,
    "matching rows": 1.0,
    "queries": 0.98,
    "pasted plans": 0.99,
    "pushed filters": 0.995,
    "explain lines": 0.95,
    "rows read": 0.995,
    "files read": 0.995,
}
# Spark 3.5 prints some functions differently.
OLDER_FLOORS = {"explain lines": 0.94}
RECORDED_TABLES = ["partitioned", "by_date", "restated"]
# Spark rewrites these further than Skipmap before it prints `DataFilters`, so the recording leaves that line out.
REWRITTEN = re.compile(r"\bright\(|\bCASE\b")
Case = dict[str, Any]


def observe_query(spark: SparkSession, table: Path, query: DataFrame) -> Case:
    plans = {mode: engine.explain(spark, query, mode) for mode in ("simple", "formatted")}
    # Where the tables happen to lie is no part of the answer.
    plans = {mode: re.sub(r"file:[^\],]*", f"file:/tables/{table.name}", plan) for mode, plan in plans.items()}
    return {"table": table.name, "zone": spark.conf.get(ZONE), "plans": plans, **asdict(engine.scan_of(query, table))}


def observe_matches(spark: SparkSession, frame: DataFrame, path: Path, cases: list[Case]) -> None:
    """Notes how many rows of each file match. The predicates are selected as columns, so that Spark skips nothing."""
    for zone in {case["zone"] for case in cases}:
        spark.conf.set(ZONE, zone)
        in_zone = [case for case in cases if case["zone"] == zone]
        rows = frame.selectExpr("_metadata.file_path", *(case["where"] for case in in_zone)).collect()
        files = [str(engine.path_of(row[0]).relative_to(path)) for row in rows]
        for place, case in enumerate(in_zone, 1):
            case["matches"] = dict(Counter(file for file, row in zip(files, rows, strict=True) if row[place]))


def observe_table(spark: SparkSession, table: tables.Table, path: Path) -> list[Case]:
    """Once enough predicates have skipped nothing, narrower ones are drawn, and kept only if Spark skips a file."""
    spark.conf.set(ZONE, table.zone)
    table.write(spark, path)
    frame = spark.read.format(table.format).load(str(path))
    frame.createOrReplaceTempView(table.name)
    random, columns, files = Random(table.name), predicates.columns_of(frame), len(frame.inputFiles())
    narrow_columns = [column for column in columns if column.name in table.favourites or not table.skips_by_favourites]
    cases: list[Case] = []
    for draws_left in range(MOST_DRAWS_PER_TABLE, 0, -1):
        missing = PREDICATES_PER_TABLE - len(cases)
        if not missing:
            break
        must_skip = sum(not case["skips"] for case in cases) >= IDLE_PER_TABLE and draws_left > missing
        among, shapes = (narrow_columns, predicates.NARROW_SHAPES) if must_skip else (columns, predicates.SHAPES)
        where = predicates.predicate(random, among, table.favourites, shapes)
        if any(case["where"] == where for case in cases):
            continue
        spark.conf.set(ZONE, random.choice([table.zone, *ZONES]))
        try:
            query = spark.sql(f"SELECT * FROM {table.name} WHERE {where}")
            skips = len(engine.files_planned(query)) < files
            if skips or not must_skip:
                cases.append({"where": where, "skips": skips, **observe_query(spark, path, query)})
        except PySparkException as error:
            print(f"Spark refuses {where}: {str(error)[:80]}")
    observe_matches(spark, frame, path, cases)
    spark.conf.set(ZONE, "UTC")
    return cases


def observe_samples(spark: SparkSession, folder: Path) -> dict[str, int]:
    """Counts by a column's values, since a bare count is answered from the log."""
    frames = {
        path.name: spark.read.format("delta" if path.is_dir() else "parquet").load(str(path))
        for path in Skipmap().write_samples(folder)
    }
    return {
        name: frame.selectExpr("hash(*) AS h").where("h + rand() IS NOT NULL").count() for name, frame in frames.items()
    }


def observe(folder: Path) -> None:
    spark = engine.start(folder)
    spark.conf.set("spark.sql.adaptive.enabled", "false")
    played.observe(spark, folder / "played")
    functions.observe(spark, folder)
    tables.use_small_row_groups(spark)
    (folder / "samples.json").write_text(json.dumps(observe_samples(spark, folder / "samples")))
    people = spark.range(0, 90, 1, 1).selectExpr("int(id) AS id", "string(id) AS name", "int(id % 60) AS age")
    people.write.parquet(str(folder / "people"))
    spark.read.parquet(str(folder / "people")).createOrReplaceTempView("people")
    with (folder / "cases.jsonl").open("w") as output:
        for table in tables.TABLES:
            print(f"running {table.name}", flush=True)
            cases = observe_table(spark, table, folder / table.name)
            if table.name == "partitioned":
                cases += [
                    {"where": sql, **observe_query(spark, folder / table.name, spark.sql(sql))} for sql in QUERIES
                ]
            print(*map(json.dumps, cases), sep="\n", file=output, flush=True)


def in_session_zone(pushed_filters: str, name: str) -> str:
    """`PushedFilters` prints timestamps in the JVM's zone, here UTC. Skipmap takes that to be the session's zone."""
    zone = datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)

    def moved(time: re.Match[str]) -> str:
        return f"{datetime.fromisoformat(time[0] + '+00:00').astimezone(zone):%Y-%m-%d %H:%M:%S}"

    return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?=\.)", moved, pushed_filters)


def cases_in(folder: Path) -> list[Case]:
    cases = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    return [case | {"pushed_filters": in_session_zone(case["pushed_filters"], case["zone"])} for case in cases]


def record(folder: Path, recording: Path) -> None:
    shutil.rmtree(recording, ignore_errors=True)
    for name in [*RECORDED_TABLES, "people"]:
        shutil.copytree(folder / name, recording / name, ignore=shutil.ignore_patterns("*.crc"))
    kept = [case for case in cases_in(folder) if case["table"] in RECORDED_TABLES]
    for place, case in enumerate(kept):
        case["plans"] = case["plans"] if place % 8 == 0 and case["where"] not in QUERIES else {}
        if REWRITTEN.search(case["where"]):
            del case["data_filters"]
    (recording / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in kept))
    (recording / "engine.txt").write_text(engine.NAME + "\n")


def paths(files: list[Any]) -> list[str]:
    return sorted(file["path"] for file in files)


def short_names(files: Iterable[str]) -> list[str]:
    return [re.sub(r"part-[-\w]*-(\w{4})\w*(\W+c\d+).*", r"\1\2", path) for path in sorted(files)]


class Comparison:
    """One case, against the table that is open in Skipmap."""

    def __init__(self, skipmap: Skipmap, case: Case, score: Score) -> None:
        self._skipmap, self._case, self._score = skipmap, case, score
        self.label = f"{case['table']} in {case['zone']}: {case['where']}"

    def _scan(self, **options: Any) -> Any:
        defaults = {"where": self._case["where"], "timezone": self._case["zone"], "engine": "spark", "list": True}
        return self._skipmap.ask("Scan", defaults | {"platform": engine.PLATFORM} | options)

    def _same(self, measure: str, ours: Any, sparks: Any) -> None:
        self._score.count(measure, ours == sparks, f"{self.label}\n  ours  {ours}\n  Spark {sparks}")

    def _must_read(self, what: str, needed: Iterable[str], read: list[Any]) -> None:
        if skipped := set(needed) - set(paths(read)):
            self._score.wrong_skip(f"{self.label}\n  {what}: {short_names(skipped)}")

    def _judge_best_case(self) -> None:
        matches = self._case["matches"]
        self._must_read("the best case skips matches", matches, self._scan(engine="best")["read"])
        try:
            verified = self._scan(engine="best", verify=True)["verified"]
        except Refused as error:
            if "CannotCompute" in str(error):
                return
            raise
        self._same("matching rows", verified["matching"], sum(matches.values()))
        if verified["missed"]:
            self._score.wrong_skip(f"{self.label}\n  the best case skips {verified['missed']} matching rows")

    def judge(self) -> None:
        def in_any_order(lines: dict[str, str]) -> list[str]:
            return sorted(lines["pushed_filters"][1:-1].split(", "))

        case, answer = self._case, self._scan(depth="files")
        # Only an exact figure or an upper bound claims that Spark reads no more.
        if answer["totals"]["certainty"]["files_opened"] in ("exact", "at_most"):
            self._must_read("the Spark view skips what Spark reads", case["files"], answer["read"])
        ours, sparks = short_names(paths(answer["read"])), short_names(case["files"])
        lines = {name: f"[{', '.join(filters)}]" for name, filters in answer["pushdown"].items()}
        # Neither a column's id nor the address of a byte array can be known.
        printed = {name: re.sub(r"#\d+L?", "", re.sub(r"\[B@\w+", "[B@…", case[name])) for name in lines}
        if case["where"] in QUERIES:
            # Spark orders a join's filters by how its rules happened to fire.
            self._same("queries", (ours, in_any_order(lines)), (sparks, in_any_order(printed)))
            return
        self._same("files read", ours, sparks)
        self._same("pushed filters", lines["pushed_filters"], printed["pushed_filters"])
        self._same("explain lines", lines, printed)
        full = self._scan()
        # Spark itself can lose a match, such as a NaN. The Spark view must then call that skip unproven.
        self._must_read("the Spark view skips matches", case["matches"], full["read"] + full["unproven"])
        # Spark's metric counts the rows that a deletion vector hides, and Skipmap does not.
        if case["table"] != "deletions":
            self._same("rows read", full["totals"]["rows"]["read"], case["rows"])
        for mode, plan in case["plans"].items():
            read = self._scan(where=plan, depth="files")["read"]
            self._must_read(f"its {mode} plan, pasted, skips what Spark reads", case["files"], read)
            self._same("pasted plans", short_names(paths(read)), sparks)
        self._judge_best_case()


def judge(folder: Path) -> Score:
    skipmap, score = Skipmap(), Score(FLOORS, OLDER_FLOORS)
    for name, rows in json.loads((folder / "samples.json").read_text()).items():
        score.count("samples open", skipmap.open(folder / "samples" / name)["rows"] == rows, name)
    played.judge(folder / "played", score)
    functions.judge(folder, score)
    # A join's filters depend on the types of both tables.
    for name in ("partitioned", "people"):
        shutil.copytree(folder / name, folder / "joined" / name, dirs_exist_ok=True)
    for case in cases_in(folder):
        if case["where"] in QUERIES:
            skipmap.open_lakehouse(folder / "joined")
            skipmap.use(case["table"])
        else:
            skipmap.open(folder / case["table"])
        if "skips" in case:
            score.count("predicates that skip", case["skips"])
        comparison = Comparison(skipmap, case, score)
        try:
            comparison.judge()
            score.count("answered", True)
        except Refused as error:
            score.count("answered", False, f"{comparison.label}: {error}")
    return score
