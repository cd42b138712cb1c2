"""What Delta's VACUUM lists, deletes and breaks, against Skipmap's dry run."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

import engine
from score import Score
from skipmap import Refused, Skipmap

from . import tables

FLOORS = dict.fromkeys(["dry runs", "refusals", "real runs", "versions", "time travel limit", "log alone"], 1.0)
RELEASE = tuple(int(number) for number in engine.DELTA.split(".")[:2])
CONF = "spark.databricks.delta."
CHECK = CONF + "retentionDurationCheck.enabled"
TRAVEL_LIMIT = CONF + "vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration"
# A mode, the hours of RETAIN, and whether the safety check is on.
Run = tuple[str, int | None, bool]
DRY_RUNS: list[Run] = [
    ("full", None, True),
    ("full", 0, True),
    ("full", 48, True),
    ("full", 0, False),
    ("full", 48, False),
    ("full", 400, True),
    ("lite", None, True),
    ("lite", 0, False),
]
# Each table's real runs, one after the other. A LITE leaves a marker, from which the next one starts.
REAL_RUNS: dict[str, list[Run]] = {
    "deletion_vectors": [("full", None, True)],
    "change_data": [("lite", None, True), ("lite", 0, False)],
    "escaped_folders": [("full", 400, True)],
    "trimmed_log": [("full", 0, False)],
    "sample": [("full", None, True)],
}
# A commit that has expired stays until a later checkpoint, unless the run itself writes that.
ALLOWED = ("readable", "log_expired")
READABLE = (*ALLOWED, "blocked")
Case = dict[str, Any]


def vacuum(spark: SparkSession, table: Path, run: Run, ending: str) -> Case:
    mode, hours, check = run
    spark.conf.set(CHECK, check)
    clauses = ("LITE " if mode == "lite" else "") + ("" if hours is None else f"RETAIN {hours} HOURS ")
    case: Case = {"now": time.time() * 1000, "mode": mode, "retain_hours": hours, "retention_check": check}
    try:
        listed = [row.path for row in spark.sql(f"VACUUM delta.`{table}` {clauses}{ending}").collect()]
    except Exception as error:  # Spark raises several unrelated kinds.
        return {"arguments": case, "error": str(error)}
    # Spark also names folders and, under LITE, files that are gone already.
    paths = [Path(path.removeprefix("file:")) for path in listed]
    return {"arguments": case, "files": sorted(str(path.relative_to(table)) for path in paths if path.is_file())}


def versions_in(table: Path) -> list[int]:
    return sorted(int(path.stem) for path in (table / "_delta_log").glob("*.json"))


def can_travel(spark: SparkSession, table: Path, version: int, read: bool) -> bool:
    try:
        frame = spark.read.format("delta").option("versionAsOf", version).load(str(table))
        if read:
            frame.selectExpr("max(hash(*))").collect()
    except Exception:
        return False
    return True


def data_files(table: Path) -> set[str]:
    """Without Hadoop's checksums, which go with their files."""
    paths = (path.relative_to(table) for path in tables.files_in(table) if path.suffix != ".crc")
    return {str(path) for path in paths if path.parts[0] != "_delta_log"}


def observe_real(spark: SparkSession, table: Path, run: Run, copy: Path, versions: list[int]) -> Case:
    shutil.copytree(table, copy)
    before = data_files(table)
    case = vacuum(spark, table, run, "")
    tables.forget(spark)
    spark.conf.set(TRAVEL_LIMIT, False)
    readable = {version: can_travel(spark, table, version, read=True) for version in versions}
    spark.conf.set(TRAVEL_LIMIT, True)
    allowed = {version: can_travel(spark, table, version, read=False) for version in versions if readable[version]}
    deleted = sorted(before - data_files(table))
    return {**case, "table": copy.name, "files": deleted, "readable": readable, "allowed": allowed}


