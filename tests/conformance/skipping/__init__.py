"""Which files and rows Spark reads for a query, and which filters it shows, against Skipmap's Spark view."""

import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

import engine
from score import Score
from skipmap import Refused, Skipmap

from . import functions, played, predicates, tables
from .queries import NEEDS_OTHER_SCHEMA, QUERIES

PREDICATES_PER_TABLE = 50
FLOORS = {
    "samples open": 1.0,
    "played samples": 1.0,
    "functions known": 1.0,
    "queries": 0.95,
    "pasted plans": 0.95,
    "pushed filters": 0.95,
    "explain lines": 0.95,
    "rows read": 0.95,
    "files read": 0.99,
}
RECORDED_TABLES = ["partitioned", "by_date", "restated"]
Case = dict[str, Any]


def observe_query(spark: SparkSession, table: Path, sql: str) -> Case:
    query = spark.sql(sql)
    plans = {mode: engine.explain(spark, query, mode) for mode in ("simple", "formatted")}
    # Where the tables happen to lie is no part of the answer.
    plans = {mode: re.sub(r"file:[^\],]*", f"file:/tables/{table.name}", plan) for mode, plan in plans.items()}
    return {"table": table.name, "plans": plans, **asdict(engine.scan_of(query, table))}


def observe_table(spark: SparkSession, table: tables.Table, path: Path) -> list[Case]:
    table.write(spark, path)
    frame = spark.read.format(table.format).load(str(path))
    frame.createOrReplaceTempView(table.name)
    random, columns = Random(table.name), predicates.columns_of(frame)
    cases: list[Case] = []
    while len(cases) < PREDICATES_PER_TABLE:
        where = predicates.predicate(random, columns, table.favourites)
        try:
            cases.append({"where": where, **observe_query(spark, path, f"SELECT * FROM {table.name} WHERE {where}")})
        except PySparkException as error:
            print(f"Spark refuses {where}: {str(error)[:80]}")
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
                cases += [{"where": sql, **observe_query(spark, folder / table.name, sql)} for sql in QUERIES]
            print(*map(json.dumps, cases), sep="\n", file=output, flush=True)


def cases_in(folder: Path) -> list[Case]:
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]


def record(folder: Path, recording: Path) -> None:
    shutil.rmtree(recording, ignore_errors=True)
    for name in RECORDED_TABLES:
        shutil.copytree(folder / name, recording / name, ignore=shutil.ignore_patterns("*.crc"))
    kept = [
        case for case in cases_in(folder) if case["table"] in RECORDED_TABLES and case["where"] != NEEDS_OTHER_SCHEMA
    ]
    for place, case in enumerate(kept):
        case["plans"] = case["plans"] if place % 8 == 0 and case["where"] not in QUERIES else {}
    (recording / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in kept))
    (recording / "engine.txt").write_text(engine.NAME + "\n")


def judge_case(skipmap: Skipmap, case: Case, score: Score) -> None:
    def scan(where: str, depth: str) -> Any:
        return skipmap.ask("Scan", {"where": where, "engine": "spark", "depth": depth, "list": True})

    def paths(answer: Any) -> list[str]:
        return sorted(file["path"] for file in answer["read"])

    def same(measure: str, ours: Any, sparks: Any) -> None:
        score.count(measure, ours == sparks, f"{case['table']}: {case['where']}\n  ours  {ours}\n  Spark {sparks}")

    def names(files: list[str]) -> list[str]:
        return [re.sub(r"part-[-\w]*-(\w{4})\w*(\W+c\d+).*", r"\1\2", path) for path in files]

    def in_any_order(lines: dict[str, str]) -> list[str]:
        return sorted(lines["pushed_filters"][1:-1].split(", "))

    answer = scan(case["where"], "files")
    lines = {name: f"[{', '.join(filters)}]" for name, filters in answer["pushdown"].items()}
    # Neither a column's id nor the address of a byte array can be known.
    printed = {name: re.sub(r"#\d+L?", "", re.sub(r"\[B@\w+", "[B@…", case[name])) for name in lines}
    if case["where"] in QUERIES:
        # Spark orders a join's filters by how its rules happened to fire.
        same("queries", (names(paths(answer)), in_any_order(lines)), (names(case["files"]), in_any_order(printed)))
        return
    same("files read", names(paths(answer)), names(case["files"]))
    same("pushed filters", lines["pushed_filters"], printed["pushed_filters"])
    same("explain lines", lines, printed)
    # Spark's metric counts the rows that a deletion vector hides, and Skipmap does not.
    if case["table"] != "deletions":
        same("rows read", scan(case["where"], "full")["totals"]["rows"]["read"], case["rows"])
    for plan in case["plans"].values():
        same("pasted plans", names(paths(scan(plan, "files"))), names(case["files"]))


def judge(folder: Path) -> Score:
    skipmap, score = Skipmap(), Score(FLOORS)
    for name, rows in json.loads((folder / "samples.json").read_text()).items():
        score.count("samples open", skipmap.open(folder / "samples" / name)["rows"] == rows, name)
    played.judge(folder / "played", score)
    functions.judge(folder, score)
    for case in cases_in(folder):
        skipmap.open(folder / case["table"])
        try:
            judge_case(skipmap, case, score)
        except Refused as problem:
            score.count("files read", False, f"{case['table']}: {case['where']}: {problem}")
    return score