def write_sample(table: Path) -> None:
    """The page's sample, with each file as old as its log says."""
    Skipmap().write_sample("Maintained", table.parent / "made").rename(table)
    for path in tables.files_in(table):
        tables.touch(path, int(time.time() * 1000) - 20 * tables.DAY)
    for commit in sorted((table / "_delta_log").iterdir(), reverse=True):
        info, *actions = map(json.loads, commit.read_text().splitlines())
        written = [action[kind]["path"] for action in actions for kind in ("add", "cdc") if kind in action]
        for path in filter(Path.exists, [commit, *(table / name for name in written)]):
            tables.touch(path, info["commitInfo"]["timestamp"])


def observe(folder: Path) -> None:
    spark = engine.start(folder)
    # The default of 10,000 tasks makes every listing slow.
    spark.conf.set("spark.sql.sources.parallelPartitionDiscovery.parallelism", 2)
    cases: list[Case] = []
    for name, real_runs in REAL_RUNS.items():
        table = folder / name
        if name == "sample":
            write_sample(table)
            versions, dry_runs = versions_in(table)[3::6], []
        else:
            tables.write(spark, table, tables.HISTORIES[name])
            versions, dry_runs = list(range(versions_in(table)[-1] + 1)), DRY_RUNS
        if RELEASE < (3, 3):
            dry_runs = [run for run in dry_runs if run[0] == "full"]
            real_runs = [("full", hours, check) for _, hours, check in real_runs]
        cases += [{**vacuum(spark, table, run, "DRY RUN"), "table": f"{name}-0"} for run in dry_runs]
        for step, run in enumerate(real_runs):
            cases.append(observe_real(spark, table, run, folder / f"{name}-{step}", versions))
    (folder / "cases.json").write_text(json.dumps(cases, indent=1))
    spark.stop()


def predict(skipmap: Skipmap, case: Case) -> Any:
    arguments = {**case["arguments"], "delta_release": "4.1" if RELEASE >= (4, 1) else "4.0"}
    return skipmap.ask("Vacuum", arguments)


def judge_versions(score: Score, case: Case, answer: Any, label: str) -> None:
    statuses = dict(answer["versions"])
    for version, readable in case["readable"].items():
        status = statuses.get(int(version), "log_gone")
        score.count("versions", readable == (status in READABLE), f"{label}: {version} is {status}")
    # The run's own commits come after the version that was the latest, and so put that one under the limit too.
    for version, allowed in case["allowed"].items():
        if int(version) < max(statuses):
            status = statuses[int(version)]
            score.count("time travel limit", allowed == (status in ALLOWED), f"{label}: {version} is {status}")


def judge(folder: Path) -> Score:
    score, skipmap = Score(FLOORS), Skipmap()
    for case in json.loads((folder / "cases.json").read_text()):
        label = f"{case['table']} {case['arguments']}"
        skipmap.open(folder / case["table"])
        try:
            answer = predict(skipmap, case)
        except Refused as refusal:
            words = "LITE" if "Lite" in str(refusal) else "retention period"
            score.count("refusals", words in case.get("error", ""), f"{label}: {refusal}, but {case.get('error')}")
            continue
        if "error" in case:
            score.count("refusals", False, f"{label}: Delta refuses: {case['error'][:300]}")
            continue
        listed, real = {entry["path"] for entry in answer["delete"]}, set(case["files"])
        measure = "real runs" if "readable" in case else "dry runs"
        score.count(measure, listed == real, f"{label}: lists {listed - real}, misses {real - listed}")
        if "readable" in case:
            judge_versions(score, case, answer, label)
        untracked = {
            entry["path"] for entry in answer["delete"] if entry["reason"] in ("never_committed", "not_in_log")
        }
        skipmap.open(folder / case["table"] / "_delta_log")
        seen, tracked = {entry["path"] for entry in predict(skipmap, case)["delete"]}, real - untracked
        score.count("log alone", seen == tracked, f"{label}: lists {seen - tracked}, misses {tracked - seen}")
    return score
